package graph

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// Profile is all that identifies an entity. Unlike the entity and its facts, it cuts nothing short.
type Profile struct {
	// Names are its names, handles, numbers and email addresses, as they were written.
	Names []string
	// Addresses are the postal addresses that were stated of it.
	Addresses []string
	// Roles say whose relative or acquaintance it is.
	Roles []Role
	// Evidence is the events that say something of it.
	Evidence []event.Ref
}

// Role is a relation that someone has to an entity, as in "Jun's sister".
type Role struct {
	Owner    *event.Entity
	Relation string
	// Unique says that the words can mean nobody else: a mother, or a relative who has no other name.
	Unique bool
}

// onlyOne are the relations of which hardly anybody has two.
var onlyOne = text.WordSet("mother father wife husband spouse")

// Entity returns the entity with an id, or nil.
func (g *Graph) Entity(id string) *event.Entity { return g.entities[id] }

// Resolve returns the entity that an id, name, number or email address refers to, or nil.
func (g *Graph) Resolve(name string) *event.Entity {
	if e := g.entities[name]; e != nil {
		return e
	}
	return g.entities[g.directory.idOf(strings.TrimSpace(name))]
}

// IsMember reports whether an entity is a member of the household.
func (g *Graph) IsMember(e *event.Entity) bool { return g.members[e.ID] }

// IsListed reports whether an entity is a member or has a card, rather than being only a name that came up.
func (g *Graph) IsListed(e *event.Entity) bool { return g.directory.keys[e.ID] != nil }

// Find lists every entity that answers to a name, or to words such as "Jun's sister".
func (g *Graph) Find(name string) []*event.Entity {
	key := keyOf(text.Clip(name, maxNameRunes))
	if key == "" {
		return nil
	}
	resolved := g.Resolve(name)
	cut := key != keyOf(name)
	if resolved != nil && cut {
		return []*event.Entity{resolved} // Others may only begin alike.
	}

	relatives := map[string]bool{}
	for _, possessive := range []string{"'s-", "的"} {
		owner, word, found := strings.Cut(key, possessive)
		if found && g.Resolve(owner) != nil {
			relatives = g.relativesOf(g.Resolve(owner).ID, relations[word])
		}
	}
	answers := func(other string) bool { return keyOf(other) == key }
	return slices.DeleteFunc(slices.Clone(g.Entities), func(e *event.Entity) bool {
		return e != resolved && !relatives[e.ID] && !answers(e.Name) && !slices.ContainsFunc(e.Aliases, answers)
	})
}

func (g *Graph) relativesOf(owner, relation string) map[string]bool {
	ids := map[string]bool{}
	for about, t := range g.timelines {
		if about.entity != owner || relation == "" || relations[about.property] != relation {
			continue
		}
		for _, a := range t.assertions {
			if a.object != "" {
				ids[a.object] = true
			}
		}
	}
	return ids
}

// Conflated returns the names of two of an entity's cards that look like different people's, or nil.
// Those have unrelated names, and each has a number or an email address that the other lacks.
func (g *Graph) Conflated(e *event.Entity) []string {
	var claims []Claim
	for _, c := range g.claims {
		if c.card != nil && g.directory.cards[c.ref].root().id == e.ID {
			claims = append(claims, c)
		}
	}
	for i, a := range claims {
		for _, b := range claims[:i] {
			one, other := g.directory.cards[a.ref], g.directory.cards[b.ref]
			if one.looksApartFrom(other) && other.looksApartFrom(one) && g.timelines[topic{e.ID, propSameAs}] == nil {
				return []string{b.card.Name, a.card.Name}
			}
		}
	}
	return nil
}

func (k *card) looksApartFrom(other *card) bool {
	sameHandle := k.handle != "" && k.handle == other.handle
	isRole := strings.Contains(k.name, "/")
	related := sameHandle || isRole || strings.Contains(other.name, k.name) || slices.Contains(other.aliases, k.name)
	return !related && slices.ContainsFunc(k.addresses, func(address string) bool { return !slices.Contains(other.addresses, address) })
}

// Profile gathers what identifies one of the graph's entities.
func (g *Graph) Profile(e *event.Entity) Profile {
	p := Profile{Names: append([]string{e.Name}, e.Aliases...)}
	if g.members[e.ID] {
		p.Names = append(p.Names, e.ID)
	}
	listed := slices.Clone(p.Names)
	claimed := map[event.Ref]bool{}
	for _, c := range g.claims {
		claimed[c.ref] = true
		if k := g.directory.cards[c.ref]; k != nil && k.root().id == e.ID {
			p.Evidence = append(p.Evidence, c.ref)
		}
		for _, name := range c.names() {
			// A discovered place is not in the directory, and has its name only as it was cut.
			discovered := c.spot != nil && e.Kind == place && slices.Contains(listed, text.Clip(name, maxNameRunes))
			if discovered || g.directory.idOf(name) == e.ID {
				p.Names = append(p.Names, name)
			}
		}
	}
	for about, t := range g.timelines {
		for _, a := range t.assertions {
			if claimed[a.ref] {
				g.addAssertion(&p, e, about, a)
			}
		}
	}
	// A name that was cut is there in full too, and its beginning may be another's.
	p.Names = slices.DeleteFunc(p.Names, func(name string) bool { return strings.HasSuffix(name, "…") && slices.Contains(listed, name) })
	slices.Sort(p.Names)
	p.Names = slices.Compact(p.Names)
	return p
}

func (g *Graph) addAssertion(p *Profile, e *event.Entity, about topic, a *assertion) {
	subject, object := about.entity == e.ID, a.object == e.ID
	// These cite a scene by its first event, which need not be about the entity at all.
	fromScene := a.kind == kindHabit || a.kind == kindDevice || a.kind == kindPlace && a.object != ""
	if fromScene || !subject && !object {
		return
	}
	p.Evidence = append(p.Evidence, a.ref)

	value, _ := a.value.(string)
	relation := relations[about.property]
	switch {
	case subject && about.property == "address" && value != "":
		p.Addresses = append(p.Addresses, value)
	case object && relation != "":
		role := Role{Owner: g.entities[about.entity], Relation: relation}
		unnamed := e.ID == roleKey(about.entity, relation)
		role.Unique = (unnamed || onlyOne[relation]) && len(g.relativesOf(about.entity, relation)) == 1
		if !slices.Contains(p.Roles, role) {
			p.Roles = append(p.Roles, role)
		}
	}
	if object && value != "" && g.directory.idOf(value) == e.ID {
		p.Names = append(p.Names, value)
	}
}

// names lists what a claim uses to name entities.
func (c Claim) names() []string {
	switch {
	case c.card != nil:
		return slices.Concat([]string{c.card.Name}, c.card.Aliases, c.card.Phones, c.card.Emails)
	case c.spot != nil:
		return []string{c.spot.Name}
	case c.entry != nil:
		return c.entry.Data.(*event.CalendarEntry).Attendees
	case c.statement == nil:
		return nil
	}
	value, isText := c.statement.value.(string)
	if isText && (contactOf(c) != nil || c.statement.property == propSameAs) {
		return []string{c.statement.subject, value}
	}
	return []string{c.statement.subject}
}
