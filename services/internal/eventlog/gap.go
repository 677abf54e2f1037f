package eventlog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// Cause says what kind of loss a gap is. The words are part of the format.
type Cause string

// The causes of a gap.
const (
	CauseDamaged  Cause = "damaged"  // The records are damaged or missing.
	CauseCutOff   Cause = "cut_off"  // The same at the end of the log, which may have gone further.
	CauseReplaced Cause = "replaced" // The record is not the one that was once the head.
	CauseKey      Cause = "key"      // Some of the records' events are under a key that is lost.
	CauseCarried  Cause = "carried"  // Some of their events survived a forget, in a record that is lost.
	CauseRootKey  Cause = "root_key" // The root key was lost, and is replaced.
	CauseLedger   Cause = "ledger"   // The hashes of a forget are in neither the log nor the ledger.
)

// Gap is a loss that the log has recorded, and that readers pass over.
type Gap struct {
	Partition int   `json:"partition"`
	Cause     Cause `json:"cause"`
	// First and Last are the records whose events are affected. They are zero if no events are.
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	// Found is when the loss was found, and Epoch the epoch that it ended.
	Found time.Time `json:"found"`
	Epoch uint16    `json:"epoch"`
	// From and To bound the records' times of arrival.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Households lists those known to be affected, each with the UTC days that are known.
	Households map[string][]string `json:"households,omitempty"`
	// Exact means that no other household is affected.
	Exact bool `json:"exact"`
	// Restored counts the events that were appended again from elsewhere, and RestoredTo is the
	// last record up to which all are restored.
	Restored   int    `json:"restored"`
	RestoredTo uint64 `json:"restored_to"`
	// Accepted means that weft repair has been run since, so that the loss no longer fails a verify.
	Accepted bool `json:"accepted"`

	detail gapDetail
}

// gapDetail is what only the log needs to know of a gap. It is stored in the clear, so it names
// keys and not households.
type gapDetail struct {
	// Resumes is the next record that readers take, if they must skip from First.
	Resumes uint64 `json:"resumes,omitempty"`
	// FirstEpoch is that of the record before First.
	FirstEpoch uint16 `json:"first_epoch,omitempty"`
	// Head is the kept head that the log did not reach.
	Head Checkpoint `json:"head,omitzero"`
	// Keys are those that are lost or, for lost records, those found in their remains.
	Keys []keyID `json:"keys,omitempty"`
	// Carried is the carried record that is lost.
	Carried uint64 `json:"carried,omitempty"`
}

// LacksEvents reports whether events may still be missing.
func (g Gap) LacksEvents() bool { return g.RestoredTo < g.Last }

// Open reports whether something is still lost that nobody has accepted.
func (g Gap) Open() bool { return !g.Accepted && (g.LacksEvents() || g.Cause == CauseLedger) }

// Holds reports whether an event that had this position in the gap's partition may have been lost.
func (g Gap) Holds(p event.Position) bool {
	return p.Epoch() <= g.Epoch && p.Seq() >= g.First && (p.Seq() <= g.Last || g.Cause == CauseCutOff)
}

// String says in one line what was lost, whose it was, and how much of it is back.
func (g Gap) String() string {
	switch g.Cause {
	case CauseRootKey:
		return fmt.Sprintf("partition %d: the root key was lost, and is replaced", g.Partition)
	case CauseLedger:
		return fmt.Sprintf("partition %d: the hashes of a forget are lost, so its events would be accepted if they were sent again", g.Partition)
	}
	what := map[Cause]string{
		CauseDamaged:  "damaged or missing",
		CauseCutOff:   "damaged or cut off, at the end of the log",
		CauseReplaced: "not the record that was once the head",
		CauseKey:      "the key to some events is lost",
		CauseCarried:  "the survivors of a forget are lost",
	}[g.Cause]
	parts := []string{fmt.Sprintf("partition %d, %s: %s", g.Partition, recordRange(g.First, g.Last), what)}
	if !g.From.IsZero() {
		parts = append(parts, fmt.Sprintf("arrived between %s and %s", g.From.Format(time.RFC3339), g.To.Format(time.RFC3339)))
	}
	if g.LacksEvents() || len(g.Households) > 0 {
		parts = append(parts, g.whose())
	}
	return strings.Join(append(parts, g.state()), "; ")
}

