package api

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/query"
)

// defaultStates is above defaultLimit, since one car has over a hundred signals.
const defaultStates = 1000

var (
	statesQuery = listQuery("at", "history", "source", "type", "entity", "name", "kind", "room")
	stateTypes  = []string{event.TypeSensorState, event.TypeVehicleSignal, event.TypeHealthSample, event.TypeLocationFix}
)

func (a *API) getStates(r *request) (any, error) {
	limit, cursor, in := r.limit(defaultStates), r.cursor(), r.overlap()
	history := r.flag("history") || r.query.Get("from") != "" || r.query.Get("to") != ""
	filter := r.stateFilter()
	if history && !filter.At.IsZero() {
		r.wrong("at", "cannot be given with history; use from and to")
	}
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}

	var states []event.State
	switch {
	case !history:
		states, err = s.States(r.ctx, filter)
	case in == nil:
		states, err = s.StateHistory(r.ctx, filter, memory.Always)
	default:
		states, err = s.StateHistory(r.ctx, filter, *in)
	}
	if err != nil {
		return nil, err
	}

	keyOf := func(s event.State) string {
		key := strings.Join([]string{s.Source, s.Entity, s.Person}, " ")
		if history {
			key += " " + s.Since.String()
		}
		return key
	}
	items, next := pageOf(states, keyOf, cursor, limit)
	return Page[event.State]{Items: items, Next: next, Position: s.Position}, nil
}

func (r *request) stateFilter() query.StateFilter {
	f := query.StateFilter{
		Viewer: r.viewer(), At: r.time("at"), Types: r.list("type"), Entities: r.query["entity"], Source: r.query.Get("source"),
		Name: r.query.Get("name"), Person: r.handle("person"), Kind: r.query.Get("kind"), Room: r.query.Get("room"),
	}
	for _, name := range f.Types {
		if !slices.Contains(stateTypes, name) && !event.IsCustom(name) {
			r.wrong("type", "%.80q is not one of %s, or a type of your own", name, strings.Join(stateTypes, ", "))
		}
	}
	if family, _, _ := strings.Cut(f.Source, "/"); f.Source != "" && !slices.Contains(event.Families, family) {
		r.wrong("source", "%.80q is not FAMILY or FAMILY/DEVICE; the families are %s", f.Source, strings.Join(event.Families, ", "))
	}
	if len(f.Entities) > maxFilterValues {
		r.wrong("entity", "is given over %d times", maxFilterValues)
	}
	return f
}
