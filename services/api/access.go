package api

import (
	"errors"
	"net/http"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

// admit holds a request to its token's rights, before any handler sees it.
func (a *API) admit(route Route, r *request) error {
	r.principal = access.From(r.ctx)
	if err := r.principal.May(route.Action, r.household); err != nil {
		return err
	}
	if err := r.pinViewer(); err != nil {
		return err
	}
	if route.Action == access.Read || route.Method == http.MethodGet && r.household != "" {
		return a.Pipeline.AwaitForgets(r.ctx, r.household)
	}
	return nil
}

// pinViewer fixes the parameter, so that no handler can show another person's view.
func (r *request) pinViewer() error {
	if r.principal.Role == access.Owner {
		return nil
	}
	if !r.query.Has("viewer") {
		r.query.Set("viewer", r.principal.Person)
	}
	_, err := r.principal.Viewer(r.query.Get("viewer"))
	return err
}

// NewToken is the reply of POST /v1/tokens.
type NewToken struct {
	access.Token
	// Secret is shown only here.
	Secret string `json:"token"`
	// Subject and Inbox are where it publishes on NATS, and the prefix under which it awaits replies.
	Subject string `json:"subject,omitempty"`
	Inbox   string `json:"inbox_prefix,omitempty"`
}

func (a *API) postToken(r *request) (any, error) {
	var body access.Token
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if body.Role == access.Analyst && a.SQL == "" {
		return nil, problem.Invalid("analysts of a ClickHouse server are its own users: see deploy/clickhouse/roles.sql")
	}
	token, secret, err := a.Tokens.Create(r.ctx, body)
	reply := NewToken{Token: token, Secret: secret, Subject: token.Subject()}
	if reply.Subject != "" {
		reply.Inbox = token.Inbox()
	}
	return reply, tokenRefusal(err)
}

func (a *API) getOwnToken(r *request) (any, error) { return r.principal.Token, nil }

func (a *API) getTokens(r *request) (any, error) {
	tokens, err := a.Tokens.List(r.ctx)
	return Page[access.Token]{Items: tokens}, err
}

func (a *API) deleteToken(r *request) (any, error) {
	name := r.PathValue("name")
	return map[string]string{"revoked": name}, tokenRefusal(a.Tokens.Revoke(r.ctx, name))
}

func tokenRefusal(err error) error {
	switch {
	case errors.Is(err, access.ErrInvalid):
		return problem.Invalid("%v", err)
	case errors.Is(err, access.ErrExists):
		return problem.Conflict("%v", err)
	case errors.Is(err, access.ErrNotFound):
		return problem.NotFound("%v", err)
	}
	return err
}
