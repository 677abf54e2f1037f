// Package govern decides whether a household takes a candidate strategy, and keeps the record of
// those decisions. It is pure: the record is read from events, and a decision is an event's data.
package govern

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// Types are the event types that make a history.
var Types = []string{event.TypeStrategyChosen, event.TypeStrategyRejected}

// The decisions.
const (
	Adopted  = "adopted"
	Rejected = "rejected"
	Restored = "restored" // By a rollback.
)

// Default names the strategy of a household that has chosen none.
const Default = "default"

// ID names a strategy by its content.
func ID(s strategy.Strategy) string {
	if len(strategy.Diff(s, strategy.Default())) == 0 {
		return Default
	}
	if len(s.Graph.Properties) == 0 {
		s.Graph.Properties = nil
	}
	return model.NewID("s", string(Document(s)))[:len("s-01234567")]
}

// IsID reports whether a name looks like what ID gives a strategy other than the default.
var IsID = regexp.MustCompile(`^s-[0-9a-f]{8}$`).MatchString

// Document writes a strategy whole.
func Document(s strategy.Strategy) json.RawMessage { return encode(s) }

func encode(value any) json.RawMessage {
	raw, _ := json.Marshal(value) // A strategy holds only what JSON gave it.
	return raw
}

// Changes lists the fields on which two strategies differ.
func Changes(from, to strategy.Strategy) []event.FieldChange {
	changes := []event.FieldChange{}
	for _, c := range strategy.Diff(from, to) {
		changes = append(changes, event.FieldChange{Path: c.Path, From: encode(c.From), To: encode(c.To)})
	}
	return changes
}

// Entry is one decision.
type Entry struct {
	// ID names the strategy. It is empty for a candidate that is not a valid one.
	ID       string         `json:"id,omitempty"`
	Event    event.Ref      `json:"event"`
	Time     time.Time      `json:"time"`
	Position event.Position `json:"position,omitzero"`
	Decision string         `json:"decision"`
	InForce  bool           `json:"in_force"`
	Motive   string         `json:"motive,omitempty"`

	Strategy json.RawMessage      `json:"strategy"`
	Changes  []event.FieldChange  `json:"changes"`
	Gates    []event.GateResult   `json:"gates"`
	Results  []event.PairedResult `json:"results"`

	// RollbackTo names Rollback, the strategy to which undoing this entry returns.
	RollbackTo string          `json:"rollback_to,omitempty"`
	Rollback   json.RawMessage `json:"rollback,omitempty"`
	// Undone says that a later rollback took this strategy out of force.
	Undone bool `json:"undone,omitempty"`
}

// Failure is the gate that stopped a candidate, if one did.
func Failure(gates []event.GateResult) (event.GateResult, bool) {
	if i := slices.IndexFunc(gates, func(g event.GateResult) bool { return g.Outcome == Failed }); i >= 0 {
		return gates[i], true
	}
	return event.GateResult{}, false
}

// discredited reports whether the strategy was measured, or lived with, and found wanting.
func (e *Entry) discredited() bool {
	failure, _ := Failure(e.Gates)
	return e.Undone || slices.Contains([]string{Replay, Categories, Paired}, failure.Gate)
}

// History is a household's decisions, oldest first.
type History []Entry

// HistoryOf reads the decisions among a household's evidence.
func HistoryOf(evidence []*model.Evidence) History {
	h, inForce := History{}, strategy.Default()
	for _, e := range memory.Current(evidence) {
		if !e.Private {
			h, inForce = h.with(e, inForce)
		}
	}
	return h
}

