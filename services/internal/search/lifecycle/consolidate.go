package lifecycle

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/rank"
)

const (
	day = 24 * time.Hour
	// freshFor is how long a dream leaves a memory alone, since more may yet be added to it.
	freshFor = day
)

// Reason says why a memory is archived.
type Reason string

// The reasons, in the order in which a dream tries them.
const (
	Settled   Reason = "settled"   // A fact that lost to another value.
	Fragment  Reason = "fragment"  // A scene that its episode tells as well.
	Duplicate Reason = "duplicate" // A later memory says the same.
	Stale     Reason = "stale"     // Its momentum has run out.
)

// Reasons is all of them.
var Reasons = []Reason{Settled, Fragment, Duplicate, Stale}

// verdict is what a dream made of one memory. into is the key of the one that stands for it.
type verdict struct {
	reason Reason
	into   string
}

// archive is what a dream at one time sets aside, and what feedback has retracted.
type archive struct {
	verdicts map[memory.Key]verdict
	// These hold the keys of units.
	hidden, retracted map[string]bool
}

// horizon is the time of the last dream, or the Unix epoch if there has been none. A schedule moves
// on with the evidence, not the clock, so that it needs no further events and a replay agrees.
func (m *Memory) horizon() time.Time {
	dreams := m.tending[event.TypeDream]
	if len(dreams) == 0 {
		return time.Unix(0, 0).UTC()
	}
	last := dreams[len(dreams)-1].Time
	if since, days := m.schedule(); days > 0 {
		period := time.Duration(days) * day
		if due := since.Add(time.Unix(0, m.newest).Sub(since) / period * period); due.After(last) {
			return due
		}
	}
	return last
}

func (m *Memory) schedule() (since time.Time, everyDays int) {
	for _, e := range slices.Backward(m.tending[event.TypeDream]) {
		if days := e.Data.(*event.Dream).EveryDays; days != nil {
			return e.Time, *days
		}
	}
	return time.Time{}, 0
}

// dreamt reports whether an item can bear on what is archived at a horizon.
func dreamt(output memory.Output, horizon time.Time) bool {
	if entity, ok := output.(*event.Entity); ok {
		return entity.RadiusM > 0 // Names of places are part of what scenes say.
	}
	return ripe(output, horizon)
}

// ripe reports whether a dream at a time may archive an item.
func ripe(output memory.Output, at time.Time) bool {
	head := memory.HeadOf(output)
	return head.Class != memory.Day && !head.End.IsZero() && !head.End.After(at.Add(-freshFor))
}

func unitKey(key memory.Key) string { return rank.OutputKeys(key)[0] }

// consolidate dreams at a time.
func (m *Memory) consolidate(at time.Time) *archive {
	a := &archive{verdicts: map[memory.Key]verdict{}, hidden: map[string]bool{}, retracted: m.retracted()}
	if at.Unix() == 0 {
		return a
	}

	outputs := slices.DeleteFunc(m.Outputs(), func(output memory.Output) bool { return !ripe(output, at) })
	c, rules := m.clockAt(at), m.Setting.Strategy.Life
	wholes, said := m.wholes(outputs), map[string]string{}
	for _, output := range slices.Backward(outputs) {
		head := memory.HeadOf(output)
		saying := strings.Join(slices.Concat([]string{string(head.Class), head.Kind, rank.OutputUnits(output, m.Gazetteer())[0].Text}, head.People), "\x00")
		momentum, earned := c.momentum(output)

		var v verdict
		switch fact, _ := output.(*event.Fact); {
		case earned > 0 && earned >= rules.ArchiveBelow:
		case fact != nil && fact.SupersededBy != "":
			v = verdict{Settled, unitKey(memory.Key{Class: memory.Fact, ID: fact.SupersededBy})}
		case wholes[head.ID] != "":
			v = verdict{Fragment, wholes[head.ID]}
		case said[saying] != "":
			v = verdict{Duplicate, said[saying]}
		case momentum < rules.ArchiveBelow:
			v = verdict{reason: Stale}
		}
		if said[saying] == "" && v.into == "" {
			said[saying] = unitKey(head.Key)
		}
		if v.reason != "" {
			a.verdicts[head.Key] = v
			for _, unit := range rank.OutputKeys(head.Key) {
				a.hidden[unit] = true
			}
		}
	}
	return a
}

// wholes gives the episode of each scene that is brief, or all that the episode has.
func (m *Memory) wholes(outputs []memory.Output) map[string]string {
	wholes := map[string]string{}
	for _, output := range slices.Backward(outputs) {
		episode, ok := output.(*model.Episode)
		if !ok {
			continue
		}
		for _, id := range episode.Scenes {
			scene, ok := m.outputs[memory.Key{Class: memory.Scene, ID: id}].(*model.Scene)
			if ok && (len(episode.Scenes) == 1 || scene.End.Sub(scene.Start).Minutes() < m.Setting.Strategy.Life.FragmentMinutes) {
				wholes[id] = unitKey(memory.HeadOf(episode).Key)
			}
		}
	}
	return wholes
}

// retracted finds the events that feedback has taken out of recall. Facts and scenes are
// retracted when they are derived.
func (m *Memory) retracted() map[string]bool {
	keys := map[string]bool{}
	for _, e := range m.tending[event.TypeFeedback] {
		if f := e.Data.(*event.Feedback); f.Action == event.Retract && f.Changes(string(rank.Event)) {
			for _, a := range f.Anchors {
				keys[rank.EventKey(a.Ref)] = true
			}
		}
	}
	return keys
}

// Retracted reports whether feedback has taken an event out of recall.
func (m *Memory) Retracted(ref event.Ref) bool { return m.archive().retracted[rank.EventKey(ref)] }

// Archived reports whether a dream has set a derived memory aside.
func (m *Memory) Archived(key memory.Key) bool { return m.archive().verdicts[key].reason != "" }

// Counts is how many scenes, episodes, days and facts there are in each state.
type Counts struct {
	Active   int `json:"active"`
	Archived int `json:"archived"`
}

// Counts counts the derived memories.
func (m *Memory) Counts() Counts { return m.counts(m.archive()) }

func (m *Memory) counts(a *archive) Counts {
	return Counts{len(m.outputs) - m.EntityCount() - len(a.verdicts), len(a.verdicts)}
}

// Status is a derived memory, and how it stands.
type Status struct {
	rank.Unit
	// Momentum is from 1, for what is fresh, down to 0.
	Momentum float64 `json:"momentum"`
	// Archived is absent while it is active. Into is the key of the memory that stands for it.
	Archived Reason `json:"archived,omitempty"`
	Into     string `json:"into,omitempty"`
}

// Statuses lists every derived memory in time order, with its momentum at a time.
func (m *Memory) Statuses(at time.Time) []Status { return m.standings(at, m.archive()) }

func (m *Memory) standings(at time.Time, a *archive) (all []Status) {
	c := m.clockAt(at)
	for _, output := range m.Outputs() {
		if units := rank.OutputUnits(output, m.Gazetteer()); len(units) > 0 {
			momentum, _ := c.momentum(output)
			v := a.verdicts[memory.HeadOf(output).Key]
			all = append(all, Status{units[0], math.Round(momentum*1000) / 1000, v.reason, v.into})
		}
	}
	return all
}
