package filestore_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
)

const duplicateWindow = 100 * time.Millisecond

var check = testkit.Check

// withStream runs a real server on a folder, so that the tests notice if its format changes.
func withStream(t *testing.T, dir string, work func(jetstream.JetStream, jetstream.Stream)) {
	b, err := broker.Start(broker.Config{Dir: dir, Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	defer b.Close()
	conns, err := b.Connect()
	check(t, err)
	defer conns.Close()
	stream, err := conns.JS.CreateStream(t.Context(), jetstream.StreamConfig{Name: "S", Subjects: []string{"s"}, Duplicates: duplicateWindow})
	check(t, err)
	work(conns.JS, stream)
}

func content(seq uint64, size int) []byte { return bytes.Repeat([]byte{byte(seq)}, size) }

func fill(t *testing.T, messages uint64, size int) string {
	dir := t.TempDir()
	withStream(t, dir, func(js jetstream.JetStream, _ jetstream.Stream) {
		for last := range messages {
			_, err := js.Publish(t.Context(), "s", content(last+1, size), jetstream.WithExpectLastSequence(last))
			check(t, err)
		}
	})
	return dir
}

// missing lists the sequences that the stream has used and no longer holds.
func missing(t *testing.T, dir string, size int) (seqs []uint64) {
	withStream(t, dir, func(_ jetstream.JetStream, stream jetstream.Stream) {
		for seq := uint64(1); seq <= stream.CachedInfo().State.LastSeq; seq++ {
			m, err := stream.GetMsg(t.Context(), seq)
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				seqs = append(seqs, seq)
				continue
			}
			check(t, err)
			if !bytes.Equal(m.Data, content(seq, size)) {
				t.Errorf("message %d is altered", seq)
			}
		}
	})
	return seqs
}

func TestEveryFlippedBitIsFoundAndCorrectable(t *testing.T) {
	dir := fill(t, 3, 8)
	withStream(t, dir, func(_ jetstream.JetStream, stream jetstream.Stream) { check(t, stream.SecureDeleteMsg(t.Context(), 2)) })
	store, path := filestore.Store{Dir: dir}, logtest.Block(dir, "S", 1)
	sound, err := os.ReadFile(path)
	check(t, err)
	if damage, err := store.Inspect(); err != nil || len(damage) > 0 {
		t.Fatalf("a sound store: %v, %v", damage, err)
	}

	for bit := range 8 * len(sound) {
		flipped := slices.Clone(sound)
		flipped[bit/8] ^= 1 << (bit % 8)
		check(t, os.WriteFile(path, flipped, 0o600))
		damage, err := store.Inspect()
		if err != nil || len(damage) != 1 || !damage[0].Harmless {
			t.Fatalf("bit %d: %v, %v", bit, damage, err)
		}
		if bit%97 != 0 { // A salvage syncs its files, which takes too long for every bit.
			continue
		}
		damage, err = store.Salvage()
		check(t, err)
		corrected, _ := os.ReadFile(path) // The comparison fails too.
		kept, _ := os.ReadFile(damage[0].Kept)
		if !bytes.Equal(corrected, sound) || !bytes.Equal(kept, flipped) {
			t.Fatalf("bit %d is not corrected, or the copy is not of the damaged file", bit)
		}
	}
}

func TestDamageToOneOfSeveralBlocks(t *testing.T) {
	const size = 3 << 20 // Two to a block.
	sound := fill(t, 6, size)
	flip := func(at int) func([]byte) []byte {
		return func(data []byte) []byte { data[at] ^= 4; return data }
	}
	for _, c := range []struct {
		name  string
		block int
		harm  func([]byte) []byte // Nil removes the file.
		want  []uint64
	}{
		{"a bit in a length", 1, flip(2), nil},
		{"a bit deep in a large record", 2, flip(size / 2), []uint64{3}},
		{"the first is missing", 1, nil, []uint64{1, 2}},
		{"the middle one is missing", 2, nil, []uint64{3, 4}},
		{"the last is missing", 3, nil, []uint64{5, 6}},
		{"one is empty", 2, func([]byte) []byte { return nil }, []uint64{3, 4}},
		{"one is cut between records", 1, func(data []byte) []byte { return data[:len(data)/2] }, []uint64{2}},
		{"one is cut within a record", 2, func(data []byte) []byte { return data[:len(data)-9] }, []uint64{4}},
		{"a record is written twice", 2, func(data []byte) []byte { return slices.Repeat(data[:len(data)/2], 2) }, []uint64{4}},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, os.CopyFS(dir, os.DirFS(sound)))
			path := logtest.Block(dir, "S", c.block)
			if c.harm == nil {
				check(t, os.Remove(path))
			} else {
				logtest.Alter(t, path, c.harm)
			}
			// The second start is as after a crash, when the server reads every block again.
			for start := range 2 {
				if got := missing(t, dir, size); !slices.Equal(got, c.want) {
					t.Fatalf("start %d lacks %v, want %v", start, got, c.want)
				}
				check(t, os.RemoveAll(filepath.Join(filepath.Dir(path), "index.db")))
			}
		})
	}
}

func TestDamageThatARunningServerComesUpon(t *testing.T) {
	const size = 3 << 20
	dir := fill(t, 6, size)
	time.Sleep(duplicateWindow) // The messages must age: a starting server reads those within the window.
	withStream(t, dir, func(_ jetstream.JetStream, stream jetstream.Stream) {
		// The server has yet to read these blocks. The lengths of their first records go wrong.
		logtest.Alter(t, logtest.Block(dir, "S", 1), func(data []byte) []byte { data[3] ^= 1; return data })
		logtest.Alter(t, logtest.Block(dir, "S", 2), func(data []byte) []byte { clear(data[:100]); return data })
		for _, seq := range []uint64{1, 2, 4} {
			_, err := stream.GetMsg(t.Context(), seq)
			check(t, err)
		}
	})
	if got := missing(t, dir, size); !slices.Equal(got, []uint64{3}) {
		t.Errorf("the stream lacks %v", got)
	}
}

func TestDamageBesideTheBlocksCostsNothing(t *testing.T) {
	for _, name := range []string{"meta.inf", "meta.sum", "msgs/index.db"} {
		for _, remove := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " removed ", remove), func(t *testing.T) {
				dir := fill(t, 3, 8)
				path := filepath.Join(filepath.Dir(logtest.Block(dir, "S", 1)), "..", name)
				logtest.Alter(t, path, func(data []byte) []byte { data[3] ^= 1; return data })
				if remove {
					check(t, os.Remove(path))
				}
				withStream(t, dir, func(_ jetstream.JetStream, stream jetstream.Stream) {
					if state := stream.CachedInfo().State; state.Msgs != 3 || state.LastSeq != 3 {
						t.Errorf("%+v", state)
					}
				})
				if damage, err := (filestore.Store{Dir: dir}).Inspect(); err != nil || len(damage) > 0 {
					t.Errorf("afterwards: %v, %v", damage, err)
				}
			})
		}
	}
}
