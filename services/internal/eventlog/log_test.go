package eventlog_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

var check = testkit.Check

func head(t testing.TB, log *eventlog.Log, partition int) (at eventlog.Checkpoint) {
	t.Helper()
	check(t, log.Read(t.Context(), partition, at, func(rec *eventlog.Record) error {
		at = rec.Checkpoint()
		return nil
	}))
	return at
}

func entry(household string, day int32, text string) eventlog.Entry {
	return eventlog.Entry{Household: household, Day: day, JSON: []byte(text)}
}

func add(t testing.TB, log *eventlog.Log, entries ...eventlog.Entry) *eventlog.Record {
	t.Helper()
	partition := log.PartitionOf(entries[0].Household)
	rec, err := log.Append(t.Context(), partition, head(t, log, partition), entries)
	check(t, err)
	return rec
}

func TestEventsComeBackInOrderAndAreStoredSealed(t *testing.T) {
	rig := logtest.New(t, 1)
	long := strings.Repeat("a-plain-marker ", 100)
	rec := add(t, rig.Log, entry("the-chens", 2, "a-plain-marker"), entry("b", 2, long), entry("the-chens", -1, "3"), entry("the-chens", 2, "4"))

	var got []eventlog.Entry
	check(t, rig.Open().Read(t.Context(), 0, eventlog.Checkpoint{}, func(rec *eventlog.Record) error {
		got = append(got, rec.Entries...)
		return nil
	}))
	if !reflect.DeepEqual(got, rec.Entries) {
		t.Errorf("read %v, wrote %v", got, rec.Entries)
	}
	for _, plain := range []string{"a-plain-marker", "the-chens"} {
		if files := logtest.FilesHolding(t, rig.Dir, []byte(plain)); files != nil {
			t.Errorf("%q is stored in %v", plain, files)
		}
	}
}

func TestFirstRecordFixesThePartitions(t *testing.T) {
	rig := logtest.New(t, 3)
	rig.Config.Partitions = 8
	log := rig.Open()
	if log.Partitions() != 3 {
		t.Fatalf("%d partitions", log.Partitions())
	}
	counts := make([]int, 3)
	for n := range 900 {
		counts[log.PartitionOf(fmt.Sprintf("home-%04d", n))]++
	}
	if min(counts[0], counts[1], counts[2]) < 250 {
		t.Errorf("households spread as %v", counts)
	}
}

func TestTwoWritersCannotFork(t *testing.T) {
	rig := logtest.New(t, 1)
	other, stale := rig.Open(), head(t, rig.Log, 0)
	add(t, rig.Log, entry("a", 1, "first"))
	if _, err := other.Append(t.Context(), 0, stale, []eventlog.Entry{entry("a", 1, "fork")}); !errors.Is(err, eventlog.ErrConflict) {
		t.Fatalf("got %v", err)
	}
	add(t, other, entry("a", 1, "second"))
	if report := logtest.Sound(t, rig.Log); report.Events != 2 {
		t.Errorf("%d events", report.Events)
	}
}

func TestForeignCheckpoint(t *testing.T) {
	a, b := logtest.New(t, 1), logtest.New(t, 1)
	for _, at := range []eventlog.Checkpoint{head(t, b.Log, 0), {Seq: 99}} {
		if err := a.Log.Follow(t.Context(), 0, at, nil); !errors.Is(err, eventlog.ErrForeignCheckpoint) {
			t.Errorf("after %v: %v", at, err)
		}
	}
}

