// Package dates reads the times that a question names, in English and Chinese.
package dates

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Period is a half-open range of wall-clock time. Wall-clock times are written as if in UTC, so
// that "on Friday evening" means the same for events with different offsets.
type Period struct{ From, To time.Time }

// Wall is the reading of t's own clock, as if in UTC.
func Wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func date(year, month, d int) time.Time {
	return time.Date(year, time.Month(month), d, 0, 0, 0, 0, time.UTC)
}

// Days is n days from a time.
func Days(from time.Time, n int) Period { return Period{from, from.AddDate(0, 0, n)} }

func months(year, month, n int) Period { return Period{date(year, month, 1), date(year, month+n, 1)} }

// dateRule reads one way of naming a time.
type dateRule struct {
	pattern *regexp.Regexp
	read    func(r *reader, m []string) Period
}

func rule(pattern string, read func(r *reader, m []string) Period) dateRule {
	return dateRule{regexp.MustCompile(pattern), read}
}

// reader resolves the times in one question against the asker's now.
type reader struct {
	now, today time.Time
	year       int  // The year that the question states, or zero.
	ahead      bool // The question is about the future.
}

var (
	statedYear = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)(?:\D|$)`)
	futureCue  = regexp.MustCompile(`\b(?:will|upcoming|coming up|do (?:i|we) have|(?:am|are|is) \w+ \w+ing|what's (?:on|planned))\b|将要|将会|即将|有什么安排`)
	rangeWord  = regexp.MustCompile(`^\s*(?:to|through|until|till|-|–|~|到|至)\s*(?:the\s*)?$`)
	openStart  = regexp.MustCompile(`\b(?:before|by|until|as of|prior to)\s*(?:the\s*)?$|截[至止]$`)
	openEnd    = regexp.MustCompile(`\b(?:since|after)\s*(?:the\s*)?$|自从?$`)
)

const (
	// openReach is how many days "before" and "after" look from the date that they name.
	openReach = 14
	// maxPeriods bounds the work of one question. Further times are ignored.
	maxPeriods = 16
)

func newReader(question string, at time.Time) *reader {
	r := &reader{now: Wall(at), today: Wall(at).Truncate(day)}
	if m := statedYear.FindStringSubmatch(question); m != nil {
		r.year = Number(m[1])
	}
	return r
}

// Mention is a period, and the bytes of the question that name it.
type Mention struct {
	Start, End int
	Period
}

// find tries rules in order, and each takes its words away from the later ones.
func (r *reader) find(question string, rules []dateRule) (found []Mention, rest string) {
	rest = question
	for _, rule := range rules {
		for _, place := range rule.pattern.FindAllStringIndex(withoutFalseWeekdays(rest), -1) {
			start, end := place[0], place[1]
			if p := rule.read(r, rule.pattern.FindStringSubmatch(rest[start:end])); p.To.After(p.From) {
				found = append(found, Mention{start, end, p})
				rest = rest[:start] + strings.Repeat(" ", end-start) + rest[end:]
			}
		}
	}
	slices.SortFunc(found, func(a, b Mention) int { return a.Start - b.Start })
	return found, rest
}

// Read finds the periods that a folded question names, and returns the question without them.
func Read(question string, at time.Time) (periods []Period, rest string) {
	now := Wall(at)
	r := newReader(question, at)
	r.ahead = futureCue.MatchString(question)
	found, rest := r.find(question, slices.Concat(englishDates, chineseDates))
	for i, m := range found {
		before := question[:m.Start]
		if i > 0 && found[i-1].End <= m.Start {
			gap, last := question[found[i-1].End:m.Start], &periods[len(periods)-1]
			between := strings.TrimSpace(gap) == "and" && strings.Contains(before, "between")
			if (between || rangeWord.MatchString(gap)) && m.To.After(last.From) {
				last.To = m.To
				continue
			}
		}
		switch {
		case strings.HasSuffix(strings.TrimSpace(before), "since") && now.After(m.To):
			m.To = now
		case openEnd.MatchString(before):
			m.To = m.To.AddDate(0, 0, openReach)
		case openStart.MatchString(before):
			m.From = m.From.AddDate(0, 0, -openReach)
		}
		periods = append(periods, m.Period)
	}
	return periods[:min(len(periods), maxPeriods)], rest
}

