package graph

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const maxSummaryRunes = 300

// phrases says how a property reads between an entity and a value. Any other reads "X's property is Y".
var phrases = map[string]string{
	"lives_in": " lives in ", "employer": " works at ", "school": " studies at ", "hometown": " is from ",
	"likes": " likes ", "dislikes": " dislikes ", "allergy": " is allergic to ", "allergic_to": " is allergic to ",
	"owns": " owns ", "uses": " uses ", "meets": " meets ", "plays": " plays ", "speaks": " speaks ",
	"birth_date": " was born on ", "birth_year": " was born in ", "location": " is at ",
	"habit": "'s habit: ", "routine": "'s calendar: ", propOther: ": ",
	propAlias: " is also known as ", propSameAs: " is the same as ", propDistinct: " is not ",
	propHome: " lives at ", propWork: " spends working days at ",
}

func (m *merger) summarize(f *event.Fact) string {
	subject, value := capitalize(m.nameOf(f.Entity)), valueText(f.Value)
	if f.Property == propName && keyOf(subject) == keyOf(value) {
		kind := m.entities[f.Entity].Kind
		if m.members[f.Entity] {
			kind = "member of the household"
		}
		return text.Clip(subject+" is a "+kind, maxSummaryRunes)
	}

	phrase, ok := phrases[f.Property]
	if !ok || f.Kind == kindStated && (f.Property == propHome || f.Property == propWork) {
		phrase = "'s " + strings.ReplaceAll(f.Property, "_", " ") + " is "
	}
	if m.members[value] {
		value = m.nameOf(value)
	}
	return text.Clip(subject+phrase+value, maxSummaryRunes)
}

// nameOf is what a sentence calls an entity.
func (m *merger) nameOf(id string) string {
	e := m.entities[id]
	switch {
	case e.Kind == household && e.Name == id:
		return "the household"
	case e.Kind == person && e.Name == id:
		return capitalize(id)
	case e.Name == "":
		return fmt.Sprintf("the place near %.3f, %.3f", e.Lat, e.Lon)
	}
	return e.Name
}

func valueText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
