package steward

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/barrier"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/search/mention"
	"github.com/weftlog/weft/services/internal/store"
)

// matcher is a selector whose names have been looked up.
type matcher struct {
	Selector
	background
	events, included map[event.Ref]bool
	place, entity    *mention.Subject
	// These are the same names, as earlier revisions of cards and zones had them.
	formerPlace, formerEntity *mention.Subject
	expiry                    *expiry
}

// matcher looks a selector's names up. An error names only the people whom the viewer can see.
func (s *Steward) matcher(ctx context.Context, household string, selector Selector, viewer string) (*matcher, error) {
	if err := selector.Validate(); err != nil {
		return nil, err
	}
	// Places are discovered from the stored scenes.
	looksUp := selector.Place != "" || selector.Entity != ""
	replays := s.Replays(household)
	if looksUp {
		if err := s.Sync(ctx, household); err != nil {
			return nil, err
		}
	}
	m, err := newMatcher(selector, s.background(ctx, household, selector.Until), time.Now())
	if looksUp && (replays%2 == 1 || s.Replays(household) != replays) {
		return nil, barrier.ErrRebuilding
	}
	if err != nil {
		return nil, err
	}
	return m, m.checkOnePerson(viewer)
}

func newMatcher(s Selector, b background, now time.Time) (*matcher, error) {
	m := &matcher{Selector: s, background: b, events: setOf(s.Events), included: setOf(s.Include)}
	if len(s.Expire) > 0 {
		m.expiry = &expiry{rules: s.Expire, now: now, schedule: b.schedule}
	}
	if s.Place == "" && s.Entity == "" {
		return m, nil
	}
	if err := m.lookUp(); err != nil {
		return nil, fmt.Errorf("look the name up: %w", err)
	}
	return m, nil
}

func (m *matcher) lookUp() error {
	graphs, err := m.graphs()
	if err != nil {
		return err
	}
	former, err := m.former()
	if err != nil {
		return err
	}
	if m.Place != "" {
		m.place = mention.Place(graphs, m.Place)
	}
	if m.Place != "" && former != nil {
		m.formerPlace = mention.Place(former, m.Place)
	}
	if m.Entity == "" {
		return nil
	}
	if former != nil {
		m.formerEntity = mention.Entity(former, m.Entity)
	}
	m.entity = mention.Entity(graphs, m.Entity)
	evidence, err := m.evidence()
	m.entity.LearnNumbers(evidence)
	return err
}

func setOf(refs []event.Ref) map[event.Ref]bool {
	set := make(map[event.Ref]bool, len(refs))
	for _, ref := range refs {
		set[ref] = true
	}
	return set
}

func (m *matcher) checkOnePerson(viewer string) error {
	if m.entity == nil {
		return nil
	}
	// A caller who gives the id confirms that the merged cards are one person.
	id, names := m.entity.Conflated("")
	if names != nil && id != m.Entity {
		return fmt.Errorf("%w: entity: the cards %q and %q count as one person, because they share a number or an email address; "+
			"to forget both, give the id %q, or else first state that one is distinct_from the other", ErrSelector, names[0], names[1], id)
	}
	people := m.entity.People()
	if len(people) < 2 {
		return nil
	}
	var shown []string
	for _, e := range m.entities(viewer) {
		if slices.Contains(people, e.ID) {
			shown = append(shown, fmt.Sprintf("%q", e.ID))
		}
	}
	if hidden := len(people) - len(shown); hidden > 0 {
		shown = append(shown, fmt.Sprintf("%d in private views", hidden))
	}
	return fmt.Errorf("%w: entity: %d people go by that name, so give one's id: %s", ErrSelector, len(people), strings.Join(shown, ", "))
}

