package fusion_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
	"github.com/weftlog/weft/services/simulator"
)

// timeline is one person's stays, appointments and trips in order, beside what really happened.
type timeline struct {
	person string
	scenes []*model.Scene
	truth  []simulator.Period
}

// Each seed is another city, and starts on another day of the week. The first two go on holiday.
// For more households, pass -seeds.
func TestSimulatedTimelinesAreTrue(t *testing.T) {
	for seed := range *householdtest.Seeds + 2 {
		config := simulator.Config{Seed: uint64(seed + 1), Days: 7, Start: time.Date(2025, 3, 3+seed, 0, 0, 0, 0, time.UTC)}
		if seed < 2 {
			config.Days = 27
		}
		t.Run(fmt.Sprint("seed=", config.Seed), func(t *testing.T) {
			var events []event.Event
			for u := range simulator.Uploads(config) {
				events = append(events, u.Event)
			}
			view := memory.DeriveView(householdtest.Unique(events), "", nil)
			checkSpeeds(t, view.Scenes)

			truth := simulator.Truth(config)
			for _, person := range []string{"ethan", "jun", "mei"} {
				line := timelineOf(person, view.Scenes, truth[person])
				line.checkOnePlaceAtATime(t)
				line.checkTripsJoinPlaces(t)
				line.checkLocalOffsets(t)
				line.checkKinds(t)
			}
			timelineOf("ethan", view.Scenes, truth["ethan"]).checkDropOffs(t, truth["mei"])
		})
	}
}

func isStay(s *model.Scene) bool { return s.Kind == "stay" || s.Kind == "appointment" }

// timelineOf counts a workout that covers ground as a trip, since it takes a trip's place.
func timelineOf(person string, scenes []*model.Scene, truth []simulator.Period) timeline {
	line := timeline{person: person, truth: truth}
	for _, s := range scenes {
		moves := s.IsTrip() || s.Kind == "workout" && s.Figures.DistanceM > 0
		if slices.Contains(s.People, person) && (moves || isStay(s)) {
			line.scenes = append(line.scenes, s)
		}
	}
	slices.SortFunc(line.scenes, func(a, b *model.Scene) int { return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End)) })
	return line
}

// sceneAt returns nil if no scene covers the time.
func (l timeline) sceneAt(at time.Time) *model.Scene {
	i, _ := slices.BinarySearchFunc(l.scenes, at, func(s *model.Scene, at time.Time) int { return s.Start.Compare(at) })
	if i == 0 || l.scenes[i-1].End.Before(at) {
		return nil
	}
	return l.scenes[i-1]
}

func (l timeline) truthAt(at time.Time) simulator.Period {
	i, _ := slices.BinarySearchFunc(l.truth, at, func(p simulator.Period, at time.Time) int { return p.End.Compare(at) })
	return l.truth[min(i, len(l.truth)-1)]
}

func inBrief(s *model.Scene) string {
	if s == nil {
		return "no scene"
	}
	return fmt.Sprintf("%s %v from %s to %s", s.Kind, s.People, s.Start.Format(time.RFC3339), s.End.Format(time.RFC3339))
}

func metresApart(a, b event.Place) float64 { return geo.DistanceM(a.Lat, a.Lon, b.Lat, b.Lon) }

func (l timeline) checkOnePlaceAtATime(t *testing.T) {
	for i := 1; i < len(l.scenes); i++ {
		before, s := l.scenes[i-1], l.scenes[i]
		if s.Start.Before(before.End) {
			t.Errorf("%s is in two scenes at once: %s, and %s", l.person, inBrief(before), inBrief(s))
		}
	}
}

func (l timeline) checkTripsJoinPlaces(t *testing.T) {
	// Two stays at one place can lie this far apart, when each has few fixes.
	const samePlaceM = 300
	for i := 1; i < len(l.scenes); i++ {
		before, s := l.scenes[i-1], l.scenes[i]
		if !isStay(before) || !isStay(s) || !before.Place.Located() || !s.Place.Located() {
			continue
		}
		apart := metresApart(before.Place, s.Place)
		// Nothing is said of a longer silence.
		if apart > samePlaceM && s.Start.Sub(before.End) <= fusion.MaxReach {
			t.Errorf("%s goes %.0f m with no trip: %s, then %s", l.person, apart, inBrief(before), inBrief(s))
		}
	}
}

