package eventlog_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

// intend hides a household's entries that match, and returns the others.
func intend(t *testing.T, log *eventlog.Log, household string, ledger int, match func(eventlog.Entry) bool) []eventlog.Entry {
	t.Helper()
	var left []eventlog.Entry
	_, err := log.Intend(t.Context(), household, func() (eventlog.Selection, error) {
		s := eventlog.Selection{At: head(t, log, log.PartitionOf(household)), Ledger: make([]eventlog.Identity, ledger)}
		left = slices.DeleteFunc(logtest.Entries(t, log, household), func(e eventlog.Entry) bool {
			if match(e) {
				s.Positions = append(s.Positions, e.Position)
				s.Days = append(s.Days, e.Day)
			}
			return match(e)
		})
		return s, nil
	})
	check(t, err)
	return left
}

func finish(t *testing.T, log *eventlog.Log) {
	t.Helper()
	check(t, log.FinishForget(t.Context(), 0))
}

func expect(t *testing.T, log *eventlog.Log, household string, want []eventlog.Entry) {
	t.Helper()
	if got := logtest.Entries(t, log, household); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Fatalf("%s has %d entries, want %d, or they differ", household, len(got), len(want))
	}
}

func text(s string) func(eventlog.Entry) bool {
	return func(e eventlog.Entry) bool { return string(e.JSON) == s }
}

// Any mix of appends, forgets and crashes must read as if the forgotten had never been sent.
func TestSurvivorsStayWhereTheyArrived(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng, rig := rand.New(rand.NewPCG(seed, 0)), logtest.New(t, 1)
			logs := []*eventlog.Log{rig.Log, rig.Open()}
			want, households := map[string][]eventlog.Entry{}, []string{"a", "b"}
			for range 30 {
				log, household := logs[rng.IntN(2)], households[rng.IntN(2)]
				switch rng.IntN(5) {
				case 0:
					mark := byte(rng.IntN(4))
					want[household] = intend(t, log, household, 0, func(e eventlog.Entry) bool { return e.JSON[0]%4 == mark })
				case 1:
					finish(t, log)
					logs[rng.IntN(2)] = rig.Open()
				default:
					entries := make([]eventlog.Entry, 1+rng.IntN(20))
					for i := range entries {
						noise := make([]byte, 1+rng.IntN(20_000))
						for j := range noise {
							noise[j] = byte(rng.Uint32())
						}
						entries[i] = entry(households[rng.IntN(2)], rng.Int32N(3), string(noise))
					}
					for _, e := range add(t, log, entries...).Entries {
						want[e.Household] = append(want[e.Household], e)
					}
				}
				expect(t, logs[rng.IntN(2)], household, want[household])
			}
			finish(t, rig.Log)
			if report := logtest.Sound(t, rig.Open()); report.Events != len(want["a"])+len(want["b"]) {
				t.Errorf("verify counts %d events", report.Events)
			}
		})
	}
}

func TestForgettingErasesTheWrappedKey(t *testing.T) {
	rig := logtest.New(t, 1)
	add(t, rig.Log, entry("a", 1, "secret"), entry("a", 1, "same day"), entry("b", 1, "same bundle"))
	wrapped := bundles(t, rig)[1]
	if logtest.FilesHolding(t, rig.Dir, wrapped) == nil {
		t.Fatal("the search cannot see a wrapped key")
	}
	left := intend(t, rig.Log, "a", 0, text("secret"))
	finish(t, rig.Log)

	if files := logtest.FilesHolding(t, rig.Dir, wrapped[20:]); files != nil {
		t.Errorf("the key is stored in %v", files)
	}
	rig.Restart(func() {})
	log := rig.Open()
	expect(t, log, "a", left)
	if len(logtest.Entries(t, log, "b")) != 1 {
		t.Error("a neighbour's key was lost")
	}
	if found := eventlog.Unsealable(t, log); slices.Contains(found, "secret") || !slices.Contains(found, "same day") {
		t.Errorf("the remaining keys open %q", found)
	}
}

