package rank

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// Granularity is how much of memory one unit stands for.
type Granularity string

// The granularities. An episode gives two units: its summary, and its keywords.
const (
	Event    Granularity = "event"
	Scene    Granularity = "scene"
	Episode  Granularity = "episode"
	Keywords Granularity = "keywords"
	Day      Granularity = "day"
	Fact     Granularity = "fact"
)

// Granularities is all of them.
var Granularities = []Granularity{Event, Scene, Episode, Keywords, Day, Fact}

// Unit is one thing that recall can find.
type Unit struct {
	// Key is the granularity, a space, and the event's identity or the derived memory's id.
	Key         string      `json:"key"`
	Granularity Granularity `json:"granularity"`
	// Kind is an event's type, or a derived memory's kind.
	Kind  string    `json:"kind,omitempty"`
	Start time.Time `json:"start"`
	// End is zero for a fact that still holds.
	End    time.Time `json:"end,omitzero"`
	People []string  `json:"people,omitempty"`
	// Text is what is searched and embedded.
	Text string `json:"text"`
	// Where is its towns, regions and countries. It is searched too.
	Where string `json:"where,omitempty"`
	// Status is set, in a reply, on a fact that does not hold.
	Status Status `json:"status,omitempty"`

	tags string
}

// EventKey is the key of an event's unit.
func EventKey(ref event.Ref) string { return keyOf(Event, ref.String()) }

// OutputKeys are the keys of the units that an output may have.
func OutputKeys(key memory.Key) []string {
	if key.Class == memory.Episode {
		return []string{keyOf(Episode, key.ID), keyOf(Keywords, key.ID)}
	}
	return []string{keyOf(Granularity(key.Class), key.ID)}
}

func keyOf(g Granularity, id string) string { return string(g) + " " + id }

// Types are the built-in event types that can have a unit.
var Types = []string{
	event.TypeDialogueTurn, event.TypeMessageText, event.TypeAppActivity, event.TypeNoteWritten,
	event.TypePhotoTaken, event.TypeCalendarEntry, event.TypeCallLogged, event.TypeContactCard,
	event.TypeFactStated, event.TypeVisionDetection, event.TypeLocationVisit, event.TypeVehicleRoute,
	event.TypeInference,
}

// Searches reports whether events of a type can have a unit. One of a custom type has it through custom.Types.WithText.
func Searches(eventType string) bool {
	return slices.Contains(Types, eventType) || event.IsCustom(eventType)
}

// EventUnit returns an event's unit. Telemetry has none: it is found through its scene.
func EventUnit(e *model.Evidence) (Unit, bool) {
	if e.Deleted || !Searches(e.Type) {
		return Unit{}, false
	}
	said := text.Of(e)
	if turn, ok := e.Data.(*event.DialogueTurn); ok {
		for _, image := range turn.Images {
			if image.Name != "" {
				said += "\n" + image.Name
			}
		}
	}
	// A photo with no words can still be counted, and found by its date.
	if said == "" && e.Type != event.TypePhotoTaken {
		return Unit{}, false
	}
	u := Unit{Key: EventKey(e.Ref), Granularity: Event, Kind: e.Type, Start: e.Time, End: e.End(), Text: said}
	u.Where = whereOf(localityOf(e))
	if e.Type == event.TypeCallLogged {
		u.tags = tagIs + "call"
	}
	if e.Person != "" {
		u.People = []string{e.Person}
	}
	return u, true
}

// OutputUnits returns an output's units, with places named.
func OutputUnits(output memory.Output, places *graph.Gazetteer) []Unit {
	head, reader := memory.HeadOf(output), memory.Renderer{Gazetteer: places}
	unit := func(g Granularity, said string, at ...event.Locality) Unit {
		return Unit{
			Key: keyOf(g, head.ID), Granularity: g, Kind: head.Kind, Start: head.Start, End: head.End,
			People: head.People, Text: said, Where: whereOf(at...),
		}
	}
	switch v := output.(type) {
	case *model.Scene:
		named := reader.Scene(v)
		u := unit(Scene, named.Summary, v.Origin.Locality, v.Place.Locality)
		u.tags = tagsOf(named)
		return []Unit{u}
	case *model.Episode:
		named := reader.Episode(v)
		units := []Unit{unit(Episode, named.Title+"\n"+named.Summary, v.Place.Locality)}
		if len(v.Keywords) > 0 {
			units = append(units, unit(Keywords, strings.Join(v.Keywords, ", ")))
		}
		return units
	case *event.Day:
		return []Unit{unit(Day, v.Summary)}
	case *event.Fact:
		return []Unit{unit(Fact, v.Summary)}
	}
	return nil
}
