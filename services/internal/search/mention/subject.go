package mention

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// The kinds of entity that are matched in ways of their own.
const (
	person = "person"
	place  = "place"
	device = "device"
)

// Subject is what a name stands for, in every view of a household. It is not safe for concurrent use.
type Subject struct {
	// Entities lists what the name was found to mean, by viewer.
	Entities map[string][]*event.Entity

	graphs  map[string]*graph.Graph
	viewers []string
	// isPlace says that it is nothing but places, which are never senders or speakers.
	isPlace bool

	members, devices map[string]bool
	evidence         map[event.Ref]bool
	names            []*name
	numbers          []text.Phone
	// threads are the numbers after which conversations with them are named.
	threads []text.Phone
	// shared has those of its numbers and email addresses that are on someone else's card too.
	shared map[string]bool
	emails map[string]bool
	roles  []graph.Role
	area   area
	// others has the names of everything else, by their first word.
	others map[string][]*name

	cache map[field]Match
}

// Entity looks a name or an id up in the graphs, given by viewer. One that none has stands for itself.
func Entity(graphs map[string]*graph.Graph, asked string) *Subject { return find(graphs, asked, "") }

// Place is Entity among the places only.
func Place(graphs map[string]*graph.Graph, asked string) *Subject { return find(graphs, asked, place) }

func find(graphs map[string]*graph.Graph, asked, kind string) *Subject {
	s := &Subject{
		Entities: map[string][]*event.Entity{}, graphs: graphs, viewers: slices.Sorted(maps.Keys(graphs)), isPlace: true,
		members: map[string]bool{}, devices: map[string]bool{}, evidence: map[event.Ref]bool{}, emails: map[string]bool{},
		shared: map[string]bool{}, others: map[string][]*name{}, cache: map[field]Match{},
	}
	ids := idsOf(graphs, asked, kind)
	for _, viewer := range s.viewers {
		g := graphs[viewer]
		for _, id := range ids {
			// One view may have merged what another knows by a different id.
			e := g.Resolve(id)
			if e != nil && !slices.Contains(s.Entities[viewer], e) {
				s.Entities[viewer] = append(s.Entities[viewer], e)
				s.add(g, e)
			}
		}
	}
	if len(ids) == 0 {
		s.isPlace = kind == place
		s.addName(asked, kind)
		s.members[strings.ToLower(asked)] = !s.isPlace
	}
	s.addOthers()
	return s
}

