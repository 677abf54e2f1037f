package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit/simtest"
)

// newCalmSimulation is of a single process, in which nothing fails unless the test makes it.
func newCalmSimulation(t *testing.T) *simulation {
	s := newSimulation(t, 0, map[string]int{})
	s.setup = single
	s.failureRate = 0
	return s
}

// The steward purges the tombstones of entities as soon as a forget can be read, which is before its
// checkpoint is saved. After a crash in between, the redo must not bring such an entity back.
func TestARedoDoesNotReviveAnEntityWhoseTombstoneWasPurged(t *testing.T) {
	for name, checkpoint := range map[string]uint64{"new household": 1, "household with a past": 2} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newCalmSimulation(t)
				h := s.households[0]
				at := simtest.Now.Add(-time.Hour)
				visit := func(id string) event.Event {
					e := event.New("phone/mei", id, at, &event.LocationVisit{End: at.Add(time.Hour), Lat: new(31.0), Lon: new(121.0)})
					e.Person = "mei"
					at = at.Add(-24 * time.Hour)
					return e
				}
				zone := event.New("phone/mei", "zone", at, &event.LocationZone{Place: "Clinic", Lat: 32, Lon: 122, RadiusM: 100})
				zone.Item = "zone"
				deleted := zone
				deleted.ID, deleted.Revision, deleted.Deleted = "zone-deleted", 1, true

				stop := s.start()
				s.send(h, visit("first"))
				s.send(h, zone, visit("forgotten"))
				s.forgetRange(h, 2, 3)
				s.send(h, deleted, visit("last"))
				s.readBarrier(h)
				stop()

				s.rewindDerive(s.log.PartitionOf(h.name), checkpoint)
				defer s.start()()
				s.readBarrier(h)
			})
		})
	}
}

// A worker that began to redo a stalled one's records may have stored a passing place, and then stopped.
func TestARedoCorrectsAGraphThatTwoPredecessorsWrote(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newCalmSimulation(t)
		h := s.households[0]
		stop := s.start()
		for day := range 2 {
			at := simtest.Now.AddDate(0, 0, -1-day)
			s.send(h, event.New("phone/mei", fmt.Sprint(day), at, &event.LocationVisit{End: at.Add(time.Hour), Lat: new(31.0), Lon: new(121.0)}))
			s.readBarrier(h)
		}
		stop()

		passing := &event.Entity{ID: "place-passing", Kind: "place", Lat: 32, Lon: 122}
		change := memory.Change{Key: memory.KeyOf(passing), After: passing}
		s.must(s.store.InsertOutputs(t.Context(), store.RowsOf(nil, h.name, change, h.evidence[0].Position)))
		s.rewindDerive(s.log.PartitionOf(h.name), h.evidence[0].Position.Seq())
		defer s.start()()
		s.readBarrier(h)
	})
}

// A replay may fail after it has dropped the checkpoints, and before it has emptied the table. The
// services must then overwrite the rows that are left, and not take the table for empty.
func TestAReplayThatFailsHalfwayLeavesNoStaleRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newCalmSimulation(t)
		s.brokenMethod = "Reset"
		h := s.households[0]
		visit := event.New("phone/mei", "visit", simtest.Now.Add(-time.Hour), &event.LocationVisit{End: simtest.Now, Lat: new(31.0), Lon: new(121.0)})
		visit.Item = "visit"
		deleted := visit
		deleted.ID, deleted.Revision, deleted.Deleted = "visit-deleted", 1, true

		defer s.start()()
		s.send(h, visit)
		s.readBarrier(h)
		s.backlogged.Store(true) // So that steps wait, and merge where they may.
		s.send(h, deleted)
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		if err := s.anyRunning().pipeline.Replay(ctx, "", nil); !errors.Is(err, errInjected) {
			t.Errorf("the replay ended with %v", err)
		}
		time.Sleep(5 * time.Second)
		s.readBarrier(h)
	})
}

// A household's rows may be ahead of its partition's checkpoint. Its replay must not write the state
// at the checkpoint, whose entities and facts no redo would remove.
func TestAHouseholdsReplayDoesNotGoBackToTheCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newCalmSimulation(t)
		h := s.households[0]
		zone := event.New("phone/mei", "zone", simtest.Now, &event.LocationZone{Place: "Clinic", Lat: 32, Lon: 122, RadiusM: 100})
		zone.Item = "zone"
		deleted := zone
		deleted.ID, deleted.Revision, deleted.Deleted = "zone-deleted", 1, true
		visit := event.New("phone/mei", "visit", simtest.Now.Add(-time.Hour), &event.LocationVisit{End: simtest.Now, Lat: new(31.0), Lon: new(121.0)})

		stop := s.start()
		s.backlogged.Store(true) // So that the two records make one step, and the replay comes before the redo.
		s.send(h, zone)
		s.send(h, deleted, visit)
		s.readBarrier(h)
		stop()

		s.rewindDerive(s.log.PartitionOf(h.name), 2)
		defer s.start()()
		s.replay(h.name, nil)
		s.readBarrier(h)
	})
}

// A replay that comes before a forget is derived must not remove its outputs at a position that a follower has passed.
func TestAHouseholdsReplayDoesNotHideAForgetFromAFollower(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newCalmSimulation(t)
		h := s.households[0]
		defer s.start()()
		s.send(h, event.New("phone/mei", "visit", simtest.Now.Add(-time.Hour), &event.LocationVisit{End: simtest.Now, Lat: new(31.0), Lon: new(121.0)}))
		s.readBarrier(h)
		s.readPosition(h)

		s.backlogged.Store(true) // So that the forget's step waits.
		s.forgetRange(h, 0, 1)
		s.replay(h.name, nil)
		s.readBarrier(h)
		s.checkFollower(h)
	})
}

func (s *simulation) send(h *household, events ...event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appendLocked(s.entriesOf(h, events))
}

// rewindDerive leaves the store as if no later checkpoint had been saved.
func (s *simulation) rewindDerive(partition int, seq uint64) {
	ctx := s.t.Context()
	s.must(s.store.DropCheckpoints(ctx, derive.Name))
	s.must(s.log.Read(ctx, partition, eventlog.Checkpoint{}, func(r *eventlog.Record) error {
		if r.Seq != seq {
			return nil
		}
		return s.store.SaveCheckpoints(ctx, derive.Name, map[int]eventlog.Checkpoint{partition: r.Checkpoint()})
	}))
}
