// Package steward forgets: on request, and by each household's retention rules.
//
// Once a forget's intent is in the log, all that remains can be worked out from the log and be
// repeated, so a crash at any step only delays it. docs/forgetting.md describes the steps.
package steward

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/failpoint"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// Name is the service's name in checkpoints and weft serve.
	Name = "steward"

	// resumeEvery is how soon a forget that was interrupted, or begun elsewhere, is taken up.
	resumeEvery = 2 * time.Second
	// sweepEvery is how often retention is applied, and recent forgets are checked again.
	sweepEvery = 10 * time.Minute
)

// Config is what the steward works with.
type Config struct {
	Log   *eventlog.Log
	Store *store.Store
	// Sync returns once every service has applied all of a household's records.
	Sync func(ctx context.Context, household string) error
	// SyncAll is Sync for every household.
	SyncAll func(ctx context.Context) error
	// Replays goes up by one before a household's stores are emptied or rewritten, and again afterwards.
	Replays func(household string) uint64
	Tokens  Tokens
	// Webhooks is needed only to forget on request.
	Webhooks Webhooks
	// Erasers are the stores besides the log and the archive's tables.
	Erasers []Eraser
	// Replicated says that NATS has replicas, and Shared that workers share the stores.
	Replicated, Shared bool
	Logger             *slog.Logger
}

// Tokens is the register of tokens. Those of a forgotten household would let their holders read
// whoever takes its name next.
type Tokens interface {
	// OfHousehold names a household's valid tokens, and RevokeHousehold those that it has revoked.
	OfHousehold(ctx context.Context, household string) ([]string, error)
	RevokeHousehold(ctx context.Context, household string) ([]string, error)
}

// Eraser is a store that has already applied a forget, but may still have its bytes.
type Eraser struct {
	Store string
	Erase func(ctx context.Context, household string) error
	// Vacuum, if set, follows Erase. It is the work that costs as much for one household as for many.
	Vacuum func(ctx context.Context, households []string) error
	// Caveat, if set, says why the store cannot vouch that the bytes are gone.
	Caveat string
}

// Steward is safe for concurrent use, and several processes may run one each.
type Steward struct {
	Config
	partitions []progress
	// deriving lets one preview derive at a time, which bounds their memory.
	deriving sync.Mutex
}

type progress struct {
	sync.Mutex
	// done is the last forget known to be complete. Zero means that the store must be asked.
	done event.Position
	// erased has each household's last forget after done that is complete.
	erased map[string]event.Position
}

// New makes a steward. It forgets on request at once; Run does the rest.
func New(cfg Config) *Steward {
	s := &Steward{Config: cfg, partitions: make([]progress, cfg.Log.Partitions())}
	for i := range s.partitions {
		s.partitions[i].erased = map[string]event.Position{}
	}
	return s
}

// Forget removes the selected events and all that was derived from them, and returns once that
// is done. If it fails after the intent, Run finishes the work.
func (s *Steward) Forget(ctx context.Context, household string, selector Selector) (Receipt, error) {
	m, err := s.matcher(ctx, household, selector, "")
	if err != nil {
		return Receipt{}, err
	}
	webhooks, err := s.webhookFates(ctx, household, m)
	if err != nil {
		return Receipt{}, err
	}
	// Tokens and webhooks go first: after a crash, nothing would say that they had yet to.
	var revoked []string
	if selector.All {
		revoked, err = s.Tokens.RevokeHousehold(ctx, household)
		if err != nil {
			return Receipt{}, fmt.Errorf("revoke the household's tokens: %w", err)
		}
		if err := s.Webhooks.RemoveHousehold(ctx, household); err != nil {
			return Receipt{}, fmt.Errorf("remove the household's webhooks: %w", err)
		}
	}
	intent, found, err := m.search(s, household).intend(ctx)
	if err != nil {
		return Receipt{}, fmt.Errorf("begin to forget: %w", err)
	}
	// Even if nothing was found, this may be the retry of a forget that is not yet complete.
	if err := s.complete(ctx, s.Log.PartitionOf(household)); err != nil {
		return Receipt{}, fmt.Errorf("the events are hidden, and erasing them goes on: %w", err)
	}
	receipt := s.receipt(household, intent, found)
	receipt.Tokens = revoked
	receipt.Webhooks = webhooks
	return receipt, nil
}

// complete takes every forget of a partition through its remaining steps.
func (s *Steward) complete(ctx context.Context, partition int) error {
	p := &s.partitions[partition]
	p.Lock()
	defer p.Unlock()
	return s.completeLocked(ctx, partition)
}

