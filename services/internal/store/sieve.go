package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// Sift returns the text of up to maxSifted events of up to maxSiftedBytes, since a reply is held whole.
	maxSifted      = 50_000
	maxSiftedBytes = 2048
	// selectsAtOnce bounds a union, each of whose parts takes memory of its own.
	selectsAtOnce = 50
)

// Sieve picks out the events that a forget has to look at, whoever they are private to. An event must meet
// every condition that is set. It may let more through, but never fewer.
type Sieve struct {
	IDs, Items []string
	// AnyItem lets every revision of an item through.
	AnyItem bool
	// Source, and each of Types and ExceptTypes, may end in *.
	Source             string
	Types, ExceptTypes []string
	Person             string
	// From and To are a half-open range that an event's interval must touch.
	From, To time.Time
	// Field is a plain name that the event's data must have as a key.
	Field string
}

// conditions is empty for a sieve that lets everything through.
func (v Sieve) conditions() (w where) {
	if len(v.IDs) > 0 {
		w.and("id IN %s", texts(v.IDs))
	}
	if len(v.Items) > 0 {
		w.and("item IN %s", texts(v.Items))
	}
	if v.AnyItem {
		w.and("item != ''")
	}
	if v.Source != "" {
		w.and("%s", fitting("source", []string{v.Source}))
	}
	if len(v.Types) > 0 {
		w.and("%s", fitting("type", v.Types))
	}
	if len(v.ExceptTypes) > 0 {
		w.and("NOT (%s)", fitting("type", v.ExceptTypes))
	}
	w.equal("person", v.Person)
	if !v.From.IsZero() {
		from := Nanos(v.From)
		w.and("time >= %s AND toUnixTimestamp64Nano(time) + greatest(duration, 0) >= %d", instant(from-int64(model.MaxInterval)), from)
	}
	if !v.To.IsZero() {
		w.and("time < %s", instant(Nanos(v.To)))
	}
	if v.Field != "" { // A key can also be written with escapes, or be in data_base64.
		w.and("multiSearchAnyCaseInsensitive(event, %s)", texts([]string{`"` + v.Field + `"`, `\u`, "base64"}))
	}
	return w
}

// Open reports whether the sieve lets everything through.
func (v Sieve) Open() bool { return len(v.conditions()) == 0 }

func fitting(name string, patterns []string) string {
	conditions := []string{name + " IN " + texts(patterns)}
	for _, pattern := range patterns {
		prefix, open := strings.CutSuffix(pattern, "*")
		if open {
			conditions = append(conditions, fmt.Sprintf("startsWith(%s, %s)", name, text(prefix)))
		}
	}
	return strings.Join(conditions, " OR ")
}

// split halves a sieve's lists until each piece fits in a query.
func (v Sieve) split() []Sieve {
	a, b := v, v
	switch {
	case len(v.conditions().String()) < maxConditionBytes/2:
		return []Sieve{v}
	case len(v.IDs) > 1:
		a.IDs, b.IDs = v.IDs[:len(v.IDs)/2], v.IDs[len(v.IDs)/2:]
	case len(v.Items) > 1:
		a.Items, b.Items = v.Items[:len(v.Items)/2], v.Items[len(v.Items)/2:]
	default:
		return []Sieve{v}
	}
	return append(a.split(), b.split()...)
}

// unions joins selects into as few queries as can be. Unlike the sides of an OR, each can use an index of its own.
func unions(selects []string) (queries []string) {
	for len(selects) > 0 {
		n, size := 1, len(selects[0])
		for n < min(len(selects), selectsAtOnce) && size+len(selects[n]) < maxConditionBytes {
			size += len(selects[n])
			n++
		}
		queries = append(queries, strings.Join(selects[:n], " UNION ALL "))
		selects = selects[n:]
	}
	return queries
}

// Sift lists a household's events that pass any of the sieves, by position and once each. So that it needs little
// memory, it leaves out the JSON of large events, and of all if there are many: the log has those.
func (s *Store) Sift(ctx context.Context, household string, sieves []Sieve) (small []Logged, others []event.Position, err error) {
	var selects []string
	for _, sieve := range sieves {
		for _, piece := range sieve.split() {
			w := append(inHousehold(household), piece.conditions()...)
			selects = append(selects, fmt.Sprintf("SELECT position, received, event FROM weft_store.evidence WHERE %s", w))
		}
	}
	for _, union := range unions(selects) {
		room := maxSifted - len(small)
		some, err := s.siftEvents(ctx, union, room+1)
		if err == nil && len(some) > room {
			some = nil
			others, err = s.siftPositions(ctx, union, others)
		}
		if err != nil {
			return nil, nil, err
		}
		for _, l := range some {
			if len(l.JSON) == 0 {
				others = append(others, l.Position)
			} else {
				small = append(small, l)
			}
		}
	}
	slices.Sort(others)
	others = slices.Compact(others)
	small = slices.DeleteFunc(small, func(l Logged) bool {
		_, listed := slices.BinarySearch(others, l.Position)
		return listed
	})
	slices.SortFunc(small, func(a, b Logged) int { return cmp.Compare(a.Position, b.Position) })
	return slices.CompactFunc(small, func(a, b Logged) bool { return a.Position == b.Position }), others, nil
}

func (s *Store) siftEvents(ctx context.Context, union string, limit int) (events []Logged, err error) {
	var (
		position uint64
		received int64
		raw      string
	)
	query := fmt.Sprintf("SELECT position, received, if(length(event) <= %d, event, '') FROM (%s) LIMIT %d", maxSiftedBytes, union, limit)
	err = s.each(ctx, query, []any{&position, &received, &raw}, func() error {
		events = append(events, Logged{[]byte(raw), event.Position(position), time.Unix(0, received).UTC()})
		return nil
	})
	return events, err
}

func (s *Store) siftPositions(ctx context.Context, union string, positions []event.Position) ([]event.Position, error) {
	var position uint64
	err := s.each(ctx, "SELECT position FROM ("+union+")", []any{&position}, func() error {
		positions = append(positions, event.Position(position))
		return nil
	})
	return positions, err
}

// RecordsOf lists the log's records that brought a household's events of some times.
func (s *Store) RecordsOf(ctx context.Context, household string, times []memory.Interval) (seqs []uint64, err error) {
	if len(times) == 0 {
		return nil, nil
	}
	w := inHousehold(household)
	w.and("%s", strings.Join(mapped(times, func(in *memory.Interval) string {
		return fmt.Sprintf("time >= %s AND time <= %s", instant(in.From), instant(in.To))
	}), " OR "))
	var position uint64
	query := fmt.Sprintf("SELECT DISTINCT bitOr(position, %d) FROM weft_store.evidence WHERE %s", event.MaxIndex, w)
	err = s.each(ctx, query, []any{&position}, func() error {
		seqs = append(seqs, event.Position(position).Seq())
		return nil
	})
	return seqs, err
}
