package derive

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	// An event that is later than keep makes its household read ClickHouse. It shrinks as memory fills.
	maxKeep, minKeep = 26 * time.Hour, 30 * time.Minute
	// idleAfter is how long a silent household stays in memory.
	idleAfter = 6 * time.Hour
)

var (
	loads = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_derive_loads_total", Help: "Reads of a household's past from ClickHouse.",
	})
	faults = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_derive_faults_total", Help: "Faults in the rules that stopped a household's memory.",
	})
	held = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "weft_derive_held_events", Help: "Recent events held in memory.",
	}, []string{"partition"})
)

// keepHouse holds the partition to its share of memory.
func (p *partition) keepHouse(ctx context.Context) {
	gauge := held.WithLabelValues(strconv.Itoa(p.n))
	defer gauge.Set(0)
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			gauge.Set(float64(p.shed(p.MaxEvents / p.Projector.Log.Partitions())))
		}
	}
}

// shed first keeps less of each household, and only past the budget lets go of the least recently
// used. It returns the events still held.
func (p *partition) shed(budget int) (size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var idle []*household
	for name, h := range p.households {
		switch {
		case p.busy[h]:
			size += h.counted
		case h.engine == nil || time.Since(h.usedAt) > idleAfter:
			delete(p.households, name)
		default:
			idle, size = append(idle, h), size+h.counted
		}
	}
	// Households trim only now and then. So keep follows the size, from a third of the budget on:
	// lowering it until the size fell would overshoot.
	room := min(max(1.5*(1-float64(size)/float64(budget)), 0), 1)
	if p.keep = minKeep + time.Duration(room*float64(maxKeep-minKeep)); size <= budget {
		return size
	}

	slices.SortFunc(idle, func(a, b *household) int { return a.usedAt.Compare(b.usedAt) })
	for _, h := range idle {
		if size > budget {
			h.trim(minKeep)
			size, h.counted = size+h.size-h.counted, h.size
		}
	}
	for _, h := range idle {
		if size > budget {
			size -= h.counted
			delete(p.households, h.name)
		}
	}
	return size
}
