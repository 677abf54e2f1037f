package derive

import (
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/rederive"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/topics"
)

// A reconcile derives some days again, and writes what differs from the store. It relies on the other days being stored
// as they were before its step. Where that is in doubt, it derives them all:
//
//   - A fault stopped the household, or a predecessor has stored later steps, or may have known of the forget.
//   - The household is tainted. A step read the archive after a later forget had reached it, or derived all days under a
//     predecessor's later rows. Later steps build on what that one saw, and may have spread the difference.

// ReconcileStore is what Reconcile reads of a store.Store.
type ReconcileStore interface {
	rederive.Store
	Views(ctx context.Context, household string) ([]store.Row, error)
}

// Reconcile derives all of a household again, out of its archive up to a position, and compares that
// with its stored outputs. It returns the marks of views that began or ended, and the changes.
func Reconcile(ctx context.Context, s ReconcileStore, household string, until event.Position) ([]store.Row, topics.Update, error) {
	marks, update, err := compare(ctx, s, rederive.Request{Household: household, Stored: until, Wanted: until, Dirty: rederive.Always})
	update.Reconciled = true
	return marks, update, err
}

func compare(ctx context.Context, s ReconcileStore, request rederive.Request) ([]store.Row, topics.Update, error) {
	update := topics.Update{Household: request.Household, Position: request.Wanted}
	request.Viewer = store.Everyone
	result, err := rederive.Run(ctx, s, request)
	if err != nil {
		return nil, update, err
	}
	update.Gazetteers = result.Gazetteers
	update.Types = custom.TypesOf(result.History.Evidence)
	update.Changes, err = result.Changes()
	if err != nil {
		return nil, update, err
	}

	stored, err := s.Views(ctx, request.Household)
	var marks []store.Row
	had := topics.Gazetteers{"": result.Gazetteers[""]}
	for _, mark := range slices.DeleteFunc(stored, func(mark store.Row) bool { return mark.Removed }) {
		had[mark.Viewer] = had[""]
		if result.Gazetteers[mark.Viewer] == nil {
			marks = append(marks, store.ViewRow(request.Household, mark.Viewer, request.Wanted, false))
		}
	}
	return append(marks, newViewMarks(request.Household, request.Wanted, had, result.Gazetteers)...), update, err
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
	// In a rebuild, only the household's last forget reconciles. No step has seen what the others hid, unless
	// by a load, which taints the household.
	last, err := p.Log.LastForget(ctx, f.Household)
	return err != nil || last == f.ID || last.Seq() > p.lowWatermark
}

// reconcile takes a step without the household's engine. It also ends a fault.
func (p *partition) reconcile(ctx context.Context, name string, s *step) error {
	// The comparison is with the store, so the store must have all the earlier steps.
	if p.buffer.holds(name) {
		if err := p.Flusher.Flush(ctx); err != nil {
			return err
		}
	}
	var rows []store.Row
	var err error
	request := rederive.Request{Household: name, Stored: s.before(), Wanted: s.position}
	if s.reconcile {
		rows, err = p.redoneRows(ctx, name, s.position)
	} else {
		_, err = p.checkFootprint(ctx, name)
	}
	if err != nil {
		return err
	}
	if s.forget != nil {
		request.Dirty = rederive.TimesOf(s.forget.Reach)
	}
	if s.reconcile && (s.forget == nil || p.isRedo(s)) || p.isTainted(name) || p.Failure(name) != nil {
		request.Dirty = rederive.Always
	}
	marks, update, err := p.compareSoundly(ctx, request)
	if err != nil {
		return err
	}

	rows = append(rows, marks...)
	update.Evidence, update.Live, update.Reconciled = s.evidence, s.isLive(time.Now()), s.reconcile
	if s.forget != nil {
		update.Forgotten = s.forget.Positions
	}
	if p.Failure(name) == nil {
		p.emit(ctx, rows, update)
		return nil
	}

	// Reads fail until the corrected rows are stored, since the checkpoint may be past them already.
	p.emit(ctx, append(rows, store.FaultRow(name, s.position, false)), update)
	if err := p.Flusher.Flush(ctx); err != nil {
		return err
	}
	p.failures.Delete(name)
	return nil
}

// compareSoundly is compare, for all days if the store turns out to have later steps.
func (p *partition) compareSoundly(ctx context.Context, request rederive.Request) ([]store.Row, topics.Update, error) {
	marks, update, err := compare(ctx, p.Store, request)
	if err != nil {
		return nil, update, err
	}
	// Read last, so that it covers a stalled worker's write that landed meanwhile.
	stored, err := p.Store.LastVersion(ctx, request.Household)
	if err != nil {
		return nil, update, err
	}
	whole := slices.Equal(request.Dirty, rederive.Always)
	if stored > request.Stored && !whole {
		request.Dirty = rederive.Always
		return p.compareSoundly(ctx, request)
	}

	ahead := stored > request.Wanted
	if whole {
		p.setTainted(request.Household, ahead)
	}
	if ahead && request.Wanted.Seq() <= p.redoThrough && p.Failure(request.Household) == nil {
		update.Changes = withoutRevivedEntities(update.Changes)
	}
	return marks, update, nil
}

func (p *partition) isTainted(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tainted[name]
}

func (p *partition) setTainted(name string, tainted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tainted[name] = true
	if !tainted {
		delete(p.tainted, name)
	}
}
