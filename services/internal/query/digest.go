package query

import (
	"context"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/rederive"
	"github.com/weftlog/weft/services/internal/store"
)

// Summary describes a household at a position. Its counts are of the household's own view.
type Summary struct {
	Household string         `json:"household"`
	Digest    string         `json:"digest"`
	Position  event.Position `json:"position"`
	Events    int            `json:"events"`
	Scenes    int            `json:"scenes"`
	Episodes  int            `json:"episodes"`
	Facts     int            `json:"facts"`
}

type tally struct {
	Summary
	digest memory.Digest
}

func (t *tally) addEvent(l store.Logged) (event.Event, error) {
	e, err := l.Decode()
	if err != nil {
		return e, err
	}
	t.Position = max(t.Position, l.Position)
	t.Events++
	return e, t.digest.AddEvidence(e)
}

func (t *tally) addOutput(viewer string, output memory.Output) error {
	if viewer == "" {
		switch memory.HeadOf(output).Class {
		case memory.Scene:
			t.Scenes++
		case memory.Episode:
			t.Episodes++
		case memory.Fact:
			t.Facts++
		}
	}
	return t.digest.AddOutput(viewer, output)
}

func (t *tally) sum() Summary {
	t.Digest = t.digest.Sum()
	return t.Summary
}

// Digest hashes the household: the present as the stores have it, and the past as it is derived.
func (s Snapshot) Digest(ctx context.Context) (Summary, error) {
	if s.Past {
		return s.reader.derivedDigest(ctx, s.Household, s.Position)
	}
	return s.reader.StoredDigest(ctx, s.Household)
}

// StoredDigest hashes a household as the stores have it, so it vouches for what readers see.
func (r *Reader) StoredDigest(ctx context.Context, household string) (Summary, error) {
	t, err := r.tallyEvidence(ctx, household, event.Latest)
	if err != nil {
		return Summary{}, err
	}
	derived, err := r.Pipeline.Derived(ctx, household)
	if err != nil {
		return Summary{}, err
	}
	marks, err := r.Store.Views(ctx, household)
	for _, mark := range append(marks, store.Row{}) {
		if err == nil && !mark.Removed {
			err = r.Store.ScanOutputs(ctx, household, store.OutputFilter{Viewer: mark.Viewer, Unordered: true}, func(row store.Row) error {
				return t.addOutput(mark.Viewer, row.Output)
			})
		}
	}
	if err != nil {
		return Summary{}, err
	}
	changed, err := r.Store.LastStep(ctx, household)
	if err == nil && (derived < t.Position.Seq() || changed > t.Position) {
		// Events are arriving, so the two tables were read at different positions.
		return r.derivedDigest(ctx, household, t.Position)
	}
	return t.sum(), err
}

func (r *Reader) tallyEvidence(ctx context.Context, household string, until event.Position) (*tally, error) {
	t := &tally{Summary: Summary{Household: household}}
	return t, r.Store.ScanAllEvidence(ctx, household, until, func(l store.Logged) error {
		_, err := t.addEvent(l)
		return err
	})
}

// derivedDigest derives a household from scratch, out of its archive up to a position.
func (r *Reader) derivedDigest(ctx context.Context, household string, until event.Position) (Summary, error) {
	t, err := r.tallyEvidence(ctx, household, until)
	if err != nil {
		return Summary{}, err
	}
	all, err := rederive.Run(ctx, r.Store, rederive.Request{Household: household, Wanted: until, Dirty: rederive.Always, Viewer: store.Everyone})
	if err != nil {
		return Summary{}, err
	}
	for viewer := range all.Gazetteers {
		for output := range all.Of(viewer) {
			if err := t.addOutput(viewer, output); err != nil {
				return Summary{}, err
			}
		}
	}
	return t.sum(), nil
}

// DigestOfLog derives a past state with the oracle, out of the log alone. It holds all of the household's evidence.
func (r *Reader) DigestOfLog(ctx context.Context, household string, asOf AsOf) (Summary, error) {
	t := tally{Summary: Summary{Household: household}}
	var evidence []*model.Evidence
	err := r.Log.ReadHousehold(ctx, household, eventlog.Checkpoint{}, func(r *eventlog.Record) error {
		for _, entry := range r.Entries {
			l := store.Logged{JSON: entry.JSON, Position: entry.Position, Received: entry.Received}
			if entry.Household != household || !asOf.includes(l) {
				continue
			}
			e, err := t.addEvent(l)
			if err != nil {
				return err
			}
			evidence = append(evidence, model.NewEvidence(e, l.Position, l.Received))
		}
		return nil
	})
	if err != nil {
		return Summary{}, err
	}
	for viewer, view := range memory.Derive(evidence).Views() {
		for _, output := range view.Outputs() {
			if err := t.addOutput(viewer, output); err != nil {
				return Summary{}, err
			}
		}
	}
	return t.sum(), nil
}
