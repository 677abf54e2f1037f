package answer

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// weekClocks has the clocks of each week that has been asked about.
type weekClocks struct {
	mu    sync.Mutex
	weeks map[int64]*memory.Clocks
}

// without is a copy that lacks some ranges of weeks, each with both its ends.
func (c *weekClocks) without(ranges [][2]int64) *weekClocks {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := maps.Clone(c.weeks)
	maps.DeleteFunc(kept, func(n int64, _ *memory.Clocks) bool {
		return slices.ContainsFunc(ranges, func(r [2]int64) bool { return r[0] <= n && n <= r[1] })
	})
	return &weekClocks{weeks: kept}
}

// clocksAt tells local time in an instant's week.
func (m *Memory) clocksAt(t time.Time) *memory.Clocks {
	n := weekOf(t)
	m.clocks.mu.Lock()
	defer m.clocks.mu.Unlock()
	if m.clocks.weeks[n] == nil {
		from := time.Unix(n*weekSeconds, 0).Add(-memory.ClockReach)
		var near []*model.Scene
		for began, w := range m.weeks {
			if began <= n+1 && !w.until.Before(from) {
				near = append(near, w.scenes...)
			}
		}
		m.clocks.weeks[n] = memory.NewClocks(m.setting, near...)
	}
	return m.clocks.weeks[n]
}

// Local is an instant on a person's own clock or, if nothing gives that, on the clock that it came with.
func (m *Memory) Local(t time.Time, person string) time.Time {
	if local, known := m.clocksAt(t).Local(t.UTC(), person); known {
		return local
	}
	return model.AtOffset(t, model.Offset(t))
}

// published is an event's time on its own clock or, if that is UTC, on its person's.
func (m *Memory) published(t time.Time, person string) time.Time {
	if model.Offset(t) != 0 {
		return t
	}
	local, _ := m.clocksAt(t).Local(t, person)
	return local
}

// localTime is an event's time on its own clock, or on that of its place or person.
func (m *Memory) localTime(e *model.Evidence) time.Time {
	if model.Offset(e.Time) != 0 {
		return e.Time
	}
	local, _ := m.clocksAt(e.Time).OfEvent(e)
	return local
}