// entities lists what the selector's names mean in a view.
func (m *matcher) entities(viewer string) []event.Entity {
	var found []event.Entity
	for _, subject := range []*mention.Subject{m.place, m.entity} {
		if subject == nil {
			continue
		}
		for view, entities := range subject.Entities {
			for _, e := range entities {
				if view == "" || view == viewer || viewer == store.Everyone {
					found = append(found, *e)
				}
			}
		}
	}
	// Of one id, the form that knows the most names comes first.
	slices.SortFunc(found, func(a, b event.Entity) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(len(b.Aliases), len(a.Aliases)), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(found, func(a, b event.Entity) bool { return a.ID == b.ID })
}

func (m *matcher) search(steward *Steward, household string) *search {
	s := newSearch(steward.Log, household, m.match)
	s.expiring = m.expiry != nil
	s.background = &m.background
	if sieves := m.sieves(); sieves != nil {
		s.narrowing = &narrowing{steward: steward, sieves: sieves}
	}
	return s
}

// match tests every condition. The match is doubtful if any of them is.
func (m *matcher) match(e *event.Event, at event.Position) (mention.Match, error) {
	if m.Until != 0 && at > m.Until || !m.meetsPlainConditions(e) {
		return mention.Match{}, nil
	}
	found := mention.Match{Level: mention.Sure}
	if !m.From.IsZero() || !m.To.IsZero() {
		inRange, err := m.inRange(e)
		if err != nil || inRange.Level == mention.None {
			return inRange, err
		}
		found = found.And(inRange)
	}
	if m.expiry != nil {
		expired, err := m.expiry.expired(e)
		if err != nil || !expired {
			return mention.Match{}, err
		}
		found = found.And(mention.Match{Level: mention.Sure, Why: "it is older than its rule allows"})
	}
	if m.place != nil {
		found = found.And(nowOrFormerly(e, (*mention.Subject).At, m.place, m.formerPlace))
	}
	if m.entity != nil {
		found = found.And(nowOrFormerly(e, (*mention.Subject).About, m.entity, m.formerEntity))
	}

	if found.Level == mention.Doubtful && (m.IncludeDoubtful || m.included[e.Ref()]) {
		found = mention.Match{Level: mention.Sure, Why: "included: " + found.Why}
	}
	found.Why = cmp.Or(found.Why, "it meets every condition")
	return found, nil
}

// nowOrFormerly doubts what only an earlier revision supports: the edit may have corrected a mistake.
func nowOrFormerly(e *event.Event, ask func(*mention.Subject, *event.Event) mention.Match, now, former *mention.Subject) mention.Match {
	found := ask(now, e)
	if found.Level != mention.None || former == nil {
		return found
	}
	return ask(former, e).AtMostDoubtful("only by a card, zone or note that has since been edited")
}

// meetsPlainConditions checks those that can never be in doubt.
func (m *matcher) meetsPlainConditions(e *event.Event) bool {
	switch {
	case len(m.events) > 0 && !m.events[e.Ref()],
		m.Source != "" && !fits(m.Source, e.Source),
		m.Type != "" && !fits(m.Type, e.Type),
		m.Conversation != "" && field(e, "conversation").Str != m.Conversation,
		m.Person != "" && e.Person != m.Person && (e.Type != event.TypeContactCard || field(e, "person").Str != m.Person),
		m.Near != nil && !m.Near.holds(e):
		return false
	}
	return true
}

func field(e *event.Event, name string) gjson.Result { return gjson.GetBytes(e.Data, name) }

func fits(pattern, value string) bool {
	prefix, open := strings.CutSuffix(pattern, "*")
	return value == pattern || open && strings.HasPrefix(value, prefix)
}

func (c Circle) holds(e *event.Event) bool {
	return c.holdsPoint(e, "") || e.Type == event.TypePlaceNamed && c.holdsPoint(e, "into.")
}

func (c Circle) holdsPoint(e *event.Event, prefix string) bool {
	lat, lon := field(e, prefix+"lat"), field(e, prefix+"lon")
	return lat.Type == gjson.Number && lon.Type == gjson.Number && geo.DistanceM(c.Lat, c.Lon, lat.Num, lon.Num) <= c.RadiusM
}
