package alerting

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/livetest"
)

// Mei drives Ethan to school, where they are 7 minutes early, and goes on through a jam to the dentist, where
// she is 3 minutes late. His bag stays by the door, and the garage stays open.
func TestSchoolRun(t *testing.T) {
	at := func(clock string) time.Time {
		return testkit.Must(time.Parse(time.RFC3339, "2026-06-10T"+clock+"+04:00"))
	}
	for _, seenBy := range []string{"navigation", "car", "phones"} {
		t.Run(seenBy, func(t *testing.T) {
			t.Parallel()
			p := newPlayer(t)
			trips := map[time.Time]event.Presence{}
			p.OnSecond = func() {
				p.readIfDue()
				if slices.ContainsFunc([]time.Time{at("08:02:10"), at("08:09:40"), at("08:15:00")}, p.Now.Equal) {
					people := p.frame().Now().People
					trips[p.Now.UTC()] = people[slices.IndexFunc(people, func(p event.Presence) bool { return p.Person == "mei" })]
				}
			}
			p.Play(livetest.OnTime(livetest.SchoolRun(t, seenBy)))
			t.Log(p.transcript(at("08:00:00").Location(), false))

			setOff, droppedOff, jammed := trips[at("08:02:10").UTC()], trips[at("08:09:40").UTC()], trips[at("08:15:00").UTC()]
			if trip := setOff.Trip; trip == nil || trip.Destination != "School" || !trip.CanTurnBack {
				t.Errorf("after setting off: %s", setOff.Summary)
			}
			if trip := droppedOff.Trip; trip == nil || trip.Destination != "Smile Dental" {
				t.Errorf("after the drop-off: %s", droppedOff.Summary)
			}
			if trip := jammed.Trip; trip == nil || trip.SpareS < -5*60 || trip.SpareS > -2*60 {
				t.Errorf("after the jam: %s", jammed.Summary)
			}

			byKind := map[string][]*spell{}
			for _, s := range p.spells() {
				byKind[s.raised.alert.Kind] = append(byKind[s.raised.alert.Kind], s)
			}
			for _, want := range []struct{ kind, says, from, by, clearedBy string }{
				{event.AlertLeftBehind, "Turning back now still arrives on time", "08:01:00", "08:01:40", "08:07:15"},
				{event.AlertLeftOpen, "Garage door", "08:01:00", "08:03:00", ""},
				{event.AlertLate, "Mei will be about", "08:10:00", "08:13:00", "08:18:15"},
			} {
				if len(byKind[want.kind]) != 1 {
					t.Errorf("%s was raised %d times", want.kind, len(byKind[want.kind]))
					continue
				}
				s := byKind[want.kind][0]
				if s.raised.at.Before(at(want.from)) || s.raised.at.After(at(want.by)) || !strings.Contains(s.raised.alert.Summary, want.says) {
					t.Errorf("at %v: %s", s.raised.at, s.raised.alert.Summary)
				}
				if s.cleared.IsZero() != (want.clearedBy == "") || want.clearedBy != "" && s.cleared.After(at(want.clearedBy)) {
					t.Errorf("%s was cleared at %v, want by %q", want.kind, s.cleared, want.clearedBy)
				}
			}
		})
	}
}
