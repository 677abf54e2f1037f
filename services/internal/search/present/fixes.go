package present

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

const (
	// A fix whose accuracy is worse than vagueM adds nothing for vagueFor after a better one.
	vagueM, vagueFor = 100, time.Minute
)

// reportsOf is a person's sharp fixes that bear on a scene, in order, and their last crossing of a geofence.
// On a trip, the fixes of whatever travels with them are theirs too.
func (f *Frame) reportsOf(person string, base *model.Scene) (fixes []*model.Evidence, crossing *model.Evidence) {
	for _, e := range f.Recent {
		switch e.Data.(type) {
		case *event.LocationFix:
			if bearsOn(e, person, base) && f.isSharpFix(e) {
				fixes = append(fixes, e)
			}
		case *event.LocationTransition:
			if e.Person == person && (person != "" || isSourceOf(e, base)) {
				crossing = e
			}
		}
	}
	return fixes, crossing
}

func bearsOn(fix *model.Evidence, person string, base *model.Scene) bool {
	switch {
	case fix.Person != person:
		return isSourceOf(fix, base) && base.IsTrip() && !fix.Time.Before(base.Start) && !fix.Time.After(base.End)
	case person == "":
		return isSourceOf(fix, base)
	}
	// A device that the scene left out may lie somewhere else.
	return base == nil || isSourceOf(fix, base) || fix.Time.Sub(base.End) > fresh
}

func isSourceOf(e *model.Evidence, s *model.Scene) bool {
	return s != nil && slices.Contains(s.Sources, e.Source)
}

// isSharpFix reports whether an event is a fix that is good enough to go by.
func (f *Frame) isSharpFix(e *model.Evidence) bool {
	fix, ok := e.Data.(*event.LocationFix)
	return ok && (fix.Lat != 0 || fix.Lon != 0) && accuracyOf(e) <= f.Setting.Strategy.Fusion.WorstAccuracyM
}

// since is the part of some sorted evidence from a time on.
func since(evidence []*model.Evidence, from time.Time) []*model.Evidence {
	return evidence[model.FirstAt(evidence, from.UnixNano()):]
}

// accuracyOf is zero for a fix that states none.
func accuracyOf(fix *model.Evidence) float64 {
	if metres := fix.Data.(*event.LocationFix).AccuracyM; metres != nil {
		return *metres
	}
	return 0
}

// believable drops the vague fixes and the strays.
func believable(fixes []*model.Evidence) []*model.Evidence {
	fixes = withoutVague(fixes)
	kept := make([]*model.Evidence, 0, len(fixes))
	for i, e := range fixes {
		if !isStray(kept, e, fixes[i+1:]) {
			kept = append(kept, e)
		}
	}
	return kept
}

// isStray reports whether a fix leaps away and the next is back or, until there is a next, whether it leaps from rest.
func isStray(before []*model.Evidence, fix *model.Evidence, after []*model.Evidence) bool {
	n := len(before)
	if n < 2 || fix.Time.Sub(before[n-1].Time) > vagueFor || travel.Within(before[n-1].Where(), fix.Where(), 2*wanderM) {
		return false
	}
	last := before[n-1]
	if len(after) > 0 {
		return after[0].Time.Sub(fix.Time) <= vagueFor && isNear(after[0], last.Where()) && !isNear(after[0], fix.Where())
	}
	rested := last.Source == before[n-2].Source && isNear(last, before[n-2].Where())
	return rested && !travel.Within(last.Where(), fix.Where(), 2*wanderM+fastestMPS*fix.Time.Sub(last.Time).Seconds())
}

// withoutVague drops the vague fixes that closely follow a better one.
func withoutVague(fixes []*model.Evidence) []*model.Evidence {
	kept := make([]*model.Evidence, 0, len(fixes))
	var better time.Time
	for _, e := range fixes {
		if accuracyOf(e) <= vagueM {
			better = e.Time
		} else if e.Time.Sub(better) < vagueFor {
			continue
		}
		kept = append(kept, e)
	}
	return kept
}
