package eventlog

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// A backup is this line, then messages (a tag, a partition, a length and the bytes), then a
// message that holds the SHA-256 of all before its bytes.
const backupMagic = "weft backup 1\n"

const (
	tagKeys   = 'k'
	tagRecord = 'r'
	tagEnd    = 'e'

	backupHeaderBytes = 7
	// maxEpoch is the most restores that a position can count.
	maxEpoch = 1<<10 - 1
)

// ErrBadBackup means that a backup is cut off, altered, or no backup at all.
var ErrBadBackup = errors.New("not a sound backup")

// Backup writes a cut of the log with the keys that match it, still wrapped by the master key,
// which it leaves out. Writers carry on meanwhile. Every record is checked as it is copied.
func (l *Log) Backup(ctx context.Context, to io.Writer) error {
	sum := sha256.New()
	buffer := bufio.NewWriterSize(to, 1<<20)
	w := io.MultiWriter(buffer, sum)
	write := func(tag byte, partition uint16, size int, data []byte) error {
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16([]byte{tag}, partition), uint32(size))
		_, err := w.Write(append(header, data...))
		return err
	}
	if _, err := io.WriteString(w, backupMagic); err != nil {
		return err
	}
	for _, p := range l.partitions {
		if err := p.backup(ctx, func(tag byte, data []byte) error { return write(tag, p.number, len(data), data) }); err != nil {
			return fmt.Errorf("back up partition %d: %w", p.number, err)
		}
	}
	if err := write(tagEnd, 0, sha256.Size, nil); err != nil {
		return err
	}
	if _, err := buffer.Write(sum.Sum(nil)); err != nil {
		return err
	}
	return buffer.Flush()
}

func (p *partition) backup(ctx context.Context, write func(tag byte, data []byte) error) error {
	cut, head, err := p.cut(ctx)
	if err != nil {
		return err
	}
	seq := uint64(0)
	for keys := range slices.Chunk(slices.Collect(maps.Values(cut.keys.byID)), maxBundleKeys) {
		seq++
		data, err := cut.keys.wrap(keys, seq)
		if err == nil {
			err = write(tagKeys, data)
		}
		if err != nil {
			return err
		}
	}
	return cut.frames(ctx, Checkpoint{}, head, func(f *frame) error {
		if f.kind == KindEvents {
			if _, err := cut.entries(ctx, f, cut.forgets.Load(), ""); err != nil {
				return err
			}
		}
		return write(tagRecord, f.encode())
	})
}

// cut fixes a head, and the keys and forgets as they stood at it.
func (p *partition) cut(ctx context.Context) (*partition, uint64, error) {
	for {
		head, err := p.records.head(ctx)
		if err != nil {
			return nil, 0, err
		}
		cut := blankPartition(p.number, p.records, p.keys.stream, p.keys.master)
		if cut.root, err = cut.keys.root(ctx, false); err != nil {
			return nil, 0, err
		}
		// A forget past the head may have destroyed keys that the head still needs.
		if known, err := cut.refreshForgets(ctx); err != nil || known.seq <= head {
			return cut, head, err
		}
	}
}

// BackupInfo describes a sound backup.
type BackupInfo struct {
	Records int          `json:"records"`
	Bytes   int64        `json:"bytes"`
	Heads   []Checkpoint `json:"heads"`
	// Epoch is that of the log that it was cut from.
	Epoch uint16 `json:"epoch"`
}

// CheckBackup reads a backup through, and checks its chains and checksum. It needs no key.
func CheckBackup(from io.Reader) (BackupInfo, error) {
	return readBackup(from, func(int, *frame, []byte) error { return nil })
}

// readBackup calls fn for each message. The frame is nil for a bundle of keys.
func readBackup(from io.Reader, fn func(partition int, f *frame, data []byte) error) (BackupInfo, error) {
	r := backupReader{sum: sha256.New()}
	r.from = io.TeeReader(bufio.NewReaderSize(from, 1<<20), r.sum)
	if magic, err := r.read(len(backupMagic)); err != nil || string(magic) != backupMagic {
		return r.info, fmt.Errorf("%w: it does not start with %q", ErrBadBackup, backupMagic)
	}
	for {
		tag, partition, data, err := r.next()
		if err != nil || tag == tagEnd {
			return r.info, err
		}
		var f *frame
		if tag == tagRecord {
			at := &r.info.Heads[partition]
			if f, err = decodeFrame(data); err != nil || f.seq != at.Seq+1 || f.previous != at.Hash {
				return r.info, fmt.Errorf("%w: the chain of partition %d breaks at record %d", ErrBadBackup, partition, at.Seq+1)
			}
			*at, r.info.Epoch = f.checkpoint(), max(r.info.Epoch, f.epoch)
			r.info.Records++
		}
		if err := fn(partition, f, data); err != nil {
			return r.info, err
		}
	}
}

