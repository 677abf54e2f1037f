// Package calendar expands calendar entries into the occurrences that fall in a range of time.
package calendar

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// MaxOccurrences is how many occurrences of one series a query returns: the earliest ones.
const MaxOccurrences = 5000

// briefS is the longest that an entry may last and still be found by bisection.
const briefS = 2 * dayS

// Occurrence is one appointment: a single entry, or one instance of a series.
type Occurrence struct {
	Entry        *model.Evidence
	Title, Place string
	Attendees    []string
	// End equals Start for a timed entry that states no end.
	Start, End time.Time
	AllDay     bool
}

// Calendar is a household's entries, indexed by time. It is safe for concurrent use.
type Calendar struct {
	brief  []*entry // Single and short, by start.
	others []*entry // Series and long entries, each of which every query looks at.
}

// SeriesKey ties a moved or cancelled instance to its series.
type SeriesKey struct{ source, uid, title string }

func (en *entry) series() SeriesKey {
	if en.data.UID == "" {
		return SeriesKey{source: en.evidence.Source, title: en.data.Title}
	}
	return SeriesKey{source: en.evidence.Source, uid: en.data.UID}
}

// New indexes entries. It skips other evidence, and entries whose start cannot be read.
func New(entries []*model.Evidence, homeZone *time.Location) *Calendar {
	c := &Calendar{}
	replaced := map[SeriesKey][]string{}
	for _, e := range entries {
		en := readEntry(e, homeZone)
		if en == nil {
			continue
		}
		if en.data.RecurrenceID != "" {
			replaced[en.series()] = append(replaced[en.series()], en.data.RecurrenceID)
		}

		switch {
		case en.cancelled():
		case en.rule == nil && en.to-en.from <= briefS:
			c.brief = append(c.brief, en)
		default:
			c.others = append(c.others, en)
		}
	}

	for _, en := range c.others {
		if en.rule != nil {
			en.exclude(en.data.ExDates)
			en.exclude(replaced[en.series()])
		}
	}
	slices.SortFunc(c.brief, func(a, b *entry) int { return cmp.Compare(a.from, b.from) })
	return c
}

// Between returns the occurrences that overlap [from, to), in Unix nanoseconds, by start.
// Its cost depends on the length of the range, not on the age of a series.
func (c *Calendar) Between(from, to int64) []Occurrence {
	if c == nil {
		return nil
	}
	lo, hi := time.Unix(0, from), time.Unix(0, to)
	loS, hiS := lo.Unix(), hi.Unix()

	var found []Occurrence
	visit := func(en *entry) {
		if en.from > hiS || en.to < loS {
			return
		}
		count := 0
		en.instances(loS, hiS, func(start, end time.Time) bool {
			if start.Before(hi) && (end.After(lo) || !start.Before(lo)) {
				found = append(found, Occurrence{
					Entry: en.evidence, Title: en.data.Title, Place: en.data.Place, Attendees: en.data.Attendees,
					Start: en.local(start), End: en.local(end), AllDay: en.allDay,
				})
				count++
			}
			return count < MaxOccurrences
		})
	}

	first := sort.Search(len(c.brief), func(i int) bool { return c.brief[i].from >= loS-briefS })
	for _, en := range c.brief[first:] {
		if en.from > hiS {
			break
		}
		visit(en)
	}
	for _, en := range c.others {
		visit(en)
	}

	slices.SortFunc(found, func(a, b Occurrence) int {
		return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End), model.CompareRefs(a.Entry.Ref, b.Entry.Ref))
	})
	return found
}

// Bounds is all the time that an entry can affect, in Unix nanoseconds and inclusive. For a moved
// or cancelled instance that includes where it used to be. An endless series ends at MaxInt64.
// An entry that cannot be read affects nothing, and is given its own time.
func Bounds(entry *model.Evidence, homeZone *time.Location) (from, to int64) {
	en := readEntry(entry, homeZone)
	if en == nil {
		return entry.At, entry.At
	}
	from, to = en.from, en.to

	if original, _, ok := ParseTime(en.data.RecurrenceID, en.zone); ok {
		// The series, and so the zone and length of the instance, are not known here.
		from = min(from, original.Unix()-dayS)
		to = max(to, original.Unix()+dayS+maxLengthS)
	}
	return nanoseconds(from), nanoseconds(to)
}

// nanoseconds converts Unix seconds, saturating where they do not fit.
func nanoseconds(seconds int64) int64 {
	switch {
	case seconds > math.MaxInt64/int64(time.Second):
		return math.MaxInt64
	case seconds < math.MinInt64/int64(time.Second):
		return math.MinInt64
	}
	return seconds * int64(time.Second)
}
