// Package api serves Weft's HTTP routes.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/server/pipeline"
	"github.com/weftlog/weft/services/steward"
)

var requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
	Name: "weft_http_request_seconds", Help: "How long a route took to answer, by its status.",
}, []string{"route", "code"})

// Config is what the routes work with.
type Config struct {
	// Ingest is nil in a process that does not take events.
	Ingest   *ingest.Service
	Pipeline *pipeline.Pipeline
	Index    *index.Service
	Steward  *steward.Steward
	Tokens   *access.Tokens
	// Model is nil if there is no language model.
	Model *llm.Client
	// NATS and SQL are the URLs that clients use; SQL is empty unless ClickHouse is embedded.
	NATS, SQL string
	Logger    *slog.Logger
}

// API is the handler of everything under /v1/.
type API struct {
	Config
	mux  *http.ServeMux
	past pastCache
	// deciding orders decisions about strategies, and trials bounds the memory that trying one takes.
	deciding, trials sync.Mutex
}

// New makes the handler.
func New(cfg Config) *API {
	a := &API{Config: cfg, mux: http.NewServeMux()}
	allowed := map[string][]string{}
	for _, route := range Routes {
		serve := func(w http.ResponseWriter, r *http.Request) { a.serve(route, w, r) }
		pattern := route.Method + " " + route.Path
		timing := requestSeconds.MustCurryWith(prometheus.Labels{"route": pattern})
		a.mux.Handle(pattern, promhttp.InstrumentHandlerDuration(timing, Authenticated(a.Tokens, http.HandlerFunc(serve))))
		allowed[route.Path] = append(allowed[route.Path], route.Method)
	}
	for path, methods := range allowed {
		a.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", strings.Join(methods, ", "))
			problem.Write(w, http.StatusMethodNotAllowed, "this route takes "+strings.Join(methods, " or "))
		})
	}
	a.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		problem.Write(w, http.StatusNotFound, "no such route; most are under /v1/households/HOUSEHOLD/")
	})
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

func (a *API) serve(route Route, w http.ResponseWriter, r *http.Request) {
	var reply any
	request, err := newRequest(route, w, r)
	if err == nil {
		err = a.admit(route, request)
	}
	if err == nil {
		reply, err = route.handle(a, request)
	}
	if err != nil {
		a.fail(w, r, route, err)
	} else if reply != nil {
		w.Header().Set("Content-Type", "application/json")
		_ = newEncoder(w).Encode(reply) // The caller has gone.
	}
}

func newEncoder(w http.ResponseWriter) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// refusal is an error that the caller can mend.
type refusal struct {
	status int
	detail string
}

func (r *refusal) Error() string { return r.detail }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

func (a *API) fail(w http.ResponseWriter, r *http.Request, route Route, err error) {
	if refused := asRefusal(r.Context(), err); refused != nil {
		problem.Write(w, refused.status, refused.detail)
		return
	}
	a.conceal(route.Method+" "+route.Path, err).Write(w)
}

// asRefusal returns nil for a failure inside Weft, whose text is only for the log.
func asRefusal(ctx context.Context, err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	switch {
	case ingest.IsRefusal(err):
		return &refusal{ingest.Status(err), err.Error()}
	case errors.Is(context.Cause(ctx), access.ErrRevoked):
		return &refusal{http.StatusForbidden, access.ErrRevoked.Error()}
	case errors.Is(ctx.Err(), context.Canceled):
		return &refusal{http.StatusServiceUnavailable, "the request was cancelled; send it again"}
	}
	return nil
}

func (a *API) conceal(route string, err error) *problem.Concealed {
	return problem.Conceal(a.Logger, ingest.Classify(err), "route", route)
}
