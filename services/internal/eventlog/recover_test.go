package eventlog_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/steward"
)

func TestARepairRestoresEachEventOnce(t *testing.T) {
	h := newHistory(t, 1)
	first := h.add(note("a", 0, "sent again"), note("a", 0, "in the backup"))
	backup := h.backup()
	second := h.add(note("a", 0, "too new"))
	h.add(note("b", 0, "undamaged"))
	h.restart(func() { logtest.Spoil(t, h.block("WEFT_LOG_0"), first, second) })

	// The copy that the log has is kept, although the backup's came first.
	h.add(eventlog.Entry{Household: "a", JSON: logtest.Note("sent again", 0, "other content")})
	for _, want := range []int{1, 0} {
		if got := h.recover(backup, true).Restored["a"]; got != want {
			t.Errorf("restored %d, want %d", got, want)
		}
		h.lacks("too new")
	}
	if gaps := h.Log.Gaps("a"); len(gaps) != 1 || !strings.HasSuffix(gaps[0].String(), "events restored: 1; others of record 3 may be lost") {
		t.Errorf("the gaps are %v", gaps)
	}
	h.recover(h.backup(), true)
	if len(h.Log.Gaps("a")) != 1 {
		t.Error("a backup that has the same gap made it good")
	}
}

func TestOldRetentionRulesDoNotComeBackAsTheLast(t *testing.T) {
	rules := func(household, id string) eventlog.Entry {
		e := event.New("weft/owner", id, time.Unix(0, 0).UTC(), &event.RetentionChosen{Rules: []event.RetentionRule{{Type: "note.written", Days: 1}}})
		raw, err := json.Marshal(e)
		check(t, err)
		return eventlog.Entry{Household: household, JSON: raw}
	}
	h := newHistory(t, 1)
	h.add(rules("b", "b-first"))
	seq := h.add(rules("a", "a-first"), rules("b", "b-last"))
	h.add(rules("a", "a-last"))
	backup := h.backup()
	h.restart(func() { logtest.Spoil(t, h.block("WEFT_LOG_0"), seq) })
	if got := h.recover(backup, true); got.Superseded["a"] != 1 {
		t.Errorf("%+v", got)
	}
	h.lacks("a-first")
}

func TestABackupOfAnotherLogIsRefused(t *testing.T) {
	h := newHistory(t, 1)
	h.Config.Backup = newHistory(t, 1).backup()
	if _, err := eventlog.Open(t.Context(), h.Conns.JS, h.Config); !strings.Contains(fmt.Sprint(err), "of another log") {
		t.Error(err)
	}
}

// The records of a forget are its intent, one carried record and its commit.
func TestNothingForgottenComesBack(t *testing.T) {
	for _, c := range []struct {
		name   string
		lost   []uint64 // Counted from the intent.
		lacked []string
	}{
		{"intent", []uint64{0}, nil},
		{"carried", []uint64{1}, []string{"survivor"}},
		{"commit", []uint64{2}, nil},
		{"intent and commit", []uint64{0, 2}, nil},
		{"all", []uint64{0, 1, 2}, []string{"survivor"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHistory(t, 1)
			h.add(note("a", 0, "secret"), note("a", 0, "survivor"))
			backup := h.backup()
			intent := h.forget("a", "secret")
			h.add(note("a", 1, "later"))
			h.restart(func() {
				var seqs []uint64
				for _, step := range c.lost {
					seqs = append(seqs, intent.ID.Seq()+step)
				}
				logtest.Spoil(t, h.block("WEFT_LOG_0"), seqs...)
			})
			h.lacks(c.lacked...)
			h.recover(backup, false)
			h.restart(func() { check(t, os.RemoveAll(h.Config.LedgerDir)) })
			h.lacks()

			// Ingest learns from the log what it must not accept again.
			var ledger []eventlog.Identity
			check(t, h.Log.Read(t.Context(), 0, eventlog.Checkpoint{}, func(r *eventlog.Record) error {
				if r.Forget != nil {
					ledger = append(ledger, r.Forget.Ledger...)
				}
				return nil
			}))
			if !slices.Equal(ledger, intent.Ledger) {
				t.Errorf("the log's ledger is %x, want %x", ledger, intent.Ledger)
			}
			if found := strings.Join(eventlog.Unsealable(t, h.Log), " "); strings.Contains(found, "secret") {
				t.Error("a key still opens the forgotten event")
			}
		})
	}
}

func TestAForgetIsCutOffAndOnlyTheLedgerKnows(t *testing.T) {
	for _, left := range []uint64{0, 1} { // Of its records.
		h := newHistory(t, 1)
		h.add(note("a", 0, "secret"), note("a", 0, "survivor"), note("a", 1, "other"))
		backup := h.backup()
		intent := h.forget("a", "secret").ID.Seq()
		h.restart(func() {
			path := h.block("WEFT_LOG_0")
			check(t, os.Truncate(path, int64(logtest.Messages(t, path)[intent+left-1].From)))
			check(t, errors.Join(os.Remove(filepath.Join(filepath.Dir(path), "index.db")), os.Remove(h.Config.HeadFile)))
		})
		finish(t, h.Log)
		h.lacks("survivor")
		h.recover(backup, false)
		h.lacks()
	}
}

