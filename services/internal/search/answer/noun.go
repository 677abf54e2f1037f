package answer

import (
	"cmp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// noun is how a sentence speaks of a table's rows.
type noun struct {
	one, many string
	// did is the verb for covering a distance or taking steps, and to the word that comes before the place.
	did, to string
	// had is the verb for having some, such as took or sent.
	had string
	// measure is what the rows' values are of.
	measure string
	// device is the name of a state, and state the value that was asked about.
	device, state string
}

func (n noun) counted(count int) string {
	if count == 1 {
		return "1 " + n.one
	}
	return sayNumber(float64(count)) + " " + n.many
}

var kindNouns = map[string]noun{
	"": {one: "scene"}, "visit": {to: "to"}, "arrival": {}, "departure": {to: "from"}, "sleep": {one: "night"}, "nap": {},
	"trip": {did: "travelled", to: "to"}, "drive": {did: "drove", to: "to"}, "walk": {did: "walked", to: "to"},
	"run": {did: "ran"}, "ride": {did: "rode", to: "to"}, "hike": {did: "hiked"}, "swim": {did: "swam"}, "flight": {did: "flew", to: "to"},
	"transit": {one: "trip by public transport", many: "trips by public transport", did: "travelled", to: "to"},
	"bus":     {one: "bus trip", did: "travelled", to: "to"}, "train": {one: "train trip", did: "travelled", to: "to"},
	"workout": {}, "appointment": {}, "conversation": {}, "moment": {}, "call": {},
	"charging": {one: "charge of the car", many: "charges of the car"}, "activity": {one: "activity at home", many: "activities at home"},
}

func nounOfKind(kind string) noun {
	n, known := kindNouns[kind]
	if !known {
		n.one, n.many = "session of "+quote(kind), "sessions of "+quote(kind)
	}
	n.one = cmp.Or(n.one, kind)
	n.many, n.did, n.to = cmp.Or(n.many, n.one+"s"), cmp.Or(n.did, "covered"), cmp.Or(n.to, "at")
	return n
}

func nounOfEvents(subject, kind string) noun {
	many := strings.TrimSpace(kind + " " + subject)
	n := noun{one: strings.TrimSuffix(many, "s"), many: many, to: "at"}
	if subject == "photos" {
		n.had = "took"
	}
	return n
}

func nounOfReadings(metric string) noun {
	metric = text.Clip(metric, maxNameRunes)
	return noun{one: metric + " reading", many: metric + " readings", to: "at", measure: metric}
}

func nounOfTotals(metric string) noun {
	return noun{one: "day", many: "days", to: "at", measure: reading.MetricName(metric)}
}

func nounOfState(s *event.State) noun {
	n := noun{one: "reading", many: "readings", measure: s.Name, device: quote(s.Name)}
	switch {
	case s.Entity == event.CarLocation:
		n.device = "the car"
	case s.Type == event.TypeVehicleSignal:
		n.device = "the car's " + quote(s.Name)
	}
	return n
}

var unquote = strings.NewReplacer("“", "'", "”", "'", `"`, "'")

// quote marks a recorded name as such, so that it cannot pass for a part of the sentence around it.
func quote(name string) string { return "“" + unquote.Replace(text.Clip(name, maxNameRunes)) + "”" }
