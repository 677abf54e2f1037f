package episode

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
)

// sleptIn is the length that a sleep's own summary gives: the time asleep or, if no sleep was seen, the time in bed.
func sleptIn(sc *model.Scene) (length time.Duration, inBed bool) {
	length = time.Duration(sc.Figures.AsleepS * float64(time.Second))
	if length == 0 {
		return sc.End.Sub(sc.Start).Round(time.Minute), true
	}
	return length.Round(time.Minute), false
}

func tellBedtime(runs []*run) string {
	var told, sleepers []string
	for _, r := range runs {
		sleeps := model.Filter(r.scenes, func(o *Outline) bool { return o.kind == "sleep" })
		if r.kind != Night || len(sleeps) == 0 {
			continue
		}
		var asleep, inBed time.Duration
		var until int64
		for _, o := range sleeps {
			switch {
			case !o.inBed:
				asleep += o.slept
			case o.Start >= until-int64(timeStep): // Two beds in use at once are not one long night.
				inBed, until = inBed+o.slept, o.End
			}
		}

		sleeper, went := who("someone", sleeps...), " went to bed at "
		if sleeps[0].people != "" && slices.Contains(sleepers, sleeper) && sleeps[0].hour(sleeps[0].Start) < latestSleepHour {
			went = " went back to bed at "
		}
		sleepers = append(sleepers, sleeper)
		s := sleeper + went + sleeps[0].clock(sleeps[0].Start)
		if asleep > 0 {
			s += " and slept " + model.SayDuration(asleep)
		} else if inBed > 0 {
			s += " and was in bed for " + model.SayDuration(inBed)
		}
		told = append(told, s)
	}
	return strings.Join(told, "; ")
}
