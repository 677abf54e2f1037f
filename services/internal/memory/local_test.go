package memory_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/internal/testkit/traveltest"
)

var shorthand = strings.NewReplacer(
	"LONDON", `"lat": 51.51, "lon": -0.13`, "DENVER", `"lat": 39.74, "lon": -104.99`, "TOKYO", `"lat": 35.68, "lon": 139.77`,
	"IN_PARIS", `2020-01-01T00:00:00Z home/hub fact.stated {"entity": "household", "property": "timezone", "value": "Europe/Paris"}`,
)

// viewOf derives lines of "TIME SOURCE TYPE DATA". All are Ana's, unless the source is Ben's phone.
func viewOf(t *testing.T, lines string) *memory.View {
	t.Helper()
	var events []event.Event
	for line := range strings.Lines(shorthand.Replace(strings.TrimSpace(lines))) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 4)
		at, err := time.Parse(time.RFC3339, words[0])
		if err != nil {
			t.Fatal(err)
		}
		e := event.New(words[1], fmt.Sprint(len(events)), at, &event.NoteWritten{})
		e.Type, e.Data, e.Person = words[2], json.RawMessage(words[3]), "ana"
		if e.Source == "phone/ben" {
			e.Person = "ben"
		}
		if err := e.Validate(); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		events = append(events, e)
	}
	return memory.Derive(householdtest.Evidence(events)).View
}

func TestScenesAreInLocalTime(t *testing.T) {
	const sleep = `2025-01-10T06:00:00Z wearable/watch health.session {"kind": "sleep", "end": "2025-01-10T13:00:00Z"}` + "\n"
	const denver = `location.visit {DENVER, "end": "2025-01-10T03:00:00Z"}`
	for _, c := range []struct {
		name, events, kind string
		start, end, says   string
		unknown            bool
	}{
		{name: "nothing gives a zone", events: sleep,
			kind: "sleep", start: "06:00Z", end: "13:00Z", says: "06:00 UTC", unknown: true},
		{name: "the household's zone", events: sleep + "IN_PARIS",
			kind: "sleep", start: "07:00+01:00", end: "14:00+01:00", says: "from 07:00 to"},
		{name: "the zone of its home", events: sleep + `2020-01-01T00:00:00Z home/hub location.zone {"place": "home", TOKYO, "radius_m": 80}`,
			kind: "sleep", start: "15:00+09:00", end: "22:00+09:00"},
		{name: "where her phone was", events: sleep + "IN_PARIS\n2025-01-10T01:00:00Z phone/ana " + denver,
			kind: "sleep", start: "23:00-07:00", end: "06:00-07:00", says: "from 23:00 to 06:00"},
		{name: "not where another's phone was", events: sleep + "IN_PARIS\n2025-01-10T01:00:00Z phone/ben " + denver,
			kind: "sleep", start: "07:00+01:00", end: "14:00+01:00"},
		{name: "not where hers was long before", events: sleep + `IN_PARIS
			2025-01-08T01:00:00Z phone/ana location.visit {DENVER, "end": "2025-01-09T03:00:00Z"}`,
			kind: "sleep", start: "07:00+01:00", end: "14:00+01:00"},
		{name: "an event's own offset comes first", events: `2025-01-10T09:00:00+02:00 phone/ana location.visit {TOKYO, "end": "2025-01-10T12:00:00+02:00"}`,
			kind: "stay", start: "09:00+02:00", end: "12:00+02:00"},
		{name: "a London winter", events: `IN_PARIS
			2025-01-10T09:00:00Z phone/ana location.visit {LONDON, "end": "2025-01-10T12:00:00Z"}`,
			kind: "stay", start: "09:00Z", end: "12:00Z"},
		{name: "a stay in UTC across a clock change", events: `2025-03-09T03:00:00Z phone/ana location.visit {DENVER, "end": "2025-03-09T15:00:00Z"}`,
			kind: "stay", start: "20:00-07:00", end: "09:00-06:00"},
		{name: "a stay that states both offsets", events: `2025-03-08T20:00:00-07:00 phone/ana location.visit {"place": "hotel", "end": "2025-03-09T09:00:00-06:00"}`,
			kind: "stay", start: "20:00-07:00", end: "09:00-06:00"},
		{name: "London's clocks go back to zero", events: `IN_PARIS
			2025-10-25T18:00:00Z phone/ana location.visit {LONDON, "end": "2025-10-26T09:00:00Z"}
			2025-10-25T23:00:00+01:00 wearable/watch health.session {"kind": "sleep", "end": "2025-10-26T07:00:00Z"}`,
			kind: "sleep", start: "23:00+01:00", end: "07:00Z"},
		{name: "a flight", events: `IN_PARIS
			2025-01-10T09:00:00Z phone/ana location.visit {LONDON, "end": "2025-01-10T12:00:00Z"}
			2025-01-10T12:00:00Z phone/ana motion.activity {"mode": "fly", "end": "2025-01-10T22:00:00Z"}
			2025-01-10T22:00:00Z phone/ana location.visit {DENVER, "end": "2025-01-11T01:00:00Z"}`,
			kind: "transit", start: "12:00Z", end: "15:00-07:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := viewOf(t, c.events)
			i := slices.IndexFunc(v.Scenes, func(sc *model.Scene) bool { return sc.Kind == c.kind })
			if i < 0 {
				t.Fatalf("no %s is among %s", c.kind, householdtest.JSON(v.Scenes))
			}
			sc := v.Scenes[i]
			const layout = "15:04Z07:00"
			if sc.Start.Format(layout) != c.start || sc.End.Format(layout) != c.end || sc.ZoneUnknown != c.unknown || !strings.Contains(sc.Summary, c.says) {
				t.Errorf("got %s\nwant %s to %s, saying %q, with unknown zone %v", householdtest.JSON(sc.Scene), c.start, c.end, c.says, c.unknown)
			}
		})
	}
}

