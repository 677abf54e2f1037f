package simulator_test

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/simulator"
)

func TestUploadsAreValidOrderedAndImperfect(t *testing.T) {
	const seeds, days = 7, 4
	var all, late, repeats, private int
	types := map[string]bool{}
	for seed := range uint64(seeds) {
		// The days include a weekend on which Europe's clocks change.
		cfg := simulator.Config{Seed: seed, Days: days, Start: time.Date(2025, 3, 27+int(seed%3), 0, 0, 0, 0, time.UTC)}
		seen, last := map[event.Ref][]byte{}, time.Time{}
		for u := range simulator.Uploads(cfg) {
			e := u.Event
			raw, _ := e.MarshalJSON()
			if _, err := event.Parse(raw); err != nil || u.At.Before(last) {
				t.Fatalf("seed %d: %s at %v, after %v: %v", seed, raw, u.At, last, err)
			}
			if first, ok := seen[e.Ref()]; ok {
				repeats++
				if !bytes.Equal(first, raw) {
					t.Fatalf("one identity has two contents: %s and %s", first, raw)
				}
			}
			if !bytes.Contains(e.Data, []byte(`"end"`)) && u.At.Sub(e.Time) > 2*time.Minute {
				late++
			}
			if e.Visibility == event.Private {
				private++
			}
			seen[e.Ref()] = raw
			last = u.At
			types[e.Type] = true
			all++
		}
	}
	perDay, lateShare := all/(seeds*days), float64(late)/float64(all)
	t.Logf("%d events a day, %.1f%% late, %d types", perDay, 100*lateShare, len(types))
	if perDay < 2000 || perDay > 6000 || lateShare < 0.025 || lateShare > 0.08 || repeats == 0 || private == 0 || len(types) < 18 {
		t.Errorf("%d repeats, %d private, types %v", repeats, private, types)
	}
}

func TestSeedDecidesEverything(t *testing.T) {
	play := func(c simulator.Config) (lines []string) {
		for u := range simulator.Uploads(c) {
			raw, _ := u.Event.MarshalJSON()
			lines = append(lines, u.At.String()+string(raw))
		}
		return lines[:2000]
	}
	first := play(simulator.Config{Seed: 3})
	if !slices.Equal(first, play(simulator.Config{Seed: 3, Days: 2})) {
		t.Error("a longer run begins differently")
	}
	if slices.Equal(first, play(simulator.Config{Seed: 10})) {
		t.Error("two seeds give one household")
	}
}

func TestBasketballEvidenceArrivesBeforeTheQuestion(t *testing.T) {
	for seed := range uint64(14) {
		cfg := simulator.Config{Seed: seed, Start: time.Date(2025, 5, 5+int(seed), 0, 0, 0, 0, time.UTC)}
		asked, found := cfg.QuestionTime(), map[string]bool{}
		var left time.Time
		for u := range simulator.Uploads(cfg) {
			if u.At.After(asked) {
				break
			}
			switch p, _ := u.Event.Payload(); p := p.(type) {
			case *event.CalendarEntry:
				found["calendar"] = found["calendar"] || p.Title == "Basketball training" && strings.Contains(p.Start, "T18:00")
			case *event.VehicleRoute:
				left, found["estimate"] = u.At, p.ETA.After(asked)
			case *event.VisionDetection:
				found["bag"] = p.Label == "bag" && *p.Present && u.At.After(left)
			}
		}
		if !reflect.DeepEqual(found, map[string]bool{"calendar": true, "estimate": true, "bag": true}) {
			t.Errorf("seed %d: %v", seed, found)
		}
	}
}

// Apart from outliers, nobody may jump: that would be a plan with overlapping journeys.
func TestTracksAreContinuous(t *testing.T) {
	type fix struct {
		t time.Time
		*event.LocationFix
	}
	tracks := map[string][]fix{}
	for u := range simulator.Uploads(simulator.Config{Seed: 1, Days: 8}) {
		if p, _ := u.Event.Payload(); u.Event.Type == event.TypeLocationFix {
			tracks[u.Event.Source] = append(tracks[u.Event.Source], fix{u.Event.Time, p.(*event.LocationFix)})
		}
	}
	jumps := func(a, b fix) bool {
		return math.Hypot(a.Lat-b.Lat, (a.Lon-b.Lon)*0.76)*111_195 > 150+20*b.t.Sub(a.t).Seconds()
	}
	outliers := 0
	for source, track := range tracks {
		slices.SortFunc(track, func(a, b fix) int { return a.t.Compare(b.t) })
		for i := 3; i+3 < len(track); i++ {
			if !jumps(track[i-1], track[i]) {
				continue
			}
			outliers++
			if jumps(track[i-2], track[i+1]) && jumps(track[i-3], track[i+2]) {
				t.Errorf("%s jumps at %v", source, track[i].t)
			}
		}
	}
	if outliers == 0 {
		t.Error("no fix is an outlier")
	}
}

func BenchmarkUploads(b *testing.B) {
	left := b.N
	for range simulator.Uploads(simulator.Config{Days: math.MaxInt}) {
		left--
		if left == 0 {
			break
		}
	}
}
