package derive

import (
	"context"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

// ReconcileStore is what Reconcile reads of a store.Store.
type ReconcileStore interface {
	Evidence(ctx context.Context, household string, f store.EvidenceFilter) ([]*model.Evidence, error)
	ScanOutputs(ctx context.Context, household string, f store.OutputFilter, visit func(store.Row) error) error
	Views(ctx context.Context, household string) ([]store.Row, error)
}

// Reconcile derives a household from scratch, out of its archive up to a position, and compares
// that with its stored outputs. It returns the marks of views that began or ended, and the changes.
func Reconcile(ctx context.Context, s ReconcileStore, household string, until event.Position) ([]store.Row, topics.Update, error) {
	update := topics.Update{Household: household, Position: until, Gazetteers: topics.Gazetteers{}, Reconciled: true}
	evidence, err := s.Evidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Until: &until})
	if err != nil {
		return nil, update, err
	}
	update.Kept = evidence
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
	storedMarks, err := s.Views(ctx, household)
	if err != nil {
		return nil, update, err
	}

	state := memory.Derive(evidence)
	namesBefore := topics.Gazetteers{"": graph.NewGazetteer(entities[""])}
	var marks []store.Row
	for _, mark := range storedMarks {
		if mark.Removed {
			continue
		}
		namesBefore[mark.Viewer] = graph.NewGazetteer(entities[mark.Viewer])
		if state.Private[mark.Viewer] == nil {
			marks = append(marks, store.ViewRow(household, mark.Viewer, until, false))
		}
	}
	for viewer, view := range state.Views() {
		update.Gazetteers[viewer] = graph.NewGazetteer(view.Entities)
	}
	marks = append(marks, newViewMarks(household, until, namesBefore, update.Gazetteers)...)

	renaming := memory.Renaming{Before: namesBefore, After: update.Gazetteers}
	update.Changes = renaming.Extend(memory.Reconcile(stored, state), stored)
	return marks, update, nil
}

// mustReconcile reports whether a forget's record makes its household be derived again. A forget
// has two records, and it is the first, the intent, that hides the events.
func (p *partition) mustReconcile(ctx context.Context, f *eventlog.Forget) bool {
	if f.Committed {
		return false
	}
	if f.ID.Seq() > p.lowWatermark {
		return len(f.Positions) > 0 // Otherwise it hides no stored event.
	}
	// In a rebuild, only the household's last forget reconciles. Retention forgets every day, and
	// each of those would derive the whole household again.
	last, err := p.Log.LastForget(ctx, f.Household)
	return err != nil || last == f.ID || last.Seq() > p.lowWatermark
}

// reconcile emits what makes a household's stored rows right at a position. It also ends a fault.
func (p *partition) reconcile(ctx context.Context, name string, position event.Position) error {
	// The comparison is with the store, so the store must have all the earlier steps.
	if err := p.Flusher.Flush(ctx); err != nil {
		return err
	}
	marks, update, err := Reconcile(ctx, p.Store, name, position)
	if err != nil {
		return err
	}
	update.Changes, err = p.withoutRevivedEntities(ctx, update)
	if err != nil {
		return err
	}
	rows, err := p.redoneRows(ctx, name, position)
	if err != nil {
		return err
	}
	rows = append(rows, marks...)
	if p.Failure(name) == nil {
		p.emit(ctx, rows, update)
		return nil
	}

	// Reads fail until the corrected rows are stored, since the checkpoint may be past them already.
	p.emit(ctx, append(rows, store.FaultRow(name, position, false)), update)
	if err := p.Flusher.Flush(ctx); err != nil {
		return err
	}
	p.failures.Delete(name)
	return nil
}