func TestALostPartCostsNoForget(t *testing.T) {
	h := newHistory(t, 1)
	h.add(note("a", 0, "secret"))
	intend(t, h.Log, "a", 100_000, func(eventlog.Entry) bool { return true })
	finish(t, h.Log)
	delete(h.kept, "secret")
	h.restart(func() { logtest.Spoil(t, h.block("WEFT_LOG_0"), 3) })
	h.lacks()
	if missing, err := h.Log.Unapplied(); err != nil || len(missing) != 0 || !lostRecords(h.Log.AllGaps(), 0)[4] {
		t.Errorf("unapplied: %v, %v; gaps: %v", missing, err, h.Log.AllGaps())
	}
}

func TestAForgetThatIsLostTwiceHoldsABackupBack(t *testing.T) {
	h := newHistory(t, 1)
	h.add(note("a", 0, "secret"), note("a", 0, "survivor"))
	file, backup := h.backupBytes(), h.backup()
	intent := h.forget("a", "secret").ID.Seq()
	h.restart(func() {
		logtest.Spoil(t, h.block("WEFT_LOG_0"), intent, intent+1)
		check(t, os.RemoveAll(h.Config.LedgerDir))
	})
	if got := h.recover(backup, true); got.HeldBack["a"] != 2 {
		t.Errorf("%+v", got)
	}
	h.lacks("survivor")
	if _, err := h.restoreElsewhere(file, false); !errors.Is(err, eventlog.ErrIncompleteLedger) {
		t.Errorf("a restore: %v", err)
	}
}

func TestAForgetThatCouldNotSearchAGapHoldsItsEventsBack(t *testing.T) {
	h := newHistory(t, 1)
	seq := h.add(note("a", 0, "meant"), note("b", 0, "a neighbour's"))
	h.add(note("a", 1, "other"))
	backup := h.backup()
	h.restart(func() { logtest.Spoil(t, h.block("WEFT_LOG_0"), seq) })

	if h.forget("a", "meant") == nil || h.forget("a", "meant") != nil {
		t.Error("only the first forget after a loss needs an intent when it finds nothing")
	}
	if report, err := h.Log.Verify(t.Context()); err != nil || len(report.DamagedFiles) > 0 {
		t.Errorf("after a forget, %v are kept: %v", report.DamagedFiles, err)
	}
	if got := h.recover(backup, true); got.HeldBack["a"] != 1 || got.Restored["b"] != 1 || len(h.Log.Gaps("a")) != 1 {
		t.Errorf("%+v", got)
	}
	h.lacks("meant")
	h.recover(backup, false)
	h.lacks()
}

func TestNoCopyOfAKeyOutlivesIt(t *testing.T) {
	destroy := map[string]func(*history){
		"forget":   func(h *history) { h.forget("a", "secret") },
		"rotation": func(h *history) { check(h.t, h.Log.RotateMasterKey(h.t.Context())) },
	}
	for name, destroy := range destroy {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t, 1)
			h.add(note("a", 0, "secret"))
			h.add(note("a", 1, "other"))
			wrapped := bundles(t, h.Rig)[1][20:]
			h.restart(func() { logtest.Spoil(t, h.block("WEFT_KEYS_0"), 1, 3) })
			h.lacks()
			copied, err := os.ReadFile(filepath.Join(h.Config.Dir, "keys", "0"))
			check(t, err)
			if files := logtest.FilesHolding(t, h.Dir, wrapped); len(files) != 2 || len(h.Log.AllGaps()) > 0 {
				t.Fatalf("the key is in %v; gaps: %v", files, h.Log.AllGaps())
			}

			destroy(h)
			for _, gone := range [][]byte{wrapped, copied[20:]} {
				if files := logtest.FilesHolding(t, h.Dir, gone); files != nil {
					t.Errorf("the key is stored in %v", files)
				}
			}
			// The copy alone still has every live key, and no other.
			h.restart(func() { check(t, os.Truncate(h.block("WEFT_KEYS_0"), 0)) })
			h.lacks()
			if found := strings.Join(eventlog.Unsealable(t, h.Log), " "); strings.Contains(found, "secret") != (name == "rotation") {
				t.Errorf("the keys open %s", found)
			}
		})
	}
}

