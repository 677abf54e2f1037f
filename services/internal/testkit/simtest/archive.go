package simtest

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
)

// Archive is one household's events, in any order. It answers as the evidence table would, whatever household is named.
type Archive []*model.Evidence

func (a Archive) upTo(position event.Position) Archive {
	return model.Filter(a, func(e *model.Evidence) bool { return e.Position <= position })
}

// Select returns the selected events in time order. It knows only the fields of a filter that deriving sets.
func (a Archive) Select(f store.EvidenceFilter) []*model.Evidence {
	known := store.EvidenceFilter{Viewer: store.Everyone, Until: f.Until, Overlap: f.Overlap, Current: f.Current, ItemHashes: f.ItemHashes, Refs: f.Refs}
	known.Tracked, known.Held = f.Tracked, f.Held
	if !reflect.DeepEqual(f, known) {
		panic(fmt.Sprintf("simtest: the filter %+v is not simulated", f))
	}
	if f.Until != nil {
		a = a.upTo(*f.Until)
	}
	revisions := model.Revisions{}
	for _, e := range a {
		if e.Item != "" {
			revisions.Add(e)
		}
	}
	selected := model.Filter(a, func(e *model.Evidence) bool {
		return (f.Overlap == nil || e.At <= f.Overlap.To && max(e.End().UnixNano()-1, e.At) >= f.Overlap.From) &&
			(!f.Tracked || fusion.Track(e) != "") &&
			(f.Refs == nil || slices.Contains(f.Refs, e.Ref)) &&
			(f.ItemHashes == nil || e.Item != "" && slices.Contains(f.ItemHashes, memory.ItemHash(e.ItemKey()))) &&
			(!f.Current || e.Item == "" || revisions[e.ItemKey()] == e)
	})
	slices.SortFunc(selected, model.Compare)
	return selected
}

// Evidence implements rederive.Store.
func (a Archive) Evidence(_ context.Context, _ string, f store.EvidenceFilter) ([]*model.Evidence, error) {
	return a.Select(f), nil
}

// Sparse is a History without its scenes.
func (a Archive) Sparse(until event.Position) *memory.History {
	h, types := &memory.History{Span: memory.Never}, memory.HistoryTypes()
	items := map[model.ItemKey]bool{}
	for _, e := range a {
		items[e.ItemKey()] = items[e.ItemKey()] || e.Item != "" && slices.Contains(types, e.Type)
	}
	for _, e := range a.upTo(until) {
		h.Span = h.Span.Union(memory.Interval{From: e.At, To: e.End().UnixNano()})
		if e.Private && !slices.Contains(h.Viewers, e.Person) {
			h.Viewers = append(h.Viewers, e.Person)
		}
		if items[e.ItemKey()] || slices.Contains(types, e.Type) {
			h.Evidence = append(h.Evidence, e)
		}
	}
	slices.SortFunc(h.Evidence, model.Compare)
	return h
}

// ItemHashes implements derive.Store.
func (a Archive) ItemHashes(_ context.Context, _ string, until event.Position) (hashes []uint64, err error) {
	for _, e := range a.upTo(until) {
		if e.Item != "" {
			hashes = append(hashes, memory.ItemHash(e.ItemKey()))
		}
	}
	return hashes, nil
}

// Cut implements rederive.Store.
func (a Archive) Cut(_ context.Context, _ string, until event.Position, in memory.Interval, n int) (int64, error) {
	within := model.Filter(a.upTo(until), func(e *model.Evidence) bool { return in.Has(e.At) })
	if n >= len(within) {
		return in.To, nil
	}
	slices.SortFunc(within, model.Compare)
	return within[n].At, nil
}

// Touched implements rederive.Store. Unlike the table, it does not join the times of one day.
func (a Archive) Touched(_ context.Context, _ string, after, until event.Position) (times []memory.Interval, err error) {
	a = a.upTo(until)
	revised := map[model.ItemKey]bool{}
	for _, e := range a {
		if e.Item != "" && e.Position > after {
			revised[e.ItemKey()] = true
		}
	}
	for _, e := range a {
		if (e.Position > after || revised[e.ItemKey()]) && fusion.Track(e) != "" && !calendar.IsEntry(e) {
			times = append(times, memory.Interval{From: e.At, To: e.End().UnixNano()})
		}
	}
	return times, nil
}
