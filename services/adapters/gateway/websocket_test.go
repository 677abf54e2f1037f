package gateway

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

// serveSocket runs a peer that greets, then answers each request with frames. It hangs up at a
// frame that is empty. Connections count from 1.
func serveSocket(t *testing.T, subprotocol, greeting string, answer func(connection int32, request gjson.Result) []string) string {
	var connections atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
		if err != nil {
			return
		}
		defer func() { _ = conn.Close(websocket.StatusGoingAway, "") }()
		n := connections.Add(1)
		for frames := strings.Fields(greeting); ; {
			for _, frame := range frames {
				if frame == "" || conn.Write(context.Background(), websocket.MessageText, []byte(frame)) != nil {
					return
				}
			}
			_, request, err := conn.Read(context.Background())
			if err != nil {
				return
			}
			frames = answer(n, gjson.ParseBytes(request))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestVISSSubscribesInTheCarsVersionAndRenews(t *testing.T) {
	for version, key := range map[string]string{"VISSv2": "type", "VISSv3": "variant"} {
		url := serveSocket(t, version, "", func(connection int32, request gjson.Result) []string {
			if request.Get("path").Str != "Vehicle.TraveledDistance" || request.Get("authorization").Str != "jwt" ||
				request.Get("filter."+key).Str != "timebased" || request.Get("filter.parameter.period").Str != "2000" {
				return []string{`{"action":"subscribe","error":{"number":404,"reason":"unavailable_data"}}`}
			}
			frames := []string{vissEvent("Vehicle.TraveledDistance", "00", fmt.Sprint(connection*1000))}
			if connection == 1 {
				frames = append(frames, `{"action":"subscription","error":{"number":401,"reason":"expired_token"}}`)
			}
			return frames
		})
		r := newRig(t, Source{Kind: "viss", URL: "ws" + url[4:], Token: "jwt", Signals: map[string]string{"Vehicle.TraveledDistance": "m"}})
		r.events.await(t, 1, `"value":1,"unit":"km"`)
		r.events.await(t, 1, `"value":2,"unit":"km"`)
	}
}

func TestHomeAssistantFillsTheGap(t *testing.T) {
	began := time.Now().Truncate(time.Second).Add(-30 * time.Second)
	at := func(seconds int) time.Time { return began.Add(time.Duration(seconds) * time.Second).UTC() }
	state := func(entity, state string, seconds int) string {
		return fmt.Sprintf(`{"entity_id":%q,"state":%q,"last_changed":%q}`, entity, state, at(seconds).Format(time.RFC3339))
	}
	row := func(state string, seconds int) string {
		return fmt.Sprintf(`{"s":%q,"lu":%d}`, state, at(seconds).Unix())
	}
	results := map[string]string{
		"get_config":                  `{"time_zone":"Europe/Berlin"}`,
		"config/area_registry/list":   `[{"area_id":"k","name":"Kitchen"}]`,
		"config/entity_registry/list": `[{"entity_id":"light.a","area_id":"k"}]`,
		"get_states":                  "[" + state("light.a", "off", 0) + "," + state("person.mei", "home", 0) + "]",
		"history/history_during_period": `{"light.a":[` + row("on", 1) + "," + row("off", 2) + "," + row("on", 3) +
			`],"person.mei":[` + row("home", -1000) + "," + row("Office", 4) + "]}",
	}
	url := serveSocket(t, "", `{"type":"auth_required"}`, func(connection int32, request gjson.Result) []string {
		command := request.Get("type").Str
		if command == "auth" {
			return []string{map[bool]string{true: `{"type":"auth_ok"}`, false: `{"type":"auth_invalid","message":"no"}`}[request.Get("access_token").Str == "t"]}
		}
		result, ok := results[command]
		if !ok {
			result = "null"
		}
		frames := []string{fmt.Sprintf(`{"id":%s,"type":"result","success":%t,"result":%s}`, request.Get("id"), ok || command == "subscribe_events", result)}
		if command == "get_states" && connection == 1 {
			frames = append(frames, fmt.Sprintf(`{"type":"event","event":{"event_type":"state_changed","data":{"old_state":%s,"new_state":%s}}}`,
				state("light.a", "off", 0), state("light.a", "on", 1)), "")
		}
		return frames
	})

	r := newRig(t, Source{Kind: "home-assistant", URL: url, Token: "t"})
	r.events.await(t, 1, "mei "+at(4).Format(time.TimeOnly)+` home/home-assistant {"place":"Office","direction":"enter"}`)
	r.events.expect(t, 1, `{"place":"Home","direction":"leave"}`)
	r.events.expect(t, 4, `"room":"Kitchen"`)
	r.events.expect(t, 1, `"state":"home"`)
	r.events.expect(t, 1, "Europe/Berlin")

	newRig(t, Source{Kind: "home-assistant", URL: url, Token: "wrong"}).log.await(t, 1, "the token was refused")
}
