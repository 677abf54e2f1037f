package rank

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

// whereOf lists the towns, regions and countries of some places, each once: "Lisbon, Portugal".
func whereOf(localities ...event.Locality) string {
	var names []string
	for _, l := range localities {
		for _, name := range [...]string{l.Town, l.Region, l.Country} {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, ", ")
}

// localityOf is where a photo was taken or a visit was made.
func localityOf(e *model.Evidence) event.Locality {
	return towns.Locate(e.Where()).Locality
}

// otherNames is what else people call a town, a region or a country.
var otherNames = map[string]string{
	"United States": "USA America", "United Kingdom": "UK Britain", "Netherlands": "Holland", "United Arab Emirates": "UAE",
	"Czechia": "Czech Republic", "Turkey": "Türkiye", "New York City": "NYC",
	"Antwerpen": "Antwerp", "Göteborg": "Gothenburg", "Köln": "Cologne", "Nürnberg": "Nuremberg", "Sevilla": "Seville",
}

// whereTerms is the terms by which a unit's Where finds it, but for those that its text has.
func whereTerms(where string, had []string) (terms []string) {
	for name := range strings.SplitSeq(where, ", ") {
		for _, term := range text.Terms(name + " " + otherNames[name]) {
			if !slices.Contains(had, term) && !slices.Contains(terms, term) {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// timeZone is the zone that a unit gives its household, or is empty.
func (e *entry) timeZone() (zone string) {
	var stated event.FactStated
	if fact, ok := e.output.(*event.Fact); ok {
		stated = event.FactStated{Entity: fact.Entity, Property: fact.Property, Value: fact.Value}
	} else if e.Kind == event.TypeFactStated {
		// The Markdown edition keeps only an event's text.
		if data, ok := e.evidence.Data.(*event.FactStated); ok {
			stated = *data
		}
	}
	if stated.Entity == "household" && stated.Property == "timezone" {
		zone, _ = stated.Value.(string)
	}
	return zone
}

// saidTerms is the terms of a unit's text. A time zone is named after a city where nobody need have been,
// so its name gives none.
func (e *entry) saidTerms() []string {
	if zone := e.timeZone(); zone != "" {
		return termsOf(strings.ReplaceAll(e.Text, zone, "time zone"))
	}
	return termsOf(e.Text)
}

// tellsWhere reports whether a unit's line in the context needs its Where. That costs tokens, so it is
// given only for a photo, or where the question names what the text does not.
func (s *search) tellsWhere(e *entry) bool {
	asked := func(term string) bool { return slices.Contains(s.terms, term) }
	return e.Where != "" && (e.Kind == event.TypePhotoTaken || slices.ContainsFunc(whereTerms(e.Where, termsOf(e.Text)), asked))
}
