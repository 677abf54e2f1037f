package memory_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// shell does for Live what the derive service does, with a slice for an archive and a map for a store.
type shell struct {
	t       testing.TB
	live    *memory.Live
	archive []*model.Evidence
	seen    map[event.Ref]bool
	stored  map[string]map[memory.Key]memory.Output
	loads   int
}

func newShell(t testing.TB) *shell {
	return &shell{t: t, live: memory.NewLive(nil), seen: map[event.Ref]bool{}, stored: map[string]map[memory.Key]memory.Output{}}
}

func (s *shell) apply(events []event.Event) {
	var batch []*model.Evidence
	for _, e := range events {
		if !s.seen[e.Ref()] {
			s.seen[e.Ref()] = true
			n := len(s.seen)
			batch = append(batch, model.NewEvidence(e, event.Position(n), time.Unix(int64(n), 0).UTC()))
		}
	}
	changes, need := s.live.Apply(batch)
	for tries := 0; need != nil; tries++ {
		if s.loads++; tries > 20 {
			s.t.Fatalf("Apply keeps asking for %v", *need)
		}
		s.live.Load(*need, slices.DeleteFunc(slices.Clone(s.archive), func(e *model.Evidence) bool {
			return e.At > need.To || e.End().UnixNano() < need.From
		}))
		changes, need = s.live.Apply(batch)
	}
	s.archive = append(s.archive, batch...)
	for _, c := range changes {
		if s.stored[c.Viewer] == nil {
			s.stored[c.Viewer] = map[memory.Key]memory.Output{}
		}
		// A subscriber must be told of exactly what it has.
		if had := s.stored[c.Viewer][c.Key]; (had == nil) != (c.Before == nil) {
			s.t.Fatalf("%v changed from %s, but the store has %s", c.Key, asJSON(c.Before), asJSON(had))
		}
		if s.stored[c.Viewer][c.Key] = c.After; c.After == nil {
			delete(s.stored[c.Viewer], c.Key)
		}
	}
}

// restart forgets all but what the archive and the store have.
func (s *shell) restart() {
	h := &memory.History{Span: memory.Never, Scenes: map[string][]*model.Scene{}}
	types := memory.HistoryTypes()
	for _, e := range s.archive {
		h.Span = memory.Interval{From: min(h.Span.From, e.At), To: max(h.Span.To, e.End().UnixNano())}
		if e.Private {
			h.Viewers = append(h.Viewers, e.Person)
		}
		if e.Item != "" || slices.Contains(types, e.Type) {
			h.Evidence = append(h.Evidence, e)
		}
	}
	for viewer, outputs := range s.stored {
		for key, output := range outputs {
			if key.Class == memory.Scene {
				scene, err := memory.DecodeOutput(key.Class, []byte(asJSON(output)))
				if err != nil {
					s.t.Fatal(err)
				}
				h.Scenes[viewer] = append(h.Scenes[viewer], scene.(*model.Scene))
			}
		}
	}
	s.live = memory.NewLive(h)
}

// check holds the store to the from-scratch derivation of the same evidence.
func (s *shell) check() {
	s.t.Helper()
	stored := map[string][]memory.Output{}
	for viewer, outputs := range s.stored {
		stored[viewer] = slices.Collect(maps.Values(outputs))
	}
	if wrong := memory.Reconcile(stored, memory.Derive(s.archive)); len(wrong) > 0 {
		c := wrong[0]
		s.t.Fatalf("after %d events, %d items differ; in view %q\nlive:    %s\nscratch: %s",
			len(s.archive), len(wrong), c.Viewer, asJSON(c.Before), asJSON(c.After))
	}
}

func asJSON(value any) string {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(raw)
}

