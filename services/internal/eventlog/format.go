package eventlog

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

const (
	// formatVersion is the latest. Format 2 adds the gaps record, and all else is still written as
	// format 1, so that a log which has lost nothing stays readable by the first release.
	formatVersion = 2
	firstVersion  = 1
	headerBytes   = 54
	logIDBytes    = 16
)

// Kind says what a record holds. The numbers are part of the format.
type Kind uint8

// The kinds of record.
const (
	KindGenesis Kind = 1 // A partition's first: the number of partitions, and the log's id.
	KindEvents  Kind = 2
	KindPart    Kind = 3 // The beginning of an intent or commit that is too large for one record.
	KindIntent  Kind = 4
	KindCarried Kind = 5 // A forget's survivors, under new keys.
	KindCommit  Kind = 6
	KindEpoch   Kind = 7 // The first after a restore or a loss.
	KindGaps    Kind = 8 // What the partition has lost.
)

var kindNames = map[Kind]string{
	KindGenesis: "genesis", KindEvents: "events", KindPart: "part", KindIntent: "intent",
	KindCarried: "carried", KindCommit: "commit", KindEpoch: "epoch", KindGaps: "gaps",
}

func (k Kind) String() string { return kindNames[k] }

// version is the format that brought the kind in.
func (k Kind) version() byte {
	if k == KindGaps {
		return formatVersion
	}
	return firstVersion
}

// forgetTopic lets a reader find intents and commits without reading the records between them.
const forgetTopic = "forget"

func (k Kind) topic() string {
	if k == KindIntent || k == KindCommit {
		return forgetTopic
	}
	return k.String()
}

// frame is a record as it is stored: a clear header, and a body that is still sealed.
type frame struct {
	kind      Kind
	partition uint16
	epoch     uint16
	seq       uint64
	received  time.Time
	previous  [32]byte
	body      []byte

	hash [32]byte // Of all the above, as encoded.
}

func (f *frame) checkpoint() Checkpoint { return Checkpoint{f.seq, f.hash} }

func (f *frame) record() *Record {
	return &Record{Partition: int(f.partition), Epoch: f.epoch, Seq: f.seq, Hash: f.hash, Received: f.received, Kind: f.kind}
}

// encode returns the record's bytes, and sets its hash.
func (f *frame) encode() []byte {
	b := append(make([]byte, 0, headerBytes+len(f.body)), f.kind.version(), byte(f.kind))
	b = binary.BigEndian.AppendUint16(b, f.partition)
	b = binary.BigEndian.AppendUint16(b, f.epoch)
	b = binary.BigEndian.AppendUint64(b, f.seq)
	b = binary.BigEndian.AppendUint64(b, uint64(f.received.UnixNano()))
	b = append(append(b, f.previous[:]...), f.body...)
	f.hash = sha256.Sum256(b)
	return b
}

func decodeFrame(b []byte) (*frame, error) {
	if len(b) > 0 && b[0] > formatVersion {
		return nil, fmt.Errorf("format %d: %w", b[0], ErrUpgradeRequired)
	}
	if len(b) < headerBytes || b[0] != Kind(b[1]).version() || Kind(b[1]).String() == "" {
		return nil, errors.New("its header is malformed")
	}
	return &frame{
		kind:      Kind(b[1]),
		partition: binary.BigEndian.Uint16(b[2:]),
		epoch:     binary.BigEndian.Uint16(b[4:]),
		seq:       binary.BigEndian.Uint64(b[6:]),
		received:  time.Unix(0, int64(binary.BigEndian.Uint64(b[14:]))).UTC(),
		previous:  [32]byte(b[22:]),
		body:      b[headerBytes:],
		hash:      sha256.Sum256(b),
	}, nil
}

var errMalformed = errors.New("its contents are malformed")

// cursor reads fields from bytes that may be damaged. After an overrun, it yields zeros.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) more() bool { return c.err == nil && len(c.rest) > 0 }

func (c *cursor) fail() { c.rest, c.err = nil, errMalformed }

func (c *cursor) number() uint64 {
	v, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[n:]
	return v
}

// count reads the length of a list or string. Every element takes a byte or more, so a damaged
// length cannot cause a large allocation.
func (c *cursor) count() int {
	n := c.number()
	if n > uint64(len(c.rest)) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) bytes() []byte {
	n := c.count()
	b := c.rest[:n:n]
	c.rest = c.rest[n:]
	return b
}

func (c *cursor) fill(field []byte) {
	if len(c.rest) < len(field) {
		c.fail()
		return
	}
	c.rest = c.rest[copy(field, c.rest):]
}

func appendBytes[T string | []byte](b []byte, field T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}