func TestBothCopiesOfTheKeysAreLost(t *testing.T) {
	for _, withBackup := range []bool{true, false} {
		t.Run(fmt.Sprint("backup ", withBackup), func(t *testing.T) {
			h := newHistory(t, 1)
			h.add(note("a", 0, "secret"), note("a", 1, "other"))
			backup := h.backup()
			h.forget("a", "secret")
			h.Restart(func() {
				check(t, errors.Join(os.Truncate(h.block("WEFT_KEYS_0"), 0), os.RemoveAll(filepath.Join(h.Config.Dir, "keys"))))
			})
			if _, err := eventlog.Open(t.Context(), h.Conns.JS, h.Config); !errors.Is(err, eventlog.ErrMissingKey) {
				t.Fatalf("a start gave up the root key, and so the ledger: %v", err)
			}

			h.Config.Repair = true
			if withBackup {
				h.Config.Backup = backup
			}
			h.start()
			h.lacks("other")
			if got := h.recover(backup, true); withBackup == (got.HeldBack["a"] > 0) {
				t.Errorf("%+v", got)
			}
			if withBackup {
				h.lacks()
			}
			check(t, h.Log.AcceptGaps(t.Context()))
			h.Config.Repair, h.Config.Backup = false, nil
			h.restart(func() {})
			h.add(note("a", 1, "new"))
			logtest.Sound(t, h.Log)
		})
	}
}

// restoreElsewhere restores a backup with a copy of the ledger, and applies that.
func (h *history) restoreElsewhere(backup []byte, withoutLedger bool) (*eventlog.Log, error) {
	to := logtest.Empty(h.t)
	to.Config.MasterKeyFile = h.Config.MasterKeyFile
	err := os.CopyFS(to.Config.LedgerDir, os.DirFS(h.Config.LedgerDir))
	if !errors.Is(err, os.ErrNotExist) {
		check(h.t, err)
	}
	log, err := eventlog.Restore(h.t.Context(), to.Conns.JS, to.Config, bytes.NewReader(backup), withoutLedger)
	if err != nil {
		return nil, err
	}
	h.t.Cleanup(func() { check(h.t, log.Close()) })
	_, err = steward.Reapply(h.t.Context(), log)
	return log, err
}

func TestABackupWithGapsRestores(t *testing.T) {
	h := newHistory(t, 1)
	seq := h.add(note("a", 0, "lost"))
	h.add(note("a", 0, "kept"), note("a", 0, "secret"))
	earlier := h.backup()
	h.restart(func() { logtest.Spoil(t, h.block("WEFT_LOG_0"), 1, seq) })
	file := h.backupBytes()
	if info, err := eventlog.CheckBackup(bytes.NewReader(file)); err != nil || len(info.Gaps) != 1 || info.Gaps[0].Last != seq {
		t.Fatalf("%+v, %v", info, err)
	}
	h.forget("a", "secret")

	log, err := h.restoreElsewhere(file, false)
	check(t, err)
	h.Log = log
	if len(log.Gaps("a")) != 1 {
		t.Errorf("the gaps are %v", log.AllGaps())
	}
	h.lacks("lost")
	h.recover(earlier, false)
	h.lacks()
	logtest.Sound(t, log)
}

func TestALedgerIsWrittenAgainAndAnIncompleteOneIsRefused(t *testing.T) {
	flip := func(data []byte) []byte { data[12] ^= 1; return data }
	harms := map[string]func(t *testing.T, dir, file, stale string){
		"no folder":    func(t *testing.T, dir, _, _ string) { check(t, os.RemoveAll(dir)) },
		"no file":      func(t *testing.T, _, file, _ string) { check(t, os.Remove(file)) },
		"damaged file": func(t *testing.T, _, file, _ string) { logtest.Alter(t, file, flip) },
		"damaged mark": func(t *testing.T, dir, _, _ string) { logtest.Alter(t, filepath.Join(dir, "ledger.json"), flip) },
		"stale copy": func(t *testing.T, dir, _, stale string) {
			check(t, errors.Join(os.RemoveAll(dir), os.Rename(stale, dir)))
		},
	}
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			h := newHistory(t, 1)
			h.add(note("a", 0, "first"), note("a", 0, "second"), note("a", 0, "kept"))
			stale := filepath.Join(t.TempDir(), "ledger")
			check(t, os.CopyFS(stale, os.DirFS(h.Config.LedgerDir)))
			h.forget("a", "first")
			file := h.backupBytes()
			second := h.forget("a", "second")

			harm(t, h.Config.LedgerDir, filepath.Join(h.Config.LedgerDir, "0-"+second.ID.String()), stale)
			if _, err := h.restoreElsewhere(file, false); !errors.Is(err, eventlog.ErrIncompleteLedger) {
				t.Errorf("a restore: %v", err)
			}
			if _, err := h.restoreElsewhere(file, true); err != nil {
				t.Errorf("a restore without the ledger: %v", err)
			}
			h.restart(func() {})
			log, err := h.restoreElsewhere(file, false)
			check(t, err)
			h.Log = log
			h.lacks()
		})
	}
}
