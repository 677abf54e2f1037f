package travel_test

import (
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// underWay is the rest of a way, after a trip from home with a fix each minute at some distances to the east.
func underWay(kind string, to event.Place, eastM ...float64) travel.Way {
	places := []event.Place{home}
	for _, m := range eastM {
		places = append(places, at(m, 0))
	}
	here, took := places[len(places)-1], time.Duration(len(eastM))*time.Minute
	return travel.Way{
		Person: "ana", From: here, To: to, At: now,
		Journey: travel.Journey{trip(kind, home, here, took, took, "ana")}, Fixes: fixes(places...),
	}
}

func fromHome(to event.Place) travel.Way {
	return travel.Way{Person: "ana", From: home, To: to, At: now}
}

func TestByDistance(t *testing.T) {
	const onFoot, byBicycle, byRoad = "the distance, on foot", "the distance, by bicycle", "the distance, by road"

	for _, c := range []struct {
		name    string
		way     travel.Way
		likelyS float64
		basis   string
	}{
		{"no way takes no time", fromHome(home), 0, onFoot},
		{"a short way is walked", fromHome(at(1000, 0)), 1300 / 1.35, onFoot},
		{"a longer one is driven", fromHome(at(3000, 0)), 3900 / 9.0, byRoad},
		{"a long one gets faster as it leaves the town", fromHome(at(0, 30_000)), 5000/9.0 + 15_000/13.0 + 19_000/22.0, byRoad},
		{"a driver drives a short way too", underWay("drive", at(100, 1000), 100), 1300 / 9.0, byRoad},
		{"a cyclist stays one", underWay("ride", at(50, 3000), 50), 3900 / 4.5, byBicycle},
		{"a short walk may lead to a car", underWay("walk", at(20, 3000), 20), 3900 / 9.0, byRoad},
		{"heading straight there winds less", underWay("drive", at(3900, 0), 900), 3300 / ((9 + 15*0.85) / 2), byRoad},
		{"a jam does not slow the rest", underWay("drive", at(90, 3000), 30, 60, 90), 3900 / 9.0, byRoad},
		{"a leap of the fixes does not speed it up", underWay("drive", at(5000, 3000), 5000), 3900 / 9.0, byRoad},
		{
			"ten minutes' walk towards a far place goes on as one",
			underWay("walk", at(2810, 0), 81, 162, 243, 324, 405, 486, 567, 648, 729, 810), 2200 / 1.35, onFoot,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := travel.ByDistance(c.way)
			if !isAbout(got.Likely, c.likelyS) || got.Basis != c.basis {
				t.Errorf("got %v by %q, want %.0f s by %q", got.Likely, got.Basis, c.likelyS, c.basis)
			}
		})
	}
}

func TestAGoodRunByDistance(t *testing.T) {
	guessed := underWay("ride", at(50, 3000), 50)
	guessed.Journey[0].ModeConfidence = 0.5

	for _, c := range []struct {
		name   string
		way    travel.Way
		leastS float64
	}{
		{"on foot it is a share of the likely time", fromHome(at(1000, 0)), 0.7 * 1300 / 1.35},
		{"by road it may be a motorway", fromHome(at(0, 36_000)), 5000/12.0 + 31_000/31.0},
		{"a bicycle takes no motorway", underWay("ride", at(50, 3000), 50), 0.7 * 3900 / 4.5},
		{"a guessed bicycle may be a car", guessed, 3000 / 12.0},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := travel.ByDistance(c.way).Least; !isAbout(got, c.leastS) {
				t.Errorf("got %v, want %.0f s", got, c.leastS)
			}
		})
	}
}

func TestByRoute(t *testing.T) {
	got := travel.ByRoute(travel.Way{At: now}, 4500)
	if !isAbout(got.Likely, 500) || !isAbout(got.Least, 350) || got.Basis != "the route's length, by road" {
		t.Errorf("4.5 km gives %+v", got)
	}
	if got := travel.ByRoute(travel.Way{At: now}, 1e300); got.Least < day || got.Likely < got.Least {
		t.Errorf("an absurd length overflows: %+v", got)
	}
}

func TestCame(t *testing.T) {
	unseenStart := underWay("drive", at(9000, 0), 600, 1200, 1200)
	unseenStart.Fixes = unseenStart.Fixes[1:]

	provisional := underWay("", at(1200, 0), 405)
	provisional.Journey[0].Inferred = true

	for _, c := range []struct {
		name  string
		way   travel.Way
		wantS float64
	}{
		{"nothing before setting off", fromHome(at(9000, 0)), 0},
		{"without the stops", underWay("walk", at(9000, 0), 81, 81, 81, 162), 120},
		{"no more than it took", underWay("drive", at(9000, 0), 900, 1800), 120},
		{"all of it if the fixes miss the start", unseenStart, 180},
		{"by its length if the journey is provisional", provisional, 300},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := c.way.Came(); !isAbout(got, c.wantS) {
				t.Errorf("got %v, want %.0f s", got, c.wantS)
			}
		})
	}
}
