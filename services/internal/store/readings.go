package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// Readings is one viewer's readings in the archive, for the length of one request. It is a reading.Archive.
type Readings struct {
	ctx       context.Context
	store     *Store
	household string
	scope     EvidenceFilter
}

// Readings selects by the filter's Viewer, Until and Except.
func (s *Store) Readings(ctx context.Context, household string, scope EvidenceFilter) Readings {
	return Readings{ctx, s, household, scope}
}

func (r Readings) where(f reading.Filter) where {
	w := r.scope.where(r.household)
	w.and("time >= %s AND time <= %s AND NOT deleted", instant(f.From), instant(f.To))
	if len(f.Entities) > 0 {
		w.and("entity IN %s", texts(f.Entities))
	} else {
		w.and("entity != ''")
	}
	if len(f.Types) > 0 {
		w.and("type IN %s", texts(f.Types))
	}
	if len(f.People) > 0 {
		w.and("person IN %s", texts(f.People))
	}
	if strings.Contains(f.Source, "/") {
		w.equal("source", f.Source)
	} else if f.Source != "" {
		w.and("startsWith(source, %s)", text(f.Source+"/"))
	}
	// This is the rule of model.Revisions. Private revisions take part, whoever the viewer is.
	items := EvidenceFilter{Viewer: Everyone, Until: r.scope.Until}.where(r.household)
	w.and(`item = '' OR position IN (SELECT argMax(position, (revision, id)) FROM weft_store.evidence
		WHERE %s AND item != '' GROUP BY source, item)`, items)
	return w
}

// pickedBy is what a summary's reading is the greatest of. Ties go by id, since positions depend on arrival.
var pickedBy = map[reading.Pick]string{
	reading.Earliest: "argMin(%s, (at, id))",
	reading.Latest:   "argMax(%s, (at, id))",
	reading.Lowest:   "argMin(%s, (number, -at, id))",
	reading.Highest:  "argMax(%s, (number, at, id))",
}

// Readings lists them by time, source and id.
func (r Readings) Readings(f reading.Filter) ([]reading.Reading, error) {
	// An event can be stored twice until parts are merged.
	query := fmt.Sprintf(`SELECT source, id, person, toUnixTimestamp64Nano(time) AS at, duration, utc_offset,
		toBool(value_number IS NOT NULL) AS numeric, ifNull(value_number, 0) AS number, state, unit
		FROM weft_store.evidence WHERE %s LIMIT 1 BY position`, r.where(f))
	if f.Pick == reading.Each {
		query = fmt.Sprintf("SELECT *, toUInt64(1), number FROM (%s)", query)
	} else {
		query = fmt.Sprintf(`SELECT source, (%s AS picked).1, person, picked.2, picked.3, utc_offset, true, picked.4, '', unit, count(),
			toFloat64(sum(toDecimal128(greatest(least(number, 1e18), -1e18), 9)))
			FROM (%s) WHERE numeric GROUP BY source, person, utc_offset, unit, at - positiveModulo(at, %d)`,
			fmt.Sprintf(pickedBy[f.Pick], "(id, at, duration, number)"), query, reading.Grain)
	}

	var (
		all   []reading.Reading
		one   reading.Reading
		count uint64
	)
	into := []any{&one.Source, &one.ID, &one.Person, &one.At, &one.Length, &one.Offset, &one.Numeric, &one.Number, &one.State, &one.Unit, &count, &one.Sum}
	err := r.store.each(r.ctx, fmt.Sprintf("%s LIMIT %d", query, reading.Max+1), into, func() error {
		if len(all) == reading.Max {
			return reading.ErrTooMany
		}
		one.Count = int(count)
		all = append(all, one)
		return nil
	})
	slices.SortFunc(all, func(a, b reading.Reading) int {
		if a.At != b.At {
			return cmp.Compare(a.At, b.At)
		}
		return model.CompareRefs(event.Ref{Source: a.Source, ID: a.ID}, event.Ref{Source: b.Source, ID: b.ID})
	})
	return all, err
}

// seriesKey tells series apart. A car's signal is one series whoever drives, but a shared scale has one for each person.
type seriesKey struct{ source, entity, kind, person string }

const seriesColumns = "source, entity, type, if(type = 'health.sample', toString(person), '') AS whose"

