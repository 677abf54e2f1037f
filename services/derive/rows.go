package derive

import (
	"maps"
	"slices"
	"sync"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

// rowBuffer keeps only the latest form of each item, so that a busy scene is written once per
// flush, and an outage of ClickHouse fills it slowly.
type rowBuffer struct {
	poke func()

	mu               sync.Mutex
	waiting, writing rowSet
}

type rowSet struct {
	rows       map[rowKey]store.Row
	households map[string]bool
}

type rowKey struct {
	household, viewer string
	memory.Key
}

func (s *rowSet) add(row store.Row) {
	if s.rows == nil {
		s.rows, s.households = map[rowKey]store.Row{}, map[string]bool{}
	}
	// After a takeover or a failed write, a row may meet a later form of itself.
	if key := (rowKey{row.Household, row.Viewer, row.Key}); row.Version >= s.rows[key].Version {
		s.rows[key], s.households[row.Household] = row, true
	}
}

// add takes all of one step's rows. A flush has either all of them or none.
func (b *rowBuffer) add(rows []store.Row) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, row := range rows {
		b.waiting.add(row)
	}
	if len(b.waiting.rows) >= maxBufferedRows/4 {
		b.poke()
	}
}

func (b *rowBuffer) hasRoom() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting.rows)+len(b.writing.rows) < maxBufferedRows
}

// holds reports whether any of the household's rows have yet to reach the store.
func (b *rowBuffer) holds(household string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.waiting.households[household] || b.writing.households[household]
}

// rowsOf returns the household's rows that have yet to reach the store.
func (b *rowBuffer) rowsOf(household string) []store.Row {
	b.mu.Lock()
	defer b.mu.Unlock()
	var rows []store.Row
	for _, set := range []rowSet{b.writing, b.waiting} {
		if !set.households[household] {
			continue
		}
		for key, row := range set.rows {
			if key.household == household {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// flush hands the rows to write, and keeps them if it fails. Calls must not overlap.
func (b *rowBuffer) flush(write func([]store.Row) error) (err error) {
	b.mu.Lock()
	b.waiting, b.writing = rowSet{}, b.waiting
	b.mu.Unlock()
	if len(b.writing.rows) > 0 {
		err = write(slices.AppendSeq(make([]store.Row, 0, len(b.writing.rows)), maps.Values(b.writing.rows)))
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		for _, row := range b.waiting.rows {
			b.writing.add(row)
		}
		b.waiting = b.writing
	}
	b.writing = rowSet{}
	return err
}
