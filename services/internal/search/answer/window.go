package answer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

const (
	daySeconds = 24 * 60 * 60
	// never is further from today, in seconds, than any time that an event can have.
	never = 1 << 40
)

// interval is a half-open range of seconds: Unix ones, or those of a wall clock.
type interval struct{ from, to int64 }

var always = interval{-never, never}

func (s interval) and(other interval) interval {
	return interval{max(s.from, other.from), min(s.to, other.to)}
}
func (s interval) has(second int64) bool { return s.from <= second && second < s.to }
func (s interval) seconds() int64        { return max(0, s.to-s.from) }

// window is the time that a query is about. A time is in it if it is in every part.
type window struct {
	// instants has the bounds that came with an offset, and wall those that follow the person's clock.
	instants, wall interval
	// first and last are the dates that the bounds name, as they were written.
	first, last measure.Date
	// moment says that from and to were the same, so that the window is one second long.
	moment bool
	// hours are seconds of the day. They are two where they pass midnight.
	hours    []interval
	weekdays [7]bool
}

func newWindow(q *event.Query) (*window, error) {
	w := &window{instants: always, wall: always, first: -never, last: never}
	for i := range w.weekdays {
		w.weekdays[i] = len(q.Weekdays) == 0 || slices.Contains(q.Weekdays, event.QueryWeekdays[i])
	}
	from, fromErr := readBound("from", q.From)
	to, toErr := readBound("to", q.To)
	if err := cmp.Or(fromErr, toErr, w.readHours(q.Hours)); err != nil {
		return nil, err
	}
	w.moment = q.From != "" && q.From == q.To
	switch {
	case w.moment && len(q.To) == len(time.DateOnly):
		return nil, mistake("to", "is not part of the range, so for that one day give %s", to.AddDate(0, 0, 1).Format(time.DateOnly))
	case w.moment:
		to.Time = to.Add(time.Second)
	case q.From != "" && q.To != "" && from.local == to.local && to.Before(from.Time):
		return nil, mistake("to", "is before from")
	}
	if q.From != "" {
		w.first = measure.DateOf(from.Time)
		w.bounded(from).from = from.Unix()
	}
	if q.To != "" {
		w.last = measure.DateOf(to.Add(-time.Second))
		w.bounded(to).to = to.Unix()
	}
	return w, nil
}

// bound is one end of a range. A local one is written as though it were in UTC.
type bound struct {
	time.Time
	local bool
}

func (w *window) bounded(by bound) *interval {
	if by.local {
		return &w.wall
	}
	return &w.instants
}

func readBound(field, value string) (bound, error) {
	if value == "" {
		return bound{}, nil
	}
	for _, layout := range []string{time.RFC3339Nano, time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		t, err := time.Parse(layout, value)
		if err == nil && (t.Year() < event.MinYear || t.Year() > event.MaxYear) {
			return bound{}, mistake(field, "is not from the year %d to %d", event.MinYear, event.MaxYear)
		}
		if err == nil {
			return bound{t, layout != time.RFC3339Nano}, nil
		}
	}
	return bound{}, mistake(field, "%s is not a date such as 2026-07-10, a local time such as 2026-07-10T17:30, or RFC 3339", quoted(value))
}

func (w *window) readHours(hours string) error {
	w.hours = []interval{{0, daySeconds}}
	if hours == "" {
		return nil
	}
	first, second, _ := strings.Cut(hours, "-")
	from, fromErr := time.Parse("15:04", first)
	to, toErr := time.Parse("15:04", strings.Replace(second, "24:00", "00:00", 1))
	if fromErr != nil || toErr != nil {
		return mistake("hours", "%s is not a range such as 09:00-17:00 or 22:00-06:00", quoted(hours))
	}
	part := interval{int64(from.Hour()*3600 + from.Minute()*60), int64(to.Hour()*3600 + to.Minute()*60)}
	w.hours = []interval{part}
	if part.to <= part.from {
		w.hours = []interval{{0, part.to}, {part.from, daySeconds}}
	}
	return nil
}

