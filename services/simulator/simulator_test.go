package simulator_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/simulator"
)

// month is long enough for the holiday.
const month = 28

func TestUploadsAreValidOrderedAndImperfect(t *testing.T) {
	const seeds, days = 7, 4
	var played, all, late, repeats, private int
	types := map[string]bool{}
	for seed := range uint64(seeds) {
		// The days include a weekend on which Europe's clocks change.
		cfg := simulator.Config{Seed: seed, Days: days, Start: time.Date(2025, 3, 27+int(seed%3), 0, 0, 0, 0, time.UTC)}
		if seed < 2 {
			cfg.Days = month
		}
		played += cfg.Days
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
	perDay, lateShare := all/played, float64(late)/float64(all)
	t.Logf("%d events a day, %.1f%% late, %d types", perDay, 100*lateShare, len(types))
	if perDay < 3000 || perDay > 4000 || lateShare < 0.025 || lateShare > 0.08 || repeats == 0 || private == 0 || len(types) < 18 {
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

// The digests are the same on every processor. A change to the first outdates many tests and examples.
func TestUploadsArePinned(t *testing.T) {
	for days, want := range map[int]string{3: "e6cdc3ab895837f8", month: "d663095cbfe3e139"} {
		hash := sha256.New()
		for u := range simulator.Uploads(simulator.Config{Seed: 1, Days: days}) {
			raw, _ := u.Event.MarshalJSON()
			hash.Write(raw)
		}
		got := hex.EncodeToString(hash.Sum(nil)[:8])
		if got != want {
			t.Errorf("%d days have the digest %s, not %s", days, got, want)
		}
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

func BenchmarkUploads(b *testing.B) {
	left := b.N
	for range simulator.Uploads(simulator.Config{Days: math.MaxInt}) {
		left--
		if left == 0 {
			break
		}
	}
}
