package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

// dailyQueries has the typed query for each figure of the view daily.
var dailyQueries = map[string]event.Query{
	"steps":     {Of: "metrics", Name: "steps"},
	"sleep_s":   {Of: "scenes", Kind: "sleep", Measure: "duration"},
	"nap_s":     {Of: "scenes", Kind: "nap", Measure: "duration"},
	"walk_m":    {Of: "scenes", Kind: "walk", Measure: "distance"},
	"run_m":     {Of: "scenes", Kind: "run", Measure: "distance"},
	"ride_m":    {Of: "scenes", Kind: "ride", Measure: "distance"},
	"drive_m":   {Of: "scenes", Kind: "drive", Measure: "distance"},
	"transit_m": {Of: "scenes", Kind: "transit", Measure: "distance"},
	"home_s":    {Of: "scenes", Place: "home", Measure: "duration"},
	"work_s":    {Of: "scenes", Place: "work", Measure: "duration"},
}

// figure names one cell of the view daily.
type figure struct{ person, date, column string }

// figuresInSQL returns the cells that are above zero.
func (h householdOn) figuresInSQL() map[figure]float64 {
	figures := map[figure]float64{}
	for line := range strings.Lines(h.Run("sql", "--format", "JSONEachRow", "SELECT * FROM daily WHERE household = '"+h.name+"'")) {
		var row map[string]any
		testkit.Check(h.t, json.Unmarshal([]byte(line), &row))
		for column := range dailyQueries {
			value, _ := row[column].(float64)
			if value > 0 {
				figures[figure{row["person"].(string), row["date"].(string), column}] = value
			}
		}
	}
	return figures
}

// figuresByQuery returns the same cells as typed queries give them.
func (h householdOn) figuresByQuery(people ...string) map[figure]float64 {
	figures := map[figure]float64{}
	for _, person := range people {
		for column, query := range dailyQueries {
			query.Op, query.Person, query.GroupBy = "sum", person, "day"
			var result event.QueryResult
			testkit.Check(h.t, h.Household(h.name).Do(h.t.Context(), http.MethodPost, "query", nil, query, &result))
			for _, day := range result.Groups {
				value, _ := day.Value.(float64)
				if value > 0 {
					figures[figure{person, day.Key, column}] = value
				}
			}
		}
	}
	return figures
}

// agreedFigures returns the cells of the view daily, and checks that queries and days give the same.
func (h householdOn) agreedFigures(people ...string) (figures map[figure]float64, summaries map[string]string) {
	h.Digest(h.name)
	figures = h.figuresInSQL()
	queried := h.figuresByQuery(people...)
	either := maps.Clone(figures)
	maps.Copy(either, queried)
	for f := range either {
		if figures[f] != queried[f] {
			h.t.Errorf("%v is %v in SQL, and %v by a query", f, figures[f], queried[f])
		}
	}

	summaries = map[string]string{}
	steps := map[figure]float64{}
	for _, day := range testkit.Must(client.Collect(client.List[event.Day](h.t.Context(), h.Household(h.name), "days", client.Query{}))) {
		summaries[day.Date] = day.Summary
		for _, one := range day.Steps {
			steps[figure{one.Person, day.Date, "steps"}] = float64(one.Steps)
		}
	}
	for f, value := range figures {
		date, name := f.date, text.Capital(f.person)
		var want string
		switch f.column {
		case "steps":
			want = fmt.Sprintf(`%s (took )?%s\b`, name, regexp.MustCompile(`(\d)(\d{3})$`).ReplaceAllString(fmt.Sprint(value), "$1,$2"))
			if steps[f] != value {
				h.t.Errorf("%v is %v in SQL, and %v in its day", f, value, steps[f])
			}
		case "sleep_s":
			// A day tells the night that follows it.
			date = testkit.Must(time.Parse(time.DateOnly, date)).AddDate(0, 0, -1).Format(time.DateOnly)
			want = fmt.Sprintf(`%s [^;.]*(slept %[2]s[;.]|\(%[2]s in all)`, name, model.SayDuration(time.Duration(value)*time.Second))
		}
		if !regexp.MustCompile(want).MatchString(summaries[date]) {
			h.t.Errorf("%v is %v in SQL, which is not in %q", f, value, summaries[date])
		}
	}
	return figures, summaries
}

