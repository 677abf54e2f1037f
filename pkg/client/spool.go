package client

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// spool is a queue of segments, each a batch of JSON Lines, on disk or (without a folder) in
// memory. A segment is only appended to, sent whole and then deleted, so there is no offset to
// lose in a crash; one that is sent twice does no harm. The Publisher's mutex guards it.
type spool struct {
	dir      string
	lock     *flock.Flock
	segments []*segment // Oldest first.
	bytes    int64
	last     uint64 // The number of the newest segment that there has been.
}

type segment struct {
	number uint64
	bytes  int64
	events int
	sealed bool
	file   *os.File // Open until sealed.
	lines  []byte   // Its content, for a spool in memory.
}

const segmentSuffix = ".jsonl"

// openSpool takes the folder, and queues what an earlier process left there.
func openSpool(dir string) (*spool, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &spool{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another publisher", dir)
	}
	if err := errors.Join(syncDir(filepath.Dir(dir)), s.load()); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *spool) load() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		number, err := strconv.ParseUint(strings.TrimSuffix(entry.Name(), segmentSuffix), 10, 64)
		if err != nil || entry.Name() != filepath.Base(s.path(number)) {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		s.segments = append(s.segments, &segment{number: number, bytes: info.Size(), sealed: true})
		s.bytes += info.Size()
		s.last = number
	}
	return nil
}

func (s *spool) path(number uint64) string {
	return filepath.Join(s.dir, fmt.Sprintf("%020d%s", number, segmentSuffix))
}

// append stores whole lines, and returns once they are on disk.
func (s *spool) append(lines []byte, events int) error {
	seg, err := s.tail()
	if err != nil {
		return err
	}
	if seg.file == nil {
		seg.lines = append(seg.lines, lines...)
	} else if err := writeDurably(seg.file, lines); err != nil {
		// Whatever follows half a line would be lost with it.
		_ = seg.file.Truncate(seg.bytes)
		seg.seal()
		return err
	}
	seg.bytes += int64(len(lines))
	s.bytes += int64(len(lines))
	seg.events += events
	if seg.events >= batchEvents || seg.bytes >= batchBytes {
		seg.seal()
	}
	return nil
}

func writeDurably(f *os.File, b []byte) error {
	if _, err := f.Write(b); err != nil {
		return err
	}
	return f.Sync()
}

// tail returns the segment that takes new lines.
func (s *spool) tail() (*segment, error) {
	if n := len(s.segments); n > 0 && !s.segments[n-1].sealed {
		return s.segments[n-1], nil
	}
	seg := &segment{number: s.last + 1}
	if s.dir != "" {
		var err error
		if seg.file, err = os.OpenFile(s.path(seg.number), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return nil, err
		}
		if err := syncDir(s.dir); err != nil {
			seg.seal()
			return nil, err
		}
	}
	s.segments = append(s.segments, seg)
	s.last = seg.number
	return seg, nil
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" { // It cannot sync a folder.
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func (seg *segment) seal() {
	if seg.file != nil {
		_ = seg.file.Close() // Every write has been synced.
	}
	seg.file, seg.sealed = nil, true
}

// read returns a sealed segment's events. It needs no lock.
func (s *spool) read(seg *segment) (events [][]byte, err error) {
	lines := seg.lines
	if s.dir != "" {
		if lines, err = os.ReadFile(s.path(seg.number)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	for line := range bytes.Lines(lines) {
		// A line without its end was cut by a crash, before Publish returned.
		if line, whole := bytes.CutSuffix(line, []byte("\n")); whole {
			events = append(events, line)
		}
	}
	return events, nil
}

// drop deletes the oldest segment.
func (s *spool) drop() error {
	seg := s.segments[0]
	if s.dir != "" {
		if err := os.Remove(s.path(seg.number)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	s.segments[0] = nil
	s.segments = s.segments[1:]
	s.bytes -= seg.bytes
	return nil
}

func (s *spool) close() error {
	for _, seg := range s.segments {
		seg.seal()
	}
	if s.lock == nil {
		return nil
	}
	return s.lock.Unlock()
}
