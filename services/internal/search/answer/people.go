package answer

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// directory says who is meant by a name, a handle, a number or an address.
type directory struct {
	// members are handles, and others the ids of everybody else in the graph.
	members, others []string
	entities        map[string]*event.Entity
	// ids lists whom each key may mean, and firstNames whom a first name alone may.
	ids, firstNames map[string][]string
}

func newDirectory(members []string, entities map[string]*event.Entity) *directory {
	d := &directory{members: members, entities: entities, ids: map[string][]string{}, firstNames: map[string][]string{}}
	for _, id := range slices.Sorted(maps.Keys(entities)) {
		if entities[id].Kind == "person" && !slices.Contains(members, id) {
			d.others = append(d.others, id)
		}
	}
	for _, id := range slices.Concat(members, d.others) {
		whole := d.wholeNamesOf(id)
		for i, name := range d.namesOf(id) {
			index := d.ids
			if i >= len(whole) {
				index = d.firstNames
			}
			index[keyOf(name)] = addNew(index[keyOf(name)], id)
		}
	}
	return d
}

// keyOf is the same for two spellings of a name, and for a phone number with and without its codes.
func keyOf(name string) string {
	const subscriberDigits = 8
	digits := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" +-().", r) {
			return -1
		}
		return r
	}, name)
	if len(digits) >= text.MinPhoneDigits && strings.Trim(digits, "0123456789") == "" {
		return digits[max(0, len(digits)-subscriberDigits):]
	}
	return strings.Join(strings.Fields(text.Fold(name)), " ")
}

func (d *directory) wholeNamesOf(id string) []string {
	e := d.entities[id]
	if e == nil {
		return []string{id}
	}
	return addNew(addNew(addNew(nil, e.Name), e.Aliases...), id)
}

func (d *directory) namesOf(id string) []string { return withFirstName(d.wholeNamesOf(id)) }

// identify gives the one person whom a recorded name means, or "".
func (d *directory) identify(name string) string {
	if slices.Contains(d.members, name) {
		return name
	}
	if ids := d.ids[keyOf(name)]; len(ids) == 1 {
		return ids[0]
	}
	return ""
}

// label is what a result calls somebody: a member by handle, and anyone else by name.
func (d *directory) label(id string) string {
	if e := d.entities[id]; e != nil && e.Name != "" && !slices.Contains(d.members, id) {
		return e.Name
	}
	return id
}

// labelRecorded is label for a name as an event has it.
func (d *directory) labelRecorded(name string) string {
	if id := d.identify(name); id != "" {
		return d.label(id)
	}
	return name
}

// called is what a sentence calls a member.
func (d *directory) called(handle string) string {
	if e := d.entities[handle]; e != nil && e.Name != "" && e.Name != handle {
		return text.Clip(e.Name, maxNameRunes)
	}
	return text.Capital(handle)
}

// lookUp lists whom a name in a query may mean.
func (d *directory) lookUp(name string) []string {
	if slices.Contains(d.members, name) {
		return []string{name}
	}
	if ids := d.ids[keyOf(name)]; len(ids) > 0 {
		return ids
	}
	return d.firstNames[keyOf(name)]
}

// includedRelations gives the other relations that a word takes in.
var includedRelations = map[string][]string{
	"parent": {"mother", "father"}, "child": {"daughter", "son"}, "sibling": {"sister", "brother"},
	"partner": {"wife", "husband", "spouse", "girlfriend", "boyfriend"}, "spouse": {"wife", "husband"},
	"wife": {"spouse"}, "husband": {"spouse"},
}

// Relatives lists those who are a person's "mother" or the like at a time, as a query's person or with would name them.
func (m *Memory) Relatives(person, word string, at time.Time) (labels []string) {
	relation := graph.RelationOf(keyOf(word))
	for _, f := range m.edges[person] {
		related := f.Property == relation || slices.Contains(includedRelations[relation], f.Property)
		if related && (f.ValidTo.IsZero() || f.ValidTo.After(at)) && !m.withdrawn(f) {
			labels = addNew(labels, m.people().label(f.Object))
		}
	}
	slices.Sort(labels)
	return labels
}

// withdrawn reports whether a fact rests on retracted events alone.
func (m *Memory) withdrawn(f *event.Fact) bool {
	return len(f.Evidence) > 0 && !slices.ContainsFunc(f.Evidence, func(ref event.Ref) bool { return !m.retracted[ref] })
}

