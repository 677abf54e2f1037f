package fusion_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/testkit/story"
	"github.com/weftlog/weft/services/simulator"
)

// muddle is a story that makes no sense: devices that overlap, contradict each other, share
// instants, and report absurd values.
func muddle(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 1))
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	place := func() string { return pick("0,0", "0,0", "150,0", "900,0", "7000,3000", "900000,0") }
	clock := func(m int) string { return fmt.Sprintf("%02d:%02d", m/60, m%60) }

	lines := []string{pick("home", "# no home")}
	for range 30 {
		from := 120 + r.IntN(300) // Across 04:00, where days turn.
		at, end := clock(from), clock(from+r.IntN(70))
		during := at + "-" + end + " every=" + pick("20s", "1m", "7m", "25m", "50m")
		who := pick("phone/a@ann", "phone/a@ann", "wearable/w@ann", "phone/b@bo", "phone/c", "car/ev", "car/ev@bo")
		send := func(when, format string, args ...any) string {
			return "send " + who + " " + when + " " + fmt.Sprintf(format, args...)
		}
		huge, far := pick("0", "70", "1e300"), pick("0", "5000", "1e9")
		lines = append(lines, pick(
			"still "+who+" "+during+" at="+place()+" noise="+pick("0", "10", "120"),
			"still "+who+" "+during+" at="+place(),
			"go "+who+" "+during+" via="+place()+";"+pick("2000,0", "9000,0")+";"+pick("0,0", "900,0"),
			"go "+who+" "+during+" via=0,0;"+pick("2000,0", "9000,0")+" speed",
			"use home/hub "+during+" "+pick("Front door", "Bed", "Bedroom motion", "Stove", "Kitchen motion", "Toilet", "x"),
			"use home/hub "+during+" "+pick("Bed", "Lamp", "门")+" room="+pick("bedroom", "a|b", "hall"),
			send(during, `proximity.seen {"object": "%s", "rssi_dbm": -60}`, pick("fridge", "bed", "front door")),
			send(at, `location.visit {"end": "T%s", "place": "%s"}`, end, pick("Gym", "home")),
			send(at, `location.transition {"place": "%s", "direction": "%s"}`, pick("Gym", "home"), pick("enter", "leave")),
			send(pick(at, during), `motion.activity {"mode": "%s"}`, pick("walk", "run", "drive", "still")),
			send(at, `motion.activity {"mode": "%s", "end": "T%s", "distance_m": %s}`, pick("walk", "run", "fly"), end, far),
			send(at, `health.session {"kind": "%s", "end": "T%s", "distance_m": %s}`, pick("run", "ride", "sleep", "nap", "x.y"), end, far),
			send(at, `health.sample {"metric": "sleep_stage", "value": "%s", "end": "T%s"}`, pick("deep", "awake"), end),
			send(during, `health.sample {"metric": "%s", "value": %s}`, pick("steps", "heart_rate"), huge),
			send(during, `vehicle.signal {"path": "Vehicle.Speed", "value": %s}`, pick(huge, "null")),
			send(during, `vehicle.signal {"path": "Vehicle.Powertrain.TractionBattery.%s}`, pick(`Charging.IsCharging", "value": true`,
				`Charging.IsCharging", "value": false`, `StateOfCharge.Current", "value": `+huge, `StateOfCharge.Current", "value": "low"`)),
			send(at, `vehicle.route {"destination": "Gym", "eta": "T%s"}`, end),
			send(at, `calendar.entry {"title": "Class", "start": "T%s%s", "place": "Gym"}`, pick("", "+"), end),
			send(at, `call.logged {"with": "Cy", "end": "T%s"}`, end),
			send(during, `message.text {"from": "Cy", "text": "%s"}`, pick("", "class at the gym")),
			send(during, `dialogue.turn {"conversation": "c", "speaker": "user", "text": "hello"}`),
			"send home/cam "+during+` vision.detection {"label": "bag", "present": `+pick("true", "false")+"}",
		))
	}
	return strings.Join(lines, "\n")
}

