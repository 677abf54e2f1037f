package derive

import (
	"context"
	"slices"
	"strconv"
	"time"
)

const (
	// A household keeps between minKeep and maxKeep of recent evidence: the fuller memory is, the
	// less. An event that is later than that makes it read ClickHouse.
	maxKeep, minKeep = 26 * time.Hour, 30 * time.Minute
	// evictAfter is how long a silent household stays in memory.
	evictAfter = 6 * time.Hour
)

// runEviction holds the partition to its share of MaxEvents, until ctx ends.
func (p *partition) runEviction(ctx context.Context) {
	budget := p.MaxEvents / p.Log.Partitions()
	gauge := heldEvents.WithLabelValues(strconv.Itoa(p.number))
	defer gauge.Set(0)
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			gauge.Set(float64(p.evict(budget)))
		}
	}
}

// evict frees memory, and returns the events still held. Past the budget it first trims idle
// households, least recently used first, and only then evicts them. A busy one counts, but stays.
func (p *partition) evict(budget int) (size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var candidates []*household
	for name, h := range p.households {
		switch {
		case h.state != idle:
			size += h.reportedSize
		case h.engine == nil || time.Since(h.usedAt) > evictAfter:
			delete(p.households, name)
		default:
			size += h.reportedSize
			candidates = append(candidates, h)
		}
	}
	p.keep = keepAt(size, budget)
	if size <= budget {
		return size
	}

	slices.SortFunc(candidates, func(a, b *household) int { return a.usedAt.Compare(b.usedAt) })
	for _, h := range candidates {
		if size > budget {
			h.trim(minKeep)
			size += h.size - h.reportedSize
			h.reportedSize = h.size
		}
	}
	for _, h := range candidates {
		if size > budget {
			size -= h.reportedSize
			delete(p.households, h.name)
		}
	}
	return size
}

// keepAt falls evenly from maxKeep, at a third of the budget, to minKeep at all of it. It is computed
// from the size, and not adjusted by feedback, because trims lag and feedback would overshoot.
func keepAt(size, budget int) time.Duration {
	room := min(max(1.5*(1-float64(size)/float64(budget)), 0), 1)
	return minKeep + time.Duration(room*float64(maxKeep-minKeep))
}
