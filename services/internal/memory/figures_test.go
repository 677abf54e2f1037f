package memory_test

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/internal/testkit/traveltest"
)

// stepsAsRead counts a view's steps as a reader does: all of a person's samples at once. They are by date and person.
func stepsAsRead(v *memory.View) map[[2]string]int64 {
	clocks, samples := memory.NewClocks(v.Setting, v.Scenes...), map[string][]measure.Sample{}
	for _, e := range v.Evidence {
		d, ok := e.Data.(*event.HealthSample)
		if !ok || d.Metric != "steps" || d.Value == nil {
			continue
		}
		start, _ := clocks.Local(e.Time, e.Person)
		from, length := measure.Wall(start), int64(e.End().Sub(e.Time).Seconds())
		samples[e.Person] = append(samples[e.Person], measure.Sample{Source: e.Source, From: from, To: from + length, Value: d.Value.(float64)})
	}
	steps := map[[2]string]int64{}
	for person, own := range samples {
		for _, total := range measure.Totals(own) {
			steps[[2]string{total.Date.String(), person}] = int64(math.Round(total.Value))
		}
	}
	return steps
}

func TestADaysStepsAreThoseThatAReaderCounts(t *testing.T) {
	for seed := range uint64(*householdtest.Seeds) {
		events := traveltest.Walker(seed)
		state := memory.Derive(householdtest.Evidence(events))
		for viewer, v := range state.Views() {
			got := map[[2]string]int64{}
			for _, day := range v.Days {
				if !day.End.After(day.Start) || day.Start.Format(time.DateOnly) != day.Date {
					t.Errorf("seed %d: %s is from %v to %v", seed, day.Date, day.Start, day.End)
				}
				for _, one := range day.Steps {
					got[[2]string{day.Date, one.Person}] = one.Steps
				}
			}
			if want := stepsAsRead(v); !reflect.DeepEqual(got, want) || len(want) < 50 {
				t.Errorf("seed %d, view %q:\ndays:   %v\nreader: %v", seed, viewer, got, want)
			}
		}

		// A private revision of a shared item hides the shared one, so those stay.
		shared := slices.DeleteFunc(events, func(e event.Event) bool { return e.Visibility == event.Private && e.Item == "" })
		if len(state.Private) == 0 || !reflect.DeepEqual(state.Days, memory.Derive(householdtest.Evidence(shared)).Days) {
			t.Errorf("seed %d: private samples changed the household's days, or there were none", seed)
		}
	}
}

func TestAStepSampleInUTCFollowsItsPersonsClock(t *testing.T) {
	at := time.Date(2026, 7, 10, 23, 30, 0, 0, time.UTC)
	by := func(person string, at time.Time, data event.Payload) event.Event {
		e := event.New("phone/"+person, reflect.TypeOf(data).Elem().Name(), at, data)
		e.Person = person
		return e
	}
	call := func(person string, at time.Time) event.Event {
		return by(person, at.In(time.FixedZone("", -5*3600)), &event.CallLogged{With: "Sam", End: at.Add(time.Minute)})
	}
	tokyo := by("ana", at, &event.FactStated{Entity: "household", Property: "timezone", Value: "Asia/Tokyo"})
	for name, c := range map[string]struct {
		others []event.Event
		date   string
	}{
		"nothing is known":      {nil, "2026-07-10"},
		"the household's zone":  {[]event.Event{tokyo}, "2026-07-11"},
		"her scene abroad":      {[]event.Event{tokyo, call("ana", at.Add(15*time.Hour))}, "2026-07-10"},
		"a scene out of reach":  {[]event.Event{tokyo, call("ana", at.Add(17*time.Hour))}, "2026-07-11"},
		"somebody else's scene": {[]event.Event{tokyo, call("ben", at)}, "2026-07-11"},
	} {
		events := append(c.others, by("ana", at, &event.HealthSample{Metric: "steps", Value: 40.0}))
		counted := model.Filter(memory.Derive(householdtest.Evidence(events)).Days, func(d *event.Day) bool { return d.Steps != nil })
		if len(counted) != 1 || counted[0].Date != c.date {
			t.Errorf("%s: %s", name, householdtest.JSON(counted))
		}
	}
}

func TestADaysSleepIsThatOfTheNextMorning(t *testing.T) {
	v := memory.DeriveView(householdtest.Evidence(householdtest.Simulated(1, 5)), "", nil)
	type night struct {
		person  string
		morning measure.Date
	}
	asleep := map[night]float64{}
	for _, sc := range v.Scenes {
		if sc.Kind == "sleep" && sc.Figures.AsleepS > 0 && !measure.IsNap(&sc.Scene) {
			asleep[night{strings.Join(sc.People, ""), measure.Morning(&sc.Scene)}] += sc.Figures.AsleepS
		}
	}
	if len(asleep) < 5 {
		t.Fatalf("only %d nights", len(asleep))
	}
	for n, seconds := range asleep {
		length := model.SayDuration(time.Duration(seconds) * time.Second)
		want := regexp.MustCompile(text.Capital(n.person) + ` [^;.]*(slept ` + length + `[;.]|\(` + length + ` in all)`)
		i := slices.IndexFunc(v.Days, func(d *event.Day) bool { return d.Date == (n.morning - 1).String() })
		if i < 0 || !want.MatchString(v.Days[i].Summary) {
			t.Errorf("%s slept %s before %s, which its day does not say", n.person, length, n.morning)
		}
	}
}
