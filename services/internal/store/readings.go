package store

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// Labels are what a chunk's readings have in common, besides their day.
type Labels struct {
	Source, Entity, Type, Person string
	Private                      bool
}

// ChunkID names the readings that have the same labels on one UTC day.
type ChunkID struct {
	Labels
	Day int64
}

// Chunk says what a range of positions did to a chunk.
type Chunk struct {
	ChunkID
	// Count is how many readings were added. It may count one twice.
	Count int
	// HasItems says that some of them can be superseded.
	HasItems bool
	// Only is the value that they all have, or Mixed.
	Only Value
}

// Value is a hash of what a reading says. It means nothing in another process.
type Value uint64

// Mixed is no reading's value.
const Mixed Value = 0

var valueSeed = maphash.MakeSeed()

// ValueOf is the same for readings that say the same.
func ValueOf(r *reading.Reading) Value {
	type said struct {
		number      float64
		state, unit string
	}
	return max(Value(maphash.Comparable(valueSeed, said{r.Number, r.State, r.Unit})), Mixed+1)
}

const chunkLength = int64(24 * time.Hour)

// DayOf is the day of the chunks that cover a time in Unix nanoseconds.
func DayOf(at int64) int64 { return portable.FloorDiv(at, chunkLength) }

// chunkDay is DayOf in SQL, where intDiv rounds towards zero.
var chunkDay = fmt.Sprintf("intDiv(%[1]s, toInt64(%[2]d)) - (modulo(%[1]s, toInt64(%[2]d)) < 0)", "toUnixTimestamp64Nano(time)", chunkLength)

const labelColumns = "source, entity, type, person, private"

// valueColumns say whether a group's readings have one value, and give it.
const valueColumns = `toBool(min(ifNull(value_number, 0)) = max(ifNull(value_number, 0)) AND min(state) = max(state) AND min(unit) = max(unit)),
	min(ifNull(value_number, 0)), toString(min(state)), toString(min(unit))`

func (l *Labels) columns() []any { return []any{&l.Source, &l.Entity, &l.Type, &l.Person, &l.Private} }

// ChangedChunks lists the chunks that the events after one position, and up to another, have changed.
// With revisable, that includes those whose readings the events may supersede. registers says that there is a
// registration among the events, so that types may be out of date.
func (s *Store) ChangedChunks(ctx context.Context, household string, types custom.Types, since, until event.Position, revisable bool,
) (chunks []Chunk, registers bool, err error) {
	fresh := EvidenceFilter{Viewer: Everyone, Since: since, Until: &until}.where(household)
	chunks, err = s.chunks(ctx, types, fresh, "entity != '' OR item != '' OR type = "+text(event.TypeRegistration))
	registers = slices.ContainsFunc(chunks, func(c Chunk) bool { return c.Type == event.TypeRegistration })
	revises := slices.ContainsFunc(chunks, func(c Chunk) bool { return c.HasItems })
	// A revision may be of another type, and so no reading.
	chunks = slices.DeleteFunc(chunks, func(c Chunk) bool { return c.Entity == "" })
	if err != nil || !revisable || !revises {
		return chunks, registers, err
	}

	old := EvidenceFilter{Viewer: Everyone, Until: &since}.where(household)
	old.and("item != '' AND (source, item) IN (SELECT source, item FROM weft_store.evidence WHERE %s AND item != '')", fresh)
	revised, err := s.chunks(ctx, types, old, "entity != ''")
	for i := range revised {
		revised[i].Count = 0
	}
	return append(chunks, revised...), registers, err
}

// chunks groups the events that pass w. Of built-in types, it takes only those that also pass a further condition.
func (s *Store) chunks(ctx context.Context, types custom.Types, w where, further string) ([]Chunk, error) {
	all, err := s.customChunks(ctx, types, w)
	if err != nil {
		return nil, err
	}
	var (
		one     Chunk
		n       uint64
		uniform bool
		least   reading.Reading
	)
	query := fmt.Sprintf("SELECT %[1]s, %[2]s AS day, count(), toBool(max(item != '')), %[5]s FROM weft_store.evidence WHERE %[3]s AND (%[4]s) GROUP BY %[1]s, day",
		labelColumns, chunkDay, w, further, valueColumns)
	err = s.each(ctx, query, append(one.columns(), &one.Day, &n, &one.HasItems, &uniform, &least.Number, &least.State, &least.Unit), func() error {
		one.Count = int(n)
		one.Only = Mixed
		if uniform {
			one.Only = ValueOf(&least)
		}
		all = append(all, one)
		return nil
	})
	return all, err
}

// These keep a query's text within stockQueryBytes. An entity may be as long as an event, so a query has only its start.
const perQuery, entityBytes = 300, 128

