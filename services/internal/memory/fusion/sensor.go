package fusion

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// StandbyW is the most power that an appliance draws while it is not in use.
const StandbyW = 25

// spot is where in a home something happens and, if that is known, what.
type spot struct{ room, activity string }

// doorway is every way in and out of the home.
var doorway = spot{hall, passing}

// sensor is what a sensor's or beacon's description says of it.
type sensor struct {
	spot
	role role
	name string
	// hint is an activity that goes with whatever else is done in the room, and names a scene only
	// on its own: washing, or sitting on the sofa.
	hint string
	// alwaysOn says that it draws power whether or not anyone uses it.
	alwaysOn bool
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
	words.alwaysOn = words.alwaysOn || id.alwaysOn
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
	sn := sensor{spot: spot{room: words.room}, role: words.role, name: label, alwaysOn: words.alwaysOn}
	kind := roomKind(sn.room)
	if u := words.use; u != nil {
		if sn.room == "" || kind == hall && words.role == roleDoor && u.room == bathroom {
			sn.room, kind = u.room, u.room
		}
		// A bedside lamp is not the bed, and a closet in the hall is not a wardrobe.
		misplaced := u.room == bedroom && kind != bedroom || u.activity == cooking && (kind == bathroom || kind == bedroom || kind == hall) ||
			u.activity == medicine && kind == bathroom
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
	case sn.role == roleWater && sn.activity == "" && kind == bathroom:
		sn.hint = washing
	case sn.activity == washing, sn.activity == relaxing:
		sn.activity, sn.hint = "", sn.activity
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

// isPower reports whether a sensor measures watts. An export of history has only its id to say so.
func isPower(d *event.SensorState) bool {
	return d.Unit == "W" || d.Unit == "" && strings.HasPrefix(d.Entity, "sensor.") && strings.HasSuffix(d.Entity, "_power")
}

func sensingOf(d *event.SensorState) sensing {
	if d.State == "" {
		return senseNothing
	}
	if c := d.State[0]; c == '-' || c == '.' || '0' <= c && c <= '9' {
		value, err := strconv.ParseFloat(d.State, 64)
		switch {
		case err != nil:
			return senseNothing
		case isPower(d) && value > StandbyW, d.Unit == "" && d.Kind != "" && value == 1:
			return senseStart
		case isPower(d), d.Unit == "" && d.Kind != "" && value == 0:
			return senseStop
		}
		return senseNothing
	}

	switch strings.ToLower(d.State) {
	case "unavailable", "unknown", "none":
		return senseNothing
	case "off", "closed", "close", "clear", "idle", "standby", "paused", "locked", "false", "absent", "finished", "关":
		return senseStop
	}
	return senseStart
}

// homeRoom is the room whose track a state belongs to, if it says anything about people.
func homeRoom(d *event.SensorState) (room string, ok bool) {
	sensed := sensingOf(d)
	// An idle appliance reports its power all day.
	if sensed == senseNothing || d.Unit != "" && !isPower(d) || isPower(d) && sensed == senseStop {
		return "", false
	}
	sn := describeSensor(d)
	if isPower(d) && (sn.activity == "" || sn.alwaysOn) {
		return "", false
	}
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
