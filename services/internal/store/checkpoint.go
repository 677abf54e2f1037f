package store

import (
	"context"
	"encoding/hex"
	"fmt"

	"github.com/weftlog/weft/services/internal/eventlog"
)

// Checkpoints reads how far a service has written, by partition.
func (s *Store) Checkpoints(ctx context.Context, service string) (map[int]eventlog.Checkpoint, error) {
	checkpoints := map[int]eventlog.Checkpoint{}
	var (
		partition uint16
		seq       uint64
		hash      string
	)
	query := "SELECT partition, seq, hash FROM weft_store.checkpoints FINAL WHERE service = " + text(service)
	err := s.each(ctx, query, []any{&partition, &seq, &hash}, func() error {
		c := eventlog.Checkpoint{Seq: seq}
		if raw, err := hex.DecodeString(hash); err != nil || copy(c.Hash[:], raw) != len(c.Hash) {
			return fmt.Errorf("the checkpoint of %s in partition %d is damaged: run weft replay", service, partition)
		}
		checkpoints[int(partition)] = c
		return nil
	})
	return checkpoints, err
}

// SaveCheckpoints moves a service's checkpoints forward. An older one, from a stalled worker, loses.
func (s *Store) SaveCheckpoints(ctx context.Context, service string, checkpoints map[int]eventlog.Checkpoint) error {
	var (
		services, hashes []string
		partitions       []uint16
		seqs             []uint64
	)
	for partition, c := range checkpoints {
		services = append(services, service)
		partitions = append(partitions, uint16(partition))
		seqs = append(seqs, c.Seq)
		hashes = append(hashes, hex.EncodeToString(c.Hash[:]))
	}
	return s.insertCheckpoints(ctx, services, partitions, seqs, hashes)
}

func (s *Store) insertCheckpoints(ctx context.Context, services []string, partitions []uint16, seqs []uint64, hashes []string) error {
	return s.insert(ctx, "checkpoints",
		columnFrom("service", services), columnFrom("partition", partitions), columnFrom("seq", seqs), columnFrom("hash", hashes))
}

// Table is a table that a service fills.
type Table string

// The tables. That of outputs is named "items" in the released schema.
const (
	EvidenceTable  Table = "evidence"
	ForgottenTable Table = "forgotten"
	OutputsTable   Table = "items"
)

// DropCheckpoints makes services start again from the beginning of the log.
func (s *Store) DropCheckpoints(ctx context.Context, services ...string) error {
	names := append(mapped(services, func(service *string) string { return *service + aheadSuffix }), services...)
	return s.conn.Exec(ctx, "ALTER TABLE weft_store.checkpoints DELETE WHERE has("+texts(names)+", service) SETTINGS mutations_sync = 2")
}

// Reset empties a table. The checkpoints go first, so that none outlives the rows that it covers.
func (s *Store) Reset(ctx context.Context, table Table, services ...string) error {
	err := s.DropCheckpoints(ctx, services...)
	if err == nil {
		err = s.conn.Exec(ctx, "TRUNCATE TABLE weft_store."+string(table)+" SYNC")
	}
	if err != nil {
		return fmt.Errorf("empty %s: %w", table, err)
	}
	return nil
}
