package travel

import (
	"slices"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// HistoryReach is how far back past trips count.
	HistoryReach = 90 * 24 * time.Hour
	// latestRuns is how many of them count for one way.
	latestRuns = 10
	// sameEndM is how near two trips' ends are if they are of one way.
	sameEndM = 300
	// recordShare is how much of the fastest past run a good one may take.
	recordShare = 0.85
	// detour is how much farther from the destination than its start a trip can be, and still be on a known way.
	detour = 1.2
)

// History is a household's past trips.
type History struct {
	journeys []Journey
	// people is whose each journey is.
	people []string
}

// NewHistory takes trips that are sorted by start.
func NewHistory(trips []*model.Scene) *History {
	people := []string{""}
	for _, trip := range trips {
		people = append(people, trip.People...)
	}
	h := &History{}
	for _, person := range slices.Compact(slices.Sorted(slices.Values(people))) {
		for _, j := range JourneysOf(person, trips) {
			h.journeys = append(h.journeys, j)
			h.people = append(h.people, person)
		}
	}
	return h
}

// run is one past time that somebody went a way.
type run struct {
	start time.Time
	took  time.Duration
	own   bool
}

// estimate scales the past runs from the latest point of the way that has any.
func (h *History) estimate(w Way) (Estimate, bool) {
	starts := []event.Place{w.From}
	for _, trip := range slices.Backward(w.Journey) {
		starts = append(starts, trip.Origin)
	}
	for _, start := range starts {
		// Within a short way, the ends' own size would decide.
		if !start.Located() || Within(start, w.To, 2*sameEndM) {
			continue
		}
		share := ApartM(w.From, w.To) / ApartM(start, w.To)
		took := h.timesOf(w, start)
		if len(took) == 0 || share > detour {
			continue
		}
		basis := "this household's last trip that way"
		if len(took) > 1 {
			basis = "this household's last " + strconv.Itoa(len(took)) + " trips that way"
		}
		median := (took[len(took)/2] + took[(len(took)-1)/2]) / 2
		return Estimate{Likely: scale(median, share), Least: scale(took[0], share*recordShare), Basis: basis}, true
	}
	return Estimate{}, false
}

// timesOf lists, sorted, how long the latest runs took between a start and the way's end, in either
// direction. The person's own come before anyone else's, who may go by other means.
func (h *History) timesOf(w Way, start event.Place) []time.Duration {
	var runs []run
	for i, j := range h.journeys {
		part := j.between(start, w.To)
		if part == nil {
			part = j.between(w.To, start)
		}
		if part != nil && part.Last().End.Before(w.began()) && part.suits(w) {
			runs = append(runs, run{part[0].Start, part.Last().End.Sub(part[0].Start), h.people[i] == w.Person})
		}
	}
	if slices.ContainsFunc(runs, func(r run) bool { return r.own }) {
		runs = slices.DeleteFunc(runs, func(r run) bool { return !r.own })
	}
	slices.SortStableFunc(runs, func(a, b run) int { return b.start.Compare(a.start) })
	// People who went together made one run.
	runs = slices.CompactFunc(runs, func(a, b run) bool { return a.start.Equal(b.start) })

	took := make([]time.Duration, min(len(runs), latestRuns))
	for i := range took {
		took[i] = runs[i].took
	}
	slices.Sort(took)
	return took
}

// between is the shortest part of the journey that goes from one place to another, or nil.
func (j Journey) between(from, to event.Place) Journey {
	first := -1
	for i, trip := range j {
		if Within(trip.Origin, from, sameEndM) {
			first = i
		}
		if first >= 0 && Within(trip.Place, to, sameEndM) {
			return j[first : i+1]
		}
	}
	return nil
}

// suits reports whether a past journey was made by the means of the one under way. A walk may lead to any other.
func (j Journey) suits(w Way) bool {
	if !w.Journey.IsSeen() {
		return true
	}
	means := meansOf(w.Journey.Last())
	if means == onFoot {
		return meansOf(j[0]) == onFoot
	}
	return slices.ContainsFunc(j, func(trip *model.Scene) bool { return meansOf(trip) == means })
}