func TestLargeLedgerSpansRecords(t *testing.T) {
	const identities = 200_000
	rig := logtest.New(t, 1)
	add(t, rig.Log, entry("a", 1, "x"))
	intend(t, rig.Log, "a", identities, text("x"))
	finish(t, rig.Open())

	var sizes []int
	check(t, rig.Open().Read(t.Context(), 0, eventlog.Checkpoint{}, func(rec *eventlog.Record) error {
		if rec.Forget != nil {
			sizes = append(sizes, len(rec.Forget.Ledger))
		}
		return nil
	}))
	if !slices.Equal(sizes, []int{identities, 0}) {
		t.Errorf("ledgers of %v", sizes)
	}
}

func TestRotateMasterKey(t *testing.T) {
	rig := logtest.New(t, 1)
	other := rig.Open()
	add(t, rig.Log, entry("a", 1, "one"))
	old, err := os.ReadFile(rig.Config.MasterKeyFile)
	check(t, err)
	before := bundles(t, rig)

	check(t, rig.Log.RotateMasterKey(t.Context()))
	add(t, other, entry("a", 2, "two"))
	if report := logtest.Sound(t, rig.Open()); report.Events != 2 {
		t.Errorf("%d events", report.Events)
	}
	for _, gone := range append(before, bytes.TrimSpace(old)) {
		if files := logtest.FilesHolding(t, rig.Dir, gone[20:]); files != nil {
			t.Errorf("an old key is stored in %v", files)
		}
	}
}

func TestBackupAndRestore(t *testing.T) {
	rig := logtest.New(t, 1)
	add(t, rig.Log, entry("a", 1, "before"), entry("a", 1, "after"), entry("a", 2, "kept"))
	want := intend(t, rig.Log, "a", 1, text("before"))
	finish(t, rig.Log)
	var backup bytes.Buffer
	check(t, rig.Log.Backup(t.Context(), &backup))
	late := add(t, rig.Log, entry("a", 2, "not in the backup"))
	intend(t, rig.Log, "a", 2, text("after"))
	finish(t, rig.Log)

	to := logtest.Empty(t)
	restore := func(data []byte) (*eventlog.Log, error) {
		return eventlog.Restore(t.Context(), to.Conns.JS, to.Config, bytes.NewReader(data), false)
	}
	to.Config.MasterKeyFile = logtest.New(t, 1).Config.MasterKeyFile
	if _, err := restore(backup.Bytes()); !errors.Is(err, eventlog.ErrMasterKey) {
		t.Errorf("with another key: %v", err)
	}
	to.Config.MasterKeyFile, to.Config.LedgerDir = rig.Config.MasterKeyFile, rig.Config.LedgerDir
	for i := range backup.Len() {
		altered := bytes.Clone(backup.Bytes())
		altered[i] ^= 1
		for _, bad := range [][]byte{altered, backup.Bytes()[:i]} {
			if _, err := eventlog.CheckBackup(bytes.NewReader(bad)); !errors.Is(err, eventlog.ErrBadBackup) {
				t.Fatalf("damage at byte %d: %v", i, err)
			}
		}
	}

	log, err := restore(backup.Bytes())
	check(t, err)
	defer func() { check(t, log.Close()) }()
	expect(t, log, "a", want)
	if missing, err := log.Unapplied(); err != nil || len(missing) != 1 || len(missing[0].Ledger) != 2 {
		t.Errorf("unapplied: %v, %v", missing, err)
	}
	if rec := add(t, log, entry("a", 2, "new")); rec.Epoch != 1 || rec.Entries[0].Position <= late.Entries[0].Position {
		t.Errorf("after the restore: %+v", rec)
	}
	if err := log.Read(t.Context(), 0, late.Checkpoint(), nil); !errors.Is(err, eventlog.ErrForeignCheckpoint) {
		t.Errorf("an old checkpoint: %v", err)
	}
	logtest.Sound(t, log)
	if _, err := restore(backup.Bytes()); err == nil {
		t.Error("restored over a log")
	}
}
