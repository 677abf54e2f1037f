package homeassistant

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

const liveStates = `[
 {"entity_id":"person.mei_lin","state":"home","last_changed":"2026-07-10T08:00:00Z","attributes":{"friendly_name":"Mei Lin","device_trackers":["device_tracker.pixel"]}},
 {"entity_id":"device_tracker.pixel","state":"home","last_changed":"2026-07-10T08:00:00Z","attributes":{"latitude":52.5,"longitude":13.4}},
 {"entity_id":"binary_sensor.pir","state":"on","last_changed":"2026-07-10T08:00:00Z"},
 {"entity_id":"sensor.pir_battery","state":"90","last_changed":"2026-07-10T08:00:00Z"},
 {"entity_id":"sun.sun","state":"above_horizon","last_changed":"2026-07-10T08:00:00Z"},
 {"entity_id":"zone.home","state":"1","last_changed":"2026-07-10T08:00:00Z","attributes":{"friendly_name":"Flat","latitude":52.5,"longitude":13.4,"radius":100}}]`

func liveEvents(t *testing.T, mapping func(*adapters.Emitter)) (lines []string) {
	batch := adapters.Collect(adapters.Options{}, mapping)
	for _, e := range batch.Events {
		if err := e.Validate(); err != nil {
			t.Error(err)
		}
		lines = append(lines, strings.TrimSpace(e.Person+" "+string(e.Data)))
	}
	if len(batch.Damage) > 0 {
		t.Error(batch.Damage)
	}
	return lines
}

func TestHomeBringsRoomsPeopleAndZones(t *testing.T) {
	h, states := Home{Handles: map[string]string{"mei_lin": "mei"}}, gjson.Parse(liveStates)
	h.Learn(gjson.Parse(`[{"area_id":"k","name":"Kitchen"}]`), gjson.Parse(`[{"id":"d","area_id":"k"}]`),
		gjson.Parse(`[{"entity_id":"binary_sensor.pir","device_id":"d"},{"entity_id":"sensor.pir_battery","entity_category":"diagnostic"}]`), states)
	edit := func(i, old, replacement string) gjson.Result {
		return gjson.Parse(strings.Replace(states.Get(i).Raw, old, replacement, 1))
	}
	got := liveEvents(t, func(out *adapters.Emitter) {
		for _, state := range states.Array() {
			h.Change(out, gjson.Result{}, state)
		}
		h.Change(out, states.Get("5"), edit("5", `"1"`, `"0"`))
		h.Change(out, edit("0", `"home"`, `"unknown"`), edit("0", `"home"`, `"Gym"`))
		h.Change(out, states.Get("0"), edit("0", `"home"`, `"not_home"`))
	})
	want := []string{
		`mei {"entity":"person.mei_lin","state":"home","name":"Mei Lin"}`, `mei {"name":"Mei Lin","person":"mei"}`,
		`mei {"entity":"device_tracker.pixel","state":"home"}`, `mei {"lat":52.5,"lon":13.4}`,
		`{"entity":"binary_sensor.pir","state":"on","room":"Kitchen"}`, `{"place":"Flat","lat":52.5,"lon":13.4,"radius_m":100}`,
		`mei {"entity":"person.mei_lin","state":"Gym","name":"Mei Lin"}`,
		`mei {"entity":"person.mei_lin","state":"not_home","name":"Mei Lin"}`, `mei {"place":"Flat","direction":"leave"}`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	h.Include, h.Exclude = []string{"s*"}, []string{"sun.*"}
	if got := h.Entities(); !slices.Equal(got, []string{"sensor.pir_battery"}) {
		t.Errorf("the patterns chose %v", got)
	}
}

func TestHomeReadsRealFrames(t *testing.T) {
	frame := func(name, path string) gjson.Result {
		raw, err := os.ReadFile(peer.Shared(t, "samples", "home", "home-assistant", "websocket", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		return gjson.GetBytes(raw, path)
	}
	var h Home
	states := frame("result_states", "result")
	h.Learn(frame("result_get_areas", "result"), frame("result_get_devices", "result"), frame("result_get_entities", "result"), states)
	got := strings.Join(liveEvents(t, func(out *adapters.Emitter) {
		for _, state := range states.Array() {
			h.Change(out, gjson.Result{}, state)
		}
		h.Change(out, frame("event", "event.data.old_state"), frame("event", "event.data.new_state"))
	}), "\n")
	if strings.Count(got, "radius_m") != 3 || strings.Contains(got, "group.") ||
		!strings.HasSuffix(got, `"state":"off","name":"Rörelsedetektor vardagsrum","kind":"motion"}`) {
		t.Errorf("got\n%s", got)
	}
}

func FuzzHome(f *testing.F) {
	f.Add(liveStates)
	f.Add(`{"person.mei":[{"s":"home","lu":1e9},{"s":"Gym","lu":1000000001.5,"a":{"friendly_name":"Mei"}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var h Home
		v := gjson.Parse(text)
		h.Learn(v, v, v, v)
		for _, e := range adapters.Collect(adapters.Options{}, func(out *adapters.Emitter) {
			h.History(out, v, time.Unix(0, 0))
			for _, state := range v.Array() {
				h.Change(out, v.Get("0"), state)
			}
		}).Events {
			if e.Person != "" && !event.ValidHandle(e.Person) {
				t.Errorf("the person is %q", e.Person)
			}
		}
	})
}
