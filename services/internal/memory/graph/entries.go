package graph

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxAttendees is the largest meeting whose attendees count as having met.
const maxAttendees = 8

var birthdayTitle = regexp.MustCompile(`(?i)^(?:(\pL[\pL .-]{0,40})['’]s? birthday|birthday(?::| of) (\pL[\pL .-]{0,40})|(\p{Han}{1,4}?)的?生日)$`)

// addCalendar asserts the routines, birthdays and meetings that calendars hold.
func (m *merger) addCalendar(claims []Claim) {
	repeats := map[doing][]occurrence{}
	for _, c := range claims {
		if c.entry == nil {
			continue
		}
		data := c.entry.Data.(*event.CalendarEntry)
		p, ok := calendar.PatternOf(c.entry, m.setting.Zone)
		if !ok || data.RecurrenceID != "" {
			continue
		}
		owner, title := cmp.Or(c.person, household), text.Clip(data.Title, maxNameRunes)
		a := assertion{cite: c.cite, kind: kindCalendar, rank: RankInferred}

		switch whose := birthdayOf(title, p); {
		case whose != "":
			a.value = p.Start.Format("01-02")
			m.add(m.celebrant(owner, whose, a).ID, propBirthday, false, a)
			continue
		case title == "":
		case p.Unit != "":
			routine := a
			routine.local = true
			routine.value, routine.from, routine.to = title+" "+describePattern(p), p.Start, p.Until
			m.add(m.entity(owner, person, owner).ID, "routine", true, routine)
		case !p.AllDay:
			booked := c.cite
			booked.time, booked.confidence = p.Start, booked.confidence*sightingConfidence
			booked.local, booked.zoneUnknown = true, p.ZoneUnknown
			what := doing{who: owner, key: "entry " + keyOf(title)}
			repeats[what] = append(repeats[what], occurrence{wallS: p.Start.Unix() + int64(model.Offset(p.Start)), label: title, booked: &booked})
		}

		if len(data.Attendees) <= maxAttendees && c.person != "" {
			m.addMeetings(data.Attendees, a, p)
		}
	}
	m.addRepeats(repeats)
}

func (m *merger) addMeetings(attendees []string, a assertion, p calendar.Pattern) {
	for _, attendee := range attendees {
		if keyOf(attendee) == "" {
			continue
		}
		if e := m.mention(attendee, person); e.ID != a.person {
			a.value, a.object, a.from = e.Name, e.ID, p.Start
			m.add(a.person, "meets", true, a)
		}
	}
}

// birthdayOf returns whose birthday an entry marks. A timed entry is a party, on any day.
func birthdayOf(title string, p calendar.Pattern) string {
	if !p.AllDay && p.Unit != "year" {
		return ""
	}
	match := birthdayTitle.FindStringSubmatch(title)
	if match == nil {
		return ""
	}
	return strings.TrimSpace(match[1] + match[2] + match[3])
}

func (m *merger) celebrant(owner, name string, by assertion) *event.Entity {
	key := strings.TrimPrefix(strings.TrimPrefix(keyOf(name), "my-"), "我")
	switch relation := relations[key]; {
	case key == "":
		return m.entity(owner, person, owner)
	case relation != "":
		return m.relativeOf(m.entity(owner, person, owner), relation, by)
	}
	return m.mention(name, person)
}

func describePattern(p calendar.Pattern) string {
	var parts []string
	onWeekdays := p.Weekdays != [7]bool{}
	if p.Interval > 1 {
		parts = append(parts, fmt.Sprintf("every %d %ss", p.Interval, p.Unit))
	} else if !onWeekdays {
		parts = append(parts, "every "+p.Unit)
	}
	if onWeekdays {
		parts = append(parts, describeWeekdays(p.Weekdays))
	}
	if !p.AllDay && p.Unit != "hour" {
		parts = append(parts, "at "+model.SayClock(p.Start, p.ZoneUnknown))
	}
	return strings.Join(parts, " ")
}
