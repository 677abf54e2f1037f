package eventlog

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// Identity is a keyed hash that stands for an event or an item. It holds no content.
type Identity [16]byte

// Hasher makes one household's identities.
type Hasher struct {
	prefix []byte
}

// Hasher returns a household's hasher. It is safe for concurrent use.
func (l *Log) Hasher(household string) Hasher {
	root := l.partitions[l.PartitionOf(household)].root
	derived := sha256.Sum256(slices.Concat([]byte("identity"), root.secret[:], []byte(household)))
	return Hasher{derived[:]}
}

// Event hashes an event's identity. The pad is a further secret of that identity, with which an
// index can mask what it keeps about the content.
func (h Hasher) Event(ref event.Ref) (id Identity, pad uint64) {
	sum := h.sum('e', ref.Source, ref.ID)
	return Identity(sum[:]), binary.BigEndian.Uint64(sum[len(id):])
}

// Item hashes what all revisions of an item share.
func (h Hasher) Item(source, item string) Identity {
	sum := h.sum('i', source, item)
	return Identity(sum[:])
}

// Depends lists the identities, other than its own, whose forgetting covers an event: its item,
// and the evidence that it cites.
func (h Hasher) Depends(e *event.Event) []Identity {
	var ids []Identity
	if e.Item != "" {
		ids = append(ids, h.Item(e.Source, e.Item))
	}
	if !strings.HasPrefix(e.Type, "memory.") {
		return ids
	}
	payload, _ := e.Payload() // The event is valid.
	if citing, ok := payload.(interface{ Cites() []event.Ref }); ok {
		for _, ref := range citing.Cites() {
			id, _ := h.Event(ref)
			ids = append(ids, id)
		}
	}
	return ids
}

// sum puts the key first, which is safe because the input states its lengths and the output is cut short.
func (h Hasher) sum(domain byte, source, name string) [32]byte {
	var room [192]byte
	return sha256.Sum256(appendBytes(appendBytes(append(append(room[:0], h.prefix...), domain), source), name))
}
