package wefttest

import (
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

// Stay is an hour of fixes at one point, from a person's phone. The time is in RFC 3339.
func Stay(person, from string, lat, lon float64) (fixes []event.Event) {
	start := testkit.Must(time.Parse(time.RFC3339, from))
	for i := range 13 {
		at := start.Add(time.Duration(i) * 5 * time.Minute)
		e := event.New("phone/"+person, fmt.Sprint("fix-", at.Unix()), at, &event.LocationFix{Lat: lat, Lon: lon, AccuracyM: new(10.0)})
		e.Person = person
		fixes = append(fixes, e)
	}
	return fixes
}

// Private makes events private, in place.
func Private(events []event.Event) []event.Event {
	for i := range events {
		events[i].Visibility = event.Private
	}
	return events
}

// Places describes a viewer's places as "NAME by SOURCE: VISITS", in the order of their list.
func (s *Server) Places(household, viewer string) (described []string) {
	s.t.Helper()
	places, err := client.Collect(s.Household(household).Places(s.t.Context(), client.Query{Viewer: viewer}))
	testkit.Check(s.t, err)
	for _, p := range places {
		described = append(described, fmt.Sprintf("%s by %s: %d", p.Name, p.NamedBy, p.Visits))
	}
	return described
}

// Evidence lists a viewer's events of one type or, given "", of all.
func (s *Server) Evidence(household, viewer, typ string) (events []event.Event) {
	s.t.Helper()
	for e, err := range s.Household(household).Evidence(s.t.Context(), client.Query{Viewer: viewer, Type: typ}) {
		testkit.Check(s.t, err)
		e.Extensions = nil
		events = append(events, e.Event)
	}
	return events
}
