package eventlog

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func (l *Log) open(ctx context.Context, js jetstream.JetStream) (err error) {
	if l.cfg.Repair && openElsewhere(js) {
		return errors.New("another process has the log open: stop every Weft process, and run weft repair again")
	}
	l.ledger, err = openLedger(l.cfg.LedgerDir)
	if err != nil {
		return err
	}
	heads, err := readHeads(l.cfg.HeadFile)
	if err != nil && !l.cfg.Inspect {
		l.cfg.Logger.Warn("the file of heads is damaged; it is written again from the log", "error", err)
	}
	err = l.findGenesis(ctx, js, len(heads))
	if err != nil {
		return err
	}
	err = errors.Join(l.ledger.mark.check(l.genesis, l.cfg.LedgerDir), l.cfg.Backup.check(l.genesis))
	if err != nil {
		return err
	}

	heads = append(heads, make([]Checkpoint, MaxPartitions)...)
	for n := 0; n < int(binary.BigEndian.Uint16(l.genesis)); n++ {
		p, err := l.newPartition(ctx, js, n)
		if err != nil {
			return err
		}
		l.partitions = append(l.partitions, p)
		err = l.openPartition(ctx, p, heads[n])
		if err != nil {
			return err
		}
	}
	if l.cfg.Inspect {
		return nil
	}
	if l.cfg.exclusive() {
		err = l.recordLosses(ctx, heads)
	} else {
		err = l.checkShared(ctx, heads)
	}
	if err != nil {
		return err
	}
	err = l.resume(ctx)
	for _, p := range l.partitions {
		if err == nil && l.cfg.Dir != "" {
			err = p.startKeyCopy(ctx)
		}
	}
	return err
}

// openElsewhere reports whether any process is listening for appends. A listener does not answer, but
// NATS says at once if there is none.
func openElsewhere(js jetstream.JetStream) bool {
	_, err := js.Conn().Request(appendsSubject(0), nil, time.Second)
	return !errors.Is(err, nats.ErrNoResponders)
}

// resume learns where each partition stands, and brings the ledger up to date.
func (l *Log) resume(ctx context.Context) error {
	for _, p := range l.partitions {
		err := p.resume(ctx)
		if err != nil {
			return err
		}
		l.epoch = max(l.epoch, p.epoch)
	}
	return l.syncLedger(ctx)
}

