package derive

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/simtest"
	"github.com/weftlog/weft/services/internal/testkit/story"
	"github.com/weftlog/weft/services/internal/topics"
)

// rig is one partition on the simulated clock. It stands in for the projector, the archive and the topics.
type rig struct {
	*partition
	t   *testing.T
	seq uint64
	// archived lets the loads go on, once it is closed.
	archived chan struct{}
}

func onRig(t *testing.T, s Store, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, archived: make(chan struct{})}
		service := New(Config{
			Log: simtest.NewLog(1), Store: s, Flusher: rigFlusher{r}, Archive: rigArchive(r.archived), Topics: noTopics{},
			Logger: slog.New(slog.DiscardHandler), Heads: []uint64{0}, IngestBacklogged: func() bool { return false },
		})
		begun, err := service.Begin(t.Context(), 0, store.Coverage{})
		testkit.Check(t, err)
		t.Cleanup(begun.Wait)
		r.partition = begun.(*partition)
		r.known["evicted"] = true
		test(r)
	})
}

type rigFlusher struct{ *rig }

func (f rigFlusher) Flush(ctx context.Context) error { return f.Service.Flush(ctx) }
func (rigFlusher) RequestFlush()                     {}

type rigArchive chan struct{}

func (a rigArchive) Wait(ctx context.Context, _ int, _ string, _ uint64) error {
	select {
	case <-a:
	case <-ctx.Done():
	}
	return ctx.Err()
}

type noTopics struct{}

func (noTopics) Publish(context.Context, topics.Update) {}

// send applies a record, and returns once the scheduler has done all that it can without waiting.
func (r *rig) send(household string, evidence ...*model.Evidence) error {
	r.seq++
	b := &projector.Batch{Record: &eventlog.Record{Seq: r.seq}}
	for i, e := range evidence {
		e = new(*e)
		e.Position = event.NewPosition(0, r.seq, i)
		b.Events = append(b.Events, store.EvidenceRow{Household: household, Evidence: e})
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	defer synctest.Wait()
	return r.Apply(ctx, b)
}

func (r *rig) expectApplied(seq uint64) {
	r.t.Helper()
	synctest.Wait()
	if got := r.Applied().Seq; got != seq {
		r.t.Errorf("the checkpoint may go to record %d, want %d", got, seq)
	}
}

const aNote = `send phone/mei@mei 08:00 note.written {"text": "I love hiking."}`

func TestAHouseholdThatLoadsHoldsUpOnlyTheCheckpoint(t *testing.T) {
	onRig(t, simtest.NewStore(), func(r *rig) {
		note := story.Tell(r.t, aNote)
		testkit.Check(r.t, errors.Join(r.send("first", note...), r.send("evicted", note...), r.send("last", note...)))
		r.expectApplied(1)
		if !r.buffer.holds("last") {
			r.t.Error("a household waited for its neighbour's load")
		}
		close(r.archived)
		r.expectApplied(3)
	})
}

func TestAQueueThatOneStepFillsBlocksTheReader(t *testing.T) {
	onRig(t, simtest.NewStore(), func(r *rig) {
		note := story.Tell(r.t, aNote)
		testkit.Check(r.t, r.send("evicted", slices.Repeat(note, maxQueued)...))
		if !r.Behind("evicted") || r.Behind("other") {
			r.t.Error("the wrong household is behind")
		}
		if err := r.send("other", note...); !errors.Is(err, context.DeadlineExceeded) {
			r.t.Errorf("a record for a full queue got %v", err)
		}
	})
}

func TestMoreOfADriveWaitsUntilSomethingEndsTheDebounce(t *testing.T) {
	drive := story.Tell(t, "go phone/mei@mei 09:00-09:10 via=0,0;8000,0 every=10s speed")
	last := len(drive) - 1
	for name, end := range map[string]func(*rig){
		"a second":      func(*rig) { time.Sleep(topics.Coalesce) },
		"a reader":      func(r *rig) { r.SkipDelays() },
		"another event": func(r *rig) { testkit.Check(r.t, r.send("home", story.Tell(r.t, "\nhome\n"+aNote)[1])) },
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, simtest.NewStore(), func(r *rig) {
				testkit.Check(r.t, errors.Join(r.send("home", drive[2:last]...), r.send("home", drive[last])))
				r.expectApplied(1)
				end(r)
				r.expectApplied(r.seq)
			})
		})
	}
}