// Series lists them by source, entity and person.
func (r Readings) Series(f reading.Filter) ([]reading.Series, error) {
	var (
		keys        []seriesKey
		key         seriesKey
		first, last int64
		offset      int32
	)
	all, lasts := map[seriesKey]*reading.Series{}, map[seriesKey]int64{}
	query := fmt.Sprintf(`SELECT %s, toUnixTimestamp64Nano(min(time)), argMin(utc_offset, time), toUnixTimestamp64Nano(max(time))
		FROM weft_store.evidence WHERE %s GROUP BY source, entity, type, whose ORDER BY source, entity, whose, type`, seriesColumns, r.where(f))
	err := r.store.each(r.ctx, query, []any{&key.source, &key.entity, &key.kind, &key.person, &first, &offset, &last}, func() error {
		keys = append(keys, key)
		all[key], lasts[key] = &reading.Series{Entity: key.entity, First: published(first, offset)}, last
		return nil
	})
	if err != nil || len(keys) == 0 {
		return nil, err
	}

	atLast := atAnyOf(column(keys, func(k *seriesKey) string { return instant(lasts[*k]) }))
	if err := r.addLatest(f, atLast, all, lasts); err != nil {
		return nil, err
	}
	// A series that was forgotten between the two queries has no event.
	keys = slices.DeleteFunc(keys, func(k seriesKey) bool { return all[k].Latest == nil })
	return column(keys, func(k *seriesKey) reading.Series { return *all[*k] }), nil
}

func atAnyOf(instants []string) string {
	slices.Sort(instants)
	return "time IN (" + strings.Join(slices.Compact(instants), ", ") + ")"
}

func published(at int64, offset int32) time.Time {
	return model.AtOffset(time.Unix(0, at), int(offset))
}

// addLatest reads each series' last event. Of several at one instant, the greatest id wins.
func (r Readings) addLatest(f reading.Filter, atLast string, all map[seriesKey]*reading.Series, lasts map[seriesKey]int64) error {
	var (
		key      seriesKey
		at       int64
		raw      string
		position uint64
	)
	query := fmt.Sprintf("SELECT %s, toUnixTimestamp64Nano(time), event, position FROM weft_store.evidence WHERE %s AND %s ORDER BY id", seriesColumns, r.where(f), atLast)
	return r.store.each(r.ctx, query, []any{&key.source, &key.entity, &key.kind, &key.person, &at, &raw, &position}, func() error {
		if all[key] == nil || lasts[key] != at {
			return nil
		}
		logged := Logged{JSON: []byte(raw), Position: event.Position(position)}
		e, err := logged.Decode()
		if err == nil {
			all[key].Latest = model.NewEvidence(e, logged.Position, time.Time{})
			all[key].Since = e.Time
		}
		return err
	})
}

// AddSince finds the first report after the last one that differed from the latest.
func (r Readings) AddSince(f reading.Filter, series []reading.Series) error {
	if len(series) == 0 {
		return nil
	}
	all := map[seriesKey]*reading.Series{}
	for i, s := range series {
		key := seriesKey{source: s.Latest.Source, entity: s.Entity, kind: s.Latest.Type}
		if key.kind == event.TypeHealthSample {
			key.person = s.Latest.Person
		}
		all[key] = &series[i]
	}
	times := column(series, func(s *reading.Series) string { return instant(s.Latest.At) })
	positions := column(series, func(s *reading.Series) string { return fmt.Sprint(uint64(s.Latest.Position)) })
	isLatest := atAnyOf(times) + " AND position IN (" + strings.Join(positions, ", ") + ")"

	const value = "source, entity, type, if(type = 'health.sample', toString(person), ''), state, ifNull(value_number, 0), unit"
	var (
		key    seriesKey
		at     int64
		offset int32
	)
	query := fmt.Sprintf(`SELECT source, entity, type, whose, run[1].1, run[1].2 FROM (
		SELECT %[1]s, maxIfOrNull(toUnixTimestamp64Nano(time), NOT same) AS differed,
			arraySort(arrayFilter(e -> ifNull(e.1 > differed, true), groupArrayIf((toUnixTimestamp64Nano(time), utc_offset), same))) AS run
		FROM (SELECT *, (%[2]s) IN (SELECT %[2]s FROM weft_store.evidence WHERE %[3]s AND %[4]s) AS same
			FROM weft_store.evidence WHERE %[5]s AND type != 'location.fix')
		GROUP BY source, entity, type, whose) WHERE notEmpty(run)`, seriesColumns, value, inHousehold(r.household), isLatest, r.where(f))
	return r.store.each(r.ctx, query, []any{&key.source, &key.entity, &key.kind, &key.person, &at, &offset}, func() error {
		if series := all[key]; series != nil {
			series.Since = published(at, offset)
		}
		return nil
	})
}
