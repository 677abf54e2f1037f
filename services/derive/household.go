package derive

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// state is where a household stands with the scheduler. The package comment draws the transitions.
type state int

const (
	idle state = iota
	debounced
	ready
	running
)

// household is one household in memory.
type household struct {
	name string

	// The partition's lock guards these.
	state        state
	queue        []*step // The first stays here while it runs.
	queuedEvents int
	usedAt       time.Time
	// debounceTimer ends the state of debounced.
	debounceTimer *time.Timer
	// reportedSize is size as of the last finished step, which eviction may read while another runs.
	reportedSize int

	// These belong to the goroutine of the running step. While none runs, the partition's lock guards them.
	engine *live.Engine // Nil until its history has been loaded.
	// types is loaded with the engine.
	types custom.Types
	// need is what the engine asked for, and must get before it can take the step.
	need *live.Need
	// awaitingRename is the step's outcome, while it waits for the scenes that it may have reworded.
	awaitingRename *outcome
	// awaitingGraph says that the step has redone the last of the stored rows, and has yet to check the graph.
	awaitingGraph bool
	// predecessorVersion is the version of the stored rows, if the engine was loaded from rows that a
	// predecessor wrote for steps which are yet to be redone. Otherwise it is zero.
	predecessorVersion event.Position
	// size is the events in memory, of which untrimmed came since the last trim.
	size, untrimmed int
	// footprint is the store's as of the load, with the scenes that have come since.
	footprint int
	// loaded is the weight of the events that have been read for the running step.
	loaded   int
	debounce debounce
}

// step is one household's part of one record or, while the household is behind, of several.
type step struct {
	evidence []*model.Evidence
	// reconcile derives the household again from the archive, in place of adding evidence.
	reconcile bool
	// forget is the intent that it reconciles for, if any.
	forget *eventlog.Forget
	// unread stands for records up to its position that are left in the log: see overflow.go.
	unread bool
	// after is the record before its first: as far as the checkpoint may go until it has finished.
	after eventlog.Checkpoint
	// position is that of its last event, and the version of its rows.
	position event.Position
	queuedAt time.Time
	started  bool
}

// before is the position of the memory that the step starts from.
func (s *step) before() event.Position {
	if len(s.evidence) == 0 {
		return s.position
	}
	return s.evidence[0].Position - 1
}

// popStep removes the first step, and returns it.
func (h *household) popStep() *step {
	first := h.queue[0]
	h.queue[0] = nil // Or the array would keep its evidence alive.
	h.queue = h.queue[1:]
	return first
}

// dropEngine makes the household load its history before its next step.
func (h *household) dropEngine() {
	h.engine = nil
	h.need = nil
	h.types = custom.Types{}
	h.size = 0
	h.footprint = 0
	h.loaded = 0
}

// trim drops the evidence that is more than keep older than the household's newest.
func (h *household) trim(keep time.Duration) {
	h.engine.Trim(keep)
	h.size = h.engine.Size()
	h.untrimmed = 0
}
