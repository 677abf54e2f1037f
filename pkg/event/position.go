package event

import (
	"fmt"
	"strconv"
)

// Position is where an event entered the log. It grows within a household, and its text
// sorts the same way. Zero is before every event.
type Position uint64

const (
	indexBits = 16
	seqBits   = 38

	// MaxIndex is the last index within one log record.
	MaxIndex = 1<<indexBits - 1
	// Latest is after every event.
	Latest = Position(1<<64 - 1)
)

// NewPosition packs the log's epoch, a record's sequence and an index within the record.
func NewPosition(epoch uint16, seq uint64, index int) Position {
	return Position(uint64(epoch)<<(seqBits+indexBits) | seq<<indexBits | uint64(index))
}

// Epoch counts the restores that came before the event.
func (p Position) Epoch() uint16 { return uint16(p >> (seqBits + indexBits)) }

// Seq is the sequence of the record in its partition.
func (p Position) Seq() uint64 { return uint64(p) >> indexBits & (1<<seqBits - 1) }

// Index is the event's place in its record.
func (p Position) Index() int { return int(p & MaxIndex) }

func (p Position) String() string { return fmt.Sprintf("p%016x", uint64(p)) }

// ParsePosition reads the text that String writes.
func ParsePosition(s string) (Position, error) {
	if len(s) == 17 && s[0] == 'p' {
		if n, err := strconv.ParseUint(s[1:], 16, 64); err == nil {
			return Position(n), nil
		}
	}
	return 0, fmt.Errorf("%q is not a position: want p and 16 hexadecimal digits", s)
}

// MarshalText implements encoding.TextMarshaler.
func (p Position) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Position) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePosition(string(text))
	return err
}
