package topics_test

import (
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/livetest"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

// wantLeg is a leg as a subscriber should hear of it.
type wantLeg struct {
	people []string
	// place is where it ends, and purpose the title of the appointment that it serves.
	place, purpose string
	arrival        time.Time
	// within is how soon after the arrival it must close.
	within time.Duration
}

// checkLegs plays the events as they happen. Each leg must open once and close once on the subject of each of
// its people, and no other trip may be heard of.
func checkLegs(t *testing.T, events []event.Event, want []wantLeg) {
	t.Helper()
	p := livetest.New(t)
	p.Play(livetest.OnTime(events))
	p.WaitUntil(p.Now.Add(time.Hour))
	for id, fault := range faults(p, onTimeline) {
		t.Errorf("%s was %s", id, fault)
	}

	var ids []string
	heard := map[string][]livetest.Message{}
	for _, m := range p.Heard {
		if _, kind := personAndKind(m.Subject); isTrip(kind) {
			if heard[m.Scene.ID] == nil {
				ids = append(ids, m.Scene.ID)
			}
			heard[m.Scene.ID] = append(heard[m.Scene.ID], m)
			if m.Action != "updated" {
				t.Logf("%s %s %s: %s", m.At.Format(time.TimeOnly), m.Subject, m.Action, m.Scene.Summary)
			}
		}
	}
	if len(ids) != len(want) {
		t.Fatalf("heard of %d trips, want %d", len(ids), len(want))
	}
	for i, leg := range want {
		leg.check(t, heard[ids[i]])
	}
}

func (leg wantLeg) check(t *testing.T, heard []livetest.Message) {
	t.Helper()
	actions := map[string][]string{}
	for _, m := range heard {
		if m.Action != "updated" || actions[m.Subject] == nil {
			actions[m.Subject] = append(actions[m.Subject], m.Action)
		}
		if m.Action == "closed" && (m.At.Before(leg.arrival) || m.At.Sub(leg.arrival) > leg.within) {
			t.Errorf("the leg to %s closed %v after it arrived, want at most %v", leg.place, m.At.Sub(leg.arrival), leg.within)
		}
		serves := slices.ContainsFunc(m.Scene.Links, func(l event.Link) bool { return strings.Contains(l.Reason, leg.purpose) })
		if !serves || !strings.Contains(m.Scene.Summary, leg.purpose) {
			t.Errorf("at %v, %q is not for %s", m.At, m.Scene.Summary, leg.purpose)
			break
		}
	}
	for _, person := range leg.people {
		subject := "weft.scenes.home." + person + ".drive"
		if !slices.Equal(actions[subject], []string{"opened", "closed"}) {
			t.Errorf("the leg to %s on %s: %v", leg.place, subject, actions[subject])
		}
		delete(actions, subject)
	}
	if len(actions) > 0 {
		t.Errorf("the leg to %s was also told as %v", leg.place, actions)
	}
	if last := heard[len(heard)-1].Scene; last.Place.Name != leg.place || !slices.Equal(last.People, leg.people) {
		t.Errorf("the leg to %s ended as %q", leg.place, last.Summary)
	}
}

func TestTheRecordedSchoolRun(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 6, 10, 4, minute, 0, 0, time.UTC) }
	for _, seenBy := range []string{"navigation", "car", "phones"} {
		t.Run(seenBy, func(t *testing.T) {
			checkLegs(t, livetest.SchoolRun(t, seenBy), []wantLeg{
				{[]string{"ethan", "mei"}, "School", "Basketball training", at(7), time.Minute},
				{[]string{"mei"}, "Smile Dental", "Dentist", at(18), time.Minute},
			})
		})
	}
}

// errand is a drive from home by way of a call, where a passenger gets out or in, with a red light before the
// call and a jam after it.
type errand struct {
	*rand.Rand
	driver, passenger string
	picksUp           bool
	// seenBy is "navigation", "car" or "phones".
	seenBy string

	story strings.Builder
	// knots is the car's way. Positions are metres from home.
	knots []knot
}

type knot struct {
	at    time.Time
	where complex128
}

func (e *errand) between(low, high float64) float64 { return low + e.Float64()*(high-low) }

func (e *errand) seconds(low, high float64) time.Duration {
	return time.Duration(e.between(low, high)) * time.Second
}

func (e *errand) last() knot { return e.knots[len(e.knots)-1] }

// drive adds a straight stretch, and returns its end.
func (e *errand) drive(by complex128, mps float64) knot {
	e.knots = append(e.knots, knot{e.last().at.Add(time.Duration(cmplx.Abs(by)/mps) * time.Second), e.last().where + by})
	return e.last()
}

func (e *errand) halt(length time.Duration) knot {
	e.knots = append(e.knots, knot{e.last().at.Add(length), e.last().where})
	return e.last()
}

func (e *errand) send(source string, at time.Time, eventType, data string, values ...any) {
	fmt.Fprintf(&e.story, "send %s %s %s %s\n", source, at.Format(time.TimeOnly), eventType, fmt.Sprintf(data, values...))
}

