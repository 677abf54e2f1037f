package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
)

func recordingWatcher(h *Household, got *[]string) *watcher {
	return &watcher{household: h, cfg: WatchConfig{Classes: []Class{Scene}}, seen: map[seenKey]seen{},
		handle: func(c Change) error {
			*got = append(*got, fmt.Sprintf("%s %s@%d", c.Action, c.ID, c.Position))
			return nil
		}}
}

func TestWatchGivesEachFormOnceAndNeverAnOlderOne(t *testing.T) {
	var got []string
	w := recordingWatcher(nil, &got)
	w.resume = 2
	for _, m := range []struct {
		action, id string
		position   event.Position
	}{
		{"updated", "old", 2}, // Covered by catching up.
		{"opened", "a", 3},
		{"opened", "a", 3}, // For its second participant.
		{"updated", "a", 5},
		{"removed", "a", 5}, // It left one subject for another.
		{"updated", "a", 4},
		{"closed", "a", 5},
		{"updated", "a", 6},
		{"removed", "a", 7}, // It left both its subjects, for a third.
		{"removed", "a", 7},
		{"updated", "a", 7},
		{"removed", "a", 8},
		{"removed", "b", 8},
	} {
		w.receive(t.Context(), &nats.Msg{Data: fmt.Appendf(nil, `{"type":"scene.%s","data":{"id":%q,"position":"%v","open":%t}}`,
			m.action, m.id, m.position, m.action != "closed")})
	}
	<-w.removalDue
	w.releaseRemoval(t.Context())
	if want := []string{"opened a@3", "updated a@5", "closed a@5", "updated a@6", "updated a@7", "removed a@8", "removed b@8"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWatchGivesAHeldOpeningAndClosingOnceAfterCatchingUpOnThem(t *testing.T) {
	var got []string
	w := recordingWatcher(nil, &got)
	catchUp := func(position event.Position, open bool) {
		w.deliver(t.Context(), sceneChange(event.Scene{Stretch: event.Stretch{ID: "a", Position: position, Open: open}}))
	}
	hear := func(action string, position event.Position) {
		w.receive(t.Context(), &nats.Msg{Data: fmt.Appendf(nil, `{"type":"scene.%s","live":true,"data":{"id":"a","position":"%v","open":%t,"live":true}}`,
			action, position, action != "closed")})
	}
	catchUp(3, true)
	hear("opened", 3)
	hear("opened", 3)
	hear("opened", 4) // Someone has joined.
	catchUp(5, false)
	hear("closed", 5)
	hear("closed", 5)
	catchUp(6, false) // Its end has moved.
	if want := []string{"updated a@3", "opened a@3", "updated a@4", "closed a@5", "closed a@5", "updated a@6"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWatchLeavesOpeningsAndClosingsToTheTopicsForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []string
		w := recordingWatcher(nil, &got)
		w.deferred = map[seenKey]deferral{}
		record := w.handle
		w.handle = func(c Change) error {
			if c.Resume >= c.Position {
				t.Errorf("resuming at %v would skip a change that waits", c.Resume)
			}
			return record(c)
		}
		catchUp := func(id string, position event.Position, open bool) {
			w.deliverOrDefer(t.Context(), sceneChange(event.Scene{Stretch: event.Stretch{ID: id, Position: position, Open: open}}))
			w.resume = position
			w.releaseDeferred(t.Context(), false)
		}
		hear := func(action string, position event.Position) {
			w.receive(t.Context(), &nats.Msg{Data: fmt.Appendf(nil, `{"type":"scene.%s","live":true,"data":{"id":"a","position":"%v","open":%t,"live":true}}`,
				action, position, action != "closed")})
		}
		catchUp("a", 3, true)
		hear("opened", 3)
		catchUp("a", 4, false)
		hear("closed", 4)
		catchUp("undone", 5, true)
		w.deliverOrDefer(t.Context(), removalChange(Removal{Class: Scene, ID: "undone", Position: 6}))
		catchUp("lost", 7, true)
		time.Sleep(deferFor)
		catchUp("lost", 8, true)
		if want := []string{"opened a@3", "closed a@4", "updated lost@8"}; !slices.Equal(got, want) || len(w.deferred) > 0 {
			t.Errorf("got %q, want %q; %v waits", got, want, w.deferred)
		}
	})
}

func TestWatchListsAgainWhenItsPositionIsGone(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v1/households/lin/changes":
			w.WriteHeader(http.StatusGone)
		case r.FormValue("cursor") == "":
			_, _ = fmt.Fprintf(w, `{"items":[{"id":"a"}],"next":"b","position":"%v"}`, event.Position(9))
		default:
			_, _ = fmt.Fprintf(w, `{"items":[{"id":"b","open":true}],"position":"%v"}`, event.Position(10))
		}
	}))
	defer server.Close()
	var got []string
	w := recordingWatcher(New(server.URL, "").Household("lin"), &got)
	w.alerts = map[string]event.Alert{"held": {ID: "held"}}
	err := w.fetch(t.Context(), 1)
	if want := []string{"reset @0", "updated held@0", "closed a@0", "updated b@0"}; err != nil || !slices.Equal(got, want) || w.resume != 9 || len(w.alerts) != 1 {
		t.Errorf("got %q up to %v, %v", got, w.resume, err)
	}
}
