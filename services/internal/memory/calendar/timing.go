package calendar

import (
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// lookAheadS bounds the search for a series' next instance. Leap days can be eight years apart.
const lookAheadS = 9 * 366 * dayS

// Timing says when one entry takes place, whether or not it has been cancelled.
type Timing struct{ entry *entry }

// TimingOf reports false for evidence that is not an entry with a readable start.
func TimingOf(e *model.Evidence, homeZone *time.Location) (Timing, bool) {
	en := readEntry(e, homeZone)
	if en != nil && en.rule != nil {
		en.exclude(en.data.ExDates)
	}
	if en != nil && en.rule == nil {
		// Memory cuts a very long entry short, but it still takes place until its end.
		end, _, _ := ParseTime(en.data.End, en.zone)
		en.to = max(en.to, end.Unix())
	}
	return Timing{en}, en != nil
}

// Start is that of the entry's first instance.
func (t Timing) Start() time.Time { return t.entry.start }

// End is that of an entry that does not recur.
func (t Timing) End() time.Time { return time.Unix(t.entry.to, 0) }

// Recurs reports whether the entry is a series.
func (t Timing) Recurs() bool { return t.entry.rule != nil }

// Cancelled reports whether the entry says that it does not take place.
func (t Timing) Cancelled() bool { return t.entry.cancelled() }

// Series is equal for a series and for the entries that move or cancel its instances. It reports
// false for any other entry.
func (t Timing) Series() (SeriesKey, bool) {
	return t.entry.series(), t.Recurs() || t.entry.data.RecurrenceID != ""
}

// Overlaps reports whether an instance overlaps the half-open range. A zero time leaves its end open.
func (t Timing) Overlaps(from, to time.Time) bool {
	overlaps := func(start, end time.Time) bool {
		return (to.IsZero() || start.Before(to)) && (end.After(from) || !start.Before(from))
	}
	if !t.Recurs() {
		return overlaps(t.Start(), t.End())
	}
	lo := t.entry.from
	if !from.IsZero() {
		lo = max(lo, from.Unix())
	}
	hi := min(t.entry.to, lo+lookAheadS)
	if !to.IsZero() {
		hi = min(hi, to.Unix())
	}
	if lo > hi {
		return false
	}
	found := false
	t.entry.instances(lo, hi, func(start, end time.Time) bool {
		found = overlaps(start, end)
		return !found
	})
	return found
}
