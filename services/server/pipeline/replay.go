package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/derive"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/steward"
)

// The stores that a replay can rebuild.
const (
	EvidenceStore = "evidence"
	MemoryStore   = "memory" // Scenes, episodes, days, entities and facts.
)

// Stores is all of them.
var Stores = []string{EvidenceStore, MemoryStore}

var (
	// ErrElsewhere means that other processes may be writing the stores.
	ErrElsewhere = problem.Conflict("stores cannot be rebuilt while workers share them: " +
		"stop the workers, drop the database weft_store (ON CLUSTER, if it is replicated), and start them again")
	// ErrReplaying means that another replay has not ended.
	ErrReplaying = problem.Conflict("another replay is running")
)

// insertEvery is how many events a household's replay writes at once.
const insertEvery = 50_000

// Replay rebuilds the given stores or, given none, all. It does so for one household or, given "",
// for all. Ingest goes on meanwhile. It returns once the stores have caught up.
func (p *Pipeline) Replay(ctx context.Context, household string, stores []string) error {
	for _, name := range stores {
		if !slices.Contains(Stores, name) {
			return problem.Invalid("stores: there is no %q; there are %s", name, strings.Join(Stores, ", "))
		}
	}
	if len(stores) == 0 {
		stores = Stores
	}
	if !p.runsAlone() {
		return ErrElsewhere
	}
	if !p.replaying.TryLock() {
		return ErrReplaying
	}
	defer p.replaying.Unlock()

	// Half a rebuild is worse than none, so a caller that hangs up does not stop it.
	working := context.WithoutCancel(ctx)
	paused := pause{done: make(chan error, 1), work: func() error {
		p.replays.add(household)
		defer p.replays.add(household)
		if household == "" {
			return p.reset(working, stores)
		}
		return errors.Join(p.rebuildHousehold(working, household, stores), p.notifyRebuilt(working, household))
	}}
	select {
	case p.pauses <- paused:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := <-paused.done; err != nil {
		return err
	}
	return p.SyncAll(ctx)
}

// Replays goes up by one before a replay empties or rewrites a household's stores, and again afterwards.
// Checkpoints cannot show that, since a household's replay puts the same ones back.
func (p *Pipeline) Replays(household string) uint64 { return p.replays.of(household) }

// replayCounts is by household. The replays of all households are under "".
type replayCounts struct {
	mu     sync.Mutex
	counts map[string]uint64
}

func (c *replayCounts) add(household string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]uint64{}
	}
	c.counts[household]++
}

func (c *replayCounts) of(household string) uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.counts[""] + c.counts[household]
}

// reset empties stores, which the services then fill from the start of the log.
func (p *Pipeline) reset(ctx context.Context, stores []string) error {
	if slices.Contains(stores, MemoryStore) {
		if err := p.noteHeads(ctx); err != nil {
			return err
		}
		if err := p.cfg.Store.Reset(ctx, store.OutputsTable, derive.Name); err != nil {
			return err
		}
		// This must follow the reset: without a low watermark, derive takes the table for empty and redoes nothing.
		if err := p.cfg.Store.DropCheckpoints(ctx, derive.LowWatermark); err != nil {
			return err
		}
	}
	if slices.Contains(stores, EvidenceStore) {
		if err := p.cfg.Store.Reset(ctx, store.EvidenceTable, archive.Name); err != nil {
			return err
		}
		// If the log is another one, these positions would delete unrelated events of it.
		if err := p.cfg.Store.Reset(ctx, store.ForgottenTable, steward.Name); err != nil {
			return err
		}
	}
	return p.notifyRebuilt(ctx, "")
}

func (p *Pipeline) notifyRebuilt(ctx context.Context, household string) error {
	if p.Rebuilt == nil {
		return nil
	}
	return p.Rebuilt(ctx, household)
}

// rebuildHousehold corrects one household's rows while the services are stopped.
func (p *Pipeline) rebuildHousehold(ctx context.Context, household string, stores []string) (err error) {
	// A replay is what an operator tries after a fault in the rules, so it may well meet it again.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("deriving stopped on a fault in Weft: %v", fault)
		}
	}()
	partition := p.cfg.Log.PartitionOf(household)
	derived, err := p.derive.Written(ctx, partition, household)
	if err != nil {
		return err
	}
	// The household's rows may be ahead of the checkpoint, and must not be taken back to it.
	stored, err := p.cfg.Store.LastVersion(ctx, household)
	if err != nil {
		return err
	}
	head, err := p.cfg.Log.Head(ctx, partition)
	if err != nil {
		return err
	}
	if stored.Seq() <= head { // A version past the log's head is corrupt.
		derived = max(derived, stored.Seq())
	}
	// The log hides a forget's events at once. Removing their outputs at an earlier position would
	// keep that from a subscriber who has passed it.
	lastForget, err := p.cfg.Log.LastForget(ctx, household)
	if err != nil {
		return err
	}
	derived = max(derived, lastForget.Seq())
	archived, err := p.archive.Written(ctx, partition, household)
	if err != nil {
		return err
	}
	if slices.Contains(stores, EvidenceStore) || archived < derived {
		if err := p.rearchive(ctx, household); err != nil {
			return err
		}
	}
	if !slices.Contains(stores, MemoryStore) {
		return nil
	}
	rows, update, err := derive.Reconcile(ctx, p.cfg.Store, household, event.NewPosition(p.cfg.Log.Epoch(), derived, event.MaxIndex))
	if err != nil || len(rows)+len(update.Changes) == 0 {
		return err
	}
	for _, c := range update.Changes {
		rows = store.RowsOf(rows, household, c, update.Position)
	}
	if err := p.cfg.Store.InsertOutputs(ctx, rows); err != nil {
		return err
	}
	p.topics.Publish(ctx, update)
	return nil
}

// rearchive writes a household's evidence again. The archive's checkpoints are withdrawn while
// rows are missing, so that a crash in between makes it start over rather than leave a gap.
func (p *Pipeline) rearchive(ctx context.Context, household string) error {
	checkpoints, err := p.cfg.Store.Checkpoints(ctx, archive.Name)
	if err != nil {
		return err
	}
	if err := p.cfg.Store.DropCheckpoints(ctx, archive.Name); err != nil {
		return err
	}
	if err := p.cfg.Store.DeleteEvidence(ctx, household); err != nil {
		return err
	}
	var rows []store.EvidenceRow
	err = p.cfg.Log.ReadHousehold(ctx, household, eventlog.Checkpoint{}, func(r *eventlog.Record) error {
		events, err := projector.Decode(r.Entries)
		rows = append(rows, slices.DeleteFunc(events, func(e store.EvidenceRow) bool { return e.Household != household })...)
		if err == nil && len(rows) >= insertEvery {
			err = p.cfg.Store.InsertEvidence(ctx, rows)
			rows = nil
		}
		return err
	})
	if err == nil && len(rows) > 0 {
		err = p.cfg.Store.InsertEvidence(ctx, rows)
	}
	if err != nil || len(checkpoints) == 0 {
		return err
	}
	return p.cfg.Store.SaveCheckpoints(ctx, archive.Name, checkpoints)
}
