package eventlog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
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

// The head file has a line for each partition, and then a checksum in the form of a checkpoint of
// sequence zero. The first release wrote none, and ignores it.

func encodeHeads(heads []Checkpoint) string {
	var text strings.Builder
	for _, head := range heads {
		text.WriteString(head.String() + "\n")
	}
	sum := Checkpoint{Hash: sha256.Sum256([]byte(text.String()))}
	return text.String() + sum.String() + "\n"
}

// readHeads returns none if there is no file.
func readHeads(path string) ([]Checkpoint, error) {
	text, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := strings.Fields(string(text))
	heads := make([]Checkpoint, len(lines))
	for i, line := range lines {
		if err := heads[i].UnmarshalText([]byte(line)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	last := len(heads) - 1
	if last < 0 || heads[last].Seq != 0 {
		return heads, nil
	}
	if encodeHeads(heads[:last]) != string(text) {
		return nil, fmt.Errorf("%s: its checksum does not match", path)
	}
	return heads[:last], nil
}

// Acknowledged gives the record that each stream is known to have reached, for the broker's check of its files.
func (c Config) Acknowledged() map[string]uint64 {
	heads, _ := readHeads(c.HeadFile) // Open reports a damaged file.
	reached := map[string]uint64{}
	for n, head := range heads {
		reached[recordStream(n)] = head.Seq
	}
	return reached
}

// reaches checks the partition against a head that was kept elsewhere, unless a gap accounts for it.
func (p *partition) reaches(ctx context.Context, kept Checkpoint) error {
	gaps := p.gaps.Load()
	if gaps.lost(kept.Seq) || slices.ContainsFunc(gaps.list, func(g Gap) bool { return g.detail.Head == kept }) {
		return nil
	}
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
		heads := make([]Checkpoint, len(l.partitions))
		for n, p := range l.partitions {
			p.mu.Lock()
			heads[n] = p.latest
			p.mu.Unlock()
		}
		text := encodeHeads(heads)
		if text == saved {
			continue
		}
		err := disk.WriteFile(l.cfg.HeadFile, []byte(text))
		if err == nil {
			saved = text
		} else if !failing {
			l.cfg.Logger.Warn("cannot save the log's heads", "error", err)
		}
		failing = err != nil
	}
}