func recordRange(first, last uint64) string {
	if first == last {
		return fmt.Sprintf("record %d", first)
	}
	return fmt.Sprintf("records %d to %d", first, last)
}

func (g Gap) whose() string {
	const most = 5
	var names []string
	for _, household := range slices.Sorted(maps.Keys(g.Households)) {
		switch days := g.Households[household]; len(days) {
		case 0:
			names = append(names, household)
		case 1:
			names = append(names, fmt.Sprintf("%s (%s)", household, days[0]))
		default:
			names = append(names, fmt.Sprintf("%s (%d days from %s to %s)", household, len(days), days[0], days[len(days)-1]))
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("%d more", len(names)-most))
	}
	switch {
	case len(names) == 0:
		return "it may affect any household of the partition"
	case g.Exact:
		return "it affects " + strings.Join(names, ", ")
	}
	return "it affects " + strings.Join(names, ", ") + " and perhaps others"
}

func (g Gap) state() string {
	switch {
	case !g.LacksEvents() && g.Restored == 0:
		return "no event is lacking"
	case !g.LacksEvents():
		return fmt.Sprintf("all its events are restored (%d)", g.Restored)
	case g.Restored == 0:
		return "its events are lost"
	}
	return fmt.Sprintf("events restored: %d; others of %s may be lost", g.Restored, recordRange(max(g.First, g.RestoredTo+1), g.Last))
}

// AllGaps lists every recorded loss, including those whose events were restored.
func (l *Log) AllGaps() []Gap {
	var all []Gap
	for _, p := range l.partitions {
		all = append(all, p.namedGaps()...)
	}
	return all
}

// Gaps lists the losses in which a household may still lack events. They name no other household.
func (l *Log) Gaps(household string) []Gap {
	gaps := l.partitions[l.PartitionOf(household)].gapsOf(household)
	for i, g := range gaps {
		gaps[i].Exact = g.Exact && len(g.Households) == 1
		maps.DeleteFunc(g.Households, func(name string, _ []string) bool { return name != household })
	}
	return gaps
}

func (p *partition) gapsOf(household string) []Gap {
	return slices.DeleteFunc(p.namedGaps(), func(g Gap) bool {
		_, named := g.Households[household]
		return !g.LacksEvents() || g.Exact && !named
	})
}

// namedGaps fills in the households. Those of keys that a forget has destroyed since stay out.
func (p *partition) namedGaps() []Gap {
	gaps := slices.Clone(p.gaps.Load().list)
	for i, g := range gaps {
		households := map[string][]string{}
		for _, id := range g.detail.Keys {
			k := p.keys.get(id)
			if k != nil {
				day := time.Unix(0, 0).UTC().AddDate(0, 0, int(k.day)).Format(time.DateOnly)
				households[k.household] = append(households[k.household], day)
			}
		}
		for household, days := range households {
			slices.Sort(days)
			households[household] = slices.Compact(days)
		}
		if g.Cause == CauseCarried {
			for _, commit := range p.forgets.Load().committed {
				if slices.ContainsFunc(commit.carried, func(c carriedRecord) bool { return c.seq == g.detail.Carried }) {
					households[commit.Household] = []string{}
				}
			}
		}
		gaps[i].Households = households
	}
	return gaps
}

// AcceptGaps marks every gap as seen by the log's owner.
func (l *Log) AcceptGaps(ctx context.Context) error {
	for _, p := range l.partitions {
		gaps := slices.Clone(p.gaps.Load().list)
		if !slices.ContainsFunc(gaps, Gap.Open) {
			continue
		}
		for i := range gaps {
			gaps[i].Accepted = true
		}
		err := p.writeGaps(ctx, l.genesis, gaps)
		if err != nil {
			return err
		}
	}
	return nil
}

// span is the records from first to last.
type span struct{ first, last uint64 }

