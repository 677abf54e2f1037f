package client

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// pageSize is how many elements a list asks for at a time.
const pageSize = 1000

// Local is the TZ of where a person was.
const Local = "local"

// Query narrows a read. The zero value asks for everything that the household shares, as it is now.
type Query struct {
	From, To time.Time // Only what overlaps this half-open range.
	Person   string    // Only what is about this person.
	Viewer   string    // Add what this person's private evidence gives.
	AsOf     string    // A position, or a time of arrival in RFC 3339.
	Type     string    // For evidence.
	Kind     string    // For scenes and episodes.
	Members  bool      // For scenes and episodes: include the events that each holds.
	Limit    int       // The most elements in all. Zero means no limit.

	// FromDate and ToDate, such as 2026-07-10, stand in for From and To. They begin at midnight in TZ: an
	// IANA name, Local for where Person or else Viewer was, or "" for UTC.
	FromDate, ToDate, TZ string
}

// Values gives the query's parameters, for use with Do.
func (q Query) Values() url.Values {
	v := url.Values{}
	for key, value := range map[string]string{
		"person": q.Person, "viewer": q.Viewer, "as_of": q.AsOf, "type": q.Type, "kind": q.Kind, "from": q.FromDate, "to": q.ToDate, "tz": q.TZ,
	} {
		if value != "" {
			v.Set(key, value)
		}
	}
	for key, t := range map[string]time.Time{"from": q.From, "to": q.To} {
		if !t.IsZero() {
			v.Set(key, t.Format(time.RFC3339Nano))
		}
	}
	if q.Members {
		v.Set("members", "true")
	}
	if q.Limit > 0 {
		v.Set("limit", strconv.Itoa(q.Limit))
	}
	return v
}

type page[T any] struct {
	Items    []T            `json:"items"`
	Next     string         `json:"next"`
	Position event.Position `json:"position"`
}

// List yields every element of a list route, fetching pages as it goes. An error is its last value.
// With json.RawMessage for T, it gives the elements as the server wrote them.
func List[T any](ctx context.Context, h *Household, route string, q Query) iter.Seq2[T, error] {
	return pages[T](ctx, h, route, q.Values(), q.Limit)
}

func pages[T any](ctx context.Context, h *Household, route string, first url.Values, limit int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := maps.Clone(first)
		for count := 0; limit <= 0 || count < limit; {
			size := pageSize
			if limit > 0 {
				size = min(size, limit-count)
			}
			query.Set("limit", strconv.Itoa(size))
			var reply page[T]
			if err := h.Do(ctx, http.MethodGet, route, query, nil, &reply); err != nil {
				yield(*new(T), err)
				return
			}
			for _, element := range reply.Items {
				count++
				if !yield(element, nil) {
					return
				}
			}
			if reply.Next == "" {
				return
			}
			query.Set("cursor", reply.Next)
		}
	}
}

// Collect reads a whole list.
func Collect[T any](elements iter.Seq2[T, error]) (all []T, err error) {
	for element, err := range elements {
		if err != nil {
			return all, err
		}
		all = append(all, element)
	}
	return all, nil
}

// Evidence is a logged event. What the server adds to it is among its Extensions too.
type Evidence struct {
	event.Event
	Position event.Position
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Evidence) UnmarshalJSON(raw []byte) error {
	if err := e.Event.UnmarshalJSON(raw); err != nil || e.Extensions["position"] == nil {
		return err
	}
	return json.Unmarshal(e.Extensions["position"], &e.Position)
}

// Evidence lists events in time order.
func (h *Household) Evidence(ctx context.Context, q Query) iter.Seq2[Evidence, error] {
	return List[Evidence](ctx, h, "evidence", q)
}

// Scenes lists scenes in time order.
func (h *Household) Scenes(ctx context.Context, q Query) iter.Seq2[event.Scene, error] {
	return List[event.Scene](ctx, h, "scenes", q)
}

// Episodes lists episodes in time order.
func (h *Household) Episodes(ctx context.Context, q Query) iter.Seq2[event.Episode, error] {
	return List[event.Episode](ctx, h, "episodes", q)
}

// Facts lists facts in time order.
func (h *Household) Facts(ctx context.Context, q Query) iter.Seq2[event.Fact, error] {
	return List[event.Fact](ctx, h, "facts", q)
}