// ReadChunks returns the chunks' current readings as of a position, each chunk's by time and id.
func (s *Store) ReadChunks(ctx context.Context, household string, types custom.Types, until event.Position, chunks []Chunk,
) (map[ChunkID][]reading.Reading, error) {
	found := make(map[ChunkID][]reading.Reading, len(chunks))
	for some := range slices.Chunk(chunks, perQuery) {
		read := make(map[ChunkID][]reading.Reading, len(some))
		for _, c := range some {
			read[c.ChunkID] = make([]reading.Reading, 0, c.Count)
		}
		if err := s.readChunks(ctx, household, types, until, some, read); err != nil {
			return nil, err
		}
		for id, readings := range read {
			slices.SortFunc(readings, reading.Compare)
			// An event can be stored twice until parts are merged.
			found[id] = slices.CompactFunc(readings, func(a, b reading.Reading) bool { return a.Position == b.Position })
		}
	}
	return found, nil
}

func (s *Store) readChunks(ctx context.Context, household string, types custom.Types, until event.Position, chunks []Chunk,
	into map[ChunkID][]reading.Reading,
) error {
	registered := model.Filter(chunks, func(c Chunk) bool { return event.IsCustom(c.Type) })
	if registered != nil {
		w := currentOn(household, until, registered)
		w.and("type IN (%s)", anyOf(mapped(registered, func(c *Chunk) string { return text(c.Type) })))
		if err := s.readCustomChunks(ctx, types, w, into); err != nil {
			return err
		}
	}
	builtIn := model.Filter(chunks, func(c Chunk) bool { return !event.IsCustom(c.Type) })
	if builtIn == nil {
		return nil
	}
	w := currentOn(household, until, builtIn)
	w.and("(substring(entity, 1, %d), %s) IN (%s)", entityBytes, chunkDay, anyOf(mapped(builtIn, func(c *Chunk) string {
		return fmt.Sprintf("(%s, %d)", text(c.Entity[:min(len(c.Entity), entityBytes)]), c.Day)
	})))
	return s.readColumns(ctx, w, into)
}

// currentOn selects the events of some chunks' days that are neither deleted nor superseded.
func currentOn(household string, until event.Position, chunks []Chunk) where {
	all := EvidenceFilter{Viewer: Everyone, Until: &until}.where(household)
	w := slices.Clone(all)
	w.and("%s", onAnyOf(mapped(chunks, func(c *Chunk) int64 { return c.Day })))
	w.and("NOT deleted")
	if slices.ContainsFunc(chunks, func(c Chunk) bool { return c.HasItems }) {
		// This is the rule of model.Revisions. Private revisions take part, whoever the viewer is.
		w.and(`item = '' OR position IN (SELECT argMax(position, (revision, id)) FROM weft_store.evidence
			WHERE %s AND item != '' GROUP BY source, item)`, all)
	}
	return w
}

// readColumns adds to the chunks that into has the readings of the events that pass a condition.
func (s *Store) readColumns(ctx context.Context, w where, into map[ChunkID][]reading.Reading) error {
	var (
		labels   Labels
		one      reading.Reading
		position uint64
	)
	query := fmt.Sprintf(`SELECT %s, id, position, toUnixTimestamp64Nano(time), duration, utc_offset,
		toBool(value_number IS NOT NULL), ifNull(value_number, 0), state, unit FROM weft_store.evidence WHERE %s`, labelColumns, w)
	columns := append(labels.columns(), &one.ID, &position, &one.At, &one.Length, &one.Offset, &one.Numeric, &one.Number, &one.State, &one.Unit)
	return s.each(ctx, query, columns, func() error {
		id := ChunkID{labels, DayOf(one.At)}
		if readings, wanted := into[id]; wanted {
			one.Source, one.Person, one.Position = labels.Source, labels.Person, event.Position(position)
			one.Count, one.Sum = 1, one.Number
			into[id] = append(readings, one)
		}
		return nil
	})
}

// onAnyOf is a condition on time that the primary key can use.
func onAnyOf(days []int64) string {
	slices.Sort(days)
	var ranges []string
	for len(days) > 0 {
		n := 1
		for n < len(days) && days[n] <= days[n-1]+1 {
			n++
		}
		from, to := time.Unix(days[0]*86400, 0), time.Unix((days[n-1]+1)*86400, 0)
		ranges = append(ranges, fmt.Sprintf("time BETWEEN %s AND %s", instant(Nanos(from)), instant(Nanos(to))))
		days = days[n:]
	}
	return strings.Join(ranges, " OR ")
}

func anyOf(values []string) string {
	slices.Sort(values)
	return strings.Join(slices.Compact(values), ", ")
}

// EventsOf returns the events that reported some readings. One that has since been forgotten is missing.
func (s *Store) EventsOf(ctx context.Context, household string, readings []reading.Reading) (map[event.Position]*model.Evidence, error) {
	found := map[event.Position]*model.Evidence{}
	for some := range slices.Chunk(readings, perQuery) {
		w := inHousehold(household)
		w.and("time IN (%s)", anyOf(mapped(some, func(r *reading.Reading) string { return instant(r.At) })))
		w.and("position IN (%s)", anyOf(mapped(some, func(r *reading.Reading) string { return fmt.Sprint(uint64(r.Position)) })))
		err := s.eachEvent(ctx, w, func(e *model.Evidence) { found[e.Position] = e })
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}
