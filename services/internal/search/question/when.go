package question

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/dates"
)

const day = 24 * time.Hour

// when is the time that a question is about, on the asker's wall clock. A zero end is open.
type when struct {
	from, to time.Time
	// moment says that it is the instant from, and night that it was named as one, such as "last night".
	moment, night bool
	// closing says that what is asked is how things stood at to.
	closing  bool
	hours    string
	weekdays []string
}

func (w when) given() bool { return !w.from.IsZero() || !w.to.IsZero() }

// withinADay reports whether it is a day or a night, or less.
func (w when) withinADay() bool { return !w.from.IsZero() && !w.to.IsZero() && w.to.Sub(w.from) <= day }

func (w when) over(now time.Time) bool { return !w.to.IsZero() && !w.to.After(dates.Wall(now)) }

func (w when) apply(q *event.Query) {
	q.From, q.To, q.Hours, q.Weekdays = written(w.from), written(w.to), w.hours, w.weekdays
	if w.moment {
		q.From = w.from.Format("2006-01-02T15:04:05")
		q.To = q.From
	}
}

func written(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case t.Equal(t.Truncate(day)):
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02T15:04:05")
}

// dayparts gives the hours of each. A night runs into the next day.
var dayparts = map[string][2]time.Duration{
	"dawn": {0, 6}, "morning": {0, 12}, "noon": {11, 14}, "afternoon": {12, 18}, "evening": {17, 24}, "night": {18, 31},
}

// readTime takes the dates, the part of the day and the times of day.
func (p *parse) readTime() {
	w := &p.when
	w.weekdays = strings.Fields(p.take(partWeekdays))
	if len(w.weekdays) == 0 {
		w.weekdays = nil
	}
	daypart := p.readPeriods()
	if named := p.take(partDaypart); named != "" {
		daypart = named
	}
	// "On the night of 3 May", and "3 May at night".
	if night := p.find(partGroup, "night"); night != nil && w.withinADay() && !p.has(partOp, "per") && p.ask != "which" {
		night.taken, daypart = true, "night"
	}
	if p.has(partClock) {
		p.readClocks(daypart)
	} else if daypart != "" {
		hours := dayparts[daypart]
		w.night = daypart == "night"
		p.keepHours(hours[0]*time.Hour, hours[1]*time.Hour)
	}
}

// readPeriods takes one date or range of dates, and returns the part of the day that was named with it.
func (p *parse) readPeriods() (daypart string) {
	periods := p.all(partPeriod)
	for i := 0; i+1 < len(periods); i++ {
		first, second := periods[i], periods[i+1]
		if p.beside(first, 1) == second && repeatsDate(first, second) {
			first.part = partFiller
			periods = slices.Delete(periods, i, i+1)
		}
	}
	if len(periods) == 0 {
		return ""
	}
	first, last := periods[0], periods[len(periods)-1]
	first.taken, last.taken = true, true
	w := &p.when
	w.from, w.to = first.period.From, last.period.To
	if first != last {
		joiner := p.beside(first, 1)
		ranged := joiner.is(partLink, "to") || joiner.text == "through" || joiner.is(partEdge, "until") || strings.HasPrefix(last.text, "to ") || strings.HasPrefix(last.text, "through ")
		between := joiner.is(partLink, "and") && (p.link(first) == "between" || strings.HasPrefix(first.text, "between") || first.period.To.Equal(last.period.From))
		joiner.taken = joiner.taken || ranged
		p.unsure = p.unsure || !ranged && !between || !w.to.After(w.from)
		return ""
	}
	p.readEdge(first)
	for name, hours := range dayparts {
		// The dates package lets a morning begin at 04:00.
		if w.to.Sub(w.from) < day && w.to.Equal(w.from.Truncate(day).Add(hours[1]*time.Hour)) && !strings.Contains(first.text, "hour") && !strings.Contains(first.text, "小 时") {
			w.from = w.from.Truncate(day)
			w.to = w.from.Add(day)
			return name
		}
	}
	return ""
}

// repeatsDate reports whether a weekday only repeats the date after it, as in "Monday 3 May".
func repeatsDate(first, second *token) bool {
	weekday := strings.HasSuffix(first.text, "day") && !strings.HasSuffix(first.text, "terday")
	return weekday && second.period.From.Weekday() == first.period.From.Weekday()
}