func (h History) with(e *model.Evidence, inForce strategy.Strategy) (History, strategy.Strategy) {
	entry := Entry{Event: e.Ref, Time: e.Time, Position: e.Position}
	var review *event.StrategyReview
	switch d := e.Data.(type) {
	case *event.StrategyChosen:
		entry.Decision, entry.Strategy, entry.Motive, review = Adopted, d.Strategy, d.Motive, d.Review
	case *event.StrategyRejected:
		entry.Decision, entry.Strategy, entry.Motive, review = Rejected, d.Candidate, d.Motive, &d.Review
	default:
		return h, inForce
	}
	s, err := strategy.Parse(entry.Strategy)
	switch {
	case err == nil:
		entry.ID = ID(s)
	case entry.Decision == Adopted:
		return h, inForce // Memory ignores it too.
	}
	if review == nil {
		review = &event.StrategyReview{Changes: Changes(inForce, s), Rollback: Document(inForce)}
	}
	entry.Changes = append([]event.FieldChange{}, review.Changes...)
	entry.Gates = append([]event.GateResult{}, review.Gates...)
	entry.Results = append([]event.PairedResult{}, review.Results...)
	if entry.Decision == Rejected {
		return append(h, entry), inForce
	}

	if back, err := strategy.Parse(review.Rollback); err == nil {
		entry.RollbackTo, entry.Rollback = ID(back), review.Rollback
	}
	if review.Restores {
		entry.Decision = Restored
	}
	if previous := h.current(); previous != nil {
		previous.InForce, previous.Undone = false, review.Restores
	}
	entry.InForce = true
	return append(h, entry), s
}

func (h History) current() *Entry { return h.last(func(e *Entry) bool { return e.InForce }) }

func (h History) last(wanted func(*Entry) bool) *Entry {
	for i := range slices.Backward(h) {
		if wanted(&h[i]) {
			return &h[i]
		}
	}
	return nil
}

// InForce is the strategy that governs the household.
func (h History) InForce() strategy.Strategy {
	if e := h.current(); e != nil {
		if s, err := strategy.Parse(e.Strategy); err == nil {
			return s
		}
	}
	return strategy.Default()
}

// Find returns the strategy with an id, even one that was rejected.
func (h History) Find(id string) (strategy.Strategy, error) {
	if id == Default {
		return strategy.Default(), nil
	}
	for _, e := range h {
		if id != "" && e.ID == id {
			return strategy.Parse(e.Strategy)
		} else if id != "" && e.RollbackTo == id {
			return strategy.Parse(e.Rollback)
		}
	}
	return strategy.Strategy{}, fmt.Errorf("the history has no strategy %q", id)
}

// Earlier lists the strategies that were once in force and were not rolled back, newest first.
func (h History) Earlier() []strategy.Strategy {
	var earlier []strategy.Strategy
	seen := []string{"", ID(h.InForce())}
	for _, e := range slices.Backward(h) {
		undone := h.last(func(other *Entry) bool { return other.Undone && other.ID == e.RollbackTo }) != nil
		if s, err := strategy.Parse(e.Rollback); err == nil && !undone && !slices.Contains(seen, e.RollbackTo) {
			earlier, seen = append(earlier, s), append(seen, e.RollbackTo)
		}
	}
	return earlier
}

// Rollback restores a strategy that was once in force or, with no id, undoes the latest change.
// The restored strategy gets back its own rollback point, so that rolling back again goes further
// back rather than forth. It passes no gates: the way back is always open.
func (h History) Rollback(id, motive string) (*event.StrategyChosen, error) {
	if current := h.current(); id == "" && current != nil {
		id = current.RollbackTo
	}
	if id == "" {
		return nil, errors.New("there is no earlier strategy to go back to")
	}
	target, err := h.Find(id)
	if err != nil {
		return nil, err
	}
	held := h.last(func(e *Entry) bool { return e.Decision != Rejected && e.ID == id })
	review := &event.StrategyReview{Changes: Changes(h.InForce(), target), Restores: true}
	switch {
	case len(review.Changes) == 0:
		return nil, fmt.Errorf("%s is in force already", id)
	case held != nil:
		review.Rollback = held.Rollback
	case id != Default && h.last(func(e *Entry) bool { return e.RollbackTo == id }) == nil:
		return nil, fmt.Errorf("%s was never in force: apply it instead", id)
	}
	return &event.StrategyChosen{Strategy: Document(target), Motive: strings.TrimSpace(motive), Review: review}, nil
}

// Next is the time for a new decision: now, unless a clock that ran ahead stamped an earlier one,
// which would then go on governing.
func (h History) Next(now time.Time) time.Time {
	if len(h) > 0 && !now.After(h[len(h)-1].Time) {
		return h[len(h)-1].Time.Add(time.Millisecond)
	}
	return now
}
