package graph

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/memory/towns"
)

const maxSummaryRunes = 300

// phrases says how a property reads between an entity and a value. Any other reads "X's property is Y".
var phrases = map[string]string{
	"lives_in": " lives in ", "employer": " works at ", "works_at": " works at ", "school": " studies at ", "hometown": " is from ",
	"likes": " likes ", "dislikes": " dislikes ", "allergy": " is allergic to ", "allergic_to": " is allergic to ",
	propGaveUp: " gave up ", "owns": " owns ", "uses": " uses ", "meets": " meets ", "plays": " plays ", "speaks": " speaks ",
	"birth_date": " was born on ", "birth_year": " was born in ", "location": " is at ",
	"habit": "'s habit: ", "routine": "'s calendar: ", propOther: ": ",
	propAlias: " is also known as ", propSameAs: " is the same as ", propDistinct: " is not ",
}

// pastPhrases takes the place of phrases for a fact that has ended. Those that it lacks are past already.
var pastPhrases = map[string]string{
	"lives_in": " lived in ", "employer": " worked at ", "works_at": " worked at ", "school": " studied at ", "hometown": " was from ",
	"likes": " liked ", "dislikes": " disliked ", "allergy": " was allergic to ", "allergic_to": " was allergic to ",
	"owns": " owned ", "uses": " used ", "meets": " met ", "plays": " played ", "speaks": " spoke ", "location": " was at ",
	"habit": "'s former habit: ", "routine": "'s calendar had: ", propOther: ", formerly: ",
	propAlias: " was also known as ", propSameAs: " was the same as ", propDistinct: " was not ",
}

// hasEnded takes the newest evidence for now, so a fact that is due to end after that is still in the present.
func (m *merger) hasEnded(f *event.Fact) bool {
	return !f.ValidTo.IsZero() && (!f.ValidTo.After(m.latest) || !f.ValidTo.After(m.lastWord))
}

var answers = map[bool]string{true: "yes", false: "no"}

func (m *merger) summarize(f *event.Fact) string {
	ended := m.hasEnded(f)
	tense := func(present, past string) string {
		if ended {
			return past
		}
		return present
	}
	is := tense(" is ", " was ")

	subject, value := m.nameOf(f.Entity), valueText(f.Value)
	if m.entities[f.Entity].Kind != device {
		subject = text.Capital(subject)
	}
	if f.Property == propName && keyOf(subject) == keyOf(value) {
		kind := m.entities[f.Entity].Kind
		if m.members[f.Entity] {
			kind = "member of the household"
		}
		return text.Clip(subject+is+"a "+kind, maxSummaryRunes)
	}

	if f.Object == roleKey(f.Entity, f.Property) && strings.HasSuffix(value, "'s "+f.Property) {
		return text.Clip(subject+tense(" has a ", " had a ")+f.Property, maxSummaryRunes)
	}

	property := strings.ReplaceAll(f.Property, "_", " ")
	if yes, ok := f.Value.(bool); ok {
		// The property may be a verb, a noun or an adjective, so no one sentence fits.
		return text.Clip(subject+", "+property+tense(": ", ": formerly ")+answers[yes], maxSummaryRunes)
	}
	phrase, ok := phrases[f.Property]
	if !ok {
		phrase = "'s " + property + is
	}
	phrase = tense(phrase, cmp.Or(pastPhrases[f.Property], phrase))
	if m.members[value] {
		value = m.nameOf(value)
	} else if day, ok := sayBirthday(f.Property, value); ok {
		value = day
	} else if at := m.entities[f.Object]; at != nil && at.RadiusM > 0 && strings.HasSuffix(keyOf(value), f.Property) {
		value = near(at) // "Mei's home is home" says nothing.
	} else if at := m.entities[f.Entity]; f.Kind == kindPlace && f.Property == "location" && at.Town != "" {
		phrase, value = is, near(at)
	} else if f.Kind == kindPlace && f.Property == propWork {
		phrase = tense(" spends weekdays at ", " spent weekdays at ") // It may be a school.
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
		return text.Capital(id)
	case e.Name == "":
		return "the place " + near(e)
	}
	return e.Name
}

// near says where a place is by its town: "in Lyon", "near Lyon".
func near(e *event.Entity) string { return towns.Where(e.Place()) }

func valueText(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// sayBirthday spells out a birthday's month and day.
func sayBirthday(property, value string) (string, bool) {
	if property != propBirthday {
		return "", false
	}
	day, err := time.Parse("01-02", value)
	return day.Format("2 January"), err == nil
}
