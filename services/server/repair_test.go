package server_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// The households share partition 2.
const home, neighbour, homeLog = "home", "other0", "WEFT_LOG_2"

// folder is a server whose files a test damages.
type folder struct {
	*wefttest.Server
	t *testing.T
}

func startFolder(t *testing.T) folder {
	t.Parallel()
	return folder{wefttest.Start(t, "--embedding-model", "none"), t}
}

func (f folder) path(names ...string) string { return filepath.Join(f.Dir, filepath.Join(names...)) }

func (f folder) block(stream string) string { return logtest.Block(f.path("log"), stream, 1) }

func (f folder) remove(paths ...string) {
	for _, path := range paths {
		testkit.Check(f.t, os.RemoveAll(path))
	}
}

func noteOf(id string) event.Event {
	return event.New("phone/mei", id, time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC), &event.NoteWritten{Text: "the text of " + id})
}

// write stores each note in a record of its own, and returns the last one's position.
func (f folder) write(household string, ids ...string) (last event.Position) {
	for _, id := range ids {
		last = f.Publish(household, noteOf(id))
	}
	return last
}

// holds checks a household's events in the log and in the stores, and that its memory is theirs.
func (f folder) holds(household string, want ...string) {
	f.t.Helper()
	digest := f.Digest(household)
	var logged []string
	for line := range strings.Lines(f.Run("export", "--household", household)) {
		logged = append(logged, gjson.Get(line, "id").Str)
	}
	archived := strings.Fields(f.Query("SELECT id FROM weft.evidence WHERE household = '" + household + "'"))
	for _, ids := range [][]string{want, logged, archived} {
		slices.Sort(ids)
	}
	if !slices.Equal(logged, want) || !slices.Equal(archived, want) {
		f.t.Fatalf("%s has %v in the log and %v in the archive, want %v", household, logged, archived, want)
	}
	f.says(f.Run("replay", "--household", household, "--to", event.Latest.String()), digest)
}

func (f folder) says(output string, words ...string) {
	f.t.Helper()
	for _, word := range words {
		if !strings.Contains(output, word) {
			f.t.Errorf("%q is not in:\n%s", word, output)
		}
	}
}

// refuses runs a command that must fail, and returns all that it printed.
func (f folder) refuses(args ...string) string {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	output, err := f.Command(ctx, args...).CombinedOutput()
	if err == nil || ctx.Err() != nil {
		f.t.Fatalf("weft %v did not fail:\n%s", args, output)
	}
	return string(output)
}

func TestLifeWithAGap(t *testing.T) {
	f := startFolder(t)
	early, late := filepath.Join(t.TempDir(), "early"), filepath.Join(t.TempDir(), "late")
	f.write(home, "first")
	resent, backedUp := f.write(home, "resent"), f.write(home, "backed-up")
	f.Run("backup", early)
	f.write(neighbour, "theirs")
	last := f.write(home, "last")
	f.Stop()
	logtest.Spoil(t, f.block(homeLog), resent.Seq(), backedUp.Seq())
	f.remove(f.path("clickhouse"))

	f.says(f.refuses("verify"), "are damaged", "weft repair")
	f.Restart()
	const gap = "partition 2, records 3 to 4: damaged or missing"
	f.says(f.Log(), gap, "it affects home (2026-07-01)", "weft repair")
	f.says(f.Run("status"), gap)
	f.says(f.refuses("verify"), gap, "weft repair")
	f.says(f.refuses("repair"), "stop it")
	f.says(f.Run("backup", late), gap)
	exported, err := f.Command(t.Context(), "export", "--household", home).CombinedOutput()
	testkit.Check(t, err)
	f.says(string(exported), gap)
	f.holds(neighbour, "theirs")
	f.holds(home, "first", "last")
	if at := f.write(home, "resent"); at <= last {
		t.Errorf("an event that was sent again is at %s, and an old one was at %s", at, last)
	}
	f.Run("forget", "--household", home, "--event", "phone/mei:first", "--yes")
	f.holds(home, "resent", "last")

	f.Stop()
	f.says(f.Run("repair"), gap, "its events are lost")
	f.says(f.Run("verify"), gap, "But for its gaps")
	f.says(f.Run("repair", "--backup", early), "Held back 1 event of home", "--despite-forgets")
	f.says(f.Run("repair", "--backup", early, "--despite-forgets"), "Restored 1 event of home from the backup", "The log is sound")
	f.Restart()
	f.holds(home, "resent", "backed-up", "last")

	f.Stop()
	f.remove(f.path("log"))
	f.says(f.Run("restore", late), gap)
	f.Restart()
	f.holds(home, "last")
}

