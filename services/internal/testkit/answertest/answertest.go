// Package answertest gives tests of typed queries a small household whose figures can be worked out by hand.
package answertest

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
	"github.com/weftlog/weft/services/internal/testkit/story"
	"github.com/weftlog/weft/services/internal/timeseries"
)

// Now is noon on Wednesday 15 July 2026, the ninth day of the story.
var Now = story.Day.Add(8*24*time.Hour + 12*time.Hour)

// In these parts of the story, @ before a time stands for the day that they are told of, and N for its number from 1.
const (
	everyDay = `
		send wearable/mei@mei @09:00 health.sample {"metric": "steps", "value": N000, "end": "T@10:00"}
		send phone/mei@mei    @09:00 health.sample {"metric": "steps", "value": 900, "end": "T@10:00"}
		send wearable/jun@jun @09:00 health.sample {"metric": "steps", "value": 5000, "end": "T@10:00"}
		send home/hub @06:00 sensor.state {"entity": "sensor.lounge", "name": "Living room temperature", "room": "living room", "state": "1N", "unit": "°C"}
		send home/hub @15:00 sensor.state {"entity": "sensor.lounge", "name": "Living room temperature", "room": "living room", "state": "2N", "unit": "°C"}`
	toWork = `
		send phone/mei@mei @08:00 motion.activity {"mode": "drive", "end": "T@08:20", "distance_m": 8000}
		send phone/mei@mei @08:20 location.visit {"end": "T@17:00", "at": [8000, 0]}`
	straightHome = `
		send phone/mei@mei @17:00 motion.activity {"mode": "drive", "end": "T@17:20", "distance_m": 8000}
		send phone/mei@mei @17:20 location.visit {"end": "T+@08:00", "at": [0, 0]}`
	byTheGym = `
		send phone/mei@mei @17:00 motion.activity {"mode": "drive", "end": "T@17:10", "distance_m": 3000}
		send phone/mei@mei @17:10 location.visit {"end": "T@18:10", "at": [8000, 3000]}
		send phone/mei@mei @18:10 motion.activity {"mode": "drive", "end": "T@18:30", "distance_m": 9000}
		send phone/mei@mei @18:30 location.visit {"end": "T+@08:00", "at": [0, 0]}`
	dayOff = `
		send phone/mei@mei @08:00 location.visit {"end": "T+@08:00", "at": [0, 0]}`
)

