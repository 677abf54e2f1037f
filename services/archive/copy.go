package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
)

// originName is that of a checkpoint which says what the stores are filled from. Its hash is the
// log's ID, and its sequence the epoch.
const originName = "log"

// CopyLog is what a Copy needs of an eventlog.Log.
type CopyLog interface {
	ID() [sha256.Size]byte
	Epoch() uint16
	AllGaps() []eventlog.Gap
	Partitions() int
	PartitionOf(household string) int
	Read(ctx context.Context, partition int, after eventlog.Checkpoint, fn func(*eventlog.Record) error) error
}

// CopyStore is what a Copy needs of a store.Store.
type CopyStore interface {
	projector.Store
	DropCheckpoints(ctx context.Context, services ...string) error
	Households(ctx context.Context, until event.Position) ([]string, error)
	LastPositions(ctx context.Context) (map[string]event.Position, error)
	ScanEvidence(ctx context.Context, household string, f store.EvidenceFilter, visit func(store.Logged) error) error
}

// Copy is what the evidence table has of a log. It is an eventlog.Source: until the stores are
// rebuilt, it may hold the only copy of what the log has lost.
type Copy struct {
	log   CopyLog
	store CopyStore
	// Checkpoints are how far it has come, by partition.
	Checkpoints map[int]eventlog.Checkpoint
	// origin is zero in stores that the first release filled.
	origin eventlog.Checkpoint
}

// ReadCopy reads which log the stores were filled from, and how far.
func ReadCopy(ctx context.Context, log CopyLog, s CopyStore) (*Copy, error) {
	// A process that is starting too saves the origin before any checkpoint, so read it after them.
	checkpoints, err := s.Checkpoints(ctx, Name)
	if err != nil {
		return nil, err
	}
	origins, err := s.Checkpoints(ctx, originName)
	return &Copy{log: log, store: s, Checkpoints: checkpoints, origin: origins[0]}, err
}

func (c *Copy) present() eventlog.Checkpoint {
	return eventlog.Checkpoint{Seq: uint64(c.log.Epoch()), Hash: c.log.ID()}
}

// Current reports whether it was filled from this log in its present epoch.
func (c *Copy) Current() bool { return c.origin == c.present() }

// PredatesLoss reports whether the log has lost something since the stores were filled.
func (c *Copy) PredatesLoss() bool {
	return slices.ContainsFunc(c.log.AllGaps(), func(g eventlog.Gap) bool {
		return uint64(g.Epoch) >= c.origin.Seq || c.origin.Hash != c.log.ID()
	})
}

// OfThisLog reports whether its events came from this log.
func (c *Copy) OfThisLog(ctx context.Context) (bool, error) {
	if c.origin != (eventlog.Checkpoint{}) {
		return c.origin.Hash == c.log.ID(), nil
	}
	for partition, checkpoint := range c.Checkpoints {
		err := CheckCheckpoint(ctx, c.log, partition, checkpoint)
		if checkpoint.Seq > 0 && !errors.Is(err, eventlog.ErrForeignCheckpoint) {
			return err == nil, err
		}
	}
	return false, nil
}

// Advance moves the checkpoints on to the last rows, which a crash can leave ahead of them. Those
// that move have no hash.
func (c *Copy) Advance(ctx context.Context) error {
	if len(c.Checkpoints) == 0 { // A replay withdraws them while rows are missing.
		return nil
	}
	last, err := c.store.LastPositions(ctx)
	for household, position := range last {
		partition := c.log.PartitionOf(household)
		if uint64(position.Epoch()) == c.origin.Seq && position.Seq() > c.Checkpoints[partition].Seq {
			c.Checkpoints[partition] = eventlog.Checkpoint{Seq: position.Seq()}
		}
	}
	return err
}

// Scan implements eventlog.Source.
func (c *Copy) Scan(ctx context.Context, gaps []eventlog.Gap, visit func(eventlog.Entry) error) error {
	households, err := c.store.Households(ctx, event.Latest)
	if err != nil {
		return err
	}
	for _, household := range households {
		partition := c.log.PartitionOf(household)
		if !slices.ContainsFunc(gaps, func(g eventlog.Gap) bool { return g.Partition == partition }) {
			continue
		}
		err := c.store.ScanEvidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone}, func(l store.Logged) error {
			return visit(eventlog.Entry{Household: household, Position: l.Position, JSON: l.JSON})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Reach implements eventlog.Source.
func (c *Copy) Reach(g eventlog.Gap) uint64 {
	if c.origin.Seq != uint64(g.Epoch) {
		return 0
	}
	return c.Checkpoints[g.Partition].Seq
}

// SaveOrigin notes that the stores are those of the log as it now is.
func (c *Copy) SaveOrigin(ctx context.Context) error {
	if c.Current() {
		return nil
	}
	if c.origin != (eventlog.Checkpoint{}) { // The higher sequence would win.
		err := c.store.DropCheckpoints(ctx, originName)
		if err != nil {
			return err
		}
	}
	return c.store.SaveCheckpoints(ctx, originName, map[int]eventlog.Checkpoint{0: c.present()})
}

// CheckCheckpoint returns eventlog.ErrForeignCheckpoint unless the checkpoint names one of the log's records.
func CheckCheckpoint(ctx context.Context, log CopyLog, partition int, checkpoint eventlog.Checkpoint) error {
	if partition >= log.Partitions() {
		return eventlog.ErrForeignCheckpoint
	}
	errSound := errors.New("the checkpoint is sound")
	err := log.Read(ctx, partition, checkpoint, func(*eventlog.Record) error { return errSound })
	if errors.Is(err, errSound) {
		return nil
	}
	return err
}
