package graph

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// addContacts names people, and asserts what their cards say.
func (m *merger) addContacts(claims []Claim) {
	// A person's name is that on their latest card as a member, or else on their first card.
	// "Mom" gives way to a real name.
	named := map[string]bool{}
	for _, c := range claims {
		if c.card == nil || keyOf(c.card.Name) == "" {
			continue
		}
		e := m.entity(m.directory.cards[c.ref].root().id, person, c.card.Name)
		if relations[keyOf(c.card.Name)] == "" && (!named[e.ID] || c.card.Person != "") {
			e.Name, named[e.ID] = text.Clip(c.card.Name, maxNameRunes), true
		}
	}

	for _, c := range claims {
		if c.card != nil {
			m.addCard(c)
		}
	}
}

func (m *merger) addCard(c Claim) {
	id := m.directory.cards[c.ref].root().id
	e := m.entity(id, person, id)
	says := assertion{cite: c.cite, kind: kindContact, rank: RankReported}
	add := func(property string, values ...string) {
		for _, value := range values {
			if keyOf(value) != "" {
				a := says
				a.value, a.key = value, addressKey(value)
				m.add(id, property, property != propName, a)
				addAlias(e, value)
			}
		}
	}

	if c.card.Person != "" && relations[keyOf(c.card.Name)] == "" || text.Clip(c.card.Name, maxNameRunes) == e.Name {
		add(propName, c.card.Name)
	} else {
		add(propAlias, c.card.Name)
	}
	add(propAlias, c.card.Aliases...)
	add(propPhone, c.card.Phones...)
	add(propEmail, c.card.Emails...)

	relation := relations[keyOf(c.card.Name)]
	if stated := keyOf(c.card.Relation); stated != "" {
		relation = relations[stated]
		if relation == "" {
			relation = strings.ReplaceAll(stated, "-", "_")
		}
	}
	owner := c.person
	if owner == "" {
		owner = household
	}
	if relation != "" && relation != "self" && owner != id {
		says.value, says.object = e.Name, id
		m.add(m.entity(owner, person, owner).ID, relation, !oneAtATime[relation] || owner == household, says)
	}
}

// addressKey tells apart one entity's names, phones and emails. The end of a number is enough for
// that, and stays the same when its country code is learnt.
func addressKey(value string) string {
	if number := phoneDigits(value); number != "" {
		return "=" + number[len(number)-text.MinPhoneDigits:]
	}
	return "=" + keyOf(value)
}

// addStatements asserts what was stated or said. What was said of "my daughter" waits until every
// daughter is known.
func (m *merger) addStatements(claims []Claim) {
	for _, ofRelative := range []bool{false, true} {
		for _, c := range claims {
			s := c.statement
			if s != nil && (s.relative != "") == ofRelative && (s.kind != kindSaid || m.schema.ReadText) {
				m.addStatement(c.cite, s, nil)
			}
		}
	}
}

func (m *merger) addStatement(by cite, s *statement, replaces []string) {
	a := assertion{cite: by, replaces: replaces, kind: s.kind, rank: s.rank, value: s.value, ended: s.ended || s.value == nil}
	e := m.subjectOf(a, s)
	property, behaves := m.schema.lookup(s.property)

	a.from = by.time
	if from, _, ok := calendar.ParseTime(s.from, m.setting.Zone); ok {
		a.from = from
	}
	if to, _, ok := calendar.ParseTime(s.to, m.setting.Zone); ok {
		a.to = to
		// What is stated only after it ended still ends the run that it repeats.
		if to.Before(a.from) {
			a.from = to
		}
	}

	name, _ := s.value.(string)
	switch {
	case m.schema.catches(property):
		if s.value == nil {
			return
		}
		a.value, property, behaves.Many = property+": "+valueText(s.value), propOther, true
	case keyOf(name) == "":
	case property == propName && s.kind == kindStated:
		addAlias(e, e.Name)
		e.Name = text.Clip(name, maxNameRunes)
	case slices.Contains([]string{propAlias, propPhone, propEmail, propSameAs}, property):
		a.key = addressKey(name)
		addAlias(e, name)
	case behaves.Object != "" && a.ended:
		a.key = m.directory.idOf(name)
	case behaves.Object != "":
		a.object = m.mention(name, behaves.Object).ID
	case m.members[name]:
		a.key, a.object = "="+name, name
	}
	m.add(e.ID, property, behaves.Many, a)
}

func (m *merger) subjectOf(a assertion, s *statement) *event.Entity {
	kind := thing
	if family, _, ok := strings.Cut(s.subject, "/"); ok && slices.Contains(event.Families, family) {
		kind = device
	} else if s.kind != kindStated || personal[s.property] || relations[s.property] != "" {
		kind = person
	}
	e := m.mention(s.subject, kind)
	if s.relative == "" {
		return e
	}
	return m.relativeOf(e, s.relative, a)
}

// relativeOf returns someone's only relative of a kind. Failing that, it returns a stand-in such as
// mei/daughter, which a stated same_as can merge with the right person.
func (m *merger) relativeOf(owner *event.Entity, relation string, by assertion) *event.Entity {
	property, behaves := m.schema.lookup(relation)
	standIn := m.directory.idOf(roleKey(owner.ID, relation))

	only := ""
	if t := m.timelines[topic{owner.ID, property}]; t != nil {
		for _, a := range t.assertions {
			if a.object == standIn || only != "" && a.object != "" && a.object != only {
				only = standIn
				break
			}
			if a.object != "" {
				only = a.object
			}
		}
	}
	if only != "" {
		return m.entity(only, person, m.nameOf(owner.ID)+"'s "+relation)
	}

	e := m.entity(standIn, person, m.nameOf(owner.ID)+"'s "+relation)
	m.add(owner.ID, property, behaves.Many, assertion{cite: by.cite, kind: by.kind, rank: by.rank, value: e.Name, object: e.ID})
	return e
}

// addDevices makes an entity of each device that saw a scene, and says who uses the ones that
// travel with people.
func (m *merger) addDevices(sightings []Sighting) {
	const citedUses = 3

	type company struct {
		people, sources string
		driving         bool
	}
	seen, uses := map[company]int{}, map[[2]string]int{}
	for i := range sightings {
		s := &sightings[i]
		// Nearly all sightings repeat the people and devices of others, and have nothing to add.
		c := company{s.people, s.sources, s.kind == "drive"}
		if seen[c] == citedUses {
			continue
		}
		seen[c]++
		for source := range strings.FieldsSeq(s.sources) {
			m.entity(source, device, source)

			// Of two people in one scene, either could own the phone, but both are in the car.
			family, _, _ := strings.Cut(source, "/")
			carried := (family == "phone" || family == "wearable") && !strings.Contains(s.people, " ")
			if !carried && (family != "car" || !c.driving) {
				continue
			}
			for handle := range strings.FieldsSeq(s.people) {
				if use := [2]string{handle, source}; uses[use] < citedUses {
					uses[use]++
					m.add(handle, "uses", true, assertion{cite: s.cite(), kind: kindDevice, rank: RankInferred, value: source, object: source})
				}
			}
		}
	}
}
