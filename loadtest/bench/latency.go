package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/loadtest/internal/workload"
	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
)

const (
	// warmUpEvents make each household an active one before the open loop begins.
	warmUpEvents = 100
	// backfillWithin bounds the open loop that runs beside a backfill.
	backfillWithin = 3 * time.Minute
	// The backfill's batches are the size of the SDK's, and so of weft import's.
	backfillBatch, backfillInFlight = 1000, 4
	soakSamples                     = 40
)

func (b *bench) latency(ctx context.Context) error {
	return b.openLoop(ctx, "scene", b.Rate, b.Duration, nil)
}

// backfill runs the open loop for as long as one more household takes to send, and derive, its past.
func (b *bench) backfill(ctx context.Context) error {
	events := b.BackfillDays * workload.EventsPerDay
	importer, err := workload.Households(b.Seed+1, 1, events)
	if err != nil {
		return err
	}
	past := workload.Publishes(importer, 0, events, backfillBatch)
	return b.openLoop(ctx, "backfill", b.BackfillBeside, backfillWithin, func(ctx context.Context, s *subject) error {
		began := time.Now()
		last, err := sendAll(ctx, s.NATS, s.Token, past, backfillInFlight)
		for reached := (client.Changes{}); err == nil && reached.Position < last; {
			err = s.Household(importer[0].Name).Do(ctx, http.MethodGet, "changes", url.Values{"after": {last.String()}}, nil, &reached)
		}
		if err != nil {
			return fmt.Errorf("the backfill did not end: %w", err)
		}
		b.figures.set("backfill_s", time.Since(began).Seconds())
		return nil
	})
}

// soak compares the memory in the last quarter of a long open loop with that in the second.
func (b *bench) soak(ctx context.Context) error {
	return b.openLoop(ctx, soak, b.Rate, b.Soak+time.Minute, func(ctx context.Context, s *subject) error {
		var samples []float64
		for began := time.Now(); len(samples) < soakSamples; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(time.Until(began.Add(b.Soak * time.Duration(len(samples)+1) / soakSamples))):
			}
			now, _, err := s.memory()
			if err != nil {
				return err
			}
			samples = append(samples, now)
			log.Printf("soak: %.0f MB after %s", now, time.Since(began).Round(time.Second))
		}
		const quarter = soakSamples / 4
		b.figures.set("soak_rss_growth", median(samples[3*quarter:])/median(samples[quarter:2*quarter]))
		return nil
	})
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// openLoop publishes single events at a rate, for so long or until beside returns, and
// records the delays of their scenes under a name.
func (b *bench) openLoop(ctx context.Context, name string, rate int, length time.Duration, beside func(context.Context, *subject) error) error {
	events := warmUpEvents + int(length.Seconds())*rate/b.Households + 1
	households, err := workload.Households(b.Seed, b.Households, events)
	if err != nil {
		return err
	}
	return b.withWeft(ctx, b.EmbeddingModel, func(s *subject) error {
		if err := s.load(ctx, workload.Publishes(households, 0, warmUpEvents, warmUpEvents)); err != nil {
			return err
		}
		time.Sleep(2 * coalesce) // Otherwise updates that the warm-up caused to be coalesced would count as delays.
		load, err := newSender(s.NATS, s.Token, workload.Publishes(households, warmUpEvents, events, 1))
		if err != nil {
			return err
		}
		defer load.conn.Close()
		watch := newStopwatch()
		topic, err := subscribe(load.conn, watch)
		if err != nil {
			return err
		}

		var when schedule
		var sent int
		c, err := s.timed(0, func() (err error) {
			when = schedule{time.Now(), time.Second / time.Duration(rate)}
			stop, besideErr := make(chan struct{}), make(chan error, 1)
			if beside == nil {
				besideErr <- nil
			} else {
				running, cancel := context.WithTimeout(ctx, length)
				defer cancel()
				go func() { besideErr <- beside(running, s); close(stop) }()
			}
			sent, err = load.openLoop(ctx, when, stop)
			return errors.Join(err, <-besideErr, s.AwaitCaughtUp(ctx))
		})
		if err != nil {
			return err
		}
		time.Sleep(2 * coalesce) // For the updates that are still held.
		if dropped, err := topic.Dropped(); err != nil || dropped > 0 {
			return errors.Join(err, fmt.Errorf("the subscriber missed %d messages", dropped))
		}

		due := map[cause]time.Time{}
		for i := sent - 1; i >= 0; i-- {
			due[cause{load.publishes[i].Household, event.Position(load.positions[i].Load()).Seq()}] = when.due(i)
		}
		prompt, coalesced := watch.delays(due)
		if len(prompt) == 0 {
			return errors.New("no scene was announced")
		}
		b.figures.set(name+"_p50_ms", prompt.millis(0.5))
		b.figures.set(name+"_p99_ms", prompt.millis(0.99))
		b.figures.set(name+"_messages", float64(len(prompt)))
		b.figures.set(name+"_coalesced_p99_ms", coalesced.millis(0.99))
		b.figures.set(name+"_coalesced_messages", float64(len(coalesced)))
		b.figures.set(name+"_overloads", float64(load.overloads.Load()))
		b.figures.set(name+"_cores", c.cpu/c.elapsed.Seconds())
		return s.notePeak()
	})
}

func subscribe(conn *nats.Conn, watch *stopwatch) (*nats.Subscription, error) {
	topic, err := conn.Subscribe("weft.scenes.>", watch.receive)
	if err != nil {
		return nil, err
	}
	return topic, errors.Join(topic.SetPendingLimits(-1, -1), conn.Flush())
}
