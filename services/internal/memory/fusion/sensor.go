package fusion

import (
	"cmp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// spot is where in a home something happens and, if that is known, what.
type spot struct{ room, activity string }

// doorway is every way in and out of the home.
var doorway = spot{hall, passing}

// sensor is what a sensor's or beacon's description says of it.
type sensor struct {
	spot
	role   role
	name   string
	washes bool
}

func describeSensor(d *event.SensorState) sensor {
	label := d.Name
	if label == "" {
		_, object, found := strings.Cut(d.Entity, ".")
		if !found {
			object = d.Entity
		}
		label = strings.ReplaceAll(object, "_", " ")
	}
	words, id := readName(label), readName(d.Entity)
	words.room, words.use = cmp.Or(words.room, id.room), cmp.Or(words.use, id.use)
	words.role = max(words.role, id.role, readName(d.Kind).role)
	if d.Kind == "light" { // Home Assistant's class for a light level.
		words.role = roleAmbient
	}
	if d.Room != "" {
		words.room = ownRoom(d.Room)
	}
	return describe(label, words)
}

// ownRoom keeps a household's own name for a room, because it may have two bedrooms.
func ownRoom(room string) string { return strings.ReplaceAll(text.Fold(name(room)), "_", " ") }

// roomKind is the sort of room that a name means, or the name itself.
func roomKind(room string) string { return cmp.Or(readName(room).room, room) }

func describeBeacon(object string) sensor { return describe(object, readName(object)) }

func describe(label string, words term) sensor {
	sn := sensor{spot: spot{room: words.room}, role: words.role, name: label}
	kind := roomKind(sn.room)
	if u := words.use; u != nil {
		if sn.room == "" || kind == hall && words.role == roleDoor && u.room == bathroom {
			sn.room, kind = u.room, u.room
		}
		// A bedside lamp is not the bed, and a closet in the hall is not a wardrobe.
		misplaced := u.room == bedroom && kind != bedroom || u.activity == medicine && kind == bathroom
		if sn.role != roleLight && !misplaced {
			sn.activity = u.activity
		}
	}

	switch {
	case sn.role == roleDoor && sn.activity == "" && kind == hall:
		sn.activity = passing
	case sn.role == roleDoor && kind == bathroom:
		sn.activity = ""
	case sn.role == roleDoor && sn.activity != "":
		sn.role = roleThing // A fridge's door.
	case sn.activity == washing, sn.role == roleWater && sn.activity == "" && kind == bathroom:
		// Washing goes with whatever else is done in a bathroom, and names a scene only on its own.
		sn.activity, sn.washes = "", true
	}
	if sn.activity == passing {
		sn.spot = doorway
	}
	return sn
}

// sensing is what a state means.
type sensing uint8

const (
	senseNothing sensing = iota // A measurement, or no reading.
	senseStart
	senseStop
)

func sensingOf(state string) sensing {
	if state == "" || state[0] == '-' || state[0] == '.' || '0' <= state[0] && state[0] <= '9' && len(state) > 1 {
		return senseNothing
	}
	switch strings.ToLower(state) {
	case "unavailable", "unknown", "none", "2", "3", "4", "5", "6", "7", "8", "9":
		return senseNothing
	case "off", "closed", "close", "clear", "idle", "standby", "paused", "locked", "false", "0", "absent", "finished", "关":
		return senseStop
	}
	return senseStart
}

// homeRoom is the room whose track a state belongs to, if it says anything about people.
func homeRoom(d *event.SensorState) (room string, ok bool) {
	// A bare 0 or 1 is a switch only where the sensor's class says so.
	if d.Unit != "" || sensingOf(d.State) == senseNothing || d.Kind == "" && (d.State == "0" || d.State == "1") {
		return "", false
	}
	sn := describeSensor(d)
	return sn.room, sn.role != roleAmbient
}

// sensors remembers descriptions while a block is read, since a room has few sensors.
type sensors []knownSensor

type knownSensor struct {
	state *event.SensorState
	sensor
}

func (known *sensors) describe(d *event.SensorState) sensor {
	const most = 64
	for i := range *known {
		if k := &(*known)[i]; k.state.Entity == d.Entity && k.state.Name == d.Name && k.state.Kind == d.Kind {
			return k.sensor
		}
	}
	sn := describeSensor(d)
	if len(*known) < most {
		*known = append(*known, knownSensor{d, sn})
	}
	return sn
}