// member resolves a query's person to a handle. One that memory does not know may still have readings.
func (c *computation) member(field, name string) (string, error) {
	people := c.people()
	if name == "me" && !slices.Contains(people.members, name) {
		if c.Viewer == "" && len(people.members) == 1 {
			return people.members[0], nil
		}
		if c.Viewer == "" && len(people.members) > 1 {
			return "", mistake(field, `"me" needs a viewer; the members are %s`, choices(people.members))
		}
		return c.Viewer, nil
	}
	found := slices.Concat(people.lookUp(name), c.Relatives(c.Viewer, name, c.at))
	found = slices.DeleteFunc(found, func(id string) bool { return !slices.Contains(people.members, id) })
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0 && event.ValidHandle(name) && (name == c.Viewer || c.query.Of == "metrics" || c.query.Of == "states" && c.hasPersonalTypes()):
		return name, nil
	}
	return "", mistake(field, "%s is not one member of the household; the members are %s. For anyone else, use with", quoted(name), choices(people.members))
}

// company resolves a query's with to the keys of all that it may be recorded as.
func (c *computation) company(name string) (set, error) {
	people, keys := c.people(), set{}
	found := c.Relatives(c.owner(), name, c.at)
	if name == "me" && c.Viewer != "" {
		found = []string{c.Viewer}
	}
	if len(found) == 0 {
		found = c.contactsCalled(name)
		if len(found) > 1 {
			return nil, mistake("with", "%s may be any of %s", quoted(name), choices(found))
		}
	}
	if len(found) == 0 {
		known := slices.Clone(people.members)
		for _, contact := range c.Vocabulary().Contacts {
			known = append(known, contact.ID)
		}
		return nil, mistake("with", "nobody is known as %s; there are %s", quoted(name), choices(nearestFirst(name, known)))
	}
	for _, label := range found {
		keys.add(keyOf(label))
	}
	c.companions = found
	// Two people's cards can both be "Mum", which then identifies nobody.
	keys.add(keyOf(name))
	return keys, nil
}

// contactsCalled prefers a whole name to a first name.
func (c *computation) contactsCalled(name string) (labels []string) {
	if id := c.people().identify(name); id != "" {
		return []string{c.people().label(id)}
	}
	key, v := keyOf(name), c.Vocabulary()
	seen := set{}
	for _, named := range slices.Concat(v.Members, v.Contacts) {
		if keyOf(named.ID) == key {
			return []string{named.ID}
		}
		if !seen[keyOf(named.ID)] && slices.ContainsFunc(named.Names, func(n string) bool { return keyOf(n) == key }) {
			seen.add(keyOf(named.ID))
			labels = append(labels, named.ID)
		}
	}
	return labels
}

// owner is whose home, work and relatives a query means.
func (c *computation) owner() string {
	if len(c.persons) == 1 {
		return c.persons[0]
	}
	return c.Viewer
}

// whose is the people to whom evidence counts. In a household of one, what names nobody is theirs.
func (c *computation) whose(people []string) []string {
	members := c.people().members
	switch {
	case len(people) > 0:
		return people
	case len(members) == 1:
		return members
	case len(members) == 0 && len(c.persons) == 1:
		return c.persons
	}
	return nil
}

// everyoneAsked lists those who are asked about. Where that is everybody, "" stands for what names nobody.
func (c *computation) everyoneAsked() []string {
	if len(c.persons) > 0 {
		return c.persons
	}
	return append(slices.Clone(c.people().members), "")
}

// isOf reports whether a scene is that of one of everyoneAsked.
func (c *computation) isOf(s *scene, person string) bool {
	people := c.whose(s.People)
	return slices.Contains(people, person) || person == "" && len(people) == 0
}

// concerns reports whether any of some people is asked about.
func (c *computation) concerns(people []string) bool {
	return len(c.persons) == 0 || slices.ContainsFunc(people, func(p string) bool { return slices.Contains(c.persons, p) })
}

// accompanied reports whether a row's company is the one that is asked for.
func (c *computation) accompanied(r *row) bool {
	has := func(name string) bool { return c.with[keyOf(name)] }
	return c.with == nil || slices.ContainsFunc(r.with, has)
}

// others is some people without those who are asked about.
func (c *computation) others(people []string) []string {
	if len(people) == 1 && len(c.persons) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(people), func(p string) bool { return len(c.persons) == 1 && p == c.persons[0] })
}
