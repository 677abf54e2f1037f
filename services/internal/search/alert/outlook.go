package alert

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

const (
	// shortestSleep is how often to ask while the clock alone moves an estimate.
	shortestSleep = 15 * time.Second
	// longestSleep bounds the wait of a household whose devices report, since evidence grows old.
	longestSleep = time.Hour
)

// Outlook is the alerts in force, and what could change them. It spares whoever announces them from asking at
// every event and every second.
type Outlook struct {
	Alerts []event.Alert
	// Next is when the clock alone may change them, or zero.
	Next time.Time
	// FollowsPeople says that they depend on where people go.
	FollowsPeople bool

	settings strategy.Alerts
	ahead    time.Duration
}

// Unknown is the outlook of a household that has not been asked about.
func Unknown() *Outlook {
	s := strategy.Default()
	return &Outlook{settings: s.Alerts, ahead: AheadOf(s)}
}

// AheadOf is Devices.Ahead for a frame that is the present.
func AheadOf(s strategy.Strategy) time.Duration {
	return time.Duration(s.Fusion.ClockSkewSeconds) * time.Second
}

// Due is when to ask again because of a new event, or zero if it changes nothing. An urgent one may be a hazard.
func (o *Outlook) Due(e *model.Evidence) (at time.Time, urgent bool) {
	// Naming a car's signal is too slow for every event.
	var s event.State
	if e.Type == event.TypeSensorState || event.IsCustom(e.Type) || len(o.settings.Rules) > 0 {
		s = reading.StateOf(e)
	}
	about := func(a event.Alert) bool { return a.Source == e.Source && (a.Entity == "" || a.Entity == s.Entity) }
	switch {
	case dangerOf(&s) != "":
		return e.Time.Add(-o.ahead), true
	case changesPlans(e):
		return e.Time.Add(-event.MaxFuture), false // It counts whatever its time.
	case o.FollowsPeople && showsMovement(e), showsThing(e):
		return e.Time, false
	case slices.ContainsFunc(o.Alerts, about), slices.ContainsFunc(o.settings.Rules, func(r strategy.Rule) bool { return covers(r, &s) }):
		return e.Time.Add(-o.ahead), false
	case openingOf(&s) != none && isActive(wordOf(&s, reading.Of(e))):
		return e.Time.Add(present.Minutes(o.settings.LeftOpenMinutes)), false
	}
	return time.Time{}, false
}

func changesPlans(e *model.Evidence) bool {
	switch e.Data.(type) {
	case *event.CalendarEntry, *event.LocationZone, *event.StrategyChosen, *event.PlaceNamed, *event.Feedback, *event.Registration:
		return true
	}
	return e.Deleted
}

func showsMovement(e *model.Evidence) bool {
	switch e.Data.(type) {
	case *event.LocationFix, *event.LocationTransition, *event.LocationVisit, *event.MotionActivity, *event.VehicleRoute:
		return true
	}
	return false
}

func (c *check) wakeAt(t time.Time) {
	if t.After(c.At) && (c.outlook.Next.IsZero() || t.Before(c.outlook.Next)) {
		c.outlook.Next = t
	}
}

// followClosely asks for every move, and for the clock's too.
func (c *check) followClosely() {
	c.outlook.FollowsPeople = true
	c.wakeAt(c.At.Add(shortestSleep))
}
