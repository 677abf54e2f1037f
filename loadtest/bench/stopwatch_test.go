package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

func TestDelaysAreMeasuredFromTheSchedule(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(ms int) time.Time { return start.Add(time.Duration(ms) * time.Millisecond) }
	w, due := newStopwatch(), map[cause]time.Time{}
	for record, m := range []struct {
		action        string
		due, received int
	}{
		{"closed", 0, 20},
		{"updated", 500, 1020},  // Within a second of the last: coalesced.
		{"updated", 3000, 8000}, // Slow, but not for that reason.
		{"removed", 8100, 8130}, // Never held.
	} {
		position := event.NewPosition(0, uint64(record), 0)
		due[cause{"home", uint64(record)}] = at(m.due)
		message := fmt.Appendf(nil, `{"id":"s-%s","type":"scene.%s","subject":"s","time":%q,"position":"%[1]s"}`,
			position, m.action, at(m.received).Format(time.RFC3339Nano))
		w.note("weft.scenes.home.mei.drive", message, at(m.received))
		w.note("weft.scenes.home.jun.drive", message, at(m.received))
	}

	prompt, coalesced := w.delays(due)
	if want := (delays{20 * time.Millisecond, 30 * time.Millisecond, 5 * time.Second}); !slices.Equal(prompt, want) {
		t.Errorf("prompt = %v, want %v", prompt, want)
	}
	if want := (delays{520 * time.Millisecond}); !slices.Equal(coalesced, want) {
		t.Errorf("coalesced = %v, want %v", coalesced, want)
	}
}
