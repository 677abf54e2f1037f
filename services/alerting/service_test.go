package alerting

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/topics"
)

// rig runs a service by synctest's clock, and stands in for its reader and its topics.
type rig struct {
	*Service
	began time.Time

	seen sync.Mutex
	// reads is when each household's reads began, since the rig did.
	reads map[string][]time.Duration
	// heard is the type and subject of each message.
	heard []string
}

// answer is a household's nth read, counted from 0.
type answer func(ctx context.Context, household string, n int) (*alert.Outlook, error)

type readerFunc func(context.Context, string) (*alert.Outlook, error)

func (f readerFunc) Outlooks(ctx context.Context, household string) (map[string]*alert.Outlook, event.Position, error) {
	outlook, err := f(ctx, household)
	return map[string]*alert.Outlook{"": outlook}, 1, err
}

func runRig(t *testing.T, read answer, test func(*testing.T, *rig)) {
	folder := cursors.Folder(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		r := &rig{began: time.Now(), reads: map[string][]time.Duration{}}
		reader := readerFunc(func(ctx context.Context, household string) (*alert.Outlook, error) {
			return read(ctx, household, r.noteRead(household))
		})
		r.Service = New(Config{Reader: reader, Topics: r, Cursors: folder, Logger: slog.New(slog.DiscardHandler)})
		go func() { _ = r.Run(t.Context()) }()
		test(t, r)
	})
}

func (r *rig) noteRead(household string) (before int) {
	r.seen.Lock()
	defer r.seen.Unlock()
	r.reads[household] = append(r.reads[household], time.Since(r.began))
	return len(r.reads[household]) - 1
}

func (r *rig) Publish(subject string, data []byte) error {
	var m struct{ Type string }
	err := json.Unmarshal(data, &m)
	r.seen.Lock()
	defer r.seen.Unlock()
	r.heard = append(r.heard, m.Type+" "+subject)
	return err
}

func (r *rig) readsOf(household string) []time.Duration {
	synctest.Wait()
	r.seen.Lock()
	defer r.seen.Unlock()
	return slices.Clone(r.reads[household])
}

func (r *rig) wantReads(t *testing.T, household string, want ...time.Duration) {
	t.Helper()
	if got := r.readsOf(household); !slices.Equal(got, want) {
		t.Errorf("%s was read at %v, want %v", household, got, want)
	}
}

func (r *rig) wantHeard(t *testing.T, want ...string) {
	t.Helper()
	synctest.Wait()
	r.seen.Lock()
	defer r.seen.Unlock()
	if !slices.Equal(r.heard, want) {
		t.Errorf("heard %v, want %v", r.heard, want)
	}
}

func (r *rig) watch(households ...string) {
	for _, name := range households {
		r.Observe(&topics.Update{Household: name, Live: true})
	}
}

func (r *rig) smoke(household string) {
	state := &event.SensorState{Entity: "binary_sensor.smoke", Kind: "smoke", State: "on"}
	e := model.NewEvidence(event.New("home/hub", "1", time.Now(), state), 1, time.Now())
	r.Observe(&topics.Update{Household: household, Live: true, Evidence: []*model.Evidence{e}})
}

func street(n int) (households []string) {
	for i := range n {
		households = append(households, fmt.Sprint("house-", i))
	}
	return households
}

func calm() *alert.Outlook { return alert.Unknown() }

// restless asks to be read again at once.
func restless() *alert.Outlook {
	outlook := alert.Unknown()
	outlook.Next = time.Now().Add(time.Millisecond)
	return outlook
}

func burning() *alert.Outlook {
	outlook := alert.Unknown()
	outlook.Alerts = []event.Alert{{ID: "hazard-1", Kind: event.AlertHazard, Summary: "Smoke.", Live: true}}
	return outlook
}