// feed applies events in batches of random size, with repeats, trims and restarts in between.
func (s *shell) feed(r *rand.Rand, events []event.Event, batches int) {
	for sent := 0; sent < len(events); {
		n := min(1+r.IntN(2*len(events)/batches), len(events)-sent)
		if r.IntN(3) == 0 {
			n = 1
		}
		s.apply(events[max(0, sent-r.IntN(5)) : sent+n])
		sent += n
		switch roll := r.IntN(batches); {
		case roll < 4:
			s.restart()
		case roll < 6:
			s.check()
		case roll%3 == 0:
			s.live.Trim(time.Duration(r.Int64N(int64(30 * time.Hour))))
		}
	}
	s.check()
}

func TestLiveAgreesWithDeriveInAnyOrder(t *testing.T) {
	for seed := range uint64(*seeds) {
		events := household(t, seed)
		want := digestOf(t, events, memory.Derive(evidenceOf(events)))
		for name, order := range orders {
			t.Run(fmt.Sprintf("seed=%d/%s", seed, name), func(t *testing.T) {
				t.Parallel()
				r := rand.New(rand.NewPCG(seed, 1))
				s := newShell(t)
				s.feed(r, order.arrange(r, slices.Clone(events)), order.batches)
				if s.loads == 0 {
					t.Error("no window was ever loaded, so that path went untested")
				}
				if got := digestOf(t, events, memory.Derive(s.archive)); got != want {
					t.Errorf("the digest is %s, and in the order of upload it is %s", got, want)
				}
			})
		}
	}
}

var orders = map[string]struct {
	batches int
	arrange func(*rand.Rand, []event.Event) []event.Event
}{
	"uploaded": {600, func(_ *rand.Rand, events []event.Event) []event.Event { return events }},
	"reversed": {100, func(_ *rand.Rand, events []event.Event) []event.Event {
		slices.Reverse(events)
		return events
	}},
	"shuffled": {12, func(r *rand.Rand, events []event.Event) []event.Event {
		r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		return events
	}},
	"in runs": {100, func(r *rand.Rand, events []event.Event) []event.Event {
		runs := slices.Collect(slices.Chunk(events, len(events)/40))
		r.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		return slices.Concat(runs...)
	}},
}

func TestAnEventIsHeldByOneSceneAndOneEpisodeAtMost(t *testing.T) {
	for seed := range uint64(*seeds) {
		for viewer, view := range memory.Derive(evidenceOf(household(t, seed))).Views() {
			type held struct {
				memory.Class
				event.Ref
			}
			members, holders, ids := view.Members(), map[held]string{}, map[memory.Key]bool{}
			for _, output := range view.Outputs() {
				head := memory.HeadOf(output)
				if ids[head.Key] {
					t.Fatalf("seed %d, view %q: %v appears twice", seed, viewer, head.Key)
				}
				ids[head.Key] = true
				if memory.HoldingOf(output) == nil {
					continue
				}
				refs := members.Of(memory.HoldingOf(output))
				if scene, ok := output.(*model.Scene); ok && scene.Figures.Events != len(refs) {
					t.Errorf("seed %d: a scene counts %d events and holds %d: %s", seed, scene.Figures.Events, len(refs), asJSON(scene))
				}
				for _, ref := range refs {
					if other := holders[held{head.Class, ref}]; other != "" {
						t.Fatalf("seed %d, view %q: %v is in %s and %s", seed, viewer, ref, other, asJSON(output))
					}
					holders[held{head.Class, ref}] = head.ID
				}
			}
		}
	}
}

func TestPrivateEvidenceLeavesOtherViewsAsTheyWere(t *testing.T) {
	events := household(t, 1)
	all := memory.Derive(evidenceOf(events))
	if len(all.Private) < 2 {
		t.Fatalf("only %d people have private evidence", len(all.Private))
	}
	for viewer, view := range all.Views() {
		visible := slices.DeleteFunc(evidenceOf(events), func(e *model.Evidence) bool { return !e.VisibleTo(viewer) })
		if changes := memory.Diff(view.Outputs(), memory.DeriveView(visible, viewer, nil).Outputs()); len(changes) > 0 {
			t.Errorf("others' private evidence changes view %q: %s", viewer, asJSON(changes[0]))
		}
	}
}

