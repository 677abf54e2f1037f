package present

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// Cards is the contact cards that tie names to each handle, in order.
type Cards map[string][]*event.ContactCard

// CardsOf finds them in sorted evidence.
func CardsOf(evidence []*model.Evidence) Cards {
	cards := Cards{}
	for _, e := range evidence {
		if card, ok := e.Data.(*event.ContactCard); ok && card.Person != "" {
			cards[card.Person] = append(cards[card.Person], card)
		}
	}
	return cards
}

// People lists, sorted, everyone whom the scenes, the evidence or the calendar names.
func (f *Frame) People() []string {
	people := map[string]bool{}
	for _, scene := range f.Scenes {
		for _, person := range scene.People {
			people[person] = true
		}
	}
	for _, e := range f.Recent {
		people[e.Person] = true
	}
	for _, o := range f.Upcoming {
		people[o.Entry.Person] = true
	}
	delete(people, "")
	return slices.Sorted(maps.Keys(people))
}

// Members is People, and those who have only a card, as a child without a device may.
func (f *Frame) Members() []string {
	if f.members == nil {
		members := slices.AppendSeq(f.People(), maps.Keys(f.Cards))
		slices.Sort(members)
		f.members = slices.Compact(members)
	}
	return f.members
}

// CallOf is what to call a person: their handle if that is a word of one of their names, and else their latest name.
func (f *Frame) CallOf(person string) string {
	cards := f.Cards[person]
	if len(cards) == 0 || slices.ContainsFunc(cards, func(c *event.ContactCard) bool { return strings.Contains(spaced(c.Name), spaced(person)) }) {
		return text.Capital(person)
	}
	return Clip(cards[len(cards)-1].Name)
}

// spaced is a text's words and Chinese characters, each between spaces.
func spaced(s string) string {
	var apart strings.Builder
	for _, r := range text.Fold(s) {
		switch {
		case text.IsHan(r):
			apart.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			apart.WriteRune(r)
		default:
			apart.WriteByte(' ')
		}
	}
	return " " + strings.Join(strings.Fields(apart.String()), " ") + " "
}

// namesOf is all that a text may call a person, spaced.
func (f *Frame) namesOf(person string) []string {
	names := []string{spaced(person)}
	for _, card := range f.Cards[person] {
		first, _, _ := strings.Cut(card.Name, " ")
		for _, name := range slices.Concat([]string{card.Name, first}, card.Aliases, card.Emails) {
			names = append(names, spaced(name))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" })
}

// Mentions reports whether a text names a person.
func (f *Frame) Mentions(s, person string) bool {
	s = spaced(s)
	return slices.ContainsFunc(f.namesOf(person), func(name string) bool { return strings.Contains(s, name) })
}

// IsFor reports whether an occurrence is in a person's calendar, or says that they take part. In someone else's
// calendar, a present for Piet does not.
func (f *Frame) IsFor(person string, o *calendar.Occurrence) bool {
	if person == "" {
		return false
	}
	if o.Entry.Person == person || slices.ContainsFunc(o.Attendees, func(attendee string) bool { return f.Mentions(attendee, person) }) {
		return true
	}
	title := spaced(o.Title)
	return slices.ContainsFunc(f.namesOf(person), func(name string) bool {
		before, _, found := strings.Cut(title, name)
		aboutThem := slices.ContainsFunc([]string{" for", " about", " up", " collect", " fetch", " 给", " 接"}, func(word string) bool { return strings.HasSuffix(before, word) })
		return found && (o.Entry.Person == "" || !aboutThem)
	})
}

// Attendees lists the members whom an occurrence is for. It is empty for one that anybody may keep.
func (f *Frame) Attendees(o *calendar.Occurrence) []string {
	attendees, known := f.attendees[o]
	if !known {
		attendees = model.Filter(f.Members(), func(person string) bool { return f.IsFor(person, o) })
		f.attendees[o] = attendees
	}
	return attendees
}

// Attends reports whether an occurrence is a person's, or anybody's.
func (f *Frame) Attends(person string, o *calendar.Occurrence) bool {
	attendees := f.Attendees(o)
	return len(attendees) == 0 || slices.Contains(attendees, person)
}

// IsTracked reports whether anything has placed a person lately enough to go by.
func (f *Frame) IsTracked(person string) bool { return f.At.Sub(f.Locate(person).Heard()) < lostAfter }
