package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
)

// Besides outputs, the table holds three sorts of mark, which have no content.
const (
	// viewMark says that a person has a view of their own, and since when.
	viewMark memory.Class = "view"
	// faultMark says that a fault stopped the household's memory, which therefore lacks later evidence.
	faultMark memory.Class = "fault"
	// leftPrefix, before a class, says that a person left an output. The id is OUTPUT/PERSON.
	leftPrefix = "left-"
)

// Row is the latest form of an output, or its tombstone.
type Row struct {
	Household, Viewer string
	memory.Key
	Version    event.Position
	Output     memory.Output // Nil for a tombstone or a mark.
	Removed    bool
	ReplacedBy []string
	// Own says that a person's view departs from the household's here: see overlay.go.
	Own bool
}

// RowsOf appends the rows that record a change.
func RowsOf(rows []Row, household string, c memory.Change, version event.Position) []Row {
	if c.Mirrors {
		return rows
	}
	rows = append(rows, Row{household, c.Viewer, c.Key, version, c.After, c.After == nil, c.ReplacedBy, c.Departs})
	if c.Before == nil || c.After == nil {
		return rows
	}
	stayed := memory.HeadOf(c.After).People
	for _, person := range memory.HeadOf(c.Before).People {
		if !slices.Contains(stayed, person) {
			key := memory.Key{Class: leftPrefix + c.Class, ID: c.ID + "/" + person}
			rows = append(rows, Row{Household: household, Viewer: c.Viewer, Key: key, Version: version, Removed: true})
		}
	}
	return rows
}

// ViewRow records that a person's own view began or ended.
func ViewRow(household, viewer string, version event.Position, exists bool) Row {
	return Row{Household: household, Viewer: viewer, Key: memory.Key{Class: viewMark}, Version: version, Removed: !exists}
}

// FaultRow records that a fault stopped a household's memory, or that it has been derived again.
func FaultRow(household string, version event.Position, stopped bool) Row {
	return Row{Household: household, Key: memory.Key{Class: faultMark}, Version: version, Removed: !stopped}
}

// Faulted lists the households whose memory a fault has stopped.
func (s *Store) Faulted(ctx context.Context) (households []string, err error) {
	err = s.one(ctx, "SELECT groupArray(toString(household)) FROM weft_store.items FINAL WHERE NOT removed AND class = "+text(string(faultMark)), &households)
	return households, err
}

// extent is an output's interval, open at an end that it does not have.
func extent(h memory.Head) memory.Interval {
	if h.End.IsZero() {
		return memory.Interval{From: Nanos(h.Start), To: math.MaxInt64}
	}
	return memory.Interval{From: Nanos(h.Start), To: Nanos(h.End)}
}

// InsertOutputs writes rows as one atomic block. For each output, the highest version wins.
func (s *Store) InsertOutputs(ctx context.Context, rows []Row) error {
	heads, bodies := make([]memory.Head, len(rows)), make([][]byte, len(rows))
	first := make(map[memory.Output]int, len(rows)) // Views share most of their outputs.
	for i, row := range rows {
		var content any = row.ReplacedBy
		if j, shared := first[row.Output]; shared {
			heads[i], bodies[i] = heads[j], bodies[j]
			continue
		} else if row.Output != nil {
			heads[i], content, first[row.Output] = memory.HeadOf(row.Output), row.Output, i
		}
		body, err := json.Marshal(content)
		if err != nil {
			return &RowError{row.Household, fmt.Errorf("encode %s %s: %w", row.Class, row.ID, err)}
		}
		bodies[i] = body
	}
	return s.insert(ctx, "items",
		columnOf("household", rows, func(r *Row) string { return r.Household }),
		columnOf("viewer", rows, func(r *Row) string { return r.Viewer }),
		columnOf("class", rows, func(r *Row) string { return string(r.Class) }),
		columnOf("id", rows, func(r *Row) string { return r.ID }),
		columnOf("version", rows, func(r *Row) uint64 { return uint64(r.Version) }),
		columnOf("removed", rows, func(r *Row) bool { return r.Removed }),
		columnOf("kind", heads, func(h *memory.Head) string { return h.Kind }),
		columnOf("start", heads, func(h *memory.Head) int64 { return extent(*h).From }),
		columnOf("end", heads, func(h *memory.Head) int64 { return extent(*h).To }),
		columnOf("closes", heads, func(h *memory.Head) int64 { return Nanos(h.Closes) }),
		columnOf("people", heads, func(h *memory.Head) []string { return h.People }),
		columnFrom("body", bodies),
		columnOf("own", rows, func(r *Row) bool { return r.Own }),
		columnOf("filed", rows, func(r *Row) int64 { return memory.FiledAt(r.Output) }),
		columnOf("sighting", rows, sightingOf),
	)
}

