package graph

import (
	"cmp"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

const (
	// A night shift lasts from minShift to maxShift. A rest of at least minShift begins within maxCommuteS of its end.
	minShift, maxShift = 6 * time.Hour, 13 * time.Hour
	maxCommuteS        = 4 * hourS
	// shiftReachS is how far either side of a night the rest of someone's time is weighed.
	shiftReachS = 7 * dayS
)

// nightShift is a night that was spent at work, and the stay at home that followed it.
type nightShift struct {
	work presence
	rest step
}

// nightShifts finds the nights of a course that were worked. One such night looks just like a night at home before
// a day at work, so it takes several, in a fortnight of which most was spent where the days were.
//
// It reads no length of the course's last step, so that a stay which is still growing needs no merge.
func (m *merger) nightShifts(who string, course []step, sightings []Sighting) []nightShift {
	ended := course[:max(len(course)-1, 0)]
	var likely []nightShift
	for i, s := range ended {
		night := nightAfter(s.wallS() - 1)
		if s.isTrip() || s.ends.home || s.length < minShift || s.length > maxShift || s.endWallS() < night*dayS+nightS {
			continue
		}
		rest, rested := restAfter(s, ended[i+1:])
		if rested && m.areApart(s.ends, rest.ends) && livesAt(rest.ends, s, ended) && !sleptDuring(who, s, sightings) {
			likely = append(likely, nightShift{presence{day: night, site: s.ends, seen: s.Sighting}, rest})
		}
	}

	var shifts []nightShift
	for _, shift := range likely {
		alike := 0
		for _, other := range likely {
			if other.work.site == shift.work.site && max(other.work.day-shift.work.day, shift.work.day-other.work.day)*dayS <= shiftReachS {
				alike++
			}
		}
		if alike >= m.schema.AnchorMinDays {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

// restAfter returns the long stay that soon follows a night, unless that is known to be work.
func restAfter(night step, later []step) (step, bool) {
	for _, s := range later {
		if s.wallS() > night.endWallS()+maxCommuteS {
			break
		}
		if !s.isTrip() && s.length >= minShift {
			return s, keyOf(s.ends.Name) != propWork
		}
	}
	return step{}, false
}

// areApart reports whether two sites are too far from each other to be one dwelling.
func (m *merger) areApart(a, b *site) bool {
	return a.RadiusM > 0 && b.RadiusM > 0 && !geo.Within(a.Lat, a.Lon, b.Lat, b.Lon, m.setting.Strategy.Episodes.HomeRadiusM)
}

// livesAt reports whether a site took half of the days that were seen around a night, and half as much again
// as the site of that night. Hardly any job does.
func livesAt(home *site, night step, course []step) bool {
	first, _ := slices.BinarySearchFunc(course, night.startS-shiftReachS, func(s step, at int64) int { return cmp.Compare(s.startS, at) })
	var atHome, atNight time.Duration
	var days, lastDay int64
	for _, s := range course[first:] {
		if s.startS > night.startS+shiftReachS {
			break
		}
		from, to := portable.FloorDiv(s.wallS(), dayS), portable.FloorDiv(s.endWallS(), dayS)
		if days > 0 {
			from = max(from, lastDay+1)
		}
		if from <= to {
			days, lastDay = days+to-from+1, to
		}
		switch s.ends {
		case home:
			atHome += s.length
		case night.ends:
			atNight += s.length
		}
	}
	// The first and the last day are seen only in part.
	return 2*atHome >= time.Duration(days-1)*24*time.Hour && 2*atHome >= 3*atNight
}

// sleptDuring reports whether someone was seen to fall asleep during a stay.
func sleptDuring(who string, stay step, sightings []Sighting) bool {
	first, _ := slices.BinarySearchFunc(sightings, stay.startS, func(s Sighting, at int64) int { return cmp.Compare(s.startS, at) })
	for i := first; i < len(sightings) && sightings[i].wallS() < stay.endWallS(); i++ {
		if s := &sightings[i]; s.kind == "sleep" && s.activity != "nap" && s.has(who) {
			return true
		}
	}
	return false
}
