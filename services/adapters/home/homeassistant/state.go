// Package homeassistant reads Home Assistant's states: live, and from its history as CSV or JSON.
package homeassistant

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/units"
)

// State is an entity's state, and what is known about the entity.
type State struct {
	Entity, State string
	Attributes    gjson.Result
	// Changed is when the state last changed, and Updated when it or an attribute did.
	Changed, Updated time.Time

	// Room and Person come from Home Assistant's registries, which a file does not have.
	Room, Person string
}

// ParseState reads a state object, in the full form or the compressed one (s, a, lc, lu). The
// compressed and minimal forms do not name their entity; the caller then sets it.
func ParseState(out *adapters.Emitter, v gjson.Result) State {
	state := scan.First(v, "state", "s")
	if !state.Exists() {
		out.Fail("state: %w", scan.ErrMissing)
	}
	return State{
		Entity: v.Get("entity_id").String(), State: state.String(), Attributes: scan.First(v, "attributes", "a"),
		Changed: out.Time("last_changed", scan.First(v, "last_changed", "lc", "last_updated", "lu").String()),
		Updated: out.Time("last_updated", scan.First(v, "last_updated", "lu", "last_changed", "lc").String()),
	}
}

// Emit maps the state: a zone to location.zone, and anything else to sensor.state, with a fix if
// it is a GPS tracker. A state that is seen again, live or in a file, has the same id.
func (s State) Emit(out *adapters.Emitter) {
	domain, object, _ := strings.Cut(s.Entity, ".")
	if object == "" {
		out.Fail("entity_id: %s is not an entity's id", scan.Quote(s.Entity))
		return
	}
	source := out.Source("home", "home-assistant")
	located := s.attribute("latitude") != "" && s.attribute("longitude") != ""

	if domain == "zone" && located {
		out.Add(source, s.Updated, &event.LocationZone{
			Place: cmp.Or(s.attribute("friendly_name"), object), RadiusM: s.number(out, "radius"),
			Lat: s.number(out, "latitude"), Lon: s.number(out, "longitude"),
		})
		return
	}

	data := &event.SensorState{
		Entity: s.Entity, State: s.State, Room: s.Room,
		Name: s.attribute("friendly_name"), Kind: s.attribute("device_class"), Unit: s.attribute("unit_of_measurement"),
	}
	identity := s.State
	if v, err := strconv.ParseFloat(s.State, 64); err == nil {
		identity = strconv.FormatFloat(v, 'g', -1, 64) // A spreadsheet saves 21.0 as 21.
		if metric, unit := units.Metric(v, data.Unit); unit != data.Unit {
			data.State, data.Unit = strconv.FormatFloat(metric, 'f', -1, 64), unit
		}
	}
	out.Observe(adapters.Observation{Source: source, Time: s.Changed, Data: data, Person: s.Person, Identity: "=" + identity})

	// A router's tracker, and a person, only repeat the position of a zone or of a phone.
	if domain == "device_tracker" && located && cmp.Or(s.attribute("source_type"), "gps") == "gps" {
		fix := &event.LocationFix{Lat: s.number(out, "latitude"), Lon: s.number(out, "longitude")}
		if accuracy := out.Optional("gps_accuracy", s.attribute("gps_accuracy")); accuracy != nil && *accuracy > 0 {
			fix.AccuracyM = accuracy
		}
		out.Observe(adapters.Observation{Source: "phone/" + adapters.Handle(object), Time: s.Updated, Data: fix, Person: s.Person})
	}
}

func (s State) attribute(name string) string { return s.Attributes.Get(name).String() }

func (s State) number(out *adapters.Emitter, name string) float64 {
	return out.Number(name, s.attribute(name))
}
