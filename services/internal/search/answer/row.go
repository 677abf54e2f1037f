package answer

import (
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// row is one thing that a query counts.
type row struct {
	// stretch is on the local clock. date is the one that the row counts for.
	stretch
	date         measure.Date
	kind         string
	people, with []string
	// sender is who wrote a message.
	sender string
	place  *event.Place
	origin *event.Place

	// value is the query's measure, if measured. A summary of readings stands for count of them, which add up to sum.
	measured   bool
	value, sum float64
	count      int
	// state is the value of a state that is no number.
	state any
	// shares is the time of a visit or a state that is in the window. It is nil for a row that counts whole.
	shares []share

	// It was made from scenes, or else from an event, and perhaps more.
	scenes []*scene
	ref    event.Ref
	more   []event.Ref
	// travelled says that its first scene is the trip that it stands for.
	travelled bool
	// rough says that it is an end of a visit that only an inferred trip gives.
	rough bool
	// said is its summary, if its scene's will not do.
	said func() string
}

func (r *row) measure(value float64) {
	r.measured, r.value, r.sum = true, value, value
}

// weight is how many things the row stands for.
func (r *row) weight() int { return max(r.count, 1) }

// table is the rows of a query's subject that pass its filters.
type table struct {
	// rows are in order of their starts.
	rows []*row
	// unit is that of the measure.
	unit string
	// noun is what a sentence calls a row.
	noun noun
	// recorded says that memory holds something of the kind, at any time.
	recorded bool
	// seen is the dates on which something was recording it.
	seen map[measure.Date]bool
	// daily says that a row is a whole date, so that its time of day means nothing.
	daily bool
	// present is set for a state at one instant.
	present *presentState
	// unseenS is the time for which someone may have been at the place, beyond the rows' own.
	unseenS float64
	// guessed counts the trips that were left out since their mode is not sure.
	guessed int
	caveats []string
}

func newTable(noun noun) *table { return &table{noun: noun, seen: map[measure.Date]bool{}} }

// see marks the dates from one to another, both included.
func (t *table) see(first, last measure.Date) {
	for date := first; date <= last; date++ {
		t.seen[date] = true
	}
}

// longestSilence is the most days for which a device that records only now and then is taken to have had nothing to
// record. A longer silence may as well be one between two exports.
const longestSilence = 90

// seeSilences marks the dates of the short silences between one seen date and another, within a range.
func (t *table) seeSilences(first, last measure.Date) {
	dates := slices.Sorted(maps.Keys(t.seen))
	for i := 1; i < len(dates); i++ {
		if dates[i]-dates[i-1] <= longestSilence {
			t.see(max(dates[i-1], first), min(dates[i], last))
		}
	}
}

func (t *table) sort() {
	slices.SortStableFunc(t.rows, func(a, b *row) int { return a.start.Compare(b.start) })
}

// maxCites is how many of a row's scenes or events are named.
const maxCites = 5

func (c *computation) present(r *row) event.QueryRow {
	out := event.QueryRow{Start: r.start, End: r.end, People: r.people, With: r.with, Place: nameOf(r.place), Value: r.state, Cites: []string{}}
	if r.measured {
		out.Value = rounded(r.value)
	}
	for _, s := range r.scenes[:min(len(r.scenes), maxCites)] {
		out.Cites = append(out.Cites, "scene "+s.ID)
	}
	if r.ref != (event.Ref{}) {
		for _, ref := range append([]event.Ref{r.ref}, r.more[:min(len(r.more), maxCites-1)]...) {
			out.Cites = append(out.Cites, "event "+ref.String())
		}
	}
	const maxSummaryRunes = 300
	switch {
	case r.said != nil:
		out.Summary = text.Clip(r.said(), maxSummaryRunes)
	case len(r.scenes) > 0:
		out.Summary = memory.Renderer{Gazetteer: c.gazetteer, Now: c.at}.Scene(r.scenes[0].Scene).Summary
	default:
		out.Summary = text.Capital(c.table.noun.measure) + ": " + c.amount(r.value)
	}
	return out
}

func stretchOf(s *scene) stretch { return stretch{s.Start, s.End} }

func (s stretch) length() time.Duration { return s.end.Sub(s.start) }