// take spends some time of a read.
func take(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestReadsKeepToTheirShareOfTheTime(t *testing.T) {
	const takes, period = 250 * time.Millisecond, 10 * time.Minute

	read := func(ctx context.Context, _ string, _ int) (*alert.Outlook, error) {
		err := take(ctx, takes)
		return restless(), err
	}
	runRig(t, read, func(t *testing.T, r *rig) {
		r.watch(street(20)...)
		time.Sleep(period)

		var counts []int
		var spent time.Duration
		for _, household := range street(20) {
			n := len(r.readsOf(household))
			counts = append(counts, n)
			spent += time.Duration(n) * takes
		}
		if share := period/timeShare + burst; (spent - share).Abs() > time.Second {
			t.Errorf("reads took %v, want about %v", spent, share)
		}
		if slices.Max(counts)-slices.Min(counts) > 1 {
			t.Errorf("the households were read unevenly: %v", counts)
		}
	})
}

func TestAStalledReadDoesNotUseUpTheOthersShare(t *testing.T) {
	read := func(ctx context.Context, household string, _ int) (*alert.Outlook, error) {
		if household == "stalled" {
			return nil, take(ctx, time.Hour)
		}
		return calm(), nil
	}
	runRig(t, read, func(t *testing.T, r *rig) {
		r.watch("stalled")
		time.Sleep(readWithin + time.Second + tick/2)
		r.watch("other")
		time.Sleep(10 * time.Second)
		r.wantReads(t, "other", readWithin+time.Second+tick)
		r.wantReads(t, "stalled", tick, tick+readWithin+retryAfter)
	})
}

func TestAHazardPassesTheQueue(t *testing.T) {
	const alarmAt = time.Minute + tick/2

	for name, takes := range map[string]time.Duration{"the share is spent": 250 * time.Millisecond, "the readers are busy": time.Hour} {
		t.Run(name, func(t *testing.T) {
			read := func(ctx context.Context, household string, _ int) (*alert.Outlook, error) {
				if household == "ablaze" {
					return burning(), nil
				}
				err := take(ctx, takes)
				return restless(), err
			}
			runRig(t, read, func(t *testing.T, r *rig) {
				r.watch(street(20)...)
				time.Sleep(alarmAt)
				r.smoke("ablaze")
				r.wantReads(t, "ablaze", alarmAt)
				r.wantHeard(t, "alert.raised weft.alerts.ablaze._.hazard")
			})
		})
	}
}

func TestUrgentReadsAreBounded(t *testing.T) {
	read := func(ctx context.Context, _ string, _ int) (*alert.Outlook, error) { return nil, take(ctx, time.Hour) }
	runRig(t, read, func(t *testing.T, r *rig) {
		for _, household := range street(20) {
			r.smoke(household)
		}
		time.Sleep(time.Second)
		begun := model.Filter(street(20), func(household string) bool { return len(r.readsOf(household)) > 0 })
		if len(begun) != maxUrgentReads {
			t.Errorf("%d reads are under way, want %d", len(begun), maxUrgentReads)
		}
	})
}

func TestAFlappingAlarmIsReadOnceASecond(t *testing.T) {
	read := func(context.Context, string, int) (*alert.Outlook, error) { return calm(), nil }
	runRig(t, read, func(t *testing.T, r *rig) {
		for range 7 {
			r.smoke("home")
			time.Sleep(330 * time.Millisecond)
		}
		time.Sleep(time.Minute)
		r.wantReads(t, "home", 0, time.Second, 2*time.Second)
	})
}

func TestAFailedReadIsTriedAgain(t *testing.T) {
	read := func(_ context.Context, _ string, n int) (*alert.Outlook, error) {
		if n < 2 {
			return nil, errors.New("the store is away")
		}
		return burning(), nil
	}
	runRig(t, read, func(t *testing.T, r *rig) {
		r.smoke("home")
		time.Sleep(time.Minute)
		r.wantReads(t, "home", 0, retryAfter, 2*retryAfter)
		r.wantHeard(t, "alert.raised weft.alerts.home._.hazard")
	})
}

func TestBackfillAloneIsNotRead(t *testing.T) {
	read := func(context.Context, string, int) (*alert.Outlook, error) { return calm(), nil }
	runRig(t, read, func(t *testing.T, r *rig) {
		r.Observe(&topics.Update{Household: "home"})
		time.Sleep(time.Minute)
		r.wantReads(t, "home")
	})
}

func TestUnwatchDropsAReadUnderWay(t *testing.T) {
	read := func(ctx context.Context, _ string, _ int) (*alert.Outlook, error) {
		err := take(ctx, time.Second)
		outlook := burning()
		outlook.Next = time.Now().Add(10 * time.Second)
		return outlook, err
	}
	runRig(t, read, func(t *testing.T, r *rig) {
		r.watch("kept", "moved")
		time.Sleep(time.Second / 2)
		r.Unwatch(func(household string) bool { return household == "moved" })
		time.Sleep(15 * time.Second)
		r.wantReads(t, "kept", tick, tick+11*time.Second)
		r.wantReads(t, "moved", tick)
		r.wantHeard(t, "alert.raised weft.alerts.kept._.hazard")
	})
}

func TestAHouseholdThatComesBackIsNotRaisedAgain(t *testing.T) {
	read := func(context.Context, string, int) (*alert.Outlook, error) { return burning(), nil }
	runRig(t, read, func(t *testing.T, r *rig) {
		r.smoke("home")
		synctest.Wait()
		r.Unwatch(func(string) bool { return true })
		r.Observe(&topics.Update{Household: "home", Resumed: true})
		time.Sleep(time.Second)
		r.wantHeard(t, "alert.raised weft.alerts.home._.hazard", "alert.updated weft.alerts.home._.hazard")
	})
}
