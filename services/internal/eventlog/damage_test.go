package eventlog_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/steward"
)

var damageSeeds = flag.Uint64("seeds", 30, "how many logs to damage at random")

// history is a log that has the broker to itself, and what it should hold.
type history struct {
	*logtest.Rig
	t *testing.T
	// kept are the events that were not forgotten, by id.
	kept      map[string]eventlog.Entry
	forgotten map[string]eventlog.Entry
	latest    event.Position
}

func newHistory(t *testing.T, partitions int) *history {
	return &history{Rig: logtest.Embedded(t, partitions), t: t, kept: map[string]eventlog.Entry{}, forgotten: map[string]eventlog.Entry{}}
}

func note(household string, day int, id string) eventlog.Entry {
	raw := logtest.Note(id, 24*day, "the text of "+id)
	e, _ := event.Decode(raw) // It is valid.
	return eventlog.Entry{Household: household, Day: eventlog.DayOf(e.Time), JSON: raw}
}

func idOf(entry eventlog.Entry) string {
	e, _ := event.Decode(entry.JSON) // It is valid.
	return e.ID
}

// add appends one record, and returns its sequence.
func (h *history) add(entries ...eventlog.Entry) uint64 {
	record := add(h.t, h.Log, entries...)
	for _, entry := range record.Entries {
		h.kept[idOf(entry)] = entry
		h.latest = max(h.latest, entry.Position)
	}
	return record.Seq
}

// forget removes those of the events that the log has, as the steward would, and returns the intent.
func (h *history) forget(household string, ids ...string) *eventlog.Forget {
	partition := h.Log.PartitionOf(household)
	intent, err := h.Log.Intend(h.t.Context(), household, func() (eventlog.Selection, error) {
		s := eventlog.Selection{At: head(h.t, h.Log, partition)}
		for _, entry := range logtest.Entries(h.t, h.Log, household) {
			id := idOf(entry)
			if !slices.Contains(ids, id) {
				continue
			}
			identity, _ := h.Log.Hasher(household).Event(event.Ref{Source: "phone/mei", ID: id})
			s.Positions = append(s.Positions, entry.Position)
			s.Days = append(s.Days, entry.Day)
			s.Ledger = append(s.Ledger, identity)
			h.forgotten[id] = entry
			delete(h.kept, id)
		}
		return s, nil
	})
	check(h.t, err)
	check(h.t, h.Log.FinishForget(h.t.Context(), partition))
	return intent
}

func (h *history) block(stream string) string { return logtest.Block(h.Config.Dir, stream, 1) }

// restart lets the test do harm, and then starts as a server does.
func (h *history) restart(harm func()) {
	h.Restart(harm)
	h.start()
}

func (h *history) start() {
	h.Log = h.Open()
	_, err := h.Log.Recover(h.t.Context(), h.Log.Survivors(), false)
	check(h.t, err)
	_, err = steward.Reapply(h.t.Context(), h.Log)
	check(h.t, err)
}

func (h *history) backup() *eventlog.Backup {
	backup, err := eventlog.OpenBackup(bytes.NewReader(h.backupBytes()), h.Config.MasterKeyFile)
	check(h.t, err)
	return backup
}

func (h *history) backupBytes() []byte {
	var file bytes.Buffer
	check(h.t, h.Log.Backup(h.t.Context(), &file))
	return file.Bytes()
}

func (h *history) recover(from eventlog.Source, holdBack bool) eventlog.Recovery {
	recovery, err := h.Log.Recover(h.t.Context(), from, holdBack)
	check(h.t, err)
	return recovery
}

// lacking lists the kept events that a log does not have. It fails the test on any other difference.
func (h *history) lacking(log *eventlog.Log) []string {
	h.t.Helper()
	missing := maps.Clone(h.kept)
	for partition := range log.Partitions() {
		check(h.t, log.Read(h.t.Context(), partition, eventlog.Checkpoint{}, func(record *eventlog.Record) error {
			for _, entry := range record.Entries {
				want := missing[idOf(entry)]
				if !bytes.Equal(entry.JSON, want.JSON) || entry.Household != want.Household {
					h.t.Errorf("%s at %s is forgotten, repeated or altered", idOf(entry), entry.Position)
				}
				delete(missing, idOf(entry))
			}
			return nil
		}))
	}
	return slices.Sorted(maps.Keys(missing))
}

func (h *history) lacks(want ...string) {
	h.t.Helper()
	got := h.lacking(h.Log)
	if !slices.Equal(got, want) {
		h.t.Fatalf("the log lacks %v, want %v; its gaps are %v", got, want, h.Log.AllGaps())
	}
}

