package graph

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// former goes before the role of a place that no longer has it.
const former = "former "

// assertTenures names the places that have had a role, home or work, and adds the facts that say whose they were.
func (m *merger) assertTenures(role string, tenures map[string][]*tenure, sites []*site) {
	people := slices.Sorted(maps.Keys(tenures))
	bySite := map[*site][]*tenure{}
	// A site's holders are those who have it now or, if nobody does, those who had it.
	holders, formerHolders := map[*site][]string{}, map[*site][]string{}
	for _, who := range people {
		for _, t := range tenures[who] {
			bySite[t.site] = append(bySite[t.site], t)
			if t.to == settings.Forever {
				holders[t.site] = append(holders[t.site], who)
			} else {
				formerHolders[t.site] = append(formerHolders[t.site], who)
			}
		}
	}

	for _, s := range sites {
		held := s
		if role == propHome && meansHome(s.Name) {
			held = m.dwelling(s) // Fusion calls a zone's surroundings home too.
		}
		if bySite[held] == nil {
			continue
		}
		m.entities[s.ID] = s.Entity
		who := holders[held]
		if who == nil {
			who = slices.Compact(slices.Clone(formerHolders[held]))
		}
		everyones := role == propHome && (held.stated || len(who) == len(people)) || len(m.members) <= 1 || who[0] == household
		if everyones {
			s.nameForRole(role, "", bySite[held])
		} else {
			s.nameForRole(role, m.nameOf(who[0])+"'s ", bySite[held])
		}
	}

	for _, who := range people {
		for i, t := range tenures[who] {
			m.assertTenure(who, role, t, i > 0 && len(tenures[who][i-1].days) > 0, i == len(tenures[who])-1)
		}
	}
}

// assertTenure adds the fact of one tenure. A zone alone makes one only if it ends an earlier fact.
func (m *merger) assertTenure(who, role string, t *tenure, succeeds, isLast bool) {
	var cites []cite
	var last event.Ref
	if succeeds && t.zone != nil && (len(t.days) == 0 || t.from == t.zone.Since) {
		cites = append(cites, m.zoneCites[t.zone.Zone])
		last = cites[0].ref
	}
	stays := make([]*Sighting, 0, len(t.days))
	for _, p := range t.days {
		if len(cites)+len(stays) == 0 || p.seen.first != last {
			stays = append(stays, p.seen)
			last = p.seen.first
		}
	}
	for _, stay := range cited(stays, m.schema.MaxEvidence) {
		cites = append(cites, stay.cite())
	}

	for _, c := range cited(cites, m.schema.MaxEvidence) {
		a := assertion{cite: c, kind: kindPlace, rank: RankInferred, value: t.site.Name, object: t.site.ID}
		if c.time.UnixNano() < t.from {
			a.from = time.Unix(0, t.from).In(c.time.Location())
		}
		if isLast && t.to != settings.Forever {
			a.to = time.Unix(0, t.to).In(c.time.Location())
		}
		m.add(m.entity(who, person, who).ID, role, false, a)
	}
}

// nameForRole calls a site by its role for the time of its tenures, unless it has a name of its own.
func (s *site) nameForRole(role, owner string, tenures []*tenure) {
	during := owner + role
	switch {
	case keyOf(s.Name) == role || role == propHome && meansHome(s.Name):
		if owner == "" || role == propWork {
			during = s.Name
		}
	case s.Name != "" && (!s.stated || s.Name != former+role):
		return
	}
	if role == propWork && s.zone {
		return
	}

	// Before its time a home needs a name too, to overrule the one that fusion gave for a first zone.
	idle := ""
	if role == propHome {
		idle = owner + "future " + role
	}
	call := func(name string, until int64) {
		s.Earlier = append(s.Earlier, event.EarlierName{Name: name, Until: time.Unix(0, until).UTC()})
	}

	slices.SortStableFunc(tenures, func(a, b *tenure) int { return cmp.Compare(a.from, b.from) })
	for i := 0; i < len(tenures); {
		from, to := tenures[i].from, tenures[i].to
		for i++; i < len(tenures) && tenures[i].from <= to; i++ {
			to = max(to, tenures[i].to)
		}
		if from != settings.Ever {
			call(idle, from)
		}
		if to == settings.Forever {
			s.Name = during
			return
		}
		call(during, to)
		idle = owner + former + role
	}
	s.Name = idle
}
