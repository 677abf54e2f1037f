package lease

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/engine/broker"
)

const (
	slots = 7
	beat  = 40 * time.Millisecond
)

// link is a worker's way to the bucket, which can lose its replies or its requests.
type link struct {
	jetstream.KeyValue
	cut, deaf atomic.Bool
}

func (l *link) Update(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	if l.cut.Load() {
		return 0, context.DeadlineExceeded
	}
	revision, err := l.KeyValue.Update(ctx, key, value, revision)
	if l.deaf.Load() {
		return 0, context.DeadlineExceeded
	}
	return revision, err
}

// crew is workers that check, whenever one gets a slot, that no other still holds it.
type crew struct {
	t      *testing.T
	bucket jetstream.KeyValue

	mu      sync.Mutex
	holders [slots]*Lease
}

type member struct {
	*Group
	link
	stop func()
}

func newCrew(t *testing.T) *crew {
	nats, err := broker.Start(broker.Config{Dir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(nats.Close)
	conns, err := nats.Connect()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conns.Close)
	bucket, err := OpenBucket(t.Context(), conns.JS, 1)
	if err != nil {
		t.Fatal(err)
	}
	return &crew{t: t, bucket: bucket}
}

func (c *crew) join() *member {
	m := &member{link: link{KeyValue: c.bucket}}
	m.Group = NewGroup(Config{Bucket: &m.link, Service: "derive", Slots: slots, Beat: beat, Logger: slog.New(slog.DiscardHandler)})
	working, stopWork := context.WithCancel(context.Background())
	renewing, stopRenewing := context.WithCancel(context.Background())
	var work, renewal sync.WaitGroup
	renewal.Go(func() { _ = m.Run(renewing) })
	for slot := range slots {
		work.Go(func() {
			for l, err := m.Acquire(working, slot); err == nil; l, err = m.Acquire(working, slot) {
				c.mu.Lock()
				if last := c.holders[slot]; l.Held() {
					c.holders[slot] = l
					if last != nil && last.Held() {
						c.t.Errorf("slot %d has two owners", slot)
					}
				}
				c.mu.Unlock()
				<-l.Done()
				l.Release()
			}
		})
	}
	m.stop = func() { stopWork(); work.Wait(); stopRenewing(); renewal.Wait() }
	c.t.Cleanup(m.stop)
	return m
}

// await waits until the members hold so many slots each, in any order.
func (c *crew) await(want []int, members ...*member) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(beat / 4) {
		var got []int
		for _, m := range members {
			got = append(got, m.count((*Lease).Held))
		}
		slices.Sort(got)
		if slices.Equal(got, want) {
			return
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("the workers hold %v slots, want %v", got, want)
		}
	}
}

func TestWorkersShareAndTakeOver(t *testing.T) {
	c := newCrew(t)
	first := c.join()
	c.await([]int{7}, first)
	second, third := c.join(), c.join()
	c.await([]int{2, 2, 3}, first, second, third)

	first.cut.Store(true)
	c.await([]int{3, 4}, second, third)
	c.await([]int{0}, first)
	first.cut.Store(false)
	c.await([]int{2, 2, 3}, first, second, third)

	// Its renewals land, but it cannot know that.
	second.deaf.Store(true)
	c.await([]int{0}, second)
	second.deaf.Store(false)
	c.await([]int{2, 2, 3}, first, second, third)

	second.stop()
	third.stop()
	c.await([]int{7}, first)
}

func TestTheOwnerOfALoneSlotKeepsIt(t *testing.T) {
	shared := table{Beats: map[string]uint64{"a": 1, "z": 9}, Owners: []string{"z"}}
	idle := func(int) bool { return false }
	if a, z := shared.balance("a", idle), shared.balance("z", idle); len(a) != 0 || len(z) != 1 {
		t.Errorf("the newcomer has %v, and the owner %v", a, z)
	}
}

func TestALapsedLeaseEndsWithoutItsTimerAndForGood(t *testing.T) {
	l := newLease(t.Context(), time.Now().Add(time.Hour))
	defer l.Release()
	l.until = time.Now() // As after a pause, when the timer has yet to fire.
	l.extend(time.Now().Add(time.Hour))
	if l.Held() || l.Err() == nil {
		t.Error("a lapsed lease was revived")
	}
}
