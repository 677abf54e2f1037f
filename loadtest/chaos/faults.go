package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/weftlog/weft/loadtest/internal/rig"
)

const (
	fullDisk = "fill-disk"

	takeoverWithin = 15 * time.Second
	// A brief outage is over before any lease expires. One of pastTakeover lasts until another worker has
	// taken over.
	brief        = 3 * time.Second
	pastTakeover = 13 * time.Second
)

// fault breaks something, waits, and undoes it.
type fault struct {
	name string
	// lasts is about how long it takes, over which its share of the load is spread.
	lasts time.Duration
	// short says that the short form has it.
	short  bool
	strike func(*injector, context.Context) error
}

var faults = []fault{
	{"kill-derive", pastTakeover, true, killOwner("derive")},
	{"kill-ingest", brief, true, (*injector).killIngest},
	{"kill-nats-leader", 2 * brief, true, (*injector).killLeader},
	{"pause-derive", pastTakeover, true, pauseOwner("derive")},
	{"cut-link", brief, true, (*injector).cutAnyLink},
	{"delay-links", brief, true, (*injector).delayLinks},
	{"stop-clickhouse", brief, true, func(s *injector, _ context.Context) error { return s.interrupt(s.clickHouse) }},
	{"stop-qdrant", brief, true, func(s *injector, _ context.Context) error { return s.interrupt(s.qdrant) }},
	{fullDisk, 2 * brief, true, (*injector).fillDisks},

	{"kill-archive", pastTakeover, false, killOwner("archive")},
	{"kill-index", pastTakeover, false, killOwner("index")},
	{"pause-archive", pastTakeover, false, pauseOwner("archive")},
	{"pause-ingest", brief, false, func(s *injector, _ context.Context) error { return s.pause(s.any(s.of("ingest")).Process, brief) }},
	{"pause-nats-leader", pastTakeover, false, (*injector).pauseLeader},
	{"isolate-derive", pastTakeover, false, (*injector).isolateDerive},
	{"restart-derive", brief, false, (*injector).restartDerive},
}

// injector injects faults into a cluster, and makes their random choices from the seed.
type injector struct {
	*cluster
	rand *rand.Rand
}

func (s *injector) any(workers []*worker) *worker { return workers[s.rand.IntN(len(workers))] }

// owner picks a worker of a service that holds a lease.
func (s *injector) owner(service string) *worker {
	owners := slices.DeleteFunc(s.of(service), func(w *worker) bool { return w.leases() < 1 })
	if len(owners) == 0 {
		owners = s.of(service)
	}
	return s.any(owners)
}

// forceTakeover harms a worker that holds leases, and expects the other worker to hold every lease in time.
func (s *injector) forceTakeover(ctx context.Context, service string, harm func(*worker) (undo func() error)) error {
	victim := s.owner(service)
	successor := slices.DeleteFunc(s.of(service), func(w *worker) bool { return w == victim })[0]
	undo, began := harm(victim), time.Now()
	for successor.leases() < slots[service] && time.Since(began) < takeoverWithin && ctx.Err() == nil {
		time.Sleep(200 * time.Millisecond)
	}
	took := time.Since(began)
	if took >= takeoverWithin {
		return errors.Join(fmt.Errorf("%s did not take over from %s within %s", successor.name, victim.name, takeoverWithin), undo())
	}
	log.Printf("  %s took over from %s after %s", successor.name, victim.name, took.Round(100*time.Millisecond))
	// The successor gets ahead, so that whatever the victim still has to write is stale.
	time.Sleep(max(pastTakeover-took, 2*time.Second))
	return undo()
}

func killOwner(service string) func(*injector, context.Context) error {
	return func(s *injector, ctx context.Context) error {
		return s.forceTakeover(ctx, service, func(w *worker) func() error { w.Kill(); return w.Start })
	}
}

func pauseOwner(service string) func(*injector, context.Context) error {
	return func(s *injector, ctx context.Context) error {
		return s.forceTakeover(ctx, service, func(w *worker) func() error {
			w.Signal(syscall.SIGSTOP)
			return func() error { w.Signal(syscall.SIGCONT); return nil }
		})
	}
}

// isolateDerive delivers a worker's writes after it has lost its leases.
func (s *injector) isolateDerive(ctx context.Context) error {
	return s.forceTakeover(ctx, "derive", func(w *worker) func() error {
		undo := w.cut()
		return func() error { undo(false); return nil }
	})
}

// restartDerive is a rolling upgrade.
func (s *injector) restartDerive(ctx context.Context) error {
	for _, w := range s.of("derive") {
		if err := errors.Join(w.Stop(), w.Start(), s.awaitHealthy(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (s *injector) interrupt(p *rig.Process) error {
	p.Kill()
	time.Sleep(brief)
	return p.Start()
}

func (s *injector) pause(p *rig.Process, length time.Duration) error {
	p.Signal(syscall.SIGSTOP)
	time.Sleep(length)
	p.Signal(syscall.SIGCONT)
	return nil
}

// killIngest also deletes its index of identities, half of the time.
func (s *injector) killIngest(context.Context) error {
	victim := s.any(s.of("ingest"))
	victim.Kill()
	if s.rand.IntN(2) == 0 {
		if err := os.RemoveAll(filepath.Join(victim.data, "identities")); err != nil {
			return err
		}
	}
	return s.interrupt(victim.Process)
}

func (s *injector) killLeader(ctx context.Context) error {
	leader, err := s.leader(ctx, s.rand.IntN(partitions))
	if err != nil {
		return err
	}
	leader.Kill()
	time.Sleep(2 * brief)
	return leader.restart(ctx)
}

func (s *injector) pauseLeader(ctx context.Context) error {
	leader, err := s.leader(ctx, s.rand.IntN(partitions))
	if err != nil {
		return err
	}
	return errors.Join(s.pause(leader.Process, pastTakeover), leader.awaitHealth(ctx))
}

// cutAnyLink loses what one worker of each service on the write path had in flight.
func (s *injector) cutAnyLink(context.Context) error {
	for _, service := range []string{"ingest", "archive", "derive"} {
		defer s.any(s.of(service)).cut()(true)
	}
	time.Sleep(brief)
	return nil
}

func (s *injector) delayLinks(context.Context) error {
	for _, w := range s.workers {
		w.delay.Store(int64(time.Duration(20+s.rand.IntN(230)) * time.Millisecond))
		defer w.delay.Store(0)
	}
	time.Sleep(brief)
	return nil
}

// fillDisks fills the disk of a leader of the log, and that of an ingest. JetStream writes nothing
// more after a failed write, so the node is restarted once it has room, as an operator would.
func (s *injector) fillDisks(ctx context.Context) error {
	leader, err := s.leader(ctx, s.rand.IntN(partitions))
	if err != nil {
		return err
	}
	ballasts := []string{filepath.Join(leader.store, "ballast"), filepath.Join(s.any(s.of("ingest")).data, "ballast")}
	for _, path := range ballasts {
		if err := fill(path); !errors.Is(err, syscall.ENOSPC) {
			return fmt.Errorf("fill the disk: %w", err)
		}
	}
	time.Sleep(2 * brief)
	return errors.Join(os.Remove(ballasts[0]), os.Remove(ballasts[1]), leader.restart(ctx))
}

func fill(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	chunk := make([]byte, 1<<20)
	for range smallDiskMB + 1 {
		if _, err := file.Write(chunk); err != nil {
			return err
		}
	}
	return errors.New("it is larger than the suite made it")
}