func TestFollowHearsOtherWriters(t *testing.T) {
	const records = 40
	rig := logtest.New(t, 1)
	ctx, stop := context.WithCancel(t.Context())
	seqs, done := make(chan uint64, records+1), make(chan error)
	go func() {
		done <- rig.Log.Follow(ctx, 0, eventlog.Checkpoint{}, func(rec *eventlog.Record) error {
			seqs <- rec.Seq
			return nil
		})
	}()
	writers := []*eventlog.Log{rig.Log, rig.Open()}
	for n := range records {
		add(t, writers[n%2], entry("a", int32(n), "x"))
	}
	for want := range uint64(records + 1) {
		if got := testkit.Receive(t, seqs); got != want+1 {
			t.Fatalf("got record %d after %d", got, want)
		}
	}
	stop()
	if err := testkit.Receive(t, done); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestWrongMasterKey(t *testing.T) {
	rig := logtest.New(t, 1)
	for _, path := range []string{logtest.New(t, 1).Config.MasterKeyFile, filepath.Join(rig.Dir, "absent")} {
		cfg := rig.Config
		cfg.MasterKeyFile = path
		if _, err := eventlog.Open(t.Context(), rig.Conns.JS, cfg); !errors.Is(err, eventlog.ErrMasterKey) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestStreamsRefuseEditing(t *testing.T) {
	rig := logtest.New(t, 1)
	stream, err := rig.Conns.JS.Stream(t.Context(), "WEFT_LOG_0")
	check(t, err)
	if err := stream.DeleteMsg(t.Context(), 1); err == nil {
		t.Error("deleted a record")
	}
	for _, verb := range []string{"DELETE", "UPDATE", "PURGE"} {
		nc := rig.Conns.JS.Conn()
		check(t, errors.Join(nc.Publish("$JS.API.STREAM."+verb+".WEFT_LOG_0", nil), nc.Flush()))
		if err := nc.LastError(); err == nil || !strings.Contains(err.Error(), verb) {
			t.Errorf("%s: %v", verb, err)
		}
	}
	logtest.Sound(t, rig.Log)
}

func TestVerifyFindsDamageOnDisk(t *testing.T) {
	damage := map[string]func(block []byte, second, last int) []byte{
		"flipped byte": func(b []byte, second, _ int) []byte { b[second+60] ^= 0xff; return b },
		"lost end":     func(b []byte, _, last int) []byte { return b[:last] },
	}
	for name, harm := range damage {
		t.Run(name, func(t *testing.T) {
			rig := logtest.New(t, 1)
			first := head(t, rig.Log, 0)
			add(t, rig.Log, entry("a", 1, "one"))
			rec := add(t, rig.Log, entry("a", 1, "two"))
			add(t, rig.Log, entry("a", 1, "three"))
			rig.Restart(func() {
				path := logtest.FilesHolding(t, filepath.Join(rig.Dir, "nats"), rec.Hash[:])[0]
				block, err := os.ReadFile(path)
				check(t, err)
				check(t, os.WriteFile(path, harm(block, bytes.Index(block, first.Hash[:]), bytes.Index(block, rec.Hash[:])), 0o600))
			})

			if log, err := eventlog.Open(t.Context(), rig.Conns.JS, rig.Config); err == nil {
				check(t, log.Close())
				if name == "lost end" {
					t.Error("opened a log that is behind its head")
				}
			}
			rig.Config.Inspect = true
			report, err := rig.Open().Verify(t.Context())
			check(t, err)
			if report.OK() {
				t.Fatal("found nothing")
			}
			t.Log(report.Problems)
		})
	}
}

func TestVerifyFindsAForgedRecord(t *testing.T) {
	rig := logtest.New(t, 1)
	add(t, rig.Log, entry("a", 1, "one"))
	stream, err := rig.Conns.JS.Stream(t.Context(), "WEFT_LOG_0")
	check(t, err)
	again, err := stream.GetMsg(t.Context(), 2)
	check(t, err)
	_, err = rig.Conns.JS.Publish(t.Context(), again.Subject, again.Data)
	check(t, err)

	report, err := rig.Log.Verify(t.Context())
	if err != nil || len(report.Problems) != 1 || !strings.Contains(report.Problems[0], "record 3") {
		t.Errorf("%v, %v", report.Problems, err)
	}
	err = rig.Log.Follow(t.Context(), 0, eventlog.Checkpoint{}, func(*eventlog.Record) error { return nil })
	if !errors.Is(err, eventlog.ErrDamaged) {
		t.Errorf("follow: %v", err)
	}
}

func TestMissingKeyHaltsAReader(t *testing.T) {
	rig := logtest.New(t, 1)
	add(t, rig.Log, entry("a", 1, "one"))
	add(t, rig.Log, entry("a", 2, "two"))
	keys, err := rig.Conns.JS.Stream(t.Context(), "WEFT_KEYS_0")
	check(t, err)
	check(t, keys.DeleteMsg(t.Context(), 2))

	err = rig.Open().Follow(t.Context(), 0, eventlog.Checkpoint{}, func(*eventlog.Record) error { return nil })
	if !errors.Is(err, eventlog.ErrMissingKey) {
		t.Errorf("follow: %v", err)
	}
	if report, err := rig.Log.Verify(t.Context()); err != nil || report.OK() {
		t.Errorf("verify: %v, %v", report, err)
	}
}

func TestManyKeysCostOneWrite(t *testing.T) {
	rig := logtest.New(t, 1)
	var year []eventlog.Entry
	for day := range int32(365) {
		year = append(year, entry("a", day, "x"))
	}
	add(t, rig.Log, year...)
	if n := len(bundles(t, rig)); n != 2 {
		t.Errorf("%d bundles, want the root's and one more", n)
	}
}

// bundles returns the messages of the first partition's key stream.
func bundles(t *testing.T, rig *logtest.Rig) (all [][]byte) {
	keys, err := rig.Conns.JS.Stream(t.Context(), "WEFT_KEYS_0")
	check(t, err)
	for seq := range keys.CachedInfo().State.LastSeq {
		if m, err := keys.GetMsg(t.Context(), seq+1); err == nil {
			all = append(all, m.Data)
		}
	}
	return all
}
