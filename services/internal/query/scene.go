package query

import (
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/store"
)

// sketchSteps is how many parts a route's time is cut into.
const sketchSteps = 120

// scene returns a listing of exactly one row.
func (s Snapshot) scene(ctx context.Context, viewer, id string) (Listing, error) {
	found, err := s.List(ctx, store.OutputFilter{Viewer: viewer, Classes: []memory.Class{memory.Scene}, ID: id})
	if err == nil && len(found.Rows) == 0 {
		err = problem.NotFound("there is no such scene; later evidence may have merged or removed it")
	}
	return found, err
}

// Members names the events that a scene holds.
func (s Snapshot) Members(ctx context.Context, viewer, sceneID string) ([]event.Ref, error) {
	found, err := s.scene(ctx, viewer, sceneID)
	if err != nil {
		return nil, err
	}
	rendered, err := found.Render(true)
	if err != nil {
		return nil, err
	}
	return rendered[0].(event.Scene).Members, nil
}

// Sketch outlines a scene's route.
func (s Snapshot) Sketch(ctx context.Context, viewer, sceneID string) (store.Sketch, error) {
	found, err := s.scene(ctx, viewer, sceneID)
	if err != nil {
		return store.Sketch{}, err
	}
	in := found.span()
	step := max(time.Duration(in.To-in.From)/sketchSteps, time.Second)
	visible := s.within(store.EvidenceFilter{Viewer: viewer})
	return s.reader.Store.Sketch(ctx, s.Household, visible, memory.HoldingOf(found.Rows[0].Output).Spans, step)
}
