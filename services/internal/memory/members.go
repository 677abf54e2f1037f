package memory

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Tracked is what membership needs to know of an event.
type Tracked struct {
	event.Ref
	Track string
	At    int64
}

// Members resolves holdings to the events that they hold.
type Members map[string][]Tracked

// NewMembers indexes events that feed the view in question.
func NewMembers(events []Tracked) Members {
	m := Members{}
	for _, e := range events {
		m[e.Track] = append(m[e.Track], e)
	}
	for _, track := range m {
		slices.SortFunc(track, compareTracked)
	}
	return m
}

func compareTracked(a, b Tracked) int {
	return cmp.Or(cmp.Compare(a.At, b.At), model.CompareRefs(a.Ref, b.Ref))
}

// Members indexes the view's evidence.
func (v *View) Members() Members {
	events := make([]Tracked, len(v.Evidence))
	for i, e := range v.Evidence {
		events[i] = Tracked{e.Ref, fusion.Track(e), e.At}
	}
	return NewMembers(events)
}

// Of lists a holding's events: those held singly, then the rest in time order.
func (m Members) Of(h *model.Holding) []event.Ref {
	var spanned []Tracked
	for _, span := range h.Spans {
		track := m[span.Track]
		from := sort.Search(len(track), func(i int) bool { return track[i].At >= span.From })
		to := sort.Search(len(track), func(i int) bool { return track[i].At > span.To })
		spanned = append(spanned, track[from:max(from, to)]...)
	}
	slices.SortFunc(spanned, compareTracked)
	refs := append(make([]event.Ref, 0, len(h.Refs)+len(spanned)), h.Refs...)
	for _, e := range slices.Compact(spanned) {
		refs = append(refs, e.Ref)
	}
	return refs
}
