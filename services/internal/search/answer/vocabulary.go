package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// Vocabulary is the names in one viewer's memory that a query can use. Each list is sorted.
type Vocabulary struct {
	// Members is the household's people. Each one's ID is a handle, for a query's person.
	Members []Named
	// Contacts is everybody else, and whoever a call, message or photo names. Each one's ID is for a query's with.
	Contacts []Named
	// Places is the names of places, and Areas the towns, regions and countries that anyone was in.
	Places, Areas []string
	// Kinds is the kinds and activities of the scenes that there are, Titles those of appointments that were
	// kept, and Apps the apps of messages.
	Kinds, Titles, Apps []string
}

// Named is somebody, with all that they are called.
type Named struct {
	ID    string
	Names []string
}

// Vocabulary must not be changed.
func (m *Memory) Vocabulary() *Vocabulary { return m.vocabulary() }

type set map[string]bool

func (s set) add(names ...string) {
	for _, name := range names {
		if name != "" && !s[name] {
			s[name] = true
		}
	}
}

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

func (m *Memory) findVocabulary() *Vocabulary {
	places, areas, kinds, titles, apps, named := set{}, set{}, set{}, set{}, set{}, set{}
	addPlace := func(p event.Place) {
		places.add(p.Name)
		if towns.IsNear(p) {
			areas.add(p.Town)
		}
		areas.add(p.Region, p.Country)
	}
	for _, s := range m.scenes() {
		addPlace(s.place)
		addPlace(s.origin)
		kinds.add(s.Kind, s.Activity)
		titles.add(m.titleOf(s))
	}
	for _, e := range m.entities {
		if e.RadiusM > 0 {
			places.add(e.Name)
		}
	}
	for _, e := range m.events() {
		switch d := e.Data.(type) {
		case *event.CallLogged:
			named.add(d.With)
		case *event.MessageText:
			named.add(d.From)
			named.add(d.To...)
			apps.add(d.App)
		case *event.PhotoTaken:
			named.add(d.People...)
			addPlace(m.placeOfPhoto(e))
		}
	}

	v := &Vocabulary{Places: places.sorted(), Areas: areas.sorted(), Kinds: kinds.sorted(), Titles: titles.sorted(), Apps: apps.sorted()}
	people := m.people()
	for _, handle := range people.members {
		v.Members = append(v.Members, Named{handle, people.namesOf(handle)})
	}
	for _, id := range people.others {
		v.Contacts = append(v.Contacts, Named{people.label(id), people.namesOf(id)})
	}
	for _, name := range named.sorted() {
		if people.identify(name) == "" {
			v.Contacts = append(v.Contacts, Named{name, withFirstName([]string{name})})
		}
	}
	return v
}

// withFirstName adds the first word of the first name, by which people are usually asked about.
func withFirstName(names []string) []string {
	first, _, several := strings.Cut(names[0], " ")
	if several && len(first) > 2 && !strings.ContainsAny(first, "'’.+0123456789") && !text.IsStop(text.Fold(first)) {
		return addNew(names, first)
	}
	return names
}