// fill writes records and forgets at random.
func (h *history) fill(rng *rand.Rand) {
	households := []string{"a", "b", "c", "d"}
	for n := range 24 {
		household := households[rng.IntN(len(households))]
		if n%8 == 7 {
			var ids []string
			for _, entry := range logtest.Entries(h.t, h.Log, household) {
				if rng.IntN(3) == 0 {
					ids = append(ids, idOf(entry))
				}
			}
			h.forget(household, ids...)
			continue
		}
		var entries []eventlog.Entry
		for i := range 1 + rng.IntN(4) {
			other := households[rng.IntN(len(households))]
			if h.Log.PartitionOf(other) == h.Log.PartitionOf(household) {
				household = other
			}
			entries = append(entries, note(household, rng.IntN(3), fmt.Sprint(n, "-", i)))
		}
		h.add(entries...)
	}
}

// harm damages a few files at random, block files mostly. It returns what those files held before.
func (h *history) harm(rng *rand.Rand) map[string][]byte {
	var files []string
	check(h.t, filepath.WalkDir(h.Dir, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || d.IsDir() || path == h.Config.MasterKeyFile:
		case strings.Contains(path, "streams/WEFT_LOG") && strings.HasSuffix(path, ".blk"):
			files = append(files, slices.Repeat([]string{path}, 20)...)
		case strings.HasSuffix(path, ".blk"):
			files = append(files, slices.Repeat([]string{path}, 5)...)
		default:
			files = append(files, path)
		}
		return err
	}))
	before := map[string][]byte{}
	for range 1 + rng.IntN(4) {
		path := files[rng.IntN(len(files))]
		logtest.Alter(h.t, path, func(data []byte) []byte {
			if len(data) == 0 {
				return data
			}
			if before[path] == nil {
				before[path] = slices.Clone(data)
			}
			at, kind := rng.IntN(len(data)), rng.IntN(10)
			h.t.Logf("harm %d at %d of %d bytes in %s", kind, at, len(data), strings.TrimPrefix(path, h.Dir))
			switch {
			case kind < 3:
				data[at] ^= 1 << rng.IntN(8)
			case kind < 6:
				for i := at; i < min(at+1+rng.IntN(900), len(data)); i++ {
					data[i] = byte(rng.Uint32())
				}
			case kind < 7:
				clear(data[at:min(at+512, len(data))])
			case kind < 9:
				return data[:at]
			default:
				return nil
			}
			return data
		})
	}
	return before
}

// harmed sorts a block's messages by the damage that they took. One flipped bit is slight.
func harmed(t *testing.T, path string, stored []logtest.Stored, before []byte) (badly, slightly map[uint64]bool) {
	after, err := os.ReadFile(path)
	check(t, err)
	badly, slightly = map[uint64]bool{}, map[uint64]bool{}
	for _, m := range stored {
		if before == nil {
			break
		}
		flipped := 0
		for i := m.From; i < min(m.To, len(after)); i++ {
			flipped += bits.OnesCount8(before[i] ^ after[i])
		}
		badly[m.Seq] = flipped > 1 || m.To > len(after)
		slightly[m.Seq] = flipped == 1
	}
	return badly, slightly
}

// Whatever is damaged, the log opens with every undamaged record, and names exactly the rest.
func TestRandomDamageIsContainedAndRepaired(t *testing.T) {
	seeds := *damageSeeds
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			rng, h := rand.New(rand.NewPCG(seed, 13)), newHistory(t, 2)
			h.fill(rng)
			backup := h.backup()

			var before map[string][]byte
			var badly, slightly [2]map[uint64]bool
			h.Restart(func() {
				stored := [2][]logtest.Stored{logtest.Messages(t, h.block("WEFT_LOG_0")), logtest.Messages(t, h.block("WEFT_LOG_1"))}
				before = h.harm(rng)
				for n := range 2 {
					path := h.block(fmt.Sprint("WEFT_LOG_", n))
					badly[n], slightly[n] = harmed(t, path, stored[n], before[path])
					if seed%2 == 0 { // As after a crash.
						check(t, os.Remove(filepath.Join(filepath.Dir(path), "index.db")))
					}
				}
			})
			bothCopies := func(n int) bool {
				return before[h.block(fmt.Sprint("WEFT_KEYS_", n))] != nil && before[filepath.Join(h.Config.Dir, "keys", fmt.Sprint(n))] != nil
			}
			if bothCopies(0) || bothCopies(1) {
				h.Config.Repair, h.Config.Backup = true, backup
			}
			h.start()

			// Without the heads, nothing may show that the end is gone.
			exact := before[h.Config.HeadFile] == nil
			gaps := h.Log.AllGaps()
			for n := range 2 {
				reported := lostRecords(gaps, n)
				for seq := range reported {
					if !badly[n][seq] && !slightly[n][seq] {
						t.Errorf("partition %d, record %d is undamaged, and is reported lost: %v", n, seq, gaps)
					}
				}
				for seq, bad := range badly[n] {
					if bad && exact && !reported[seq] {
						t.Errorf("partition %d, record %d is lost, and is not reported: %v", n, seq, gaps)
					}
				}
			}
			for _, id := range h.lacking(h.Log) {
				entry := h.kept[id]
				n := h.Log.PartitionOf(entry.Household)
				if exact && !slices.ContainsFunc(h.Log.Gaps(entry.Household), func(g eventlog.Gap) bool { return g.Holds(entry.Position) }) {
					t.Errorf("%s is lost, and is in none of its household's gaps: %v", id, gaps)
				}
				// A survivor of a forget lies in a later record.
				carried := slices.ContainsFunc(slices.Collect(maps.Values(h.forgotten)), func(e eventlog.Entry) bool {
					return e.Household == entry.Household && e.Day == entry.Day
				})
				if !lostRecords(gaps, n)[entry.Position.Seq()] && !carried && !bothCopies(n) && exact {
					t.Errorf("%s is lost, although its record is undamaged: %v", id, gaps)
				}
			}
			if !exact {
				return
			}

			last := h.latest
			h.add(note("a", 0, "new"))
			if len(gaps) > 0 && h.kept["new"].Position <= last {
				t.Errorf("a new event is at %s, and an old one was at %s", h.kept["new"].Position, last)
			}
			h.recover(backup, false)
			check(t, h.Log.AcceptGaps(t.Context()))
			h.restart(func() {})
			h.lacks()
			if report := logtest.Sound(t, h.Log); len(report.Gaps) != len(gaps) || slices.ContainsFunc(report.Gaps, eventlog.Gap.LacksEvents) {
				t.Errorf("after a repair, the gaps are %v", report.Gaps)
			}
		})
	}
}

