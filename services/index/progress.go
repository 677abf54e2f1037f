package index

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/problem"
)

// household is how far one household's vectors have come.
type household struct {
	name string
	// turn is held by whoever writes its vectors. It is a channel so that waiting can be cancelled.
	turn chan struct{}

	mu   sync.Mutex
	done event.Position // Zero until it has been indexed once.
	// invalid means that the store's changes since done may be incomplete, so all is compared again.
	invalid bool
	// interrupt stops the update that holds the turn.
	interrupt context.CancelFunc
}

func (s *Service) household(name string) *household {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.households[name]
	if h == nil {
		h = &household{name: name, turn: make(chan struct{}, 1), done: s.indexed[s.Log.PartitionOf(name)], interrupt: func() {}}
		s.households[name] = h
	}
	return h
}

func (h *household) take(ctx context.Context) (release func(), err error) {
	select {
	case h.turn <- struct{}{}:
		return func() { <-h.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Service) indexedUpTo(partition int) event.Position {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.indexed[partition]
}

// hasVectors reports whether the current model has been through the household at least once.
func (s *Service) hasVectors(name string) bool {
	if s.indexedUpTo(s.Log.PartitionOf(name)) != 0 {
		return true
	}
	s.mu.Lock()
	h := s.households[name]
	s.mu.Unlock()
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.done != 0
}

// stamp goes in a checkpoint's hash, so that one made for another model, vector store or epoch
// counts for nothing.
func (s *Service) stamp(model embed.Model) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %d", model.Name(), s.Location, s.Log.Epoch()))
}

func (s *Service) readCheckpoints(ctx context.Context, model embed.Model) error {
	checkpoints, err := s.Store.Checkpoints(ctx, Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	for partition, c := range checkpoints {
		if c.Hash == s.stamp(model) {
			s.indexed[partition] = event.NewPosition(s.Log.Epoch(), c.Seq, event.MaxIndex)
		}
	}
	return err
}

// resume finds how far an earlier run came, and loads its model too if that was another.
func (s *Service) resume(ctx context.Context, model embed.Model) error {
	stored, err := s.Vectors.Models(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(stored, model.Name()) {
		if err := s.readCheckpoints(ctx, model); err != nil {
			return err
		}
	}
	for _, name := range stored {
		if cfg, ok := s.Model.Reopening(name); ok && name != model.Name() {
			previous, err := embed.Open(ctx, cfg, s.Progress)
			if err != nil {
				s.Logger.Warn("cannot load the previous model, so recall goes by words until the new one has caught up", "error", err)
			}
			s.mu.Lock()
			s.previous = previous
			s.mu.Unlock()
			break
		}
	}
	return nil
}

// round moves the checkpoints on, or learns how far another process has moved them.
func (s *Service) round(ctx context.Context) error {
	if isWriter, err := s.asWriter(ctx, s.updateAll); isWriter {
		return err
	}
	return s.readCheckpoints(ctx, s.currentModel())
}

// updateAll updates every household that has changed, and then saves the checkpoints.
func (s *Service) updateAll(ctx context.Context) error {
	model := s.currentModel()
	log := s.Log
	reached, since := map[int]event.Position{}, event.Latest
	for partition := range log.Partitions() {
		position, err := s.Pipeline.PartitionPosition(ctx, partition)
		if err != nil {
			return err
		}
		if done := s.indexedUpTo(partition); position > done {
			reached[partition] = position
			since = min(since, done)
		}
	}
	if len(reached) == 0 {
		return nil
	}
	began := time.Now()
	latest, err := s.Store.LatestPositions(ctx, since, followedTypes)
	if err != nil {
		return err
	}

	if !s.throttle.wait(ctx, time.Since(began)) {
		return ctx.Err()
	}

	var failure error
	for _, l := range latest {
		partition := log.PartitionOf(l.Household)
		if _, moved := reached[partition]; !moved || l.Position <= s.indexedUpTo(partition) {
			continue
		}
		began := time.Now()
		embedding, err := s.update(ctx, model, s.household(l.Household))
		if err != nil {
			// One household's failure holds back its partition's checkpoint, not the others' vectors.
			failure = fmt.Errorf("household %s: %w", l.Household, err)
			reached[partition] = 0
		}
		if !s.throttle.wait(ctx, time.Since(began)-embedding) {
			return ctx.Err()
		}
	}
	if err := s.saveCheckpoints(ctx, model, reached); err != nil || failure != nil {
		return errors.Join(err, failure)
	}
	return s.dropOtherModels(ctx, model)
}

func (s *Service) saveCheckpoints(ctx context.Context, model embed.Model, reached map[int]event.Position) error {
	checkpoints := map[int]eventlog.Checkpoint{}
	for partition, position := range reached {
		if position != 0 {
			checkpoints[partition] = eventlog.Checkpoint{Seq: position.Seq(), Hash: s.stamp(model)}
		}
	}
	if len(checkpoints) == 0 {
		return nil
	}
	if err := s.Store.SaveCheckpoints(ctx, Name, checkpoints); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for partition := range checkpoints {
		s.indexed[partition] = reached[partition]
	}
	return nil
}

// dropOtherModels may be called only after a round that updated every household.
func (s *Service) dropOtherModels(ctx context.Context, model embed.Model) error {
	if s.oldModelsDropped {
		return nil
	}
	stored, err := s.Vectors.Models(ctx)
	if err != nil {
		return err
	}
	s.retirePrevious()
	for _, name := range stored {
		if name != model.Name() {
			if err := s.Vectors.DropModel(ctx, name); err != nil {
				return err
			}
		}
	}
	s.oldModelsDropped = true
	return nil
}

var errBehind = problem.Unavailable("the vectors cannot be updated, because the embedding model or a store is away; recall goes by words meanwhile; try again")

// Sync returns once the household's vectors cover all that can be read of it now. With no model
// there is nothing to wait for.
func (s *Service) Sync(ctx context.Context, name string) error {
	select {
	case <-s.tried:
	case <-ctx.Done():
		return fmt.Errorf("wait for the embedding model: %w", ctx.Err())
	}
	model := s.currentModel()
	if model == nil {
		return nil
	}
	isWriter, err := s.asWriter(ctx, func(ctx context.Context) error {
		if _, err := s.update(ctx, model, s.household(name)); err != nil {
			return errBehind.Wrap(fmt.Errorf("update the vectors: %w", err))
		}
		return nil
	})
	if isWriter {
		return err
	}
	position, err := s.Pipeline.Position(ctx, name)
	for err == nil && s.indexedUpTo(s.Log.PartitionOf(name)) < position {
		if !pause.For(ctx, roundEvery/10) {
			return fmt.Errorf("wait for %s: %w", Name, ctx.Err())
		}
		err = s.readCheckpoints(ctx, model)
	}
	return err
}

// Rebuilt says that the stores were filled again from the log, for one household or, given "",
// for all. Their changes are then no guide to what is embedded.
func (s *Service) Rebuilt(ctx context.Context, name string) error {
	if name == "" {
		s.rebuilding.Store(true)
		if err := s.Store.DropCheckpoints(ctx, Name); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if name == "" {
		clear(s.indexed)
	} else {
		delete(s.indexed, s.Log.PartitionOf(name))
	}
	for _, h := range s.households {
		if name == "" || name == h.name {
			h.invalidate()
		}
	}
	return nil
}

func (h *household) invalidate() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.invalid = true
	h.interrupt()
}