// Each round damages the same folder again. With the archive, the start alone makes the loss good.
func TestAServerOutlivesRandomDamage(t *testing.T) {
	f, rng := startFolder(t), rand.New(rand.NewPCG(13, 0))
	backup := filepath.Join(t.TempDir(), "backup")
	ids := map[string][]string{}
	for round := range 4 {
		for n := range 12 {
			household, id := []string{home, neighbour}[n%2], fmt.Sprint(round, "-", n)
			ids[household] = append(ids[household], id)
			f.write(household, id)
		}
		f.Run("backup", backup)
		f.Digest(home)
		if round == 0 {
			f.Kill()
		} else {
			f.Stop()
		}
		for _, stream := range []string{homeLog, "WEFT_KEYS_2"} {
			logtest.Alter(t, f.block(stream), func(data []byte) []byte {
				data[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
				data[rng.IntN(len(data))] ^= 0xff
				return data[:len(data)-min(round, 1)*rng.IntN(len(data)/2)]
			})
		}
		if round == 3 {
			f.remove(f.path("clickhouse"))
			f.says(f.Run("repair", "--backup", backup), "from the backup")
		}
		f.Restart()
		f.holds(home, ids[home]...)
		f.holds(neighbour, ids[neighbour]...)
	}
	f.says(f.Run("verify"), "all its events are restored")
}

func TestOnlyTheArchiveKnowsOfALostEnd(t *testing.T) {
	f := startFolder(t)
	f.write(home, "one")
	f.Digest(home)
	last := f.write(home, "two")
	f.Digest(home)
	f.Kill() // Most often before the archive has saved its checkpoint.
	path := f.block(homeLog)
	logtest.Alter(t, path, func(data []byte) []byte { return data[:len(data)-100] })
	f.remove(f.path("heads.json"), filepath.Join(filepath.Dir(path), "index.db"))
	f.Restart()
	f.holds(home, "one", "two")
	if at := f.write(home, "three"); at.Epoch() == last.Epoch() {
		t.Errorf("a new event is at %s, in the epoch of %s", at, last)
	}
}

func TestDamageUnderARunningServerIsReportedAndNotCutOff(t *testing.T) {
	f := startFolder(t)
	f.write(home, "one", "two", "three")
	path := f.block(homeLog)
	second := logtest.Messages(t, path)[1]
	logtest.Alter(t, path, func(data []byte) []byte { data[second.From+2] ^= 1; return data })
	f.says(f.refuses("verify"), "one bit is flipped in record 2")
	f.says(f.refuses("backup", filepath.Join(t.TempDir(), "backup")), "weft verify")
	f.Kill()
	f.Restart()
	f.holds(home, "one", "two", "three")
	f.says(f.Run("verify"), f.path("log", "damaged"), "The log is sound")
}

func TestARevokedTokenStaysRevoked(t *testing.T) {
	f := startFolder(t)
	f.write(home, "one")
	create := func(name string) string { return strings.TrimSpace(f.Run("token", "create", name, "--role", "owner")) }
	admitted := func(secret string) bool {
		_, err := client.New(f.URL, secret).Households(t.Context())
		return err == nil
	}
	path := f.block("WEFT_TOKENS")
	for _, cutOff := range []bool{true, false} {
		revoked := create("phone")
		f.Run("token", "revoke", "phone")
		stored := logtest.Messages(t, path)
		revocation, later := stored[len(stored)-1], create(fmt.Sprint("later-", cutOff))
		f.Kill()
		f.remove(filepath.Join(filepath.Dir(path), "index.db"))
		if cutOff {
			testkit.Check(t, os.Truncate(path, int64(revocation.From)))
		} else {
			logtest.Spoil(t, path, revocation.Seq)
		}
		f.Restart()
		if admitted(revoked) || admitted(later) == cutOff {
			t.Errorf("cut off %t: the revoked token is admitted: %t; the later one: %t", cutOff, admitted(revoked), admitted(later))
		}
	}
	f.says(f.Log(), "weft token create")
}

func TestAdviceWorksWhenItIsFollowed(t *testing.T) {
	f := startFolder(t)
	aside := func(name string) string {
		to := filepath.Join(t.TempDir(), name)
		testkit.Check(t, os.Rename(f.path(name), to))
		return to
	}
	up := []string{"up", "--random-ports", "--embedding-model", "none"}
	backup, oldKey := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "old.key")
	f.write(home, "kept", "secret")
	f.Run("backup", backup)
	f.Run("forget", "--event", "phone/mei:secret", "--yes")
	key, err := os.ReadFile(f.path("master.key"))
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(oldKey, key, 0o600))
	f.Run("rotate-key", "--yes")
	f.Stop()

	// Both copies of the keys.
	f.remove(f.path("log", "keys"), f.block("WEFT_KEYS_2"), f.path("clickhouse"))
	f.says(f.refuses(up...), "root key", "weft repair, with --backup FILE")
	f.says(f.refuses("repair", "--backup", backup), "--master-key")
	f.Run("repair", "--backup", backup, "--master-key", oldKey)
	f.Restart()
	f.write(home, "secret")
	f.holds(home, "kept")
	f.Run("backup", backup)
	f.Stop()

	// The master key.
	master := aside("master.key")
	f.says(f.refuses(up...), "put back")
	testkit.Check(t, os.Rename(master, f.path("master.key")))

	// The whole log, and then the ledger too.
	f.says(f.refuses("restore", backup), "move it aside")
	aside("log")
	f.says(f.refuses(up...), "run weft restore with a backup")
	f.says(f.refuses("repair"), "run weft restore with a backup")
	ledger := aside("ledger")
	f.says(f.refuses("restore", backup), "--ledger", "--without-ledger")
	f.Run("restore", backup, "--ledger", ledger)
	aside("log")
	aside("ledger")
	f.Run("restore", backup, "--without-ledger")

	// Another log's ledger.
	testkit.Check(t, os.WriteFile(f.path("ledger", "ledger.json"), []byte(`{"log":"00ff"}`), 0o600))
	f.says(f.refuses(up...), "another log: move it aside")
	aside("ledger")
	f.Restart()
	f.write(home, "secret")
	f.holds(home, "kept")
}

func TestRetentionPausesWhileItsLatestRulesMayBeLost(t *testing.T) {
	f := startFolder(t)
	rules := func(id string, rules ...event.RetentionRule) event.Position {
		return f.Publish(home, event.New("assistant/weft", id, time.Now(), &event.RetentionChosen{Rules: rules}))
	}
	rules("strict", event.RetentionRule{Type: "note.written", Days: 1})
	lifted := rules("lifted")
	f.Publish(home, event.New("phone/mei", "old", time.Now().AddDate(0, 0, -10), &event.NoteWritten{Text: "x"}))
	f.Stop()
	logtest.Spoil(t, f.block(homeLog), lifted.Seq())
	f.remove(f.path("clickhouse"))

	// Retention runs at each start, and the first may come before the archive has been filled.
	f.Restart()
	f.Digest(home)
	f.Stop()
	f.Restart()
	testkit.Until(t, "retention pauses", func() bool { return strings.Contains(f.Log(), "retention is paused") })
	f.holds(home, "strict", "old")
}
