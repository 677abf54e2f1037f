package store

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"time"
)

// column is one column of an insert. Its values are picked from the rows as they are sent, so they are never held.
type column struct {
	name string
	rows int
	// typeName is its type as it is sent. ClickHouse converts a String to a table's LowCardinality(String).
	typeName string
	// streams are what the Native format sends of it, one after the other.
	streams []stream
	// values gives them all as one slice, for the driver's batches.
	values func() any
}

// stream appends one row's part. It is called for each row in order, from the first.
type stream func(buf []byte, row int) []byte

// columnOf picks a value from each row.
func columnOf[R, V any](name string, rows []R, value func(*R) V) column {
	c := column{name: name, rows: len(rows), values: func() any { return mapped(rows, value) }}
	sendAs := func(typeName string, streams ...stream) { c.typeName, c.streams = typeName, streams }
	order := binary.LittleEndian
	switch pick := any(value).(type) {
	case func(*R) string:
		sendAs("String", streamOf(rows, pick, appendText))
	case func(*R) []byte:
		sendAs("String", streamOf(rows, pick, appendText))
	case func(*R) []string:
		sendAs("Array(String)", offsetsOf(rows, pick), streamOf(rows, pick, appendTexts))
	case func(*R) bool:
		sendAs("Bool", streamOf(rows, pick, appendBool))
	case func(*R) uint16:
		sendAs("UInt16", streamOf(rows, pick, order.AppendUint16))
	case func(*R) uint32:
		sendAs("UInt32", streamOf(rows, pick, order.AppendUint32))
	case func(*R) uint64:
		sendAs("UInt64", streamOf(rows, pick, order.AppendUint64))
	case func(*R) int32:
		sendAs("Int32", streamOf(rows, pick, func(buf []byte, n int32) []byte { return order.AppendUint32(buf, uint32(n)) }))
	case func(*R) int64:
		sendAs("Int64", streamOf(rows, pick, appendInt64))
	case func(*R) time.Time:
		sendAs("DateTime64(9, 'UTC')", streamOf(rows, pick, func(buf []byte, t time.Time) []byte { return appendInt64(buf, t.UnixNano()) }))
	case func(*R) float64:
		sendAs("Float64", streamOf(rows, pick, appendFloat))
	case func(*R) *float64:
		sendAs("Nullable(Float64)", streamOf(rows, pick, appendIsNull), streamOf(rows, pick, appendFloatOrZero))
	default:
		panic(fmt.Sprintf("store: no Native form of %T", value))
	}
	return c
}

// columnFrom is a column whose values are at hand.
func columnFrom[V any](name string, values []V) column {
	return columnOf(name, values, func(value *V) V { return *value })
}

func streamOf[R, V any](rows []R, pick func(*R) V, add func([]byte, V) []byte) stream {
	return func(buf []byte, row int) []byte { return add(buf, pick(&rows[row])) }
}

// offsetsOf gives where each row's array ends among the elements of all.
func offsetsOf[R any](rows []R, pick func(*R) []string) stream {
	var end uint64
	return func(buf []byte, row int) []byte {
		if row == 0 {
			end = 0
		}
		end += uint64(len(pick(&rows[row])))
		return binary.LittleEndian.AppendUint64(buf, end)
	}
}

// block reads as one block in ClickHouse's Native format, which it parses several times faster than any format of rows.
type block struct {
	// columns are those still to be sent. Of the first, stream and row are next.
	columns     []column
	stream, row int
	buf, unread []byte
}

func newBlock(columns []column) *block {
	head := binary.AppendUvarint(nil, uint64(len(columns)))
	return &block{columns: columns, unread: binary.AppendUvarint(head, uint64(columns[0].rows))}
}

func (b *block) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if len(b.columns) == 0 {
			return 0, io.EOF
		}
		b.buf = b.buf[:0]
		for len(b.columns) > 0 && len(b.buf) <= len(p) {
			b.encode(len(p))
		}
		b.unread = b.buf
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// encode goes on with the present stream, until it ends or the buffer is past a size.
func (b *block) encode(size int) {
	c := &b.columns[0]
	if b.stream == 0 && b.row == 0 {
		b.buf = appendText(appendText(b.buf, c.name), c.typeName)
	}
	buf, add := b.buf, c.streams[b.stream]
	for full := false; b.row < c.rows && !full; b.row++ {
		buf = add(buf, b.row)
		full = len(buf) > size
	}
	b.buf = buf
	if b.row < c.rows {
		return
	}
	b.stream, b.row = b.stream+1, 0
	if b.stream == len(c.streams) {
		b.columns, b.stream = b.columns[1:], 0
	}
}

func appendText[T string | []byte](buf []byte, text T) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}

func appendTexts(buf []byte, texts []string) []byte {
	for _, text := range texts {
		buf = appendText(buf, text)
	}
	return buf
}

func appendBool(buf []byte, yes bool) []byte {
	if yes {
		return append(buf, 1)
	}
	return append(buf, 0)
}

func appendInt64(buf []byte, n int64) []byte { return binary.LittleEndian.AppendUint64(buf, uint64(n)) }

func appendFloat(buf []byte, n float64) []byte {
	return binary.LittleEndian.AppendUint64(buf, math.Float64bits(n))
}

func appendIsNull(buf []byte, n *float64) []byte { return appendBool(buf, n == nil) }

func appendFloatOrZero(buf []byte, n *float64) []byte {
	if n == nil {
		return appendFloat(buf, 0)
	}
	return appendFloat(buf, *n)
}