func (p *parse) all(part part) []*token {
	return slices.DeleteFunc(slices.Clone(p.tokens), func(t *token) bool { return !t.is(part) || t.taken })
}

// edgeOf takes the "since" or "before" of a time. English puts it first, and Chinese last.
func (p *parse) edgeOf(t *token) string {
	before, after := p.beside(t, -1), p.beside(t, 1)
	if before.is(partDaypart) || before.is(partLink, "of") {
		before = p.beside(before, -1)
	}
	edge := ""
	if before.is(partEdge) && !before.taken && (isLatin(before) || before.value == "since" || before.value == "until") {
		before.taken, edge = true, before.value
	}
	if after.is(partEdge) && !isLatin(after) {
		after.taken, edge = true, after.value
	}
	return edge
}

func isLatin(t *token) bool { return t.text == "" || t.text[0] < 0x80 }

func (p *parse) readEdge(t *token) {
	w := &p.when
	// Some wordings of a month include the word before it.
	edge, _, _ := strings.Cut(t.text, " ")
	if named := p.edgeOf(t); named != "" {
		edge = named
	}
	next := p.beside(t, 1)
	switch {
	case edge == "since", next.is(partOp, "total") && (p.link(t) == "from" || strings.HasPrefix(next.text, "到")):
		w.to = time.Time{}
	case edge == "after":
		w.from, w.to = w.to, time.Time{}
	case edge == "before":
		w.from, w.to = time.Time{}, w.from
	case edge == "until", edge == "asof":
		w.from, w.closing = time.Time{}, true
	case strings.HasPrefix(t.text, "end of"), strings.HasSuffix(t.text, "底"):
		w.closing = true
	}
}

// readClocks takes "at 3 pm", "after 6" or "between 9 and 5".
func (p *parse) readClocks(daypart string) {
	clocks := p.all(partClock)
	first, last := clocks[0], clocks[len(clocks)-1]
	first.taken, last.taken = true, true
	from := p.timeOfDay(first, daypart, 0)
	if first != last {
		p.beside(first, 1).taken = true
		p.keepHours(from, p.timeOfDay(last, daypart, from))
		return
	}
	switch p.edgeOf(first) {
	case "since":
		p.today()
		p.keepHours(from, day)
	case "after":
		p.keepHours(from, day)
	case "before", "until":
		p.keepHours(0, from)
	default:
		p.today()
		p.unsure = p.unsure || !p.when.withinADay()
		p.when.from = p.when.from.Add(from)
		p.when.to, p.when.moment = p.when.from, true
	}
}

// today is the time asked about, unless the question names one.
func (p *parse) today() {
	if !p.when.given() {
		p.when.from = dates.Wall(p.now).Truncate(day)
		p.when.to = p.when.from.Add(day)
	}
}

// timeOfDay decides which half of the day a clock means: by the part of the day, or by coming after another.
func (p *parse) timeOfDay(clock *token, daypart string, after time.Duration) time.Duration {
	const half, firstUsualHour, lastSmallHour = 12 * time.Hour, 7 * time.Hour, 5 * time.Hour
	t := time.Duration(clock.number) * time.Second
	switch {
	case clock.value == clockSure && daypart == "night" && t < lastSmallHour:
		return t + day
	case clock.value == clockSure:
		return t
	case daypart == "night" && (t >= half || t < lastSmallHour):
		return t%half + day
	case daypart == "dawn":
		return t % half
	case daypart == "noon" && t > 10*time.Hour, daypart == "morning" && t > after:
		return t
	case daypart != "", t <= after:
		return t%half + half
	}
	p.unsure = p.unsure || t < firstUsualHour
	return t
}

// keepHours narrows one day to a part of it, or keeps that part of every day.
func (p *parse) keepHours(from, to time.Duration) {
	w := &p.when
	if w.withinADay() {
		w.from, w.to = w.from.Add(from), w.from.Add(to)
		return
	}
	clock := func(d time.Duration) string { return time.Time{}.Add(d).Format("15:04") }
	w.hours = clock(from) + "-" + clock(to)
}

// atPresent makes the question about the moment of asking.
func (p *parse) atPresent(q *event.Query) {
	q.From = p.now.Format(time.RFC3339Nano)
	q.To = q.From
}
