package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// grace is how overdue a report may be before its device is out of touch.
const grace = 10 * time.Minute

// missedAt is when a device has missed its usual report. It reports false if that is not known.
func (p pulse) missedAt() (time.Time, bool) {
	usual, known := p.usualGap()
	// A watch does not rest with its owner as a phone does, so its first hours show when it is overdue.
	if strings.HasPrefix(p.last().Source, "wearable/") && p.last().Last.Sub(p[0].First) > longestHabit {
		known = true
	}
	return p.last().Last.Add(usual + grace), known
}

// mayBeAnywhere reports whether where a person was last seen is no guide to where they are.
func (c *check) mayBeAnywhere(person string) bool {
	p := c.Locate(person)
	if p.Journey != nil || p.SetOff && c.At.Sub(p.Seen) < grace {
		return false
	}
	return c.isOutOfTouch(person) || c.WasLostOnTheWay(person)
}

// isOutOfTouch reports whether the device that places a person, their phone or else their watch, has missed its
// usual report.
func (c *check) isOutOfTouch(person string) bool {
	for _, family := range []string{"phone/", "wearable/"} {
		own := model.Filter(c.pulses, func(p pulse) bool { return p.last().Person == person && strings.HasPrefix(p.last().Source, family) })
		if len(own) == 0 {
			continue
		}
		inTouch := slices.ContainsFunc(own, func(p pulse) bool {
			missed, known := p.missedAt()
			return !known || !c.At.After(missed)
		})
		if !inTouch {
			c.followClosely()
		}
		return !inTouch
	}
	return false
}

// mayBeShutUnseen reports whether somebody has been at home while a sensor's hub was out of touch.
func (c *check) mayBeShutUnseen(s *state) bool {
	i := slices.IndexFunc(c.pulses, func(p pulse) bool { return p.last().Source == s.Source && p.last().Entity == "" })
	if i < 0 {
		return false
	}
	missed, known := c.pulses[i].missedAt()
	if !known || c.At.Before(missed) {
		return false
	}
	wasHome := slices.ContainsFunc(c.Scenes, func(scene *model.Scene) bool {
		leftHome := scene.IsTrip() && !scene.Inferred && c.IsHome(scene.Origin) && scene.Start.After(missed)
		return len(scene.People) > 0 && (leftHome || c.IsHome(scene.Place) && scene.End.After(missed))
	})
	if wasHome {
		c.wakeAt(c.At.Add(time.Minute)) // The hub's next report may be of any sensor.
	}
	return wasHome
}

// wasOpenedUnseen reports whether something opened when all seemed to be away, with motion indoors about then or since.
func (c *check) wasOpenedUnseen(away []string, opened time.Time) bool {
	// Whoever leaves may set off a sensor a little after their phone has gone.
	const leaving = 5 * time.Minute

	if !slices.ContainsFunc(c.Recent[model.FirstAt(c.Recent, opened.Add(-leaving).UnixNano()):], isMotion) {
		return false
	}
	for _, at := range []time.Time{opened.Add(-leaving), opened} {
		earlier := c.Earlier(at)
		for _, person := range away {
			there, known := earlier.IsAt(earlier.Locate(person), present.HomeName)
			if there || !known {
				return false
			}
		}
	}
	return true
}

var motionKinds = text.WordSet("motion occupancy presence")

func isMotion(e *model.Evidence) bool {
	sensor, ok := e.Data.(*event.SensorState)
	return ok && motionKinds[sensor.Kind] && isActive(reading.Word(sensor.State))
}
