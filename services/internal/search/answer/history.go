package answer

import (
	"math"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// filterOf selects a state's own series.
func filterOf(s *event.State) reading.Filter {
	f := reading.Filter{Types: []string{s.Type}, Entities: []string{s.Entity}, Source: s.Source, From: math.MinInt64}
	if s.Type == event.TypeHealthSample {
		f.People = []string{s.Person}
	}
	return f
}

// stateAt is a series' state at an instant, or nil before its first.
func (m *Memory) stateAt(archive reading.Archive, s *event.State, at int64) (*event.State, error) {
	f := filterOf(s)
	f.To = at
	found, err := archive.Series(f)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return m.stateSince(archive, f, found[0])
}

// stateSince is a series' latest state, with the time when it took that value.
func (m *Memory) stateSince(archive reading.Archive, f reading.Filter, series reading.Series) (*event.State, error) {
	found := []reading.Series{series}
	if err := archive.AddSince(f, found); err != nil {
		return nil, err
	}
	return new(m.StateOf(found[0])), nil
}

// History lists the values that a state had between two Unix nanoseconds, both included, each for as long as it
// held. The first may have begun earlier, and the last has no Until.
func (m *Memory) History(archive reading.Archive, s *event.State, from, to int64) ([]event.State, error) {
	var history []event.State
	before, err := m.stateAt(archive, s, max(from, math.MinInt64+1)-1)
	if err != nil {
		return nil, err
	}
	if before != nil {
		history = append(history, *before)
	}
	f := filterOf(s)
	f.From, f.To = from, to
	readings, err := archive.Readings(f)
	if err != nil {
		return nil, err
	}

	clock := m.newReadingClock()
	for _, one := range readings {
		next := *s
		next.Value, next.Unit, next.Person = one.Value(s.Type), one.Unit, one.Person
		next.Evidence, next.Seen = event.Ref{Source: one.Source, ID: one.ID}, clock.local(one)
		next.Since, next.Until = next.Seen, time.Time{}
		n := len(history)
		if n > 0 && history[n-1].Value == next.Value && history[n-1].Unit == next.Unit {
			history[n-1].Seen, history[n-1].Evidence = next.Seen, next.Evidence
			continue
		}
		if n > 0 {
			history[n-1].Until = next.Since
		}
		history = append(history, next)
	}
	return history, nil
}
