package eventlog

import (
	"crypto/sha256"
	"slices"
)

// Sealer encrypts a household's settings that are kept outside the log, so that they too need the
// master key. Its key outlives forgets and rotations, so it must never seal evidence or memory.
type Sealer struct{ key secret }

// Sealer returns a household's sealer. It is safe for concurrent use.
func (l *Log) Sealer(household string) Sealer {
	root := l.partitions[l.PartitionOf(household)].root
	return Sealer{sha256.Sum256(slices.Concat([]byte("settings"), root.secret[:], []byte(household)))}
}

// Seal encrypts a value, which then opens only under the same label.
func (s Sealer) Seal(label string, plain []byte) []byte { return s.key.seal(plain, []byte(label)) }

// Open reverses Seal.
func (s Sealer) Open(label string, sealed []byte) ([]byte, error) {
	return s.key.unseal(sealed, []byte(label))
}
