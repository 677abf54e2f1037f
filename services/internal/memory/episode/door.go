package episode

import "slices"

// isAtDoor reports whether a scene shows someone only at the edge of a place.
func isAtDoor(kind, activity string) bool {
	return isCrossing(kind) || activity == "using the front door"
}

// cameIn lists those who arrived in a stretch at home, and did not leave again straight away. With no phone
// to show a stay, that is all there is to say that they were in.
func (p *planner) cameIn(r *run) (people []string) {
	for _, o := range r.scenes {
		if r.kind != Home || o.kind != "arriving" {
			continue
		}
		for _, person := range o.addPeople(nil) {
			left := slices.ContainsFunc(p.own, func(next Outline) bool {
				soon := next.Start > o.Start && next.Start-o.End <= slack
				return soon && next.has(person) && (next.kind == "leaving" || isJourney(next.kind) && p.homes.kindFor(&next) == Outing)
			})
			if !left {
				people = insert(people, person)
			}
		}
	}
	return people
}

// peopleOfDay lists everyone in the day's scenes, but for those who only passed the door of a stretch at home.
func (p *planner) peopleOfDay(runs []*run) []string {
	people := []string{}
	for i := range p.carried {
		people = p.carried[i].addPeople(people)
	}
	for _, r := range runs {
		people = insert(people, p.cameIn(r)...)
		for _, o := range r.scenes {
			if r.kind == Outing || !isAtDoor(o.kind, o.activity) {
				people = o.addPeople(people)
			}
		}
	}
	return people
}
