package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
)

var (
	commitSeconds = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "weft_commit_seconds", Help: "How long a group of requests took to reach the log's disk.",
		Buckets: prometheus.ExponentialBuckets(0.001, 2.5, 11),
	})
	unavailable = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_ingest_failures_total", Help: "Requests that were refused because the log could not be written.",
	})
)

// commitGap is the least time from a commit of several households' events to the next commit. A
// busy partition would otherwise spend a record and an fsync on every event or two.
const commitGap = 4 * time.Millisecond

// writer commits one partition's requests in groups: whatever arrived during one commit goes in
// the next, so a lone event is committed at once and many share one fsync.
type writer struct {
	*Service
	partition int
	queue     *queue
	seen      *seen
	registry  *registry
	// unsure means that the log may hold records that the index has not seen.
	unsure bool
	// ledgerGrew says that a request has had the ledger extended, which the index has yet to read.
	ledgerGrew atomic.Bool
}

func newWriter(ctx context.Context, s *Service, partition int) (*writer, error) {
	seen, err := s.index.partition(partition)
	if err != nil {
		return nil, err
	}
	w := &writer{Service: s, partition: partition, queue: newQueue(), seen: seen, registry: &registry{households: map[string]*registrations{}}}
	if err = w.catchUp(ctx); errors.Is(err, eventlog.ErrForeignCheckpoint) {
		if err = seen.reset(); err == nil {
			err = w.catchUp(ctx)
		}
	}
	if err == nil {
		err = w.reloadRegistrations(ctx)
	}
	return w, err
}

func decode(entry *eventlog.Entry) (event.Event, error) {
	e, err := event.Decode(entry.JSON)
	if err != nil {
		return e, fmt.Errorf("decode the event at %s: %w", entry.Position, err)
	}
	return e, nil
}

// catchUp indexes the records that others wrote, or that were written before a crash.
func (w *writer) catchUp(ctx context.Context) error {
	return w.log.Read(ctx, w.partition, w.seen.at, func(rec *eventlog.Record) error {
		var hasher eventlog.Hasher
		for i, entry := range rec.Entries {
			if i == 0 || entry.Household != rec.Entries[i-1].Household {
				hasher = w.log.Hasher(entry.Household)
			}
			e, err := decode(&entry)
			if err != nil {
				return err
			}
			w.seen.add(identify(hasher, e.Ref(), entry.JSON))
			if e.Type == event.TypeRegistration {
				w.registry.add(&entry, e)
				w.seen.nextRegisters()
			}
		}
		if rec.Forget != nil {
			for _, id := range rec.Forget.Ledger {
				w.seen.add(id, forgotten)
			}
			w.registry.forget(rec.Forget)
		}
		w.seen.at = rec.Checkpoint()
		return w.seen.saveIfLarge()
	})
}

func (w *writer) push(r *request) {
	w.queued.Add(1)
	if !w.queue.push(r) {
		w.queued.Add(-1)
		r.answer(Result{}, fmt.Errorf("%w: Weft is stopping", ErrUnavailable))
	}
}

func (w *writer) run(ctx context.Context) {
	failing := false
	for group := w.queue.take(); len(group) > 0; group = w.queue.take() {
		began := time.Now()
		err := w.commit(ctx, group)
		commitSeconds.Observe(time.Since(began).Seconds())
		if err != nil {
			unavailable.Add(float64(len(group)))
		}
		if err != nil && !failing {
			w.cfg.Logger.Error("refusing events", "partition", w.partition, "error", err)
		}
		failing = err != nil

		w.queued.Add(-int64(len(group)))
		for _, r := range group {
			w.queue.release(r.bytes)
			if err != nil {
				r.answer(Result{}, fmt.Errorf("%w: %w", ErrUnavailable, err))
				continue
			}
			w.rejectUnfit(r)
			w.count(r)
			w.acknowledge(r)
		}
		if err := w.seen.saveIfLarge(); err != nil {
			w.cfg.Logger.Warn("cannot save the index of identities", "error", err)
		}
		if slices.ContainsFunc(group, func(r *request) bool { return r.household != group[0].household }) {
			time.Sleep(commitGap - time.Since(began))
		}
	}
}

