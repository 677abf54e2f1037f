package simulator_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/simulator"
)

// eventfulMonths begin on a weekday and at a weekend, and each has a change of the clocks.
func eventfulMonths() (configs []simulator.Config) {
	for _, i := range []int{2, 5} {
		cfg := everyCity(month)[i]
		cfg.Incidents = true
		configs = append(configs, cfg)
	}
	return configs
}

// run is all that the simulator says of one Config, so that its parts can be held to each other.
type run struct {
	uploads    []simulator.Upload
	truth      map[string][]simulator.Period
	situations []simulator.Situation
}

func TestSituations(t *testing.T) {
	for _, cfg := range eventfulMonths() {
		r := run{slices.Collect(simulator.Uploads(cfg)), simulator.Truth(cfg), simulator.Situations(cfg)}
		t.Run(cfg.Zone().String(), func(t *testing.T) {
			t.Run("several of each kind", r.hasEveryKind)
			t.Run("valid uploads", r.hasValidUploads)
			t.Run("sensors", r.agreesWithSensors)
			t.Run("calendar", r.agreesWithCalendar)
			t.Run("camera", r.agreesWithCamera)
			t.Run("silences", r.agreesWithSilences)
		})
	}
}

func TestTheRoutineLeavesTheBagBehind(t *testing.T) {
	var cfg simulator.Config
	bags := run{situations: simulator.Situations(cfg)}.during(event.AlertLeftBehind, cfg.QuestionTime())
	if len(bags) != 1 || bags[0].Thing != "Ethan's blue bag" || !slices.Equal(bags[0].People, []string{"ethan", "mei"}) {
		t.Errorf("at the question, these are left behind: %+v", bags)
	}
}

func (r run) during(kind string, t time.Time) (found []simulator.Situation) {
	for _, s := range r.situations {
		if s.Kind == kind && !t.Before(s.Start) && t.Before(s.End) {
			found = append(found, s)
		}
	}
	return found
}

func (r run) hasEveryKind(t *testing.T) {
	counts := map[string]int{}
	for _, s := range r.situations {
		if !s.Slight {
			counts[s.Kind]++
		}
		if s.Kind == event.AlertLate && strings.Contains(s.Note, "jam") {
			counts["jam"]++
		}
	}
	t.Log(counts)
	if len(counts) != 7 {
		t.Errorf("a kind is missing: %v", counts)
	}
	for kind, count := range counts {
		if count < 3 && kind != "jam" {
			t.Errorf("%s is true only %d times", kind, count)
		}
	}
}

func (r run) hasValidUploads(t *testing.T) {
	for i, u := range r.uploads {
		raw, _ := u.Event.MarshalJSON()
		_, err := event.Parse(raw)
		if err != nil || i > 0 && u.At.Before(r.uploads[i-1].At) {
			t.Fatalf("%s at %v: %v", raw, u.At, err)
		}
	}
}

// observed yields the payloads of one type, in order of their events' times.
func observed[P event.Payload](r run) func(func(event.Event, P) bool) {
	return func(yield func(event.Event, P) bool) {
		var zero P
		var events []event.Event
		for _, u := range r.uploads {
			if u.Event.Type == zero.EventType() {
				events = append(events, u.Event)
			}
		}
		slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
		for _, e := range events {
			payload, _ := e.Payload()
			p, _ := payload.(P)
			if !yield(e, p) {
				return
			}
		}
	}
}

func (r run) nobodyHome(t time.Time) bool {
	for _, periods := range r.truth {
		p := periodAt(periods, t)
		if p.Mode == "still" && p.To.Name == "Home" {
			return false
		}
	}
	return true
}

// agreesWithSensors looks at each sensor that matters in the middle of each time that it held one state.
func (r run) agreesWithSensors(t *testing.T) {
	type report struct {
		at    time.Time
		state string
	}
	last, checked := map[string]report{}, 0
	for e, s := range observed[*event.SensorState](r) {
		before := last[s.Entity]
		last[s.Entity] = report{e.Time, s.State}
		held := e.Time.Sub(before.at)
		if before.at.IsZero() || before.state == "unavailable" || held < 2*time.Minute {
			continue
		}
		middle := before.at.Add(held / 2)
		on := !slices.Contains([]string{"off", "closed", "0"}, before.state)
		alarm := slices.Contains([]string{"smoke", "gas", "carbon_monoxide", "moisture"}, s.Kind) && s.Name != "shower"
		outer := s.Kind == "window" || slices.Contains([]string{"garage door", "back door", "patio door", "front door", "stove power"}, s.Name)
		for kind, want := range map[string]bool{event.AlertHazard: on && alarm, event.AlertLeftOpen: on && outer && r.nobodyHome(middle)} {
			got := slices.ContainsFunc(r.during(kind, middle), func(found simulator.Situation) bool { return found.Entity == s.Entity })
			if got != want {
				t.Errorf("at %v %s is %q, and %s is %v", middle, s.Entity, before.state, kind, got)
			}
			if got {
				checked++
			}
		}
	}
	if checked < 10 {
		t.Errorf("only %d situations were met", checked)
	}
}

