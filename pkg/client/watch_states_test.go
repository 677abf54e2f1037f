package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
)

func TestWatchCorrectsStatesFromTheList(t *testing.T) {
	state := func(entity, value string, minute int) string {
		return fmt.Sprintf(`{"entity":%q,"value":%q,"seen":"2026-07-10T12:%02d:00Z"}`, entity, value, minute)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"items":[%s,%s,%s,%s]}`, state("same", "on", 9), state("reverted", "off", 1), state("ahead", "off", 1), state("missed", "on", 1))
	}))
	defer server.Close()

	var got []string
	w := &watcher{household: New(server.URL, "token").Household("lin"), cfg: WatchConfig{Classes: []Class{State}}, resume: 5, states: map[stateKey]lastState{},
		handle: func(c Change) error {
			got = append(got, fmt.Sprint(c.Action, " ", c.State.Entity, " ", c.State.Value))
			return nil
		}}
	for i, data := range []string{
		state("same", "on", 2), state("same", "on", 3), state("same", "off", 1), state("reverted", "on", 2), state("forgotten", "on", 2), state("ahead", "on", 2),
	} {
		w.receive(t.Context(), &nats.Msg{Data: fmt.Appendf(nil, `{"type":"state.changed","position":"%v","data":%s}`, event.Position(i+1), data)})
	}
	if err := w.catchUpOnStates(t.Context(), false); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"changed same on", "changed reverted on", "changed forgotten on", "changed ahead on",
		"changed reverted off", "changed missed on", "removed forgotten <nil>",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
