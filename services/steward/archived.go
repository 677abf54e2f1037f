package steward

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	// archiveName is that of the service whose checkpoint says how far the evidence table is complete.
	archiveName = "archive"
	// ClickHouse has this long for its first answer, and for each search, before the log is read instead.
	answerTimeout, siftTimeout = 3 * time.Second, time.Minute
)

var errNoArchive = errors.New("the archive is empty, or is being rebuilt")

// archived is the archive's copy of a household's events, up to a record of the log.
type archived struct {
	steward   *Steward
	household string
	at        eventlog.Checkpoint
	replays   uint64
}

func (s *Steward) archived(ctx context.Context, household string) (*archived, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	a := &archived{steward: s, household: household, replays: s.Replays(household)}
	checkpoints, err := s.Store.Checkpoints(ctx, archiveName)
	if err != nil {
		return nil, err
	}
	a.at = checkpoints[s.Log.PartitionOf(household)]
	if a.at.Seq == 0 || a.replays%2 == 1 {
		return nil, errNoArchive
	}
	return a, nil
}

func (s *Steward) reportFullRead(household string, cause error) {
	if !errors.Is(cause, errNoArchive) {
		s.Logger.Warn("cannot search the archive, so all of the log is read", "household", household, "error", cause)
	}
}

// each calls visit once for each event that passes a sieve and that the log still shows, in no order.
func (a *archived) each(ctx context.Context, sieves []store.Sieve, visit func(*eventlog.Entry) error) error {
	sifting, cancel := context.WithTimeout(ctx, siftTimeout)
	defer cancel()
	small, others, err := a.steward.Store.Sift(sifting, a.household, sieves)
	if err != nil {
		return err
	}
	if a.steward.Replays(a.household) != a.replays {
		return errNoArchive
	}
	hidden, err := a.steward.Log.HiddenSince(ctx, a.household, a.at.Seq)
	if err != nil {
		return err
	}
	for _, l := range small {
		if l.Position.Seq() > a.at.Seq || holds(hidden, l.Position) {
			continue
		}
		err := visit(&eventlog.Entry{Household: a.household, Position: l.Position, Received: l.Received, JSON: l.JSON})
		if err != nil {
			return err
		}
	}
	others = slices.DeleteFunc(others, func(p event.Position) bool { return p.Seq() > a.at.Seq })
	return readPositions(ctx, a.steward.Log, a.household, others, visit)
}

// recordsOf lists the records that the archive has events of some days from. It may list none, since it is only a hint.
func (a *archived) recordsOf(ctx context.Context, days []eventlog.DayRange) []uint64 {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var times []memory.Interval
	for _, r := range eventlog.NewReach(days).Days {
		times = append(times, memory.Interval{From: int64(r.First) * int64(day), To: int64(r.Last+1)*int64(day) - 1})
	}
	seqs, _ := a.steward.Store.RecordsOf(ctx, a.household, times)
	return slices.DeleteFunc(seqs, func(seq uint64) bool { return seq > a.at.Seq })
}

// readPositions calls visit for the events at some sorted positions, and reads no other record.
func readPositions(ctx context.Context, log *eventlog.Log, household string, positions []event.Position, visit func(*eventlog.Entry) error) error {
	var seqs []uint64
	for i, position := range positions {
		if i == 0 || position.Seq() != positions[i-1].Seq() {
			seqs = append(seqs, position.Seq())
		}
	}
	if len(seqs) == 0 {
		return nil
	}
	return log.ReadRecords(ctx, household, seqs, eachEntry(func(entry *eventlog.Entry) error {
		if !holds(positions, entry.Position) {
			return nil
		}
		return visit(entry)
	}))
}

func eachEntry(visit func(*eventlog.Entry) error) func(*eventlog.Record) error {
	return func(rec *eventlog.Record) error {
		for i := range rec.Entries {
			if err := visit(&rec.Entries[i]); err != nil {
				return err
			}
		}
		return nil
	}
}

func holds(sorted []event.Position, position event.Position) bool {
	_, found := slices.BinarySearch(sorted, position)
	return found
}