func TestMuddledStoriesKeepTheInvariants(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			evidence := story.Tell(t, muddle(seed))
			view := memory.Derive(evidence).View
			checkInvariants(t, view)
			checkPieces(t, view)
			checkInvariants(t, memory.DeriveView(evidence, "", extremeStrategy(seed)))
			if seed%5 == 0 {
				checkAnyOrder(t, evidence, view.Scenes, 1)
			}
		})
	}
}

// extremeStrategy puts each of fusion's settings at one end of its range.
func extremeStrategy(seed uint64) *strategy.Strategy {
	r, extreme := rand.New(rand.NewPCG(seed, 2)), strategy.Default()
	for field, value := range reflect.ValueOf(&extreme.Fusion).Elem().Fields() {
		if limit, err := strconv.ParseFloat(field.Tag.Get([]string{"min", "max"}[r.IntN(2)]), 64); err == nil {
			value.SetFloat(limit)
		}
	}
	return &extreme
}

// checkPieces holds pieces to their contract with the engine.
func checkPieces(t *testing.T, view *memory.View) {
	t.Helper()
	tracks := map[string][]*model.Evidence{}
	for _, e := range view.Evidence {
		tracks[fusion.Track(e)] = append(tracks[fusion.Track(e)], e)
	}
	delete(tracks, "")

	var all []*fusion.Piece
	for track, events := range tracks {
		block, margin := fusion.Grain(track)
		for i, e := range events {
			lo, hi := fusion.Extent(e, view.Setting)
			seen, from := events[i:i+1], e.Time.Truncate(block).UnixNano()
			if block > 0 {
				if i > 0 && events[i-1].At >= from {
					continue
				}
				lo, hi = from-int64(margin), from+int64(block+margin)
				seen = slices.DeleteFunc(slices.Clone(events), func(e *model.Evidence) bool { return e.At < lo || e.At >= hi })
			}
			for _, p := range fusion.Pieces(track, seen, from, from+int64(block), view.Setting) {
				all = append(all, p)
				if p.Start < lo || p.End > hi || p.End < p.Start {
					t.Fatalf("a piece of %s at %v lies outside its block", track, e.Time)
				}
			}
		}
	}

	slices.SortFunc(all, fusion.ComparePieces)
	for i, a := range all {
		for _, b := range all[i+1:] {
			if fusion.ComparePieces(a, b) == 0 {
				t.Fatalf("two pieces of lane %d have no order", a.Lane)
			}
			if a.Lane != b.Lane || fusion.Reach(a.Lane, view.Setting) < 0 {
				continue
			}
			_, to := fusion.JoinRange(a, view.Setting)
			from, _ := fusion.JoinRange(b, view.Setting)
			if (b.Start <= to && fusion.Joins(a, b, view.Setting)) != (a.End >= from && fusion.Joins(b, a, view.Setting)) {
				t.Fatalf("joining in lane %d is not symmetric", a.Lane)
			}
		}
	}
}

// Each seed is another city, with other places, routines and noise.
func TestEverySimulatedHouseholdDrivesToTrainingOnce(t *testing.T) {
	for seed := range uint64(20) {
		config := simulator.Config{Seed: seed}
		var evidence []*model.Evidence
		for u := range simulator.Uploads(config) {
			evidence = append(evidence, model.NewEvidence(u.Event, 0, u.At))
		}
		view := memory.Derive(evidence).View
		checkInvariants(t, view)

		at := config.QuestionTime()
		drives := slices.DeleteFunc(slices.Clone(view.Scenes), func(s *model.Scene) bool {
			return s.Kind != "drive" || s.Start.After(at.Add(10*time.Minute)) || s.End.Before(at.Add(-10*time.Minute))
		})
		if len(drives) != 1 || !slices.Equal(drives[0].People, []string{"ethan", "mei"}) {
			t.Fatalf("seed %d: want one drive with both, got %s", seed, asJSON(drives))
		}
		for _, want := range []string{event.TypeSensorState, event.TypeCalendarEntry, event.TypeVisionDetection} {
			if !slices.ContainsFunc(view.Evidence, func(e *model.Evidence) bool {
				return e.Type == want && slices.ContainsFunc(drives[0].Links, func(l event.Link) bool { return l.Event == e.Ref })
			}) {
				t.Errorf("seed %d: no link to a %s in %s", seed, want, asJSON(drives[0].Links))
			}
		}
	}
}

