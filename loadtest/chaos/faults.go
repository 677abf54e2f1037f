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
	// A brief outage is over before any lease expires. One that ousts outlasts a takeover.
	brief   = 3 * time.Second
	ousting = 13 * time.Second
)

// fault breaks something, waits, and mends it.
type fault struct {
	name string
	// lasts is about how long it takes, over which its share of the load is spread.
	lasts time.Duration
	// short says that the short form has it.
	short  bool
	strike func(*striker, context.Context) error
}

var faults = []fault{
	{"kill-derive", ousting, true, killOwner("derive")},
	{"kill-ingest", brief, true, (*striker).killIngest},
	{"kill-nats-leader", 2 * brief, true, (*striker).killLeader},
	{"pause-derive", ousting, true, pauseOwner("derive")},
	{"cut-link", brief, true, (*striker).cutAnyLink},
	{"delay-links", brief, true, (*striker).delayLinks},
	{"stop-clickhouse", brief, true, func(s *striker, _ context.Context) error { return s.interrupt(s.clickHouse) }},
	{"stop-qdrant", brief, true, func(s *striker, _ context.Context) error { return s.interrupt(s.qdrant) }},
	{fullDisk, 2 * brief, true, (*striker).fillDisks},

	{"kill-archive", ousting, false, killOwner("archive")},
	{"kill-index", ousting, false, killOwner("index")},
	{"pause-archive", ousting, false, pauseOwner("archive")},
	{"pause-ingest", brief, false, func(s *striker, _ context.Context) error { return s.pause(s.any(s.of("ingest")).Process, brief) }},
	{"pause-nats-leader", ousting, false, (*striker).pauseLeader},
	{"isolate-derive", ousting, false, (*striker).isolateDerive},
	{"restart-derive", brief, false, (*striker).restartDerive},
}

// striker makes a fault's choices from the seed.
type striker struct {
	*cluster
	dice *rand.Rand
}

func (s *striker) any(workers []*worker) *worker { return workers[s.dice.IntN(len(workers))] }

// owner picks a worker of a service that holds a lease.
func (s *striker) owner(service string) *worker {
	owners := slices.DeleteFunc(s.of(service), func(w *worker) bool { return w.leases() < 1 })
	if len(owners) == 0 {
		owners = s.of(service)
	}
	return s.any(owners)
}

// oust does harm to an owner, and expects the other worker to hold every lease in time.
func (s *striker) oust(ctx context.Context, service string, harm func(*worker) (mend func() error)) error {
	victim := s.owner(service)
	heir := slices.DeleteFunc(s.of(service), func(w *worker) bool { return w == victim })[0]
	mend, began := harm(victim), time.Now()
	for heir.leases() < slots[service] && time.Since(began) < takeoverWithin && ctx.Err() == nil {
		time.Sleep(200 * time.Millisecond)
	}
	took := time.Since(began)
	if took >= takeoverWithin {
		return errors.Join(fmt.Errorf("%s did not take over from %s within %s", heir.name, victim.name, takeoverWithin), mend())
	}
	log.Printf("  %s took over from %s after %s", heir.name, victim.name, took.Round(100*time.Millisecond))
	// The heir gets ahead, so that whatever the victim still has to write is stale.
	time.Sleep(max(ousting-took, 2*time.Second))
	return mend()
}

func killOwner(service string) func(*striker, context.Context) error {
	return func(s *striker, ctx context.Context) error {
		return s.oust(ctx, service, func(w *worker) func() error { w.Kill(); return w.Start })
	}
}

func pauseOwner(service string) func(*striker, context.Context) error {
	return func(s *striker, ctx context.Context) error {
		return s.oust(ctx, service, func(w *worker) func() error {
			w.Signal(syscall.SIGSTOP)
			return func() error { w.Signal(syscall.SIGCONT); return nil }
		})
	}
}

// isolateDerive delivers an ousted worker's writes late.
func (s *striker) isolateDerive(ctx context.Context) error {
	return s.oust(ctx, "derive", func(w *worker) func() error {
		mend := w.cut()
		return func() error { mend(false); return nil }
	})
}

// restartDerive is a rolling upgrade.
func (s *striker) restartDerive(ctx context.Context) error {
	for _, w := range s.of("derive") {
		if err := errors.Join(w.Stop(), w.Start(), s.awaitWhole(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (s *striker) interrupt(p *rig.Process) error {
	p.Kill()
	time.Sleep(brief)
	return p.Start()
}

func (s *striker) pause(p *rig.Process, length time.Duration) error {
	p.Signal(syscall.SIGSTOP)
	time.Sleep(length)
	p.Signal(syscall.SIGCONT)
	return nil
}

// killIngest also takes its index of identities, half of the time.
func (s *striker) killIngest(context.Context) error {
	victim := s.any(s.of("ingest"))
	victim.Kill()
	if s.dice.IntN(2) == 0 {
		if err := os.RemoveAll(filepath.Join(victim.data, "identities")); err != nil {
			return err
		}
	}
	return s.interrupt(victim.Process)
}

func (s *striker) killLeader(ctx context.Context) error {
	leader, err := s.leader(ctx, s.dice.IntN(partitions))
	if err != nil {
		return err
	}
	leader.Kill()
	time.Sleep(2 * brief)
	return leader.restart(ctx)
}

func (s *striker) pauseLeader(ctx context.Context) error {
	leader, err := s.leader(ctx, s.dice.IntN(partitions))
	if err != nil {
		return err
	}
	return errors.Join(s.pause(leader.Process, ousting), leader.awaitHealth(ctx))
}

// cutAnyLink loses what one worker of each service on the write path had in flight.
func (s *striker) cutAnyLink(context.Context) error {
	for _, service := range []string{"ingest", "archive", "derive"} {
		defer s.any(s.of(service)).cut()(true)
	}
	time.Sleep(brief)
	return nil
}

func (s *striker) delayLinks(context.Context) error {
	for _, w := range s.workers {
		w.delay.Store(int64(time.Duration(20+s.dice.IntN(230)) * time.Millisecond))
		defer w.delay.Store(0)
	}
	time.Sleep(brief)
	return nil
}

// fillDisks fills that of a leader of the log, and that of an ingest. JetStream writes nothing
// more after a failed write, so the node is restarted once it has room, as an operator would.
func (s *striker) fillDisks(ctx context.Context) error {
	leader, err := s.leader(ctx, s.dice.IntN(partitions))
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