var classes = []memory.Class{memory.Scene, memory.Episode, memory.Day, memory.Entity, memory.Fact}

func classNames(list []memory.Class) string {
	return texts(mapped(list, func(c *memory.Class) string { return string(*c) }))
}

// OutputFilter selects current outputs. Its zero value selects all of the household's own view.
type OutputFilter struct {
	// Viewer is a person, or Everyone. That gives, in no order, the household's outputs and all of people's own rows of
	// the same classes. Those that are not selected are given as tombstones.
	Viewer  string
	Classes []memory.Class
	Kinds   []string
	ID      string
	Person  string
	Overlap *memory.Interval
	// Entity and Property select facts; an entity matches as subject or as object.
	Entity, Property string
	// Near narrows stored outputs to at least those whose place or origin lies within one of these places.
	Near []*event.Entity
	// Within and Outside narrow stored outputs by a cover. Cites does so to at least those that name one of these events.
	Within, Outside *memory.Cover
	Cites           []event.Ref

	After *Cursor
	Limit int
	// Unordered spares a sort, which holds every row. It goes with no Limit.
	Unordered bool
}

func (f OutputFilter) where(household string) where {
	w := inHousehold(household)
	w.and("class IN %s", f.classNames())
	w.inView(household, f.Viewer, f.classNames())
	return append(w, f.chosen()...)
}

func (f OutputFilter) classNames() string {
	if f.Classes == nil {
		return classNames(classes)
	}
	return classNames(f.Classes)
}

// chosen is the conditions on an output, other than its view and class.
func (f OutputFilter) chosen() where {
	w := where{"NOT removed"}
	if len(f.Kinds) > 0 {
		w.and("has(%s, kind)", texts(f.Kinds))
	}
	w.equal("id", f.ID)
	if f.Person != "" {
		w.and("has(people, %s)", text(f.Person))
	}
	if in := f.Overlap; in != nil {
		// An interval that merely ends where the range begins is outside it; an instant there is not.
		w.and("start <= %[2]d AND (end > %[1]d OR start >= %[1]d)", in.From, in.To)
	}
	if f.Entity != "" {
		w.and("JSONExtractString(body, 'entity') = %[1]s OR JSONExtractString(body, 'object') = %[1]s", text(f.Entity))
	}
	w.equal("JSONExtractString(body, 'property')", f.Property)
	if len(f.Near) > 0 {
		south, north := latitudes(f.Near)
		w.and("JSONExtractFloat(body, 'place', 'lat') BETWEEN %[1]f AND %[2]f OR JSONExtractFloat(body, 'origin', 'lat') BETWEEN %[1]f AND %[2]f", south, north)
	}
	if f.Within != nil {
		w.and("%s", covered(f.Within))
	}
	if f.Outside != nil {
		w.and("NOT (%s)", covered(f.Outside))
	}
	if n := len(f.Cites); n > 0 && n <= maxNeedles {
		w.and("multiSearchAny(body, %s)", texts(mapped(f.Cites, quotedID)))
	}
	if c := f.After; c != nil {
		w.and("(start, id) > (%d, %s)", c.At, text(c.ID))
	}
	return w
}

// maxNeedles is how many texts are looked for at once. More would not fit in a query.
const maxNeedles = 100