// A stay that outlasts every window must still be one whole, whichever end is edited.
func TestAWeeksLongStayIsWholeAfterARestart(t *testing.T) {
	start := time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC)
	var events []event.Event
	for i := range 20 * 24 * 6 {
		e := event.New("phone/ana", fmt.Sprint(i), start.Add(time.Duration(i)*10*time.Minute), &event.LocationFix{Lat: 52.1, Lon: 4.3})
		e.Person = "ana"
		events = append(events, e)
	}
	middle := len(events) / 2
	s := newShell(t)
	s.apply(slices.Concat(events[:middle], events[middle+1:len(events)-1]))
	for _, late := range []int{middle, len(events) - 1} {
		s.restart()
		s.apply(events[late : late+1])
		s.check()
	}
}

func TestSteadyEvidenceStaysInBoundedMemory(t *testing.T) {
	s := newShell(t)
	events := simulated(0, 12)
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	var sizes []int
	for day := range slices.Chunk(events, len(events)/12+1) {
		for batch := range slices.Chunk(day, 200) {
			s.apply(batch)
			s.live.Trim(26 * time.Hour)
		}
		sizes = append(sizes, s.live.Size())
	}
	if last := sizes[len(sizes)-1]; last > len(events)/3 {
		t.Errorf("of %d events, it holds %v day by day", len(events), sizes)
	}
	if s.loads > 3 {
		t.Errorf("evidence in order needed %d loads", s.loads)
	}
	s.check()
}

// An interval that is reported when it is over reaches back to pieces that Trim has let go of.
func TestALongIntervalAfterATrim(t *testing.T) {
	events := simulated(0, 2)
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	end := events[len(events)-1].Time
	for i, data := range []event.Payload{
		&event.HealthSession{Kind: "sleep", End: end},
		&event.LocationVisit{End: end, Lat: new(31.3), Lon: new(121.5)},
		&event.MotionActivity{Mode: "drive", End: end},
	} {
		s := newShell(t)
		s.apply(events[:len(events)-1])
		s.apply(events[len(events)-1:])
		s.live.Trim(0)
		late := event.New("phone/mei", fmt.Sprint("late-", i), end.Add(-26*time.Hour), data)
		late.Person = "mei"
		s.apply([]event.Event{late})
		s.check()
	}
}

func TestGrowthThatSkipsAMergeLeavesTheGraphAsItWas(t *testing.T) {
	view := memory.Derive(evidenceOf(simulated(0, 5))).View
	var claims []graph.Claim
	for _, e := range view.Evidence {
		claims = append(claims, graph.Extract(e)...)
	}
	var sightings []graph.Sighting
	for _, scene := range view.Scenes {
		if sighting, ok := graph.SightingOf(scene); ok {
			sightings = append(sightings, sighting)
		}
	}
	merged := func() []memory.Output {
		var v memory.View
		v.Entities, v.Facts = graph.Merge(claims, sightings, view.Setting)
		return v.Outputs()
	}
	want, booked, skipped := merged(), graph.NewBookings(claims, view.Setting), 0
	for _, scene := range view.Scenes {
		after, _ := graph.SightingOf(scene)
		i := slices.Index(sightings, after)
		for by := 30 * time.Minute; i >= 0 && by < scene.End.Sub(scene.Start); by *= 2 {
			shorter := *scene
			shorter.End = scene.End.Add(-by)
			if before, _ := graph.SightingOf(&shorter); before != after && graph.OnlyGrew(before, after, sightings[i+1:], booked) {
				sightings[i] = before
				if changes := memory.Diff(merged(), want); len(changes) > 0 {
					t.Fatalf("the last %v of %s change %s", by, asJSON(scene), asJSON(changes[0]))
				}
				sightings[i], skipped = after, skipped+1
			}
		}
	}
	if skipped == 0 {
		t.Error("no growth was ever skipped")
	}
}
