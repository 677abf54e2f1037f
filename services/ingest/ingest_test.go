package ingest_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

var (
	check = testkit.Check
	note  = logtest.Note
)

// start runs ingest until stop is called, or the test ends.
func start(t testing.TB, log *eventlog.Log, cfg ingest.Config) (s *ingest.Service, stop func()) {
	t.Helper()
	if cfg.Dir == "" {
		cfg.Dir = t.TempDir()
	}
	s, err := ingest.New(t.Context(), log, cfg)
	check(t, err)
	stop = sync.OnceFunc(func() { check(t, s.Close()) })
	t.Cleanup(stop)
	return s, stop
}

func publish(t testing.TB, s *ingest.Service, events ...[]byte) ingest.Result {
	t.Helper()
	result, err := s.Publish(t.Context(), "home", events, access.Sender{})
	check(t, err)
	return result
}

func TestBadEventsCostOnlyThemselves(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{})
	future := int(time.Since(time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)).Hours()) + 100
	spaced := bytes.ReplaceAll(note("b", 1, `a "b\ c`), []byte(`,"`), []byte(",\n \""))
	result := publish(t, s, note("a", 0, "x"), []byte("{"), note("", 0, "x"), note("f", future, "x"), spaced)

	var fields []string
	for _, r := range result.Rejected {
		fields = append(fields, fmt.Sprint(r.Index, r.Field))
	}
	if result.Accepted != 2 || !slices.Equal(fields, []string{"1", "2id", "3time"}) || len(s.Refusals("home")) != 3 {
		t.Errorf("got %+v", result)
	}
	entries := logtest.Entries(t, rig.Log, "home")
	if len(entries) != 2 || !bytes.Equal(entries[1].JSON, note("b", 1, `a "b\ c`)) || entries[1].Position != result.Position {
		t.Errorf("the log holds %v", entries)
	}
}

func TestIdentityIsForEver(t *testing.T) {
	rig := logtest.New(t, 2)
	dir := t.TempDir()
	s, stop := start(t, rig.Log, ingest.Config{Dir: dir})
	first := publish(t, s, note("a", 0, "x"), note("a", 0, "x"))
	if first.Accepted != 2 || first.Repeats != 1 {
		t.Errorf("within a batch: %+v", first)
	}

	reordered := append([]byte(`{"id": "a", `), bytes.Replace(note("a", 0, "x"), []byte(`"id":"a",`), nil, 1)[1:]...)
	for _, lose := range []bool{false, true} {
		stop()
		if lose {
			check(t, os.RemoveAll(dir))
		}
		s, stop = start(t, rig.Log, ingest.Config{Dir: dir})
		got := publish(t, s, reordered, note("a", 0, "other"))
		if got.Repeats != 2 || !slices.Equal(got.Conflicts, []int{1}) || got.Position < first.Position || s.Stats().Conflicts != 1 {
			t.Errorf("index lost: %v: %+v", lose, got)
		}
	}
	if elsewhere, err := s.Publish(t.Context(), "other", [][]byte{note("a", 0, "x")}, access.Sender{}); err != nil || elsewhere.Repeats != 0 {
		t.Errorf("another household: %+v, %v", elsewhere, err)
	}

	stop()
	s, _ = start(t, logtest.New(t, 2).Log, ingest.Config{Dir: dir})
	if got := publish(t, s, note("a", 0, "x")); got.Repeats != 0 {
		t.Errorf("the index of another log was believed: %+v", got)
	}
}

