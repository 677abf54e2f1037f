package main_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestAStrategyEventGovernsHistoryOrIsRefused(t *testing.T) {
	server := wefttest.Start(t)
	day := func(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }
	project := func(name string, n int) event.Event {
		return event.New("phone/mei", name, day(n), &event.FactStated{Entity: "mei", Property: "project", Value: name})
	}
	choose := func(id, doc string) event.Event {
		return event.New("assistant/setup", id, day(9), &event.StrategyChosen{Strategy: []byte(doc)})
	}
	expect := func(want string, args ...string) {
		t.Helper()
		server.Digest("h")
		listed := server.Run(append([]string{"facts", "--json", "--entity", "mei", "--property", "project"}, args...)...)
		for _, name := range []string{"loom", "shuttle"} {
			if strings.Contains(listed, name) != strings.Contains(want, name) {
				t.Errorf("facts %q: want %s, got:\n%s", args, want, listed)
			}
		}
	}

	early := server.Publish("h", project("loom", 1))
	server.Publish("h", project("shuttle", 5))
	expect("loom", "--at", "2025-01-03")
	expect("shuttle", "--at", "2025-01-07")
	expect("loom", "--at", "2025-01-07", "--as-of", early.String())

	result, _ := server.Household("h").Publish(t.Context(), choose("bad", `{"graph": {"move_days": 0}}`))
	if err := result.Err(); err == nil || !strings.Contains(err.Error(), "graph.move_days: 0 is outside") {
		t.Errorf("a strategy that is out of range gave %v", err)
	}

	server.Publish("h", choose("good", `{"graph": {"properties": {"project": {"many": true}}}}`))
	expect("loom and shuttle", "--at", "2025-01-07")
}
