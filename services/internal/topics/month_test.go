package topics_test

import (
	"flag"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/livetest"
	"github.com/weftlog/weft/services/simulator"
)

var (
	days      = flag.Int("days", 5, "how many days each simulated household is played for")
	firstSeed = flag.Uint64("seed", 1, "the first household's seed")
	seeds     = flag.Uint64("households", 1, "how many households are played")
	online    = flag.Bool("online", false, "upload each event as it happens, as if no device were ever offline")
)

// onTimeline reports whether a kind of scene is a trip or a stay. A workout can take a trip's place.
func onTimeline(kind string) bool { return isTrip(kind) || kind == "stay" || kind == "appointment" }

func isTrip(kind string) bool {
	return slices.Contains([]string{"walk", "ride", "drive", "transit", "workout"}, kind)
}

// personAndKind reads the end of a subject.
func personAndKind(subject string) (person, kind string) {
	tokens := strings.Split(subject, ".")
	return tokens[3], tokens[4]
}

// faults returns, by id, what went wrong with each scene of some kinds that was not steady: it was opened a second time
// on one subject or after it had closed, or it was announced and is no longer listed.
func faults(p *livetest.Player, counts func(kind string) bool) map[string]string {
	type onSubject struct{ id, subject string }
	found := map[string]string{}
	opened, closed := map[onSubject]bool{}, map[string]time.Time{}
	for i, m := range p.Heard {
		id := m.Scene.ID
		if _, kind := personAndKind(m.Subject); !counts(kind) {
			continue
		}
		if m.Action == "closed" {
			closed[id] = m.At
		}
		if p.Scenes[id] == nil {
			found[id] = "removed"
			continue
		}
		if m.Action != "opened" {
			continue
		}
		// A scene that is over and comes to a new subject is opened and closed there at once.
		closesAtOnce := slices.ContainsFunc(p.Heard[i:min(i+8, len(p.Heard))], func(next livetest.Message) bool {
			return next.Action == "closed" && next.Scene.ID == id && next.At.Equal(m.At)
		})
		if opened[onSubject{id, m.Subject}] || !closed[id].IsZero() && !closesAtOnce {
			found[id] = "reopened"
		}
		opened[onSubject{id, m.Subject}] = true
	}
	return found
}

// delays is how long after each true departure or arrival it was announced. What was not announced within
// the hour counts as an hour.
type delays []time.Duration

func (d delays) quantile(q float64) time.Duration {
	return slices.Sorted(slices.Values(d))[int(q*float64(len(d)-1))].Round(time.Second)
}

func (d delays) String() string {
	prompt := 0
	for _, delay := range d {
		if delay <= time.Minute {
			prompt++
		}
	}
	return fmt.Sprintf("%d, median %v, 90%% within %v, %d%% within a minute", len(d), d.quantile(0.5), d.quantile(0.9), 100*prompt/len(d))
}

// delay is the time from a moment of a person's leg until they heard an action of a trip that was under way
// then. Of closings the last counts, since the trip went on after any other.
func delay(heard []livetest.Message, person, action string, at time.Time) time.Duration {
	const slack = 2 * time.Minute

	first, _ := slices.BinarySearchFunc(heard, at.Add(-slack), func(m livetest.Message, at time.Time) int { return m.At.Compare(at) })
	found, id := time.Hour, ""
	for _, m := range heard[first:] {
		if m.At.Sub(at) > time.Hour {
			break
		}
		whose, kind := personAndKind(m.Subject)
		near := m.Scene.End.After(at.Add(-slack)) && m.Scene.Start.Before(at.Add(5*time.Minute))
		if whose != person || !isTrip(kind) || m.Action != action || !near || id != "" && id != m.Scene.ID {
			continue
		}
		found, id = max(m.At.Sub(at), 0), m.Scene.ID
		if action == "opened" {
			break
		}
	}
	return found
}

// tally adds up some households.
type tally struct {
	listed int
	faults map[string]int
	// others counts the scenes that are no trips or stays.
	others, unsteadyOthers int
	delays                 map[string]delays
}

func (ta *tally) add(p *livetest.Player, truth map[string][]simulator.Period) {
	for _, scene := range p.Scenes {
		if onTimeline(scene.Kind) {
			ta.listed++
		} else {
			ta.others++
		}
	}
	ta.unsteadyOthers += len(faults(p, func(kind string) bool { return !onTimeline(kind) }))
	for _, fault := range faults(p, onTimeline) {
		ta.faults[fault]++
	}
	isStay := func(period simulator.Period) bool {
		return period.Mode == "still" && period.End.Sub(period.Start) >= 15*time.Minute
	}
	for person, periods := range truth {
		for i := 1; i+1 < len(periods); i++ {
			leg, by := periods[i], " otherwise"
			if leg.Mode == "drive" {
				by = " by car"
			}
			if isStay(periods[i-1]) {
				ta.delays["departures"+by] = append(ta.delays["departures"+by], delay(p.Heard, person, "opened", leg.Start))
			}
			if isStay(periods[i+1]) {
				ta.delays["arrivals"+by] = append(ta.delays["arrivals"+by], delay(p.Heard, person, "closed", leg.End))
			}
		}
	}
}

func (ta *tally) unsteady() float64 {
	return float64(ta.faults["reopened"]+ta.faults["removed"]) / float64(ta.listed)
}

func (ta *tally) log(t *testing.T) {
	t.Logf("of %d trips and stays, %d reopened and %d were removed: %.1f%%", ta.listed, ta.faults["reopened"], ta.faults["removed"], 100*ta.unsteady())
	t.Logf("of %d other scenes, %d were unsteady", ta.others, ta.unsteadyOthers)
	for _, name := range slices.Sorted(maps.Keys(ta.delays)) {
		t.Logf("%s: %v", name, ta.delays[name])
	}
}

func uploads(config simulator.Config) iter.Seq[simulator.Upload] {
	if !*online {
		return simulator.Uploads(config)
	}
	var events []event.Event
	for u := range simulator.Uploads(config) {
		events = append(events, u.Event)
	}
	return livetest.OnTime(events)
}

// docs/api.md has the figures of a month, and its flags.
func TestSimulatedHouseholdsAreSteady(t *testing.T) {
	// It guards against getting worse: single months measure 2 to 4%.
	const mostUnsteady = 0.06

	ta := tally{faults: map[string]int{}, delays: map[string]delays{}}
	for seed := range *seeds {
		config := simulator.Config{Seed: *firstSeed + seed, Days: *days}
		p := livetest.New(t)
		p.Play(uploads(config))
		p.WaitUntil(p.Now.Add(time.Hour))
		ta.add(p, simulator.Truth(config))
	}
	ta.log(t)
	if ta.unsteady() > mostUnsteady {
		t.Errorf("over %v of the trips and stays were unsteady", mostUnsteady)
	}
	if float64(ta.unsteadyOthers) > mostUnsteady*float64(ta.others) {
		t.Errorf("over %v of the other scenes were unsteady", mostUnsteady)
	}
	if ta.delays["arrivals by car"].quantile(0.75) > time.Minute || ta.delays["departures by car"].quantile(0.5) > 2*time.Minute {
		t.Error("drives are announced too late")
	}
}
