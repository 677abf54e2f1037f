package episode

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// offsetAt is the offset of the scene's end that is nearer to an instant.
func (o *Outline) offsetAt(at int64) int {
	if at-o.Start <= o.End-at {
		return o.offset
	}
	return o.endOffset
}

// local returns an instant on the scene's clock.
func (o *Outline) local(at int64) time.Time { return model.AtOffset(time.Unix(0, at), o.offsetAt(at)) }

// hour returns the local hour of an instant.
func (o *Outline) hour(at int64) int { return time.Unix(int64(o.offsetAt(at)), at).UTC().Hour() }

func (o *Outline) clock(at int64) string { return model.SayClock(o.local(at), o.zoneUnknown) }

// roughEnd is the time of day at the end of a scene, which an outline holds only roughly.
func (o *Outline) roughEnd() string {
	return "about " + model.SayClock(time.Unix(int64(o.endOffset), o.End).UTC().Round(timeStep), o.zoneUnknown)
}

// when returns the instant at which the scene's clock reads a time, which is written as if in UTC.
func (o *Outline) when(wall time.Time) time.Time {
	offset := o.offsetAt(wall.UnixNano() - seconds(o.offset))
	return model.AtOffset(wall.Add(-time.Duration(seconds(offset))), offset)
}

// bounds gives a day's start on the clock of its first scene, and its end on that of its last. So travel and
// clock changes make a day longer or shorter.
func (p *planner) bounds(date time.Time) (start, end time.Time) {
	const length = settings.DaySeconds * time.Second

	scenes := p.own
	if len(scenes) == 0 {
		scenes = p.carried
	}
	first, last := &scenes[0], &scenes[len(scenes)-1]
	dawn := date.Add(time.Duration(p.rules.DayStartHour) * time.Hour)
	start, end = first.when(dawn), last.when(dawn.Add(length))
	if end.UnixNano() <= last.Start || !end.After(start) {
		// Across the date line, the day can be over at the destination before the journey begins.
		end = later(start.Add(length), model.AtOffset(dawn.Add(length-time.Duration(seconds(last.offset))), last.offset))
	}
	return start, end
}

// settleClock puts both ends of an episode in local time, if any of its scenes knows it.
func settleClock(ep *model.Episode, scenes []*model.Scene) {
	i := slices.IndexFunc(scenes, func(sc *model.Scene) bool { return !sc.ZoneUnknown })
	if i < 0 {
		ep.ZoneUnknown = true
		return
	}
	ep.Start = model.AtOffset(ep.Start, model.Offset(scenes[i].Start))
	end := scenes[i].End
	for _, sc := range scenes[i:] {
		if !sc.ZoneUnknown {
			end = later(end, sc.End)
		}
	}
	ep.End = model.AtOffset(ep.End, model.Offset(end))
}
