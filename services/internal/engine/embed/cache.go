package embed

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
)

// maxCacheBytes is the size at which a model's cache starts again, since it is read whole.
const maxCacheBytes = 512 << 20

// cacheKey is a hash of a text, and of whether it is a query.
type cacheKey [16]byte

func keyOf(text string, query bool) cacheKey {
	sum := sha256.Sum256(fmt.Append(nil, query, " ", text))
	return cacheKey(sum[:len(cacheKey{})])
}

// cache is a file of records, each a key, a count, that many floats and a checksum. It holds no text.
type cache struct {
	Model
	mu      sync.Mutex
	file    *os.File
	vectors map[cacheKey][]float32
}

// Cached keeps a model's vectors in a folder, by a hash of their text, for later runs. Processes
// may share the folder. Closing the result closes the model.
func Cached(m Model, dir string) (Model, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("v1-%x", keyOf(m.Name(), false))
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	c := &cache{Model: m, file: file, vectors: map[cacheKey][]float32{}}
	if err := c.load(); err != nil {
		_ = file.Close() // Nothing was written.
		return nil, fmt.Errorf("read the cache of vectors: %w", err)
	}
	return c, nil
}

// load cuts the file at its first damaged record, or else nothing after it could ever be read.
func (c *cache) load() error {
	data, err := io.ReadAll(io.LimitReader(c.file, maxCacheBytes))
	if err != nil {
		return err
	}
	if len(data) == maxCacheBytes {
		return c.file.Truncate(0)
	}
	const head = len(cacheKey{}) + 4
	rest := data
	for len(rest) >= head {
		end := head + 4*int(binary.LittleEndian.Uint32(rest[head-4:]))
		if end+4 > len(rest) || crc32.ChecksumIEEE(rest[:end]) != binary.LittleEndian.Uint32(rest[end:]) {
			break
		}
		var vector []float32
		if end > head {
			vector = make([]float32, (end-head)/4)
		}
		for i := range vector {
			vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(rest[head+4*i:]))
		}
		c.vectors[cacheKey(rest[:head-4])] = vector
		rest = rest[end+4:]
	}
	if len(rest) > 0 {
		return c.file.Truncate(int64(len(data) - len(rest)))
	}
	return nil
}

func (c *cache) get(key cacheKey) ([]float32, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	vector, ok := c.vectors[key]
	return vector, ok
}

// put writes a record in one call, so that those of two processes do not mingle.
func (c *cache) put(key cacheKey, vector []float32) {
	record := binary.LittleEndian.AppendUint32(key[:], uint32(len(vector)))
	for _, x := range vector {
		record = binary.LittleEndian.AppendUint32(record, math.Float32bits(x))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.vectors[key] = vector
	// A full disk only means that the next run embeds this text again.
	_, _ = c.file.Write(binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record)))
}

func (c *cache) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var missing []string
	var places []int
	for i, text := range texts {
		var known bool
		vectors[i], known = c.get(keyOf(text, false))
		if !known {
			missing = append(missing, text)
			places = append(places, i)
		}
	}
	if len(missing) == 0 {
		return vectors, nil
	}
	made, err := c.Model.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, vector := range made {
		vectors[places[i]] = vector
		c.put(keyOf(missing[i], false), vector)
	}
	return vectors, nil
}

func (c *cache) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	key := keyOf(text, true)
	if vector, known := c.get(key); known {
		return vector, nil
	}
	vector, err := c.Model.EmbedQuery(ctx, text)
	if err == nil {
		c.put(key, vector)
	}
	return vector, err
}

func (c *cache) Close() {
	_ = c.file.Close() // As in put.
	c.Model.Close()
}
