package lifecycle

import (
	"math"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// RetractedEvents lists the events that feedback has retracted.
func (m *Memory) RetractedEvents() []event.Ref {
	return model.RetractedEvents(m.byType[event.TypeFeedback])
}

// Retracted reports whether feedback has taken an event out of recall.
func (m *Memory) Retracted(ref event.Ref) bool { return m.consolidated().retracted[rank.EventKey(ref)] }

// Archived reports whether a dream has set a derived memory aside.
func (m *Memory) Archived(key memory.Key) bool { return m.consolidated().verdicts[key].reason != "" }

// Counts is how many scenes, episodes, days and facts there are in each state.
type Counts struct {
	Active   int `json:"active"`
	Archived int `json:"archived"`
}

// Counts counts the derived memories.
func (m *Memory) Counts() Counts { return m.counts(m.consolidated()) }

func (m *Memory) counts(a *consolidation) Counts {
	return Counts{len(m.outputs) - m.EntityCount() - len(a.verdicts), len(a.verdicts)}
}

// Status is a derived memory, with its momentum and whether it is archived.
type Status struct {
	rank.Unit
	// Momentum is from 1, for what is fresh, down to 0.
	Momentum float64 `json:"momentum"`
	// Archived is absent while it is active. Into is the key of the memory that stands for it.
	Archived Reason `json:"archived,omitempty"`
	Into     string `json:"into,omitempty"`
}

// Statuses lists every derived memory in time order, with its momentum at a time.
func (m *Memory) Statuses(at time.Time) []Status { return m.statuses(at, m.consolidated()) }

func (m *Memory) statuses(at time.Time, a *consolidation) (all []Status) {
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