type backupReader struct {
	from io.Reader
	sum  hash.Hash
	info BackupInfo
}

func (r *backupReader) read(n int) ([]byte, error) {
	b := make([]byte, n)
	if _, err := io.ReadFull(r.from, b); err != nil {
		return nil, fmt.Errorf("%w: it is cut off after byte %d: %w", ErrBadBackup, r.info.Bytes, err)
	}
	r.info.Bytes += int64(n)
	return b, nil
}

func (r *backupReader) next() (tag byte, partition int, data []byte, err error) {
	header, err := r.read(backupHeaderBytes)
	if err != nil {
		return 0, 0, nil, err
	}
	tag, partition = header[0], int(binary.BigEndian.Uint16(header[1:]))
	size := binary.BigEndian.Uint32(header[3:])
	if size > MaxRecordBytes || partition > len(r.info.Heads) || partition >= MaxPartitions || !slices.Contains([]byte{tagKeys, tagRecord, tagEnd}, tag) {
		return 0, 0, nil, fmt.Errorf("%w: it is altered before byte %d", ErrBadBackup, r.info.Bytes)
	}
	if partition == len(r.info.Heads) {
		r.info.Heads = append(r.info.Heads, Checkpoint{})
	}

	var want []byte
	if tag == tagEnd {
		want = r.sum.Sum(nil)
	}
	if data, err = r.read(int(size)); err == nil && tag == tagEnd && string(data) != string(want) {
		err = fmt.Errorf("%w: its checksum does not match", ErrBadBackup)
	}
	return tag, partition, data, err
}

// Restore copies a backup into an account that holds no log, and opens it in a new epoch, so
// that positions and checkpoints from after the cut are never mistaken for new ones. If
// cfg.LedgerDir holds the log's ledger, the caller must then forget again what Unapplied lists.
func Restore(ctx context.Context, js jetstream.JetStream, cfg Config, from io.ReadSeeker) (*Log, error) {
	m := &master{path: cfg.MasterKeyFile}
	masters, err := m.load()
	if err != nil {
		return nil, err
	}
	kept, err := readLedgerMark(cfg.LedgerDir)
	if err != nil {
		return nil, err
	}

	// Nothing is written until all is known to be sound.
	info, err := readBackup(from, func(partition int, f *frame, data []byte) error {
		switch {
		case f == nil && len(data) > len(keyID{}) && !slices.ContainsFunc(masters, func(s secret) bool { return masterID(s) == keyID(data[1:]) }):
			return fmt.Errorf("%w: the backup was made under key %x, which %s does not hold", ErrMasterKey, keyID(data[1:]), m.path)
		case f != nil && f.kind == KindGenesis:
			return kept.check(f.body, cfg.LedgerDir)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	epoch := max(info.Epoch, kept.Epoch) + 1
	if epoch > maxEpoch {
		return nil, fmt.Errorf("a log can be restored at most %d times: export it, and import into a new one", maxEpoch)
	}
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	if err := copyBackup(ctx, js, cfg, from, info.Heads, epoch); err != nil {
		if errors.Is(err, ErrConflict) {
			return nil, errors.New("there is a log here already: restore into an empty folder or account")
		}
		return nil, fmt.Errorf("restore: %w", err)
	}
	return Open(ctx, js, cfg)
}

func copyBackup(ctx context.Context, js jetstream.JetStream, cfg Config, from io.Reader, heads []Checkpoint, epoch uint16) error {
	partitions := make([]*partition, len(heads))
	for n := range partitions {
		records, keys, err := partitionStreams(ctx, js, n, cfg.Replicas)
		if err != nil {
			return err
		}
		partitions[n] = blankPartition(uint16(n), records, keys, nil)
	}
	_, err := readBackup(from, func(n int, f *frame, data []byte) error {
		p := partitions[n]
		if f != nil {
			p.reach(f)
			return p.records.append(ctx, f.kind.topic(), f.seq, data)
		}
		p.keys.seen++
		return p.keys.stream.append(ctx, bundleTopic, p.keys.seen, data)
	})
	for n, p := range partitions {
		if p.epoch = epoch; err == nil {
			f := p.next(KindEpoch, heads[n])
			err = p.records.append(ctx, f.kind.topic(), f.seq, f.encode())
		}
	}
	return err
}
