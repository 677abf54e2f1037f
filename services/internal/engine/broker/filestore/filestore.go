// Package filestore finds damage in the files of a JetStream server, and contains it.
//
// JetStream cuts a block file off at its first bad record, with every sound record after it. So
// Salvage runs first. It corrects single flipped bits, and takes out only the records that are
// beyond that. Their sequences stay unused, which is how the streams' readers learn of the loss.
package filestore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/disk"
)

// keptDir holds copies of damaged files, beside JetStream's own folder.
const keptDir = "damaged"

// Store is a server's folder of streams.
type Store struct {
	Dir string
	// Acknowledged gives a sequence that a stream is known to have reached, by the stream's name.
	// Up to there, an incomplete last record is damage. Beyond, it is a write that a crash cut short.
	Acknowledged map[string]uint64
}

// Damage is one damaged place in a file.
type Damage struct {
	Stream string
	// File is its path, and Kept that of its copy, if Salvage made one.
	File, Kept string
	// Problem says what is wrong, and where.
	Problem string
	// Harmless means that no record is lost by it.
	Harmless bool
	// Remains are the damaged bytes, which come after the sound record After.
	Remains []byte
	After   uint64
}

func (d Damage) String() string { return d.File + ": " + d.Problem }

// Data is the message in the remains, if they still have the shape of one whole record.
func (d Damage) Data() []byte {
	_, data, found := bytes.Cut(d.Remains, []byte(headersEnd))
	if !found || claim(d.Remains).size != len(d.Remains) || len(data) < checksumBytes {
		return nil
	}
	return data[:len(data)-checksumBytes]
}

// Inspect reads every file and reports the damage. It changes nothing, and the server may be running.
func (s Store) Inspect() ([]Damage, error) { return s.check(false) }

// Salvage is Inspect, but leaves files that JetStream opens without further loss. It copies each
// damaged file first. No server may be running. It is safe to interrupt.
func (s Store) Salvage() ([]Damage, error) { return s.check(true) }

// SalvageOpen is Salvage for one block of a running server, which must be holding off its own
// writes to that block. The file is rewritten in place, since the server has it open.
func (s Store) SalvageOpen(path string) ([]Damage, error) {
	index, isBlock := blockIndex(filepath.Base(path))
	if !isBlock {
		return nil, fmt.Errorf("%s is not a block file", path)
	}
	dir := filepath.Dir(filepath.Dir(path))
	c := streamCheck{store: s, dir: dir, name: filepath.Base(dir), write: true, open: true, corrector: new(corrector)}
	err := c.checkBlock(index, true)
	return c.damage, err
}

func (s Store) check(write bool) ([]Damage, error) {
	dirs, err := fs.Glob(os.DirFS(s.Dir), "jetstream/*/streams/[^.]*")
	if err != nil {
		return nil, err
	}
	var damage []Damage
	corrector := new(corrector)
	for _, dir := range dirs {
		c := streamCheck{store: s, dir: filepath.Join(s.Dir, dir), name: filepath.Base(dir), write: write, corrector: corrector}
		err := c.run()
		if err != nil {
			return nil, fmt.Errorf("check the files of %s: %w", c.name, err)
		}
		damage = append(damage, c.damage...)
	}
	return damage, nil
}

// keep copies a damaged file's contents aside, and returns the copy's path.
func (s Store) keep(stream, path string, data []byte) (string, error) {
	now := time.Now().UTC().Format("20060102T150405.000Z")
	kept := filepath.Join(s.Dir, keptDir, stream+"."+filepath.Base(path)+"."+now)
	return kept, disk.WriteFile(kept, data)
}

// Kept lists the copies that Salvage has made.
func (s Store) Kept() ([]string, error) {
	files, err := os.ReadDir(filepath.Join(s.Dir, keptDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, filepath.Join(s.Dir, keptDir, file.Name()))
	}
	return paths, err
}

// Discard removes the copies of one stream's files, half-written ones too.
func (s Store) Discard(stream string) error {
	paths, err := s.Kept()
	for _, path := range paths {
		name := strings.TrimPrefix(filepath.Base(path), ".")
		if strings.HasPrefix(name, stream+".") {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
