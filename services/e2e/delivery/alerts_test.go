package delivery

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

const onlyAlerts = "topics=alerts"

// hazard switches a sensor, and returns once a stream that stays open has heard of it.
func hazard(s *wefttest.Server, household, kind, state string) {
	witness := s.Stream(s.Token, household, onlyAlerts, "")
	defer witness.Close()
	witness.Until("stream.current")
	s.Publish(household, sensor(kind, state))
	witness.Until(map[string]string{"on": "alert.raised", "off": "alert.cleared"}[state])
}

// pullUntil acknowledges nothing.
func pullUntil(t *testing.T, consumer jetstream.Consumer, eventType string) {
	t.Helper()
	testkit.Until(t, eventType+" comes", func() bool { return gjson.GetBytes(pull(t, consumer).Data(), "type").Str == eventType })
}

func TestAlerts(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors)
	cursor := ""
	resume := func(after, want string) []wefttest.StreamMessage {
		t.Helper()
		var missed []wefttest.StreamMessage
		missed, cursor = s.CatchUp(s.Token, "home", onlyAlerts, cursor)
		if types(missed) != want {
			t.Fatalf("after %s came %v", after, missed)
		}
		return missed
	}
	resume("nothing", "")
	hazard(s, "home", "smoke", "on")
	hazard(s, "home", "smoke", "off")
	resume("an alert came and went", "alert.raised alert.cleared")
	hazard(s, "home", "moisture", "on")
	resume("an alert was raised", "alert.raised")
	resume("nothing more", "")

	// This client has an alert in hand, unacknowledged, when that ends and the server is killed.
	token := assistant(s, "in-hand", "in-hand", "")
	s.Publish("in-hand", sensor("smoke", "on"))
	pullUntil(t, s.Consumer("in-hand", token), "alert.raised")
	s.Publish("in-hand", sensor("smoke", "off"))
	s.Digest("in-hand")

	s.Kill()
	s.Restart()
	pullUntil(t, s.Consumer("in-hand", token), "alert.cleared")
	resume("a restart", "")
	s.Publish("home", sensor("moisture", "off"), sensor("gas", "on"))
	talk := s.Stream(s.Token, "talk", "topics=scenes", "")
	s.Publish("talk", turn("1", time.Now()))
	talk.Until("scene.opened")
	s.Stop()
	s.Restart()
	resume("changes before a restart", "alert.cleared alert.raised")
	talk = s.Stream(s.Token, "talk", "topics=scenes", talk.Cursor)
	s.Publish("talk", turn("2", time.Now()))
	if got := types(talk.Until("scene.updated")); strings.Contains(got, "scene.opened") {
		t.Errorf("a scene that was open before a restart gave %s", got)
	}

	t.Run("forgotten", func(t *testing.T) {
		s := s.For(t)
		consumer := s.Consumer("hub", assistant(s, "hub", "forgets", ""))
		stream := s.Stream(s.Token, "forgets", onlyAlerts, "")
		stream.Until("stream.current")
		before := stream.Cursor
		smoke := event.New("home/hub", "1", time.Now(), &event.SensorState{Entity: "zqmarker", Name: "zqmarker", Kind: "smoke", State: "on"})
		s.Publish("forgets", smoke)
		if raised := last(stream.Until("alert.raised")); !strings.Contains(raised.Raw, "zqmarker") {
			t.Fatalf("the marker is not in %s", raised.Raw)
		}
		awaitPending(t, consumer, 2)

		s.Run("forget", "--household", "forgets", "--event", "home/hub:1", "--yes")
		missed, _ := s.CatchUp(s.Token, "forgets", onlyAlerts, before)
		if after := fmt.Sprint(missed, stream.Until("alert.cleared")); len(missed) > 0 || strings.Contains(after, "zqmarker") {
			t.Errorf("after the forget came %s", after)
		}
		s.Publish("forgets", fact("likes", "tea"))
		for m := pull(t, consumer); !strings.Contains(string(m.Data()), "fact.opened"); m = pull(t, consumer) {
			if strings.Contains(string(m.Data()), "zqmarker") {
				t.Errorf("after the forget, the consumer had %s", m.Data())
			}
		}
	})

	t.Run("a reset raises nothing again", func(t *testing.T) {
		s := s.For(t)
		token := assistant(s, "reset", "reset", "mei")
		var replica wefttest.Replica
		stream := s.Stream(token, "reset", "", "start")
		s.Publish("reset", sensor("smoke", "on"))
		got := stream.Until("alert.raised")
		leak := sensor("moisture", "on")
		leak.Person, leak.Visibility = "mei", event.Private
		s.Publish("reset", leak)
		got = append(got, stream.Until("stream.reset")...)
		rest, _ := s.CatchUp(token, "reset", "", stream.Cursor)
		apply(&replica, append(got, rest...))
		check(t, s.Differences(&replica, "reset", url.Values{"viewer": {"mei"}}, "alerts", "states"))

		news := map[string]int{}
		for _, m := range append(got, stream.Until("state.changed")...) {
			if strings.HasPrefix(m.Get("type").Str, "alert.") && m.Get("live").Bool() {
				news[m.Get("data.entity").Str]++
			}
		}
		if news["smoke"] != 1 || news["moisture"] > 1 || strings.Count(types(append(got, rest...)), "alert.raised") != 2 {
			t.Errorf("these were news: %v; and resuming gave %s", news, types(rest))
		}
	})

	t.Run("private", func(t *testing.T) {
		s := s.For(t)
		mei := s.Stream(assistant(s, "mei", "private", "mei"), "private", onlyAlerts, "")
		jun := s.Stream(assistant(s, "jun", "private", "jun"), "private", onlyAlerts, "")
		secret := sensor("gas", "on")
		secret.Person, secret.Visibility = "mei", event.Private
		s.Publish("private", secret)
		if raised := last(mei.Until("alert.raised")); raised.Get("data.entity").Str != "gas" {
			t.Errorf("Mei got %s", raised.Raw)
		}
		s.Publish("private", sensor("smoke", "on"))
		for _, stream := range []*wefttest.Stream{mei, jun} {
			if raised := last(stream.Until("alert.raised")); raised.Get("data.entity").Str != "smoke" {
				t.Errorf("in place of the smoke came %s", raised.Raw)
			}
		}
	})
}