// inYear places a period that recurs every year. Without a year, it is the latest one that has
// begun or, in a question about the future, the first that has not ended.
func (r *reader) inYear(year string, in func(year int) Period) Period {
	switch {
	case year == "last year":
		return in(r.now.Year() - 1)
	case year == "this year":
		return in(r.now.Year())
	case year != "":
		return in(Number(year))
	case r.year != 0:
		return in(r.year)
	}
	p := in(r.now.Year())
	switch {
	case r.ahead && !p.To.After(r.now):
		return in(r.now.Year() + 1)
	case !r.ahead && p.From.After(r.now):
		return in(r.now.Year() - 1)
	}
	return p
}

// dayOf gives an empty period for a date that does not exist.
func (r *reader) dayOf(year string, month, d, lastDay int) Period {
	if month < 1 || month > 12 || d < 1 || d > date(2000, month+1, 0).Day() {
		return Period{}
	}
	return r.inYear(year, func(year int) Period { return Days(date(year, month, d), max(1, lastDay-d+1)) })
}

// The parts of a month, by their first and last days.
var (
	wholeMonth = [2]int{1, 31}
	earlyMonth = [2]int{1, 10}
	midMonth   = [2]int{11, 20}
	lateMonth  = [2]int{21, 31}
)

func (r *reader) partOfMonth(year string, month int, part [2]int) Period {
	if month < 1 || month > 12 {
		return Period{}
	}
	return r.inYear(year, func(year int) Period {
		last := min(part[1], date(year, month+1, 0).Day())
		return Period{date(year, month, part[0]), date(year, month, last+1)}
	})
}

func (r *reader) monthsOf(year string, first, n int) Period {
	return r.inYear(year, func(year int) Period { return months(year, first, n) })
}

// shifted is the day, week, weekend, month or year that lies n from the present one.
func (r *reader) shifted(unit string, n int) Period {
	monday := r.today.AddDate(0, 0, 7*n-(int(r.today.Weekday())+6)%7)
	switch unit {
	case "minute", "hour":
		step := time.Minute
		if unit == "hour" {
			step = time.Hour
		}
		middle := r.now.Add(time.Duration(n) * step)
		return Period{middle.Add(-time.Hour / 2), middle.Add(time.Hour / 2)}
	case "day":
		return Days(r.today.AddDate(0, 0, n), 1)
	case "week":
		return Days(monday, 7)
	case "weekend":
		return Days(monday.AddDate(0, 0, 5), 2)
	case "month":
		return months(r.now.Year(), int(r.now.Month())+n, 1)
	}
	return months(r.now.Year()+n, 1, 12)
}

// weekday finds a day of the week, counted from Monday. Direction is -1 for the last one, 1 for
// the next, and 0 for whichever the question's tense suggests, today included.
func (r *reader) weekday(index, direction int) Period {
	forward := (index - (int(r.today.Weekday())+6)%7 + 7) % 7
	switch {
	case direction > 0 && forward == 0:
		forward = 7
	case direction < 0, direction == 0 && !r.ahead && forward > 0:
		forward -= 7
	}
	return r.shifted("day", forward)
}

// partsOfDay gives the hours that a word covers. A night runs into the next day.
var partsOfDay = map[string][2]time.Duration{
	"morning": {4, 12}, "afternoon": {12, 18}, "evening": {17, 24}, "night": {18, 31},
	"早": {4, 12}, "早上": {4, 12}, "上午": {4, 12}, "中午": {11, 14}, "下午": {12, 18}, "晚": {18, 31}, "晚上": {18, 31},
}

func (p Period) during(part string) Period {
	if hours, ok := partsOfDay[part]; ok {
		return Period{p.From.Add(hours[0] * time.Hour), p.From.Add(hours[1] * time.Hour)}
	}
	return p
}

var (
	cardinals = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	ordinals  = strings.Fields(`zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
		thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`)
)

// Number reads digits, a small English number or a Chinese one below a hundred. Else it is zero.
func Number(s string) int {
	if n, err := strconv.Atoi(s); err == nil {
		return n
	}
	if n := max(slices.Index(cardinals, s), slices.Index(ordinals, s)); n >= 0 {
		return n
	}
	switch s {
	case "a", "an":
		return 1
	case "两", "a couple of":
		return 2
	case "few", "a few", "几":
		return 3
	}
	tens, ones := 0, 0
	for _, r := range s {
		if r == '十' {
			tens, ones = max(ones, 1), 0
		} else {
			ones = slices.Index([]rune("一二三四五六七八九"), r) + 1
		}
	}
	return 10*tens + ones
}