// idsOf takes an id to mean that entity alone, and a name to mean all that answer to it.
func idsOf(graphs map[string]*graph.Graph, asked, kind string) []string {
	var ids []string
	for _, g := range graphs {
		exact := g.Entity(asked)
		if exact != nil && (kind == "" || exact.Kind == kind) {
			return []string{asked}
		}
		for _, e := range g.Find(asked) {
			if kind == "" || e.Kind == kind {
				ids = append(ids, e.ID)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s *Subject) add(g *graph.Graph, e *event.Entity) {
	s.isPlace = s.isPlace && e.Kind == place
	// The graph does not know a member whose events are all telemetry, so any id may be a handle.
	if e.Kind != place {
		s.members[e.ID] = true
	}
	if e.Kind == device {
		s.devices[e.ID] = true
	}
	if e.RadiusM > 0 {
		s.area.own = append(s.area.own, e)
	}
	for _, part := range g.Entities {
		if part.MergedInto == e.ID {
			s.area.own = append(s.area.own, part)
		}
	}

	profile := g.Profile(e)
	s.roles = append(s.roles, profile.Roles...)
	for _, ref := range profile.Evidence {
		s.evidence[ref] = true
	}
	for _, written := range profile.Names {
		// A device is known by its source, whose words name a family and a person instead.
		if e.Kind != device || written != e.ID {
			s.addName(written, e.Kind)
		}
	}
	for _, address := range profile.Addresses {
		n := newName(address, place)
		n.shared = e.Kind != place // Others may live there too.
		s.keep(n)
		street, _, _ := strings.Cut(address, ",")
		n = newName(street, place)
		n.part = true
		s.keep(n)
	}
}

func (s *Subject) addName(written, kind string) {
	if n, ok := numberOf(written); ok {
		s.numbers = append(s.numbers, n)
		return
	}
	if emails := emailsIn(written); len(emails) > 0 {
		s.emails[emails[0]] = true
		return
	}
	whole := newName(written, kind)
	s.keep(whole)
	if len(whole.words) == 2 && !whole.place && !whole.unspaced() && !whole.words[0].possessive {
		// As in @WillTurner.
		s.keep(newName(whole.words[0].written+whole.words[1].written, kind))
	}
	for _, part := range whole.parts() {
		s.keep(part)
	}
}

// keep adds a name, or merges it with another spelling of itself.
func (s *Subject) keep(n *name) {
	if len(n.words) == 0 {
		return
	}
	i := slices.IndexFunc(s.names, n.equals)
	if i < 0 {
		s.names = append(s.names, n)
		return
	}
	old := s.names[i]
	old.part = old.part && n.part
	old.surname = old.surname && n.surname
	old.lowerCase = old.lowerCase && n.lowerCase
	old.place = old.place && n.place
}

func (s *Subject) owns(viewer string, e *event.Entity) bool {
	return slices.Contains(s.Entities[viewer], e)
}

func (s *Subject) addOthers() {
	for _, viewer := range s.viewers {
		g := s.graphs[viewer]
		for _, e := range g.Entities {
			if s.owns(viewer, e) || e.Kind == device || slices.Contains(s.area.own, e) {
				continue
			}
			if e.RadiusM > 0 {
				s.area.addNeighbour(e)
			}
			for _, written := range append([]string{e.Name}, e.Aliases...) {
				s.addOther(newName(written, e.Kind), g.IsListed(e))
				if g.IsListed(e) {
					s.noteShared(written)
				}
			}
		}
	}
}

// addOther notes another entity's name. Sharing a name makes a match doubtful only if the other is a member
// or has a card: someone known only as a sender or speaker is often the subject again.
func (s *Subject) addOther(other *name, listed bool) {
	if len(other.words) == 0 {
		return
	}
	first := other.words[0].key
	s.others[first] = append(s.others[first], other)
	s.names = slices.DeleteFunc(s.names, func(n *name) bool { return n.part && listed && n.equals(other) })
	for _, n := range s.names {
		givenName := len(n.words) == 1 && n.words[0].key == first && !other.words[0].possessive
		if listed && !n.place && (n.equals(other) || givenName) {
			n.shared = true
		}
	}
}

// LearnNumbers notes the numbers that messages show to be the subject's, though no card does.
func (s *Subject) LearnNumbers(evidence []*model.Evidence) {
	for _, e := range evidence {
		message, ok := e.Data.(*event.MessageText)
		if !ok || s.isPlace {
			continue
		}
		n, isNumber := numberOf(message.Conversation)
		if isNumber && !slices.Contains(s.threads, n) && !s.members[e.Person] && s.inField(field{party, "from", message.From}).Level == Sure {
			s.threads = append(s.threads, n)
		}
	}
	clear(s.cache)
}

// Conflated names two cards that the graph takes for one person only because they share a number
// or an email address, as a couple's may. It returns nil if there are none.
func (s *Subject) Conflated(viewer string) (id string, names []string) {
	for _, e := range s.Entities[viewer] {
		if names := s.graphs[viewer].Conflated(e); names != nil {
			return e.ID, names
		}
	}
	return "", nil
}

// People lists the ids of the different people that the name could mean.
func (s *Subject) People() []string {
	var ids []string
	for _, viewer := range s.viewers {
		for _, e := range s.Entities[viewer] {
			if e.Kind == person && !slices.ContainsFunc(ids, func(id string) bool { return s.same(id, e.ID) }) {
				ids = append(ids, e.ID)
			}
		}
	}
	return ids
}

func (s *Subject) same(a, b string) bool {
	return slices.ContainsFunc(s.viewers, func(viewer string) bool {
		g := s.graphs[viewer]
		return g.Resolve(a) != nil && g.Resolve(a) == g.Resolve(b)
	})
}

// ownsDevice reports whether a source is named after one of the subject's members, as phone/mei is.
func (s *Subject) ownsDevice(source string) bool {
	family, name, _ := strings.Cut(source, "/")
	return (family == "phone" || family == "wearable") && s.members[name]
}

// IsMember reports whether it is the member of the household who has a handle.
func (s *Subject) IsMember(handle string) bool { return s.members[handle] }
