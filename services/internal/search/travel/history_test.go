package travel_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/travel"
)

var work = at(8000, 0)

// commutes is drives to work on the days before, oldest first, which took so many minutes.
func commutes(person string, minutes ...time.Duration) (trips []*model.Scene) {
	for i, n := range minutes {
		trips = append(trips, trip("drive", home, work, time.Duration(len(minutes)-i)*day, n*time.Minute, person))
	}
	return trips
}

func TestPastTrips(t *testing.T) {
	type trips = []*model.Scene
	const one, last = "this household's last trip that way", "this household's last "

	for _, c := range []struct {
		name           string
		past           trips
		way            travel.Way
		likely, record float64 // In minutes.
		basis          string
	}{
		{"the median", commutes("ana", 20, 60, 24), fromHome(work), 24, 20, last + "3 trips that way"},
		{"the median of two", commutes("ana", 20, 30), fromHome(work), 25, 20, last + "2 trips that way"},
		{"the last ten", commutes("ana", 5, 20, 20, 20, 20, 20, 20, 20, 20, 20, 20), fromHome(work), 20, 20, last + "10 trips that way"},
		{"the other direction", trips{trip("drive", work, home, day, 20*time.Minute, "ana")}, fromHome(work), 20, 20, one},
		{"next door", commutes("ana", 20), fromHome(at(8200, 0)), 20, 20, one},
		{"someone else's", commutes("tom", 40), fromHome(work), 40, 40, one},
		{"one's own first", append(commutes("tom", 40, 40), commutes("ana", 20)...), fromHome(work), 20, 20, one},
		{"a shared trip once", trips{trip("drive", home, work, day, 20*time.Minute, "leo", "tom")}, fromHome(work), 20, 20, one},
		{"scaled by the distance left", commutes("ana", 20), underWay("drive", work, 1000, 2000), 15, 15, one},
		{"door to door, with the wait", trips{
			trip("walk", home, at(500, 0), day, 6*time.Minute, "ana"),
			trip("transit", at(500, 0), work, day-15*time.Minute, 20*time.Minute, "ana"),
		}, fromHome(work), 35, 35, one},
		{"a part of a longer journey", trips{
			trip("drive", home, work, day, 20*time.Minute, "ana"),
			trip("drive", work, at(12_000, 0), day-22*time.Minute, 10*time.Minute, "ana"),
		}, fromHome(work), 20, 20, one},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := travel.NewHistory(c.past).Estimate(c.way)
			if !isAbout(got.Likely, 60*c.likely) || !isAbout(got.Least, 0.85*60*c.record) || got.Basis != c.basis {
				t.Errorf("got %+v, want %v min, and 0.85 of %v, by %q", got, c.likely, c.record, c.basis)
			}
		})
	}
}

func TestPastTripsThatSayNothing(t *testing.T) {
	inferred := commutes("ana", 20)
	inferred[0].Inferred = true

	for _, c := range []struct {
		name string
		past []*model.Scene
		way  travel.Way
	}{
		{"none", nil, fromHome(work)},
		{"to another place", commutes("ana", 20), fromHome(at(8000, 1000))},
		{"inferred", inferred, fromHome(work)},
		{"by other means", commutes("ana", 20), underWay("ride", work, 250)},
		{"after going far the other way", commutes("ana", 20), underWay("drive", work, -1000, -2000)},
		{"too short to measure", []*model.Scene{trip("walk", home, at(500, 0), day, time.Hour, "ana")}, fromHome(at(500, 0))},
		{"not over yet", []*model.Scene{trip("drive", home, work, time.Minute, time.Hour, "ana")}, fromHome(work)},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, want := travel.NewHistory(c.past).Estimate(c.way), travel.ByDistance(c.way)
			if got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestAJourneyOutlastsShortStops(t *testing.T) {
	scenes := []*model.Scene{
		trip("drive", home, work, 120*time.Minute, 10*time.Minute, "ana"),
		trip("walk", work, work, 106*time.Minute, 6*time.Minute, "ana", "tom"),
		trip("transit", work, home, 85*time.Minute, 15*time.Minute, "ana"),
		trip("stay", home, home, 70*time.Minute, 6*time.Minute, "ana"),
		trip("drive", home, work, 64*time.Minute, 10*time.Minute, "ana"),
		trip("drive", work, home, 50*time.Minute, 10*time.Minute),
	}
	for person, want := range map[string][]int{"ana": {3, 1}, "tom": {1}, "": {1}, "leo": nil} {
		var legs []int
		for _, j := range travel.JourneysOf(person, scenes) {
			legs = append(legs, len(j))
		}
		if !slices.Equal(legs, want) {
			t.Errorf("the journeys of %q have %v legs, want %v", person, legs, want)
		}
	}
}