func lostRecords(gaps []eventlog.Gap, partition int) map[uint64]bool {
	lost := map[uint64]bool{}
	for _, g := range gaps {
		if g.Partition == partition && (g.Cause == eventlog.CauseDamaged || g.Cause == eventlog.CauseCutOff) {
			for seq := g.First; seq <= g.Last; seq++ {
				lost[seq] = true
			}
		}
	}
	return lost
}

func TestAGapNamesItsHouseholdAndSparesTheNeighbours(t *testing.T) {
	h := newHistory(t, 1)
	h.add(note("a", 0, "before"))
	seq := h.add(note("a", 1, "lost"))
	h.add(note("b", 0, "after"))
	h.restart(func() { logtest.Spoil(t, h.block("WEFT_LOG_0"), seq) })

	h.lacks("lost")
	gaps := h.Log.Gaps("a")
	if len(gaps) != 1 || !gaps[0].From.Equal(h.kept["before"].Received) || !gaps[0].To.Equal(h.kept["after"].Received) ||
		!strings.Contains(gaps[0].String(), "record 3: damaged or missing") || !strings.Contains(gaps[0].String(), "it affects a (2026-07-02);") {
		t.Errorf("the gaps are %v", gaps)
	}
	if gaps := h.Log.Gaps("b"); len(gaps) != 0 {
		t.Errorf("a neighbour has the gaps %v", gaps)
	}
	report, err := h.Log.Verify(t.Context())
	if err != nil || len(report.Problems) != 1 || len(report.DamagedFiles) != 1 {
		t.Errorf("verify: %+v, %v", report, err)
	}
}

func TestATornWriteIsNoLoss(t *testing.T) {
	for _, written := range []int{3, 40, 200} {
		h := newHistory(t, 1)
		h.add(note("a", 0, "acknowledged"))
		h.restart(func() {})
		heads, err := os.ReadFile(h.Config.HeadFile)
		check(t, err)
		add(t, h.Log, note("a", 0, "torn"))
		h.restart(func() {
			path := h.block("WEFT_LOG_0")
			check(t, os.Truncate(path, int64(logtest.Messages(t, path)[2].From+written)))
			check(t, errors.Join(os.Remove(filepath.Join(filepath.Dir(path), "index.db")), os.WriteFile(h.Config.HeadFile, heads, 0o600)))
		})
		h.lacks()
		if report := logtest.Sound(t, h.Log); len(report.Gaps)+len(report.DamagedFiles)+len(h.Config.Damage) > 0 || h.Log.Epoch() != 0 {
			t.Errorf("after %d bytes: %+v, %v", written, report, h.Config.Damage)
		}
	}
}

