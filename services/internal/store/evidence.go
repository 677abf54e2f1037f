package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Everyone, as a viewer, selects all evidence, whoever it is private to.
const Everyone = "*"

// Cursor is the last row of a page.
type Cursor struct {
	At     int64  `json:"t"`
	Source string `json:"s,omitempty"`
	ID     string `json:"i"`
}

// EvidenceFilter selects a household's events. Its zero value selects all that are not private.
type EvidenceFilter struct {
	Viewer string
	// Until is the last position to include; nil means all.
	Until *event.Position
	// Since is the last position to leave out.
	Since event.Position
	// Overlap is a range that an event's interval must touch; nil means all.
	Overlap            *memory.Interval
	Person, Source, ID string
	// Types may have custom.AnyType.
	Types []string
	// OrItems widens Types to every event that has an item.
	OrItems bool
	// OrCards widens Types to the contact cards of the household's own people.
	OrCards bool
	// Items selects every revision of the items with these names.
	Items []string
	// ItemHashes does so by memory.ItemHash.
	ItemHashes []uint64
	// Current leaves out an item's revisions, but for the one in force at Until.
	Current bool

	// Tracked leaves out the events that fusion ignores.
	Tracked bool

	Refs  []event.Ref
	After *Cursor
	Limit int
	// Held is the weight of the household's events that the caller has already, which counts towards the limit.
	Held int
}

func (f EvidenceFilter) where(household string) where {
	w := inHousehold(household)
	if f.Viewer != Everyone {
		w.and("NOT private OR person = %s", text(f.Viewer))
	}
	if f.Until != nil {
		w.and("position <= %d", uint64(*f.Until))
	}
	if f.Since != 0 {
		w.and("position > %d", uint64(f.Since))
	}
	if in := f.Overlap; in != nil {
		from := max(in.From, earliest.UnixNano())
		w.and("time >= %s AND time <= %s", instant(from-int64(model.MaxInterval)), instant(in.To))
		// An interval that merely ends where the range begins is outside it; an instant there is not.
		w.and("toUnixTimestamp64Nano(time) + greatest(duration - 1, 0) >= %d", from)
	}
	if f.Tracked {
		w.and("track != ''")
	}
	w.equal("person", f.Person)
	w.equal("source", f.Source)
	w.equal("id", f.ID)
	if len(f.Types) > 0 {
		cards := "false"
		if f.OrCards {
			// A deleted card has no data, and must still hide its earlier revisions.
			cards = fmt.Sprintf("type = %s AND (deleted OR JSONHas(event, 'data', 'person') OR JSONHas(event, 'data_base64'))", text(event.TypeContactCard))
		}
		w.and("%s OR (%t AND item != '') OR (%s)", ofTypes(f.Types), f.OrItems, cards)
	}
	if len(f.ItemHashes) > 0 {
		hashes := mapped(f.ItemHashes, func(hash *uint64) string { return strconv.FormatUint(*hash, 10) })
		w.and("item != '' AND %s IN (%s)", itemHash, strings.Join(hashes, ","))
	}
	if len(f.Items) > 0 {
		w.and("item IN %s", texts(f.Items))
	}
	if len(f.Refs) > 0 {
		w.and("id IN %s", texts(mapped(f.Refs, func(r *event.Ref) string { return r.ID }))) // For the index.
		w.and("has(%s, concat(source, ' ', id))", texts(mapped(f.Refs, func(r *event.Ref) string { return r.String() })))
	}
	if c := f.After; c != nil {
		w.and("time >= %[1]s AND (time, source, id) > (%[1]s, %[2]s, %[3]s)", instant(c.At), text(c.Source), text(c.ID))
	}
	if f.Current {
		w.current(household, f.Until)
	}
	return w
}

// current adds the rule of model.Revisions to the conditions so far. Private revisions take part, whoever the viewer is.
func (w *where) current(household string, until *event.Position) {
	rivals := EvidenceFilter{Viewer: Everyone, Until: until}.where(household)
	rivals.and("item != '' AND (source, item) IN (SELECT source, item FROM weft_store.evidence WHERE %s AND item != '')", *w)
	w.and("item = '' OR (source, id) IN (SELECT source, argMax(id, (revision, id)) FROM weft_store.evidence WHERE %s GROUP BY source, item)", rivals)
}

