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
	"slices"
)

// A backup is this line, then messages (a tag, a partition, a length and the bytes), then a
// message that holds the SHA-256 of all before its bytes.
const (
	backupMagic = "weft backup 1\n"
	// gapsMagic begins the backup of a log that has gaps.
	gapsMagic = "weft backup 2\n"
)

const (
	tagKeys   = 'k'
	tagRecord = 'r'
	tagLost   = 'l' // It stands for a record that a gap names, and is empty.
	tagEnd    = 'e'

	backupHeaderBytes = 7
	// lostTopic is that of the empty messages by which a restore keeps lost records' sequences.
	lostTopic = "lost"
	// maxEpoch is the most restores and losses that a position can count.
	maxEpoch = 1<<10 - 1
)

// ErrBadBackup means that a backup is cut off, altered, or no backup at all.
var ErrBadBackup = errors.New("not a sound backup")

// Backup writes a cut of the log with the keys that match it, still wrapped by the master key,
// which it leaves out. Writers carry on meanwhile. Every record is checked as it is copied.
func (l *Log) Backup(ctx context.Context, to io.Writer) error {
	files, err := l.cfg.VerifyFiles()
	if err != nil {
		return err
	}
	if !files.OK() {
		return fmt.Errorf("%w: %s", ErrDamaged, files.Problems[0])
	}
	magic := backupMagic
	if len(l.AllGaps()) > 0 {
		magic = gapsMagic
	}
	sum := sha256.New()
	buffer := bufio.NewWriterSize(to, 1<<20)
	w := io.MultiWriter(buffer, sum)
	write := func(tag byte, partition uint16, size int, data []byte) error {
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16([]byte{tag}, partition), uint32(size))
		_, err := w.Write(append(header, data...))
		return err
	}
	if _, err := io.WriteString(w, magic); err != nil {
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
	for keys := range slices.Chunk(cut.keys.all(), maxBundleKeys) {
		seq++
		data, err := cut.keys.wrap(keys, seq)
		if err == nil {
			err = write(tagKeys, data)
		}
		if err != nil {
			return err
		}
	}
	written := uint64(0)
	return cut.frames(ctx, Checkpoint{}, head, func(f *frame) error {
		for written++; written < f.seq; written++ {
			if err := write(tagLost, nil); err != nil {
				return err
			}
		}
		if f.kind == KindEvents {
			if _, err := cut.entries(ctx, f, cut.forgets.Load(), ""); err != nil {
				return err
			}
		}
		return write(tagRecord, f.encode())
	})
}

// cut takes a consistent snapshot: a head, with the keys and forgets as they were at that record.
func (p *partition) cut(ctx context.Context) (*partition, uint64, error) {
	for {
		head, err := p.records.head(ctx)
		if err != nil {
			return nil, 0, err
		}
		cut := p.clone()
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
	// Gaps are what that log had lost.
	Gaps []Gap `json:"gaps,omitempty"`
}

// CheckBackup reads a backup through, and checks its chains and checksum. It needs no key.
func CheckBackup(from io.Reader) (BackupInfo, error) {
	return readBackup(from, func(int, byte, *frame, []byte) error { return nil })
}

// readBackup calls fn for each message. The frame is nil unless the message is a record.
func readBackup(from io.Reader, fn func(partition int, tag byte, f *frame, data []byte) error) (BackupInfo, error) {
	r := backupReader{sum: sha256.New()}
	r.from = io.TeeReader(bufio.NewReaderSize(from, 1<<20), r.sum)
	if magic, err := r.read(len(backupMagic)); err != nil || string(magic) != backupMagic && string(magic) != gapsMagic {
		return r.info, fmt.Errorf("%w: it does not start with %q", ErrBadBackup, backupMagic)
	}
	for {
		tag, partition, data, err := r.next()
		if err != nil || tag == tagEnd {
			return r.info, err
		}
		var f *frame
		switch tag {
		case tagLost:
			r.info.Heads[partition] = Checkpoint{Seq: r.info.Heads[partition].Seq + 1}
		case tagRecord:
			f, err = r.link(partition, data)
		}
		if err == nil {
			err = fn(partition, tag, f, data)
		}
		if err != nil {
			return r.info, err
		}
	}
}

type backupReader struct {
	from io.Reader
	sum  hash.Hash
	info BackupInfo
}

// link decodes a partition's next record. After a lost one, the hash that it must chain to is unknown.
func (r *backupReader) link(partition int, data []byte) (*frame, error) {
	at := r.info.Heads[partition]
	afterLoss := at.Seq > 0 && at.Hash == [32]byte{}
	f, err := decodeFrame(data)
	if err != nil || int(f.partition) != partition || f.seq != at.Seq+1 || f.previous != at.Hash && !afterLoss {
		return nil, fmt.Errorf("%w: the chain of partition %d breaks at record %d", ErrBadBackup, partition, at.Seq+1)
	}
	r.info.Heads[partition] = f.checkpoint()
	r.info.Epoch = max(r.info.Epoch, f.epoch)
	r.info.Records++
	if f.kind != KindGaps {
		return f, nil
	}
	_, gaps, err := decodeGaps(f.body)
	if err != nil {
		return nil, fmt.Errorf("%w: partition %d, record %d: %w", ErrBadBackup, partition, f.seq, err)
	}
	others := slices.DeleteFunc(r.info.Gaps, func(g Gap) bool { return g.Partition == partition })
	r.info.Gaps = append(others, gaps...)
	return f, nil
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
	if size > MaxRecordBytes || partition > len(r.info.Heads) || partition >= MaxPartitions || !slices.Contains([]byte{tagKeys, tagRecord, tagLost, tagEnd}, tag) {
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
