package mention

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// Sensors repeat a few short values very often, so those matches are kept.
	maxCachedBytes, maxCached = 100, 1 << 16
)

// fieldKind is what a field of an event's data holds.
type fieldKind uint8

const (
	prose     fieldKind = iota // Anything that someone wrote. A field that Weft does not know is this.
	party                      // A person, by name, handle, number or email address.
	reference                  // Any entity.
	location                   // The name of a place.
	technical                  // Weft's own vocabulary, times and references to events.
)

var (
	partyFields     = text.WordSet("from to with attendees speaker people person conversation")
	locationFields  = text.WordSet("place destination")
	technicalFields = text.WordSet(`start end eta tz rrule exdates recurrence_id valid_from valid_to status direction mode metric unit
		path kind app sha256 action scope target property display anchors anchor geocoder saw evidence model version parent strategy rules`)
)

func kindOf(eventType, key string) fieldKind {
	switch {
	case strings.HasPrefix(eventType, "x."):
		return prose
	case key == "entity" && eventType != event.TypeSensorState:
		return reference
	case partyFields[key], key == "name" && (eventType == event.TypeVisionDetection || eventType == event.TypeContactCard):
		return party
	case locationFields[key]:
		return location
	case technicalFields[key]:
		return technical
	}
	return prose
}

// field is one string of an event's data.
type field struct {
	kind       fieldKind
	key, value string
}

// eachField visits the strings of a JSON value, under the innermost key that holds each.
func eachField(eventType, key string, value gjson.Result, visit func(field)) {
	kind := kindOf(eventType, key)
	switch {
	case kind == technical:
	case value.Type == gjson.String:
		visit(field{kind, key, value.Str})
	case value.Type == gjson.Number && mayBePhone(eventType, key):
		visit(field{kind, key, value.Raw}) // A phone number may have been typed as one.
	case value.IsArray():
		for _, element := range value.Array() {
			eachField(eventType, key, element, visit)
		}
	case value.IsObject():
		value.ForEach(func(inner, member gjson.Result) bool {
			eachField(eventType, inner.Str, member, visit)
			return true
		})
	}
}

func mayBePhone(eventType, key string) bool {
	return strings.Contains(key, "phone") || eventType == event.TypeFactStated || eventType == event.TypeFeedback
}

// About says whether an event belongs to the subject, refers to it, names it or lies within it.
func (s *Subject) About(e *event.Event) Match {
	switch {
	case e.Person != "" && s.members[e.Person]:
		return sure("it is their own event")
	case s.devices[e.Source]:
		return sure("it comes from that device")
	}
	data := gjson.ParseBytes(e.Data)
	best := s.at(e, data).Or(s.byDevice(e))
	eachField(e.Type, "", data, func(f field) {
		if best.Level == Sure || f.kind == location {
			return
		}
		best = best.Or(s.inField(f))
		if f.kind == prose && len(s.roles) > 0 {
			best = best.Or(s.byRole(f, authorOf(e, data), isSigned(e, data)))
		}
	})
	if s.evidence[e.Ref()] {
		best = best.Or(sure("memory has a fact about it from this event"))
	}
	return best
}

func (s *Subject) byDevice(e *event.Event) Match {
	if e.Person != "" || !s.ownsDevice(e.Source) {
		return Match{}
	}
	m := sure("it comes from their device")
	if e.Type == event.TypeLocationZone || e.Type == event.TypeContactCard || e.Type == event.TypeFactStated {
		return m.AtMostDoubtful("it may be the whole household's")
	}
	return m
}

// At says whether an event took place at the subject. One that only speaks of it is doubtful.
func (s *Subject) At(e *event.Event) Match {
	there := s.at(e, gjson.ParseBytes(e.Data))
	if there.Level == Sure {
		return there
	}
	return there.Or(s.About(e).AtMostDoubtful("the event is not at the place"))
}

