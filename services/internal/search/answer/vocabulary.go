package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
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

// names is what some scenes and events name.
type names struct {
	places, areas, kinds, apps set
	// handles has the members whose events they are, and contacts whoever those name.
	handles, contacts set
	appointments      []*scene
}

func newNames() *names {
	return &names{places: set{}, areas: set{}, kinds: set{}, apps: set{}, handles: set{}, contacts: set{}}
}

func namesIn(scenes []*scene, events []*model.Evidence, gazetteer *graph.Gazetteer) *names {
	n := newNames()
	for _, s := range scenes {
		n.addPlace(s.place)
		n.addPlace(s.origin)
		n.kinds.add(s.Kind, s.Activity)
		if s.Kind == "appointment" {
			n.appointments = append(n.appointments, s)
		}
	}
	for _, e := range events {
		n.handles.add(e.Person)
		switch d := e.Data.(type) {
		case *event.CallLogged:
			n.contacts.add(d.With)
		case *event.MessageText:
			n.contacts.add(d.From)
			n.contacts.add(d.To...)
			n.apps.add(d.App)
		case *event.PhotoTaken:
			n.contacts.add(d.People...)
			n.addPlace(placeOfPhoto(e, gazetteer))
		}
	}
	return n
}

func (n *names) addPlace(p event.Place) {
	n.places.add(p.Name)
	if towns.IsNear(p) {
		n.areas.add(p.Town)
	}
	n.areas.add(p.Region, p.Country)
}

func (m *Memory) findNames() *names {
	all := newNames()
	for _, w := range m.weeks {
		own := w.arranged().names
		maps.Copy(all.places, own.places)
		maps.Copy(all.areas, own.areas)
		maps.Copy(all.kinds, own.kinds)
		maps.Copy(all.apps, own.apps)
		maps.Copy(all.handles, own.handles)
		maps.Copy(all.contacts, own.contacts)
		all.appointments = append(all.appointments, own.appointments...)
	}
	for _, e := range m.entities {
		if e.RadiusM > 0 {
			all.places.add(e.Name)
		}
	}
	return all
}

func (m *Memory) findVocabulary() *Vocabulary {
	n, titles := m.names(), set{}
	for _, s := range n.appointments {
		titles.add(m.titleOf(s))
	}
	v := &Vocabulary{Places: n.places.sorted(), Areas: n.areas.sorted(), Kinds: n.kinds.sorted(), Titles: titles.sorted(), Apps: n.apps.sorted()}
	people := m.people()
	for _, handle := range people.members {
		v.Members = append(v.Members, Named{handle, people.namesOf(handle)})
	}
	for _, id := range people.others {
		v.Contacts = append(v.Contacts, Named{people.label(id), people.namesOf(id)})
	}
	for _, name := range n.contacts.sorted() {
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
