package steward

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// ErrSelector means that a selector is empty or contradicts itself.
var ErrSelector = errors.New("invalid selector")

// Selector says which of a household's events to forget. An event must meet every condition.
type Selector struct {
	Events []event.Ref `json:"events,omitempty"`
	// From and To select events that overlap the half-open range.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Source and Type may end in *.
	Source       string `json:"source,omitempty"`
	Type         string `json:"type,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Person selects the events whose person has this handle, and that person's contact cards.
	Person string `json:"person,omitempty"`
	// Place selects the events that name it as their place, or lie within it.
	Place string `json:"place,omitempty"`
	// Near is for a place that has no name.
	Near *Circle `json:"near,omitempty"`
	// Entity selects the events that mention it by any of its names, or lie within it.
	Entity string `json:"entity,omitempty"`
	// Expire selects what these retention rules no longer keep. It spares an item while any of its
	// revisions is kept.
	Expire []event.RetentionRule `json:"expire,omitempty"`
	// All selects the whole household. It must be asked for: an empty selector is refused.
	All bool `json:"all,omitempty"`
	// Until spares what arrived after a preview's position, so that only what was shown goes.
	Until event.Position `json:"until,omitzero"`
}

// Circle is an area on the map.
type Circle struct {
	Lat     float64 `json:"lat"`
	Lon     float64 `json:"lon"`
	RadiusM float64 `json:"radius_m"`
}

// Validate reports what is wrong with the selector.
func (s Selector) Validate() error {
	narrowed := len(s.Events)+len(s.Expire) > 0 || !s.From.IsZero() || !s.To.IsZero() || s.Near != nil ||
		s.Source+s.Type+s.Conversation+s.Person+s.Place+s.Entity != ""
	var fault string
	switch {
	case s.Events != nil && len(s.Events) == 0:
		fault = "events is empty"
	case !narrowed && !s.All:
		fault = "say what to forget: events, from, to, source, type, conversation, person, place, near, entity, or all"
	case narrowed && s.All:
		fault = "all takes no other condition"
	case !s.From.IsZero() && !s.To.IsZero() && !s.From.Before(s.To):
		fault = "from must be before to"
	case slices.ContainsFunc(s.Events, func(r event.Ref) bool { return r.Source == "" || r.ID == "" }):
		fault = "each of events needs a source and an id"
	case s.Person != "" && !event.ValidHandle(s.Person):
		fault = "person must be a handle; for someone's name, use entity"
	case s.Near != nil && (s.Near.RadiusM <= 0 || s.Near.Lat < -90 || s.Near.Lat > 90 || s.Near.Lon < -180 || s.Near.Lon > 180):
		fault = "near needs a latitude, a longitude and a radius_m above zero"
	}
	for _, rule := range s.Expire {
		fault = cmp.Or(fault, checkRule(rule))
	}
	if fault == "" {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrSelector, fault)
}

// matcher is a selector whose names have been looked up.
type matcher struct {
	Selector
	events        map[event.Ref]bool
	place, entity referent
	now           time.Time
}

func newMatcher(s Selector, entities []*event.Entity, now time.Time) *matcher {
	m := &matcher{Selector: s, now: now, events: map[event.Ref]bool{}, entity: resolve(s.Entity, entities)}
	m.place = resolve(s.Place, slices.DeleteFunc(slices.Clone(entities), func(e *event.Entity) bool { return e.Kind != "place" }))
	for _, ref := range s.Events {
		m.events[ref] = true
	}
	return m
}

func (m *matcher) matches(e *event.Event) bool {
	switch {
	case len(m.events) > 0 && !m.events[e.Ref()],
		len(m.Expire) > 0 && !expired(m.Expire, e.Type, e.Time, m.now),
		m.Source != "" && !fits(m.Source, e.Source),
		m.Type != "" && !fits(m.Type, e.Type),
		!m.To.IsZero() && !e.Time.Before(m.To),
		!m.From.IsZero() && e.Time.Before(m.From) && !field(e, "end").Time().After(m.From),
		m.Conversation != "" && field(e, "conversation").Str != m.Conversation,
		m.Person != "" && e.Person != m.Person && (e.Type != event.TypeContactCard || field(e, "person").Str != m.Person),
		m.Near != nil && !m.Near.holds(e),
		m.Place != "" && !m.place.holds(e) && !m.place.named(field(e, "place").Str) && !m.place.named(field(e, "destination").Str),
		m.Entity != "" && !m.entity.holds(e) && !m.entity.named(e.Person) && !m.entity.named(e.Source) && !m.entity.within(gjson.ParseBytes(e.Data)):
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
	lat, lon := field(e, "lat"), field(e, "lon")
	return lat.Type == gjson.Number && lon.Type == gjson.Number && model.DistanceM(c.Lat, c.Lon, lat.Num, lon.Num) <= c.RadiusM
}

// referent is what a name stands for: all its other names, folded, and any area.
type referent struct {
	names   []string
	circles []Circle
}

// resolve looks a name or id up among the entities. One that none has stands for itself.
func resolve(name string, entities []*event.Entity) referent {
	asked := fold(name)
	r := referent{names: []string{asked}}
	for _, e := range entities {
		names := []string{fold(e.ID), fold(e.Name)}
		for _, alias := range e.Aliases {
			names = append(names, fold(alias))
		}
		if asked == "" || !slices.Contains(names, asked) {
			continue
		}
		if r.names = append(r.names, names...); e.RadiusM > 0 {
			r.circles = append(r.circles, Circle{e.Lat, e.Lon, e.RadiusM})
		}
	}
	slices.Sort(r.names)
	r.names = slices.DeleteFunc(slices.Compact(r.names), func(name string) bool { return name == "" })
	return r
}

func fold(s string) string { return strings.TrimSpace(text.Fold(s)) }

func (r referent) holds(e *event.Event) bool {
	return slices.ContainsFunc(r.circles, func(c Circle) bool { return c.holds(e) })
}

// within reports whether any string in a JSON value names the referent.
func (r referent) within(value gjson.Result) (found bool) {
	if value.Type != gjson.JSON {
		return r.named(value.Str)
	}
	value.ForEach(func(_, member gjson.Result) bool {
		found = r.within(member)
		return !found
	})
	return found
}

// named reports whether s has one of the names as whole words, so that Ann is not found in planning.
func (r referent) named(s string) bool {
	s = fold(s)
	for _, name := range r.names {
		for from := 0; ; {
			i := strings.Index(s[from:], name)
			if i < 0 {
				break
			}
			start := from + i
			if !joined(s[:start], name) && !joined(name, s[start+len(name):]) {
				return true
			}
			from = start + 1
		}
	}
	return false
}

// joined reports whether two texts, side by side, meet inside a word of a script that spaces its words.
func joined(left, right string) bool {
	spaced := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	}
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	return spaced(last) && spaced(first)
}
