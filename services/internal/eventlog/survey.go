package eventlog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
)

// maxNamedKeys bounds the keys by which a gap of lost records names households and days.
const maxNamedKeys = 1000

// recordLosses finds what the log has lost since its last gaps were recorded, and records it.
func (l *Log) recordLosses(ctx context.Context, heads []Checkpoint) error {
	found := make([][]Gap, len(l.partitions))
	for n, p := range l.partitions {
		err := p.check(ctx, heads[n])
		if ignoreDamage(err) != nil {
			return err
		}
		// A forget that looks unfinished may have lost its commit, after it destroyed the keys.
		suspect := err != nil || p.suspect || p.forgets.Load().pending != nil
		kept, err := l.knownHead(ctx, p, heads[n])
		if err != nil {
			return err
		}
		if !suspect && kept == heads[n] && !l.cfg.Repair {
			continue
		}
		s := survey{log: l, p: p.clone(), kept: kept, rootReplaced: p.rootReplaced}
		found[n], err = s.run(ctx)
		if err != nil {
			return err
		}
		p.epoch = max(p.epoch, s.epoch)
		l.epoch = max(l.epoch, s.epoch)
	}
	return l.beginEpoch(ctx, found)
}

// knownHead is the kept head, unless the ledger has a forget of this epoch from beyond both it and the log.
func (l *Log) knownHead(ctx context.Context, p *partition, kept Checkpoint) (Checkpoint, error) {
	head, err := p.records.head(ctx)
	files, _ := l.ledger.files() // An unreadable folder has none.
	for _, file := range files {
		if file.partition == p.number && file.id.Epoch() == p.epoch && file.id.Seq() > max(head, kept.Seq) {
			kept = Checkpoint{Seq: file.id.Seq()}
		}
	}
	return kept, err
}

// beginEpoch records new gaps, by partition. They end the epoch, because a log that has lost its
// end cannot know which positions it had given out. With none, it completes an epoch that a crash
// left half begun.
func (l *Log) beginEpoch(ctx context.Context, found [][]Gap) error {
	for _, p := range l.partitions {
		l.epoch = max(l.epoch, p.epoch)
	}
	ended := max(l.epoch, l.ledger.mark.Epoch)
	if len(slices.Concat(found...)) > 0 {
		if ended == maxEpoch {
			return fmt.Errorf("%w, and it has been through the %d restores and losses that positions can count", ErrDamaged, maxEpoch)
		}
		l.epoch = ended + 1
	}
	for n, p := range l.partitions {
		if p.epoch == l.epoch {
			continue
		}
		p.epoch = l.epoch
		err := l.recordEpoch(ctx, p, found[n], ended)
		if err != nil {
			return fmt.Errorf("record a loss: %w", err)
		}
	}
	return nil
}

func (l *Log) recordEpoch(ctx context.Context, p *partition, found []Gap, ended uint16) error {
	if len(found) == 0 {
		return p.appendAtHead(ctx, KindEpoch, nil)
	}
	for i := range found {
		found[i].Partition = int(p.number)
		found[i].Found = time.Now().UTC()
		found[i].Epoch = ended
	}
	// What was known of the forgets may have come from records that are now lost.
	p.forgets.Store(noForgets())
	return p.writeGaps(ctx, l.genesis, slices.Concat(p.gaps.Load().list, found))
}

// check is the quick test of a partition that every start makes.
func (p *partition) check(ctx context.Context, kept Checkpoint) error {
	return errors.Join(p.checkCount(ctx), p.reaches(ctx, kept), p.resume(ctx))
}

// checkCount finds out whether the stream lacks a message that no gap accounts for.
func (p *partition) checkCount(ctx context.Context) error {
	state, err := p.records.state(ctx)
	if err != nil {
		return err
	}
	absent := int64(state.LastSeq - state.Msgs)
	for _, s := range p.gaps.Load().skipped {
		absent -= int64(s.last - s.first + 1)
		err := p.records.scan(ctx, "*", s.first-1, s.last, func(message) error {
			absent++
			return nil
		})
		if err != nil {
			return err
		}
	}
	if absent > 0 {
		return fmt.Errorf("%w: partition %d lacks %d of its records", ErrDamaged, p.number, absent)
	}
	return nil
}

