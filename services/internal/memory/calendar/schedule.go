package calendar

import (
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

// A Schedule lists a series around the latest of three times: when it begins, when its entry was written, and when
// that arrived. Without the last, a series that nobody has edited for years would end before it was imported.
const (
	// maxScheduled is the most instances that it lists before that time, and the most from then on.
	maxScheduled = 4000
	// scheduledYears is how far it looks ahead.
	scheduledYears = 10
)

// Schedule is as much of an entry's occurrences as the entry alone decides, for a reader that cannot expand a rule.
// The rest depends on the household's zone and on other entries. The view weft.calendar_occurrences does that rest as
// Calendar does, and a test compares the two.
//
// Instants are Unix seconds. A wall is the reading of a clock, in seconds since it read 1970.
type Schedule struct {
	// Series is equal for a series and the entries of its source that move or cancel its instances.
	Series string `json:"series"`
	// Moved says that this entry moves or cancels an instance, which is Replaces.
	Moved    bool     `json:"moved"`
	Replaces Instance `json:"replaces,omitzero"`
	Recurs   bool     `json:"recurs"`
	AllDay   bool     `json:"all_day"`

	// Walls is when the instances start, in order. A cancelled entry has none.
	Walls   []int64 `json:"-"`
	LengthS int64   `json:"length_s"`
	// First is the entry's own start, and FirstWall what its clock read then.
	First     int64 `json:"first"`
	FirstWall int64 `json:"first_wall"`
	// Until is the instant after which only First may start, if the rule gives one in UTC. Walls may run past it.
	Until *int64 `json:"until,omitempty"`
	// Skipped is the instants at which no instance starts.
	Skipped []int64 `json:"skipped,omitempty"`

	// Zone is the entry's own. If it Floats, the household's takes its place where the two agree at First.
	// An all-day entry is always in the household's.
	Zone   *time.Location `json:"-"`
	Floats bool           `json:"floats"`
	// Local says that an offset of zero is local time, as in a London winter.
	Local bool `json:"local"`
}

// Instance names one instance of a series, by its start or else by its day.
type Instance struct {
	At     int64 `json:"at"`
	Day    int64 `json:"day"`
	IsDate bool  `json:"is_date"`
}

// farthestEast is the zone in which an instant reads latest.
var farthestEast = time.FixedZone("", int(event.MaxOffset/time.Second))

// ScheduleOf returns nil for evidence that is not an entry with a readable start.
func ScheduleOf(e *model.Evidence) *Schedule {
	data, ok := e.Data.(*event.CalendarEntry)
	if !ok {
		return nil
	}
	// The household's zone matters here only to an entry that has one date and one time, which RFC 5545 forbids.
	standIn := time.FixedZone("", statedOffset(data))
	en := readEntry(e, standIn)
	if en == nil {
		return nil
	}
	key := en.series()
	s := &Schedule{
		Series: key.uid + "\n" + key.title, Recurs: en.rule != nil, AllDay: en.allDay,
		LengthS: en.lengthS, First: en.start.Unix(), FirstWall: wallOf(en.start),
		Zone: en.zone, Floats: en.zone == standIn, Local: en.clock != standIn,
	}
	if t, isDate, ok := ParseTime(data.RecurrenceID, time.UTC); ok {
		s.Moved = true
		s.Replaces = Instance{t.Unix(), portable.FloorDiv(wallOf(t), dayS), isDate}
	}
	switch {
	case en.cancelled():
	case en.rule == nil:
		s.Walls = []int64{s.FirstWall}
	default:
		s.expand(en)
	}
	return s
}

// statedOffset is the offset of an entry's start or, if that is a date, of its end.
func statedOffset(data *event.CalendarEntry) int {
	t, isDate, _ := ParseTime(data.Start, time.UTC)
	if isDate {
		t, _, _ = ParseTime(data.End, time.UTC)
	}
	return model.Offset(t)
}

// expand lists a series' instances, less those that the entry excludes by date.
func (s *Schedule) expand(en *entry) {
	r := readRule(en.data.RRule, en.rule.first, en.allDay, farthestEast)
	if !r.Until.IsZero() && r.Until.Location() == time.UTC {
		s.Until = new(r.Until.Unix())
	}
	en.exclude(en.data.ExDates)
	s.Skipped = slices.Sorted(maps.Keys(en.skippedTimes))
	between := func(walls []int64, lo, hi int64, most int) []int64 {
		most += len(walls)
		r.starts(lo, hi, func(wall int64) bool {
			if !en.skippedDays[portable.FloorDiv(wall, dayS)] {
				walls = append(walls, wall)
			}
			return len(walls) < most
		})
		return walls
	}

	// The past is taken a year at a time, latest first, so that an old hourly series costs no more than a new one.
	const yearS = 366 * dayS
	middle := max(r.first, en.evidence.Time.Unix(), en.evidence.Received().Unix())
	for hi := min(middle-1, r.last); hi >= r.first && len(s.Walls) < maxScheduled; hi -= yearS {
		s.Walls = append(between(nil, hi-yearS+1, hi, yearS), s.Walls...)
	}
	s.Walls = s.Walls[max(len(s.Walls)-maxScheduled, 0):]

	last := min(time.Unix(middle, 0).UTC().AddDate(scheduledYears, 0, 0).Unix(), dayOf(event.MaxYear+1, 1, 1)*dayS-1)
	s.Walls = between(slices.Grow(s.Walls, maxScheduled), middle, last, maxScheduled)
}