// days has each day's own parts, from Tuesday 7 July.
var days = []string{
	toWork + straightHome + `
		home
		send phone/mei@mei 00:00 location.zone {"place": "Harbour Office", "at": [8000, 0], "radius_m": 100}
		send phone/mei@mei 00:00 location.zone {"place": "Halle Fitness", "at": [8000, 3000], "radius_m": 100}
		send phone/mei@mei 00:00 contact.card {"name": "Lan Lin", "relation": "mother"}
		send phone/mei@mei 00:00 contact.card {"name": "Jun Chen", "person": "jun", "relation": "husband"}
		send phone/mei@mei 00:00 location.visit {"end": "T08:00", "at": [0, 0]}
		send home/scale@mei 07:10 health.sample {"metric": "body_mass", "value": 61}
		send home/hub 00:00 sensor.state {"entity": "cover.garage", "name": "Garage door", "kind": "garage_door", "state": "off"}
		send home/hub 00:00 sensor.state {"entity": "binary_sensor.front_door", "kind": "door", "state": "off"}
		send car/ev 07:00 vehicle.signal {"path": "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current", "value": 80}
		send phone/mei@mei 20:00 call.logged {"with": "Lan Lin", "direction": "outgoing", "end": "T20:10"}`,
	toWork + byTheGym + `
		send wearable/jun@jun @07:00 health.session {"kind": "run", "end": "T@07:30", "distance_m": 5000}`,
	toWork + straightHome + `
		send phone/mei@mei @12:00 message.text {"text": "Lunch?", "conversation": "us", "from": "Jun Chen"}
		send phone/mei@mei @12:01 message.text {"text": "Too busy", "conversation": "us", "to": ["Jun Chen"]}
		send phone/mei@mei @12:02 message.text {"text": "Dinner then", "conversation": "us", "from": "Jun Chen"}
		send phone/mei@mei @19:00 call.logged {"with": "Lan Lin", "direction": "missed"}`,
	toWork + straightHome + `
		send phone/mei@mei @20:00 call.logged {"with": "Lan Lin", "direction": "incoming", "end": "T@20:30"}`,
	dayOff + `
		send phone/mei@mei @11:00 photo.taken {"caption": "Tomatoes", "at": [0, 0]}
		send phone/mei@mei @11:05 photo.taken {"caption": "Watering", "people": ["Jun Chen"], "at": [0, 0]}`,
	dayOff + `
		send wearable/jun@jun @09:00 health.session {"kind": "run", "end": "T@10:00", "distance_m": 11000}`,
	toWork + straightHome + `
		send home/scale@mei @07:10 health.sample {"metric": "body_mass", "value": 60.2}
		send wearable/mei@mei @23:30 health.session {"kind": "sleep", "end": "T+@06:30"}`,
	toWork + byTheGym + `
		send wearable/jun@jun @07:00 health.session {"kind": "run", "end": "T@07:25", "distance_m": 4000}
		send wearable/mei@mei @10:00 health.sample {"metric": "heart_rate", "value": 60}
		send wearable/mei@mei @10:05 health.sample {"metric": "heart_rate", "value": 66}
		send wearable/mei@mei @17:30 health.sample {"metric": "heart_rate", "value": 144}
		send home/hub @07:58 sensor.state {"entity": "binary_sensor.front_door", "kind": "door", "state": "on"}
		send home/hub @07:59 sensor.state {"entity": "binary_sensor.front_door", "kind": "door", "state": "off"}
		send home/hub @18:31 sensor.state {"entity": "binary_sensor.front_door", "kind": "door", "state": "on"}
		send home/hub @18:33 sensor.state {"entity": "binary_sensor.front_door", "kind": "door", "state": "off"}
		send home/hub @19:00 sensor.state {"entity": "sensor.washing_machine_power", "state": "2000", "unit": "W"}
		send home/hub @19:20 sensor.state {"entity": "sensor.washing_machine_power", "state": "4", "unit": "W"}
		send home/hub @19:25 sensor.state {"entity": "sensor.washing_machine_power", "state": "300", "unit": "W"}
		send home/hub @20:00 sensor.state {"entity": "sensor.washing_machine_power", "state": "0", "unit": "W"}
		send wearable/mei@mei @22:45 health.session {"kind": "sleep", "end": "T+@06:15"}`,
	toWork + `
		send home/hub @07:55 sensor.state {"entity": "cover.garage", "name": "Garage door", "kind": "garage_door", "state": "on"}
		send home/hub @09:55 sensor.state {"entity": "cover.garage", "name": "Garage door", "kind": "garage_door", "state": "on"}
		send car/ev @08:20 location.fix {"at": [8000, 0]}
		send car/ev @08:20 vehicle.signal {"path": "Vehicle.TraveledDistance", "value": 1000, "unit": "mi"}
		send car/ev @08:20 vehicle.signal {"path": "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current", "value": 49}`,
}

// Events is nine days of Mei, who drives to work, and Jun, who runs. Some of them are later than Now.
func Events(t testing.TB) []event.Event {
	t.Helper()
	var told strings.Builder
	for i, parts := range days {
		day, number := strings.Repeat("+", i), fmt.Sprint(i+1)
		told.WriteString(strings.NewReplacer(" @", " "+day, "T@", "T"+day, "+@", "+"+day, "N0", number+"0", `N"`, number+`"`).Replace(everyDay + parts))
	}
	return story.Events(t, told.String())
}

// Household is some events in a real store.
type Household struct {
	t        testing.TB
	store    *store.Store
	name     string
	evidence []*model.Evidence
}

// households keeps apart those of one run, which share a server.
var households atomic.Int64

// New stores each event twice, as a crash may.
func New(t testing.TB, events []event.Event) *Household {
	t.Helper()
	h := &Household{t: t, name: fmt.Sprint("home-", households.Add(1)), store: testkit.Must(store.Open(t.Context(), chdbtest.DSN(t), ""))}
	t.Cleanup(func() { testkit.Check(t, h.store.Close()) })
	var rows []store.EvidenceRow
	for i, e := range events {
		testkit.Check(t, e.Validate())
		h.evidence = append(h.evidence, model.NewEvidence(e, event.Position(i+1), e.Time))
		rows = append(rows, store.EvidenceRow{Household: h.name, Evidence: h.evidence[i], JSON: testkit.Must(e.MarshalJSON())})
	}
	for range 2 {
		testkit.Check(t, h.store.InsertEvidence(t.Context(), rows))
	}
	return h
}

// Derive is a viewer's outputs.
func (h *Household) Derive(viewer string) *memory.View {
	return memory.DeriveView(h.evidence, viewer, nil)
}

// View is a viewer's memory, and how they ask of it at Now.
func (h *Household) View(viewer string) (*answer.Memory, answer.Asking) {
	scope := timeseries.Scope{Household: h.name, Viewer: viewer, Position: event.Position(len(h.evidence))}
	archive := timeseries.NewCache(h.store).Archive(h.t.Context(), scope)
	m := lifecycle.New(h.Derive(viewer)).Computable()
	return m, answer.Asking{Viewer: viewer, At: Now, Archive: archive}
}
