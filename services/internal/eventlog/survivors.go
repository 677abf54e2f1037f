package eventlog

import (
	"context"
	"fmt"
)

// Survivors reads the carried records: events that a forget kept, and sealed again under new keys.
// They are all that is left of a day's
// events once a forget has destroyed their key, and readers find them only through its commit.
func (l *Log) Survivors() Source { return carriedSource{l} }

type carriedSource struct{ log *Log }

func (carriedSource) Reach(Gap) uint64 { return 0 }

func (s carriedSource) Scan(ctx context.Context, _ []Gap, visit func(Entry) error) error {
	for _, p := range s.log.partitions {
		if len(p.gaps.Load().list) == 0 {
			continue
		}
		head, err := p.records.headOf(ctx, KindCarried.topic())
		if err != nil {
			return err
		}
		err = p.records.scan(ctx, KindCarried.topic(), 0, head, func(m message) error {
			if p.gaps.Load().lost(m.seq) {
				return nil
			}
			f, err := p.decode(m)
			if err != nil {
				return err
			}
			return f.eachEntry(p.keys.get, visit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachEntry opens those sections of an events or carried record for which there is a key. A carried
// event gets the epoch zero, since the record does not say in which one it arrived.
func (f *frame) eachEntry(keyOf func(keyID) *key, visit func(Entry) error) error {
	sections, err := f.sections()
	if err != nil {
		return err
	}
	for _, s := range sections {
		k := keyOf(s.key)
		if k == nil {
			continue
		}
		origin := f
		if f.kind == KindCarried {
			origin = &frame{partition: f.partition, seq: s.origin}
		}
		entries, err := s.open(nil, k, origin)
		if err != nil {
			return fmt.Errorf("partition %d, record %d: %w", f.partition, f.seq, err)
		}
		for _, entry := range entries {
			err := visit(entry)
			if err != nil {
				return err
			}
		}
	}
	return nil
}