// mergeSpans sorts spans, and joins those that touch.
func mergeSpans(spans []span) []span {
	var merged []span
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.first, b.first) }) {
		last := len(merged) - 1
		if last >= 0 && s.first <= merged[last].last+1 {
			merged[last].last = max(merged[last].last, s.last)
			continue
		}
		merged = append(merged, s)
	}
	return merged
}

// gapSet is a partition's gaps, arranged for readers. It is never modified.
type gapSet struct {
	list     []Gap
	skipped  []span // In order, and apart.
	lostKeys map[keyID]bool
}

// newGapSet takes further spans to skip, for a survey that has yet to record them.
func newGapSet(gaps []Gap, skipped ...span) *gapSet {
	s := &gapSet{list: gaps, lostKeys: map[keyID]bool{}}
	skipped = slices.Clone(skipped)
	for _, g := range gaps {
		if g.detail.Resumes > g.First {
			skipped = append(skipped, span{g.First, g.detail.Resumes - 1})
		}
		if g.Cause == CauseKey {
			for _, id := range g.detail.Keys {
				s.lostKeys[id] = true
			}
		}
	}
	s.skipped = mergeSpans(skipped)
	return s
}

// next is the first record after seq that is not lost.
func (s *gapSet) next(seq uint64) uint64 {
	i, _ := slices.BinarySearchFunc(s.skipped, seq+1, func(s span, seq uint64) int { return cmp.Compare(s.last, seq) })
	if i < len(s.skipped) && s.skipped[i].first <= seq+1 {
		return s.skipped[i].last + 1
	}
	return seq + 1
}

func (s *gapSet) lost(seq uint64) bool { return seq > 0 && s.next(seq-1) != seq }

// gapsBody is the body of a gaps record. Each has all of the partition's gaps, so the last one counts.
type gapsBody struct {
	// Genesis stands in for the first record, which may be among those lost.
	Genesis []byte      `json:"genesis"`
	Gaps    []storedGap `json:"gaps"`
}

type storedGap struct {
	Gap
	Detail gapDetail `json:"detail"`
}

func decodeGaps(body []byte) (genesis []byte, gaps []Gap, err error) {
	var stored gapsBody
	err = json.Unmarshal(body, &stored)
	if err != nil || !validGenesis(stored.Genesis) {
		return nil, nil, errMalformed
	}
	for _, g := range stored.Gaps {
		g.detail = g.Detail
		gaps = append(gaps, g.Gap)
	}
	return stored.Genesis, gaps, nil
}

// writeGaps appends a gaps record. No other process may be writing.
func (p *partition) writeGaps(ctx context.Context, genesis []byte, gaps []Gap) error {
	body := gapsBody{Genesis: genesis}
	for _, g := range gaps {
		body.Gaps = append(body.Gaps, storedGap{g, g.detail})
	}
	p.gaps.Store(newGapSet(gaps))
	return p.appendAtHead(ctx, KindGaps, must(json.Marshal(body)))
}

// appendAtHead appends a record after the last one, which may be lost.
func (p *partition) appendAtHead(ctx context.Context, kind Kind, body []byte) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	head, err := p.records.head(ctx)
	if err != nil {
		return err
	}
	after := Checkpoint{Seq: head}
	if head > 0 && !p.gaps.Load().lost(head) {
		last, err := p.last(ctx)
		if err != nil {
			return err
		}
		after = last.checkpoint()
	}
	f := p.next(kind, after)
	f.body = body
	return p.write(ctx, f, nil)
}

// readGaps returns what the last sound gaps record says, if there is one.
func (p *partition) readGaps(ctx context.Context) (genesis []byte, gaps []Gap, err error) {
	head, err := p.records.headOf(ctx, KindGaps.topic())
	if err != nil {
		return nil, nil, err
	}
	err = p.records.scan(ctx, KindGaps.topic(), 0, head, func(m message) error {
		f, err := p.decode(m)
		if err != nil {
			return ignoreDamage(err)
		}
		stated, list, err := decodeGaps(f.body)
		if err == nil {
			genesis, gaps = stated, list
		}
		return nil
	})
	return genesis, gaps, err
}
