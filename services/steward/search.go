package steward

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
)

// sampleSize is how many events a preview shows.
const sampleSize = 10

// Preview says what a selector would remove.
type Preview struct {
	// Events counts all that would go, of which Covered were not selected, but are other revisions
	// of a selected item, or cite a selected event.
	Events  int `json:"events"`
	Covered int `json:"covered"`
	// Types, Sources, First, Last and Sample describe the selected events.
	Types   map[string]int    `json:"types"`
	Sources map[string]int    `json:"sources"`
	First   time.Time         `json:"first,omitzero"`
	Last    time.Time         `json:"last,omitzero"`
	Sample  []json.RawMessage `json:"sample"`
	// Position is how far the log was searched. Give it as a selector's Until.
	Position event.Position `json:"position"`
}

// search finds events in the log, which unlike the stores is never behind. It can be resumed, so
// that writers are held back only while it reads the last few records.
type search struct {
	log       *eventlog.Log
	household string
	hasher    eventlog.Hasher
	match     func(e *event.Event, at event.Position) bool
	// expiring spares an item while any of its revisions is unmatched, and lets it be revised
	// later. Otherwise, forgetting one revision covers all, for ever.
	expiring bool
	// known is a ledger to apply again, with all that it covers. It names its own items.
	known []eventlog.Identity

	at         eventlog.Checkpoint
	matched    []found
	dependents []found // Unmatched events that another's forgetting would cover.
	preview    Preview
}

type found struct {
	position event.Position
	day      int32
	identity eventlog.Identity
	item     *eventlog.Identity
	depends  []eventlog.Identity
}

func newSearch(log *eventlog.Log, household string, match func(*event.Event, event.Position) bool) *search {
	return &search{
		log: log, household: household, hasher: log.Hasher(household), match: match,
		preview: Preview{Types: map[string]int{}, Sources: map[string]int{}, Sample: []json.RawMessage{}},
	}
}

// read searches on, to the head.
func (s *search) read(ctx context.Context) error {
	var e event.Event
	return s.log.ReadHousehold(ctx, s.household, s.at, func(rec *eventlog.Record) (err error) {
		for i := range rec.Entries {
			entry := &rec.Entries[i]
			if e, err = event.Decode(entry.JSON); err != nil {
				return fmt.Errorf("decode the event at %s: %w", entry.Position, err)
			}
			s.consider(&e, entry)
		}
		s.at, s.preview.Position = rec.Checkpoint(), event.NewPosition(rec.Epoch, rec.Seq, event.MaxIndex)
		return nil
	})
}

func (s *search) consider(e *event.Event, entry *eventlog.Entry) {
	matches, depends := s.match(e, entry.Position), s.hasher.Depends(e)
	if !matches && depends == nil {
		return
	}
	f := found{position: entry.Position, day: entry.Day, depends: depends}
	if f.identity, _ = s.hasher.Event(e.Ref()); e.Item != "" {
		f.item = new(s.hasher.Item(e.Source, e.Item))
	}
	if !matches {
		s.dependents = append(s.dependents, f)
		return
	}

	s.matched = append(s.matched, f)
	p := &s.preview
	p.Types[e.Type]++
	p.Sources[e.Source]++
	if p.First.IsZero() || e.Time.Before(p.First) {
		p.First = e.Time
	}
	if p.Last.IsZero() || e.Time.After(p.Last) {
		p.Last = e.Time
	}
	if len(p.Sample) < sampleSize {
		p.Sample = append(p.Sample, slices.Clone(entry.JSON))
	}
}

// selection closes what was matched over all that depends on it.
func (s *search) selection() eventlog.Selection {
	chosen := eventlog.Selection{At: s.at}
	banned := make(map[eventlog.Identity]bool, len(s.matched))
	ban := func(id eventlog.Identity) {
		if !banned[id] {
			banned[id], chosen.Ledger = true, append(chosen.Ledger, id)
		}
	}
	take := func(f found) {
		chosen.Positions, chosen.Days = append(chosen.Positions, f.position), append(chosen.Days, f.day)
		if ban(f.identity); f.item != nil && !s.expiring && s.known == nil {
			ban(*f.item)
		}
	}
	for _, id := range s.known {
		ban(id)
	}

	spared := map[eventlog.Identity]bool{}
	for _, f := range s.dependents {
		if s.expiring && f.item != nil {
			spared[*f.item] = true
		}
	}
	for _, f := range s.matched {
		if f.item == nil || !spared[*f.item] {
			take(f)
		}
	}

	// An inference may cite an inference, so go round until nothing more is covered.
	direct, left := len(chosen.Positions), slices.Clone(s.dependents)
	for before := -1; len(left) != before; {
		before = len(left)
		left = slices.DeleteFunc(left, func(f found) bool {
			covered := slices.ContainsFunc(f.depends, func(id eventlog.Identity) bool { return banned[id] })
			if covered {
				take(f)
			}
			return covered
		})
	}
	s.preview.Events, s.preview.Covered = len(chosen.Positions), len(chosen.Positions)-direct
	return chosen
}

// intend searches the log, and appends the intent to forget what it finds. That is nil if it finds nothing.
func (s *search) intend(ctx context.Context) (*eventlog.Forget, error) {
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	return s.log.Intend(ctx, s.household, func() (eventlog.Selection, error) {
		err := s.read(ctx)
		return s.selection(), err
	})
}

// Reapply forgets again what the ledger folder names and a restored log has brought back. It
// returns the number of events.
func Reapply(ctx context.Context, log *eventlog.Log) (events int, err error) {
	missing, err := log.Unapplied()
	if err != nil {
		return 0, err
	}
	ledgers := map[string][]eventlog.Identity{}
	for _, forget := range missing {
		ledgers[forget.Household] = append(ledgers[forget.Household], forget.Ledger...)
	}
	for household, ledger := range ledgers {
		named := make(map[eventlog.Identity]bool, len(ledger))
		for _, id := range ledger {
			named[id] = true
		}
		hasher := log.Hasher(household)
		s := newSearch(log, household, func(e *event.Event, _ event.Position) bool {
			id, _ := hasher.Event(e.Ref())
			return named[id]
		})
		s.known = ledger
		if _, err := s.intend(ctx); err != nil {
			return events, err
		}
		if err := log.FinishForget(ctx, log.PartitionOf(household)); err != nil {
			return events, err
		}
		events += s.preview.Events
	}
	return events, nil
}