func TestTheEndIsLostTwice(t *testing.T) {
	h := newHistory(t, 1)
	cutOff := func(records int) {
		path := h.block("WEFT_LOG_0")
		stored := logtest.Messages(t, path)
		check(t, os.Truncate(path, int64(stored[len(stored)-records].From)))
		check(t, os.Remove(filepath.Join(filepath.Dir(path), "index.db")))
	}
	for n := range 5 {
		h.add(note("a", 0, fmt.Sprint(n)))
	}
	old := logtest.Sound(t, h.Log).Heads
	h.restart(func() { cutOff(4) })
	h.add(note("a", 0, "5"))
	h.restart(func() { cutOff(1) })

	h.lacks("1", "2", "3", "4", "5")
	if gaps := h.Log.AllGaps(); len(gaps) != 2 || h.Log.Epoch() != 2 {
		t.Errorf("in epoch %d, the gaps are %v", h.Log.Epoch(), gaps)
	}
	check(t, h.Log.AcceptGaps(t.Context()))
	if report, err := h.Log.Verify(t.Context(), old...); err != nil || !report.OK() {
		t.Errorf("with the heads from before: %v, %v", report.Problems, err)
	}
}

func TestAWholeStreamIsLost(t *testing.T) {
	for _, stream := range []string{"WEFT_LOG_0", "WEFT_LOG_1", "WEFT_KEYS_0"} {
		t.Run(stream, func(t *testing.T) {
			h := newHistory(t, 2)
			h.fill(rand.New(rand.NewPCG(1, 1)))
			backup := h.backup()
			h.restart(func() { check(t, os.RemoveAll(filepath.Dir(filepath.Dir(h.block(stream))))) })
			if lost := len(h.lacking(h.Log)) > 0; lost == (stream == "WEFT_KEYS_0") || h.Log.Partitions() != 2 {
				t.Errorf("%d partitions lack %v", h.Log.Partitions(), h.lacking(h.Log))
			}
			h.recover(backup, false)
			h.lacks()
			logtest.Sound(t, h.Log)
		})
	}
}

func TestAMissingLogIsNotReplacedByAnEmptyOne(t *testing.T) {
	h := newHistory(t, 1)
	h.Restart(func() { check(t, os.RemoveAll(h.Config.Dir)) })
	_, err := eventlog.Open(t.Context(), h.Conns.JS, h.Config)
	if !errors.Is(err, eventlog.ErrNoLog) {
		t.Fatal(err)
	}
	_, paths, _ := strings.Cut(err.Error(), "move aside ")
	for path := range strings.SplitSeq(paths, " and ") {
		check(t, os.Rename(path, path+".aside"))
	}
	logtest.Sound(t, h.Open())
}

// With servers of one's own, Weft sees only what they answer, and only a repair records a loss.
func TestARepairThroughTheAPIAlone(t *testing.T) {
	h := newHistory(t, 1)
	h.add(note("a", 0, "kept"))
	seq := h.add(note("a", 0, "lost"))
	backup := h.backup()
	path := h.block("WEFT_LOG_0")
	h.Config.Dir = ""
	h.Restart(func() { logtest.Spoil(t, path, seq) })
	h.Config.Damage = nil
	if _, err := eventlog.Open(t.Context(), h.Conns.JS, h.Config); !strings.Contains(fmt.Sprint(eventlog.WithAdvice(err)), "weft repair") {
		t.Fatalf("a log that has lost its end: %v", err)
	}

	h.Config.Repair = true
	h.start()
	if _, err := eventlog.Open(t.Context(), h.Conns.JS, h.Config); !strings.Contains(fmt.Sprint(err), "another process") {
		t.Errorf("a repair beside another process: %v", err)
	}
	h.lacks("lost")
	h.recover(backup, true)
	h.Config.Repair = false
	h.restart(func() {})
	h.lacks()
}

func TestARepairPassesOverAForgedRecord(t *testing.T) {
	h := newHistory(t, 1)
	h.add(note("a", 0, "one"))
	_, err := h.Conns.JS.Publish(t.Context(), "weft.log.0.events", []byte("\x01 not a record"))
	check(t, err)
	h.restart(func() {})
	h.add(note("a", 0, "two"))
	h.lacks()
	if gaps := h.Log.AllGaps(); len(gaps) != 1 || gaps[0].First != 3 || gaps[0].Last != 3 {
		t.Errorf("the gaps are %v", gaps)
	}
}

func TestHeadsOfAnotherCopyNeedARepair(t *testing.T) {
	h := newHistory(t, 1)
	h.add(note("a", 0, "one"))
	h.Restart(func() {
		check(t, os.WriteFile(h.Config.HeadFile, []byte(eventlog.Checkpoint{Seq: 2}.String()), 0o600))
	})
	if _, err := eventlog.Open(t.Context(), h.Conns.JS, h.Config); !errors.Is(err, eventlog.ErrDamaged) {
		t.Fatal(err)
	}
	h.Config.Repair = true
	h.start()
	check(t, h.Log.AcceptGaps(t.Context()))
	h.Config.Repair = false
	h.restart(func() {})
	h.lacks()
	logtest.Sound(t, h.Log)
}
