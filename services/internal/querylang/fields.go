// Package querylang explains typed queries to those who write them as JSON, people and models alike. It describes
// their fields, checks their form, and writes their results as lines. Package answer computes them.
package querylang

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// Type is a field's type in JSON Schema. An array is of strings, and an object is another query.
type Type string

// The types of fields.
const (
	String  Type = "string"
	Boolean Type = "boolean"
	Number  Type = "number"
	Integer Type = "integer"
	Array   Type = "array"
	Object  Type = "object"
)

// Field is one of event.Query's.
type Field struct {
	Key  string
	Type Type
	// Choices are the values that it, or each of its elements, may have. Without any it is free.
	Choices     []string
	Description string
}

// Required is the keys that every query has.
var Required = []string{"of", "op"}

// Fields has every field of a query, in the order in which one is best written.
var Fields = []Field{
	{"of", String, event.QuerySubjects, "What the rows are. scenes: trips, visits, workouts, nights. states: one sensor, car signal or other device. metrics: one health metric, or a value whose entity starts with x."},
	{"op", String, event.QueryOps, "least and most pick a row by its measure, first and last by time. any gives true or false."},
	{"kind", String, nil, "Scenes: visit (the default with place), arrival, departure, sleep (nights), nap, trip (any mode), drive, walk, ride (bicycle), " +
		"transit, bus, train, flight, workout (any), run, swim or another sport, charging, appointment, or an activity such as cooking. " +
		"Calls: incoming, outgoing, missed, answered. Messages: sent, received."},
	{"name", String, nil, "States: the entity, or words of the name, such as front door, living room temperature, or a car's battery level, odometer or location. " +
		"Metrics: " + strings.Join(metrics(), ", ") + ". Messages: the app. Scenes: words of an appointment's title."},
	{"measure", String, event.QueryMeasures, "The number to work on. Scenes need it for sum, mean, least, most, above and below. " +
		"duration is in s, distance in m, energy in kcal, heart rates in bpm, speeds in m/s. " +
		"start_time and end_time are the time of day, for the earliest, latest or mean bedtime or arrival. Metrics, states and calls need none."},
	{"state", String, nil, "States: only the times when it had this value, such as open, closed, on or off. count then counts them, and sum adds up their time. " +
		"Nights, with measure duration: the time in the stage light, deep, rem or awake."},
	{"person", String, nil, `A member's handle or name, or "me" for the asker. Without it the whole household counts, so give it for "I" and "my".`},
	{"among", Array, nil, "Several members, in place of person, to compare them with group_by person."},
	{"with", String, nil, "The company, or the other end of a call or message: a member, a contact, or a relation such as mother."},
	{"place", String, nil, "Where it happened, or where a trip ended: a place's name, home, work, or a town, region or country. Not for states."},
	{"origin", String, nil, "Where a trip began, in the same words."},
	{"source", String, nil, "Only this device, such as car/ev, or family, such as wearable."},
	{"sure", Boolean, nil, "Leave out trips whose mode is only a guess."},
	{"from", String, nil, "The start: a date such as 2026-07-10 or a time such as 2026-07-10T17:30, on the person's own clock, or RFC 3339."},
	{"to", String, nil, "The end, which is excluded: for one day, the next date. The same time as from means that instant."},
	{"hours", String, nil, "Only this part of each day, such as 09:00-17:00 or 22:00-06:00."},
	{"weekdays", Array, event.QueryWeekdays, "Only these days of the week."},
	{"above", Number, nil, "Only rows whose measure is over this, in its unit."},
	{"below", Number, nil, "Only rows whose measure is under this."},
	{"after", Object, nil, "Only what began once the row that this other query picks had ended. Its op is first, last, least or most. It inherits person, but no dates."},
	{"before", Object, nil, "Only what began before the row that this other query picks, as for after."},
	{"group_by", String, event.QueryGroups, "Compute op for each group. Weeks start on Monday."},
	{"across", String, event.QueryAcross, "With group_by: the mean, least or most of the groups' values, or the count of groups that have rows."},
	{"give", String, event.QueryGives, "What to give of the row that first, last, least or most picks; by default its measure, or else its start. " +
		"The end of a night is the time of waking. ago is the seconds since. sender is who wrote a message. group gives the group that across picks."},
	{"limit", Integer, nil, "The most rows to cite, from 1 to 1000: by default 100 for list, and otherwise 10. It changes no figure."},
	{"at", String, nil, "The moment of asking, in RFC 3339; by default the present. Nothing later counts."},
}

// metrics leaves out the stages of sleep, which is asked about as scenes.
func metrics() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(event.Metrics)), func(name string) bool { return name == "sleep_stage" })
}

// FieldOf finds a field by its key.
func FieldOf(key string) (Field, bool) { return find(Fields, key) }

func find(fields []Field, key string) (Field, bool) {
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key })
	if i < 0 {
		return Field{}, false
	}
	return fields[i], true
}
