package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

// onTopics is a follower that has caught up, and hears only what a test announces. It returns the types that it delivers.
func onTopics(t *testing.T, s Subscription) (*follower, *[]string) {
	var delivered []string
	f := &Feed{households: map[string]*household{}}
	w := &follower{Subscription: s, feed: f, wake: make(chan struct{}, 1), interrupt: func(error) {}}
	w.to.Deliver = func(_ context.Context, m Message) error {
		delivered = append(delivered, m.Type)
		return nil
	}
	t.Cleanup(f.join(w))
	w.household.checked = time.Now().AddDate(1, 0, 0) // There is no log to ask.
	return w, &delivered
}

func announce(subject, eventType string, position event.Position, data any) *nats.Msg {
	m := testkit.Must(draft{id: "id", eventType: eventType, about: "late-1", position: position, data: data}.message("home"))
	return &nats.Msg{Subject: subject, Data: m.JSON}
}

func TestAnAlertThatLeavesOnePersonIsNotCleared(t *testing.T) {
	for person, want := range map[string]string{"": "raised updated cleared", "jun": "raised updated cleared", "ann": ""} {
		synctest.Test(t, func(t *testing.T) {
			w, delivered := onTopics(t, Subscription{Household: "home", Person: person})
			both := event.Alert{ID: "late-1", People: []string{"jun", "mei"}}
			one := event.Alert{ID: "late-1", People: []string{"jun"}}
			tell := func(person, action string, a event.Alert) {
				w.feed.hear(announce("weft.alerts.home."+person+".late", "alert."+action, 1, a))
			}
			tell("jun", raised, both)
			tell("mei", raised, both)
			time.Sleep(time.Second)
			tell("mei", cleared, both)
			tell("jun", updated, one)
			time.Sleep(time.Second)
			tell("jun", cleared, one)
			w.forwardAlerts(t.Context())
			if got := strings.ReplaceAll(strings.Join(*delivered, " "), "alert.", ""); got != want {
				t.Errorf("for %q came %q", person, got)
			}
		})
	}
}

// overtakenReader lists one alert, and lets a topic speak during its first few listings.
type overtakenReader struct {
	Reader
	alert     event.Alert
	meanwhile []func()
}

func (r *overtakenReader) AlertsInForce(context.Context, string, string) (event.Alerts, error) {
	if len(r.meanwhile) > 0 {
		r.meanwhile[0]()
		r.meanwhile = r.meanwhile[1:]
	}
	return event.Alerts{Items: []event.Alert{r.alert}}, nil
}

func TestACatchUpRaisesAnAlertThatATopicUpdatesMeanwhile(t *testing.T) {
	log := logtest.New(t, 1).Log
	for updates, want := range map[int]string{0: "alert.raised", 1: "alert.raised", maxListings - 1: "alert.raised", maxListings: ""} {
		w, delivered := onTopics(t, Subscription{Household: "home"})
		alert := event.Alert{ID: "hazard-1", Kind: event.AlertHazard, Summary: "Gas.", Live: true}
		update := func() { w.feed.hear(announce("weft.alerts.home._.hazard", "alert.updated", 1, alert)) }
		w.feed.cfg = Config{
			Log: log, Reader: &overtakenReader{alert: alert, meanwhile: slices.Repeat([]func(){update}, updates)},
			AwaitForgets: func(context.Context, string) error { return nil },
		}
		if err := w.catchUpOnAlerts(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(*delivered, " "); got != want || want == "" && w.due&alertsPart == 0 {
			t.Errorf("after %d updates came %q, and %v is due", updates, got, w.due)
		}
	}
}

func TestWhatWaitsIsBoundedAndForgotten(t *testing.T) {
	w, _ := onTopics(t, Subscription{Household: "home"})
	f := w.feed
	announceAll := func(position event.Position, count int) {
		for i := range count {
			data := map[string]string{"id": fmt.Sprint("late-", i), "summary": strings.Repeat("x", 1000)}
			f.hear(announce("weft.alerts.home._.late", "alert.raised", position, data))
			w.receive(announce("weft.facts.home._.stated", "fact.opened", position, data))
		}
	}
	held := func() []int { return []int{len(w.household.heard), len(w.inbox), f.heardBytes, w.inboxBytes} }

	announceAll(1, 1000)
	if len(w.household.heard) != maxHeardByHousehold || w.inboxBytes > maxInboxBytes || len(w.inbox) == 0 || !w.dropped {
		t.Errorf("a subscriber that takes nothing costs %v", held())
	}
	f.noteForget("home", 2, time.Now())
	announceAll(1, 1) // It was on its way.
	if slices.Max(held()) > 0 {
		t.Errorf("a forget left %v", held())
	}
	announceAll(3, 1)
	f.evict(time.Now())
	if slices.Min(held()) == 0 {
		t.Errorf("what came after the forget left only %v", held())
	}
	f.evict(time.Now().Add(keepAlertsFor + time.Second))
	if f.heardBytes > 0 {
		t.Errorf("an old alert left %v", held())
	}
}
