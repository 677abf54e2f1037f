package eventlog

import "sync"

// cache holds values by record sequence, and drops the oldest when it is over its budget.
type cache[V any] struct {
	mu     sync.Mutex
	budget int
	used   int
	values map[uint64]V
	order  []cached
}

type cached struct {
	seq   uint64
	bytes int
}

func newCache[V any](budget int) *cache[V] {
	return &cache[V]{budget: budget, values: map[uint64]V{}}
}

func (c *cache[V]) get(seq uint64) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.values[seq]
	return v, ok
}

func (c *cache[V]) put(seq uint64, v V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.values[seq]; !ok {
		c.order = append(c.order, cached{seq, bytes})
		c.used += bytes
	}
	c.values[seq] = v
	for c.used > c.budget {
		delete(c.values, c.order[0].seq)
		c.used -= c.order[0].bytes
		c.order = c.order[1:]
	}
}

func (c *cache[V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.values)
	c.order, c.used = nil, 0
}
