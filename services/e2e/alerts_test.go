package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// alertsOn is one household, and the owner's subscription to its alerts.
type alertsOn struct {
	*wefttest.Server
	t        *testing.T
	name     string
	messages chan *nats.Msg
}

func watchAlerts(t *testing.T, s *wefttest.Server, household string) *alertsOn {
	h := &alertsOn{s.For(t), t, household, make(chan *nats.Msg, 100)}
	conn := testkit.Must(nats.Connect(s.NATS, nats.Token(s.Token)))
	t.Cleanup(conn.Close)
	testkit.Must(conn.ChanSubscribe("weft.alerts."+household+".>", h.messages))
	testkit.Must(conn.ChanSubscribe("weft.private."+household+".*.alerts.>", h.messages))
	testkit.Check(t, conn.Flush())
	return h
}

// hears checks that the next message is the one wanted, so also that no other came before it.
func (h *alertsOn) hears(subject, eventType, says string) gjson.Result {
	h.t.Helper()
	m := testkit.Receive(h.t, h.messages)
	got := gjson.ParseBytes(m.Data)
	if m.Subject != subject || got.Get("type").Str != eventType || !strings.Contains(got.Get("data.summary").Str, says) {
		h.t.Fatalf("want %s on %s, saying %q; got on %s: %s", eventType, subject, says, m.Subject, m.Data)
	}
	return got.Get("data")
}

func (h *alertsOn) lists(at time.Time, q client.Query, want ...string) {
	h.t.Helper()
	var got []string
	for _, a := range testkit.Must(h.Household(h.name).Alerts(h.t.Context(), at, q)).Items {
		got = append(got, fmt.Sprint(a.Kind, " ", a.Name, " ", a.Live))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		h.t.Errorf("at %v with %+v the alerts are %q, want %q", at, q, got, want)
	}
}

func sensorAt(at time.Time, entity, kind, state string) event.Event {
	return event.New("home/hub", fmt.Sprint(entity, at.UnixNano()), at, &event.SensorState{Entity: "binary_sensor." + entity, Kind: kind, State: state})
}

// shifted is a story in which the moment that it calls 12:00 is now.
func shifted(t *testing.T, lines string) []event.Event {
	noon := testkit.Must(time.Parse(time.RFC3339, "2026-07-07T12:00:00+08:00"))
	events, by := wefttest.Tell(t, "", lines), time.Since(noon)
	for i := range events {
		events[i].Time = events[i].Time.Add(by)
	}
	return events
}

