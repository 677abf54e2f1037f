package filestore

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
)

const (
	configFile, configSumFile = "meta.inf", "meta.sum"
	blocksDir                 = "msgs"
	indexFile                 = "index.db"
)

// configIsSound reports whether JetStream will accept a stream's configuration. If not, it passes
// over the stream, and takes up its blocks when the stream is created again.
func configIsSound(dir string) bool {
	config, _ := os.ReadFile(filepath.Join(dir, configFile)) // An unreadable file fails the comparison.
	sum, _ := os.ReadFile(filepath.Join(dir, configSumFile))
	hash := keyedHash(filepath.Base(dir))
	_, _ = hash.Write(config)
	return hex.EncodeToString(hash.Sum(nil)) == string(sum)
}

// totals is what a stream holds.
type totals struct{ messages, last uint64 }

// readIndex returns the totals that JetStream saved last. It rebuilds an index that is absent or
// damaged, so those give zero.
func readIndex(dir string) totals {
	const versionBytes = 2
	data, err := os.ReadFile(filepath.Join(dir, blocksDir, indexFile))
	end := len(data) - checksumBytes
	if err != nil || end < versionBytes {
		return totals{}
	}
	if (block{keyedHash(filepath.Base(dir))}).checksum(data[:end]) != le.Uint64(data[end:]) {
		return totals{}
	}
	var fields [5]uint64 // Messages, bytes, first sequence, first time, last sequence.
	rest := data[versionBytes:end]
	for i := range fields {
		value, n := binary.Uvarint(rest)
		if n <= 0 {
			return totals{}
		}
		fields[i] = value
		rest = rest[n:]
	}
	return totals{messages: fields[0], last: fields[4]}
}