// holds reports whether a local time is in the window.
func (w *window) holds(t time.Time) bool {
	wall := measure.Wall(t)
	return w.instants.has(t.Unix()) && w.secondsOf(wall, wall+1) > 0
}

// secondsOf counts the wall-clock seconds of a range that are in the window, whatever its instants.
func (w *window) secondsOf(from, to int64) (seconds int64) {
	in := w.wall.and(interval{from, to})
	for date := measure.DateAt(in.from); in.from < in.to && date.Wall() < in.to; date++ {
		for _, hours := range w.hours {
			if w.weekdays[date.Weekday()] {
				seconds += in.and(interval{date.Wall() + hours.from, date.Wall() + hours.to}).seconds()
			}
		}
	}
	return seconds
}

// wholeDays reports whether the window is made of whole local dates.
func (w *window) wholeDays() bool { return w.instants == always && w.alignedTo(daySeconds) }

// summarisable reports whether the readings of a Grain are all in the window or all out of it, once the archive
// has applied its instants.
func (w *window) summarisable() bool { return w.alignedTo(int64(reading.Grain / time.Second)) }

func (w *window) alignedTo(seconds int64) bool {
	return !slices.ContainsFunc(append([]interval{w.wall}, w.hours...), func(s interval) bool {
		return s.from != -never && s.from%seconds != 0 || s.to != never && s.to%seconds != 0
	})
}

// reach is the Unix nanoseconds, both included, between which a time in the window must lie on any clock.
func (w *window) reach(at time.Time) (from, to int64) {
	const slack = int64(event.MaxOffset / time.Second)
	const most = math.MaxInt64/int64(time.Second) - 1
	in := w.instants.and(interval{w.wall.from - slack, w.wall.to + slack})
	nanos := func(seconds int64) int64 { return max(-most, min(most, seconds)) * int64(time.Second) }
	return nanos(in.from), min(nanos(in.to)-1, at.UnixNano())
}

// stretch is a time that something lasted, on the clocks of its two ends.
type stretch struct{ start, end time.Time }

// share is the seconds of a row that fall on one date.
type share struct {
	date    measure.Date
	seconds int64
}

// sharesOf appends what the window holds of a stretch, date by date. The seconds are true ones, so a day on which
// the clocks change has 23 or 25 hours.
func (c *computation) sharesOf(shares []share, s stretch, person string) []share {
	w := c.window
	instant := func(wall int64) int64 { return wall - int64(model.Offset(s.start)) }
	if model.Offset(s.start) != model.Offset(s.end) {
		instant = func(wall int64) int64 {
			guess := c.published(time.Unix(wall-int64(model.Offset(s.start)), 0).UTC(), person)
			return wall - int64(model.Offset(guess))
		}
	}
	in := w.instants.and(interval{s.start.Unix(), min(s.end.Unix(), c.at.Unix())})
	first := max(measure.DateOf(s.start)-1, measure.DateAt(w.wall.from))
	last := min(measure.DateOf(s.end)+1, measure.DateAt(w.wall.to))
	for date := first; date <= last && in.from < in.to; date++ {
		var seconds int64
		for _, hours := range w.hours {
			wall := w.wall.and(interval{date.Wall() + hours.from, date.Wall() + hours.to})
			if w.weekdays[date.Weekday()] && wall.from < wall.to {
				seconds += in.and(interval{instant(wall.from), instant(wall.to)}).seconds()
			}
		}
		if seconds > 0 {
			shares = append(shares, share{date, seconds})
		}
	}
	return shares
}

// instantOf is the instant of a window that is a moment, on a person's clock.
func (c *computation) instantOf(person string) time.Time {
	w := c.window
	if w.instants.from != -never {
		return time.Unix(w.instants.from, 0)
	}
	t := time.Unix(w.wall.from, 0)
	// The second turn corrects for a change of the clocks between the guess and the instant.
	for range 2 {
		local := c.Local(model.AtOffset(t, model.Offset(c.at)), person)
		t = time.Unix(w.wall.from-int64(model.Offset(local)), 0)
	}
	return t
}
