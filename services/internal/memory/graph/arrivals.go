package graph

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/geo"
)

// groundsM is how far one destination can spread, as a mall does from its car park.
const groundsM = 500

// arrival is a stay with which someone came to a site.
type arrival struct {
	site *site
	stay *Sighting
}

// errand is some people's stays, one after another, in the grounds of one destination.
type errand struct {
	first  arrival
	untilS int64
}

// arrivals lists the times that anyone went to a place other than home. A stay that resumes another is not one. An
// errand is one arrival, or one for each of its places that has a name.
func (m *merger) arrivals(sites []*site) []arrival {
	var stays []arrival
	for _, s := range sites {
		if s.home || m.entities[s.ID] == nil {
			continue
		}
		for _, stay := range s.stays {
			// A stay with no person may be a parked car.
			if stay.activity != "waiting" && (stay.people != "" || len(m.members) == 0) {
				stays = append(stays, arrival{s, stay})
			}
		}
	}
	slices.SortFunc(stays, func(a, b arrival) int { return CompareSightings(*a.stay, *b.stay) })

	type visitor struct {
		site   *site
		people string
	}
	presentUntilS, errands, passed := map[visitor]int64{}, map[string]errand{}, map[*Sighting]bool{}
	for _, a := range stays {
		who := visitor{a.site, a.stay.people}
		untilS, seen := presentUntilS[who]
		passed[a.stay] = seen && a.stay.startS <= untilS
		presentUntilS[who] = max(untilS, a.stay.resumableUntilS())

		e := errands[a.stay.people]
		switch {
		case !e.takesIn(a):
			e = errand{first: a, untilS: a.stay.startS}
		case a.site.Name == "":
			passed[a.stay] = true
		case e.first.site.Name == "":
			passed[e.first.stay] = true
		}
		e.untilS = max(e.untilS, a.stay.resumableUntilS())
		errands[a.stay.people] = e
	}
	return slices.DeleteFunc(stays, func(a arrival) bool { return passed[a.stay] })
}

// takesIn reports whether a stay is more of an errand. Work is no errand: a gym beside it is somewhere else to go.
func (e errand) takesIn(a arrival) bool {
	from, to := e.first.site, a.site
	return from != nil && a.stay.startS <= e.untilS && !from.work && !to.work &&
		from.RadiusM > 0 && to.RadiusM > 0 && geo.Within(from.Lat, from.Lon, to.Lat, to.Lon, groundsM)
}
