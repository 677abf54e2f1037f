package simulator

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// slightSilence is how long a device may be overdue before it matters.
const slightSilence = 2 * time.Hour

// reporter is a device that reports regularly, and when it did. A lost connection stops its
// reports as a flat battery does, although they come later.
type reporter struct {
	*device
	longestGap time.Duration // Between two reports, while all is well.
	until      time.Time     // When it stops being regular, if ever.
	loose      bool          // It is a phone, which keeps no steady beat.

	heard             []time.Time
	charging, flights []span
}

func (w *world) reporters(first day) []*reporter {
	all := []*reporter{{device: w.hub, longestGap: 40 * time.Minute}}
	if w.incidents != nil {
		all = append(all, &reporter{device: w.incidents.airMonitor, longestGap: 6 * time.Minute})
	}
	for _, p := range w.family() {
		all = append(all, &reporter{device: p.watch, longestGap: 13 * time.Minute})
		if p.phone == nil {
			continue
		}
		phone := &reporter{device: p.phone, longestGap: 70 * time.Minute, loose: true}
		if !p.tracker.checksIn {
			phone.until = first.at(0).AddDate(0, 0, tidyDays)
		}
		all = append(all, phone)
	}
	return all
}

// listen takes in the day that was just played.
func (r *reporter) listen(w *world) {
	for _, u := range w.waiting {
		if u.Event.Source == r.source {
			r.heard = append(r.heard, u.At)
		}
	}
	if charging, ok := w.today.charging[r.device]; ok {
		r.charging = append(r.charging, charging)
	}
	for _, j := range w.mei.journeys {
		if j.mode == "flight" && r.person != "" {
			r.flights = append(r.flights, span{j.start(), j.end()})
		}
	}
}

// silences gives each time for which a report was overdue, unless the daily charge explains it.
func (r *reporter) silences(run span) (found []Situation) {
	heard := append(r.heard, run.end)
	slices.SortFunc(heard, time.Time.Compare)
	for i, next := range heard[1:] {
		gap := span{heard[i], next}.within(run)
		overdue := gap.length() - r.longestGap
		if overdue <= 0 || !r.until.IsZero() && gap.start.After(r.until) {
			continue
		}
		charged := gap.covered(r.charging)
		if charged > 0 && overdue-charged <= r.longestGap {
			continue
		}
		flown := gap.covered(r.flights)
		firstDay := gap.start.Before(run.start.AddDate(0, 0, 1))
		s := Situation{Kind: event.AlertSilent, Start: gap.start.Add(r.longestGap), End: gap.end, Source: r.source,
			Slight: r.loose || firstDay || overdue-charged-flown < slightSilence}
		if r.person != "" {
			s.People = []string{r.person}
		}
		if flown > 0 {
			s.Note = "in flight"
		}
		found = append(found, s)
	}
	return found
}
