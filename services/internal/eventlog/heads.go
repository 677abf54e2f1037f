package eventlog

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/disk"
)

// headInterval is how far the head file may lag behind the log after a crash.
const headInterval = time.Second

// String writes a checkpoint as SEQUENCE:HASH.
func (c Checkpoint) String() string { return fmt.Sprintf("%d:%x", c.Seq, c.Hash) }

// MarshalText implements encoding.TextMarshaler.
func (c Checkpoint) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Checkpoint) UnmarshalText(text []byte) error {
	number, digits, _ := strings.Cut(string(text), ":")
	seq, err := strconv.ParseUint(number, 10, 64)
	hash, hashErr := hex.DecodeString(digits)
	if err != nil || hashErr != nil || len(hash) != len(c.Hash) {
		return fmt.Errorf("%q is not a checkpoint: want a sequence, a colon and 64 hexadecimal digits", text)
	}
	*c = Checkpoint{seq, [32]byte(hash)}
	return nil
}

// keptHeads reads the head file, which has a line for each partition.
func (l *Log) keptHeads() ([]Checkpoint, error) {
	text, err := os.ReadFile(l.cfg.HeadFile)
	if l.cfg.HeadFile == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Fields(string(text))
	heads := make([]Checkpoint, len(lines))
	for i, line := range lines {
		if err := heads[i].UnmarshalText([]byte(line)); err != nil {
			return nil, fmt.Errorf("%s: %w", l.cfg.HeadFile, err)
		}
	}
	return heads, nil
}

// checkHeads refuses a log that has lost its end: appending would give old positions to new events.
func (l *Log) checkHeads(ctx context.Context) error {
	heads, err := l.keptHeads()
	if err != nil {
		return err
	}
	for n, kept := range heads[:min(len(heads), len(l.partitions))] {
		if err := l.partitions[n].reaches(ctx, kept); err != nil {
			return fmt.Errorf("%w (restore a backup or, to accept the loss, remove %s)", err, l.cfg.HeadFile)
		}
	}
	return nil
}

// reaches checks the partition against a head that was kept elsewhere.
func (p *partition) reaches(ctx context.Context, kept Checkpoint) error {
	head, err := p.records.head(ctx)
	if err != nil {
		return err
	}
	if head < kept.Seq {
		return p.damaged(head+1, fmt.Sprintf("it is missing: the log once reached record %d", kept.Seq))
	}
	if err = p.holds(ctx, kept, head); errors.Is(err, ErrForeignCheckpoint) {
		return p.damaged(kept.Seq, "it is not the record that was once the head")
	}
	return err
}

func (l *Log) keepHeads(ctx context.Context) {
	tick := time.NewTicker(headInterval)
	defer tick.Stop()
	saved, failing := "", false
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-tick.C:
		}
		var text strings.Builder
		for _, p := range l.partitions {
			p.mu.Lock()
			text.WriteString(p.latest.String() + "\n")
			p.mu.Unlock()
		}
		if text.String() == saved {
			continue
		}
		err := disk.WriteFile(l.cfg.HeadFile, []byte(text.String()))
		if err == nil {
			saved = text.String()
		} else if !failing {
			l.cfg.Logger.Warn("cannot save the log's heads", "error", err)
		}
		failing = err != nil
	}
}
