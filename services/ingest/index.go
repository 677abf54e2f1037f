package ingest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
)

// A partition saves its new identities once it has this many, or has passed this many records.
// That is also about what a restart after a crash must read from the log again.
const (
	saveIdentities = 1 << 16
	saveRecords    = 1 << 13
)

// content is a masked fingerprint of an event. Without the event's identity it says nothing.
type content uint64

// forgotten stands in for the content of whatever the ledger names.
const forgotten content = 0

func identify(h eventlog.Hasher, ref event.Ref, raw []byte) (eventlog.Identity, content) {
	id, pad := h.Event(ref)
	return id, content(event.Fingerprint(raw)^pad) | 1
}

// index remembers every identity in the log. The log is the truth, so the index has no
// write-ahead log: each save carries the checkpoint from which to rebuild the rest.
type index struct{ db *pebble.DB }

// epochKey holds the log's epoch. It sorts after every partition's keys.
var epochKey = []byte{0xff}

// openIndex empties an index of another epoch: it may know events that the log has since lost,
// which must be stored if they are sent again.
func openIndex(dir string, epoch uint16, logger *slog.Logger) (*index, error) {
	opts := &pebble.Options{DisableWAL: true, CacheSize: 64 << 20, Logger: pebbleLogger{logger}, FormatMajorVersion: pebble.FormatNewest}
	// Most lookups are of new identities, which a filter answers. Hashes do not compress.
	opts.Levels[0].FilterPolicy = bloom.FilterPolicy(12)
	opts.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.NoCompression }
	opts.TargetFileSizes[0] = 16 << 20

	db, err := pebble.Open(dir, opts)
	if err != nil {
		return nil, fmt.Errorf("%w (if it is damaged, remove %s, and it will be rebuilt)", err, dir)
	}
	x := &index{db}
	if err := x.enter(epoch); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return x, nil
}

func (x *index) enter(epoch uint16) error {
	var stored uint16 // The first release stored none.
	value, closer, err := x.db.Get(epochKey)
	if err == nil {
		stored = binary.BigEndian.Uint16(value)
		err = closer.Close()
	}
	if err != nil && !errors.Is(err, pebble.ErrNotFound) {
		return err
	}
	if stored == epoch {
		return nil
	}
	batch := x.db.NewBatch()
	err = errors.Join(batch.DeleteRange([]byte{0}, epochKey, nil), batch.Set(epochKey, binary.BigEndian.AppendUint16(nil, epoch), nil))
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	return errors.Join(err, batch.Close())
}

type pebbleLogger struct{ *slog.Logger }

func (l pebbleLogger) Infof(string, ...any) {}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.Warn("index of identities: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return. Nothing is lost, since all that was acknowledged is in the log.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.Error("stopping: the index of identities failed: " + fmt.Sprintf(format, args...))
	os.Exit(1)
}

// seen is one partition's part of the index. Its keys are the partition's number, followed by an
// identity, by nothing for the checkpoint, or by a zero for registering. It belongs to the partition's writer.
type seen struct {
	db     *pebble.DB
	prefix []byte

	at      eventlog.Checkpoint
	savedAt uint64
	unsaved map[eventlog.Identity]content
	// registering has the checkpoint before each record that has a registration.
	registering []eventlog.Checkpoint
	// stored reads what has been saved. It is kept because making one costs more than a lookup.
	stored *pebble.Iterator
}

func (x *index) partition(n int) (*seen, error) {
	prefix := binary.BigEndian.AppendUint16(make([]byte, 0, 2+len(eventlog.Identity{})), uint16(n))
	s := &seen{db: x.db, prefix: prefix, unsaved: map[eventlog.Identity]content{}}
	saved, err := s.checkpoints(prefix)
	if err != nil || saved == nil {
		return s, err
	}
	s.at, s.savedAt = saved[0], saved[0].Seq
	s.registering, err = s.checkpoints(s.registeringKey())
	return s, err
}