func (w *writer) count(r *request) {
	w.counts.stored.Add(int64(r.result.Accepted - r.result.Repeats))
	w.counts.repeats.Add(int64(r.result.Repeats))
	w.counts.conflicts.Add(int64(len(r.result.Conflicts)))
	for range r.result.Conflicts {
		w.refusals.add(r.household, Refusal{Sender: r.sender, Field: "id", Reason: "an event with this source and id has other content; the first copy stands"})
	}
}

func (w *writer) commit(ctx context.Context, group []*request) error {
	if err := w.cfg.Room(); err != nil {
		return err
	}
	// A refusal appends nothing, so no conflict would show that its registration has since been replaced or forgotten.
	w.unsure = w.unsure || slices.ContainsFunc(group, func(r *request) bool { return r.doubtful })
	for {
		if w.ledgerGrew.Swap(false) || w.unsure {
			if err := w.catchUp(ctx); err != nil {
				return err
			}
		}
		err := w.append(ctx, group)
		w.unsure = err != nil
		if err == nil {
			return nil
		}
		if !errors.Is(err, eventlog.ErrConflict) {
			// When the disk fills during a write, NATS just stops answering.
			return cmp.Or(w.cfg.Room(), err)
		}
	}
}

// append writes the group's new events as one record, and fills in each request's result.
func (w *writer) append(ctx context.Context, group []*request) (err error) {
	size := 0
	for _, r := range group {
		size += len(r.events)
	}
	entries, added := make([]eventlog.Entry, 0, size), make([]eventlog.Identity, 0, size)
	defer func() {
		w.seen.unpin()
		if err != nil {
			w.seen.remove(added)
		}
	}()

	ends, registers := make([]int, len(group)), false
	for n, r := range group {
		start := len(entries)
		// After a conflict in the log this runs again, so the counts start afresh.
		r.result.Repeats = 0
		r.result.Conflicts = nil
		r.unfit = nil
		if err := w.markCovered(r); err != nil {
			return fmt.Errorf("read the index of identities: %w", err)
		}
		for i := range r.events {
			c := &r.events[i]
			first, repeat, err := w.seen.find(c)
			if err != nil {
				return fmt.Errorf("read the index of identities: %w", err)
			}
			if repeat {
				r.result.Repeats++
				if first != forgotten && first != c.content {
					r.result.Conflicts = append(r.result.Conflicts, c.index)
				}
				continue
			}
			// Only now, so that an event from before its registration can be sent again.
			if c.verdict.refuses(w.registry, r.household) {
				r.unfit = append(r.unfit, c)
				continue
			}
			w.seen.add(c.identity, c.content)
			added = append(added, c.identity)
			entries = append(entries, eventlog.Entry{Household: r.household, Day: c.day, JSON: c.json})
		}
		ends[n] = len(entries)
		registers = registers || r.registers
		r.result.Accepted = len(r.events) - len(r.unfit)
		if r.result.Repeats+len(r.result.Rejected)+len(r.unfit) > 0 {
			// The log caches its entries, and a few must not pin the whole request's body.
			for i := start; i < len(entries); i++ {
				entries[i].JSON = bytes.Clone(entries[i].JSON)
			}
		}
	}

	before := event.NewPosition(w.log.Epoch(), w.seen.at.Seq, event.MaxIndex)
	if len(entries) > 0 {
		rec, err := w.log.Append(ctx, w.partition, w.seen.at, entries)
		if err != nil {
			return err
		}
		if registers {
			w.seen.nextRegisters()
			if err := w.register(entries); err != nil {
				return err
			}
		}
		w.seen.at = rec.Checkpoint()
		w.counts.commits.Add(1)
	}
	for n, r := range group {
		r.result.Position = before
		if ends[n] > 0 {
			r.result.Position = entries[ends[n]-1].Position
		}
	}
	return nil
}
