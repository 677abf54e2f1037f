// Package lru is a cache that is bounded by the total cost of its values, and evicts the least
// recently used.
package lru

import (
	"container/list"
	"iter"
	"sync"
)

// Cache is safe for concurrent use. It always keeps the value that was put last, whatever its cost.
type Cache[K comparable, V any] struct {
	budget int

	mu      sync.Mutex
	cost    int
	entries map[K]*list.Element
	order   list.List // Of *entry, the least recently used first.
}

type entry[K comparable, V any] struct {
	key   K
	value V
	cost  int
}

// New makes a cache. The budget is in the unit of the costs that Put is given.
func New[K comparable, V any](budget int) *Cache[K, V] {
	return &Cache[K, V]{budget: budget, entries: map[K]*list.Element{}}
}

// Get finds a value, and counts that as a use.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.entries[key]; element != nil {
		c.order.MoveToBack(element)
	}
	return c.peekLocked(key)
}

// Peek is Get without the use. A cache that is only peeked at evicts its oldest values.
func (c *Cache[K, V]) Peek(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.peekLocked(key)
}

func (c *Cache[K, V]) peekLocked(key K) (value V, ok bool) {
	element := c.entries[key]
	if element == nil {
		return value, false
	}
	return element.Value.(*entry[K, V]).value, true
}

// Put adds or replaces a value, and evicts others until the cache is within its budget.
func (c *Cache[K, V]) Put(key K, value V, cost int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.entries[key]; old != nil {
		c.removeLocked(old)
	}
	c.entries[key] = c.order.PushBack(&entry[K, V]{key, value, cost})
	c.cost += cost
	for c.cost > c.budget && c.order.Len() > 1 {
		c.removeLocked(c.order.Front())
	}
}

func (c *Cache[K, V]) removeLocked(element *list.Element) {
	e := c.order.Remove(element).(*entry[K, V])
	delete(c.entries, e.key)
	c.cost -= e.cost
}

// DeleteFunc removes the values whose keys match.
func (c *Cache[K, V]) DeleteFunc(matches func(K) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, element := range c.entries {
		if matches(key) {
			c.removeLocked(element)
		}
	}
}

// Clear removes every value.
func (c *Cache[K, V]) Clear() { c.DeleteFunc(func(K) bool { return true }) }

// Cost is the total of the values that are held.
func (c *Cache[K, V]) Cost() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cost
}

// Values yields the values, the least recently used first. The cache is locked meanwhile.
func (c *Cache[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for element := c.order.Front(); element != nil; element = element.Next() {
			if !yield(element.Value.(*entry[K, V]).value) {
				return
			}
		}
	}
}
