package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/weftlog/weft/loadtest/internal/rig"
	"github.com/weftlog/weft/loadtest/internal/workload"
)

const (
	// scaleFactor is how many times the households, or the history, the larger run has.
	scaleFactor = 10
	// fewHouseholds is how many take part in the measures that need days of each.
	fewHouseholds = 10
)

func (b *bench) batched(ctx context.Context) error { return b.throughput(ctx, b.Events, b.Batch) }
func (b *bench) single(ctx context.Context) error  { return b.throughput(ctx, b.SingleEvents, 1) }

func (b *bench) throughput(ctx context.Context, events, size int) error {
	publishes, err := b.publishes(b.Households, events, size)
	if err != nil {
		return err
	}
	return b.withWeft(ctx, b.EmbeddingModel, func(s *subject) error {
		c, err := s.endToEnd(ctx, publishes)
		if err != nil {
			return err
		}
		status, statusErr := s.Status(ctx)
		logBytes, diskErr := s.diskBytes("log")
		_, jsonBytes := workload.Size(publishes)
		b.figures.set(b.measure+"_events_per_s", c.rate())
		b.figures.set(b.measure+"_cpu_us_per_event", c.microsPerEvent())
		b.figures.set(b.measure+"_log_share", logBytes/float64(jsonBytes))
		b.figures.set(b.measure+"_index_lag_records", float64(status.Index.Lag))
		return errors.Join(statusErr, diskErr, s.notePeak(), s.checkStored(ctx, c.events))
	})
}

// replay times the rebuilding of every store from the log, until all can be queried again. The
// request would go on to hash each household, which is not part of that.
func (b *bench) replay(ctx context.Context) error {
	publishes, err := b.publishes(b.Households, b.Events, b.Batch)
	if err != nil {
		return err
	}
	events, _ := workload.Size(publishes)
	return b.withWeft(ctx, noModel, func(s *subject) error {
		if err := errors.Join(s.load(ctx, publishes), s.awaitQuiet()); err != nil {
			return err
		}
		c, err := s.timed(events, func() error {
			replaying, hangUp := context.WithCancel(ctx)
			defer hangUp()
			replied := make(chan error, 1)
			go func() { replied <- s.Do(replaying, http.MethodPost, "/v1/replay", nil, struct{}{}, nil) }()
			emptied := false
			err := s.AwaitStatus(ctx, func(status rig.Status) bool {
				emptied = emptied || status.Lag() > 0
				return emptied && status.Lag() == 0 || len(replied) > 0
			})
			if len(replied) > 0 {
				err = errors.Join(err, <-replied)
			}
			return err
		})
		if err != nil {
			return err
		}
		b.figures.set("replay_events_per_s", c.rate())
		b.figures.set("replay_cpu_us_per_event", c.microsPerEvent())
		return s.checkStored(ctx, events)
	})
}

// moreHouseholds compares the CPU of an event among a tenth of the households and among all.
// The larger run also gives the costs that a sizing needs.
func (b *bench) moreHouseholds(ctx context.Context) error {
	few := max(b.Households/scaleFactor, 1)
	var costs, resident []float64
	for _, households := range []int{few, few * scaleFactor} {
		publishes, err := b.publishes(households, b.Events, b.Batch)
		if err != nil {
			return err
		}
		err = b.withWeft(ctx, noModel, func(s *subject) error {
			c, err := s.endToEnd(ctx, publishes)
			if err = errors.Join(err, s.awaitQuiet()); err != nil {
				return err
			}
			now, _, err := s.memory()
			costs = append(costs, c.microsPerEvent())
			resident = append(resident, now)
			// Stopping writes out what the stores hold in memory.
			return errors.Join(err, s.checkStored(ctx, c.events), s.Stop(), s.noteDisk(publishes))
		})
		if err != nil {
			return err
		}
	}
	b.figures.set("cpu_us_per_event", costs[1])
	b.figures.set("households_cost_ratio", costs[1]/costs[0])
	b.figures.set("kb_per_active_household", (resident[1]-resident[0])*1000/float64(few*(scaleFactor-1)))
	return nil
}

func (s *subject) noteDisk(publishes []workload.Publish) error {
	events, jsonBytes := workload.Size(publishes)
	s.bench.figures.set("json_bytes_per_event", float64(jsonBytes)/float64(events))
	for _, part := range []string{"log", "clickhouse", "identities"} {
		size, err := s.diskBytes(part)
		if err != nil {
			return err
		}
		s.bench.figures.set(part+"_bytes_per_event", size/float64(events))
	}
	return nil
}

// longerHistory compares the CPU of an event after some days and after ten times as many. Each
// stretch is as long as the shorter history.
func (b *bench) longerHistory(ctx context.Context) error {
	stretch := b.HistoryDays * workload.EventsPerDay
	households, err := workload.Households(b.Seed, min(fewHouseholds, b.Households), (scaleFactor+1)*stretch)
	if err != nil {
		return err
	}
	return b.withWeft(ctx, noModel, func(s *subject) error {
		var costs []float64
		sent := 0
		for _, history := range []int{stretch, scaleFactor * stretch} {
			if err := errors.Join(s.load(ctx, workload.Publishes(households, sent, history, b.Batch)), s.awaitQuiet()); err != nil {
				return err
			}
			sent = history + stretch
			c, err := s.endToEnd(ctx, workload.Publishes(households, history, sent, b.Batch))
			if err != nil {
				return err
			}
			costs = append(costs, c.microsPerEvent())
		}
		b.figures.set("history_cost_ratio", costs[1]/costs[0])
		return s.checkStored(ctx, sent*len(households))
	})
}

// index times the vector index alone: from when a day of a few households is derived, until it has caught up.
func (b *bench) index(ctx context.Context) error {
	if b.EmbeddingModel == noModel {
		return nil
	}
	publishes, err := b.publishes(min(fewHouseholds, b.Households), workload.EventsPerDay, b.Batch)
	if err != nil {
		return err
	}
	return b.withWeft(ctx, b.EmbeddingModel, func(s *subject) error {
		derived, err := s.endToEnd(ctx, publishes)
		if err != nil {
			return err
		}
		c, err := s.timed(derived.events, func() error {
			return s.AwaitStatus(ctx, func(status rig.Status) bool { return status.Index.Lag == 0 })
		})
		if err == nil {
			b.figures.set("index_events_per_s", c.rate())
			b.figures.set("index_cpu_us_per_event", c.microsPerEvent())
		}
		return err
	})
}
