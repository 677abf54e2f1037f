package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	maxQueryBytes = 8 << 10
	maxK          = 200
	// A context's budget is in tokens.
	minBudget, maxBudget = 64, 100_000
	maxFilterValues      = 100
)

// Question is the body of POST recall.
type Question struct {
	Query   string   `json:"query"`
	K       *int     `json:"k"`
	Budget  *int     `json:"budget"`
	Sources []string `json:"sources"`
	Types   []string `json:"types"`
	// Conversation adds that one's working memory to the context, and Archived searches archived memories too.
	Conversation string `json:"conversation"`
	Archived     bool   `json:"archived"`
	// Rerank asks for the reranker, or declines it. Without it, the server's setting decides.
	Rerank *bool `json:"rerank"`

	// These mean what the lists' parameters do, and may be given in either place.
	At     *string `json:"at"`
	From   *string `json:"from"`
	To     *string `json:"to"`
	Person *string `json:"person"`
	Viewer *string `json:"viewer"`
	AsOf   *string `json:"as_of"`
	TZ     *string `json:"tz"`
}

var recallQuery = []string{"at", "from", "to", "person", "viewer", "as_of", "tz"}

func (a *API) postRecall(r *request) (any, error) {
	search, err := a.beginSearch(r)
	if err != nil {
		return nil, err
	}
	return search.snapshot.Recall(r.ctx, search.query, search.asking)
}

func (a *API) postAsk(r *request) (any, error) {
	search, err := a.beginSearch(r)
	if err != nil {
		return nil, err
	}
	if a.Model == nil {
		return nil, problem.Refuse(http.StatusNotImplemented, "no language model is set: start the server with --llm-url and --llm-model, or use recall")
	}
	recall := func(ctx context.Context, q rank.Query) (rank.Result, error) {
		reply, err := search.snapshot.Recall(ctx, q, search.asking)
		if err != nil {
			return rank.Result{}, err
		}
		return reply.Result, nil
	}
	return a.Model.Ask(r.ctx, recall, askersQueries{search.snapshot, search.query.Asker}, search.query)
}

// search is a question, with the state of memory that it is about.
type search struct {
	snapshot query.Snapshot
	query    rank.Query
	asking   query.Asking
}

func (a *API) beginSearch(r *request) (*search, error) {
	var q Question
	if err := r.decode(&q); err != nil {
		return nil, err
	}
	for i, value := range []*string{q.At, q.From, q.To, q.Person, q.Viewer, q.AsOf, q.TZ} {
		if value != nil {
			r.query.Set(recallQuery[i], *value)
		}
	}
	if err := r.pinViewer(); err != nil {
		return nil, err
	}
	if err := a.applyZone(r); err != nil {
		return nil, err
	}
	asking := query.Asking{Asking: lifecycle.Asking{Conversation: q.Conversation, Archived: q.Archived}, Rerank: q.Rerank}
	s := &search{query: q.read(r), asking: asking}
	var err error
	s.snapshot, err = a.snapshot(r)
	if err == nil && s.query.At.IsZero() {
		s.query.At, err = s.snapshot.Time(r.ctx, s.query.Asker)
	}
	return s, err
}

func (q *Question) read(r *request) rank.Query {
	if strings.TrimSpace(q.Query) == "" {
		r.wrong("query", "is missing or empty")
	} else if len(q.Query) > maxQueryBytes {
		r.wrong("query", "is over %d bytes", maxQueryBytes)
	}
	within := func(name string, n *int, least, most int) int {
		if n == nil {
			return 0
		}
		if *n < least || *n > most {
			r.wrong(name, "%d is not from %d to %d", *n, least, most)
		}
		return *n
	}
	within("sources", new(len(q.Sources)), 0, maxFilterValues)
	within("types", new(len(q.Types)), 0, maxFilterValues)
	for _, name := range q.Types {
		if !rank.Searches(name) && !slices.Contains(rank.Granularities, rank.Granularity(name)) {
			r.wrong("types", "recall does not search %q; it searches %v, and events of %v or of a type of your own", name, rank.Granularities, rank.Types)
		}
	}
	for _, source := range q.Sources {
		if family, _, _ := strings.Cut(source, "/"); !slices.Contains(event.Families, family) {
			r.wrong("sources", "%q is not FAMILY or FAMILY/DEVICE; the families are %s", source, strings.Join(event.Families, ", "))
		}
	}
	filter := rank.Filter{Person: r.handle("person"), Sources: q.Sources, Types: q.Types, From: r.time("from"), To: r.time("to")}
	if !filter.To.IsZero() && filter.To.Before(filter.From) {
		r.wrong("to", "is before from")
	}
	return rank.Query{
		Text: q.Query, At: r.time("at"), Asker: r.viewer(), Filter: filter,
		K: within("k", q.K, 1, maxK), Budget: within("budget", q.Budget, minBudget, maxBudget),
	}
}
