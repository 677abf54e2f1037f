package main

import "github.com/weftlog/weft/pkg/event"

// ownDescriptions has the parameters that mean something else on one route than on the others.
var ownDescriptions = map[string]map[string]string{
	"GET states": {
		"at":      "The states at this time, by when their events happened, in place of the latest. It cannot be given with history, from or to.",
		"history": "List every value that the states had, each for as long as it held, oldest first. At most 20 states may match, and cars' locations are left out.",
		"from":    "List the values that held from this time on, as history does: an RFC 3339 time, or a date as midnight in tz, which is UTC by default.",
		"to":      "List the values that began before this time, as history does. One that still held then has no until.",
		"entity":  "Only this sensor's entity, VSS path or metric, exactly. Repeat the parameter for several, up to 100. A car's place is " + event.CarLocation + ".",
		"name":    "Only the states that have this entity or, failing that, this name or, failing that, all these words in their name, entity, room, kind or source.",
		"source":  "Only this device, such as car/ev, or this family, such as car.",
		"type":    "Only the states that events of these types report, separated by commas: sensor.state, vehicle.signal, health.sample or location.fix.",
		"kind":    "Only the sensors of this one kind, such as door.",
		"person":  "Only the states whose latest event is this person's. For an owner, it is also the default viewer.",
		"limit":   "The most items in a page, from 1 to 10000; by default 1000.",
	},
	"GET stream": {"after": "The id of the last message that was handled, or start for all of memory first. The header Last-Event-ID wins. With neither, only what happens next is sent."},
	"GET now":    {"person": "Only this person, and every car. For an owner, it is also the default viewer."},
}

// fieldDescriptions has the fields that need no comment in Go, or share their neighbour's, by type and key.
var fieldDescriptions = map[string]map[string]string{
	"Car":         {"seen": "When it was last known to be at its place."},
	"Coverage":    {"to": "The last local date that was covered.", "days_seen": "On how many of the days something was recording what was asked for."},
	"DateRange":   {"from": "The first local date.", "to": "The last local date, which is included."},
	"QueryGroup":  {"value": "What the op gives for this group alone.", "count": "How many rows it has."},
	"QueryResult": {"covered": "The dates and devices that it rests on.", "position": "The last position in the log that it reflects."},
	"QueryRow": {
		"start": "When it began, with the local offset.", "end": "When it ended. A moment ends as it begins.",
		"people": "The handles of those whose row it is.", "with": "Their company, or the other end of a call or message.",
		"place": "The name of where it happened, or where a trip ended.", "summary": "It in words, which may quote recorded text.",
	},
	"State": {
		"source": "The device that reports it.", "room": "A sensor's room.",
		"unit": "The unit of its value; empty if it has none.", "seen": "When it last reported this value.",
	},
}