// follow sends a device's fixes along some knots.
func (e *errand) follow(source string, knots []knot, every time.Duration, options string) {
	i := 0
	for at := knots[0].at.Add(e.seconds(0, every.Seconds())); at.Before(knots[len(knots)-1].at); at = at.Add(every) {
		for !at.Before(knots[i+1].at) {
			i++
		}
		from, to := knots[i], knots[i+1]
		here := from.where + (to.where-from.where)*complex(at.Sub(from.at).Seconds()/to.at.Sub(from.at).Seconds(), 0)
		fmt.Fprintf(&e.story, "go %s %s-%s via=%f,%f;%f,%f every=9h %s\n", source, at.Format(time.TimeOnly), to.at.Format(time.TimeOnly),
			real(here), imag(here), real(to.where), imag(to.where), options)
	}
}

// tell returns what the devices send, and the two legs.
func (e *errand) tell(t *testing.T) ([]event.Event, []wantLeg) {
	heading := cmplx.Rect(1, e.between(0, 6.28))
	along := func(metres float64) complex128 { return heading * complex(metres, 0) }
	begin := story.Day.Add(14*time.Hour + e.seconds(0, 1200))
	e.knots = []knot{{at: begin}}
	start := e.halt(15 * time.Minute)
	e.drive(along(e.between(900, 2000)), e.between(10, 15))
	e.halt(e.seconds(30, 90))
	heading *= 1i
	call := e.drive(along(e.between(1500, 3000)), e.between(10, 15))
	called := len(e.knots)
	onward := e.halt(e.seconds(80, 200))
	heading *= -1i
	e.drive(along(e.between(1200, 2000)), e.between(10, 15))
	e.drive(along(e.between(300, 500)), e.between(1.2, 2.5))
	end := e.drive(along(e.between(1200, 2500)), e.between(10, 15))
	finish := e.halt(10 * time.Minute)

	door := call.where + along(40)*1i
	passenger := append(slices.Clone(e.knots[:called]), knot{call.at.Add(15 * time.Second), call.where}, knot{call.at.Add(time.Minute), door}, knot{finish.at, door})
	want := []wantLeg{
		{slices.Sorted(slices.Values([]string{e.driver, e.passenger})), "Pool", "Swimming", call.at, time.Minute},
		{[]string{e.driver}, "Town Hall", "Concert", end.at, time.Minute},
	}
	swimmer := e.passenger
	if e.picksUp {
		passenger = append([]knot{{begin, door}, {onward.at.Add(-time.Minute), door}, {onward.at.Add(-15 * time.Second), call.where}}, e.knots[called:]...)
		want[0].people, want[1].people, swimmer = want[1].people, want[0].people, e.driver
	}

	e.story.WriteString("home\n")
	for i, k := range []knot{call, end} {
		e.send("home/hub", begin, "location.zone", `{"place": %q, "radius_m": 100, "at": [%f, %f]}`, want[i].place, real(k.where), imag(k.where))
		e.send("phone/calendar@"+[]string{swimmer, e.driver}[i], begin, "calendar.entry", `{"title": %q, "place": %q, "start": "T%s"}`,
			want[i].purpose, want[i].place, k.at.Add(6*time.Minute).Format("15:04"))
	}
	every := e.seconds(5, 30)
	e.follow("phone/a@"+e.driver, e.knots, every, "noise=6 accuracy=12 speed")
	e.follow("wearable/b@"+e.passenger, passenger, e.seconds(5, 30), "noise=7 accuracy=18")
	if e.seenBy == "phones" {
		// A stop must be seen to last, which takes a fix at either end of it.
		want[0].within, want[1].within = time.Minute+2*every, time.Minute+2*every
		return story.Events(t, e.story.String()), want
	}

	e.follow("car/van", append([]knot{start}, e.knots[2:len(e.knots)-1]...), e.seconds(2, 8), "noise=2 accuracy=4 speed")
	for i, leg := range [][2]knot{{start, call}, {onward, end}} {
		const gear = `{"path": "Vehicle.Powertrain.Transmission.SelectedGear", "value": %d}`
		e.send("car/van", leg[0].at.Add(-3*time.Second), "vehicle.signal", gear, 127)
		e.send("car/van", leg[1].at.Add(3*time.Second), "vehicle.signal", gear, 126)
		if e.seenBy == "navigation" {
			// The estimate is late, so that only its position shows a route to have run its course.
			e.send("car/van", leg[0].at.Add(-5*time.Second), "vehicle.route", `{"destination": %q, "eta": "T%s", "at": [%f, %f]}`,
				want[i].place, leg[1].at.Add(5*time.Minute).Format("15:04"), real(leg[1].where), imag(leg[1].where))
		}
	}
	return story.Events(t, e.story.String()), want
}

func TestEachLegOfAnErrandOpensOnceAndClosesOnce(t *testing.T) {
	people := []string{"ana", "bo", "zoe", "kai", "noor"}
	for seed := range 6 * *seeds {
		e := &errand{Rand: rand.New(rand.NewPCG(seed, 0)), driver: people[seed%5], passenger: people[(seed+2)%5],
			picksUp: seed%2 == 1, seenBy: []string{"navigation", "car", "phones"}[seed%3]}
		t.Run(fmt.Sprintf("seed=%d,%s,picksUp=%v", seed, e.seenBy, e.picksUp), func(t *testing.T) {
			events, want := e.tell(t)
			checkLegs(t, events, want)
		})
	}
}
