package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestStatesReachSubscribers(t *testing.T) {
	s := start(t)
	count, began := 0, time.Now().In(time.FixedZone("", 3600))
	reading := func(source string, p event.Payload) event.Event {
		count++
		return event.New(source, fmt.Sprint(count), began.Add(time.Duration(count)*time.Millisecond), p)
	}
	door := func(state string) event.Event {
		return reading("home/hub", &event.SensorState{Entity: "binary_sensor.back_door", Kind: "door", State: state})
	}
	watch := func(t *testing.T, household string, after event.Position) <-chan client.Change {
		changes, ready, ended := make(chan client.Change, 100), make(chan struct{}), make(chan error)
		ctx, stop := context.WithCancel(t.Context())
		cfg := client.WatchConfig{NATS: s.NATS, After: after, Classes: []client.Class{client.State}, Viewer: "mei", OnReady: func() { close(ready) }}
		go func() {
			ended <- s.Household(household).Watch(ctx, cfg, func(c client.Change) error {
				changes <- c
				return nil
			})
		}()
		t.Cleanup(func() {
			stop()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Errorf("the watch ended with %v", err)
			}
		})
		testkit.Receive(t, ready)
		return changes
	}

	t.Run("they say what the list says", func(t *testing.T) {
		s.Publish("a", reading("phone/mei", &event.LocationZone{Place: "Depot", Lat: 48.14, Lon: 11.58, RadiusM: 100}), door("off"))
		s.Digest("a")
		changes := watch(t, "a", event.Latest)
		pulse := reading("wearable/watch", &event.HealthSample{Metric: "heart_rate", Value: 61.0})
		pulse.Person = "mei"
		s.Publish("a", append(wefttest.Private([]event.Event{pulse}), door("on"), reading("car/ev", &event.LocationFix{Lat: 48.14, Lon: 11.58}))...)

		heard := map[string]event.State{}
		for range 3 {
			c := testkit.Receive(t, changes)
			heard[c.State.Entity] = *c.State
			if !c.Live || c.Action != client.Changed {
				t.Errorf("%+v", c)
			}
		}
		for _, listed := range testkit.Must(client.Collect(s.Household("a").States(t.Context(), client.StateQuery{Query: client.Query{Viewer: "mei"}}))) {
			if listed.Kind != "door" {
				listed.Since = time.Time{} // It is the series' first reading.
			}
			if !reflect.DeepEqual(heard[listed.Entity], listed) {
				t.Errorf("heard %+v\nlisted %+v", heard[listed.Entity], listed)
			}
		}
	})

	t.Run("a held reading that is forgotten is not sent", func(t *testing.T) {
		_, sub := subscribe(t, s, "weft.states.b.>")
		next := func() string {
			return gjson.GetBytes(testkit.Must(sub.NextMsg(testkit.Patience)).Data, "data.value").String()
		}
		level := func(entity, state string) event.Event {
			return reading("home/hub", &event.SensorState{Entity: entity, State: state})
		}
		s.Publish("b", level("first", "10"), level("second", "10"))
		next()
		next()
		held, secret := time.Now(), level("first", "11")
		s.Publish("b", secret, level("second", "12"))
		testkit.Check(t, s.Household("b").Do(t.Context(), http.MethodPost, "forget", nil, map[string]any{"events": []event.Ref{secret.Ref()}}, nil))
		// On a slow machine the hold may end before the forget does.
		inTime := time.Since(held) < 4*time.Second
		got := next()
		if got != "12" && inTime {
			t.Errorf("after the forget came %s", got)
		}
	})

	t.Run("Watch lists them first", func(t *testing.T) {
		s.Publish("c", door("off"), door("on"))
		s.Digest("c")
		changes := watch(t, "c", 0)
		s.Publish("c", door("off"))
		for _, want := range []string{"on false", "off true"} {
			c := testkit.Receive(t, changes)
			got := fmt.Sprint(c.State.Value, " ", c.Live)
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