// survey reads all of a partition, to find every loss that is not yet a gap.
type survey struct {
	log          *Log
	p            *partition // A clone, in which what is found is skipped at once.
	kept         Checkpoint
	rootReplaced bool

	recorded *gapSet
	head     uint64
	epoch    uint16 // The highest of any sound record.
	lost     []span
	lostKeys map[keyID]bool
	keyless  span // The records that need those keys.
	// intents are the records that are sound intents, and commits the intents that sound commits name.
	intents, commits map[uint64]bool
	forgetsLost      bool
}

func (s *survey) run(ctx context.Context) (gaps []Gap, err error) {
	s.recorded = s.p.gaps.Load()
	s.lostKeys = map[keyID]bool{}
	s.intents = map[uint64]bool{}
	s.commits = map[uint64]bool{}
	s.head, err = s.p.records.head(ctx)
	if err != nil {
		return nil, err
	}
	for _, pass := range []func(context.Context) error{s.p.keys.refresh, s.checkChain, s.checkForgets, s.checkSeals} {
		err := pass(ctx)
		if err != nil {
			return nil, err
		}
	}
	return s.gaps(ctx)
}

// lose marks the records from first to last as lost, except for those that are in a gap already.
func (s *survey) lose(first, last uint64) {
	before := len(s.lost)
	for first = s.recorded.next(first - 1); first <= last; first = s.recorded.next(first) {
		n := len(s.lost)
		if n > before && s.lost[n-1].last == first-1 {
			s.lost[n-1].last = first
			continue
		}
		s.lost = append(s.lost, span{first, first})
	}
	if len(s.lost) > before {
		s.p.gaps.Store(newGapSet(s.recorded.list, s.lost...))
	}
}

func (s *survey) checkChain(ctx context.Context) error {
	var at Checkpoint
	err := s.p.records.scan(ctx, "*", 0, s.head, func(m message) error {
		if s.recorded.lost(m.seq) {
			return nil
		}
		f, err := s.p.decode(m)
		if err != nil {
			return ignoreDamage(err)
		}
		if f.kind == KindGenesis && string(f.body) != string(s.log.genesis) {
			return nil
		}
		s.lose(at.Seq+1, f.seq-1)
		if f.seq == at.Seq+1 && f.previous != at.Hash {
			// The link is broken, so the record before cannot be trusted.
			s.lose(max(at.Seq, 1), max(at.Seq, 1))
		}
		at = f.checkpoint()
		s.epoch = max(s.epoch, f.epoch)
		return nil
	})
	s.lose(at.Seq+1, s.head)
	return err
}

// checkForgets marks as lost an intent or commit whose seal is broken, or that lacks one of its parts.
func (s *survey) checkForgets(ctx context.Context) error {
	err := s.p.records.scan(ctx, forgetTopic, 0, s.head, func(m message) error {
		if s.p.gaps.Load().lost(m.seq) {
			return nil
		}
		f, err := s.p.decode(m)
		if err != nil {
			return err
		}
		forget, err := s.p.readForget(ctx, f)
		switch {
		case err != nil:
			s.lose(m.seq, m.seq)
			s.forgetsLost = true
		case forget.Committed:
			s.commits[forget.ID.Seq()] = true
		default:
			s.intents[m.seq] = true
		}
		return ignoreDamage(err)
	})
	if err != nil {
		return err
	}
	_, err = s.p.refreshForgets(ctx)
	return err
}