func (s *Steward) completeLocked(ctx context.Context, partition int) error {
	p := &s.partitions[partition]
	due, err := s.Log.ForgottenSince(ctx, partition, p.done)
	if err != nil || len(due) == 0 {
		return err
	}
	// The keys come first, because they do not need ClickHouse to be up.
	if err := s.Log.FinishForget(ctx, partition); err != nil {
		return err
	}
	// The checkpoint holds a position rather than a sequence, so that it grows across a restore.
	saved, err := s.Store.Checkpoints(ctx, Name)
	if err != nil {
		return err
	}
	last := event.Position(0)
	var households []string
	for household, id := range due {
		last = max(last, id)
		if id > max(event.Position(saved[partition].Seq), p.erased[household]) {
			households = append(households, household)
		}
	}
	erased, err := s.erase(ctx, households)
	for _, household := range erased {
		p.erased[household] = due[household]
	}
	if err != nil {
		return err
	}
	if err := s.Store.SaveCheckpoints(ctx, Name, map[int]eventlog.Checkpoint{partition: {Seq: uint64(last)}}); err != nil {
		return err
	}
	p.done = last
	clear(p.erased)
	return nil
}

// erase returns the households that it has finished. A failure for one must not keep the others' bytes on disk.
func (s *Steward) erase(ctx context.Context, households []string) ([]string, error) {
	derived, unsynced := forEach(households, func(household string) error { return s.Sync(ctx, household) })
	if len(derived) == 0 {
		return nil, unsynced
	}
	failpoint.Reach(failpoint.MemoryDerived)
	// Without an entity's tombstone, a stalled worker could bring it back. So shared stores keep
	// those until a later sweep.
	if err := s.Store.PurgeAll(ctx, derived, !s.Shared); err != nil {
		return nil, errors.Join(unsynced, fmt.Errorf("erase from ClickHouse: %w", err))
	}
	failpoint.Reach(failpoint.RowsPurged)
	erased, err := s.runErasers(ctx, derived)
	if len(erased) > 0 {
		failpoint.Reach(failpoint.StoresErased)
	}
	return erased, errors.Join(unsynced, err)
}

func (s *Steward) runErasers(ctx context.Context, households []string) ([]string, error) {
	erased, err := forEach(households, func(household string) error {
		for _, e := range s.Erasers {
			if err := e.Erase(ctx, household); err != nil {
				return fmt.Errorf("erase from %s: %w", e.Store, err)
			}
		}
		return nil
	})
	for _, e := range s.Erasers {
		if e.Vacuum == nil || len(erased) == 0 {
			continue
		}
		if failure := e.Vacuum(ctx, erased); failure != nil {
			return nil, errors.Join(err, fmt.Errorf("erase from %s: %w", e.Store, failure))
		}
	}
	return erased, err
}

// forEach returns the households for which work succeeded.
func forEach(households []string, work func(household string) error) (done []string, err error) {
	for _, household := range households {
		failure := work(household)
		if failure == nil {
			done = append(done, household)
		}
		err = errors.Join(err, failure)
	}
	return done, err
}

// Run finishes interrupted forgets and applies retention, until ctx ends.
func (s *Steward) Run(ctx context.Context) error {
	var loops sync.WaitGroup
	for partition := range s.partitions {
		loops.Go(func() {
			s.repeat(ctx, resumeEvery, "finish a forget", func(ctx context.Context) error { return s.complete(ctx, partition) })
		})
	}
	loops.Go(func() { s.repeat(ctx, sweepEvery, "apply retention", s.expire) })
	loops.Go(func() { s.repeat(ctx, sweepEvery, "index the log's keys", s.Log.IndexKeys) })
	if s.Shared {
		loops.Go(func() { s.repeat(ctx, sweepEvery, "sweep again", s.sweep) })
	}
	loops.Wait()
	return nil
}

func (s *Steward) repeat(ctx context.Context, every time.Duration, what string, work func(context.Context) error) {
	for failing := false; ctx.Err() == nil; {
		err := work(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Logger.Warn("cannot "+what+" yet", "error", err)
		}
		failing = err != nil
		pause.For(ctx, every)
	}
}

// sweep removes what a worker that stalled, and lost its partition, may have written after a forget.
func (s *Steward) sweep(ctx context.Context) error {
	const longestStall = time.Hour
	recent, err := s.Store.RecentlyForgotten(ctx)
	if err != nil {
		return err
	}
	var young, old, unerased []string
	for household, at := range recent {
		if time.Since(at) > longestStall {
			old = append(old, household)
		} else {
			young = append(young, household)
		}
		if time.Since(at) <= longestStall+sweepEvery {
			unerased = append(unerased, household)
		}
	}
	if err := errors.Join(s.Store.PurgeAll(ctx, young, false), s.Store.PurgeAll(ctx, old, true)); err != nil {
		return err
	}
	_, err = s.runErasers(ctx, unerased)
	return err
}
