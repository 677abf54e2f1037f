// Package alert says what an assistant should speak up about. The alerts in force are a function of one view's
// evidence, its strategy and a time. Nothing here remembers an earlier answer: where an alert must not flap, its
// rule looks at the minutes before.
//
//	hazard.go       smoke, gas, carbon monoxide and leaks
//	open.go         left_open
//	behind.go       left_behind
//	appointment.go  leave_now and late
//	late.go         when lateness begins and ends
//	unseen.go       what may have happened while a device was silent
//	silent.go       devices that have stopped
//	rules.go        the household's own
//	outlook.go      when to ask again
package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// LiveWithin is how soon after it happened evidence must arrive to be live, not backfill.
const LiveWithin = 15 * time.Minute

// Kinds has the most urgent first.
var Kinds = []string{
	event.AlertHazard, event.AlertLeftBehind, event.AlertLate, event.AlertLeaveNow, event.AlertLeftOpen, event.AlertCustom, event.AlertSilent,
}

// Devices is what a view holds of its devices, beyond the recent evidence.
type Devices struct {
	Readings reading.Archive
	// Ahead is how far past the frame a reading still counts, since a device's clock may run fast.
	Ahead time.Duration
	// Cadences is the days within CadenceReach, in order.
	Cadences []reading.Cadence
}

// check is one pass of the rules.
type check struct {
	*present.Frame
	Devices
	settings strategy.Alerts
	people   []string
	pulses   []pulse
	outlook  *Outlook
}

// InForce applies the rules to a frame.
func InForce(m *present.Frame, devices Devices) (*Outlook, error) {
	c := &check{Frame: m, Devices: devices, settings: m.Setting.Strategy.Alerts, people: m.Members(), pulses: pulsesOf(devices.Cadences)}
	c.outlook = &Outlook{Alerts: []event.Alert{}, settings: c.settings, ahead: devices.Ahead}
	if err := c.checkStates(); err != nil {
		return nil, err
	}
	c.checkAppointments()
	c.checkBelongings()
	c.checkSilences()

	slices.SortFunc(c.outlook.Alerts, func(a, b event.Alert) int {
		return cmp.Or(cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind)), cmp.Compare(a.ID, b.ID))
	})
	if len(c.Cadences) > 0 || len(c.outlook.Alerts) > 0 {
		c.wakeAt(c.At.Add(longestSleep))
	}
	return c.outlook, nil
}

// raise adds an alert, whose identity is its kind and the other parts, unless the strategy mutes it.
func (c *check) raise(a event.Alert, identity ...string) {
	ignored := slices.ContainsFunc(c.settings.Ignore, func(name string) bool { return name != "" && (name == a.Source || name == a.Entity) })
	if slices.Contains(c.settings.Off, a.Kind) || ignored && a.Kind != event.AlertCustom {
		return
	}
	a.ID = model.NewID(a.Kind, identity...)
	if slices.ContainsFunc(c.outlook.Alerts, func(other event.Alert) bool { return other.ID == a.ID }) {
		return
	}
	people := slices.DeleteFunc(append([]string{}, a.People...), func(person string) bool { return person == "" })
	slices.Sort(people)
	a.People = slices.Compact(people)
	if !a.Since.IsZero() {
		a.Since, _ = c.Local(a.Since, "")
	}
	c.outlook.Alerts = append(c.outlook.Alerts, a)
}

// KindOf reads an alert's kind from its id.
func KindOf(id string) string {
	kind, _, _ := strings.Cut(id, "-")
	return kind
}

func instant(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func arrivedLive(e *model.Evidence) bool { return e.Received().Sub(e.End()) <= LiveWithin }

// isCatchingUp reports whether a device's newest report came late and only just now, so that newer ones may be about to.
func (c *check) isCatchingUp(observed, received time.Time) bool {
	const late, justNow = time.Minute, 5 * time.Second

	until := received.Add(justNow)
	if received.Sub(observed) < late || !c.At.Before(until) || c.At.Before(received) {
		return false
	}
	c.wakeAt(until)
	return true
}

// seenLive reports whether the latest word of where a person is came live.
func (c *check) seenLive(person string) bool {
	for _, e := range slices.Backward(c.Recent) {
		if e.Person == person && showsMovement(e) {
			return arrivedLive(e)
		}
	}
	for _, scene := range slices.Backward(c.Scenes) {
		if slices.Contains(scene.People, person) && scene.Place != (event.Place{}) {
			return scene.Known.Sub(scene.End) <= LiveWithin
		}
	}
	return false
}

// whoIsAt sorts the people whose whereabouts are known by whether they are at a named place.
func (c *check) whoIsAt(place string, people []string) (at, away []string) {
	for _, person := range people {
		position := c.Locate(person)
		// Whoever has only just come counts as there a little later.
		if c.At.Sub(position.Seen) < present.Call {
			c.followClosely()
		}
		there, known := c.IsAt(position, place)
		switch {
		case there:
			at = append(at, person)
		case known:
			away = append(away, person)
		}
	}
	return at, away
}

// restOn adds to an alert the evidence of where some people are.
func (c *check) restOn(a *event.Alert, people []string) {
	for _, person := range people {
		a.Evidence = present.Cite(a.Evidence, c.Locate(person).Evidence)
		a.Live = a.Live || c.seenLive(person)
	}
}
