// Package zigbee2mqtt maps the device states that Zigbee2MQTT publishes.
package zigbee2mqtt

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
)

// reading is a property's Home Assistant device class, and its unit.
type reading struct{ kind, unit string }

// readings are the properties that observe the home. The rest are settings and diagnostics.
var readings = map[string]reading{
	"occupancy": {kind: "occupancy"}, "presence": {kind: "presence"}, "contact": {kind: "door"},
	"vibration": {kind: "vibration"}, "water_leak": {kind: "moisture"}, "smoke": {kind: "smoke"},
	"gas": {kind: "gas"}, "carbon_monoxide": {kind: "carbon_monoxide"}, "state": {}, "action": {},
	"temperature": {"temperature", "°C"}, "local_temperature": {"temperature", "°C"}, "humidity": {"humidity", "%"},
	"pressure": {"atmospheric_pressure", "hPa"}, "illuminance": {"illuminance", "lx"}, "illuminance_lux": {"illuminance", "lx"},
	"co2": {"carbon_dioxide", "ppm"}, "pm25": {"pm25", "µg/m³"}, "power": {"power", "W"}, "energy": {"energy", "kWh"},
}

// Mapping reads the topics below the base topic. A device's topic is its friendly name, and a
// name such as kitchen/door gives its room.
type Mapping struct{ latest adapters.Latest }

// Map implements adapters.Mapping.
func (z *Mapping) Map(m adapters.Message, out *adapters.Emitter) {
	levels := strings.Split(m.Topic, "/")
	command := func(level string) bool { return level == "set" || level == "get" || level == "availability" }
	if levels[0] == "bridge" || slices.ContainsFunc(levels[1:], command) || len(m.Payload) == 0 {
		return
	}
	if m.Payload[0] != '{' {
		out.Skip("a single attribute: set Zigbee2MQTT's output to json or attribute_and_json")
		return
	}
	state, ok := m.JSON(out)
	if !ok {
		return
	}

	at := m.At
	if seen := state.Get("last_seen").String(); seen != "" {
		at = out.Time("last_seen", seen)
	}
	room := ""
	if len(levels) > 1 {
		room = levels[len(levels)-2]
	}
	state.ForEach(func(key, value gjson.Result) bool {
		property := key.Str
		r, known := lookUp(property)
		// Before version 2, a sensor that has illuminance_lux gives a raw number as illuminance.
		if !known || property == "illuminance" && state.Get("illuminance_lux").Exists() {
			return true
		}
		text, entity := stateOf(property, value), m.Topic+"."+property
		// Every message repeats all that is cached of the device. Only an action is always news.
		if text != "" && !out.Failed() && (z.latest.Changed(entity, text) || property == "action") && !m.Retained {
			out.Add(out.Source("home", "zigbee2mqtt"), at, &event.SensorState{
				Entity: entity, State: text, Name: strings.Join(levels, " "), Room: room, Kind: r.kind, Unit: r.unit,
			})
		}
		return true
	})
}

// lookUp also knows the properties of a device with several switches, such as state_left.
func lookUp(property string) (reading, bool) {
	if endpoint, ok := strings.CutPrefix(property, "state_"); ok && endpoint != "action" {
		property = "state"
	}
	r, ok := readings[property]
	return r, ok
}

// stateOf writes a value as Home Assistant would, or gives "" for one that is not known.
func stateOf(property string, value gjson.Result) string {
	switch {
	case value.IsBool():
		// Contact is true while the door is closed, and a door's state is on while it is open.
		if value.Bool() != (property == "contact") {
			return "on"
		}
		return "off"
	case value.Type == gjson.JSON:
		return ""
	}
	return strings.ToLower(value.String())
}
