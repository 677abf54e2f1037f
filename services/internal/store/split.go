package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
)

// A server refuses a long query, so a list that grows with a household's data is spread over several.

const (
	// stockQueryBytes is a server's default max_query_size.
	stockQueryBytes = 256 << 10
	// maxListBytes is what one query's lists may take. Even of the shortest texts, that is within max_ast_elements.
	maxListBytes = stockQueryBytes / 2

	codeSyntaxError = 62
)

// errTooLong is for values that come from a request, since only those are not split.
var errTooLong = problem.Invalid("the filter's values are too long for one ClickHouse query; give fewer or shorter ones")

func isTooLong(query string, err error) bool {
	refusal, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && refusal.Code == codeSyntaxError && len(query) > stockQueryBytes
}

// batches cuts a list into runs whose SQL fits in one query.
func batches[T any](list []T, sql func(T) string) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		start, size := 0, 0
		for i, value := range list {
			length := len(sql(value)) + len(" OR ")
			if i > start && size+length > maxListBytes {
				if !yield(list[start:i]) {
					return
				}
				start, size = i, 0
			}
			size += length
		}
		if start < len(list) {
			yield(list[start:])
		}
	}
}

// split returns filters that each fit in a query, and together select what f does. They may overlap.
func (f EvidenceFilter) split() []EvidenceFilter {
	items, types := textsBytes(f.Items), textsBytes(f.Types)
	refs := textsBytes(mapped(f.Refs, func(r *event.Ref) string { return r.String() }))
	a, b := f, f
	switch longest := max(items, types, refs); {
	case items+types+refs <= maxListBytes:
		return []EvidenceFilter{f}
	case longest == items && len(f.Items) > 1:
		a.Items, b.Items = halves(f.Items)
	case longest == types && len(f.Types) > 1:
		a.Types, b.Types = halves(f.Types)
	case longest == refs && len(f.Refs) > 1:
		a.Refs, b.Refs = halves(f.Refs)
	default:
		return []EvidenceFilter{f}
	}
	return append(a.split(), b.split()...)
}

// textsBytes is the length of texts(list).
func textsBytes(list []string) (n int) {
	for _, s := range list {
		n += len("unhex(''), ") + hex.EncodedLen(len(s))
	}
	return n
}

func halves[T any](list []T) (first, second []T) { return list[:len(list)/2], list[len(list)/2:] }

// scanParts is ScanEvidence for the parts of a split filter. It holds all that they select in memory.
func (s *Store) scanParts(ctx context.Context, household string, parts []EvidenceFilter, visit func(Logged) error) error {
	type found struct {
		Logged
		Cursor
	}
	var all []found
	for _, part := range parts {
		err := s.ScanEvidence(ctx, household, part, func(l Logged) error {
			e, err := l.Decode()
			all = append(all, found{l, Cursor{At: Nanos(e.Time), Source: e.Source, ID: e.ID}})
			return err
		})
		if err != nil {
			return err
		}
	}
	slices.SortFunc(all, func(a, b found) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Source, b.Source), strings.Compare(a.ID, b.ID))
	})
	all = slices.CompactFunc(all, func(a, b found) bool { return a.Position == b.Position })
	if limit := parts[0].Limit; limit > 0 {
		all = all[:min(len(all), limit)]
	}
	for _, one := range all {
		if err := visit(one.Logged); err != nil {
			return err
		}
	}
	return nil
}

// countParts is CountEvidence for the parts of a split filter.
func (s *Store) countParts(ctx context.Context, household string, parts []EvidenceFilter) (uint64, error) {
	positions := map[uint64]bool{}
	for _, part := range parts {
		var position uint64
		err := s.each(ctx, "SELECT position FROM weft_store.evidence WHERE "+part.where(household).String(), []any{&position}, func() error {
			positions[position] = true
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return uint64(len(positions)), nil
}