func TestRacingServicesStoreEachEventOnce(t *testing.T) {
	const events = 60
	rig := logtest.New(t, 1)
	var wg sync.WaitGroup
	for range 2 {
		s, _ := start(t, rig.Open(), ingest.Config{})
		for range 3 {
			wg.Go(func() {
				for _, n := range rand.Perm(events) {
					if _, err := s.Publish(t.Context(), "home", [][]byte{note(fmt.Sprint(n), n, "x")}, access.Sender{}); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	wg.Wait()
	if report := logtest.Sound(t, rig.Log); report.Events != events {
		t.Errorf("%d events", report.Events)
	}
}

func TestOverloadPushesBackAndWaitersShareACommit(t *testing.T) {
	rig := logtest.New(t, 1)
	release := make(chan struct{})
	s, _ := start(t, rig.Log, ingest.Config{QueueBytes: 4000, Room: func() error { <-release; return nil }})
	const requests = 40
	errs := make(chan error, requests)
	for n := range requests {
		go func() {
			_, err := s.Publish(t.Context(), "home", [][]byte{note(fmt.Sprintf("%02d", n), 0, "x")}, access.Sender{})
			errs <- err
		}()
	}
	fit := 4000 / (len(note("00", 0, "x")) + eventlog.EntryOverhead)
	for range requests - fit {
		if err := testkit.Receive(t, errs); !errors.Is(err, problem.ErrOverloaded) {
			t.Errorf("got %v", err)
		}
	}
	close(release)
	for range fit {
		check(t, testkit.Receive(t, errs))
	}
	if stats := s.Stats(); stats.Stored != int64(fit) || stats.Commits >= stats.Stored || stats.QueuedBytes != 0 {
		t.Errorf("%+v", stats)
	}
}

func TestFullDiskRefusesAndRecovers(t *testing.T) {
	rig := logtest.New(t, 1)
	var full atomic.Bool
	s, _ := start(t, rig.Log, ingest.Config{Logger: rig.Config.Logger, Room: func() error {
		if full.Load() {
			return disk.ErrFull
		}
		return nil
	}})
	full.Store(true)
	_, err := s.Publish(t.Context(), "home", [][]byte{note("a", 0, "x")}, access.Sender{})
	if !errors.Is(err, disk.ErrFull) || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v", err)
	}
	full.Store(false)
	if got := publish(t, s, note("a", 0, "x")); got.Repeats != 0 {
		t.Errorf("a refused event counted as seen: %+v", got)
	}
}

func TestLargestBatchFitsARecord(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{})
	batch := make([][]byte, event.MaxBatchEvents)
	for n := range batch { // A day each, and too short to compress: the most overhead there can be.
		batch[n] = note(fmt.Sprint(n), -24*n, strings.Repeat("x", 300))
	}
	if got := publish(t, s, batch...); got.Accepted != len(batch) {
		t.Errorf("accepted %d", got.Accepted)
	}
	if _, err := s.Publish(t.Context(), "home", append(batch, nil), access.Sender{}); !errors.Is(err, problem.ErrTooLarge) {
		t.Errorf("one more: %v", err)
	}
}

// fixes makes a drive's worth of noisy positions.
func fixes(rng *rand.Rand, from, count int) (batch [][]byte, size int) {
	for n := from; n < from+count; n++ {
		raw := fmt.Appendf(nil, `{"specversion":"1.0","id":"fix-%d","source":"car/family-ev","type":"location.fix","time":%q,"person":"mei",`+
			`"data":{"lat":%.6f,"lon":%.6f,"speed_mps":%.1f,"heading_deg":%d,"accuracy_m":%d}}`,
			n, time.Unix(1.75e9+int64(n), 0).UTC().Format(time.RFC3339), 31+rng.Float64()/100, 121+rng.Float64()/100, 30*rng.Float64(), rng.IntN(360), rng.IntN(20))
		batch, size = append(batch, raw), size+len(raw)
	}
	return batch, size
}

func TestBatchedLogIsUnderAFifthOfItsJSON(t *testing.T) {
	rig := logtest.New(t, 1)
	s, _ := start(t, rig.Log, ingest.Config{})
	batch, size := fixes(rand.New(rand.NewPCG(1, 1)), 0, 500)
	publish(t, s, batch...)
	if stored := logtest.Sound(t, rig.Log).Bytes; stored*5 > int64(size) {
		t.Errorf("%d bytes for %d of JSON", stored, size)
	}
}

// BenchmarkPublish stores batches of 500, and reports the time for each event.
func BenchmarkPublish(b *testing.B) {
	const size = 500
	s, _ := start(b, logtest.New(b, 1).Log, ingest.Config{})
	events, _ := fixes(rand.New(rand.NewPCG(1, 1)), 0, b.N)
	b.ResetTimer()
	for batch := range slices.Chunk(events, size) {
		publish(b, s, batch...)
	}
}