func TestWhatMayBeNewsDoesNotWaitForADrive(t *testing.T) {
	for name, line := range map[string]string{
		"a late fix":           "go phone/mei@mei 09:02-09:03 via=0,900;800,900 every=7s speed",
		"a fix after a gap":    "go phone/mei@mei 10:00-10:01 via=8000,0;8800,0 every=10s speed",
		"another's heart rate": `send wearable/jun@jun 09:10 health.sample {"metric": "heart_rate", "value": 70}`,
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, simtest.NewStore(), func(r *rig) {
				all := story.Tell(r.t, "go phone/mei@mei 09:00-09:10 via=0,0;8000,0 every=10s speed\n"+line)
				drive := story.Tell(r.t, "go phone/mei@mei 09:00-09:10 via=0,0;8000,0 every=10s speed")
				news := model.Filter(all, func(e *model.Evidence) bool {
					return !slices.ContainsFunc(drive, func(d *model.Evidence) bool { return d.Ref == e.Ref })
				})
				testkit.Check(r.t, errors.Join(r.send("home", drive...), r.send("home", news[len(news)/2])))
				r.expectApplied(2)
			})
		})
	}
}

func TestABackfillGathersAsManyEventsAsItsGraphHas(t *testing.T) {
	const claims = 3 * largeStep
	onRig(t, simtest.NewStore(), func(r *rig) {
		sent := 0
		send := func(n int, at time.Time) {
			var facts []*model.Evidence
			for range n {
				sent++
				fact := &event.FactStated{Entity: "shelf", Property: fmt.Sprint("book", sent), Value: "read"}
				facts = append(facts, model.NewEvidence(event.New("phone/mei", fmt.Sprint(sent), at, fact), 0, time.Time{}))
			}
			testkit.Check(r.t, r.send("home", facts...))
		}
		past := time.Now().AddDate(-1, 0, 0)
		send(claims, past)
		send(claims/2, past)
		r.expectApplied(1)
		send(claims/2, past)
		r.expectApplied(3)

		send(largeStep, past)
		r.expectApplied(3)
		send(1, time.Now())
		r.expectApplied(5)

		send(largeStep, past)
		r.expectApplied(5)
		time.Sleep(topics.Coalesce)
		r.expectApplied(6)

		// These wait for a load, and leave no room to gather in.
		testkit.Check(r.t, r.send("evicted", slices.Repeat(story.Tell(r.t, aNote), maxQueued/2)...))
		send(largeStep, past)
		if _, waits := r.Unfinished()["home"]; waits {
			r.t.Error("a backfill gathered in a crowded partition")
		}
	})
}

type panickingStore struct{ *simtest.Store }

func (panickingStore) History(context.Context, string, event.Position) (*memory.History, error) {
	panic("a bug")
}

func TestAPanicStopsOneHouseholdAndLeavesAMark(t *testing.T) {
	s := panickingStore{simtest.NewStore()}
	onRig(t, s, func(r *rig) {
		close(r.archived)
		note := story.Tell(r.t, aNote)
		testkit.Check(r.t, errors.Join(r.send("evicted", note...), r.send("other", note...), r.Flush(r.t.Context())))
		r.expectApplied(2)
		faulted, _ := s.Faulted(r.t.Context())
		if r.Failure("evicted") == nil || r.Failure("other") != nil || !slices.Equal(faulted, []string{"evicted"}) {
			r.t.Errorf("the failures are %v and %v, and the marks %v", r.Failure("evicted"), r.Failure("other"), faulted)
		}
	})
}
