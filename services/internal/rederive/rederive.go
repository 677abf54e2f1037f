// Package rederive derives some of a household's days again out of the archive, in place of the stored ones. It serves
// a forget, a correction, a change of setting, a scattered import, a read of the past and a digest. It reads what
// live.Rederive asks for, so its cost follows the days that differ, and its memory the outputs of those days.
package rederive

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// Store is what it reads of a store.Store.
type Store interface {
	History(ctx context.Context, household string, until event.Position) (*memory.History, error)
	Evidence(ctx context.Context, household string, f store.EvidenceFilter) ([]*model.Evidence, error)
	Cut(ctx context.Context, household string, until event.Position, in memory.Interval, n int) (int64, error)
	Touched(ctx context.Context, household string, after, until event.Position) ([]memory.Interval, error)
	ScanOutputs(ctx context.Context, household string, f store.OutputFilter, visit func(store.Row) error) error
}

// Request says which memory is wanted, and how that may differ from the stored one.
type Request struct {
	Household string
	// Stored is the position whose memory is stored, and Wanted that whose memory is wanted. Either may be the later.
	// The archive must have reached both.
	Stored, Wanted event.Position
	// Dirty is more times in which they differ. With memory.Always, nothing that is stored is relied on.
	Dirty []memory.Interval
	// Viewer is the one view that is wanted beside the household's, or store.Everyone.
	Viewer string
	// Without are the sorted positions of events to leave out. Dirty must have their memory.ReachOf.
	Without []event.Position
	// NoDays says that only scenes and the graph need be right.
	NoDays bool
}

// Result is the wanted memory: a patch, and outside its cover the stored outputs after Relinks.
type Result struct {
	*live.Patch
	Relinks live.Relinks
	// History is of the wanted memory.
	History *memory.History
	// Dirty is the times that were taken to differ.
	Dirty memory.Intervals
	// DaysDiffer says that the days outside the cover are not the wanted ones. Only NoDays allows that.
	DaysDiffer bool

	*source
	// governingItems are those that have had a revision of governingTypes, up to either position.
	governingItems map[model.ItemKey]bool
}

// Run derives what a request wants.
func Run(ctx context.Context, s Store, r Request) (*Result, error) {
	history, err := s.History(ctx, r.Household, max(r.Stored, r.Wanted))
	if err != nil {
		return nil, err
	}
	from := &source{ctx: ctx, store: s, Request: r}
	difference, err := from.difference(history)
	if err != nil {
		return nil, err
	}
	governingItems := map[model.ItemKey]bool{}
	for _, e := range history.Evidence {
		if e.Item != "" && slices.Contains(governingTypes, e.Type) {
			governingItems[e.ItemKey()] = true
		}
	}
	history.Evidence = from.upTo(r.Wanted, history.Evidence)
	if r.Viewer != store.Everyone {
		history.Viewers = slices.DeleteFunc([]string{r.Viewer}, func(viewer string) bool { return viewer == "" })
	}

	result := &Result{Relinks: difference.Relinks, History: history, Dirty: memory.Join(difference.Dirty, 0), source: from, governingItems: governingItems}
	if err := result.derive(); err != nil || !result.DaysDiffer || r.NoDays {
		return result, err
	}
	result.Dirty = memory.Intervals{memory.Always}
	return result, result.derive()
}

func (r *Result) derive() (err error) {
	r.Patch, err = live.Rederive(r.History, r.Dirty, r.source)
	if err != nil {
		return err
	}
	r.History.Scenes = r.Sightings
	landmarks, err := r.stored(landmarksOnly, nil)
	r.DaysDiffer = r.Replans(landmarks)
	return err
}

// Over lists the wanted outputs of a view, given its stored ones.
func (r *Result) Over(viewer string, stored []store.Row) []memory.Output {
	outputs := slices.Collect(r.Of(viewer))
	for _, row := range stored {
		if !r.Cover.Holds(row.Output) {
			outputs = append(outputs, r.Relinks.Apply(row.Output))
		}
	}
	return outputs
}

var landmarksOnly = store.OutputFilter{Classes: []memory.Class{memory.Landmarks}}

// Survives reports whether the result still holds, now that the store has moved on to a position without a forget.
func (r *Result) Survives(ctx context.Context, stored event.Position) (bool, error) {
	later := source{ctx: ctx, store: r.store, Request: r.Request}
	touched, err := r.store.Touched(ctx, r.Household, r.Stored, stored)
	if err != nil || slices.ContainsFunc(touched, func(in memory.Interval) bool { return !r.Dirty.Contains(in) }) {
		return false, err
	}
	fresh, err := r.store.Evidence(ctx, r.Household, store.EvidenceFilter{
		Viewer: store.Everyone, Since: r.Stored, Until: &stored, Types: governingTypes, OrItems: true,
	})
	if err != nil || slices.ContainsFunc(fresh, r.mayGovern) {
		return false, err
	}
	landmarks, err := later.stored(landmarksOnly, nil)
	return r.DaysDiffer || !r.Replans(landmarks), err
}

