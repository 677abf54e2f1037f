package memory_test

import (
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
)

func TestVerdicts(t *testing.T) {
	at := time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC)
	kettle := func(id string, after time.Duration) event.Event {
		e := event.New("phone/mei", id, at.Add(after), &event.ProximitySeen{Object: "kettle", RSSIDBm: new(-50.0)})
		e.Person = "mei"
		return e
	}
	a, b, z, late := kettle("a", 0), kettle("b", 30*time.Second), kettle("z", 40*time.Second), kettle("late", 20*time.Second)
	saw := householdtest.Evidence([]event.Event{a, b, z})
	verdict := householdtest.VerdictOn(t, "verdict", at.Add(time.Hour), event.Verdict{Activity: "descaling"}, saw)
	feedback := func(action string, after time.Duration) event.Event {
		f := &event.Feedback{Action: action, Target: "scene", Text: "Mei filled a bottle", Anchors: []event.Anchor{memory.AnchorOf(saw[0])}}
		return event.New("assistant/mei", action, verdict.Time.Add(after), f)
	}

	for name, c := range map[string]struct {
		events []event.Event
		counts bool
	}{
		"what it saw":             {[]event.Event{a, b, z}, true},
		"one event fewer":         {[]event.Event{a, z}, false},
		"a late event":            {[]event.Event{a, b, z, late}, false},
		"an earlier correction":   {[]event.Event{a, b, z, feedback(event.Correct, -time.Minute)}, false},
		"a later correction":      {[]event.Event{a, b, z, feedback(event.Correct, time.Minute)}, false},
		"an earlier confirmation": {[]event.Event{a, b, z, feedback(event.Confirm, -time.Minute)}, false},
		"a later confirmation":    {[]event.Event{a, b, z, feedback(event.Confirm, time.Minute)}, true},
	} {
		scenes := memory.Derive(householdtest.Evidence(append(c.events, verdict))).Scenes
		if len(scenes) != 1 || (scenes[0].Activity == "descaling") != c.counts {
			t.Errorf("%s: want one scene, with the verdict: %v; got %+v", name, c.counts, scenes)
		}
	}
}