func (s *Subject) at(e *event.Event, data gjson.Result) Match {
	var named Match
	for _, key := range []string{"place", "destination"} {
		if value := data.Get(key).Str; value != "" {
			named = named.Or(s.inField(field{location, key, value}))
		}
	}
	lat, lon := data.Get("lat"), data.Get("lon")
	if lat.Type != gjson.Number || lon.Type != gjson.Number || len(s.area.own) == 0 {
		return named
	}
	inside := s.area.holds(lat.Num, lon.Num)
	if e.Type == event.TypePlaceNamed && data.Get("into").Exists() {
		inside = inside.Or(s.area.holds(data.Get("into.lat").Num, data.Get("into.lon").Num))
	}
	if e.Type == event.TypeLocationZone {
		if s.evidence[e.Ref()] {
			return sure("it is the place's zone")
		}
		inside = inside.AtMostDoubtful("it is the zone of another place")
	}
	if !s.area.near(lat.Num, lon.Num) {
		named = named.AtMostDoubtful("its coordinates are elsewhere")
	}
	return named.Or(inside)
}

func authorOf(e *event.Event, data gjson.Result) string {
	named := data.Get("speaker").Str + data.Get("from").Str
	return graph.Author(&model.Evidence{Ref: e.Ref(), Person: e.Person}, named)
}

// isSigned is false for a message without a sender, since the phone's person may have received it.
func isSigned(e *event.Event, data gjson.Result) bool {
	return e.Type == event.TypeNoteWritten || e.Type == event.TypeFeedback || data.Get("speaker").Exists() || data.Get("from").Exists()
}

func (s *Subject) inField(f field) Match {
	m, cached := s.cache[f]
	if cached {
		return m
	}
	switch {
	case f.kind == reference, f.kind == party && !s.isPlace:
		m = s.asParty(f)
	case f.kind == location:
		m = s.asLocation(f)
	default:
		m = s.InText(f.value)
	}
	if m.Level != None {
		m.Why = "its " + labelOf(f.key) + " " + m.Why
	}
	if len(f.value) <= maxCachedBytes && len(s.cache) < maxCached {
		s.cache[f] = m
	}
	return m
}

func labelOf(key string) string {
	switch key {
	case "from":
		return "sender"
	case "to":
		return "recipient"
	case "with":
		return "other party"
	case "attendees", "people", "aliases", "phones", "emails", "tags", "steps":
		return "list of " + key
	}
	return key
}

// asParty matches a value that is a whole name, which the graph may know.
func (s *Subject) asParty(f field) Match {
	// The graph gives a number that two people share to one of them.
	byAddress := s.byNumber(f.value).Or(s.byEmail(f.value))
	if byAddress.Level == Doubtful && len(s.shared) > 0 {
		return byAddress
	}
	someoneElse := false
	for _, viewer := range s.viewers {
		g := s.graphs[viewer]
		e := g.Resolve(f.value)
		if e != nil && s.owns(viewer, e) {
			return sure("is " + quote(f.value))
		}
		someoneElse = someoneElse || e != nil && g.IsListed(e)
	}
	if someoneElse {
		return Match{}
	}
	within := s.inText(f.value, true)
	if f.key == "conversation" {
		_, isNumber := numberOf(f.value)
		isAddress := !strings.ContainsAny(f.value, " ,") && len(emailsIn(f.value)) == 1
		if !isNumber && !isAddress {
			within = within.AtMostDoubtful("others may be in it too")
		}
	}
	return s.asName(f.value).Or(within)
}

// asLocation matches a place's name, which may be followed by its address.
func (s *Subject) asLocation(f field) Match {
	first, _, _ := strings.Cut(f.value, ",")
	var whole Match
	if slices.ContainsFunc(s.names, func(n *name) bool { return n.place }) || len(s.Entities) == 0 {
		whole = s.asName(f.value).Or(s.asName(first).AtMostDoubtful("that may be another of that name"))
	}
	if whole.Level == Doubtful && len(wordsOf(first)) == 1 {
		return whole
	}
	return whole.Or(s.InText(f.value))
}

// asName matches a value that is nothing but a name, where even an ordinary word is one.
func (s *Subject) asName(value string) Match {
	given := &name{words: withoutArticle(wordsOf(value))}
	var best Match
	for _, n := range s.names {
		if given.equals(&name{words: withoutArticle(n.words)}) {
			best = best.Or(n.qualify(sure("is " + quote(value))))
		}
	}
	return best
}

func withoutArticle(words []word) []word {
	if len(words) > 1 && words[0].key == "the" {
		return words[1:]
	}
	return words
}
