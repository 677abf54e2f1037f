package live_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/internal/testkit/traveltest"
)

func TestTheEngineCountsStepsAsDeriveDoes(t *testing.T) {
	for seed := range uint64(*householdtest.Seeds) {
		for name, order := range orders {
			t.Run(fmt.Sprintf("seed=%d/%s", seed, name), func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, 1))
				newShell(t).feed(r, order.arrange(r, traveltest.Walker(seed)), order.batches)
			})
		}
	}
}

// A later step on the same day would hide a wrong count, so each event is held back in turn and checked at once.
func TestOneLateEventLeavesEveryCountRight(t *testing.T) {
	const late = 30
	for seed := range uint64(*householdtest.Seeds) {
		r := rand.New(rand.NewPCG(seed, 1))
		events := traveltest.Walker(seed)
		r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		// With few positions, each decides the clock for many hours.
		events = slices.DeleteFunc(events, func(e event.Event) bool { return e.Type == event.TypeLocationFix && r.IntN(8) > 0 })
		s := newShell(t)
		s.apply(events[late:])
		for i := range late {
			if r.IntN(2) == 0 {
				s.restart()
			}
			s.engine.Trim(0)
			s.apply(events[i : i+1])
			s.check()
		}
	}
}

func stepsAt(at time.Time, length time.Duration, value float64) event.Event {
	sample := &event.HealthSample{Metric: "steps", Value: value, End: at.Add(length)}
	e := event.New("wearable/ana", fmt.Sprint(at.Unix(), "+", length), at, sample)
	e.Person = "ana"
	return e
}

// steadySteps is a sample at every interval, for some days.
func steadySteps(zone *time.Location, every time.Duration, days int) (events []event.Event) {
	start := time.Date(2025, 3, 3, 0, 0, 0, 0, zone)
	for at := start; at.Before(start.AddDate(0, 0, days)); at = at.Add(every) {
		events = append(events, stepsAt(at, every, 10))
	}
	return events
}

var stepZones = map[string]*time.Location{"utc": time.UTC, "east": time.FixedZone("", 14*3600), "west": time.FixedZone("", -12*3600)}

func TestLiveStepsNeedNoLoadAndBoundedMemory(t *testing.T) {
	for name, zone := range stepZones {
		s := newShell(t)
		var sizes []int
		for day := range slices.Chunk(steadySteps(zone, time.Hour, 30), 24) {
			for i := range day {
				s.apply(day[i : i+1])
				s.engine.Trim(30 * time.Minute)
			}
			s.apply([]event.Event{stepsAt(day[0].Time, 24*time.Hour, 500)}) // The day's total comes when it is over.
			sizes = append(sizes, s.engine.Size())
		}
		if s.loads > 0 || sizes[29] > sizes[9] {
			t.Errorf("%s: %d loads, and it holds %v day by day", name, s.loads, sizes)
		}
		s.check()
	}
}

// A long sample in UTC goes by a scene at its start, which the window of its last day does not hold.
func TestALongSampleKeepsItsClockAfterARestart(t *testing.T) {
	const length = 20 * 24 * time.Hour
	start := time.Date(2025, 3, 3, 0, 0, 0, 0, stepZones["east"])
	call := event.New("phone/ana", "call", start, &event.CallLogged{With: "Ben", End: start.Add(time.Minute)})
	call.Person = "ana"
	s := newShell(t)
	s.apply([]event.Event{call, stepsAt(start.UTC(), length, 100_000)})
	s.restart()
	s.apply([]event.Event{stepsAt(start.Add(length-time.Hour), time.Minute, 50)})
	s.check()
}

func TestASampleChangesOnlyItsDayAndOnlyIfItCounts(t *testing.T) {
	at := time.Date(2025, 3, 3, 9, 0, 0, 0, time.FixedZone("", 3600))
	call := event.New("phone/ana", "call", at, &event.CallLogged{With: "Ben", End: at.Add(time.Minute)})
	lesser := stepsAt(at, time.Hour, 700)
	lesser.Source = "phone/ana"
	evidence := householdtest.Evidence([]event.Event{call, stepsAt(at, time.Hour, 600), lesser, stepsAt(at.Add(time.Hour), time.Hour, 0)})

	engine := live.New(nil)
	engine.Apply(evidence[:1])
	changes, _ := engine.Apply(evidence[1:2])
	if len(changes) != 1 || changes[0].Key != (memory.Key{Class: memory.Day, ID: "2025-03-03"}) {
		t.Errorf("the first sample changed %s", householdtest.JSON(changes))
	}
	changes, need := engine.Apply(evidence[2:])
	if len(changes) > 0 || need != nil {
		t.Errorf("samples that add nothing changed %s, and needed %v", householdtest.JSON(changes), need)
	}
}

// BenchmarkSteps gives the engine one sample at a time. The cost follows the samples in a day, and not the days.
func BenchmarkSteps(b *testing.B) {
	for _, c := range []struct {
		every time.Duration
		days  int
	}{{10 * time.Minute, 10}, {10 * time.Minute, 100}, {time.Minute, 10}} {
		b.Run(fmt.Sprintf("every=%v/days=%d", c.every, c.days), func(b *testing.B) {
			evidence := householdtest.Evidence(steadySteps(time.UTC, c.every, c.days))
			for b.Loop() {
				engine := live.New(nil)
				for i := range evidence {
					if _, need := engine.Apply(evidence[i : i+1]); need != nil {
						b.Fatalf("sample %d needs a load", i)
					}
					if i%256 == 0 {
						engine.Trim(26 * time.Hour)
					}
				}
			}
			perEvent(b, len(evidence))
		})
	}
}
