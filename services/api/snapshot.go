package api

import (
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// parseAsOf reads a position or a time of arrival. The empty string is the present.
func parseAsOf(value string) (asOf query.AsOf, ok bool) {
	if arrival, isTime := parseTime(value); isTime {
		return query.AsOf{Arrival: &arrival}, true
	}
	if position, err := event.ParsePosition(value); err == nil {
		return query.AsOf{Position: &position}, true
	}
	return query.AsOf{}, value == ""
}

func (r *request) asOf() query.AsOf {
	value := r.query.Get("as_of")
	asOf, ok := parseAsOf(value)
	if !ok {
		r.wrong("as_of", "%q is neither a position nor a time", value)
	}
	return asOf
}

// snapshot begins a read. Call it after reading the parameters, since it reports the first wrong one.
func (a *API) snapshot(r *request) (query.Snapshot, error) {
	asOf := r.asOf()
	if r.err != nil {
		return query.Snapshot{}, r.err
	}
	s, err := a.Reader.Snapshot(r.ctx, r.household, asOf)
	if err == nil {
		r.checkWhole = s.CheckWhole
	}
	return s, err
}

// readMemory reads something from the viewer's memory, and returns the position that it is of.
func readMemory[T any](a *API, r *request, read func(*lifecycle.Memory) T) (result T, position event.Position, err error) {
	viewer := r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return result, 0, err
	}
	err = s.Read(r.ctx, viewer, func(m *lifecycle.Memory) { result = read(m) })
	return result, s.Position, err
}

// listMemory replies with a whole list from the viewer's memory.
func listMemory[T any](a *API, r *request, read func(*lifecycle.Memory) []T) (any, error) {
	list, position, err := readMemory(a, r, read)
	return Page[T]{Items: append([]T{}, list...), Position: position}, err
}
