package eventlog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// recoveryBytes bounds the events that Recover holds at once. It reads the log once for each such batch.
	recoveryBytes = 128 << 20
	// recoveredRecordBytes bounds a record of restored events.
	recoveredRecordBytes = 1 << 20
)

// Source is a place that may still have events which the log has lost.
type Source interface {
	// Scan calls visit for at least those of its events that the gaps hold, each with the position that it had.
	Scan(ctx context.Context, gaps []Gap, visit func(Entry) error) error
	// Reach is the last record of a gap up to which the source has every event, or less than its first.
	Reach(Gap) uint64
}

// Recovery says what became of the lost events that a source had, by household.
type Recovery struct {
	Restored map[string]int `json:"restored"`
	// Forgotten ones stay out, because the ledger names them.
	Forgotten map[string]int `json:"forgotten"`
	// HeldBack ones stay out, because a forget may have been meant to take them.
	HeldBack map[string]int `json:"held_back"`
	// Superseded ones are retention rules that stay out, because the rules that arrived last are in force.
	Superseded map[string]int `json:"superseded"`
}

// Recover appends again, as late events, those of a source that the log has lost. One that was sent
// again meanwhile, or has been forgotten, is left out, so it is safe to interrupt and to repeat.
// No other process may be using the log.
//
// A forget cannot search what is lost, and its selector is not kept. So with holdBack, a household
// that has forgotten anything since a loss gets none of that loss's events back.
func (l *Log) Recover(ctx context.Context, from Source, holdBack bool) (Recovery, error) {
	r := recovery{
		Recovery: Recovery{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}},
		log:      l, holdBack: holdBack, heldBack: map[*Gap]bool{},
	}
	for _, p := range l.partitions {
		r.gaps = append(r.gaps, slices.Clone(p.gaps.Load().list))
	}
	all := slices.Concat(r.gaps...)
	if len(all) == 0 {
		return r.Recovery, nil
	}
	err := from.Scan(ctx, all, func(entry Entry) error { return r.add(ctx, entry) })
	if err == nil {
		err = r.flush(ctx)
	}
	if err != nil {
		return r.Recovery, err
	}
	return r.Recovery, r.record(ctx, from)
}

type recovery struct {
	Recovery
	log      *Log
	holdBack bool
	gaps     [][]Gap // By partition.
	heldBack map[*Gap]bool

	waiting map[*partition][]*candidate
	bytes   int
}

// candidate is an event of a source that lay in a gap.
type candidate struct {
	Entry
	gap      *Gap
	identity Identity
	lineage  Lineage
	isRules  bool
}

func (r *recovery) add(ctx context.Context, entry Entry) error {
	n := r.log.PartitionOf(entry.Household)
	i := slices.IndexFunc(r.gaps[n], func(g Gap) bool { return g.Holds(entry.Position) })
	if i < 0 {
		return nil
	}
	e, err := event.Decode(entry.JSON)
	if err != nil {
		return fmt.Errorf("decode the event that was at %s: %w", entry.Position, err)
	}
	hasher := r.log.Hasher(entry.Household)
	c := &candidate{Entry: entry, gap: &r.gaps[n][i], lineage: hasher.Lineage(&e), isRules: e.Type == event.TypeRetentionChosen}
	c.Day = DayOf(e.Time)
	c.identity, _ = hasher.Event(e.Ref())
	if r.waiting == nil {
		r.waiting = map[*partition][]*candidate{}
	}
	p := r.log.partitions[n]
	r.waiting[p] = append(r.waiting[p], c)
	r.bytes += len(entry.JSON) + EntryOverhead
	if r.bytes < recoveryBytes {
		return nil
	}
	return r.flush(ctx)
}

func (r *recovery) flush(ctx context.Context) error {
	for p, candidates := range r.waiting {
		slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.Position, b.Position) })
		err := r.restore(ctx, p, candidates)
		if err != nil {
			return err
		}
	}
	r.waiting, r.bytes = nil, 0
	return nil
}

// inLog is what the log and the ledger say of the identities that matter to some candidates.
type inLog struct {
	present, forgotten map[Identity]bool
	// rules gives the position of each household's last retention rules.
	rules map[string]event.Position
	head  Checkpoint
}