// checkpoints reads those that are saved under a key, with spaces between them.
func (s *seen) checkpoints(key []byte) (all []eventlog.Checkpoint, err error) {
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for text := range bytes.FieldsSeq(value) {
		var c eventlog.Checkpoint
		err = errors.Join(err, c.UnmarshalText(text))
		all = append(all, c)
	}
	return all, errors.Join(err, closer.Close())
}

// registeringKey is valid until the next call of key.
func (s *seen) registeringKey() []byte { return append(s.prefix, 0) }

// nextRegisters notes that the record after s.at has a registration.
func (s *seen) nextRegisters() {
	if n := len(s.registering); n == 0 || s.registering[n-1] != s.at {
		s.registering = append(s.registering, s.at)
	}
}

// key is valid until the next call.
func (s *seen) key(id eventlog.Identity) []byte { return append(s.prefix, id[:]...) }

func (s *seen) add(id eventlog.Identity, c content) { s.unsaved[id] = c }

// remove takes back identities that were added since the last save.
func (s *seen) remove(ids []eventlog.Identity) {
	for _, id := range ids {
		delete(s.unsaved, id)
	}
}

// find reports whether the log has no need of an event, and the content of its first copy.
func (s *seen) find(c *candidate) (content, bool, error) {
	if c.covered {
		return forgotten, true, nil
	}
	return s.get(c.identity)
}

func (s *seen) get(id eventlog.Identity) (c content, found bool, err error) {
	c, found = s.unsaved[id]
	if found || s.savedAt == 0 {
		return c, found, nil
	}
	if s.stored == nil {
		if s.stored, err = s.db.NewIter(&pebble.IterOptions{UseL6Filters: true}); err != nil {
			return 0, false, err
		}
	}
	if !s.stored.SeekPrefixGE(s.key(id)) {
		return 0, false, s.stored.Error()
	}
	value, err := s.stored.ValueAndErr()
	if err != nil {
		return 0, false, err
	}
	return content(binary.BigEndian.Uint64(value)), true, nil
}

// unpin lets go of the files that lookups have pinned.
func (s *seen) unpin() {
	if s.stored != nil {
		_ = s.stored.Close() // Its error is that of the last lookup, which was reported.
		s.stored = nil
	}
}

func (s *seen) saveIfLarge() error {
	if len(s.unsaved) < saveIdentities && s.at.Seq-s.savedAt < saveRecords {
		return nil
	}
	return s.save()
}

func (s *seen) save() error {
	if s.at.Seq == s.savedAt {
		return nil
	}
	batch := s.db.NewBatch()
	err := batch.Set(s.prefix, []byte(s.at.String()), nil)
	var registering []byte
	for _, c := range s.registering {
		registering = append(registering, c.String()+" "...)
	}
	err = errors.Join(err, batch.Set(s.registeringKey(), registering, nil))
	var value [8]byte
	for _, id := range slices.SortedFunc(maps.Keys(s.unsaved), func(a, b eventlog.Identity) int { return bytes.Compare(a[:], b[:]) }) {
		binary.BigEndian.PutUint64(value[:], uint64(s.unsaved[id]))
		err = errors.Join(err, batch.Set(s.key(id), value[:], nil))
	}
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	if err = errors.Join(err, batch.Close()); err != nil {
		return err
	}
	clear(s.unsaved)
	s.savedAt = s.at.Seq
	_, err = s.db.AsyncFlush()
	return err
}

// reset empties the partition's index, which was made from another log.
func (s *seen) reset() error {
	clear(s.unsaved)
	s.at, s.savedAt, s.registering = eventlog.Checkpoint{}, 0, nil
	next := binary.BigEndian.AppendUint16(nil, binary.BigEndian.Uint16(s.prefix)+1)
	return s.db.DeleteRange(s.prefix, next, pebble.NoSync)
}
