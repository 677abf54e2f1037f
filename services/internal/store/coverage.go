package store

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/weftlog/weft/services/internal/eventlog"
)

// Coverage is how far a service has come in one partition, household by household. One that is slow
// holds back the checkpoint, and not the others. A Coverage is never changed once it is made.
type Coverage struct {
	// Checkpoint is the record up to which every household is done.
	Checkpoint eventlog.Checkpoint
	// Read is the record up to which every household is done, except those in Behind.
	Read eventlog.Checkpoint
	// Behind has the record up to which each of those is done.
	Behind map[string]uint64
}

// Of is the record up to which a household is done.
func (c Coverage) Of(household string) uint64 {
	seq, behind := c.Behind[household]
	if !behind {
		seq = c.Read.Seq
	}
	return max(seq, c.Checkpoint.Seq)
}

// Union covers all that either does.
func (c Coverage) Union(other Coverage) Coverage {
	u := Coverage{Checkpoint: laterRecord(c.Checkpoint, other.Checkpoint)}
	u.Read = laterRecord(u.Checkpoint, laterRecord(c.Read, other.Read))
	for _, behind := range []map[string]uint64{c.Behind, other.Behind} {
		for household := range behind {
			seq := max(c.Of(household), other.Of(household))
			if seq >= u.Read.Seq {
				continue
			}
			if u.Behind == nil {
				u.Behind = map[string]uint64{}
			}
			u.Behind[household] = seq
		}
	}
	return u
}

// Equal reports whether two are the same.
func (c Coverage) Equal(other Coverage) bool {
	return c.Checkpoint == other.Checkpoint && c.Read == other.Read && maps.Equal(c.Behind, other.Behind)
}

func laterRecord(a, b eventlog.Checkpoint) eventlog.Checkpoint {
	if b.Seq > a.Seq {
		return b
	}
	return a
}

// aheadSuffix names a second row beside a service's checkpoint, whose seq is that of Read and whose
// hash column holds an aheadRow. A release that knows only checkpoints never reads it. Once the
// checkpoint has passed it, it says nothing, so it need not be removed.
const aheadSuffix = ".ahead"

type aheadRow struct {
	Hash   []byte            `json:"hash"`
	Behind map[string]uint64 `json:"behind"`
}

// Coverage reads how far a service has written, by partition.
func (s *Store) Coverage(ctx context.Context, service string) (map[int]Coverage, error) {
	all := map[int]Coverage{}
	var (
		name, hash string
		partition  uint16
		seq        uint64
	)
	query := "SELECT service, partition, seq, hash FROM weft_store.checkpoints FINAL WHERE has(" +
		texts([]string{service, service + aheadSuffix}) + ", service)"
	err := s.each(ctx, query, []any{&name, &partition, &seq, &hash}, func() error {
		part, ok := decodeCoverage(name != service, seq, hash)
		if !ok {
			return fmt.Errorf("the checkpoint of %s in partition %d is damaged: run weft replay", service, partition)
		}
		all[int(partition)] = all[int(partition)].Union(part)
		return nil
	})
	return all, err
}

func decodeCoverage(ahead bool, seq uint64, column string) (c Coverage, ok bool) {
	var row aheadRow
	var err error
	record := &c.Checkpoint
	if ahead {
		record = &c.Read
		err = json.Unmarshal([]byte(column), &row)
	} else {
		row.Hash, err = hex.DecodeString(column)
	}
	record.Seq = seq
	copied := copy(record.Hash[:], row.Hash)
	c.Behind = row.Behind
	return c, err == nil && copied == len(record.Hash)
}

// SaveCoverage moves a service forward, in one atomic write. Of two checkpoints the higher wins, and
// so does the higher Read with its Behind.
func (s *Store) SaveCoverage(ctx context.Context, service string, all map[int]Coverage) error {
	var (
		services, hashes []string
		partitions       []uint16
		seqs             []uint64
	)
	add := func(name string, partition int, seq uint64, hash string) {
		services = append(services, name)
		partitions = append(partitions, uint16(partition))
		seqs = append(seqs, seq)
		hashes = append(hashes, hash)
	}
	for partition, c := range all {
		add(service, partition, c.Checkpoint.Seq, hex.EncodeToString(c.Checkpoint.Hash[:]))
		if c.Read.Seq <= c.Checkpoint.Seq {
			continue
		}
		raw, err := json.Marshal(aheadRow{c.Read.Hash[:], c.Behind})
		if err != nil {
			return err
		}
		add(service+aheadSuffix, partition, c.Read.Seq, string(raw))
	}
	return s.insertCheckpoints(ctx, services, partitions, seqs, hashes)
}