// quotedID is an event's id as a body has it.
func quotedID(ref *event.Ref) string {
	quoted, _ := json.Marshal(ref.ID) // A string always can be.
	return string(quoted)
}

// covered is the condition of memory.Cover.Holds.
func covered(c *memory.Cover) string {
	filedIn := func(times memory.Intervals) string {
		conditions := mapped(times, func(in *memory.Interval) string { return fmt.Sprintf("filed BETWEEN %d AND %d", in.From, in.To) })
		return strings.Join(append(conditions, "false"), " OR ")
	}
	return fmt.Sprintf("multiIf(class = %s, %s, class IN %s, %s, true)",
		text(string(memory.Scene)), filedIn(c.Scenes), classNames([]memory.Class{memory.Episode, memory.Day}), filedIn(c.Days))
}

// latitudes returns a band that holds the places, with room to spare.
func latitudes(places []*event.Entity) (south, north float64) {
	const metresPerDegree, spare = 110_000, 0.001
	south, north = 90, -90
	for _, p := range places {
		reach := p.RadiusM/metresPerDegree + spare
		south, north = min(south, p.Lat-reach), max(north, p.Lat+reach)
	}
	return south, north
}

// Select does to outputs in memory what ScanOutputs does to stored ones.
func (f OutputFilter) Select(outputs []memory.Output) []Row {
	var rows []Row
	for _, output := range outputs {
		if f.Chooses(output) {
			rows = append(rows, Row{Key: memory.KeyOf(output), Output: output})
		}
	}
	return f.MergeRows(rows, nil)
}

// Chooses reports whether an output in memory is selected. It ignores the viewer, Near and Cites.
func (f OutputFilter) Chooses(output memory.Output) bool {
	h := memory.HeadOf(output)
	span := extent(h)
	fact, _ := output.(*event.Fact)
	return (f.Classes == nil && h.Class != memory.Landmarks || slices.Contains(f.Classes, h.Class)) &&
		(len(f.Kinds) == 0 || slices.Contains(f.Kinds, h.Kind)) &&
		(f.ID == "" || f.ID == h.ID) &&
		(f.Person == "" || slices.Contains(h.People, f.Person)) &&
		(f.Overlap == nil || span.From <= f.Overlap.To && (span.To > f.Overlap.From || span.From >= f.Overlap.From)) &&
		(f.Entity == "" || fact != nil && (fact.Entity == f.Entity || fact.Object == f.Entity)) &&
		(f.Property == "" || fact != nil && fact.Property == f.Property) &&
		(f.Within == nil || f.Within.Holds(output)) && (f.Outside == nil || !f.Outside.Holds(output)) &&
		(f.After == nil || f.After.compare(Cursor{At: span.From, ID: h.ID}) < 0)
}

// MergeRows joins two selections of one filter, which have no output in common.
func (f OutputFilter) MergeRows(a, b []Row) []Row {
	rows := slices.Concat(a, b)
	slices.SortFunc(rows, func(a, b Row) int { return a.Cursor().compare(b.Cursor()) })
	if f.Limit > 0 {
		rows = rows[:min(len(rows), f.Limit)]
	}
	return rows
}

// Cursor is where the next page starts if this row ends one.
func (r Row) Cursor() Cursor { return Cursor{At: Nanos(memory.HeadOf(r.Output).Start), ID: r.ID} }

func (c Cursor) compare(other Cursor) int {
	return cmp.Or(cmp.Compare(c.At, other.At), cmp.Compare(c.ID, other.ID))
}

// ScanOutputs calls visit for each selected output, in time order.
func (s *Store) ScanOutputs(ctx context.Context, household string, f OutputFilter, visit func(Row) error) error {
	if f.Viewer == Everyone {
		return s.scanViews(ctx, household, f, visit)
	}
	if f.Unordered {
		return s.scanRows(inParts(ctx), f.where(household).String(), visit)
	}
	rest := f.where(household).String() + " ORDER BY start, id"
	if f.Limit > 0 {
		rest += fmt.Sprintf(" LIMIT %d", f.Limit)
	}
	return s.scanRows(ctx, rest, visit)
}