// mayGovern reports whether an event may change the setting or the calendar, if only by superseding something.
func (r *Result) mayGovern(e *model.Evidence) bool {
	return slices.Contains(governingTypes, e.Type) || r.governingItems[e.ItemKey()]
}

var governingTypes = append(slices.Clip(memory.GlobalTypes), event.TypeInference)

// source implements live.Source.
type source struct {
	ctx   context.Context
	store Store
	Request
}

func (s *source) leavesOut(e *model.Evidence) bool {
	_, found := slices.BinarySearch(s.Without, e.Position)
	return found
}

func (s *source) upTo(position event.Position, evidence []*model.Evidence) []*model.Evidence {
	return model.Filter(evidence, func(e *model.Evidence) bool { return e.Position <= position && !s.leavesOut(e) })
}

// difference finds all the times in which the two memories' evidence differs.
func (s *source) difference(h *memory.History) (live.Difference, error) {
	if s.Stored == s.Wanted || slices.Contains(s.Dirty, memory.Always) {
		return live.Difference{Dirty: slices.Clone(s.Dirty)}, nil
	}
	d := live.Compare(s.upTo(s.Stored, h.Evidence), s.upTo(s.Wanted, h.Evidence), h.Span)
	touched, err := s.store.Touched(s.ctx, s.Household, min(s.Stored, s.Wanted), max(s.Stored, s.Wanted))
	if err != nil {
		return d, err
	}
	d.Dirty = slices.Concat(d.Dirty, touched, s.Dirty)
	// Live events come after the latest so far. This costs nothing more, and lets a result survive them.
	for i, in := range d.Dirty {
		if !in.Empty() && in.Pad(24*time.Hour).To >= h.Span.To {
			d.Dirty[i].To = memory.Always.To
		}
	}
	if len(d.Anchored) == 0 {
		return d, nil
	}
	anchored, err := s.store.Evidence(s.ctx, s.Household, store.EvidenceFilter{Viewer: store.Everyone, Refs: d.Anchored})
	for _, e := range anchored {
		d.Dirty = append(d.Dirty, memory.Interval{From: e.At, To: e.End().UnixNano()})
	}
	return d, err
}

func (s *source) Evidence(in memory.Interval, held int) ([]*model.Evidence, error) {
	evidence, err := s.store.Evidence(s.ctx, s.Household, store.EvidenceFilter{
		Viewer: store.Everyone, Until: &s.Wanted, Overlap: &in, Current: true, Tracked: true, Held: held,
	})
	return slices.DeleteFunc(evidence, s.leavesOut), err
}

func (s *source) Cut(in memory.Interval, n int) (int64, error) {
	return s.store.Cut(s.ctx, s.Household, s.Wanted, in, n)
}

func (s *source) Scenes(in memory.Interval) (memory.Views, error) {
	return s.stored(store.OutputFilter{Classes: []memory.Class{memory.Scene}, Overlap: &in}, nil)
}

func (s *source) stored(f store.OutputFilter, like *memory.Views) (memory.Views, error) {
	return Stored(s.ctx, s.store, s.Household, f, func(row *store.Row) bool {
		// Most are as they were derived, and need not be held twice.
		if like != nil && row.Output != nil {
			if derived, _ := like.Get(row.Viewer, row.Key); memory.SameJSON(derived, row.Output) {
				row.Output = derived
			}
		}
		return s.Viewer == store.Everyone || row.Viewer == "" || row.Viewer == s.Viewer
	})
}

// Stored reads the selected outputs of every view, of the rows that admit lets in.
func Stored(ctx context.Context, s Store, household string, f store.OutputFilter, admit func(*store.Row) bool) (memory.Views, error) {
	views := memory.NewViews()
	f.Viewer = store.Everyone
	err := s.ScanOutputs(ctx, household, f, func(row store.Row) error {
		if admit(&row) {
			views.Put(row.Viewer, row.Key, row.Output)
		}
		return nil
	})
	// Where all is selected, a tombstone that hides nothing is an error, and is left for a reconcile to find.
	if f.Within != nil && f.Within.Whole() {
		return views, err
	}
	for _, own := range views.Own {
		maps.DeleteFunc(own, func(key memory.Key, output memory.Output) bool { return output == nil && views.Shared[key] == nil })
	}
	return views, err
}