func TestGrowthKeepsAScenesID(t *testing.T) {
	evidence := story.Tell(t, "go car/ev 09:00-11:00 via=0,0;90000,0 every=10s speed")
	var id string
	for n := 3; n <= len(evidence); n += 37 {
		scenes := memory.Derive(evidence[:n]).Scenes
		if len(scenes) != 1 || id != "" && scenes[0].ID != id || len(scenes[0].Spans) != 1 {
			t.Fatalf("after %d fixes: %s, want the one scene %s in one span", n, asJSON(scenes), id)
		}
		id = scenes[0].ID
	}
}

func TestTheRecordOfANightKeepsTheIDOfItsStages(t *testing.T) {
	const stage = `send wearable/ring@ann 00:05 health.sample {"metric": "sleep_stage", "value": "deep", "end": "T01:00"}`
	const night = `send wearable/ring@ann 00:00 health.session {"kind": "sleep", "end": "T07:00"}`

	before, after := memory.Derive(story.Tell(t, stage)).Scenes, memory.Derive(story.Tell(t, stage+"\n"+night)).Scenes
	if len(before) != 1 || len(after) != 1 || before[0].ID != after[0].ID {
		t.Errorf("%s became %s", asJSON(before), asJSON(after))
	}
}

// floods are 100,000 events in one day, of each sort that can come so fast.
var floods = map[string]string{
	"drive":    "go car/ev 00:00-23:59 every=864ms via=0,0;900000,0",
	"stay":     "still phone/a@ann 00:00-23:59 every=864ms at=0,0",
	"sensors":  "use home/hub 00:00-23:59 every=3456ms Stove\nuse home/hub 00:00-23:59 every=3456ms Bed",
	"messages": `send phone/a@ann 00:00-23:59 every=864ms message.text {"from": "Cy", "text": "hello there"}`,
	"turns":    `send assistant/a 00:00-23:59 every=864ms dialogue.turn {"conversation": "c", "speaker": "user", "text": "hello"}`,
}

// BenchmarkFlood reports what one more event costs at the end of a flood.
func BenchmarkFlood(b *testing.B) {
	for name, flood := range floods {
		b.Run(name, func(b *testing.B) {
			evidence := memory.Current(story.Tell(b, flood))
			done := len(evidence) - min(b.N, len(evidence)/2)
			engine := live.New(nil)
			engine.Apply(evidence[:done])
			b.ResetTimer()
			for i := done; i < len(evidence); i++ {
				engine.Apply(evidence[i : i+1])
			}
		})
	}
}

// Subscribers hear of every scene as it opens, so one that is wrong for a minute is wrong.
func TestAJamIsNeverAWalkAsItHappens(t *testing.T) {
	evidence := memory.Current(story.Tell(t, `
		go phone/mei@mei 08:00-08:06 via=0,0;4000,0
		go phone/kid@kid 08:00-08:06 via=0,0;4000,0
		still phone/mei@mei 08:06:30-08:07:30 at=4000,0
		still phone/kid@kid 08:06:30-08:30 at=4030,0
		go phone/mei@mei 08:08-08:10 via=4000,300;4000,1700
		go phone/mei@mei 08:10:30-08:22 via=4000,1750;4000,2800
		go phone/mei@mei 08:22:30-08:26 via=4000,3200;4000,6000`))
	gotOut := story.Time(t, "08:09")
	for n := range evidence {
		for _, scene := range memory.Derive(evidence[:n+1]).Scenes {
			if scene.Kind == "walk" || scene.IsTrip() && slices.Contains(scene.People, "kid") && scene.End.After(gotOut) {
				t.Fatalf("at %s: %s", evidence[n].Time.Format(time.TimeOnly), asJSON(scene))
			}
		}
	}
}
