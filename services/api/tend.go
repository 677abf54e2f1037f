package api

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/feedback"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
)

// ownSource is the source of what an owner writes through a route.
const ownSource = "assistant/weft"

var asViewer = []string{"viewer"}

// living reads the viewer's memory, now or as of a position.
func living[T any](a *API, r *request, read func(*lifecycle.Memory) T) (result T, position event.Position, err error) {
	request := index.Request{Household: r.household, Viewer: r.viewer()}
	position, past, err := a.asOf(r, r.query.Get("as_of"))
	if request.Position = position; err == nil && past {
		var view *pastView
		if view, err = a.pastView(r.ctx, r.household, request.Viewer, position); err == nil {
			request.Past = view.index()
		}
	}
	if err == nil {
		err = a.Index.Read(r.ctx, request, func(m *lifecycle.Memory) { result = read(m) })
	}
	return result, position, err
}

// livingList replies with a whole list from the viewer's memory.
func livingList[T any](a *API, r *request, read func(*lifecycle.Memory) []T) (any, error) {
	items, position, err := living(a, r, read)
	return Page[T]{Items: append([]T{}, items...), Position: position}, err
}

// draft makes the event that records a request. It is an item of its own, so that a later
// revision can undo it.
func (r *request) draft(w client.Writing, payload event.Payload) event.Event {
	e := event.New(r.principal.Source(ownSource), cmp.Or(w.ID, rand.Text()), cmp.Or(w.Time, time.Now().UTC()), payload)
	if e.Person, e.Item = r.viewer(), e.ID; w.Private {
		e.Visibility = event.Private
	}
	if w.Private && e.Person == "" {
		r.wrong("private", "needs a viewer, whose it is")
	}
	return e
}

// record publishes events under the caller's token, all or none as far as validity goes, and describes the first.
func (a *API) record(r *request, events ...event.Event) (client.Written, error) {
	return a.recordAbout(r, nil, events)
}

// recordAbout is record for events that the request aimed at memories by their ids.
func (a *API) recordAbout(r *request, named map[event.Ref]memory.Key, events []event.Event) (client.Written, error) {
	request := feedback.Request{Household: r.household, Viewer: r.viewer(), Owner: r.principal.Role == access.Owner, Named: named}
	for i := range events {
		request.Events = append(request.Events, &events[i])
		if err := events[i].Validate(); err != nil && r.err == nil {
			r.err = badRequest("%s", strings.TrimPrefix(err.Error(), "data."))
		}
	}
	switch {
	case r.err != nil:
		return client.Written{}, r.err
	case a.Ingest == nil:
		return client.Written{}, errNoIngest
	}

	reviewer := feedback.Reviewer{Store: a.Pipeline.Store, Sync: a.Pipeline.Sync}
	if err := reviewer.Prepare(r.ctx, request); err != nil {
		return client.Written{}, err
	}
	encoded := make([][]byte, len(events))
	for i, e := range events {
		raw, err := e.MarshalJSON()
		if err != nil {
			return client.Written{}, badRequest("%v", err)
		}
		encoded[i] = raw
	}
	from := r.principal.Sender()
	from.Viewer = "" // They have been reviewed.
	result, err := a.Ingest.Publish(r.ctx, r.household, encoded, from)
	if errors.Is(err, ingest.ErrOverloaded) {
		err = refuse(ingest.Status(err), "%v", err)
	} else if err == nil && len(result.Rejected) > 0 {
		err = refuse(http.StatusUnprocessableEntity, "%s: %s", result.Rejected[0].Field, result.Rejected[0].Reason)
	}
	first := events[0]
	return client.Written{Stored: true, Source: first.Source, ID: first.ID, Private: first.Visibility == event.Private, Position: result.Position}, err
}

// cited is the memory that a citation names.
type cited struct {
	target  string
	output  memory.Output // Nil for an event.
	anchors []event.Anchor
}

// name notes which memory an event is about, unless that is an event, which its anchor names.
func (c cited) name(named map[event.Ref]memory.Key, e event.Event) {
	if c.output != nil {
		named[e.Ref()] = memory.HeadOf(c.output).Key
	}
}

var errNoMemory = errors.New("no such memory")

