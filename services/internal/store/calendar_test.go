package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
)

// Santiago's clocks change at midnight, and Lord Howe's by half an hour.
var calendarZones = []string{"Europe/Paris", "Europe/London", "America/Santiago", "Australia/Lord_Howe", "Asia/Shanghai", "UTC"}

// drawCalendar makes entries that begin around the changes of the clocks, and at the hours at which they change.
func drawCalendar(r *rand.Rand, home *time.Location, written time.Time) (events []event.Event) {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	add := func(entry event.CalendarEntry) {
		e := event.New(pick("phone/mei", "phone/mei", "phone/mei", "phone/jun"), fmt.Sprint(len(events)), written, &entry)
		e.Person, e.Item, e.Revision = "mei", fmt.Sprint(r.IntN(600)), r.Int64N(3)
		e.Deleted = r.IntN(20) == 0
		if r.IntN(20) == 0 {
			e.Visibility = event.Private
		}
		events = append(events, e)
	}
	for i := range 90 {
		entry := event.CalendarEntry{Title: fmt.Sprint("entry ", i%70), UID: pick("", fmt.Sprint(i)), TZ: pick("", "", pick(calendarZones...))}
		zone := home
		if r.IntN(3) == 0 {
			zone = testkit.Must(tz.Load(pick(calendarZones...)))
		}
		start := time.Date(2026, []time.Month{3, 8, 9, 10}[r.IntN(4)], 20+r.IntN(10), []int{0, 1, 2, 3, 18, 23}[r.IntN(6)], 30*r.IntN(2), 0, 0, zone)
		layout := pick(time.RFC3339, time.RFC3339, time.DateOnly)
		later := func(days int) time.Time { return start.AddDate(0, 0, r.IntN(days)) }
		entry.Start = start.Format(layout)
		entry.End = pick("", later(3).Add(time.Hour).Format(layout))
		if until := later(50); r.IntN(6) > 0 {
			entry.RRule = pick("FREQ=DAILY", "FREQ=DAILY", "FREQ=WEEKLY;BYDAY=SA,SU", "FREQ=MONTHLY;BYDAY=-1SU", "FREQ=YEARLY", "FREQ=DAILY;BYHOUR=1,2,3") +
				pick("", ";COUNT=40", ";UNTIL="+until.Format("20060102"), ";UNTIL="+until.Format("20060102T150405"),
					";UNTIL="+until.UTC().Format("20060102T150405Z"), ";UNTIL="+until.Add(-time.Second).UTC().Format("20060102T150405Z"))
			entry.ExDates = []string{later(20).Format(time.DateOnly), later(40).Format(time.RFC3339), later(40).UTC().Format(time.RFC3339)}
		}
		add(entry)
		for range r.IntN(3) {
			add(event.CalendarEntry{
				Title: entry.Title, UID: entry.UID, Start: later(40).Format(layout), Status: pick("", "CANCELLED"),
				RecurrenceID: later(40).Format(pick(time.RFC3339, time.DateOnly)),
			})
		}
	}
	return events
}

func TestCalendarOccurrencesAreThoseOfTheCalendar(t *testing.T) {
	v, written := openViews(t), at("2026-06-01T12:00:00Z")
	households := map[string][]*model.Evidence{}
	for i, name := range calendarZones {
		events := drawCalendar(rand.New(rand.NewPCG(uint64(i), 0)), testkit.Must(tz.Load(name)), written)
		switch name {
		case "UTC": // Nothing gives this household a zone.
		case "Europe/London":
			events = append(events, event.New("home/hub", "home", written, &event.LocationZone{Place: "Home", Lat: 51.5, Lon: -0.1, RadiusM: 80}))
		default:
			events = append(events, statedZone(name, written), statedZone("Asia/Tokyo", written.Add(-time.Hour)))
		}
		households[fmt.Sprint("house-", i)] = v.archive(fmt.Sprint("house-", i), events)
	}

	end := at("2027-06-01T00:00:00Z")
	var want []string
	for household, evidence := range households {
		listed := map[string]bool{}
		for _, o := range calendar.New(evidence, memory.SettingOf(evidence).Zone).Between(0, end.UnixNano()) {
			row := fmt.Sprint(household, " ", o.Entry.ID, " ", o.Title, " ", o.Start.Unix(), model.Offset(o.Start), o.End.Unix(), model.Offset(o.End), o.AllDay)
			if !listed[row] {
				want = append(want, row)
			}
			listed[row] = true
		}
	}
	v.expect("calendar_occurrences", v.rows("household, id, title, toInt64(start), utc_offset, toInt64(end), end_utc_offset, all_day",
		"weft.calendar_occurrences WHERE toInt64(start) < %d", end.Unix()), want)
}

func TestAnEndlessSeriesIsListedAroundItsArrival(t *testing.T) {
	v := openViews(t)
	var rows []store.EvidenceRow
	for title, entry := range map[string]event.CalendarEntry{
		"birthday":  {Start: "1950-03-04", RRule: "FREQ=YEARLY"},
		"pill":      {Start: "1990-01-01T08:00:00Z", RRule: "FREQ=DAILY"},
		"hourly":    {Start: "1990-01-01T08:00:00Z", RRule: "FREQ=HOURLY"},
		"long over": {Start: "2001-01-01T08:00:00Z", RRule: "FREQ=WEEKLY;COUNT=3"},
		"far off":   {Start: "2259-12-31", End: "2261-12-31", RRule: "FREQ=YEARLY"},
	} {
		entry.Title = title
		e := event.New("phone/mei", title, at("2012-01-01T00:00:00Z"), &entry)
		testkit.Check(t, e.Validate())
		evidence := model.NewEvidence(e, event.Position(len(rows)+1), at("2026-06-01T12:00:00Z"))
		rows = append(rows, store.EvidenceRow{Household: "home", Evidence: evidence, JSON: testkit.Must(e.MarshalJSON())})
	}
	testkit.Check(t, v.InsertEvidence(t.Context(), rows))

	const series = `(SELECT title, count() AS n, min(start) AS first, max(end) AS last, min(zone_unknown) AS zoneless
		FROM weft.calendar_occurrences GROUP BY title)`
	v.expect("calendar_occurrences", v.rows("title, n, left(toString(first), 10), left(toString(last), 10), zoneless", series), []string{
		"birthday 87 1950-03-04 2036-03-05 true",
		"pill 7653 2015-06-20 2036-06-01 true",
		"hourly 8000 2025-12-16 2026-11-15 true",
		"long over 3 2001-01-01 2001-01-15 true",
		"far off 3 2259-12-31 2262-01-31 true",
	})
}
