package travel_test

import (
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// now is when every way in these tests is estimated.
var now = time.Date(2026, 7, 7, 9, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

var home = at(0, 0)

// at is a place in metres east and north of home, which is so near the equator that a degree is as wide as it is high.
func at(eastM, northM float64) event.Place {
	const metresPerDegree = 111195

	return event.Place{Lat: 0.01 + northM/metresPerDegree, Lon: 10 + eastM/metresPerDegree}
}

// trip is one whose kind is sure.
func trip(kind string, from, to event.Place, ago, took time.Duration, people ...string) *model.Scene {
	s := &model.Scene{}
	s.Kind, s.ModeConfidence, s.People = kind, 1, people
	s.Origin, s.Place = from, to
	s.Start, s.End = now.Add(-ago), now.Add(took-ago)
	return s
}

// fixes has one a minute at each of some places, and the last of them now.
func fixes(places ...event.Place) (all []*model.Evidence) {
	for i, p := range places {
		t := now.Add(-time.Duration(len(places)-1-i) * time.Minute)
		all = append(all, model.NewEvidence(event.New("phone/ana", "fix", t, &event.LocationFix{Lat: p.Lat, Lon: p.Lon}), 0, t))
	}
	return all
}

func isAbout(got time.Duration, wantS float64) bool {
	return (got - time.Duration(wantS*float64(time.Second))).Abs() < 2*time.Second
}
