package gateway

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

var arrival = time.Date(2026, 7, 10, 17, 0, 0, 0, time.UTC)

// exchange is a message, and the events that it must give. A topic that starts with ! is retained.
type exchange struct {
	topic, payload string
	want           []string
}

func says(topic, payload string, want ...string) exchange { return exchange{topic, payload, want} }

var transcripts = map[string][]exchange{
	"teslamate": {
		says("!1/shift_state", "D"),
		says("!1/location", `{"latitude":1,"longitude":2}`),
		says("1/shift_state", "D"),
		says("1/shift_state", "", `17:00:00 car/tesla-1 {"path":"Vehicle.Powertrain.Transmission.SelectedGear","value":126}`),
		says("1/shift_state", "P"),
		says("2/speed", "36", `17:00:00 car/tesla-2 {"path":"Vehicle.Speed","value":36,"unit":"km/h"}`),
		says("1/speed", "fast", "damaged"),
		says("1/latitude", "1.5"),
		says("1/location", `{"latitude":35.27,"longitude":29.74}`, `17:00:00 car/tesla-1 {"lat":35.27,"lon":29.74}`),
		says("1/tpms_pressure_fl", "2.9", `17:00:00 car/tesla-1 {"path":"Vehicle.Chassis.Axle.Row1.Wheel.Left.Tire.Pressure","value":290,"unit":"kPa"}`),
		says("1/charging_state", "Charging", `17:00:00 car/tesla-1 {"path":"Vehicle.Powertrain.TractionBattery.Charging.IsCharging","value":true}`),
		says("1/active_route", `{"destination":"Gym","miles_to_arrival":10,"minutes_to_arrival":23.4,"location":{"latitude":3,"longitude":4},"error":null}`,
			`17:00:00 car/tesla-1 {"destination":"Gym","eta":"2026-07-10T17:23:00Z","lat":3,"lon":4,"distance_m":16093.44}`),
		says("1/active_route", `{"destination":"Gym","miles_to_arrival":9.9,"minutes_to_arrival":23.2}`),
		says("1/active_route", `{"error":"No active route available"}`, `17:00:00 car/tesla-1 {}`),
	},
	"viss": {
		says("", `{"action":"subscribe","subscriptionId":"1"}`),
		says("", vissEvent("Vehicle.CurrentLocation.Latitude", "00", "50")),
		says("", vissEvent("Vehicle.CurrentLocation.Latitude", "02", "51")),
		says("", vissEvent("Vehicle/CurrentLocation/Longitude", "02.1", "8"), `09:00:02 car/viss {"lat":51,"lon":8}`),
		says("", vissEvent("Vehicle.Speed", "02", "0"), `09:00:02 car/viss {"path":"Vehicle.Speed","value":0,"unit":"km/h"}`),
		says("", vissEvent("Vehicle.Speed", "04", "0")),
		says("", vissEvent("Vehicle.Speed", "06", "viss-inline:Data-not-available"), `09:00:06 car/viss {"path":"Vehicle.Speed","value":null}`),
		says("", vissEvent("Vehicle.IsMoving", "06", "true"), `09:00:06 car/viss {"path":"Vehicle.IsMoving","value":true}`),
		says("", vissEvent("Vehicle.IsMoving", "99", "false"), "damaged"),
	},
	"zigbee2mqtt": {
		says("!hall/door", `{"contact":true}`),
		says("hall/door", `{"contact":true,"battery":90}`),
		says("hall/door", `{"contact":false,"last_seen":"2026-07-10T16:59:58Z"}`,
			`16:59:58 home/zigbee2mqtt {"entity":"hall/door.contact","state":"on","name":"hall door","room":"hall","kind":"door"}`),
		says("hall/lamp/set", `{"state":"ON"}`),
		says("hall/lamp/availability", `{"state":"online"}`),
		says("bridge/state", `{"state":"online"}`),
		says("lamp", `{"state_l1":"ON","brightness":3}`, `17:00:00 home/zigbee2mqtt {"entity":"lamp.state_l1","state":"on","name":"lamp"}`),
		says("bell", `{"action":"single"}`, `17:00:00 home/zigbee2mqtt {"entity":"bell.action","state":"single","name":"bell"}`),
		says("bell", `{"action":"single"}`, `17:00:00 home/zigbee2mqtt {"entity":"bell.action","state":"single","name":"bell"}`),
		says("bell", `{"action":""}`),
		says("bell", `{"action"`, "damaged"),
	},
	"frigate": {
		says("events", frigateEvent("new", ``), `01:46:40 home/hall {"label":"person","confidence":0.8}`),
		says("events", frigateEvent("update", ``)),
		says("events", frigateEvent("update", `,"sub_label":["Mei",0.9],"current_zones":["door"]`),
			`01:46:45 home/hall {"label":"person","name":"Mei","zone":"door","confidence":0.8}`),
		says("events", frigateEvent("end", `,"sub_label":"Mei","end_time":1000000009.5`),
			`01:46:49 home/hall {"label":"person","name":"Mei","present":false,"confidence":0.8}`),
		says("events", frigateEvent("new", `,"false_positive":true`)),
		says("events", frigateEvent("end", ``), "damaged"),
	},
	"owntracks": {
		says("", ownTracksFix(1000000000), `01:46:40 phone/owntracks {"lat":52.5,"lon":13.4}`),
		says("", ``),
	},
	"overland":           {says("", overlandBatch, `08:00:00 phone/overland {"lat":52.5,"lon":13.4}`)},
	"health-auto-export": {says("", `[]`, "damaged")},
}

