package api

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/infer"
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
	// Conversation adds that one's working memory to the context, and Archived searches the archive too.
	Conversation string `json:"conversation"`
	Archived     bool   `json:"archived"`

	// These mean what the lists' parameters do, and may be given in either place.
	At     *string `json:"at"`
	From   *string `json:"from"`
	To     *string `json:"to"`
	Person *string `json:"person"`
	Viewer *string `json:"viewer"`
	AsOf   *string `json:"as_of"`
}

var recallQuery = []string{"at", "from", "to", "person", "viewer", "as_of"}

func (a *API) postRecall(r *request) (any, error) {
	request, err := a.recallRequest(r)
	if err != nil {
		return nil, err
	}
	return a.Index.Recall(r.ctx, *request)
}

func (a *API) postAsk(r *request) (any, error) {
	request, err := a.recallRequest(r)
	if err != nil {
		return nil, err
	}
	if a.Model == nil {
		return nil, refuse(http.StatusNotImplemented, "no language model is set: start the server with --llm-url and --llm-model, or use recall")
	}
	return infer.Ask(r.ctx, a.Model, a.Index.Recall, *request)
}

// recallRequest reads a question, and finds the state of memory that it is about.
func (a *API) recallRequest(r *request) (*index.Request, error) {
	var q Question
	if err := r.decode(&q); err != nil {
		return nil, err
	}
	for i, value := range []*string{q.At, q.From, q.To, q.Person, q.Viewer, q.AsOf} {
		if value != nil {
			r.query.Set(recallQuery[i], *value)
		}
	}
	if err := r.pinViewer(); err != nil {
		return nil, err
	}
	query := q.read(r)
	position, past, err := a.asOf(r, r.query.Get("as_of"))
	if err != nil {
		return nil, err
	}

	request := index.Request{Household: r.household, Viewer: query.Asker, Position: position, Query: query}
	request.Conversation, request.Archived = q.Conversation, q.Archived
	now := time.Now().UTC()
	if past {
		view, err := a.pastView(r.ctx, r.household, request.Viewer, position)
		if err != nil {
			return nil, err
		}
		request.Past, now = view.index(), cmp.Or(view.reader.Now, now)
	}
	request.Query.At = cmp.Or(query.At, now)
	return &request, nil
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
		if !slices.Contains(rank.Types, name) && !slices.Contains(rank.Granularities, rank.Granularity(name)) {
			r.wrong("types", "recall does not search %q; it searches %v, and events of %v", name, rank.Granularities, rank.Types)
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