func ofTypes(types []string) string {
	condition := fmt.Sprintf("type IN %s", texts(types))
	if slices.Contains(types, custom.AnyType) {
		condition += " OR startsWith(type, 'x.')"
	}
	return condition
}

// Members indexes the events of a viewer, and up to a position, that feed their memory within a range of time.
func (s *Store) Members(ctx context.Context, household string, f EvidenceFilter, in memory.Interval) (memory.Members, error) {
	w := f.where(household)
	w.and("time >= %s AND time <= %s AND track != '' AND NOT deleted", instant(in.From), instant(in.To))
	w.current(household, f.Until)
	var events []memory.Tracked
	var e memory.Tracked
	query := fmt.Sprintf("SELECT source, id, track, toUnixTimestamp64Nano(time) FROM weft_store.evidence WHERE %s", w)
	err := s.each(ctx, query, []any{&e.Source, &e.ID, &e.Track, &e.At}, func() error {
		events = append(events, e)
		return nil
	})
	return memory.NewMembers(events), err
}

// LastArrival is when the last of the selected events entered the log, or zero.
func (s *Store) LastArrival(ctx context.Context, household string, f EvidenceFilter) (time.Time, error) {
	var received int64
	err := s.one(ctx, fmt.Sprintf("SELECT max(received) FROM weft_store.evidence WHERE %s", f.where(household)), &received)
	if received == 0 {
		return time.Time{}, err
	}
	return time.Unix(0, received).UTC(), err
}

// PositionAt is the household's last position that had arrived by a time, or zero.
func (s *Store) PositionAt(ctx context.Context, household string, t time.Time) (event.Position, error) {
	w := inHousehold(household)
	w.and("received <= %d", Nanos(t))
	var position uint64
	err := s.one(ctx, fmt.Sprintf("SELECT max(position) FROM weft_store.evidence WHERE %s", w), &position)
	return event.Position(position), err
}

// Households lists, sorted, the households that have evidence up to a position.
func (s *Store) Households(ctx context.Context, until event.Position) ([]string, error) {
	var households []string
	var household string
	query := fmt.Sprintf("SELECT DISTINCT household FROM weft_store.evidence WHERE position <= %d ORDER BY household", uint64(until))
	err := s.each(ctx, query, []any{&household}, func() error {
		households = append(households, household)
		return nil
	})
	return households, err
}

// Latest is the last position at which a household's memory changed.
type Latest struct {
	Household string
	Position  event.Position
}

// LatestPositions lists, sorted, the households in which an output, an item or evidence of the given types
// has changed after a position.
func (s *Store) LatestPositions(ctx context.Context, after event.Position, types []string) (all []Latest, err error) {
	var household string
	var position uint64
	query := fmt.Sprintf(`SELECT household, max(position) FROM (
		SELECT household, position FROM weft_store.evidence WHERE position > %[1]d AND (%[2]s OR item != '')
		UNION ALL SELECT household, version AS position FROM weft_store.items WHERE version > %[1]d
		) GROUP BY household ORDER BY household`, uint64(after), ofTypes(types))
	err = s.each(ctx, query, []any{&household, &position}, func() error {
		all = append(all, Latest{household, event.Position(position)})
		return nil
	})
	return all, err
}

// DeleteEvidence removes a household's archive, so that it can be written again.
func (s *Store) DeleteEvidence(ctx context.Context, household string) error {
	return s.conn.Exec(ctx, fmt.Sprintf("ALTER TABLE weft_store.evidence DELETE WHERE %s SETTINGS mutations_sync = 2", inHousehold(household)))
}

// CountEvidence counts the selected events.
func (s *Store) CountEvidence(ctx context.Context, household string, f EvidenceFilter) (n uint64, err error) {
	if parts := f.split(); len(parts) > 1 {
		return s.countParts(ctx, household, parts)
	}
	err = s.one(ctx, fmt.Sprintf("SELECT uniqExact(position) FROM weft_store.evidence WHERE %s", f.where(household)), &n)
	return n, err
}
