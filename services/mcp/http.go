package mcp

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

// Path is where Handler belongs.
const Path = "/v1/households/{household}/mcp"

const (
	// sessionless is the first version of the protocol that has no sessions. Versions are dates, and sort as text.
	sessionless    = "2026-07-28"
	sessionTimeout = 24 * time.Hour // since the last call
)

var errTopics = problem.Unavailable("NATS does not answer; try again")

// Handler serves MCP's streamable HTTP transport. Its requests must already be authenticated.
type Handler struct {
	API    http.Handler // the routes under /v1/
	Topics *nats.Conn
	Logger *slog.Logger
	// Stopping ends every stream, which would otherwise hold up the server's shutdown.
	Stopping context.Context

	mu        sync.Mutex
	endpoints map[audience]*endpoint
}

// Each audience has a server and sessions of its own, so that a session's id is of no use to another token.
type audience struct {
	principal         *access.Principal
	household, person string
}

// The SDK serves either the versions with sessions or those without, so there is a handler for each.
type endpoint struct{ withSessions, sessionless http.Handler }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	who := audience{access.From(r.Context()), r.PathValue("household"), r.URL.Query().Get("person")}
	if !event.ValidHandle(who.household) {
		problem.Write(w, http.StatusBadRequest, "the household's name is not a handle")
		return
	}
	_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	e, err := h.endpoint(who, secret)
	if refusal, ok := errors.AsType[*client.Problem](err); ok {
		problem.Write(w, refusal.Status, refusal.Detail)
		return
	} else if err != nil {
		problem.Conceal(h.Logger, err, "route", Path).Write(w)
		return
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(h.Stopping, cancel)()
	if r.Header.Get("Mcp-Protocol-Version") >= sessionless {
		e.sessionless.ServeHTTP(w, r.WithContext(ctx))
	} else {
		e.withSessions.ServeHTTP(w, r.WithContext(ctx))
	}
}

func (h *Handler) endpoint(who audience, secret string) (*endpoint, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e := h.endpoints[who]; e != nil {
		return e, nil
	}

	api := client.New("http://weft", secret)
	api.HTTP = &http.Client{Transport: inProcess{h.API}}
	lifetime, end := who.principal.Bind(h.Stopping)
	server, err := NewServer(lifetime, Config{Client: api, Household: who.household, Person: who.person, Watch: h.watch})
	if err != nil {
		end()
		return nil, err
	}
	context.AfterFunc(lifetime, func() { // The token has been revoked.
		h.mu.Lock()
		delete(h.endpoints, who)
		h.mu.Unlock()
		for session := range server.Sessions() {
			_ = session.Close()
		}
	})

	// A page that rebinds its name to this address has no token. The SDK's check of Host would only break proxies.
	serve := func(options sdk.StreamableHTTPOptions) http.Handler {
		options.DisableLocalhostProtection = true
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &options)
	}
	e := &endpoint{
		withSessions: serve(sdk.StreamableHTTPOptions{SessionTimeout: sessionTimeout}),
		sessionless:  serve(sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}),
	}
	if h.endpoints == nil {
		h.endpoints = map[audience]*endpoint{}
	}
	h.endpoints[who] = e
	return e, nil
}

// watch passes on only that something changed, never what. NewServer has checked the household and the person.
func (h *Handler) watch(ctx context.Context, household, person string, changed func()) error {
	subjects := []string{"weft.scenes." + household + ".>", "weft.alerts." + household + ".>"}
	if person != "" {
		subjects = append(subjects, "weft.private."+household+"."+person+".scenes.>", "weft.private."+household+"."+person+".alerts.>")
	}
	for _, subject := range subjects {
		subscription, err := h.Topics.Subscribe(subject, func(*nats.Msg) { changed() })
		if err != nil {
			return problem.Conceal(h.Logger, errTopics.Wrap(err), "route", Path)
		}
		context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	}
	if err := h.Topics.Flush(); err != nil {
		return problem.Conceal(h.Logger, errTopics.Wrap(err), "route", Path)
	}
	return nil
}

// inProcess calls a handler directly, which needs no address and no trust in the server's own certificate.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, r.Clone(r.Context()))
	return recorder.Result(), nil
}
