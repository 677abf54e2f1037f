package steward

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

func TestSelectors(t *testing.T) {
	noon := time.Date(2026, 7, 10, 12, 0, 0, 0, time.UTC)
	of := func(person string, e event.Event) event.Event { e.Person = person; return e }
	events := []event.Event{
		of("mei", event.New("car/ev", "inside", noon, &event.LocationFix{Lat: 31.0005, Lon: 121})),
		of("wei", event.New("car/van", "outside", noon.Add(time.Hour), &event.LocationFix{Lat: 31.01, Lon: 121})),
		event.New("phone/mei", "visit", noon.Add(-time.Hour), &event.LocationVisit{End: noon.Add(time.Minute), Place: "the CLINIC"}),
		event.New("phone/mei", "card", noon.AddDate(0, 0, -40), &event.ContactCard{Name: "Mei Chen", Person: "mei"}),
		event.New("phone/mei", "to-ann", noon, &event.MessageText{Text: "hi", Conversation: "c", To: []string{"ann@example.org"}}),
		event.New("phone/mei", "planning", noon, &event.MessageText{Text: "Planning the clinic run, Anna", Conversation: "d"}),
		event.New("phone/mei", "chinese", noon, &event.NoteWritten{Text: "明天见李安和Ann。"}),
	}
	entities := []*event.Entity{
		{ID: "place:1", Kind: "place", Name: "Clinic", Lat: 31, Lon: 121, RadiusM: 100},
		{ID: "person:ann", Kind: "person", Name: "Ann", Aliases: []string{"ann@example.org"}},
	}
	for _, c := range []struct {
		selector Selector
		want     string
	}{
		{Selector{Events: []event.Ref{{Source: "car/ev", ID: "inside"}, {Source: "car/ev", ID: "outside"}}}, "inside"},
		{Selector{From: noon, To: noon.Add(time.Hour), Type: "location.*"}, "inside visit"},
		{Selector{Source: "car/*"}, "inside outside"},
		{Selector{Source: "car/*", Person: "wei"}, "outside"},
		{Selector{Person: "mei"}, "inside card"},
		{Selector{Conversation: "c"}, "to-ann"},
		{Selector{Place: "clinic"}, "inside visit"},
		{Selector{Near: &Circle{31.01, 121, 50}}, "outside"},
		{Selector{Entity: "Clinic"}, "inside visit planning"},
		{Selector{Entity: "person:ann"}, "to-ann chinese"},
		{Selector{Entity: "李安"}, "chinese"},
		{Selector{Entity: " "}, ""},
		{Selector{Expire: []event.RetentionRule{{Type: "*", Days: 30}}}, "card"},
		{Selector{Expire: []event.RetentionRule{{Type: "contact.card", Days: 50}, {Type: "contact.card*", Days: 1}}}, ""},
		{Selector{All: true}, "inside outside visit card to-ann planning chinese"},
	} {
		var got []string
		m := newMatcher(c.selector, entities, noon)
		for _, e := range events {
			if m.matches(&e) {
				got = append(got, e.ID)
			}
		}
		if err := c.selector.Validate(); err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%+v selects %v, want %s (%v)", c.selector, got, c.want, err)
		}
	}

	for _, bad := range []Selector{
		{}, {Until: 1}, {All: true, Person: "mei"}, {Events: []event.Ref{}, Person: "mei"}, {Events: []event.Ref{{ID: "a"}}},
		{From: noon, To: noon}, {Person: "Mei Chen"}, {Near: &Circle{}}, {Expire: []event.RetentionRule{{Type: "locaton.fix", Days: 1}}},
		{Expire: []event.RetentionRule{{Type: "*"}}},
	} {
		if err := bad.Validate(); !errors.Is(err, ErrSelector) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}
