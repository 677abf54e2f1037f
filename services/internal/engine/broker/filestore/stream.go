package filestore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weftlog/weft/services/internal/disk"
)

// streamCheck walks the blocks of one stream, in order.
type streamCheck struct {
	store     Store
	dir, name string
	write     bool
	open      bool // Whether a server has the files open.
	corrector *corrector

	indexed totals // What JetStream's index says.
	found   totals // What the blocks so far hold.
	buffer  []byte
	damage  []Damage
}

func (c *streamCheck) run() error {
	// The index is read first, so that it is never ahead of the blocks of a running server.
	c.indexed = readIndex(c.dir)
	blocks, err := c.listBlocks()
	if err != nil {
		return err
	}
	for i, index := range blocks {
		err := c.checkBlock(index, i == len(blocks)-1)
		if err != nil {
			return err
		}
	}
	err = c.checkConfig()
	if err != nil || c.found == c.indexed && len(c.damage) == 0 {
		return err
	}
	// JetStream would trust the index over the blocks. It goes last, because until now only it
	// may have known how far the stream had come.
	return c.remove(filepath.Join(c.dir, blocksDir, indexFile))
}

// listBlocks returns the blocks' numbers, in order. A stream with no files has one empty block.
func (c *streamCheck) listBlocks() ([]int, error) {
	files, err := os.ReadDir(filepath.Join(c.dir, blocksDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var blocks []int
	for _, file := range files {
		path := filepath.Join(c.dir, blocksDir, file.Name())
		if strings.HasPrefix(file.Name(), ".") {
			// An interrupted salvage left it, and it may hold keys that a forget must destroy.
			err := c.remove(path)
			if err != nil {
				return nil, err
			}
		}
		index, isBlock := blockIndex(file.Name())
		if isBlock {
			blocks = append(blocks, index)
		}
	}
	if len(blocks) == 0 {
		return []int{1}, nil
	}
	slices.Sort(blocks)
	return blocks, nil
}

func blockIndex(name string) (int, bool) {
	number, isBlock := strings.CutSuffix(name, ".blk")
	index, err := strconv.Atoi(number)
	return index, isBlock && err == nil
}

func (c *streamCheck) checkConfig() error {
	if c.found.last == 0 || configIsSound(c.dir) {
		return nil
	}
	path := filepath.Join(c.dir, configFile)
	c.damage = append(c.damage, Damage{Stream: c.name, File: path, Problem: "the stream's settings are damaged or missing", Harmless: true})
	return errors.Join(c.remove(path), c.remove(filepath.Join(c.dir, configSumFile)))
}

func (c *streamCheck) remove(path string) error {
	if !c.write {
		return nil
	}
	return os.RemoveAll(path)
}

// edit replaces a span of a block.
type edit struct {
	from, to int
	with     []byte
}

func (c *streamCheck) checkBlock(index int, isLast bool) error {
	path := filepath.Join(c.dir, blocksDir, strconv.Itoa(index)+".blk")
	data, err := c.readBlock(path)
	if err != nil {
		return err
	}
	b := newBlock(c.name, index)
	before := len(c.damage)
	var edits []edit
	for at := 0; at < len(data); {
		r, sound := b.parse(data[at:])
		if sound && c.follows(r) {
			c.count(r)
			at += r.size
			continue
		}
		e := c.contain(b, path, data, at, isLast)
		edits = append(edits, e)
		at = e.to
	}
	if isLast && c.found.last < c.indexed.last {
		problem := fmt.Sprintf("it ends at record %d, but the stream had reached record %d", c.found.last, c.indexed.last)
		c.damage = append(c.damage, Damage{Stream: c.name, File: path, Problem: problem, After: c.found.last})
		edits = append(edits, edit{len(data), len(data), b.placeholder(c.indexed.last, 0)})
		c.found.last = c.indexed.last
	}
	if !c.write || len(edits) == 0 {
		return nil
	}
	return c.rewrite(path, data, edits, c.damage[before:])
}

// follows reports whether a sound record can come next. One that cannot was written in the wrong place.
func (c *streamCheck) follows(r record) bool {
	return r.tombstone || r.erased || r.seq > c.found.last
}

func (c *streamCheck) count(r record) {
	c.found.last = max(c.found.last, r.seq)
	if !r.tombstone && !r.erased {
		c.found.messages++
	}
}

// contain deals with the bad bytes at an offset, as far as the next sound record.
func (c *streamCheck) contain(b block, path string, data []byte, at int, isLast bool) edit {
	end, next := c.nextSound(b, data, at+1)
	bad := data[at:end]
	damage := Damage{Stream: c.name, File: path, After: c.found.last}

	corrected := c.corrector.correct(b, bad)
	if corrected != nil && c.follows(claim(corrected)) {
		c.count(claim(corrected))
		damage.Problem = fmt.Sprintf("one bit is flipped in record %d, at byte %d", claim(corrected).seq, at)
		damage.Harmless = true
		c.damage = append(c.damage, damage)
		return edit{at, at + len(corrected), corrected}
	}

	// A record whose header still fits is taken alone, since the one after it may be correctable.
	lost := c.found.last + 1
	header := claim(bad)
	whole := header.seq == lost && !header.tombstone && header.size >= emptyBytes && header.size <= len(bad)
	if whole && claim(bad[header.size:]).seq == lost+1 {
		bad = bad[:header.size]
	}
	e := edit{from: at, to: at + len(bad)}
	acknowledged := c.open || lost <= max(c.indexed.last, c.store.Acknowledged[c.name])
	atEnd := isLast && end == len(data)
	if atEnd && !whole && !acknowledged {
		return e
	}

	damage.Problem = fmt.Sprintf("%d bytes after record %d are damaged, from byte %d", len(bad), c.found.last, at)
	damage.Remains = slices.Clone(bad)
	c.damage = append(c.damage, damage)
	if atEnd || next.seq > lost {
		e.with = b.placeholder(lost, len(bad))
		c.found.last = lost
	}
	return e
}

// nextSound finds the first sound record from an offset on, or else the end.
func (c *streamCheck) nextSound(b block, data []byte, from int) (int, record) {
	for at := from; at+emptyBytes <= len(data); at++ {
		r, sound := b.parse(data[at:])
		if sound && c.follows(r) {
			return at, r
		}
	}
	return len(data), record{}
}

func (c *streamCheck) rewrite(path string, data []byte, edits []edit, damage []Damage) error {
	if len(damage) > 0 && len(data) > 0 {
		kept, err := c.store.keep(c.name, path, data)
		if err != nil {
			return fmt.Errorf("keep a copy of the damaged file: %w", err)
		}
		for i := range damage {
			damage[i].Kept = kept
		}
	}
	var salvaged []byte
	at := 0
	for _, e := range edits {
		salvaged = append(salvaged, data[at:e.from]...)
		salvaged = append(salvaged, e.with...)
		at = e.to
	}
	salvaged = append(salvaged, data[at:]...)
	if c.open {
		return overwrite(path, salvaged)
	}
	return disk.WriteFile(path, salvaged)
}

func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// readBlock returns a file's contents, which are valid until the next call.
func (c *streamCheck) readBlock(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	c.buffer = slices.Grow(c.buffer[:0], int(info.Size()))[:info.Size()]
	n, err := io.ReadFull(file, c.buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // A running server has cut it short.
	}
	return c.buffer[:n], err
}
