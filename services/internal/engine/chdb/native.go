package chdb

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/compress"
	chproto "github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

const compressedBlockBytes = 1 << 20

// blockInfo opens a block at later revisions: it holds no overflow rows, and belongs to no bucket.
var blockInfo = []byte{1, 0, 2, 0xff, 0xff, 0xff, 0xff, 0}

// ch-go adopts a bufio.Reader that is at least as large as its own, which lets us see how far it has read.
var nativeBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 256<<10) }}

// reframe turns the Native blocks that chDB writes, which are at revision 0, into those that
// clickhouse-go expects. Only the headers differ, so values are copied as they are; the driver's
// decoders serve to find where each column ends.
//
// Older revisions are answered at revision 0. Python's client, which asks for one, checks what it gets.
func reframe(blocks []byte, revision uint64) ([]byte, error) {
	if revision < proto.DBMS_MIN_REVISION_WITH_CUSTOM_SERIALIZATION || len(blocks) == 0 {
		return blocks, nil
	}

	source := bytes.NewReader(blocks)
	buffered := nativeBuffers.Get().(*bufio.Reader)
	buffered.Reset(source)
	defer func() {
		buffered.Reset(nil)
		nativeBuffers.Put(buffered)
	}()
	reader := chproto.NewReader(buffered)

	out, copied := make([]byte, 0, len(blocks)+256), 0
	catchUp := func() {
		read := len(blocks) - source.Len() - buffered.Buffered()
		out = append(out, blocks[copied:read]...)
		copied = read
	}
	for copied < len(blocks) {
		out = append(out, blockInfo...)
		columns, err := binary.ReadUvarint(buffered)
		if err != nil {
			return nil, err
		}
		rows, err := binary.ReadUvarint(buffered)
		if err != nil {
			return nil, err
		}
		for range columns {
			decoder, err := readColumnHeader(reader)
			if err != nil {
				return nil, err
			}
			catchUp()
			out = append(out, 0) // no custom serialization
			if _, texts := decoder.(*column.String); texts {
				err = skipTexts(buffered, rows)
			} else {
				err = skipValues(reader, decoder, int(rows))
			}
			if err != nil {
				return nil, err
			}
		}
		catchUp()
	}
	return out, nil
}

func readColumnHeader(reader *chproto.Reader) (column.Interface, error) {
	name, err := reader.Str()
	if err != nil {
		return nil, err
	}
	typeName, err := reader.Str()
	if err != nil {
		return nil, err
	}
	return column.Type(typeName).Column(name, &column.ServerContext{Timezone: time.UTC})
}

// skipTexts spares the driver's decoder, which would copy the longest columns several times over as it grows.
func skipTexts(reader *bufio.Reader, rows uint64) error {
	for range rows {
		size, err := binary.ReadUvarint(reader)
		if err == nil {
			_, err = reader.Discard(int(size))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func skipValues(reader *chproto.Reader, decoder column.Interface, rows int) error {
	if rows == 0 {
		return nil
	}
	if custom, ok := decoder.(column.CustomSerialization); ok {
		if err := custom.ReadStatePrefix(reader); err != nil {
			return err
		}
	}
	return decoder.Decode(reader, rows)
}

// compressBlocks wraps a reply in ClickHouse's own checksummed frames, each of which names its codec.
func compressBlocks(plain []byte) ([]byte, error) {
	writer := compress.NewWriter(compress.LevelZero, compress.LZ4)
	var out []byte
	for chunk := range slices.Chunk(plain, compressedBlockBytes) {
		if err := writer.Compress(chunk); err != nil {
			return nil, err
		}
		out = append(out, writer.Data...)
	}
	return out, nil
}
