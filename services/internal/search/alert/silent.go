package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
)

const (
	day = 24 * time.Hour
	// usualDays is how many days up to a device's last report show what is usual for it.
	usualDays = 7
	// retiredAfter is the silence after which a device is taken to be out of use.
	retiredAfter = 3 * day
	// CadenceReach is how far back Devices needs cadences.
	CadenceReach = (usualDays+1)*day + retiredAfter

	// longestOverdue is the most that a device may be overdue, however long its usual gap.
	longestOverdue = time.Hour

	// longestHabit is the longest gap that may be a device's new habit, and not an outage.
	longestHabit = 90 * time.Minute

	leastReports = 12
	// unevenness is how many times its mean gap the longest may be, for a device that reports like a clock.
	unevenness = 3
	// outage is how many times the usual gap an outage lasts.
	outage = 2
)

// pulse is the cadences of one device, or of one of its sensors, in order.
type pulse []reading.Cadence

func (p pulse) last() *reading.Cadence { return &p[len(p)-1] }

// usualGap is the longest gap of an ordinary day. It reports false if there is too little history to tell.
func (p pulse) usualGap() (time.Duration, bool) {
	gaps, waits, reports := make([]time.Duration, len(p)), make([]time.Duration, len(p)), 0
	for i, d := range p {
		gaps[i], waits[i] = d.LongestGap, d.LongestWait
		if i > 0 {
			gaps[i] = max(gaps[i], d.First.Sub(p[i-1].Last))
		}
		if i > 0 && !p[i-1].LastHeard.IsZero() {
			waits[i] = max(waits[i], d.FirstHeard.Sub(p[i-1].LastHeard))
		}
		reports += d.Reports
	}
	var lately time.Duration
	for i, gap := range gaps {
		if p.last().Last.Sub(p[i].Last) < day && gap <= longestHabit {
			lately = max(lately, gap)
		}
	}
	usual := longestLike(gaps, len(p)/2)
	// A device that uploads in batches makes one wait every day, and a bad connection only on some.
	slices.Sort(waits)
	if waits[len(p)/4] > outage*usual {
		usual = longestLike(waits, len(p)/2)
	}
	// A device that has just come back from such a gap on its own may have a new habit.
	usual = max(usual, lately)

	history := p.last().Last.Sub(p[0].First)
	even := usual <= unevenness*history/time.Duration(reports)
	return usual, reports >= leastReports && history >= historyNeeded(p.last().Source, usual, even)
}

// longestLike is the longest gap that is of a kind with the nth shortest. A longer one was an outage, which must
// not hide the next.
func longestLike(gaps []time.Duration, nth int) time.Duration {
	slices.Sort(gaps)
	beyond, _ := slices.BinarySearch(gaps, outage*gaps[nth]+1)
	return gaps[beyond-1]
}

// historyNeeded is how long a device must have been heard to show its longest usual gap.
func historyNeeded(source string, usual time.Duration, even bool) time.Duration {
	switch family, _, _ := strings.Cut(source, "/"); {
	// What reports more often may be an appliance that does so only while it runs.
	case even && family == "home" && usual >= time.Minute:
		return time.Hour
	case even:
		return day // It may be put down or switched off at some time of the day.
	case family == "phone", family == "car":
		return (usualDays - 1) * day // It rests with its owner, whose days differ.
	}
	return 2 * day
}

func (c *check) checkSilences() {
	hubs := map[string]*reading.Cadence{}
	for _, p := range c.pulses {
		if last := p.last(); last.Entity == "" {
			hubs[last.Source] = last
		}
	}
	for _, p := range c.pulses {
		usual, known := p.usualGap()
		last := p.last()
		if !known || usual > present.Minutes(c.settings.RegularMinutes) || c.At.Sub(last.Last) > retiredAfter {
			continue
		}
		overdue := min(time.Duration(float64(usual)*(c.settings.SilentGaps-1)), longestOverdue)
		allowed := max(usual+overdue, present.Minutes(c.settings.SilentMinutes))
		due := last.Last.Add(allowed)
		switch hub := hubs[last.Source]; {
		case c.At.Before(due):
			c.wakeAt(due)
		case last.Entity == "":
			c.raiseSilence(last, usual, true)
		// A sensor is silent on its own only if its hub has gone on well past its turn.
		case hub.Last.Sub(last.Last) > (usual+allowed)/2:
			c.raiseSilence(last, usual, !c.isCatchingUp(hub.Last, hub.Received))
		}
	}
}

// pulsesOf groups cadences, and keeps the latest days of each group.
func pulsesOf(cadences []reading.Cadence) (pulses []pulse) {
	for start, i := 0, 1; i <= len(cadences); i++ {
		if i < len(cadences) && cadences[i].Source == cadences[start].Source && cadences[i].Entity == cadences[start].Entity {
			continue
		}
		from := cadences[i-1].Last.Add(-usualDays * day)
		for cadences[start].Last.Before(from) {
			start++
		}
		pulses = append(pulses, cadences[start:i])
		start = i
	}
	return pulses
}

func (c *check) raiseSilence(last *reading.Cadence, usual time.Duration, sure bool) {
	a := event.Alert{
		Kind: event.AlertSilent, People: []string{last.Person}, Since: last.Last, Source: last.Source, Entity: last.Entity, Name: last.Source,
		Evidence: []event.Ref{{Source: last.Source, ID: last.ID}}, Live: sure && last.Received.Sub(last.Last) <= LiveWithin,
	}
	said := "The device " + last.Source
	if last.Entity != "" {
		a.Name = reading.SensorName(last.Name, last.Entity)
		said = saySensor(&event.State{Name: a.Name})
	}
	a.Summary = said + " has sent nothing since " + c.sayTime(last.Last, last.Person) + ". It usually reports at least every " + sayMinutes(usual) + "."
	c.raise(a, last.Source, last.Entity, instant(last.Last))
}
