package filestore

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/minio/highwayhash"
)

// A block file is a run of records. Each has these fields, with little-endian integers:
//
//	length (4), sequence (8), time (8), subject's length (2), subject,
//	[headers' length (4), headers], data, checksum (8)
//
// The checksum leaves out the three lengths.
const (
	headerBytes   = 22
	checksumBytes = highwayhash.Size64
	emptyBytes    = headerBytes + checksumBytes

	hasHeadersBit = 1 << 31 // In the length.
	erasedBit     = 1 << 63 // In the sequence of a message that was overwritten.
	tombstoneBit  = 1 << 62 // In the sequence of a note that an earlier message is deleted.

	headersEnd = "\r\n\r\n"

	// maxSeq is above any real sequence. Few random bytes read as less, which makes a search fast.
	maxSeq = 1 << 40
)

var le = binary.LittleEndian

// record is what a sound record says of itself.
type record struct {
	seq               uint64
	size              int
	erased, tombstone bool
}

// block reads and makes the records of one file, whose name keys their checksums.
type block struct{ hash *highwayhash.Digest64 }

func newBlock(stream string, index int) block {
	return block{keyedHash(fmt.Sprintf("%s-%d", stream, index))}
}

func keyedHash(name string) *highwayhash.Digest64 {
	key := sha256.Sum256([]byte(name))
	hash, _ := highwayhash.NewDigest64(key[:]) // The key has the right length.
	return hash
}

func (b block) checksum(parts ...[]byte) uint64 {
	b.hash.Reset()
	for _, part := range parts {
		_, _ = b.hash.Write(part) // It never fails.
	}
	return b.hash.Sum64()
}

// claim reads the header at the start of data, which may be damaged.
func claim(data []byte) record {
	if len(data) < headerBytes {
		return record{}
	}
	seq := le.Uint64(data[4:])
	return record{
		seq:       seq &^ (erasedBit | tombstoneBit),
		size:      int(le.Uint32(data) &^ hasHeadersBit),
		erased:    seq&erasedBit != 0,
		tombstone: seq&tombstoneBit != 0,
	}
}

// parse reads the record at the start of data, and reports whether it is sound.
func (b block) parse(data []byte) (record, bool) {
	r := claim(data)
	if r.size < emptyBytes || r.size > len(data) || r.seq > maxSeq {
		return r, false
	}
	body := data[headerBytes : r.size-checksumBytes]
	subjectBytes := int(le.Uint16(data[20:]))
	if subjectBytes > len(body) || subjectBytes > 0 && (r.erased || r.tombstone) {
		return r, false
	}
	subject, rest := body[:subjectBytes], body[subjectBytes:]
	if le.Uint32(data)&hasHeadersBit != 0 {
		if !headersEndAsStated(rest) {
			return r, false
		}
		rest = rest[4:]
	}
	return r, b.checksum(data[4:20], subject, rest) == le.Uint64(data[r.size-checksumBytes:])
}

// headersEndAsStated checks the one length that can be wrong without spoiling the checksum.
func headersEndAsStated(rest []byte) bool {
	if len(rest) < 4 {
		return false
	}
	at := bytes.Index(rest[4:], []byte(headersEnd))
	return at >= 0 && at+len(headersEnd) == int(le.Uint32(rest))
}

// placeholder is an erased record of at least the given size. It keeps its sequence in use.
func (b block) placeholder(seq uint64, size int) []byte {
	data := make([]byte, max(size, emptyBytes))
	end := len(data) - checksumBytes
	le.PutUint32(data, uint32(len(data)))
	le.PutUint64(data[4:], seq|erasedBit)
	le.PutUint64(data[end:], b.checksum(data[4:20], data[headerBytes:end]))
	return data
}