func (s *survey) checkSeals(ctx context.Context) error {
	s.p.onMissingKey = func(id keyID, seq uint64) {
		if len(s.lostKeys) == 0 {
			s.keyless.first = seq
		}
		s.lostKeys[id] = true
		s.keyless.last = seq
	}
	return s.p.frames(ctx, Checkpoint{}, s.head, func(f *frame) error {
		if f.kind != KindEvents {
			return nil
		}
		_, err := s.p.entries(ctx, f, s.p.forgets.Load(), "")
		if errors.Is(err, ErrDamaged) {
			s.lose(f.seq, f.seq)
			return nil
		}
		return err
	})
}

// gaps describes what the passes found.
func (s *survey) gaps(ctx context.Context) ([]Gap, error) {
	gaps, err := s.lostRecords(ctx)
	if err != nil {
		return nil, err
	}
	gaps = append(gaps, s.lostSurvivors()...)
	if len(s.lostKeys) > 0 {
		keys := slices.Collect(maps.Keys(s.lostKeys))
		gaps = append(gaps, Gap{Cause: CauseKey, First: s.keyless.first, Last: s.keyless.last, detail: gapDetail{Keys: keys}})
	}
	for i := range gaps {
		err := s.p.date(ctx, &gaps[i], s.head)
		if err != nil {
			return nil, err
		}
	}
	if s.rootReplaced {
		gaps = append(gaps, Gap{Cause: CauseRootKey})
	}
	if s.lacksLedger() {
		gaps = append(gaps, Gap{Cause: CauseLedger})
	}
	return gaps, nil
}

func (s *survey) lostRecords(ctx context.Context) ([]Gap, error) {
	var gaps []Gap
	for _, lost := range mergeSpans(s.lost) {
		gaps = append(gaps, Gap{Cause: CauseDamaged, First: lost.first, Last: lost.last, detail: gapDetail{Resumes: lost.last + 1}})
	}
	unreached := s.p.reaches(ctx, s.kept)
	if ignoreDamage(unreached) != nil {
		return nil, unreached
	}
	endLost := len(gaps) > 0 && gaps[len(gaps)-1].Last == s.head
	switch {
	case endLost:
		gaps[len(gaps)-1] = cutOff(gaps[len(gaps)-1].First, s.head, s.kept)
	case unreached != nil && s.kept.Seq > s.head:
		gaps = append(gaps, cutOff(s.head+1, s.head, s.kept))
	case unreached != nil && !s.log.cfg.Repair:
		// The log has a different record where the kept head was. Damage cannot cause that, so the owner must
		// decide, by running a repair.
		return nil, unreached
	case unreached != nil:
		gaps = append(gaps, Gap{Cause: CauseReplaced, First: s.kept.Seq, Last: s.kept.Seq, detail: gapDetail{Head: s.kept}})
	}
	for i := range gaps {
		s.name(&gaps[i])
		if gaps[i].First == 1 {
			gaps[i].RestoredTo = 1 // The genesis has no events.
		}
	}
	return gaps, nil
}

// cutOff is the gap of a stream that stands at head, with nothing sound from first on.
func cutOff(first, head uint64, kept Checkpoint) Gap {
	return Gap{Cause: CauseCutOff, First: first, Last: max(head, kept.Seq), detail: gapDetail{Resumes: head + 1, Head: kept}}
}

// name finds the keys, and so the households and days, in the remains of a gap's records.
func (s *survey) name(g *Gap) {
	keys := map[keyID]bool{}
	for _, d := range s.log.cfg.Damage {
		if d.Stream != s.p.records.name || d.After+1 < g.First || d.After >= g.Last {
			continue
		}
		for at := 0; at+len(keyID{}) <= len(d.Remains) && len(keys) < maxNamedKeys; at++ {
			id := keyID(d.Remains[at:])
			if id != s.p.root.id && s.p.keys.get(id) != nil {
				keys[id] = true
			}
		}
		g.Exact = g.Exact || g.First == g.Last && onlyUnder(keys, d)
	}
	g.detail.Keys = slices.Collect(maps.Keys(keys))
}

