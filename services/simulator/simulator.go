// Package simulator plays the example household: two parents and their son, with a car, phones,
// watches, home sensors and a hall camera. It gives only what the devices would send, with their
// noise, wrong clocks, late uploads and repeats. Finding the scenes is the pipeline's job.
//
// The first three days are tidy, so that a short run is easy to follow. From the fourth, phones
// behave as real ones do, and the week has trains, buses, tunnels, jams, drop-offs and pick-ups.
// Days 23 to 27 are a holiday abroad. Truth says what really happened, and Situations
// what an assistant should have spoken up about.
package simulator

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
)

// Question is what Mei asks on the first day, at Config.QuestionTime, while she drives Ethan to
// basketball. The answer needs the calendar, the car's arrival estimate, and the bag that the hall
// camera still sees.
const Question = "anything we should check before training?"

// Config chooses a household. The same Config always gives the same uploads.
type Config struct {
	// Seed decides the city, the places, the routines and all noise. Zero lives in Shanghai.
	Seed uint64
	// Start gives the date of the first day, which begins at midnight in the household's own
	// zone. Zero means Friday 9 May 2025.
	Start time.Time
	// Days is how long to play. Zero means one day. A longer run begins with the same uploads.
	Days int
	// Incidents adds appointments to keep, more sensors, and mishaps from the fourth day on, with
	// harmless things that look like them. It changes all the uploads.
	Incidents bool
}

// Upload is an event, and when its device sends it.
type Upload struct {
	At    time.Time
	Event event.Event
}

// Zone returns the household's time zone.
func (c Config) Zone() *time.Location { return loadZone(c.city().zone) }

func loadZone(name string) *time.Location {
	zone, err := tz.Load(name)
	if err != nil {
		panic(err) // The zones are part of the build.
	}
	return zone
}

// QuestionTime is when Mei asks Question.
func (c Config) QuestionTime() time.Time {
	return c.firstDay().at(trainingDeparture + 8*time.Minute)
}

func (c Config) city() hometown { return cities[c.Seed%uint64(len(cities))] }

func (c Config) firstDay() day {
	year, month, date := 2025, time.May, 9
	if !c.Start.IsZero() {
		year, month, date = c.Start.Date()
	}
	return day{noon: time.Date(year, month, date, 12, 0, 0, 0, c.Zone())}
}

// Uploads yields the household's events in the order of upload, a few thousand for each day.
// It holds about one day in memory, however long it runs.
func Uploads(c Config) iter.Seq[Upload] {
	return func(yield func(Upload) bool) {
		d, days := c.firstDay(), max(c.Days, 1)
		w := newWorld(c, d)
		for ; d.number < days; d = d.next() {
			w.live(d)
			slices.SortStableFunc(w.waiting, func(a, b *Upload) int { return a.At.Compare(b.At) })
			// What is late waits for its turn among the next day's uploads.
			midnight, sent := d.next().at(0), 0
			for _, u := range w.waiting {
				if d.number < days-1 && !u.At.Before(midnight) {
					break
				}
				sent++
				if !yield(*u) {
					return
				}
			}
			w.waiting = slices.Delete(w.waiting, 0, sent)
		}
	}
}

// day is one local day.
type day struct {
	number int // From zero.
	noon   time.Time
}

func (d day) next() day { return day{d.number + 1, d.noon.AddDate(0, 0, 1)} }

// at gives a time on the day's wall clock, which is not the time since midnight when clocks change.
func (d day) at(clock time.Duration) time.Time {
	year, month, date := d.noon.Date()
	return time.Date(year, month, date, 0, 0, int(clock/time.Second), 0, d.noon.Location())
}

func (d day) whole() span { return span{d.at(0), d.next().at(0)} }

// in gives the same date in another zone.
func (d day) in(zone *time.Location) day {
	year, month, date := d.noon.Date()
	return day{d.number, time.Date(year, month, date, 12, 0, 0, 0, zone)}
}

func (d day) is(weekdays ...time.Weekday) bool { return slices.Contains(weekdays, d.noon.Weekday()) }

func (d day) weekend() bool { return d.is(time.Saturday, time.Sunday) }

// tidyDays is how many days pass before travel and phones become as untidy as real ones.
const tidyDays = 3

func (d day) tidy() bool { return d.number < tidyDays }

func (d day) atClient() bool { return !d.tidy() && d.is(time.Monday, time.Thursday) }

func (d day) training() bool { return d.number%7 == 0 }

// random is the one source of chance.
type random struct{ *rand.Rand }

func (d random) chance(p float64) bool                   { return d.Float64() < p }
func (d random) between(low, high float64) float64       { return low + d.Float64()*(high-low) }
func (d random) minutes(low, high float64) time.Duration { return d.seconds(low*60, high*60) }

func (d random) seconds(low, high float64) time.Duration {
	return time.Duration(d.between(low, high)*1000) * time.Millisecond
}

func pick[T any](d random, from []T) T { return from[d.IntN(len(from))] }
