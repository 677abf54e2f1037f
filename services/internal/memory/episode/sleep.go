package episode

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// latestSleepHour is the hour before which any sleep, or time in bed, continues the night before.
	latestSleepHour = 8
	// latestLieInHour is that hour for time asleep that is not a nap. It is where measure.IsNap's daytime begins.
	latestLieInHour = 10
)

// slumber is what planning needs of a sleep.
type slumber struct {
	// slept is the time asleep. If inBed, nothing saw whether anyone was asleep, and it is the time in bed.
	slept      time.Duration
	inBed, nap bool
	// morning is the date whose night it is part of, unless it is a nap.
	morning measure.Date
}

func slumberOf(sc *model.Scene) slumber {
	s := slumber{slept: time.Duration(sc.Figures.AsleepS * float64(time.Second)), nap: measure.IsNap(&sc.Scene), morning: measure.Morning(&sc.Scene)}
	if s.slept == 0 {
		s.slept, s.inBed = sc.End.Sub(sc.Start).Round(time.Minute), true
	}
	return s
}

// counts reports whether it adds to a night's time asleep.
func (s slumber) counts() bool { return s.slept > 0 && !s.inBed && !s.nap }

// nightEndsHour is the hour before which it must begin to continue the night before.
func (s slumber) nightEndsHour() int {
	if s.counts() {
		return latestLieInHour
	}
	return latestSleepHour
}

// spell is one sleeper's sleeps that a day tells together: those of one night's episode, or a doze before it.
type spell struct {
	sleeps []*Outline
	doze   bool
}

// spellsOf lists the day's spells in time order. Naps are in none.
func spellsOf(runs []*run) (spells []spell) {
	for _, r := range runs {
		sleeps := model.Filter(r.scenes, func(o *Outline) bool { return o.kind == "sleep" && !o.nap })
		if r.kind == Night && len(sleeps) > 0 {
			spells = append(spells, spell{sleeps: sleeps})
			continue
		}
		for _, o := range sleeps {
			if o.counts() {
				spells = append(spells, spell{sleeps: []*Outline{o}, doze: true})
			}
		}
	}
	slices.SortStableFunc(spells, func(a, b spell) int { return compareOutlines(a.sleeps[0], b.sleeps[0]) })
	return spells
}

func (s spell) sleeper() string { return who("someone", s.sleeps...) }

func anySleep(*Outline) bool { return true }

// asleep adds up the sleeper's own time asleep, in the sleeps that are wanted.
func (s spell) asleep(wanted func(*Outline) bool) (total time.Duration) {
	named := slices.ContainsFunc(s.sleeps, func(o *Outline) bool { return o.people != "" && o.counts() })
	for _, o := range s.sleeps {
		if o.counts() && wanted(o) && (o.people != "" || !named) {
			total += o.slept
		}
	}
	return total
}

func (s spell) inBed() (total time.Duration) {
	var until int64
	for _, o := range s.sleeps {
		// Two beds in use at once are not one long night.
		if o.inBed && o.Start >= until-int64(timeStep) {
			total, until = total+o.slept, o.End
		}
	}
	return total
}

// tell writes a spell. If again, its sleeper has had another that day.
func (s spell) tell(again bool) string {
	first := s.sleeps[0]
	asleep := s.asleep(anySleep).Round(time.Minute)
	if s.doze {
		return s.sleeper() + " dozed at " + first.clock(first.Start) + " for " + model.SayDuration(first.slept)
	}
	went := " went to bed at "
	if again && first.people != "" && first.hour(first.Start) < first.nightEndsHour() {
		went = " went back to bed at "
	}
	told := s.sleeper() + went + first.clock(first.Start)
	if asleep > 0 {
		return told + " and slept " + model.SayDuration(asleep)
	}
	if inBed := s.inBed(); inBed > 0 {
		return told + " and was in bed for " + model.SayDuration(inBed)
	}
	return told
}

// tellBedtime tells the day's spells of sleep. Where the night that follows it was in several, it ends with their sum.
func tellBedtime(day int, runs []*run) string {
	tonight := func(o *Outline) bool { return o.morning == measure.Date(day+1) }
	spells := spellsOf(runs)
	told := make([]string, len(spells))
	for i, s := range spells {
		theirs := func(other spell) bool { return other.sleeper() == s.sleeper() }
		told[i] = s.tell(slices.ContainsFunc(spells[:i], func(other spell) bool { return theirs(other) && !other.doze }))
		if slices.ContainsFunc(spells[i+1:], theirs) {
			continue
		}
		var night time.Duration
		for _, one := range model.Filter(spells, theirs) {
			night += one.asleep(tonight)
		}
		if night > 0 && night != s.asleep(anySleep) {
			told[i] += " (" + model.SayDuration(night) + " in all that night)"
		}
	}
	return strings.Join(told, "; ")
}
