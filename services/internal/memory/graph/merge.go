package graph

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// maxAliases is how many other names an entity lists. All of them still refer to it.
const maxAliases = 32

// merger holds the state of one Merge.
type merger struct {
	setting   *settings.Household
	schema    schema
	members   map[string]bool // The household's handles.
	directory *directory
	atlas     *atlas
	dwellings Gazetteer
	zoneCites map[event.Ref]cite
	homes     []settings.Home
	holidays  map[string]holidays
	entities  map[string]*event.Entity
	timelines map[topic]*timeline
	// latest is the time of the newest evidence, which stands in for now.
	latest time.Time
	// lastWord is that of the newest feedback, if that is later.
	lastWord time.Time
}

// Merge derives a household's entities, by id, and facts, by start and id. It sorts its inputs.
func Merge(claims []Claim, sightings []Sighting, s *settings.Household) ([]*event.Entity, []*event.Fact) {
	g := New(claims, sightings, s)
	return g.Entities, g.Facts
}

// Graph is a view's entities and facts, with the working that led to them.
type Graph struct {
	Entities []*event.Entity
	Facts    []*event.Fact

	*merger
	claims []Claim
}

// New is Merge for a caller that has questions about the result.
func New(claims []Claim, sightings []Sighting, s *settings.Household) *Graph {
	slices.SortFunc(claims, compareClaims)
	slices.SortFunc(sightings, CompareSightings)

	m := newMerger(claims, sightings, s)
	m.addContacts(claims)
	m.addDevices(sightings)
	places := m.findPlaces(claims, sightings)
	m.addStatements(claims)
	m.addCalendar(claims)
	m.addHomeAndWork(places, sightings)
	m.finishNames(claims)
	for _, e := range m.entities {
		e.Locality = towns.At(e.Lat, e.Lon)
	}
	m.addHabits(sightings, places)
	m.addFeedback(claims)

	facts := m.facts()
	entities := slices.SortedFunc(maps.Values(m.entities), func(a, b *event.Entity) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range entities {
		e.Aliases = slices.DeleteFunc(e.Aliases, func(alias string) bool { return alias == e.Name })
		slices.Sort(e.Aliases)
		if len(e.Aliases) == 0 {
			e.Aliases = nil
		}
	}
	return &Graph{entities, facts, m, claims}
}

func compareClaims(a, b Claim) int {
	if c := compareCites(a.cite, b.cite); c != 0 || a.statement == nil || b.statement == nil {
		return c
	}
	return cmp.Compare(a.statement.index, b.statement.index)
}

func newMerger(claims []Claim, sightings []Sighting, s *settings.Household) *merger {
	m := &merger{
		setting: s, schema: newSchema(s.Strategy.Graph), members: map[string]bool{},
		entities: map[string]*event.Entity{}, timelines: map[topic]*timeline{}, zoneCites: map[event.Ref]cite{},
		holidays: map[string]holidays{},
	}
	for _, c := range claims {
		m.members[c.person] = true
		// Feedback and names do not move latest: correcting an old import is no sign that its habits have lapsed.
		if c.feedback == nil && c.named == nil && c.geocoded == nil {
			m.latest = c.time
		} else if c.feedback != nil {
			m.lastWord = c.time
		}
		if c.card != nil && isHandle(c.card.Person) {
			m.members[c.card.Person] = true
		}
	}
	for i := range sightings {
		for handle := range strings.FieldsSeq(sightings[i].people) {
			m.members[handle] = true
		}
	}
	if n := len(sightings); n > 0 && sightings[n-1].startS > m.latest.Unix() {
		m.latest = time.Unix(sightings[n-1].startS, 0)
	}

	delete(m.members, "")
	for handle := range m.members {
		m.entity(handle, person, handle)
	}
	m.directory = newDirectory(claims, m.members)
	return m
}

// entity returns the entity with an id, making it if need be. Its kind is thing until something more is
// known.
func (m *merger) entity(id, kind, name string) *event.Entity {
	e := m.entities[id]
	if e == nil {
		e = &event.Entity{ID: id, Kind: thing, Name: text.Clip(name, maxNameRunes)}
		m.entities[id] = e
	}
	if id == household {
		e.Kind = household
	} else if e.Kind == thing {
		e.Kind = kind
	}
	return e
}

// mention returns the entity that a name refers to.
func (m *merger) mention(name, kind string) *event.Entity {
	return m.entity(m.directory.idOf(name), kind, name)
}

func addAlias(e *event.Entity, alias string) {
	alias = text.Clip(alias, maxNameRunes)
	if alias != "" && len(e.Aliases) < maxAliases && !slices.Contains(e.Aliases, alias) {
		e.Aliases = append(e.Aliases, alias)
	}
}

// add puts an assertion on its timeline. Without a start it holds from the time of its event.
func (m *merger) add(entity, property string, many bool, a assertion) {
	if name, declared := m.schema.declared[keyOf(property)]; declared {
		property, many = name, m.schema.Properties[name].Many
	}
	if a.from.IsZero() {
		a.from = a.time
	}
	switch {
	case a.key != "" || a.value == nil:
	case a.object != "":
		a.key = a.object
	case many:
		a.key = "=" + keyOf(valueText(a.value))
	default:
		// A change of case can be the whole update, as in a password.
		a.key = "=" + valueText(a.value)
	}

	t := m.timelines[topic{entity, property}]
	if t == nil {
		t = &timeline{many: many}
		m.timelines[topic{entity, property}] = t
	}
	t.assertions = append(t.assertions, &a)
}

func (m *merger) facts() []*event.Fact {
	var facts []*event.Fact
	for about, t := range m.timelines {
		for _, r := range t.runs() {
			facts = append(facts, m.fact(about, r))
		}
	}
	slices.SortFunc(facts, func(a, b *event.Fact) int {
		return cmp.Or(a.ValidFrom.Compare(b.ValidFrom), cmp.Compare(a.ID, b.ID))
	})
	return facts
}

// factID leaves out times and evidence, so that a run keeps its id as it grows at either end.
func factID(about topic, r *run) string {
	return model.NewID("fact", about.entity, about.property, r.first().key, strconv.Itoa(r.ordinal))
}

func (m *merger) fact(about topic, r *run) *event.Fact {
	first := r.first()
	f := &event.Fact{
		ID: factID(about, r), Kind: first.kind, Entity: about.entity, Property: about.property,
		Value: first.value, Object: first.object, ValidFrom: m.local(first.from, first.cite), People: []string{},
	}
	if !r.to.IsZero() {
		f.ValidTo = m.local(r.to, cmp.Or(r.supersededBy, r).first().cite)
	}
	if r.supersededBy != nil {
		f.SupersededBy = factID(about, r.supersededBy)
	}

	for _, a := range r.support {
		f.Confidence = max(f.Confidence, round(a.confidence, 100))
		if f.Known.IsZero() || !a.known.IsZero() && a.known.Before(f.Known) {
			f.Known = a.known.UTC()
		}
	}
	for _, a := range cited(r.support, m.schema.MaxEvidence) {
		f.Evidence = append(f.Evidence, a.ref)
	}
	slices.SortFunc(f.Evidence, model.CompareRefs)
	f.Evidence = slices.Compact(f.Evidence)

	for _, id := range []string{f.Entity, f.Object} {
		if m.members[id] {
			f.People = append(f.People, id)
		}
	}
	if len(f.People) == 0 && first.person != "" && f.Entity != household {
		f.People = append(f.People, first.person)
	}
	slices.Sort(f.People)
	f.People = slices.Compact(f.People)

	f.Summary = m.summarize(f)
	return f
}

// local gives a time of a cite's on the local clock, within the years that every store can hold.
func (m *merger) local(t time.Time, of cite) time.Time {
	switch {
	case t.Year() < 1900:
		return time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	case t.Year() > 2200:
		return time.Date(2200, 12, 31, 0, 0, 0, 0, time.UTC)
	case of.local:
		return model.AtOffset(t, model.Offset(t))
	}
	return m.setting.Local(t)
}

// cited keeps the first of a list in time order, and the latest, up to a limit.
func cited[T any](all []T, limit int) []T {
	if len(all) <= limit {
		return all
	}
	return append(all[:1:1], all[len(all)-limit+1:]...)
}
