// Package graph merges what evidence and scenes claim into entities and facts.
//
// Extract reads one event and SightingOf one scene. Merge then works out who and what each name
// refers to, turns every claim into assertions about an entity's property, and lays those out as
// one timeline per entity and property. A new source of facts needs only a case in Extract that
// returns statements with a Rank.
package graph

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Types are the event types that Extract can use.
var Types = []string{
	event.TypeFactStated, event.TypeContactCard, event.TypeCalendarEntry, event.TypeLocationZone,
	event.TypeLocationVisit, event.TypeDialogueTurn, event.TypeMessageText, event.TypeNoteWritten,
	event.TypeInference, event.TypeFeedback, event.TypePlaceNamed, event.TypePlaceGeocoded,
}

// The kinds of fact, which say where one came from.
const (
	kindStated    = "stated"
	kindContact   = "contact"
	kindCalendar  = "calendar"
	kindSaid      = "said"
	kindPlace     = "place"
	kindDevice    = "device"
	kindInferred  = "inferred"
	kindHabit     = "habit"
	kindCorrected = "corrected"
)

// Rank says whose word counts: while a value holds, no claim of a lower rank displaces it.
// Within a rank the latest wins.
type Rank uint8

// The ranks are spaced so that others fit between and above them.
const (
	RankInferred Rank = 10 // Worked out from scenes or calendars, or by a language model.
	RankReported Rank = 20 // Stated, said, or written in a contact.
)

// Claim is one thing that an event says. Exactly one of its pointers is set.
type Claim struct {
	cite
	statement *statement
	card      *event.ContactCard
	spot      *spot
	entry     *model.Evidence // A calendar entry, without its description.
	feedback  *event.Feedback
	named     *event.PlaceNamed
	geocoded  *event.PlaceGeocoded
}

// Without removes, in place, the claims of one event.
func Without(claims []Claim, ref event.Ref) []Claim {
	return slices.DeleteFunc(claims, func(c Claim) bool { return c.ref == ref })
}

// cite is the event behind a claim.
type cite struct {
	ref        event.Ref
	time       time.Time
	known      time.Time // Depends on arrival, so it decides nothing.
	person     string
	confidence float64
	// local says that time is on the local clock even if its offset is zero, as a scene's is. zoneUnknown says
	// that it is in UTC for want of one.
	local, zoneUnknown bool
}

func compareCites(a, b cite) int {
	if c := a.time.Compare(b.time); c != 0 {
		return c
	}
	return model.CompareRefs(a.ref, b.ref)
}

// statement gives a property of something that is only named so far.
type statement struct {
	kind string
	rank Rank
	// It is about the subject or, given a relative such as daughter, about that relative of theirs.
	subject, relative string
	property          string
	value             any    // A float64, string, bool, or nil: nothing holds any longer.
	ended             bool   // This value no longer holds.
	from, to          string // Times or dates. Without from, it holds from the event's time.
	index             int    // Its place among the statements of its event.
}

// spot is a named point: a zone, or a visit, which has no radius.
type spot struct {
	event.Place
	radiusM float64
}

// Extract returns what an event claims: usually nothing.
func Extract(e *model.Evidence) []Claim {
	if e.Deleted {
		return nil
	}
	by := func(c event.Certainty) cite { return citeOf(e, c, 1) }

	switch d := e.Data.(type) {
	case *event.FactStated:
		subject, property := strings.TrimSpace(d.Entity), strings.TrimSpace(d.Property)
		if keyOf(subject) == "" || property == "" {
			return nil
		}
		return []Claim{{cite: by(d.Certainty), statement: &statement{
			kind: kindStated, rank: RankReported, subject: subject, property: property,
			value: d.Value, from: d.ValidFrom, to: d.ValidTo,
		}}}

	case *event.DialogueTurn:
		return saidIn(e, d.Speaker, d.Text, d.Certainty)

	case *event.MessageText:
		return saidIn(e, d.From, d.Text, d.Certainty)

	case *event.NoteWritten:
		return saidIn(e, "", d.Text, d.Certainty)

	case *event.Inference:
		var claims []Claim
		for i, f := range d.Facts {
			if property := strings.TrimSpace(f.Property); keyOf(f.Entity) != "" && property != "" {
				claims = append(claims, Claim{cite: by(d.Certainty), statement: &statement{
					kind: kindInferred, rank: RankInferred, subject: strings.TrimSpace(f.Entity), property: property,
					value: f.Value, from: f.ValidFrom, index: i,
				}})
			}
		}
		return claims
	case *event.Feedback:
		if d.Changes("fact") && keyOf(d.Entity) != "" {
			return []Claim{{cite: by(d.Certainty), feedback: d}}
		}
		if d.Changes("") {
			return saidIn(e, "", d.Text, d.Certainty)
		}

	case *event.PlaceNamed:
		return []Claim{{cite: by(d.Certainty), named: d}}

	case *event.PlaceGeocoded:
		return []Claim{{cite: by(d.Certainty), geocoded: d}}

	case *event.ContactCard:
		return []Claim{{cite: by(d.Certainty), card: d}}

	case *event.CalendarEntry:
		entry, data := *e, *d
		data.Description, entry.Data = "", &data
		return []Claim{{cite: by(d.Certainty), entry: &entry}}

	case *event.LocationZone:
		if keyOf(d.Place) != "" {
			zone := &spot{event.Place{Name: d.Place, Lat: d.Lat, Lon: d.Lon}, max(d.RadiusM, 1)}
			return []Claim{{cite: by(d.Certainty), spot: zone}}
		}

	case *event.LocationVisit:
		if d.Lat != nil && d.Lon != nil && keyOf(d.Place) != "" {
			return []Claim{{cite: by(d.Certainty), spot: &spot{Place: event.Place{Name: d.Place, Lat: *d.Lat, Lon: *d.Lon}}}}
		}
	}
	return nil
}

// citeOf cites an event that was read with the given certainty.
func citeOf(e *model.Evidence, c event.Certainty, reading float64) cite {
	if c.Confidence != nil {
		reading *= min(max(*c.Confidence, 0), 1)
	}
	return cite{ref: e.Ref, time: e.Time, known: e.Received(), person: e.Person, confidence: reading}
}
