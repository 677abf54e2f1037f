package homeassistant

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
)

// domains are those whose entities observe the home or its people.
var domains = strings.Fields(`alarm_control_panel binary_sensor climate cover device_tracker event fan humidifier
	input_boolean input_select lawn_mower light lock media_player person sensor switch vacuum valve water_heater zone`)

// Home maps the replies and events of the WebSocket API, with what it has learnt of rooms and people.
type Home struct {
	// Include lists patterns of entity ids. Without any, it takes the usual domains, except for
	// settings and diagnostics. Exclude applies after that.
	Include, Exclude []string
	// Handles gives the handle of a person entity, where that is not the entity's own name.
	Handles map[string]string

	entities map[string]entity
	name     string // Of the zone that a state calls "home".
}

type entity struct {
	room, person string
	incidental   bool
}

// Learn reads the lists of the three registries, and of all states.
func (h *Home) Learn(areas, devices, entities, states gjson.Result) {
	areaNames, deviceAreas := map[string]string{}, map[string]string{}
	for _, area := range areas.Array() {
		areaNames[area.Get("area_id").Str] = area.Get("name").Str
	}
	for _, device := range devices.Array() {
		deviceAreas[device.Get("id").Str] = device.Get("area_id").Str
	}
	h.entities = map[string]entity{}
	for _, e := range entities.Array() {
		if e.Get("disabled_by").Str == "" {
			area := cmp.Or(e.Get("area_id").Str, deviceAreas[e.Get("device_id").Str])
			h.entities[e.Get("entity_id").Str] = entity{room: areaNames[area], incidental: e.Get("entity_category").Str != ""}
		}
	}
	for _, state := range states.Array() {
		h.notice(state)
	}
}

// notice keeps what a state says about other entities.
func (h *Home) notice(state gjson.Result) {
	id := state.Get("entity_id").Str
	if _, registered := h.entities[id]; !registered {
		h.entities[id] = entity{}
	}
	if id == "zone.home" {
		h.name = state.Get("attributes.friendly_name").Str
	}
	if name, ok := strings.CutPrefix(id, "person."); ok {
		for _, owned := range append(state.Get("attributes.device_trackers").Array(), state.Get("entity_id")) {
			e := h.entities[owned.Str]
			e.person = cmp.Or(h.Handles[id], h.Handles[name], adapters.Handle(name))
			h.entities[owned.Str] = e
		}
	}
}

func (h *Home) wants(id string) bool {
	matches := func(pattern string) bool {
		ok, _ := path.Match(pattern, id)
		return ok
	}
	domain, _, _ := strings.Cut(id, ".")
	usual := len(h.Include) == 0 && slices.Contains(domains, domain) && !h.entities[id].incidental
	return (usual || slices.ContainsFunc(h.Include, matches)) && !slices.ContainsFunc(h.Exclude, matches)
}

// Entities lists those that it maps, in order.
func (h *Home) Entities() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.entities)), func(id string) bool { return !h.wants(id) })
}

// Change maps a state that follows another. Before is null for a new entity, and for the states
// that are read on connecting. Learn must have been called.
func (h *Home) Change(out *adapters.Emitter, before, after gjson.Result) {
	if after.IsObject() {
		h.notice(after)
		h.emit(out, after.Get("entity_id").Str, before, after)
	}
}

// History maps the reply to history/history_during_period. The state that held at the start is
// dated at the start, and only says what the next one follows.
func (h *Home) History(out *adapters.Emitter, reply gjson.Result, start time.Time) {
	for id, rows := range reply.ForEach {
		var before gjson.Result
		for _, row := range rows.Array() {
			if row.Get("lu").Num > float64(start.UnixMicro())/1e6 {
				h.emit(out, id.Str, before, row)
			}
			before = row
		}
	}
}

func (h *Home) emit(out *adapters.Emitter, id string, before, after gjson.Result) {
	if !h.wants(id) {
		return
	}
	out.Next()
	s, old := ParseState(out, after), State{}
	if before.IsObject() {
		old = ParseState(out, before)
	}
	// History has digits that a live state does not, and both must give the same event.
	s.Changed, s.Updated = s.Changed.Round(time.Microsecond), s.Updated.Round(time.Microsecond)
	s.Entity = id
	s.Room = h.entities[id].room
	s.Person = h.entities[id].person
	differs := func(name string) bool { return s.attribute(name) != old.attribute(name) }
	moved := differs("latitude") || differs("longitude")

	domain, _, _ := strings.Cut(id, ".")
	switch {
	case domain == "zone": // Its state only counts the people in it.
		if moved || differs("radius") || differs("friendly_name") {
			s.Emit(out)
		}
	case s.State != old.State, domain == "device_tracker" && moved:
		s.Emit(out)
	}
	if domain == "person" {
		h.person(out, s, old)
	}
}

// person gives a person's name when it is new, and their passing from one zone to another.
func (h *Home) person(out *adapters.Emitter, s, old State) {
	observe := func(t time.Time, data event.Payload) {
		out.Observe(adapters.Observation{Source: out.Source("home", "home-assistant"), Time: t, Data: data, Person: s.Person})
	}
	if name := s.attribute("friendly_name"); name != "" && name != old.attribute("friendly_name") {
		observe(s.Changed, &event.ContactCard{Name: name, Person: s.Person})
	}
	// Coming back from unknown, as after a restart, is not an arrival.
	unknown := []string{"", "unknown", "unavailable"}
	if s.State == old.State || slices.Contains(unknown, s.State) || slices.Contains(unknown, old.State) {
		return
	}
	for _, step := range []event.LocationTransition{{Place: old.State, Direction: "leave"}, {Place: s.State, Direction: "enter"}} {
		if step.Place == "home" {
			step.Place = cmp.Or(h.name, "Home")
		}
		if step.Place != "not_home" {
			observe(s.Changed, &step)
		}
	}
}
