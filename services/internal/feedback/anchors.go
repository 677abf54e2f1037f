package feedback

import (
	"context"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// Prepare readies the events that an Author has made. It does what Protect does, and anchors feedback
// that names a fact by entity and property, so that the two are forgotten together.
//
// It anchors only if exactly one event supports the fact. With several, forgetting the anchor would delete
// a retraction and revive the fact. The steward forgets such feedback with the last of those events.
func (r Reviewer) Prepare(ctx context.Context, request Request) error {
	v := r.begin(ctx, request)
	if err := v.protect(); err != nil {
		return err
	}
	for _, e := range request.Events {
		if err := v.anchor(e); err != nil {
			return err
		}
	}
	return v.checkWhole()
}

// anchor reads the view that the event will be in, so that a shared one never cites a private one.
func (v *review) anchor(e *event.Event) error {
	f, _ := evidenceOf(e).Data.(*event.Feedback)
	if f == nil || f.Property == "" || len(f.Anchors) > 0 || f.Action == event.Correct && f.Was == nil {
		return nil
	}
	graphs, err := v.graphs()
	if err != nil {
		return err
	}
	g := graphs[""]
	if e.Visibility == event.Private && graphs[e.Person] != nil {
		g = graphs[e.Person]
	}
	// A request that is repeated finds its own event among the evidence.
	basis := slices.DeleteFunc(g.Basis(f), func(ref event.Ref) bool { return ref == e.Ref() })
	if len(basis) != 1 {
		return nil
	}
	f.Anchors = []event.Anchor{{Ref: basis[0]}}
	e.Data = event.New(e.Source, e.ID, e.Time, f).Data
	return nil
}