// checkSpeeds allows more than the simulator's fastest, to leave room for noise and a wrong kind.
func checkSpeeds(t *testing.T, scenes []*model.Scene) {
	limitsMPS := map[string]float64{"walk": 7, "workout": 12, "ride": 17, "drive": 50, "transit": 50}
	for _, s := range scenes {
		limit, moves := limitsMPS[s.Kind]
		if s.Activity == "flight" || s.Inferred && s.Kind == "transit" {
			limit = 300
		}
		if moves && (s.Figures.MaxSpeedMPS > limit || s.Figures.DistanceM > limit*s.End.Sub(s.Start).Seconds()) {
			t.Errorf("%s is too fast: %s", inBrief(s), asJSON(s.Figures))
		}
	}
}

// checkLocalOffsets leaves out what is within an hour of a flight, when either zone would do.
func (l timeline) checkLocalOffsets(t *testing.T) {
	for _, s := range l.scenes {
		for _, at := range []time.Time{s.Start, s.End} {
			if l.truthAt(at.Add(-time.Hour)).Mode == "flight" || l.truthAt(at.Add(time.Hour)).Mode == "flight" {
				continue
			}
			local := at.In(l.truthAt(at).Start.Location()).Format(time.RFC3339)
			if at.Format(time.RFC3339) != local {
				t.Errorf("%s: local time is %s", inBrief(s), local)
			}
		}
	}
}

// checkDropOffs looks at each drive that the person left, and from which its driver went on alone.
func (l timeline) checkDropOffs(t *testing.T, driver []simulator.Period) {
	const late, farM = 3 * time.Minute, 300
	dropOffs := 0
	for i := 2; i < len(driver); i++ {
		leg, onward := driver[i-2], driver[i]
		getsOut := slices.Contains(leg.People, l.person) && !slices.Contains(onward.People, l.person)
		if !getsOut || onward.Start.Sub(leg.End) > late {
			continue
		}
		dropOffs++
		s := l.sceneAt(leg.Start.Add(leg.End.Sub(leg.Start) * 3 / 4))
		if s == nil || !s.IsTrip() || s.End.After(leg.End.Add(late)) || metresApart(s.Place, leg.To) > farM {
			t.Errorf("%s gets out at %s at %s, but is in %s", l.person, leg.To.Name, leg.End.Format(time.RFC3339), inBrief(s))
		}
	}
	if dropOffs == 0 {
		t.Errorf("%s is never dropped off", l.person)
	}
}

// checkKinds scores true minutes, in each kind on its own, since stays would outweigh the rest.
func (l timeline) checkKinds(t *testing.T) {
	kinds := map[string]string{
		"still": "stay", "walk": "walk", "run": "walk", "ride": "ride", "drive": "drive", "bus": "transit", "train": "transit", "flight": "transit",
	}
	// A kind is judged once it has this many minutes. Most of them must be right.
	const enoughMinutes = 60
	all, right := map[string]int{}, map[string]int{}
	for _, p := range l.truth {
		kind := kinds[p.Mode]
		for at := p.Start.Add(30 * time.Second); at.Before(p.End); at = at.Add(time.Minute) {
			all[kind]++
			s := l.sceneAt(at)
			if s != nil && (s.Kind == kind || isStay(s) && kind == "stay" || s.Kind == "workout" && s.Activity == p.Mode) {
				right[kind]++
			}
		}
	}
	t.Logf("%s has the right kind in %v of %v minutes", l.person, right, all)
	for kind, minutes := range all {
		if minutes >= enoughMinutes && right[kind] <= minutes/2 {
			t.Errorf("of %s's %d minutes of %s, %d are right", l.person, minutes, kind, right[kind])
		}
	}
}