const (
	overlandBatch = `{"locations":[{"type":"Feature","geometry":{"type":"Point","coordinates":[13.4,52.5]},"properties":{"timestamp":"2026-07-10T08:00:00Z"}}]}`
	healthBatch   = `{"data":{"metrics":[{"name":"weight_body_mass","units":"kg","data":[{"date":"2026-07-10 08:00:00 +0200","qty":61}]}]}}`
)

func ownTracksFix(unix int) string {
	return fmt.Sprintf(`{"_type":"location","tst":%d,"lat":52.5,"lon":13.4}`, unix)
}

func vissEvent(path, seconds, value string) string {
	return fmt.Sprintf(`{"action":"subscription","data":{"path":%q,"dp":{"value":%q,"ts":"2026-07-10T09:00:%sZ"}}}`, path, value, seconds)
}

func frigateEvent(kind, more string) string {
	const object = `{"id":"a","camera":"hall","label":"person","top_score":0.8,"start_time":1000000000.1,"frame_time":1000000005.2`
	return fmt.Sprintf(`{"type":%q,"before":%s},"after":%s%s}}`, kind, object, object, more)
}

func describe(e event.Event) string {
	return fmt.Sprintf("%s %s %s", e.Time.UTC().Format(time.TimeOnly), e.Source, e.Data)
}

func mapMessage(mapping adapters.Mapping, topic, payload string) adapters.Batch {
	topic, retained := strings.CutPrefix(topic, "!")
	return adapters.Collect(adapters.Options{}, func(out *adapters.Emitter) {
		mapping.Map(adapters.Message{Topic: topic, Payload: []byte(payload), Retained: retained, At: arrival}, out)
	})
}

func play(t *testing.T, kind string, exchanges ...exchange) {
	t.Helper()
	mapping := kinds[kind].mapping(Source{})
	for _, x := range exchanges {
		var got []string
		batch := mapMessage(mapping, x.topic, x.payload)
		for _, e := range batch.Events {
			check(t, e.Validate())
			got = append(got, describe(e))
		}
		for range batch.Damage {
			got = append(got, "damaged")
		}
		if !slices.Equal(got, x.want) {
			t.Errorf("%s %s %.80s: %v\n got %s\nwant %s", kind, x.topic, x.payload, batch.Damage, got, x.want)
		}
	}
}

func TestMappings(t *testing.T) {
	for kind, exchanges := range transcripts {
		play(t, kind, exchanges...)
	}
}

func sample(t *testing.T, path string) string {
	raw, err := os.ReadFile(peer.Shared(t, "samples", path))
	check(t, err)
	return string(raw)
}

func TestRealMessages(t *testing.T) {
	play(t, "frigate", says("events", sample(t, "home/frigate/frigate-event-new.json"),
		`12:04:11 home/porta_vista_sud {"label":"person","zone":"ingresso","confidence":0.70703125}`))

	count := func(b adapters.Batch, part string) (n int) {
		for _, e := range b.Events {
			n += strings.Count(describe(e), part)
		}
		return n
	}
	trip := mapMessage(kinds["viss"].mapping(Source{}), "", sample(t, "car/viss/tripdata.json"))
	if count(trip, `"lat"`) != 4 || count(trip, `"value":1001,"unit":"km"`) != 1 || count(trip, `13:37:05 car/viss {"lat":12.6036`) != 1 {
		t.Errorf("the trip gave %d events", len(trip.Events))
	}

	var all adapters.Batch
	mapping := kinds["zigbee2mqtt"].mapping(Source{})
	for line := range strings.Lines(sample(t, "home/zigbee2mqtt/zigbee2mqtt.log")) {
		quoted := strings.Split(line, "'")
		all.Events = append(all.Events, mapMessage(mapping, strings.TrimPrefix(quoted[1], "zigbee2mqtt/"), quoted[3]).Events...)
	}
	if len(all.Events) != 7 || count(all, `occupancy","state":"on"`) != 2 || count(all, `"20.81"`) != 1 || count(all, "9116") != 0 {
		t.Errorf("the log gave %d events", len(all.Events))
	}
}

// FuzzMappings sends each message to every kind, twice, since some remember the last.
func FuzzMappings(f *testing.F) {
	f.Add("", healthBatch)
	for _, kind := range slices.Sorted(maps.Keys(transcripts)) {
		for _, x := range transcripts[kind] {
			f.Add(x.topic, x.payload)
		}
	}
	f.Fuzz(func(t *testing.T, topic, payload string) {
		for name := range transcripts {
			mapping := kinds[name].mapping(Source{})
			for _, e := range slices.Concat(mapMessage(mapping, topic, payload).Events, mapMessage(mapping, topic, payload).Events) {
				if _, device, _ := strings.Cut(e.Source, "/"); !event.ValidHandle(device) || e.ID == "" {
					t.Errorf("%s gave the identity %v", name, e.Ref())
				}
			}
		}
	})
}