// Outputs returns the selected outputs, in time order.
func (s *Store) Outputs(ctx context.Context, household string, f OutputFilter) (rows []Row, err error) {
	err = s.ScanOutputs(ctx, household, f, collect(&rows))
	return rows, err
}

// OpenOutputs returns every household's scenes and episodes that close after a time, and people's own.
func (s *Store) OpenOutputs(ctx context.Context, after time.Time) (rows []Row, err error) {
	err = s.scanRows(ctx, fmt.Sprintf("NOT removed AND (viewer = '' OR own) AND closes > %d", Nanos(after)), collect(&rows))
	return rows, err
}

func collect(rows *[]Row) func(Row) error {
	return func(row Row) error {
		*rows = append(*rows, row)
		return nil
	}
}

func (s *Store) scanRows(ctx context.Context, rest string, visit func(Row) error) error {
	return s.scanClauses(ctx, "WHERE "+rest, visit)
}

func (s *Store) scanClauses(ctx context.Context, clauses string, visit func(Row) error) error {
	return s.scanChosen(ctx, "true", clauses, visit)
}

// scanChosen gives the rows that fail a condition as tombstones.
func (s *Store) scanChosen(ctx context.Context, chosen, clauses string, visit func(Row) error) error {
	var (
		household, viewer, class, id, body string
		version                            uint64
		removed, own                       bool
	)
	query := fmt.Sprintf("WITH (%s) AS chosen SELECT household, viewer, class, id, version, toBool(removed OR NOT chosen), own, if(chosen, body, '') "+
		"FROM weft_store.items FINAL %s", chosen, clauses)
	return s.each(ctx, query, []any{&household, &viewer, &class, &id, &version, &removed, &own, &body}, func() (err error) {
		row := Row{Household: household, Viewer: viewer, Version: event.Position(version), Removed: removed, Own: own}
		row.Key = memory.Key{Class: memory.Class(class), ID: id}
		if removed {
			for _, heir := range gjson.Parse(body).Array() {
				row.ReplacedBy = append(row.ReplacedBy, heir.Str)
			}
		} else if row.Class != viewMark {
			if row.Output, err = memory.DecodeOutput(row.Class, []byte(body)); err != nil {
				return err
			}
		}
		return visit(row)
	})
}

// Views returns the marks of the people who have, or had, a view of their own.
func (s *Store) Views(ctx context.Context, household string) (rows []Row, err error) {
	w := inHousehold(household)
	w.equal("class", string(viewMark))
	err = s.scanRows(ctx, w.String(), collect(&rows))
	return rows, err
}

// View finds the stored view that a person reads, which is the household's unless they have
// private evidence, and the position at which that last became so.
func (s *Store) View(ctx context.Context, household, person string) (viewer string, since event.Position, err error) {
	if person == "" {
		return "", 0, nil
	}
	marks, err := s.Views(ctx, household)
	for _, mark := range marks {
		if mark.Viewer == person && mark.Removed {
			return "", mark.Version, err
		} else if mark.Viewer == person {
			return person, mark.Version, err
		}
	}
	return "", 0, err
}

// Gazetteer reads the names of a view's places.
func (s *Store) Gazetteer(ctx context.Context, household, viewer string) (*graph.Gazetteer, error) {
	rows, err := s.Outputs(ctx, household, OutputFilter{Viewer: viewer, Classes: []memory.Class{memory.Entity}, Kinds: []string{"place"}})
	return graph.NewGazetteer(mapped(rows, func(r *Row) *event.Entity { return r.Output.(*event.Entity) })), err
}

// RendererOf reads the names of a view's places, if any of the rows could need them.
func (s *Store) RendererOf(ctx context.Context, household, viewer string, rows []Row) (renderer memory.Renderer, err error) {
	renderer.Now = time.Now()
	if slices.ContainsFunc(rows, func(row Row) bool { return memory.HoldingOf(row.Output) != nil }) {
		renderer.Gazetteer, err = s.Gazetteer(ctx, household, viewer)
	}
	return renderer, err
}
