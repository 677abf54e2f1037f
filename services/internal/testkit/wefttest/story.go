package wefttest

import (
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

// Week is a story with a little of everything that a query can ask about. It runs from Tuesday 7 July 2026 to WeekEnd.
const Week = `
home
send home/hub 00:00 location.zone {"place": "Work", "at": [6000, 0], "radius_m": 100}
send home/hub 00:00 location.zone {"place": "Library", "at": [0, 3000], "radius_m": 100}
send phone/mei@mei 00:00 contact.card {"name": "Lan Lin", "relation": "mother"}

still phone/mei@mei 07:00-08:00 at=0,0 every=5m
go car/ev@mei 08:00-08:10 via=0,0;6000,0 every=10s noise=0 speed
still phone/mei@mei 08:11-17:00 at=6000,0 every=5m
go car/ev@mei 17:00-17:10 via=6000,0;0,0 every=10s noise=0 speed
still phone/mei@mei 17:11-19:00 at=0,0 every=5m
send car/ev 17:10 vehicle.signal {"path": "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current", "value": 64}
send phone/mei@mei 18:00 call.logged {"with": "Lan Lin", "direction": "outgoing", "end": "T18:09"}
send phone/mei@mei +18:00 call.logged {"with": "Lan Lin", "direction": "incoming", "end": "T+18:05"}

send home/scale@mei 07:10 health.sample {"metric": "body_mass", "value": 58.5}
send home/scale@mei ++07:10 health.sample {"metric": "body_mass", "value": 58.1}
send wearable/mei@mei 12:00 health.sample {"metric": "steps", "value": 4000, "end": "T13:00"}
send wearable/mei@mei ++12:00 health.sample {"metric": "steps", "value": 3000, "end": "T++13:00"}
send wearable/jun@jun 12:00 health.sample {"metric": "steps", "value": 9000, "end": "T14:00"}

send home/hub 07:58 sensor.state {"entity": "front_door", "name": "Front door", "kind": "door", "state": "on"}
send home/hub 07:59 sensor.state {"entity": "front_door", "name": "Front door", "kind": "door", "state": "off"}
send home/hub ++++++++05:30 sensor.state {"entity": "front_door", "name": "Front door", "kind": "door", "state": "on"}

still phone/jun@jun ++++++14:00-++++++16:00 at=0,3000 every=5m
send wearable/mei@mei +++++++23:00 health.session {"kind": "sleep", "end": "T++++++++06:30"}
`

// WeekEnd is noon on the last day of Week.
const WeekEnd = "2026-07-15T12:00:00+08:00"

// Tell gives a story's events, for publishing. Their ids start with a prefix, so that several stories can share a household.
func Tell(t testing.TB, prefix, lines string) (events []event.Event) {
	t.Helper()
	for _, told := range story.Tell(t, lines) {
		e := event.New(told.Source, prefix+told.ID, told.Time, told.Data)
		e.Person = told.Person
		events = append(events, e)
	}
	return events
}
