package api

import (
	"context"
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

// OwnToken is the reply of GET /v1/token.
type OwnToken struct {
	access.Token
	// Subject and Inbox are where it publishes on NATS, and the prefix under which it awaits replies.
	Subject string `json:"subject,omitempty"`
	Inbox   string `json:"inbox_prefix,omitempty"`
	// Stream and Consumer name an assistant's durable JetStream consumer.
	Stream   string `json:"stream,omitempty"`
	Consumer string `json:"consumer,omitempty"`
}

// NewToken is the reply of POST /v1/tokens.
type NewToken struct {
	OwnToken
	// Secret is shown only here.
	Secret string `json:"token"`
}

func (a *API) describeToken(token access.Token) OwnToken {
	own := OwnToken{Token: token, Subject: token.Subject()}
	if own.Subject != "" {
		own.Inbox = token.Inbox()
	}
	if token.Role == access.Assistant && a.Consumers.Enabled() {
		own.Stream, own.Consumer = token.Stream(), token.Consumer()
	}
	return own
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
	if err != nil {
		return nil, tokenRefusal(err)
	}
	p := a.Tokens.Authenticate(secret)
	if p == nil {
		return nil, problem.Conflict("the token was revoked as soon as it was made")
	}
	if err := a.Consumers.Create(r.ctx, p); err != nil {
		// Nobody has its secret, and the name should be free for another try.
		return nil, errors.Join(err, a.Tokens.Revoke(context.WithoutCancel(r.ctx), token.Name))
	}
	return NewToken{a.describeToken(token), secret}, nil
}

func (a *API) getOwnToken(r *request) (any, error) { return a.describeToken(r.principal.Token), nil }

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
