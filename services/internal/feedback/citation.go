package feedback

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/store"
)

// cited is the memory that a citation names.
type cited struct {
	target  string
	output  memory.Output // Nil for an event.
	anchors []event.Anchor
}

// name notes which output an event is about. An event that is about another needs only its anchor.
func (c cited) name(named map[event.Ref]memory.Key, e event.Event) {
	if c.output != nil {
		named[e.Ref()] = memory.HeadOf(c.output).Key
	}
}

var (
	errNoMemory = errors.New("no such memory")
	// Feedback is anchored to an event, so there can be none on what holds no event.
	errNoEvents = problem.Invalid("memory: this trip is inferred from the places before and after it, and holds no event to attach feedback to; " +
		"correct or retract a scene at either end, or forget its events")
)

// resolve turns a citation, or a bare id, into anchors.
func (a Author) resolve(ctx context.Context, citation string) (c cited, err error) {
	citation = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(citation), "["), "]")
	class, id, spaced := strings.Cut(citation, " ")
	if !spaced {
		class, _, _ = strings.Cut(citation, "-")
		id = citation
	}

	switch memory.Class(class) {
	case memory.Class(rank.Event):
		source, id, _ := strings.Cut(id, " ")
		c, err = a.resolveEvent(ctx, event.Ref{Source: source, ID: id})
	case memory.Fact, memory.Scene, memory.Episode:
		c, err = a.resolveOutput(ctx, memory.Key{Class: memory.Class(class), ID: id})
	default:
		return c, problem.Invalid("memory: %q is not the id of a fact, scene or episode, nor \"event SOURCE ID\"", citation)
	}
	if errors.Is(err, errNoMemory) {
		return c, problem.NotFound("memory: there is no %q; late evidence can change an id, so look it up again", citation)
	}
	c.target = class
	return c, err
}

func (a Author) resolveEvent(ctx context.Context, ref event.Ref) (cited, error) {
	e, err := lookUp(ctx, a, func(m *lifecycle.Memory) *model.Evidence { return m.Event(ref) })
	if err != nil {
		return cited{}, err
	}
	if e == nil { // A view does not hold telemetry.
		found, err := a.writer.Reviewer.Store.Evidence(ctx, a.household, store.EvidenceFilter{Viewer: a.viewer, Refs: []event.Ref{ref}})
		if err != nil || len(found) == 0 {
			return cited{}, cmp.Or(err, errNoMemory)
		}
		e = found[0]
	}
	return cited{anchors: []event.Anchor{memory.AnchorOf(e)}}, nil
}

func (a Author) resolveOutput(ctx context.Context, key memory.Key) (cited, error) {
	// From the store, since loading recall's view costs all of history.
	waiting, cancel := context.WithTimeout(ctx, syncWithin)
	defer cancel()
	replays, err := barrier.Pass(waiting, a.writer.Reviewer.Pipeline, a.household)
	if err != nil {
		return cited{}, err
	}
	c, err := a.readOutput(ctx, key)
	return c, cmp.Or(barrier.Check(a.writer.Reviewer.Pipeline, a.household, replays), err)
}

func (a Author) readOutput(ctx context.Context, key memory.Key) (cited, error) {
	rows, err := a.writer.Reviewer.Store.Outputs(ctx, a.household, store.OutputFilter{Viewer: a.viewer, Classes: []memory.Class{key.Class}, ID: key.ID})
	if len(rows) == 0 || key.ID == "" {
		return cited{}, cmp.Or(err, errNoMemory)
	}
	output := rows[0].Output
	c := cited{output: output}
	if fact, ok := output.(*event.Fact); ok {
		for _, ref := range fact.Evidence {
			c.anchors = append(c.anchors, event.Anchor{Ref: ref})
		}
		return c, nil
	}
	middle, err := a.middleOf(ctx, memory.HoldingOf(output))
	c.anchors = []event.Anchor{middle}
	return c, err
}

// middleOf chooses the anchor of a scene or an episode. Late evidence moves its ends, and seldom its middle.
func (a Author) middleOf(ctx context.Context, holding *model.Holding) (event.Anchor, error) {
	if len(holding.Spans) == 0 && len(holding.Refs) > 0 {
		return event.Anchor{Ref: holding.Refs[len(holding.Refs)/2]}, nil
	}
	if len(holding.Spans) == 0 {
		return event.Anchor{}, errNoEvents
	}
	longest := slices.MaxFunc(holding.Spans, func(a, b model.Span) int { return cmp.Compare(a.To-a.From, b.To-b.From) })
	// A private event would make feedback on a shared scene private, so it is the last resort.
	for _, viewer := range slices.Compact([]string{"", a.viewer}) {
		members, err := a.writer.Reviewer.Store.Members(ctx, a.household, store.EvidenceFilter{Viewer: viewer}, memory.Interval{From: longest.From, To: longest.To})
		if err != nil {
			return event.Anchor{}, err
		}
		if track := members[longest.Track]; len(track) > 0 {
			middle := track[len(track)/2]
			return event.Anchor{Ref: middle.Ref, Time: time.Unix(0, middle.At).UTC(), Track: middle.Track}, nil
		}
	}
	return event.Anchor{}, errNoMemory
}