// commute is Ana's Monday and Tuesday. On Monday she drives 20 km to work and back, and naps. On Tuesday she runs.
// Her watch and her phone both count her steps.
func commute() (events []event.Event) {
	const homeLat, workLat, lon = 45.6, 45.78, 4.85
	monday := time.Date(2026, 3, 2, 0, 0, 0, 0, time.FixedZone("", 3600))
	at := func(hour float64) time.Time {
		return monday.Add(time.Duration(hour * float64(time.Hour))).Round(time.Second)
	}
	add := func(source string, hour float64, data event.Payload) {
		e := event.New(source, fmt.Sprint(len(events)), at(hour), data)
		e.Person = "ana"
		events = append(events, e)
	}

	add("phone/ana", -1, &event.LocationZone{Place: "Home", Lat: homeLat, Lon: lon, RadiusM: 100})
	add("phone/ana", -1, &event.LocationZone{Place: "Work", Lat: workLat, Lon: lon, RadiusM: 100})
	for minute := range 48*60 + 1 {
		hour := float64(minute) / 60
		// She leaves at 08:00 and is back at 17:00. Each way takes half an hour.
		along := min(max(2*min(hour-8, 17-hour), 0), 1)
		fix := &event.LocationFix{Lat: homeLat + along*(workLat-homeLat), Lon: lon}
		add("phone/ana", hour, fix)
		if hour >= 8 && hour <= 8.5 || hour >= 16.5 && hour <= 17 {
			add("car/ev", hour, fix)
		}
	}

	steps := func(source string, from, to, count float64) {
		add(source, from, &event.HealthSample{Metric: "steps", Value: count, End: at(to)})
	}
	steps("wearable/ana", 9, 10, 1000)
	steps("phone/ana", 9, 10, 1200)
	steps("phone/ana", 12, 13, 800)     // The watch is charging.
	steps("phone/ana", 23.5, 24.5, 600) // Half on each date.
	steps("wearable/ana", 34, 35, 5000)
	steps("phone/ana", 34, 34.5, 2700)
	steps("phone/ana", 34.5, 35, 2600)
	add("wearable/ana", 17.25, &event.HealthSession{Kind: "sleep", End: at(17.75)})
	add("wearable/ana", 24.75, &event.HealthSession{Kind: "sleep", End: at(32.25)})
	add("wearable/ana", 34, &event.HealthSession{Kind: "run", End: at(34.5), DistanceM: new(5000.0)})
	return events
}

// stroll is five minutes' walk from Ana's home and back, with no evidence before or after it.
func stroll() []event.Event {
	const lat, lon = 45.6, 4.85
	start := time.Date(2026, 3, 2, 9, 0, 0, 0, time.FixedZone("", 3600))
	events := []event.Event{event.New("phone/ana", "home", start, &event.LocationZone{Place: "Home", Lat: lat, Lon: lon, RadiusM: 100})}
	for i := range 31 {
		north := 0.00013 * float64(min(i, 30-i))
		e := event.New("phone/ana", fmt.Sprint(i), start.Add(time.Duration(i)*10*time.Second), &event.LocationFix{Lat: lat + north, Lon: lon})
		e.Person = "ana"
		events = append(events, e)
	}
	return events
}

func crossing(direction, clock string) event.Event {
	at := testkit.Must(time.Parse(time.RFC3339, "2026-03-02T"+clock+":00+01:00"))
	e := event.New("phone/ana", direction, at, &event.LocationTransition{Place: "Work", Direction: direction})
	e.Person = "ana"
	return e
}

func TestAQueryTheViewAndTheDayGiveTheSameFigure(t *testing.T) {
	server := startHousehold(t).Server

	t.Run("two devices count the same steps", func(t *testing.T) {
		h := householdOn{server, t, "commuter"}
		h.Publish(h.name, commute()...)
		figures, summaries := h.agreedFigures("ana")

		const monday, tuesday, hour = "2026-03-02", "2026-03-03", 3600
		for f, want := range map[figure]struct{ value, within float64 }{
			{"ana", monday, "steps"}:    {1000 + 800 + 300, 0},
			{"ana", tuesday, "steps"}:   {300 + 5000, 0},
			{"ana", monday, "nap_s"}:    {0.5 * hour, 0},
			{"ana", tuesday, "sleep_s"}: {7.5 * hour, 0},
			{"ana", tuesday, "run_m"}:   {5000, 0},
			{"ana", monday, "drive_m"}:  {40_000, 100},
			{"ana", monday, "home_s"}:   {15 * hour, 120},
			{"ana", monday, "work_s"}:   {8 * hour, 120},
		} {
			if math.Abs(figures[f]-want.value) > want.within {
				t.Errorf("%v is %v, want %v", f, figures[f], want.value)
			}
		}
		// A day gives the time away, where the others give the time at home.
		want := regexp.MustCompile(`Ana was out from 08:00 for 9 h, [^.]* \(40 km by car\)`)
		if !want.MatchString(summaries[monday]) {
			t.Errorf("want %q in %q", want, summaries[monday])
		}
	})

	t.Run("a simulated family, while the clocks change", func(t *testing.T) {
		h := householdOn{server, t, "family"}
		h.Publish(h.name, wefttest.Simulate(simulator.Config{Seed: 1, Days: 7, Start: time.Date(2025, 3, 24, 0, 0, 0, 0, time.UTC)})...)
		h.Digest(h.name)
		figures, summaries := h.agreedFigures(strings.Split(h.Query("SELECT DISTINCT arrayJoin(people) FROM days WHERE household = 'family'"), "\n")...)

		days := map[string]int{}
		for f := range figures {
			days[f.column]++
		}
		for _, column := range []string{"steps", "sleep_s", "walk_m", "drive_m", "home_s", "work_s"} {
			if days[column] < 3 {
				t.Errorf("only %d days have %s", days[column], column)
			}
		}
		h.toldDistancesAgree(figures, summaries)
	})

	for name, events := range map[string][]event.Event{
		"car":      slices.DeleteFunc(commute(), func(e event.Event) bool { return e.Source != "car/ev" && e.Type != event.TypeLocationZone }),
		"geofence": {crossing("enter", "08:30"), crossing("leave", "16:30")},
	} {
		t.Run("only a "+name+" sees the time at work", func(t *testing.T) {
			h := householdOn{server, t, name}
			h.Publish(h.name, events...)
			figures, _ := h.agreedFigures("ana")
			if got := figures[figure{"ana", "2026-03-02", "work_s"}]; got != 8*3600 {
				t.Errorf("she was there for 8 hours, not %v s", got)
			}
		})
	}

	t.Run("only a stroll says that she is at home", func(t *testing.T) {
		h := householdOn{server, t, "stroller"}
		h.Publish(h.name, stroll()...)
		figures, _ := h.agreedFigures("ana")
		if figures[figure{"ana", "2026-03-02", "home_s"}] == 0 {
			t.Errorf("she has no time at home, in %v", figures)
		}
	})

	t.Run("what names nobody is the only member's", func(t *testing.T) {
		h := householdOn{server, t, "alone"}
		events := commute()
		for i := range events {
			if events[i].Type != event.TypeHealthSession {
				events[i].Person = ""
			}
		}
		h.Publish(h.name, events...)
		h.Digest(h.name)
		figures := h.figuresInSQL()
		if queried := h.figuresByQuery("ana"); !maps.Equal(figures, queried) || figures[figure{"ana", "2026-03-02", "steps"}] != 2100 {
			t.Errorf("SQL gives\n%v, and queries\n%v", figures, queried)
		}
	})
}