func TestAlerts(t *testing.T) {
	t.Parallel()
	s := start(t)
	var now time.Time

	t.Run("a hazard is raised once, read everywhere, and cleared", func(t *testing.T) {
		h := watchAlerts(t, s, "fire")
		ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
		defer cancel()
		// The alarm's clock runs fast.
		began := time.Now().Add(30 * time.Second)
		position := h.Publish("fire", sensorAt(began, "smoke", "smoke", "on"))
		id := h.hears("weft.alerts.fire._.hazard", "alert.raised", "Smoke has detected smoke").Get("id").Str

		watch := h.Command(ctx, "watch", "--household", "fire")
		printed := bufio.NewReader(testkit.Must(watch.StdoutPipe()))
		testkit.Check(t, watch.Start())
		t.Cleanup(func() { _ = watch.Wait() }) // The end of its context kills it.
		for route, said := range map[string]string{
			"alerts": h.Run("alerts", "--household", "fire"), "now": h.Run("now", "--household", "fire"),
			"MCP": h.MCP("--household", "fire")("alerts", map[string]any{}), "watch": testkit.Must(printed.ReadString('\n')),
		} {
			if !strings.Contains(said, "hazard") || !strings.Contains(said, "detected smoke") {
				t.Errorf("%s says %q", route, said)
			}
		}

		h.Publish("fire", sensorAt(began.Add(time.Second), "smoke", "smoke", "on"))
		h.Publish("fire", sensorAt(began.Add(2*time.Second), "smoke", "smoke", "off"))
		if cleared := h.hears("weft.alerts.fire._.hazard", "alert.cleared", ""); cleared.Get("id").Str != id {
			t.Errorf("%s was raised, and %s cleared", id, cleared)
		}
		if line := testkit.Must(printed.ReadString('\n')); !strings.HasPrefix(line, "alert cleared") {
			t.Errorf("watch says %q", line)
		}
		h.lists(now, client.Query{})
		h.lists(began, client.Query{}, "hazard Smoke true")
		h.lists(began, client.Query{Kind: "late"})
		h.lists(began.Add(time.Minute), client.Query{AsOf: position.String()}, "hazard Smoke true")
	})

	t.Run("backfill raises none", func(t *testing.T) {
		h := watchAlerts(t, s, "late")
		h.Publish("late", shifted(t, `
			send home/hub 10:00 sensor.state {"entity": "binary_sensor.cellar", "kind": "moisture", "state": "on"}
			send home/air 07:00-11:00 every=5m sensor.state {"entity": "co2", "state": "600", "unit": "ppm"}`)...)
		h.lists(now, client.Query{}, "hazard Cellar false", "silent home/air false")
		h.Publish("late", sensorAt(time.Now(), "gas", "gas", "on"))
		h.hears("weft.alerts.late._.hazard", "alert.raised", "gas")
		h.Publish("late", sensorAt(time.Now(), "gas", "gas", "off"))
		h.hears("weft.alerts.late._.hazard", "alert.cleared", "gas")
	})

	t.Run("private evidence alerts only its person", func(t *testing.T) {
		h := watchAlerts(t, s, "own")
		h.Publish("own", shifted(t, `
			home
			send home/hub 11:50 sensor.state {"entity": "cover.garage", "kind": "garage", "state": "open"}`)...)
		h.Publish("own", wefttest.Private(shifted(t, `go phone/mei@mei 11:55-12:00 via=0,0;3000,0`))...)
		h.hears("weft.private.own.mei.alerts.left_open", "alert.raised", "Mei is away")
		h.lists(now, client.Query{Viewer: "mei"}, "left_open Garage true")
		h.lists(now, client.Query{Viewer: "jun"})
		h.lists(now, client.Query{})
		h.Publish("own", sensorAt(time.Now(), "smoke", "smoke", "on"))
		h.hears("weft.alerts.own._.hazard", "alert.raised", "smoke")
		h.Run("forget", "--household", "own", "--source", "phone/mei", "--yes")
		if cleared := h.hears("weft.private.own.mei.alerts.left_open", "alert.cleared", ""); len(cleared.Map()) != 2 {
			t.Errorf("after a forget: %s", cleared)
		}
	})

	t.Run("the clock alone raises an owner's rule", func(t *testing.T) {
		h := watchAlerts(t, s, "rule")
		h.Publish("rule", sensorAt(time.Now(), "gate", "", "off"))
		said, err := h.Try("strategy", "apply", "--household", "rule", "--motive", "x", "--set", `alerts.rules=[{"name": "pump", "state": "> hot"}]`)
		if err == nil || !strings.Contains(said, "alerts.rules[0].entity") || !strings.Contains(said, "alerts.rules[0].state") {
			t.Errorf("a bad rule: %s%v", said, err)
		}
		h.Run("strategy", "apply", "--household", "rule", "--motive", "x", "--set", `alerts.rules=[{"name": "pump", "entity": "Pump", "state": "on", "minutes": 1}]`)
		h.Publish("rule", sensorAt(time.Now().Add(-56*time.Second), "pump", "", "on"))
		h.hears("weft.alerts.rule._.custom", "alert.raised", "Pump has been on since")
	})

	t.Run("a mistaken kind is refused", func(t *testing.T) {
		err := s.Household("fire").Do(t.Context(), http.MethodGet, "alerts", client.Query{Kind: "fire"}.Values(), nil, nil)
		if err == nil || !strings.Contains(err.Error(), "hazard, left_behind") {
			t.Error(err)
		}
	})

	t.Run("a restart raises nothing again", func(t *testing.T) {
		h := watchAlerts(t, s, "again")
		h.Publish("again", sensorAt(time.Now(), "cellar", "moisture", "on"))
		id := h.hears("weft.alerts.again._.hazard", "alert.raised", "Cellar").Get("id").Str
		// This one is raised only after the first has been saved.
		h.Publish("again", sensorAt(time.Now(), "attic", "moisture", "on"))
		h.hears("weft.alerts.again._.hazard", "alert.raised", "Attic")
		s.Stop()
		s.Restart()

		h = watchAlerts(t, s, "again")
		h.Publish("again", sensorAt(time.Now(), "cellar", "moisture", "off"))
		for got := ""; got != "alert.cleared"; {
			m := gjson.ParseBytes(testkit.Receive(t, h.messages).Data)
			if m.Get("subject").Str == id {
				got = m.Get("type").Str
			}
			if got == "alert.raised" {
				t.Fatal(m)
			}
		}
	})
}