func call[T any](ctx context.Context, h *Household, method, route string, query url.Values, body any) (reply T, err error) {
	err = h.Do(ctx, method, route, query, body, &reply)
	return reply, err
}

// Changes is the current form of what changed after a position.
type Changes struct {
	Scenes   []event.Scene   `json:"scenes"`
	Episodes []event.Episode `json:"episodes"`
	Facts    []event.Fact    `json:"facts"`
	Removed  []Removal       `json:"removed"`
	Position event.Position  `json:"position"`
	// More says to ask again, after Position.
	More bool `json:"more"`
}

// Removal names a scene, episode or fact that is gone.
type Removal struct {
	Class      Class          `json:"class"`
	ID         string         `json:"id"`
	Position   event.Position `json:"position"`
	ReplacedBy []string       `json:"replaced_by,omitempty"`
}

// Changes reads one page of changes, narrowed by q's Person and Viewer. A *Problem with status
// 410 means that the position is too old, and the caller must list again. Watch does all of this.
func (h *Household) Changes(ctx context.Context, after event.Position, q Query) (Changes, error) {
	query := q.Values()
	query.Set("after", after.String())
	return call[Changes](ctx, h, http.MethodGet, "changes", query, nil)
}

// Now gives each person's current scene and place, what is next, and each car's place and charge. It uses q's Person and Viewer.
func (h *Household) Now(ctx context.Context, q Query) (event.Now, error) {
	return call[event.Now](ctx, h, http.MethodGet, "now", q.Values(), nil)
}

// Digest is a hash of a household's memory. The same events give the same one, in any order.
type Digest struct {
	Digest   string         `json:"digest"`
	Position event.Position `json:"position"`
}

// Digest reads the digest as of a position or a time of arrival or, given "", now.
func (h *Household) Digest(ctx context.Context, asOf string) (Digest, error) {
	return call[Digest](ctx, h, http.MethodGet, "digest", Query{AsOf: asOf}.Values(), nil)
}

// Sync returns once every service has applied all that was accepted.
func (h *Household) Sync(ctx context.Context) error {
	return h.Do(ctx, http.MethodPost, "sync", nil, struct{}{}, nil)
}

// Question asks for the evidence that bears on a query.
type Question struct {
	Query string `json:"query"`
	K     int    `json:"k,omitempty"` // How many events. Zero means the server's default.
	// At is the asker's "now", from which dates such as "last week" are counted. Zero means the server's.
	At time.Time `json:"at,omitzero"`
	// Viewer is who asks: their private evidence is searched too, and "my" means theirs.
	Viewer string `json:"-"`
	// Budget is the most tokens in the context. Zero means the strategy's.
	Budget int `json:"budget,omitempty"`
	// Conversation adds that one's working memory to the context.
	Conversation string `json:"conversation,omitempty"`
	// Archived searches archived memory too.
	Archived bool `json:"archived,omitempty"`
	// Rerank asks for the reranker, or declines it. Nil leaves it to the server's setting.
	Rerank *bool `json:"rerank,omitempty"`

	// These narrow the search. Sources may be families, and Types scene, episode, day or fact.
	Person  string    `json:"person,omitempty"`
	Sources []string  `json:"sources,omitempty"`
	Types   []string  `json:"types,omitempty"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	// AsOf is a position or a time of arrival.
	AsOf string `json:"as_of,omitempty"`
}

// Recollection answers a Question.
type Recollection struct {
	// Answer is nil unless Weft computed one. Its text then opens the Context too.
	Answer *event.Answer `json:"answer,omitempty"`

	Evidence []Evidence      `json:"evidence"` // Best first.
	Context  string          `json:"context"`  // Ready for a prompt.
	Trace    json.RawMessage `json:"trace"`    // What each stage kept and dropped.
	// Found is false if nothing matches well, and Evidence is then only weak matches.
	Found bool `json:"found"`
	// Mode is hybrid or lexical, and Note says why it is lexical.
	Mode string `json:"mode"`
	Note string `json:"note,omitempty"`
	// Reranked says that the reranker took part. RerankNote says why it did not, if it was to.
	Reranked   bool   `json:"reranked"`
	RerankNote string `json:"rerank_note,omitempty"`
}

// Recall searches memory.
func (h *Household) Recall(ctx context.Context, q Question) (Recollection, error) {
	return call[Recollection](ctx, h, http.MethodPost, "recall", Query{Viewer: q.Viewer}.Values(), q)
}
