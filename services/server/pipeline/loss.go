package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/store"
)

// originName is that of a checkpoint which says what the stores are filled from. Its hash is the
// log's ID, and its sequence the epoch.
const originName = "log"

// Archive is what the evidence table has of a log. It is an eventlog.Source: until the stores are
// rebuilt, it may hold the only copy of what the log has lost.
type Archive struct {
	log   *eventlog.Log
	store *store.Store
	// Checkpoints are how far it has come, by partition.
	Checkpoints map[int]eventlog.Checkpoint
	// origin is zero in stores that the first release filled.
	origin eventlog.Checkpoint
}

// ReadArchive learns how the stores stand to the log.
func ReadArchive(ctx context.Context, log *eventlog.Log, s *store.Store) (*Archive, error) {
	// A process that is starting too saves the origin before any checkpoint, so read it after them.
	checkpoints, err := s.Checkpoints(ctx, archive.Name)
	if err != nil {
		return nil, err
	}
	origins, err := s.Checkpoints(ctx, originName)
	return &Archive{log: log, store: s, Checkpoints: checkpoints, origin: origins[0]}, err
}

func (a *Archive) present() eventlog.Checkpoint {
	return eventlog.Checkpoint{Seq: uint64(a.log.Epoch()), Hash: a.log.ID()}
}

// Current reports whether it was filled from this log in its present epoch.
func (a *Archive) Current() bool { return a.origin == a.present() }

// PredatesLoss reports whether the log has lost something since the stores were filled.
func (a *Archive) PredatesLoss() bool {
	return slices.ContainsFunc(a.log.AllGaps(), func(g eventlog.Gap) bool {
		return uint64(g.Epoch) >= a.origin.Seq || a.origin.Hash != a.log.ID()
	})
}

// OfThisLog reports whether its events came from this log.
func (a *Archive) OfThisLog(ctx context.Context) (bool, error) {
	if a.origin != (eventlog.Checkpoint{}) {
		return a.origin.Hash == a.log.ID(), nil
	}
	for partition, checkpoint := range a.Checkpoints {
		err := holds(ctx, a.log, partition, checkpoint)
		if checkpoint.Seq > 0 && !errors.Is(err, eventlog.ErrForeignCheckpoint) {
			return err == nil, err
		}
	}
	return false, nil
}

// Advance moves the checkpoints on to the last rows, which a crash can leave ahead of them. Those
// that move have no hash.
func (a *Archive) Advance(ctx context.Context) error {
	if len(a.Checkpoints) == 0 { // A replay withdraws them while rows are missing.
		return nil
	}
	last, err := a.store.LastPositions(ctx)
	for household, position := range last {
		partition := a.log.PartitionOf(household)
		if uint64(position.Epoch()) == a.origin.Seq && position.Seq() > a.Checkpoints[partition].Seq {
			a.Checkpoints[partition] = eventlog.Checkpoint{Seq: position.Seq()}
		}
	}
	return err
}

// Scan implements eventlog.Source.
func (a *Archive) Scan(ctx context.Context, gaps []eventlog.Gap, visit func(eventlog.Entry) error) error {
	households, err := a.store.Households(ctx, event.Latest)
	if err != nil {
		return err
	}
	for _, household := range households {
		partition := a.log.PartitionOf(household)
		if !slices.ContainsFunc(gaps, func(g eventlog.Gap) bool { return g.Partition == partition }) {
			continue
		}
		err := a.store.ScanEvidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone}, func(l store.Logged) error {
			return visit(eventlog.Entry{Household: household, Position: l.Position, JSON: l.JSON})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Reach implements eventlog.Source.
func (a *Archive) Reach(g eventlog.Gap) uint64 {
	if a.origin.Seq != uint64(g.Epoch) {
		return 0
	}
	return a.Checkpoints[g.Partition].Seq
}

// saveOrigin notes that the stores are those of the log as it now is.
func (a *Archive) saveOrigin(ctx context.Context) error {
	if a.Current() {
		return nil
	}
	if a.origin != (eventlog.Checkpoint{}) { // The higher sequence would win.
		err := a.store.DropCheckpoints(ctx, originName)
		if err != nil {
			return err
		}
	}
	return a.store.SaveCheckpoints(ctx, originName, map[int]eventlog.Checkpoint{0: a.present()})
}