// resolve turns a citation, or a bare id, into anchors.
func (a *API) resolve(r *request, citation string) (c cited, err error) {
	citation = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(citation), "["), "]")
	class, id, spaced := strings.Cut(citation, " ")
	if !spaced {
		class, _, _ = strings.Cut(citation, "-")
		id = citation
	}

	switch c.target = class; memory.Class(class) {
	case memory.Class(rank.Event):
		source, id, _ := strings.Cut(id, " ")
		var e *model.Evidence
		if e, err = a.event(r, event.Ref{Source: source, ID: id}); err == nil {
			c.anchors = []event.Anchor{memory.AnchorOf(e)}
		}
	case memory.Fact, memory.Scene, memory.Episode:
		err = a.resolveOutput(r, memory.Key{Class: memory.Class(class), ID: id}, &c)
	default:
		return c, badRequest("memory: %q is not the id of a fact, scene or episode, nor \"event SOURCE ID\"", citation)
	}
	if errors.Is(err, errNoMemory) {
		err = refuse(http.StatusNotFound, "memory: there is no %q; late evidence can change an id, so look it up again", citation)
	}
	return c, err
}

// event finds one of the viewer's events. Only telemetry needs the store.
func (a *API) event(r *request, ref event.Ref) (*model.Evidence, error) {
	e, _, err := living(a, r, func(m *lifecycle.Memory) *model.Evidence { return m.Event(ref) })
	if e != nil || err != nil {
		return e, err
	}
	found, err := a.Pipeline.Store.Evidence(r.ctx, r.household, store.EvidenceFilter{Viewer: r.viewer(), Refs: []event.Ref{ref}})
	if len(found) == 0 {
		return nil, cmp.Or(err, errNoMemory)
	}
	return found[0], err
}

func (a *API) resolveOutput(r *request, key memory.Key, c *cited) (err error) {
	if c.output, _, err = living(a, r, func(m *lifecycle.Memory) memory.Output { return m.Output(key) }); c.output == nil {
		return cmp.Or(err, errNoMemory)
	}
	if fact, ok := c.output.(*event.Fact); ok {
		for _, ref := range fact.Evidence {
			c.anchors = append(c.anchors, event.Anchor{Ref: ref})
		}
		return nil
	}

	// Late evidence moves the ends of a scene, and seldom its middle.
	holding := memory.HoldingOf(c.output)
	if len(holding.Spans) == 0 && len(holding.Refs) > 0 {
		c.anchors = []event.Anchor{{Ref: holding.Refs[len(holding.Refs)/2]}}
		return nil
	}
	if len(holding.Spans) == 0 {
		return errNoMemory
	}
	span := slices.MaxFunc(holding.Spans, func(a, b model.Span) int { return cmp.Compare(a.To-a.From, b.To-b.From) })
	// A private event would make feedback on a shared scene private, so it is the last resort.
	for _, viewer := range slices.Compact([]string{"", r.viewer()}) {
		members, err := a.Pipeline.Store.Members(r.ctx, r.household, viewer, memory.Interval{From: span.From, To: span.To})
		if err != nil {
			return err
		}
		if track := members[span.Track]; len(track) > 0 {
			middle := track[len(track)/2]
			c.anchors = []event.Anchor{{Ref: middle.Ref, Time: time.Unix(0, middle.At).UTC(), Track: middle.Track}}
			return nil
		}
	}
	return errNoMemory
}

func (a *API) postUndo(r *request) (any, error) {
	var ref event.Ref
	if err := r.decode(&ref); err != nil {
		return nil, err
	}
	old, _, err := living(a, r, func(m *lifecycle.Memory) *model.Evidence { return m.Event(ref) })
	switch {
	case err != nil:
		return nil, err
	case old == nil:
		return nil, refuse(http.StatusNotFound, "there is no event %q to undo, or it has been undone", ref.String())
	case !slices.Contains(lifecycle.Types, old.Type):
		return nil, badRequest("only what tends memory can be undone; retract or forget a %s", old.Type)
	case old.Item == "":
		return nil, refuse(http.StatusConflict, "that event was published without an item, so it can only be forgotten")
	}
	undoing := event.Event{
		Source: old.Source, ID: rand.Text(), Type: old.Type, Time: time.Now().UTC(), Person: old.Person,
		Item: old.Item, Revision: old.Revision + 1, Deleted: true,
	}
	if old.Private {
		undoing.Visibility = event.Private
	}
	return a.record(r, undoing)
}