// checkShared refuses a log that has lost its end, since appending would give old positions to
// new events. Other processes may be running, so it cannot record the loss itself.
func (l *Log) checkShared(ctx context.Context, heads []Checkpoint) error {
	for n, p := range l.partitions {
		err := p.reaches(ctx, heads[n])
		if err != nil {
			return err
		}
		err = p.checkCount(ctx)
		if errors.Is(err, ErrDamaged) {
			l.cfg.Logger.Warn(WithAdvice(err).Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

func validGenesis(body []byte) bool {
	if len(body) != 2+logIDBytes {
		return false
	}
	partitions := binary.BigEndian.Uint16(body)
	return partitions >= 1 && partitions <= MaxPartitions
}

// findGenesis learns which log this is from the first partition that says so, or else from the
// ledger. If there is no log, it makes a new genesis.
func (l *Log) findGenesis(ctx context.Context, js jetstream.JetStream, keptHeads int) error {
	used := 0
	for n := 0; n < max(2, keptHeads, used+1) && n < MaxPartitions; n++ {
		p, err := existingPartition(ctx, js, n, l.cfg.Replicas)
		if err != nil {
			return err
		}
		if p == nil {
			continue
		}
		used = n + 1
		l.genesis, err = p.load(ctx)
		if l.genesis != nil || ignoreDamage(err) != nil {
			return err
		}
	}
	partitions := l.cfg.Partitions
	// Only heads and a mark that were read before the search for streams count. Newer ones may be those of
	// another process that is creating the log just now.
	if used == 0 && (keptHeads > 0 || l.ledger.mark.Log != "") {
		err := l.cfg.CheckUnused()
		if err != nil {
			return err
		}
	}
	if keptHeads > 0 {
		partitions = max(keptHeads, used)
	}
	l.genesis, _ = hex.DecodeString(l.ledger.mark.Log) // What is not hexadecimal is not valid either.
	if !validGenesis(l.genesis) {
		l.genesis = append(binary.BigEndian.AppendUint16(nil, uint16(max(partitions, used))), random(logIDBytes)...)
	}
	return nil
}

// existingPartition returns one that can only read records, or nil if it has no stream.
func existingPartition(ctx context.Context, js jetstream.JetStream, n, replicas int) (*partition, error) {
	asking, cancel := context.WithTimeout(ctx, 2*clusterTimeout)
	defer cancel()
	for _, name := range []string{recordStream(n), keyStream(n)} {
		_, err := js.Stream(asking, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("open stream %s: %w", name, err)
		}
		records, keys, err := partitionStreams(ctx, js, n, replicas)
		return blankPartition(uint16(n), records, keys, nil), err
	}
	return nil, nil
}

// CheckUnused is for a place that has no log. It fails if the heads or the ledger show that there
// was one, since an empty log must not quietly take the place of one on a disk that is not mounted.
func (c Config) CheckUnused() error {
	var traces []string
	_, err := os.Stat(c.HeadFile)
	if err == nil {
		traces = append(traces, c.HeadFile)
	}
	_, err = os.Stat(filepath.Join(c.LedgerDir, ledgerMarkFile))
	if err == nil && c.LedgerDir != "" {
		traces = append(traces, c.LedgerDir)
	}
	if len(traces) == 0 {
		return nil
	}
	return fmt.Errorf("%w: put it back, or run weft restore with a backup; to begin an empty log, move aside %s", ErrNoLog, strings.Join(traces, " and "))
}

// load reads the gaps, and returns the partition's genesis. That is nil if it has no records.
func (p *partition) load(ctx context.Context) ([]byte, error) {
	head, err := p.records.head(ctx)
	if err != nil || head == 0 {
		return nil, err
	}
	stated, gaps, err := p.readGaps(ctx)
	if err != nil || stated != nil {
		p.gaps.Store(newGapSet(gaps))
		return stated, err
	}
	first, err := p.frameAt(ctx, 1)
	if err != nil {
		return nil, err
	}
	if first.kind != KindGenesis || !validGenesis(first.body) {
		return nil, p.damaged(1, "it is not a genesis record")
	}
	return first.body, nil
}

// openPartition finds the root key and the gaps, and begins a partition that is new.
func (l *Log) openPartition(ctx context.Context, p *partition, kept Checkpoint) error {
	head, err := p.records.head(ctx)
	if err != nil {
		return err
	}
	isNew := head == 0 && kept.Seq == 0 && !l.cfg.Inspect
	if l.cfg.Dir != "" && !l.cfg.Inspect {
		err := l.restoreKeys(ctx, p)
		if err != nil {
			return err
		}
	}
	p.root, err = p.keys.root(ctx, isNew)
	if errors.Is(err, ErrMissingKey) && l.cfg.exclusive() {
		p.root, err = l.replaceRoot(ctx, p, err)
	}
	if err != nil {
		return err
	}
	if isNew {
		first := p.next(KindGenesis, Checkpoint{})
		first.body = l.genesis
		err := p.write(ctx, first, nil)
		if err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}

	stated, err := p.load(ctx)
	switch {
	case errors.Is(err, ErrDamaged) && (l.cfg.exclusive() || l.cfg.Inspect):
		p.suspect = true
	case err != nil:
		return err
	case stated != nil && p.number == 0:
		l.genesis = stated // Another process may have created the log first.
	case stated != nil && string(stated) != string(l.genesis):
		return fmt.Errorf("%w: partition %d belongs to another log than the first; put the right files back, or run weft restore with a backup",
			ErrNoLog, p.number)
	}
	return nil
}
