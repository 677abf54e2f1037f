package lifecycle

import (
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

// verdict is what a dream made of one memory. into is the key of the one that replaces it.
type verdict struct {
	reason Reason
	into   string
}

// consolidation is what a dream at one time sets aside, and what feedback has retracted.
type consolidation struct {
	verdicts map[memory.Key]verdict
	// hidden and retracted hold the keys of units of recall: those that are archived, and the events that
	// are retracted.
	hidden, retracted map[string]bool
}

// lastDream is the time of the last dream, or the Unix epoch if there has been none. A scheduled dream
// falls due by the time of the newest evidence, not by the clock, so that it needs no event of its own and
// a replay agrees.
func (m *Memory) lastDream() time.Time {
	dreams := m.byType[event.TypeDream]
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
	for _, e := range slices.Backward(m.byType[event.TypeDream]) {
		if days := e.Data.(*event.Dream).EveryDays; days != nil {
			return e.Time, *days
		}
	}
	return time.Time{}, 0
}

// bearsOnDream reports whether an output can change what a dream at a time archives.
func bearsOnDream(output memory.Output, dreamAt time.Time) bool {
	if entity, ok := output.(*event.Entity); ok {
		return entity.RadiusM > 0 // Names of places are part of what scenes say.
	}
	return oldEnough(output, dreamAt)
}

// oldEnough reports whether a dream at a time may archive an output.
func oldEnough(output memory.Output, at time.Time) bool {
	head := memory.HeadOf(output)
	return head.Class != memory.Day && !head.End.IsZero() && !head.End.After(at.Add(-freshFor))
}

func unitKey(key memory.Key) string { return rank.OutputKeys(key)[0] }

// consolidate works out what a dream at a time archives, and why.
func (m *Memory) consolidate(at time.Time) *consolidation {
	a := &consolidation{verdicts: map[memory.Key]verdict{}, hidden: map[string]bool{}, retracted: m.retracted()}
	if at.Unix() == 0 {
		return a
	}

	outputs := slices.DeleteFunc(m.Outputs(), func(output memory.Output) bool { return !oldEnough(output, at) })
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

// wholes finds the scenes that are fragments: brief, or the only one of their episode. It gives the key of
// that episode, by the scene's id.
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
	for _, ref := range m.RetractedEvents() {
		keys[rank.EventKey(ref)] = true
	}
	return keys
}