func TestWhatIsMadeOfScenesKeepsTheirClock(t *testing.T) {
	nights := func(year int, place string) string {
		var lines strings.Builder
		for day := 3; day < 28; day++ {
			fmt.Fprintf(&lines, `%d-02-%02dT23:00:00Z wearable/watch health.session {"kind": "sleep", "end": "%[1]d-02-%02[3]dT07:00:00Z"}`+"\n", year, day, day+1)
			if place != "" {
				fmt.Fprintf(&lines, `%d-02-%02dT18:00:00Z phone/ana location.visit {%s, "end": "%[1]d-02-%02[4]dT08:00:00Z"}`+"\n", year, day, place, day+1)
			}
		}
		return lines.String()
	}
	for _, c := range []struct{ name, events, bedtime string }{
		{"London, with a household in Paris", nights(2025, "LONDON") + "IN_PARIS", "at 23:00"},
		{"no zone", nights(2025, ""), "at 23:00 UTC"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := viewOf(t, c.events)
			unknown := strings.HasSuffix(c.bedtime, "UTC")
			if day := v.Days[1]; !strings.Contains(day.Summary, "bed "+c.bedtime) || strings.Contains(day.Summary, "UTC") != unknown || model.Offset(day.Start) != 0 {
				t.Errorf("the day is %s", householdtest.JSON(day))
			}
			for _, ep := range v.Episodes {
				if model.Offset(ep.Start) != 0 || model.Offset(ep.End) != 0 || ep.ZoneUnknown != unknown {
					t.Fatalf("an episode is %s", householdtest.JSON(ep.Episode))
				}
			}
			if !slices.ContainsFunc(v.Facts, func(f *event.Fact) bool {
				return f.Kind == "habit" && strings.HasSuffix(fmt.Sprint(f.Value), "sleep every day "+c.bedtime) && model.Offset(f.ValidFrom) == 0
			}) {
				t.Errorf("the habit is not among %s", householdtest.JSON(v.Facts))
			}
		})
	}
}

func TestADayWithAClockChangeIsAnHourShorter(t *testing.T) {
	v := viewOf(t, `
		2025-03-08T17:00:00Z phone/ana location.visit {DENVER, "end": "2025-03-09T04:00:00Z"}
		2025-03-09T05:00:00Z wearable/watch health.session {"kind": "sleep", "end": "2025-03-09T13:00:00Z"}`)
	var got []string
	for _, day := range v.Days {
		got = append(got, day.Start.Format(time.RFC3339), day.End.Format(time.RFC3339))
	}
	want := []string{"2025-03-08T04:00:00-07:00", "2025-03-09T04:00:00-06:00", "2025-03-09T04:00:00-06:00", "2025-03-10T04:00:00-06:00"}
	if !slices.Equal(got, want) {
		t.Errorf("the days are %v, want %v", got, want)
	}
}

func TestACalendarsOwnZoneMayBeAtZero(t *testing.T) {
	v := viewOf(t, `IN_PARIS
		2025-01-01T00:00:00Z phone/ana calendar.entry {"title": "Choir", "start": "2025-01-07T19:00:00Z", "tz": "Europe/London", "rrule": "FREQ=WEEKLY"}
		2025-01-01T00:00:00Z phone/ana calendar.entry {"title": "Chess", "start": "2025-01-07T19:00:00Z", "tz": "Etc/UTC", "rrule": "FREQ=WEEKLY"}`)
	facts := householdtest.JSON(v.Facts)
	for _, want := range []string{"Choir on Tuesdays at 19:00", "Chess on Tuesdays at 20:00"} {
		if !strings.Contains(facts, want) {
			t.Errorf("%q is not in %s", want, facts)
		}
	}
}

func TestATravellersTimelineIsLocalAndWhole(t *testing.T) {
	for seed := range uint64(5 * *householdtest.Seeds) {
		events, stopovers := traveltest.Traveller(seed)
		v := memory.Derive(householdtest.Evidence(events)).View
		clocks := memory.NewClocks(v.Setting, v.Scenes...)

		episodes := map[string]int{}
		for _, ep := range v.Episodes {
			for _, id := range ep.Scenes {
				episodes[id]++
			}
		}
		checked := 0
		for _, sc := range v.Scenes {
			if episodes[sc.ID] != 1 {
				t.Errorf("seed %d: %d episodes hold %s", seed, episodes[sc.ID], householdtest.JSON(sc.Scene))
			}
			for _, at := range []time.Time{sc.Start, sc.End} {
				i := slices.IndexFunc(stopovers, func(s traveltest.Stopover) bool { return !at.Before(s.From) && !at.After(s.To) })
				if i < 0 {
					continue
				}
				checked++
				want := model.Offset(at.In(stopovers[i].Zone))
				if asked, _ := clocks.Local(at.UTC(), "ana"); model.Offset(at) != want || model.Offset(asked) != want {
					t.Errorf("seed %d: in %v, the clocks say %v of %s", seed, stopovers[i].Zone, asked, householdtest.JSON(sc.Scene))
				}
			}
		}
		if checked < 4*len(stopovers) {
			t.Errorf("seed %d: only %d times were checked", seed, checked)
		}
		for i, day := range v.Days {
			if !day.End.After(day.Start) || day.Start.Format(time.DateOnly) != day.Date || i > 0 && day.Date <= v.Days[i-1].Date {
				t.Errorf("seed %d: a day is %s", seed, householdtest.JSON(day))
			}
		}
	}
}
