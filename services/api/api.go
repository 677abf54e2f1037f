// Package api serves Weft's HTTP routes. It is transport only: a handler reads its parameters,
// calls the package that does the work, and returns the reply's value.
//
// Routes, in routes.go, lists them all. docs/development.md says how to add one.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

var requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
	Name: "weft_http_request_seconds", Help: "How long a route took to answer, by its status.",
}, []string{"route", "code"})

// API is the handler of everything under /v1/.
type API struct {
	Config
	mux     *http.ServeMux
	streams openStreams
}

// New makes the handler.
func New(cfg Config) *API {
	a := &API{Config: cfg, mux: http.NewServeMux()}
	allowed := map[string][]string{}
	for _, route := range Routes {
		serve := func(w http.ResponseWriter, r *http.Request) { a.serve(route, w, r) }
		pattern := route.Method + " " + route.Path
		timing := requestSeconds.MustCurryWith(prometheus.Labels{"route": pattern})
		handler := a.Tokens.Require(http.HandlerFunc(serve))
		if route.Path == streamPath {
			handler = a.withTokenFromURL(handler)
		}
		a.mux.Handle(pattern, promhttp.InstrumentHandlerDuration(timing, handler))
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
	// Recall does this once it has read its body, and to an import tz is the zone of the file.
	if err == nil && route.Method == http.MethodGet {
		err = a.applyZone(request)
	}
	if err == nil {
		reply, err = route.handle(a, request)
		if request.checkWhole != nil && (reply != nil || err != nil) {
			err = cmp.Or(request.checkWhole(), err)
		}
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

func (a *API) fail(w http.ResponseWriter, r *http.Request, route Route, err error) {
	if refusal := asRefusal(r.Context(), err); refusal != nil {
		refusal.Write(w)
		return
	}
	a.conceal(route.Method+" "+route.Path, err).Write(w)
}

// asRefusal returns nil for a failure inside Weft, whose text is only for the log.
func asRefusal(ctx context.Context, err error) *problem.Refusal {
	switch refusal := problem.AsRefusal(err); {
	case refusal != nil:
		return refusal
	case errors.Is(context.Cause(ctx), access.ErrRevoked):
		return &problem.Refusal{Status: http.StatusForbidden, Detail: access.ErrRevoked.Error()}
	case errors.Is(ctx.Err(), context.Canceled):
		return &problem.Refusal{Status: http.StatusServiceUnavailable, Detail: "the request was cancelled; send it again"}
	}
	return nil
}

func (a *API) conceal(route string, err error) *problem.Concealed {
	return problem.Conceal(a.Logger, ingest.Classify(err), "route", route)
}
