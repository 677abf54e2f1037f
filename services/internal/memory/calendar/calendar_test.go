package calendar

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/memory/model"
)

type entries = []event.CalendarEntry

func inBerlin() *time.Location {
	zone, _ := tz.Load("Europe/Berlin")
	return zone
}

func evidenceOf(list entries) []*model.Evidence {
	var all []*model.Evidence
	for i := range list {
		all = append(all, &model.Evidence{Ref: event.Ref{Source: "phone/a", ID: fmt.Sprint(i)}, Data: &list[i]})
	}
	return all
}

func TestBetween(t *testing.T) {
	weekly := event.CalendarEntry{UID: "u", Start: "2026-03-24T18:00:00+01:00", End: "2026-03-24T19:00:00+01:00", RRule: "FREQ=WEEKLY"}
	with := func(change func(*event.CalendarEntry)) entries {
		e := weekly
		change(&e)
		return entries{e}
	}
	repeating := func(rule string) entries { return with(func(e *event.CalendarEntry) { e.RRule = rule }) }
	const first, second, third = "03-24 18:00+01 1h", "03-31 18:00+02 1h", "04-07 18:00+02 1h"

	// Berlin's clocks go forward at 02:00 on 29 March.
	from, to := time.Date(2026, 3, 23, 0, 0, 0, 0, time.UTC).UnixNano(), time.Date(2026, 4, 8, 0, 0, 0, 0, time.UTC).UnixNano()
	for name, c := range map[string]struct {
		entries entries
		want    []string
	}{
		"the household's summer time": {entries{weekly}, []string{first, second, third}},
		"a zone of its own": {with(func(e *event.CalendarEntry) { e.TZ = "Asia/Tokyo" }),
			[]string{"03-25 02:00+09 1h", "04-01 02:00+09 1h", "04-08 02:00+09 1h"}},
		"exdates": {with(func(e *event.CalendarEntry) { e.ExDates = []string{"2026-03-31T16:00:00Z", "2026-04-07"} }), []string{first}},
		"moved and cancelled instances": {entries{weekly,
			{UID: "u", RecurrenceID: "2026-03-31T18:00:00+02:00", Start: "2026-04-01T09:00:00+02:00"},
			{UID: "u", RecurrenceID: "2026-04-07T18:00:00+02:00", Start: "2026-04-07T18:00:00+02:00", Status: "CANCELLED"},
		}, []string{first, "04-01 09:00+02 0h"}},
		"without a uid, an instance is of the series with its title": {entries{
			{Title: "Swim", Start: "2026-03-31T18:00:00+02:00", RRule: "FREQ=WEEKLY;COUNT=1"},
			{Title: "Chess", Start: "2026-03-31T18:00:00+02:00", End: "2026-03-31T19:00:00+02:00", RRule: "FREQ=WEEKLY;COUNT=1"},
			{Title: "Swim", RecurrenceID: "2026-03-31T18:00:00+02:00", Start: "2026-04-01T09:00:00+02:00"},
		}, []string{second, "04-01 09:00+02 0h"}},
		"count":                 {repeating("FREQ=WEEKLY;COUNT=2"), []string{first, second}},
		"until a date":          {repeating("RRULE:FREQ=WEEKLY;UNTIL=20260331;BYDAY=TU"), []string{first, second}},
		"until a time":          {repeating("FREQ=WEEKLY;UNTIL=20260331T155959Z"), []string{first}},
		"every second":          {repeating("FREQ=SECONDLY"), []string{first}},
		"a day that never is":   {repeating("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=999999999"), []string{first}},
		"an hour that never is": {repeating("FREQ=HOURLY;INTERVAL=2;BYHOUR=1"), []string{first}},
		"the 53rd Monday":       {repeating("FREQ=MONTHLY;BYDAY=53MO"), []string{first}},
		"nonsense":              {repeating("often"), []string{first}},
		"a short day":           {entries{{Start: "2026-03-29"}}, []string{"03-29 00:00+01 23h"}},
		"a skipped hour":        {entries{{Start: "2026-03-28T02:30:00+01:00", RRule: "FREQ=DAILY;COUNT=2"}}, []string{"03-28 02:30+01 0h", "03-29 03:30+02 0h"}},
		"a birthday of no year": {entries{{Start: "1604-04-02", RRule: "FREQ=YEARLY"}}, []string{"04-02 00:00+02 24h"}},
		"begun before":          {entries{{Start: "2026-03-14", End: "2026-03-24"}, {Start: "2026-03-22"}}, []string{"03-14 00:00+01 240h"}},
		"unreadable":            {entries{{Start: "soon"}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, o := range New(evidenceOf(c.entries), inBerlin()).Between(from, to) {
				got = append(got, fmt.Sprintf("%s %vh", o.Start.Format("01-02 15:04-07"), o.End.Sub(o.Start).Hours()))
				if lo, hi := Bounds(o.Entry, inBerlin()); o.Start.UnixNano() < lo || o.End.UnixNano() > hi {
					t.Errorf("%v is outside its entry's bounds", o.Start)
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestBounds(t *testing.T) {
	all := evidenceOf(entries{
		{Start: "2026-01-01", RRule: "FREQ=DAILY"},
		{Start: "2026-06-01T10:00:00Z", RecurrenceID: "2026-02-01T10:00:00Z"},
	})
	if _, to := Bounds(all[0], inBerlin()); to != math.MaxInt64 {
		t.Errorf("an endless series ends at %d", to)
	}
	if from, _ := Bounds(all[1], inBerlin()); from > time.Date(2026, 2, 1, 10, 0, 0, 0, time.UTC).UnixNano() {
		t.Error("a moved instance's bounds leave out where it was")
	}
	if got := len(New(all[:1], inBerlin()).Between(math.MinInt64, math.MaxInt64)); got != MaxOccurrences {
		t.Errorf("all of time has %d occurrences, want %d", got, MaxOccurrences)
	}
}

func TestRulesAgreeWithTheLibrary(t *testing.T) {
	parts := map[string][]string{
		"HOURLY":  {"BYDAY=MO", "BYDAY=SA;BYMONTH=3"},
		"DAILY":   {"", "BYDAY=MO,TU,WE", "BYMONTH=1,7", "BYHOUR=8,20;BYMINUTE=0,30"},
		"WEEKLY":  {"", "BYDAY=TU,SU", "BYDAY=TU,SU;WKST=SU"},
		"MONTHLY": {"", "BYDAY=2TU,-1FR", "BYMONTHDAY=31,-2", "BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1", "BYDAY=FR;BYMONTHDAY=13"},
		"YEARLY":  {"", "BYMONTH=11;BYDAY=4TH", "BYDAY=20MO", "BYYEARDAY=100,-1", "BYWEEKNO=20;BYDAY=MO", "BYMONTH=2,6"},
	}
	for freq, variants := range parts {
		r := rand.New(rand.NewPCG(1, uint64(len(freq))))
		for range 60 {
			text := strings.TrimSuffix(fmt.Sprintf("FREQ=%s;INTERVAL=%d;%s", freq, []int{1, 2, 5}[r.IntN(3)], variants[r.IntN(len(variants))]), ";")
			start := time.Date(2016, 1, 1+r.IntN(800), 9, 30, 0, 0, time.UTC)
			from := start.AddDate(0, 0, 1+r.IntN(1500))
			to := from.AddDate(0, 0, 400)

			option, err := rrule.StrToROption(text)
			if err != nil {
				t.Fatal(err)
			}
			option.Dtstart = start
			oracle, err := rrule.NewRRule(*option)
			if err != nil {
				t.Fatal(err)
			}
			want := oracle.Between(from, to.Add(-time.Second), true)

			c := New(evidenceOf(entries{{Start: start.Format(time.RFC3339), RRule: text}}), time.UTC)
			got := c.Between(from.UnixNano(), to.UnixNano())
			if !slices.EqualFunc(got, want, func(o Occurrence, w time.Time) bool { return o.Start.Equal(w) }) {
				t.Fatalf("%s from %v: got %d occurrences after %v, want %v", text, start, len(got), from, want)
			}
		}
	}
}

// BenchmarkBetween queries 5,000 single entries and a daily series that is ten years old.
func BenchmarkBetween(b *testing.B) {
	start := time.Date(2016, 1, 1, 9, 0, 0, 0, time.UTC)
	list := entries{{Start: start.Format(time.RFC3339), TZ: "Europe/Berlin", RRule: "FREQ=DAILY"}}
	for day := range 5000 {
		list = append(list, event.CalendarEntry{Start: start.AddDate(0, 0, day).Format(time.RFC3339)})
	}
	c, from := New(evidenceOf(list), inBerlin()), start.AddDate(10, 0, 0).UnixNano()
	for b.Loop() {
		c.Between(from, from+int64(3*time.Hour))
	}
}
