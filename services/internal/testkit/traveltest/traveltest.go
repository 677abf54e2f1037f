// Package traveltest makes the evidence of someone who travels, for tests of local time.
package traveltest

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz"
)

// Stopover is a time that a traveller spent in one city.
type Stopover struct {
	From, To time.Time
	Zone     *time.Location
}

var cities = []struct {
	zone     string
	lat, lon float64
}{
	{"Europe/London", 51.51, -0.13}, {"America/New_York", 40.75, -73.99}, {"Pacific/Honolulu", 21.31, -157.86},
	{"Pacific/Auckland", -36.85, 174.76}, {"Pacific/Kiritimati", 1.98, -157.47}, {"Pacific/Pago_Pago", -14.28, -170.7},
	{"Asia/Kathmandu", 27.72, 85.32}, {"Europe/Madrid", 40.42, -3.7},
}

// Traveller is what Ana's devices send, all in UTC, as she flies between cities while their clocks change. Her
// household is in Tokyo. Only her phone gives positions, and it is silent at night and in the air.
func Traveller(seed uint64) (events []event.Event, stopovers []Stopover) {
	r := rand.New(rand.NewPCG(seed, 0))
	add := func(source string, at time.Time, data event.Payload) {
		e := event.New(source, fmt.Sprint("travel-", len(events)), at.UTC(), data)
		e.Person = "ana"
		events = append(events, e)
	}
	at := time.Date(2025, 10, 22, 0, 0, 0, 0, time.UTC)
	add("phone/ana", at, &event.FactStated{Entity: "household", Property: "timezone", Value: "Asia/Tokyo"})

	for _, i := range r.Perm(len(cities)) {
		city := cities[i]
		zone, _ := tz.Load(city.zone)
		stop := Stopover{at, at.Add(time.Duration(30+r.IntN(30)) * time.Hour), zone}
		for ; !at.After(stop.To); at = at.Add(15 * time.Minute) {
			hour, minute, _ := at.In(zone).Clock()
			if hour >= 7 && hour < 23 || at.Equal(stop.From) || at.Equal(stop.To) {
				add("phone/ana", at, &event.LocationFix{Lat: city.lat, Lon: city.lon})
			}
			switch wakes := at.Add(7 * time.Hour); {
			case hour == 23 && minute == 30 && wakes.Before(stop.To):
				add("wearable/watch", at, &event.HealthSession{Kind: "sleep", End: wakes})
			case hour == 12 && minute == 0:
				add("phone/calls", at, &event.CallLogged{With: "Ben", End: at.Add(5 * time.Minute)})
			case hour == 20 && minute == 0:
				add("phone/chat", at, &event.DialogueTurn{Conversation: "chat", Speaker: "ana", Text: "Where shall I have dinner?"})
				add("phone/notes", at, &event.NoteWritten{Text: "Postcard"})
			}
		}
		stopovers = append(stopovers, stop)
		at = at.Add(time.Duration(20+r.IntN(6)) * time.Hour)
	}
	return events, stopovers
}
