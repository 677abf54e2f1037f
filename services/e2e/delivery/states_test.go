package delivery

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func weighing(item string, daysAgo int, kg float64) event.Event {
	e := event.New("phone/mei", item, time.Now().AddDate(0, 0, -daysAgo), &event.HealthSample{Metric: "body_mass", Value: kg})
	e.Person, e.Item = "mei", item
	return e
}

func deletion(e event.Event) event.Event {
	e.ID, e.Revision, e.Deleted = e.ID+"-deleted", 1, true
	return e
}

// withdrawsStates takes readings away in each way that there is, from a subscriber that stays and one that resumes.
func withdrawsStates(t *testing.T, s *wefttest.Server) {
	const household, query = "withdrawn", "topics=states"
	var (
		staying, resuming wefttest.Replica
		cursor            = "start"
	)
	stream := s.Stream(s.Token, household, query, cursor)
	go func() {
		for m := range stream.Messages {
			staying.Apply([]byte(m.Raw))
		}
	}()
	resume := func(after string, wantsReset bool) {
		t.Helper()
		var missed []wefttest.StreamMessage
		missed, cursor = s.CatchUp(s.Token, household, query, cursor)
		apply(&resuming, missed)
		err := s.Differences(&resuming, household, url.Values{}, "states")
		if err != nil || strings.Contains(types(missed), "stream.reset") != wantsReset {
			t.Fatalf("after %s came %q: %v", after, types(missed), err)
		}
	}
	register := func(id string, removed bool) event.Event {
		r := &event.Registration{Type: "x.bowl", Removed: removed}
		if !removed {
			r.Schema = json.RawMessage(`{"properties":{"level":{"type":"string"}}}`)
			r.Fields = []event.RegisteredField{{Field: "level", As: event.AsState}}
		}
		return event.New("assistant/weft", id, time.Now(), r)
	}
	bowl, light, older, newer := sensor("bowl", ""), sensor("light", "on"), weighing("older", 2, 60), weighing("newer", 1, 61)
	bowl.Type, bowl.Data = "x.bowl", json.RawMessage(`{"level":"full"}`)

	s.Publish(household, register("1", false), bowl, light, older, newer)
	resume("the first events", false)
	s.Publish(household, sensor("temperature", "20"))
	resume("a new state", false)
	s.Publish(household, deletion(newer))
	resume("the latest reading was deleted", false)
	s.Publish(household, deletion(older))
	resume("the only reading was deleted", true)
	s.Publish(household, register("2", true))
	resume("a type was removed", true)
	s.Run("forget", "--household", household, "--event", fmt.Sprint(light.Source, ":", light.ID), "--yes")
	resume("a state was forgotten", true)
	testkit.Eventually(t, func() error { return s.Differences(&staying, household, url.Values{}, "states") })
}
