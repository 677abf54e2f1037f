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

// shed first keeps less of each household, and only then lets go of the least recently used.
// It returns the events still held.
func (p *partition) shed(budget int) (size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var resting []*household
	for name, h := range p.households {
		switch {
		case p.busy[h]:
		case h.live == nil || time.Since(h.usedAt) > idleAfter:
			delete(p.households, name)
		default:
			resting, size = append(resting, h), size+h.size
		}
	}
	if size < budget*3/4 {
		p.keep = min(p.keep+p.keep/16, maxKeep)
	}
	if size <= budget {
		return size
	}

	p.keep = max(p.keep*3/4, minKeep)
	slices.SortFunc(resting, func(a, b *household) int { return a.usedAt.Compare(b.usedAt) })
	for _, h := range resting {
		if size <= 2*budget {
			break
		}
		size -= h.size
		if h.trim(minKeep); p.keep > minKeep {
			size += h.size
		} else {
			delete(p.households, h.name)
		}
	}
	return size
}
