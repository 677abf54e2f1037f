package store_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

func about(person string, e event.Event) event.Event {
	e.Person = person
	return e
}

// abroad is a week in UTC. Mei leaves Paris for New York on the day before the clocks change at home, and then her phone dies.
func abroad() (events []event.Event) {
	start := at("2026-03-26T00:00:00Z")
	for n := range 7 * 24 * 3 {
		t, id := start.Add(time.Duration(n)*20*time.Minute), fmt.Sprint(n)
		switch hours := n / 3; {
		case hours < 56:
			events = append(events, about("mei", event.New("phone/mei", id, t, &event.LocationFix{Lat: 48.85, Lon: 2.35})))
		case hours >= 66 && hours < 110:
			events = append(events, about("mei", event.New("phone/mei", id, t, &event.LocationFix{Lat: 40.75, Lon: -73.99})))
		}
		events = append(events,
			about("mei", event.New("wearable/mei", id, t, &event.HealthSample{Metric: "heart_rate", Value: 60.0})),
			about("jun", event.New("wearable/jun", id, t, &event.HealthSample{Metric: "heart_rate", Value: 60.0})),
			event.New("home/hub", id, t, &event.SensorState{Entity: "sensor.temperature", Kind: "temperature", State: "20"}),
			event.New("car/ev", id, t.In(time.FixedZone("", n%2*19800)), &event.VehicleSignal{Path: "Vehicle.TraveledDistance", Value: 1.0}))
	}
	return events
}

func TestReadingsHaveTheLocalTimeOfMemory(t *testing.T) {
	v := openViews(t)
	paris := statedZone("Europe/Paris", at("2026-01-01T00:00:00Z"))
	secret := about("jun", statedZone("Asia/Tokyo", at("2026-02-01T00:00:00Z")))
	secret.Visibility = event.Private

	var want []string
	offsets := map[int]bool{}
	for household, events := range map[string][]event.Event{"zoned": append(abroad(), paris, secret), "zoneless": abroad()} {
		view := v.derive(household, events)
		clocks := memory.NewClocks(view.Setting, view.Scenes...)
		for _, e := range view.Evidence {
			if local, known := clocks.OfEvent(e); e.Type != event.TypeFactStated {
				want = append(want, fmt.Sprint(household, " ", e.Source, " ", e.ID, " ", model.Offset(local), !known))
				offsets[model.Offset(local)] = true
			}
		}
	}
	if len(offsets) != 5 {
		t.Errorf("want UTC, India, New York, and Paris in winter and summer, got %v", offsets)
	}
	const columns = "household, source, id, utc_offset, "
	v.expect("the readings", slices.Concat(v.rows(columns+"false", "weft.fixes"), v.rows(columns+"zone_unknown", "weft.health_samples"),
		v.rows(columns+"zone_unknown", "weft.sensor_readings"), v.rows(columns+"zone_unknown", "weft.car_readings")), want)
	v.expect("evidence, as published,", v.rows("utc_offset, ''", "(SELECT DISTINCT utc_offset FROM weft.evidence)"), []string{"0 ", "19800 "})
	v.expect("the flight", v.rows("utc_offset, end_utc_offset, inferred, wkt", "weft.trips WHERE household = 'zoned'"),
		[]string{"3600 -14400 true LINESTRING(2.35 48.85,-73.99 40.75)"})
}

func TestStatesAreRunsOfOneValue(t *testing.T) {
	v, start := openViews(t), at("2026-07-10T08:00:00+02:00")
	var events []event.Event
	say := func(source, person string, minute int, data event.Payload) *event.Event {
		events = append(events, about(person, event.New(source, fmt.Sprint(100-len(events)), start.Add(time.Duration(minute)*time.Minute), data)))
		return &events[len(events)-1]
	}
	door := func(minute int, state string) *event.Event {
		return say("home/hub", "mei", minute, &event.SensorState{Entity: "door", Name: "Front door", Room: "hall", Kind: "door", State: state})
	}
	for minute, state := range []string{"off", "off", "on", "off", "off"} {
		door(minute, state)
	}
	door(5, "on").Visibility = event.Private
	door(6, "on").Item = "mistake"
	retraction := door(6, "on")
	retraction.Item, retraction.Revision, retraction.Deleted = "mistake", 1, true
	for minute, value := range []any{0.0, nil, false, "PARK \"P\"", "PARK \"P\""} {
		say("car/ev", []string{"mei", "jun"}[minute%2], minute, &event.VehicleSignal{Path: "Vehicle.Gear", Value: value})
	}
	say("home/scale", "mei", 0, &event.HealthSample{Metric: "body_mass", Value: 61.5})
	say("home/scale", "jun", 1, &event.HealthSample{Metric: "body_mass", Value: 80.0}).Item = "weighing"
	edit := say("home/scale", "jun", 2, &event.HealthSample{Metric: "body_mass", Value: 78.0})
	edit.Item, edit.Revision = "weighing", 1
	say("car/ev", "", 0, &event.LocationFix{Lat: 45, Lon: 4})
	say("car/ev", "", 3, &event.LocationFix{Lat: 46, Lon: 5, SpeedMPS: new(2.5)})
	v.archive("home", events)

	minute := func(column string) string { return "ifNull(toString(toMinute(" + column + ")), '-')" }
	const state = "entity, person, ifNull(value, '-'), ifNull(toString(value_number), '-'), unit, utc_offset, "
	v.expect("state_intervals", v.rows(state+minute("since")+", "+minute("until")+", ifNull(duration_s, -1)", "weft.state_intervals"), []string{
		"door  off -  7200 0 2 120", "door  on -  7200 2 3 60", "door  off -  7200 3 - -1",
		"Vehicle.Gear  0 0  7200 0 1 60", "Vehicle.Gear  - -  7200 1 2 60", "Vehicle.Gear  false -  7200 2 3 60", `Vehicle.Gear  PARK "P" -  7200 3 - -1`,
		"body_mass mei 61.5 61.5 kg 7200 0 - -1", "body_mass jun 78 78 kg 7200 2 - -1",
	})
	v.expect("latest_states", v.rows(state+minute("since")+", "+minute("seen")+", ifNull(lat, -1), concat(name, room, kind)", "weft.latest_states"), []string{
		"door  off -  7200 3 4 -1 Front doorhalldoor", `Vehicle.Gear  PARK "P" -  7200 3 4 -1 `, "Vehicle.CurrentLocation  - -  7200 3 3 46 ",
		"body_mass mei 61.5 61.5 kg 7200 0 0 -1 ", "body_mass jun 78 78 kg 7200 2 2 -1 ",
	})
	v.expect("fixes", v.rows("lat, lon, ifNull(speed_mps, -1), ifNull(accuracy_m, -1)", "weft.fixes"), []string{"45 4 -1 -1", "46 5 2.5 -1"})
}