// What names nobody goes to a household's only member, so queries and the view must know the same members.
func TestAQueryAndTheViewKnowTheSameMembers(t *testing.T) {
	server := startHousehold(t).Server
	for _, data := range []event.Payload{
		&event.CallLogged{With: "Lan", Direction: "missed"},
		&event.MessageText{From: "Lan", Text: "Hello"},
		&event.PhotoTaken{},
		&event.CalendarEntry{Title: "Choir", Start: "2026-03-09"},
	} {
		second := event.New("phone/jun", "1", tuesdayEvening, data)
		second.Person = "jun"
		steps := event.New("wearable/spare", "1", tuesdayEvening, &event.HealthSample{Metric: "steps", Value: 700.0})
		h := householdOn{server, t, strings.ReplaceAll(second.Type, ".", "-")}
		h.Publish(h.name, append(stroll(), second, steps)...)
		h.Digest(h.name)

		const date = "2026-03-03"
		figures, queried := h.figuresInSQL(), h.figuresByQuery("ana")
		if figures[figure{"", date, "steps"}] != 700 || queried[figure{"ana", date, "steps"}] != 0 {
			t.Errorf("after Jun's %s the steps are nobody's, but SQL gives\n%v, and queries\n%v", second.Type, figures, queried)
		}
	}
}

// toldWays has the column of daily for each way of travelling that a summary names.
var toldWays = map[string]string{"by car": "drive_m", "by bike": "ride_m"}

// toldDistancesAgree checks each outing that was made alone and in one way, if it was its person's only one that day to
// use that way. A day tells a shared trip in only one of the outings that it was part of.
func (h householdOn) toldDistancesAgree(figures map[figure]float64, summaries map[string]string) {
	// A day rounds each trip to 500 m.
	const roundingM = 250
	tripsAlone := map[figure]float64{}
	for line := range strings.Lines(h.Query(`SELECT person, toDate(addSeconds(start, utc_offset)) AS date, concat(mode, '_m') AS figure, count()
		FROM trips ARRAY JOIN people AS person WHERE household = '` + h.name + `' GROUP BY person, date, figure HAVING max(length(people)) = 1`)) {
		cells := strings.Fields(line)
		tripsAlone[figure{cells[0], cells[1], cells[2]}] = testkit.Must(strconv.ParseFloat(cells[3], 64))
	}

	outing := regexp.MustCompile(`(\w+) was out [^.(]*\(([\d.]+) km (by car|by bike)\)`)
	checked := 0
	for date, summary := range summaries {
		for _, told := range outing.FindAllStringSubmatch(summary, -1) {
			name, km, way := told[1], told[2], told[3]
			f := figure{strings.ToLower(name), date, toldWays[way]}
			mayUseWay := regexp.MustCompile(name + ` (was out [^.(]*\([^)]*(` + way + `|travelled)|travelled)`)
			if tripsAlone[f] == 0 || len(mayUseWay.FindAllString(summary, -1)) > 1 {
				continue
			}
			if math.Abs(1000*testkit.Must(strconv.ParseFloat(km, 64))-figures[f]) > roundingM*tripsAlone[f] {
				h.t.Errorf("%v is %v in SQL, and its day says %q", f, figures[f], told[0])
			}
			checked++
		}
	}
	if checked < 3 {
		h.t.Errorf("only %d outings could be checked, in %q", checked, summaries)
	}
}
