package eventlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// Backup is a backup that has been read through and found sound, with its keys unwrapped. It is a Source.
type Backup struct {
	BackupInfo
	file    io.ReadSeeker
	genesis []byte
	keys    []map[keyID]*key // By partition.
	epochs  [][]epochStart
	// intents are its forgets, and committed those that a commit or another intent follows.
	intents, committed []ledgerFile
}

type epochStart struct {
	epoch uint16
	seq   uint64
}

// OpenBackup checks a backup, and that the master key opens it.
func OpenBackup(file io.ReadSeeker, masterKeyFile string) (*Backup, error) {
	m := &master{path: masterKeyFile}
	masters, err := m.load()
	if err != nil {
		return nil, err
	}
	b := &Backup{file: file}
	var bundles uint64
	var locked error
	b.BackupInfo, err = b.read(func(partition int, tag byte, f *frame, data []byte) error {
		if partition == len(b.keys) {
			b.keys = append(b.keys, map[keyID]*key{})
			b.epochs = append(b.epochs, nil)
			bundles = 0
		}
		if f != nil {
			b.note(f)
		}
		if tag != tagKeys {
			return nil
		}
		bundles++
		ring := keyring{stream: &stream{name: "the backup's keys"}, partition: uint16(partition), master: m}
		bundle, err := ring.unwrap(message{bundles, data}, masters)
		if errors.Is(err, ErrMasterKey) {
			err = fmt.Errorf("%w: the backup was made under key %x, which %s does not hold; name the key file of that time with --master-key",
				ErrMasterKey, bundle.master, m.path)
		}
		// If the backup is altered, its checksum will give the true cause.
		if locked == nil {
			locked = err
		}
		for _, k := range bundle.keys {
			b.keys[partition][k.id] = k
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, locked
}

func (b *Backup) read(fn func(partition int, tag byte, f *frame, data []byte) error) (BackupInfo, error) {
	_, err := b.file.Seek(0, io.SeekStart)
	if err != nil {
		return BackupInfo{}, err
	}
	return readBackup(b.file, fn)
}

func (b *Backup) note(f *frame) {
	starts := b.epochs[f.partition]
	if len(starts) == 0 || starts[len(starts)-1].epoch != f.epoch {
		b.epochs[f.partition] = append(starts, epochStart{f.epoch, f.seq})
	}
	if f.kind.topic() == forgetTopic && len(b.intents) > 0 {
		last := b.intents[len(b.intents)-1]
		if last.partition == f.partition && !slices.Contains(b.committed[max(len(b.committed)-1, 0):], last) {
			b.committed = append(b.committed, last)
		}
	}
	switch f.kind {
	case KindGenesis:
		b.genesis = f.body
	case KindGaps:
		b.genesis, _, _ = decodeGaps(f.body) // readBackup has checked it.
	case KindIntent:
		b.intents = append(b.intents, ledgerFile{f.partition, event.NewPosition(f.epoch, f.seq, 0)})
	}
}

// check makes sure that the backup, if there is one, is of this log.
func (b *Backup) check(genesis []byte) error {
	if b != nil && string(b.genesis) != string(genesis) {
		return errors.New("the backup is of another log")
	}
	return nil
}

// root is a partition's root key, or nil if there is no backup.
func (b *Backup) root(partition uint16) *key {
	if b == nil || int(partition) >= len(b.keys) {
		return nil
	}
	return b.keys[partition][keyID{}]
}

// Scan implements Source.
func (b *Backup) Scan(ctx context.Context, gaps []Gap, visit func(Entry) error) error {
	_, err := b.read(func(partition int, _ byte, f *frame, _ []byte) error {
		if f == nil {
			return nil
		}
		inGap := slices.ContainsFunc(gaps, func(g Gap) bool {
			return g.Partition == partition && g.Holds(event.NewPosition(f.epoch, f.seq, 0))
		})
		if f.kind != KindCarried && (f.kind != KindEvents || !inGap) {
			return ctx.Err()
		}
		return f.eachEntry(func(id keyID) *key { return b.keys[partition][id] }, visit)
	})
	return err
}

// Reach implements Source.
func (b *Backup) Reach(g Gap) uint64 {
	// What was restored before the backup lies at later positions: in the log still, or in a later gap.
	same := slices.IndexFunc(b.Gaps, func(own Gap) bool { return own.Found.Equal(g.Found) && own.Cause == g.Cause && own.First == g.First })
	if same >= 0 {
		return b.Gaps[same].RestoredTo
	}
	reach := b.Heads[g.Partition].Seq
	var epochAtFirst uint16
	for _, start := range b.epochs[g.Partition] {
		if start.seq <= g.First {
			epochAtFirst = start.epoch
		}
		if start.epoch > g.Epoch {
			reach = min(reach, start.seq-1)
		}
	}
	if epochAtFirst < g.detail.FirstEpoch {
		return 0 // Its records of those sequences are from before a restore or a loss, and so are not the lost ones.
	}
	for _, own := range b.Gaps {
		if own.Partition == g.Partition && own.Last >= g.First && own.LacksEvents() {
			reach = min(reach, max(own.First-1, own.RestoredTo))
		}
	}
	return reach
}
