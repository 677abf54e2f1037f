package logtest

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit"
)

// Block is the path of a stream's block file, in the folder of an embedded broker.
func Block(dir, stream string, index int) string {
	return filepath.Join(dir, "jetstream", "WEFT_LOG", "streams", stream, "msgs", fmt.Sprint(index, ".blk"))
}

// Stored is where a message lies in a block file.
type Stored struct {
	Seq      uint64
	From, To int
}

// Messages lists those of a sound block file, without the erased ones.
func Messages(t testing.TB, path string) []Stored {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	var all []Stored
	for at := 0; at < len(data); {
		size := int(binary.LittleEndian.Uint32(data[at:]) &^ (1 << 31))
		seq := binary.LittleEndian.Uint64(data[at+4:])
		if seq>>62 == 0 {
			all = append(all, Stored{seq, at, at + size})
		}
		at += size
	}
	return all
}

// Alter replaces a file's contents with what change makes of them.
func Alter(t testing.TB, path string, change func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	testkit.Check(t, os.WriteFile(path, change(data), 0o600))
}

// Spoil damages some messages of a block file beyond correction, near their ends.
func Spoil(t testing.TB, path string, seqs ...uint64) {
	t.Helper()
	stored := map[uint64]Stored{}
	for _, m := range Messages(t, path) {
		stored[m.Seq] = m
	}
	Alter(t, path, func(data []byte) []byte {
		for _, seq := range seqs {
			data[stored[seq].To-12] ^= 0xff
		}
		return data
	})
}