func (r *recovery) restore(ctx context.Context, p *partition, candidates []*candidate) error {
	known, err := r.lookUp(ctx, p, candidates)
	if err != nil {
		return err
	}
	var dependents Dependents
	for n, c := range candidates {
		dependents.Add(n, c.identity, c.lineage)
	}
	for _, n := range dependents.Cover(slices.Collect(maps.Keys(known.forgotten))) {
		known.forgotten[candidates[n].identity] = true
	}

	var entries []Entry
	for _, c := range candidates {
		switch {
		case known.present[c.identity]:
		case known.forgotten[c.identity]:
			r.Forgotten[c.Household]++
		case c.isRules && c.precedes(known.rules[c.Household]):
			r.Superseded[c.Household]++
		case r.holdBack && p.mayHaveForgotten(c.Household, *c.gap):
			r.heldBack[c.gap] = true
			r.HeldBack[c.Household]++
		default:
			known.present[c.identity] = true
			entries = append(entries, c.Entry)
			c.gap.Restored++
			r.Restored[c.Household]++
		}
	}
	for head := known.head; len(entries) > 0; {
		n := fitRecord(entries)
		record, err := r.log.Append(ctx, int(p.number), head, entries[:n:n])
		if err != nil {
			return fmt.Errorf("append restored events: %w", err)
		}
		head, entries = record.Checkpoint(), entries[n:]
	}
	return nil
}

// precedes reports whether the candidate arrived before a position of the log. It does not rely on
// its own epoch, which a carried event lacks.
func (c *candidate) precedes(p event.Position) bool {
	return p.Epoch() > c.gap.Epoch || event.NewPosition(p.Epoch(), c.Position.Seq(), c.Position.Index()) < p
}

// fitRecord is how many of the entries go in the next record.
func fitRecord(entries []Entry) int {
	bytes := 0
	for i, entry := range entries {
		bytes += len(entry.JSON) + EntryOverhead
		if bytes >= recoveredRecordBytes {
			return i + 1
		}
	}
	return len(entries)
}

// lookUp reads the whole partition, and the ledger.
func (r *recovery) lookUp(ctx context.Context, p *partition, candidates []*candidate) (inLog, error) {
	known := inLog{present: map[Identity]bool{}, forgotten: map[Identity]bool{}, rules: map[string]event.Position{}}
	matters, households := map[Identity]bool{}, map[string]bool{}
	for _, c := range candidates {
		households[c.Household] = true
		for _, id := range append(c.lineage.All(), c.identity) {
			matters[id] = true
		}
	}
	note := func(in map[Identity]bool, ids ...Identity) {
		for _, id := range ids {
			if matters[id] {
				in[id] = true
			}
		}
	}
	unapplied, err := r.log.unapplied(ctx)
	if err != nil {
		return known, err
	}
	for _, forget := range unapplied {
		note(known.forgotten, forget.Ledger...)
	}
	err = r.log.Read(ctx, int(p.number), Checkpoint{}, func(record *Record) error {
		known.head = record.Checkpoint()
		if record.Forget != nil {
			note(known.forgotten, record.Forget.Ledger...)
		}
		for _, entry := range record.Entries {
			if !households[entry.Household] {
				continue
			}
			e, err := event.Decode(entry.JSON)
			if err != nil {
				return fmt.Errorf("decode the event at %s: %w", entry.Position, err)
			}
			id, _ := r.log.Hasher(entry.Household).Event(e.Ref())
			note(known.present, id)
			if e.Type == event.TypeRetentionChosen {
				known.rules[entry.Household] = entry.Position
			}
		}
		return nil
	})
	return known, err
}

// mayHaveForgotten reports whether a forget may cover a household's events in a gap, although the ledger does not say so.
func (p *partition) mayHaveForgotten(household string, g Gap) bool {
	ledgerLost := slices.ContainsFunc(p.gaps.Load().list, func(g Gap) bool { return g.Cause == CauseLedger })
	return ledgerLost || p.forgotSince(household, g)
}

func (p *partition) forgotSince(household string, g Gap) bool {
	return p.forgets.Load().latest[household].Epoch() > g.Epoch
}

// record notes in the log how far each gap's events are now restored.
func (r *recovery) record(ctx context.Context, from Source) error {
	for n, p := range r.log.partitions {
		changed := false
		for i, before := range p.gaps.Load().list {
			g := &r.gaps[n][i]
			reach := min(from.Reach(*g), g.Last)
			if reach >= g.First && !r.heldBackIn(n, *g) {
				g.RestoredTo = max(g.RestoredTo, reach)
			}
			changed = changed || g.Restored != before.Restored || g.RestoredTo != before.RestoredTo
		}
		if !changed {
			continue
		}
		err := p.writeGaps(ctx, r.log.genesis, r.gaps[n])
		if err != nil {
			return err
		}
	}
	return nil
}

// heldBackIn reports whether events were held back in a gap, or in one that overlaps it.
func (r *recovery) heldBackIn(partition int, g Gap) bool {
	for held := range r.heldBack {
		if held.Partition == partition && held.First <= g.Last && g.First <= held.Last {
			return true
		}
	}
	return false
}
