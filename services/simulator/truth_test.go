package simulator_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/simulator"
)

func metres(a, b event.Place) float64 {
	return math.Hypot(a.Lat-b.Lat, (a.Lon-b.Lon)*math.Cos((a.Lat+b.Lat)/2*math.Pi/180)) * 111_195
}

func offset(t time.Time) int {
	_, seconds := t.Zone()
	return seconds
}

func periodAt(periods []simulator.Period, t time.Time) simulator.Period {
	i, _ := slices.BinarySearchFunc(periods, t, func(p simulator.Period, t time.Time) int { return p.End.Compare(t) })
	return periods[min(i, len(periods)-1)]
}

// everyCity gives a household in each city, each starting on another day of the week.
func everyCity(days int) (configs []simulator.Config) {
	for seed := range 7 {
		configs = append(configs, simulator.Config{Seed: uint64(seed), Days: days, Start: time.Date(2025, 3, 3+seed, 0, 0, 0, 0, time.UTC)})
	}
	return configs
}

func TestTruthHasEveryoneInOnePlaceAtATime(t *testing.T) {
	topSpeedsMPS := map[string]float64{"still": 0, "walk": 1.6, "run": 3.4, "ride": 5.6, "bus": 12, "drive": 16, "train": 33, "flight": 220}
	for _, cfg := range append(everyCity(month), eventfulMonths()...) {
		truth := simulator.Truth(cfg)
		for _, person := range []string{"mei", "jun", "ethan"} {
			periods := truth[person]
			end, at := time.Date(2025, 3, cfg.Start.Day(), 0, 0, 0, 0, cfg.Zone()), periods[0].From
			for _, p := range periods {
				if !p.Start.Equal(end) || !p.End.After(p.Start) || p.From != at {
					t.Fatalf("seed %d: %s is at %v until %v, and then: %+v", cfg.Seed, person, at, end, p)
				}
				if p.DistanceM > topSpeedsMPS[p.Mode]*p.End.Sub(p.Start).Seconds() || p.DistanceM < 0.99*metres(p.From, p.To) {
					t.Errorf("seed %d: %s has a wrong distance: %+v", cfg.Seed, person, p)
				}
				if p.Mode == "flight" && offset(p.End) == offset(p.End.In(p.Start.Location())) {
					t.Errorf("seed %d: the flight stays in one time: %+v", cfg.Seed, p)
				}
				for _, other := range p.People {
					if !periodAt(truth[other], p.End).Start.Equal(p.Start) {
						t.Errorf("seed %d: %s is not on the leg %+v", cfg.Seed, other, p)
					}
				}
				end, at = p.End, p.To
			}
			if at.Name != "Home" || !end.Equal(periods[0].Start.AddDate(0, 0, month)) {
				t.Errorf("seed %d: %s ends at %v, at %v", cfg.Seed, person, at, end)
			}
		}
	}
}

// outline gives each leg's mode and people, and "wait" for a stay of less than a quarter of an hour.
func outline(periods []simulator.Period) string {
	var words []string
	for _, p := range periods {
		switch {
		case p.Mode != "still":
			words = append(words, p.Mode+":"+strings.Join(p.People, "+"))
		case p.End.Sub(p.Start) < 15*time.Minute:
			words = append(words, "wait")
		default:
			words = append(words, p.To.Name)
		}
	}
	return strings.Join(words, " ")
}

func TestAnyWeekHasTransitDropOffsAndPickUps(t *testing.T) {
	for _, cfg := range everyCity(7) {
		truth := simulator.Truth(cfg)
		for person, want := range map[string]string{
			"jun": "Home walk:jun wait train:jun walk:jun wait bus:jun walk:jun Client's Workshop",
			"mei": "drive:mei wait drive:ethan+mei wait drive:mei",
		} {
			got := outline(truth[person])
			if !strings.Contains(got, want) {
				t.Errorf("seed %d: %s's week lacks %q:\n%s", cfg.Seed, person, want, got)
			}
		}
	}
}

