package derive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/store"
)

// A fault is a bug in Weft that one household's evidence sets off: a panic in the rules, or a row
// that cannot be encoded. The log would hand the same evidence to every restart, so crashing would
// stop all households for good. Instead that one is stopped, and the checkpoint moves on without it.
// A mark in the store tells the next worker to reconcile it. So it is with a household that would exhaust the RAM.

var errStopped = problem.Unavailable("a fault in Weft has stopped this household's memory, and reads fail until a restart or weft replay has derived it again; its events are intact")

var errResuming = problem.Unavailable("this household's memory had stopped, and is being derived again; try again shortly")

// Failure is the fault that stopped a household's memory from being derived, or nil.
func (s *Service) Failure(household string) error {
	failure, _ := s.failures.Load(household)
	err, _ := failure.(error)
	if errors.Is(err, store.ErrTooMuch) || errors.Is(err, errResuming) {
		return err
	}
	return errStopped.Wrap(cmp.Or(err, s.buffer.refusal(household)))
}

// stopHousehold records a panic in the step of a record. Call it from the deferred function that
// recovered, where the stack is still that of the panic.
func (p *partition) stopHousehold(h *household, seq uint64, fault any) {
	p.Logger.Error("a fault stopped a household's memory", "household", h.name, "fault", fault, "stack", string(debug.Stack()))
	p.stop(h, seq, fmt.Errorf("deriving stopped on a fault in Weft (%v); the log is intact, and weft replay derives it again", fault))
}

// stopLarge stops a household that needs more RAM than it may have. A forget or a restart tries it again.
func (p *partition) stopLarge(h *household, seq uint64, cause error) {
	p.Logger.Error("a household is too large to derive, so its memory has stopped", "household", h.name, "error", cause)
	p.stop(h, seq, cause)
}

func (p *partition) stop(h *household, seq uint64, cause error) {
	p.failures.Store(h.name, cause)
	faults.Inc()
	p.buffer.add([]store.Row{store.FaultRow(h.name, p.endOf(seq), true)})
	h.dropEngine()
	h.awaitingRename = nil
}

// enqueueFaulted queues a reconcile for each household that an earlier worker stopped.
func (p *partition) enqueueFaulted(ctx context.Context, after store.Coverage) error {
	faulted, err := p.Store.Faulted(ctx)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range faulted {
		if p.Log.PartitionOf(name) == p.number {
			p.failures.Store(name, errResuming)
			p.enqueueReconcileLocked(name, &step{after: p.lastQueued, position: p.endOf(after.Of(name))})
		}
	}
	return nil
}