// onlyUnder reports whether the remains still show every section of a record, each under one of the keys.
func onlyUnder(keys map[keyID]bool, d filestore.Damage) bool {
	f, err := decodeFrame(d.Data())
	if err != nil || f.kind != KindEvents {
		return false
	}
	sections, err := f.sections()
	return err == nil && len(sections) > 0 && !slices.ContainsFunc(sections, func(s section) bool { return !keys[s.key] })
}

// lostSurvivors gives a gap for each carried record that is lost.
func (s *survey) lostSurvivors() []Gap {
	lost := map[uint64]carriedRecord{}
	for _, commit := range s.p.forgets.Load().committed {
		for _, c := range commit.carried {
			if s.newlyLost(c.seq) {
				lost[c.seq] = c
			}
		}
	}
	var gaps []Gap
	for _, seq := range slices.Sorted(maps.Keys(lost)) {
		gaps = append(gaps, Gap{Cause: CauseCarried, First: lost[seq].from, Last: lost[seq].to, Exact: true, detail: gapDetail{Carried: seq}})
	}
	return gaps
}

func (s *survey) newlyLost(seq uint64) bool {
	return s.p.gaps.Load().lost(seq) && !s.recorded.lost(seq)
}

// lacksLedger reports whether the log may have lost a forget that the ledger does not have either.
func (s *survey) lacksLedger() bool {
	if s.rootReplaced && s.forgetsLost {
		return true
	}
	files, _ := s.log.ledger.files() // An unreadable folder has none.
	copied := map[uint64]bool{}
	for _, file := range files {
		if file.partition == s.p.number {
			_, err := s.log.ledger.read(s.p, file.id)
			copied[file.id.Seq()] = err == nil
		}
	}
	for _, seq := range slices.Concat(slices.Collect(maps.Keys(s.commits)), slices.Collect(maps.Keys(copied))) {
		if !s.intents[seq] && !copied[seq] && s.newlyLost(seq) {
			return true
		}
	}
	// A forget that has left no other trace shows as a key that is gone.
	mark := s.log.ledger.mark
	return len(s.lostKeys) > 0 && s.log.ledger.dir != "" && (mark.Log == "" || len(files) < mark.Forgets)
}

// date bounds the arrival of a gap's records by that of the sound ones around them.
func (p *partition) date(ctx context.Context, g *Gap, head uint64) error {
	gaps := p.gaps.Load()
	before := min(g.First, head)
	for before > 0 && gaps.lost(before) {
		before--
	}
	g.To = time.Now().UTC()
	if before > 0 {
		f, err := p.frameAt(ctx, before)
		if err != nil {
			return err
		}
		g.From, g.detail.FirstEpoch = f.received, f.epoch
	}
	after := gaps.next(g.Last - 1)
	if after > head {
		return nil
	}
	f, err := p.frameAt(ctx, after)
	if err == nil {
		g.To = f.received
	}
	return err
}

// Reached tells the log of records that a reader had once taken from it in the present epoch, by
// partition; their hashes may be unknown. If the log now ends before one, it records the loss. No
// other process may be using it.
func (l *Log) Reached(ctx context.Context, checkpoints map[int]Checkpoint) error {
	found := make([][]Gap, len(l.partitions))
	for n, p := range l.partitions {
		head, err := p.records.head(ctx)
		if err != nil {
			return err
		}
		if head >= checkpoints[n].Seq {
			err := p.holds(ctx, checkpoints[n], head)
			if !errors.Is(err, ErrForeignCheckpoint) && err != nil {
				return err
			}
			if err != nil && checkpoints[n].Hash != [32]byte{} {
				return nil // They are from before a restore that had no ledger to tell it the epoch.
			}
			continue
		}
		g := cutOff(head+1, head, checkpoints[n])
		err = p.date(ctx, &g, head)
		if err != nil {
			return err
		}
		found[n] = []Gap{g}
	}
	err := l.beginEpoch(ctx, found)
	if err != nil {
		return err
	}
	return l.resume(ctx)
}

// ignoreDamage passes on the errors that a gap cannot account for.
func ignoreDamage(err error) error {
	if errors.Is(err, ErrDamaged) {
		return nil
	}
	return err
}