func TestDevicesAreOffInTheAirAndLocalAbroad(t *testing.T) {
	// From Madrid the clocks go back, and from Denver forward.
	for _, cfg := range everyCity(month)[1:3] {
		truth, abroad, inUTC := simulator.Truth(cfg), 0, 0
		for u := range simulator.Uploads(cfg) {
			e := u.Event
			if e.Person == "" {
				if e.Type == event.TypeSensorState && !strings.Contains(string(e.Data), "temperature") && periodAt(truth["mei"], e.Time).To.Name == "Hotel" {
					t.Fatalf("seed %d: someone is at home at %v: %s", cfg.Seed, e.Time, e.Data)
				}
				continue
			}
			if inFlight(truth[e.Person], u.At) || e.Type == event.TypeLocationFix && inFlight(truth[e.Person], e.Time) {
				t.Fatalf("seed %d: %s sends %s from the air at %v", cfg.Seed, e.Source, e.Type, u.At)
			}
			p := periodAt(truth[e.Person], e.Time)
			switch {
			case p.To.Name != "Hotel":
			case e.Source == "phone/jun" && e.Time.Location() == time.UTC:
				inUTC++
			case offset(e.Time) == offset(e.Time.In(p.End.Location())) && offset(e.Time) != offset(e.Time.In(cfg.Zone())):
				abroad++
			default:
				t.Fatalf("seed %d: %s shows %v in %v", cfg.Seed, e.Source, e.Time, p.End.Location())
			}
		}
		if abroad == 0 || inUTC == 0 {
			t.Errorf("seed %d: the hotel has %d events in local time, and %d in UTC", cfg.Seed, abroad, inUTC)
		}
	}
}

// inFlight leaves a margin for devices' clocks, and for repeats of what was sent at the gate.
func inFlight(periods []simulator.Period, t time.Time) bool {
	p := periodAt(periods, t)
	return p.Mode == "flight" && t.Sub(p.Start) > time.Minute && p.End.Sub(t) > time.Minute
}

func TestRecordingsAreUntidy(t *testing.T) {
	cfg := simulator.Config{Seed: 1, Days: 14}
	truth, seen := simulator.Truth(cfg), map[string]int{}
	var events []event.Event
	for u := range simulator.Uploads(cfg) {
		events = append(events, u.Event)
	}
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	count := func(what string, happened bool) {
		if happened {
			seen[what]++
		}
	}

	lastFix := map[string]time.Time{}
	for _, e := range events {
		person, isPhone := strings.CutPrefix(e.Source, "phone/")
		if !isPhone {
			person = "mei" // She drives.
		}
		p := periodAt(truth[person], e.Time)
		payload, _ := e.Payload()
		switch data := payload.(type) {
		case *event.MotionActivity:
			count("a train is a drive", p.Mode == "train" && data.Mode == "drive")
			count("a train is still", p.Mode == "train" && data.Mode == "still")
		case *event.LocationFix:
			last, here := lastFix[e.Source], event.Place{Lat: data.Lat, Lon: data.Lon}
			lastFix[e.Source] = e.Time
			gap, underWay := e.Time.Sub(last), p.Mode != "still" && last.After(p.Start)
			if e.Source == "car/family-ev" {
				count("a road tunnel", underWay && gap > time.Minute)
				count("a jam", underWay && *data.SpeedMPS > 0 && *data.SpeedMPS < 3)
			}
			if !isPhone {
				continue
			}
			count("a silent night", !last.IsZero() && gap > 8*time.Hour)
			count("a late waking", p.Mode != "still" && gap > time.Hour && metres(here, p.From) > 150)
			count("a coarse fix", *data.AccuracyM > 1400)
			count("a stale fix", *data.AccuracyM < 200 && metres(here, p.From)+metres(here, p.To) > p.DistanceM+4000)
			count("at a stay", p.Mode == "still")
			count("right at a stay", p.Mode == "still" && metres(here, p.To) < 2**data.AccuracyM)
		}
	}
	t.Log(seen)
	for _, what := range []string{
		"a train is a drive", "a train is still", "a road tunnel", "a jam", "a silent night", "a late waking", "a coarse fix", "a stale fix",
	} {
		if seen[what] == 0 {
			t.Errorf("the fortnight lacks this: %s", what)
		}
	}
	if seen["right at a stay"] < seen["at a stay"]*9/10 {
		t.Errorf("of %d fixes at a stay, %d are near it", seen["at a stay"], seen["right at a stay"])
	}
}