// agreesWithCalendar holds each single appointment's situations to the leg on which its owner got there.
func (r run) agreesWithCalendar(t *testing.T) {
	entries, owners := map[string]*event.CalendarEntry{}, map[string]string{}
	for e, entry := range observed[*event.CalendarEntry](r) {
		entries[e.Item], owners[e.Item] = entry, e.Person
		if e.Deleted || entry.Status == "cancelled" || entry.RRule != "" {
			delete(entries, e.Item)
		}
	}
	outcomes := map[[2]bool]int{}
	for item, entry := range entries {
		start, _ := time.Parse(time.RFC3339, entry.Start)
		stay := periodAt(r.truth[owners[item]], start.Add(40*time.Minute))
		leg := periodAt(r.truth[owners[item]], stay.Start)
		found := map[string]simulator.Situation{}
		for _, s := range r.situations {
			if s.Title == entry.Title && s.Start.Sub(start).Abs() < 2*time.Hour {
				found[s.Kind] = s
			}
		}
		if stay.To.Name != entry.Place {
			if len(found) > 0 {
				t.Errorf("nobody goes to %+v, which has %+v", entry, found)
			}
			continue
		}
		late, isLate := found[event.AlertLate]
		leave, mustLeave := found[event.AlertLeaveNow]
		outcomes[[2]bool{mustLeave, isLate}]++
		spare := start.Sub(leg.End)
		if isLate != (spare < 0) || mustLeave != (spare < 10*time.Minute) || isLate && (!late.End.Equal(leg.End) || late.Start.After(start)) {
			t.Errorf("%+v is reached at %v, and has %+v", entry, leg.End, found)
		}
		if mustLeave && (leave.End.After(leg.Start) || leave.End.Sub(leave.Start) > 10*time.Minute) {
			t.Errorf("they set off at %v, and must leave: %+v", leg.Start, leave)
		}
	}
	if len(outcomes) != 3 {
		t.Errorf("not all of early, just in time and late happen: %v", outcomes)
	}
}

// agreesWithCamera expects a thing to be left behind just if its owners were on a trip while it lay by the door.
func (r run) agreesWithCamera(t *testing.T) {
	put, left := map[string]time.Time{}, 0
	for e, seen := range observed[*event.VisionDetection](r) {
		since := put[seen.Name]
		switch {
		case seen.Present == nil || seen.Label == "umbrella":
		case *seen.Present && since.IsZero():
			put[seen.Name] = e.Time
		case !*seen.Present && !since.IsZero():
			delete(put, seen.Name)
			stayed := e.Time.Sub(since) > 45*time.Minute
			listed := slices.ContainsFunc(r.situations, func(s simulator.Situation) bool {
				return s.Thing == seen.Name && s.Start.After(since) && s.Start.Before(e.Time)
			})
			if stayed != listed {
				t.Errorf("%s lay there from %v to %v, and being left behind is %v", seen.Name, since, e.Time, listed)
			}
			if listed {
				left++
			}
		}
	}
	if left < 3 {
		t.Errorf("the camera saw only %d things stay", left)
	}
}

func (r run) agreesWithSilences(t *testing.T) {
	heard, silent := map[string]time.Time{}, map[string]bool{}
	for _, u := range r.uploads {
		source, last := u.Event.Source, heard[u.Event.Source]
		heard[source] = u.At
		regular := strings.HasPrefix(source, "wearable/") || source == "home/hub" || source == "home/air-monitor"
		gap := u.At.Sub(last)
		if last.IsZero() || gap < time.Hour || u.At.After(r.truth["mei"][len(r.truth["mei"])-1].End) {
			continue
		}
		found := r.during(event.AlertSilent, u.At.Add(-time.Second))
		i := slices.IndexFunc(found, func(s simulator.Situation) bool { return s.Source == source })
		if regular && gap > 2*time.Hour && i < 0 || i >= 0 && !found[i].Slight && (!regular || gap < 2*time.Hour) {
			t.Errorf("%s is not heard from %v to %v, and the silences are %+v", source, last, u.At, found)
		}
		if i >= 0 && !found[i].Slight {
			silent[source] = true
		}
	}
	if len(silent) != 5 {
		t.Errorf("only these fall silent: %v", slices.Sorted(maps.Keys(silent)))
	}
}
