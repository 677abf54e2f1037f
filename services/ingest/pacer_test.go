package ingest

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBackfillIsPacedOnlyWhileAnotherHouseholdIsLive(t *testing.T) {
	const unpaced, refused = -1, -2
	p, start := newPacer(1000, nil), time.Now()
	for i, step := range []struct {
		atMS      int
		household string
		events    int
		waitMS    int
	}{
		{0, "importer", 1000, unpaced},
		{1, "importer", 1, unpaced}, {1, "importer", 1000, unpaced}, // Its own live events hold nothing back.
		{2, "neighbour", 1, unpaced}, {2, "importer", 1, unpaced},
		{2, "importer", 2000, 0}, {2, "importer", 2000, 2000}, {502, "importer", 2000, 3500}, {502, "importer", 2000, refused},
		{502, "importer", 1, unpaced}, {502, "third", 1000, 0},
		{1100, "importer", 1000, unpaced}, // The neighbour has fallen silent.
	} {
		now := start.Add(time.Duration(step.atMS) * time.Millisecond)
		turn, paced := p.book(step.household, step.events, now)
		got := int(turn.Sub(now).Milliseconds())
		if !paced {
			got = unpaced
		} else if turn.IsZero() {
			got = refused
		}
		if got != step.waitMS {
			t.Errorf("step %d, %+v: got %d", i, step, got)
		}
	}
}

func TestBackfillWaitsForItsHouseholdToCatchUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		caughtUp := time.Now().Add(maxHold + time.Second)
		p := newPacer(1000, func(string) bool { return time.Now().Before(caughtUp) })
		if p.await("importer", time.Now()) {
			t.Error("it went on while the household was behind")
		}
		if !p.await("importer", time.Now()) || time.Now().Before(caughtUp) {
			t.Error("it did not go on when the household had caught up")
		}
		if p.await("importer", time.Time{}) {
			t.Error("it went on without a turn")
		}
	})
}
