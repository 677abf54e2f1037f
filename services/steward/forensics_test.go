package steward_test

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit"
)

// These search a data folder as someone who had taken it would, without Weft's own readers.

var unzstd, _ = zstd.NewReader(nil)

// filesHolding lists the files that hold the text in any case, as they are or decompressed.
func filesHolding(t *testing.T, dir, text string) []string {
	return testkit.FilesWhere(t, dir, func(data []byte) bool {
		return bytes.Contains(bytes.ToLower(append(unpackPart(t, data), data...)), []byte(text))
	})
}

// unpackPart decompresses a file of ClickHouse's: blocks of a checksum, a method, two sizes and the data.
func unpackPart(t *testing.T, file []byte) (plain []byte) {
	const checksum, header, methodLZ4, methodZstd = 16, 9, 0x82, 0x90
	for len(file) > checksum+header {
		block := file[checksum:]
		packed, size := int(binary.LittleEndian.Uint32(block[1:])), binary.LittleEndian.Uint32(block[5:])
		if packed < header || packed > len(block) || size > 1<<28 {
			break
		}
		out := make([]byte, size)
		var err error
		switch block[0] {
		case methodLZ4:
			_, err = lz4.UncompressBlock(block[header:packed], out)
		case methodZstd:
			out, err = unzstd.DecodeAll(block[header:packed], nil)
		}
		check(t, err)
		plain = append(plain, out...)
		file = block[packed:]
	}
	return plain
}

func unseal(t *testing.T, key, sealed []byte, partition int, id []byte, seq uint64) ([]byte, error) {
	block, err := aes.NewCipher(key)
	check(t, err)
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	check(t, err)
	bound := slices.Concat(binary.BigEndian.AppendUint16([]byte{1}, uint16(partition)), id, binary.BigEndian.AppendUint64(nil, seq))
	return gcm.Open(nil, nil, sealed, bound)
}

func number(b *bytes.Buffer) uint64 {
	n, _ := binary.ReadUvarint(b)
	return n
}

// openLog follows docs/log-format.md, and returns all that the stored keys open in a stopped server's log.
func openLog(t *testing.T, dir string) string {
	nats, err := broker.Start(broker.Config{Dir: filepath.Join(dir, "log"), Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	defer nats.Close()
	conns, err := nats.Connect()
	check(t, err)
	defer conns.Close()
	each := func(name string, partition int, fn func(seq uint64, data []byte)) {
		stream, err := conns.JS.Stream(t.Context(), fmt.Sprint(name, partition))
		check(t, err)
		for seq := range stream.CachedInfo().State.LastSeq {
			if m, err := stream.GetMsg(t.Context(), seq+1); err == nil {
				fn(m.Sequence, m.Data)
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, "master.key"))
	check(t, err)
	master, err := hex.DecodeString(strings.TrimSpace(string(text)))
	check(t, err)

	var opened strings.Builder
	for partition := range eventlog.DefaultPartitions {
		keys := map[string][]byte{}
		each("WEFT_KEYS_", partition, func(seq uint64, bundle []byte) {
			plain, err := unseal(t, master, bundle[9:], partition, bundle[1:9], seq)
			check(t, err)
			for b := bytes.NewBuffer(plain); b.Len() > 0; b.Next(int(number(b))) {
				id := string(b.Next(8))
				keys[id] = b.Next(32)
				number(b)
			}
		})
		each("WEFT_LOG_", partition, func(seq uint64, record []byte) {
			kind, body, root := eventlog.Kind(record[1]), bytes.NewBuffer(record[54:]), make([]byte, 8)
			if plain, err := unseal(t, keys[string(root)], body.Bytes(), partition, root, seq); err == nil {
				opened.Write(plain)
			}
			for (kind == eventlog.KindEvents || kind == eventlog.KindCarried) && body.Len() > 0 {
				if kind == eventlog.KindCarried {
					seq = number(body)
					body.Next(8)
				}
				id := body.Next(8)
				if sealed, key := body.Next(int(number(body))), keys[string(id)]; key != nil {
					plain, err := unseal(t, key, sealed, partition, id, seq)
					check(t, err)
					if plain[0] == 1 {
						plain, err = unzstd.DecodeAll(plain[1:], nil)
						check(t, err)
					}
					opened.Write(plain)
				}
			}
		})
	}
	return opened.String()
}
