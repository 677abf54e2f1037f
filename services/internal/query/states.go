package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/store"
)

// maxHistories is how many states one request may ask the history of.
const maxHistories = 20

// StateFilter selects states. An empty field lets everything through.
type StateFilter struct {
	Viewer string
	// At is the time of the states; zero means the latest that has come.
	At              time.Time
	Types, Entities []string
	// Source is a device or a family, and Name a state's name or some words of it.
	Source, Name       string
	Person, Kind, Room string
}

// States lists the latest state of each sensor, car signal and metric, by source, entity and person.
func (s Snapshot) States(ctx context.Context, f StateFilter) ([]event.State, error) {
	m, archive, err := s.computable(ctx, f.Viewer)
	if err != nil {
		return nil, err
	}
	return f.states(m, archive, true)
}

func (f StateFilter) states(m *answer.Memory, archive reading.Archive, since bool) ([]event.State, error) {
	filter := reading.Filter{Types: f.Types, Entities: f.Entities, Source: f.Source, From: math.MinInt64, To: math.MaxInt64}
	if !f.At.IsZero() {
		filter.To = store.Nanos(f.At)
	}
	all, err := archive.Series(filter)
	if err == nil && since {
		err = archive.AddSince(filter, all)
	}
	if err != nil {
		return nil, err
	}

	states := make([]event.State, len(all))
	for i, series := range all {
		states[i] = m.StateOf(series)
	}
	differs := func(asked, value string) bool { return asked != "" && !strings.EqualFold(asked, value) }
	states = slices.DeleteFunc(states, func(s event.State) bool {
		return differs(f.Person, s.Person) || differs(f.Kind, s.Kind) || differs(f.Room, s.Room)
	})
	if f.Name != "" {
		states = append([]event.State{}, answer.StatesCalled(states, f.Name)...)
	}
	return states, nil
}

// StateHistory lists the values that some states had within a range, each for as long as it held, in order of
// their starts. It leaves out cars' locations, whose history is their trips.
func (s Snapshot) StateHistory(ctx context.Context, f StateFilter, in memory.Interval) ([]event.State, error) {
	f.At = time.Unix(0, in.To)
	m, archive, err := s.computable(ctx, f.Viewer)
	if err != nil {
		return nil, err
	}
	states, err := f.states(m, archive, false)
	if err != nil {
		return nil, err
	}
	states = slices.DeleteFunc(states, func(s event.State) bool { return s.Entity == event.CarLocation })
	if len(states) > maxHistories {
		return nil, problem.Invalid("history: %d states match, and the most is %d; choose some by entity, name, source, kind or room", len(states), maxHistories)
	}
	all := []event.State{}
	for _, state := range states {
		history, err := m.History(archive, &state, in.From, in.To)
		if err == nil && len(all)+len(history) > reading.Max {
			err = reading.ErrTooMany
		}
		if err != nil {
			return nil, refusal(err)
		}
		all = append(all, history...)
	}
	slices.SortStableFunc(all, func(a, b event.State) int { return cmp.Compare(a.Since.UnixNano(), b.Since.UnixNano()) })
	return all, nil
}
