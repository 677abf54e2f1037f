package derive

import (
	"context"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

// Reconcile derives a household from scratch, out of its archive up to a position, and compares
// that with its stored items. It returns the changes, and the marks of views that began or ended.
func Reconcile(ctx context.Context, s *store.Store, household string, until event.Position) ([]store.Row, topics.Update, error) {
	update := topics.Update{Household: household, Position: until, Gazetteers: topics.Gazetteers{}}
	evidence, err := s.Evidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Until: &until})
	if err != nil {
		return nil, update, err
	}
	stored := map[string][]memory.Output{}
	entities := map[string][]*event.Entity{}
	err = s.ScanOutputs(ctx, household, store.OutputFilter{Viewer: store.Everyone}, func(row store.Row) error {
		stored[row.Viewer] = append(stored[row.Viewer], row.Output)
		if entity, ok := row.Output.(*event.Entity); ok {
			entities[row.Viewer] = append(entities[row.Viewer], entity)
		}
		return nil
	})
	if err != nil {
		return nil, update, err
	}
	views, err := s.Views(ctx, household)
	if err != nil {
		return nil, update, err
	}

	state := memory.Derive(evidence)
	update.Changes = memory.Reconcile(stored, state)
	var marks []store.Row
	existed := map[string]bool{"": true}
	for _, mark := range views {
		if existed[mark.Viewer] = !mark.Removed; !mark.Removed && state.Private[mark.Viewer] == nil {
			marks = append(marks, store.ViewRow(household, mark.Viewer, until, false))
		}
	}
	for viewer, view := range state.Views() {
		update.Gazetteers[viewer] = graph.NewGazetteer(view.Entities)
		if !existed[viewer] {
			marks = append(marks, store.ViewRow(household, viewer, until, true))
		}
	}

	renaming := memory.Renaming{Before: map[string]*graph.Gazetteer{}, After: update.Gazetteers}
	for viewer, exists := range existed {
		if exists {
			renaming.Before[viewer] = graph.NewGazetteer(entities[viewer])
		}
	}
	update.Changes = renaming.Extend(update.Changes, stored)
	return marks, update, nil
}

// retracedRows returns, at a new version, the items that this worker may have written over an
// earlier worker's. If a forget came between them, the two forms differ and have one version, so
// neither a purge nor a subscriber could tell which is out of date.
func (p *partition) retracedRows(ctx context.Context, household string, version event.Position) ([]store.Row, error) {
	from := max(p.resumed, p.horizon)
	if from >= p.retraced {
		return nil, nil
	}
	rows, err := p.store.WrittenBetween(ctx, household, p.endOf(from), min(p.endOf(p.retraced), version-1))
	for i := range rows {
		rows[i].Version = version
	}
	return rows, err
}
