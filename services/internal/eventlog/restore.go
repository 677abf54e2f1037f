package eventlog

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/nats-io/nats.go/jetstream"
)

// Restore copies a backup into an account that holds no log, and opens it in a new epoch, so
// that positions and checkpoints from after the cut are never mistaken for new ones. The caller
// must then forget again what Unapplied lists. Unless withoutLedger is set, cfg.LedgerDir must hold
// every forget that came after the backup.
func Restore(ctx context.Context, js jetstream.JetStream, cfg Config, from io.ReadSeeker, withoutLedger bool) (*Log, error) {
	// Nothing is written until all is known to be sound.
	backup, err := OpenBackup(from, cfg.MasterKeyFile)
	if err != nil {
		return nil, err
	}
	ledger, err := openLedger(cfg.LedgerDir)
	if err == nil {
		err = ledger.mark.check(backup.genesis, cfg.LedgerDir)
	}
	if err == nil && !withoutLedger {
		err = ledger.checkComplete(backup)
	}
	if err != nil {
		return nil, err
	}
	epoch := max(backup.Epoch, ledger.mark.Epoch) + 1
	if epoch > maxEpoch {
		return nil, fmt.Errorf("a log can be restored at most %d times: export it, and import into a new one", maxEpoch)
	}
	err = backup.copyTo(ctx, js, cfg.Replicas, epoch)
	if errors.Is(err, ErrConflict) {
		return nil, errors.New("there is a log here already: restore into an empty folder or account")
	}
	if err != nil {
		return nil, fmt.Errorf("restore: %w", err)
	}
	return Open(ctx, js, cfg)
}

func (b *Backup) copyTo(ctx context.Context, js jetstream.JetStream, replicas int, epoch uint16) error {
	partitions := make([]*partition, len(b.Heads))
	for n := range partitions {
		records, keys, err := partitionStreams(ctx, js, n, replicas)
		if err != nil {
			return err
		}
		partitions[n] = blankPartition(uint16(n), records, keys, nil)
	}
	written := make([]uint64, len(partitions))
	_, err := b.read(func(n int, tag byte, f *frame, data []byte) error {
		p := partitions[n]
		if tag == tagKeys {
			p.keys.seen++
			return p.keys.stream.append(ctx, bundleTopic, p.keys.seen, data)
		}
		written[n]++
		if tag == tagLost {
			return p.records.append(ctx, lostTopic, written[n], nil)
		}
		p.advanceTo(f)
		return p.records.append(ctx, f.kind.topic(), f.seq, data)
	})
	for n, p := range partitions {
		if err != nil {
			break
		}
		p.epoch = epoch
		f := p.next(KindEpoch, b.Heads[n])
		err = p.records.append(ctx, f.kind.topic(), f.seq, f.encode())
	}
	return err
}
