package dates

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	weekdayName = `(mon|tues|wednes|thurs|fri|satur|sun)day`
	exactCount  = `(\d{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)`
)

// vague finds the counts that ranking can guess at, and computing must not.
var vague = regexp.MustCompile(`\b(?:few|couple)\b|几`)

// Mentions finds the times that a folded question about the past names, for computing. Unlike Read, it does not
// widen them, and leaves it to the caller to join them into ranges.
func Mentions(question string, at time.Time) []Mention {
	found, _ := newReader(question, at).find(question, allExact)
	return slices.DeleteFunc(found, func(m Mention) bool { return vague.MatchString(question[m.Start:m.End]) })
}

var allExact = slices.Concat(exactFirst, englishDates, chineseDates, exactLast)

func weekdayIndex(name string) int {
	return slices.Index(strings.Fields("mon tues wednes thurs fri satur sun"), name)
}

// rolling is the last n hours, or the last n days, weeks, months or years with today.
func (r *reader) rolling(unit string, n int) Period {
	tomorrow := r.today.AddDate(0, 0, 1)
	switch unit {
	case "minute":
		return Period{r.now.Add(-time.Duration(n) * time.Minute), r.now}
	case "hour":
		return Period{r.now.Add(-time.Duration(n) * time.Hour), r.now}
	case "day":
		return Period{tomorrow.AddDate(0, 0, -n), tomorrow}
	case "week":
		return Period{tomorrow.AddDate(0, 0, -7*n), tomorrow}
	case "month":
		return Period{tomorrow.AddDate(0, -n, 0), tomorrow}
	}
	return Period{tomorrow.AddDate(-n, 0, 0), tomorrow}
}

// lastWeekend is the one under way, or else the one that ended last.
func (r *reader) lastWeekend() Period {
	if p := r.shifted("weekend", 0); !p.From.After(r.now) {
		return p
	}
	return r.shifted("weekend", -1)
}

// dayOfMonth is the latest day of that number that has begun.
func (r *reader) dayOfMonth(d, monthsAgo int) Period {
	if monthsAgo == 0 && d > r.now.Day() {
		monthsAgo = 1
	}
	p := Days(date(r.now.Year(), int(r.now.Month())-monthsAgo, d), 1)
	if p.From.Day() != d {
		return Period{}
	}
	return p
}

func (r *reader) weekOf(p Period) Period {
	if !p.To.After(p.From) {
		return p
	}
	return Days(p.From.AddDate(0, 0, -(int(p.From.Weekday())+6)%7), 7)
}

// exactFirst come before the rules that ranking shares, whose readings they make exact.
var exactFirst = []dateRule{
	rule(`\b(?:(?:last|past|previous) `+exactCount+`|(?:the|this) past|(?:in|over|during|within) the last) `+unitWord+`\b(?: of\b)?`, func(r *reader, m []string) Period {
		if strings.HasSuffix(m[0], " of") {
			return Period{}
		}
		return r.rolling(m[2], max(1, Number(m[1])))
	}),
	rule(`\b(?:last|past) fortnight\b`, func(r *reader, _ []string) Period { return r.rolling("week", 2) }),
	rule(`\b(weekend|week|month|year) before last\b`, func(r *reader, m []string) Period { return r.shifted(m[1], -2) }),
	rule(`\bnight before last\b|前晚`, func(r *reader, _ []string) Period { return r.shifted("day", -2).during("night") }),
	rule(`\b`+exactCount+` nights ago\b`, func(r *reader, m []string) Period { return r.shifted("day", -Number(m[1])).during("night") }),
	rule(`\bovernight\b|昨夜|昨天夜[里间晚]`, func(r *reader, _ []string) Period { return r.shifted("day", -1).during("night") }),
	rule(`\b(?:(this|last) week(?:'s| on|,)? `+weekdayName+`|(?:on )?`+weekdayName+` (?:of )?(this|last) week)\b`, func(r *reader, m []string) Period {
		return Days(r.shifted("week", directions[m[1]+m[4]]).From.AddDate(0, 0, weekdayIndex(m[2]+m[3])), 1)
	}),
	rule(`\b(?:this past|this|the past|(?:over|at|on|during) the) weekend\b`, func(r *reader, _ []string) Period { return r.lastWeekend() }),
	rule(`\bweek (?:of|starting|beginning|commencing) (?:on )?(?:`+weekdayName+`,? )?(?:the )?(?:`+dayDigits+` (?:of )?`+monthName+`|`+monthName+` `+dayDigits+`\b)`+yearAfter,
		func(r *reader, m []string) Period {
			return r.weekOf(r.dayOf(m[6], monthNumber(m[3]+m[4]), Number(m[2]+m[5]), 0))
		}),
	rule(`\b(first|second|third|last) week of `+monthName+yearAfter, func(r *reader, m []string) Period {
		month := r.partOfMonth(m[3], monthNumber(m[2]), wholeMonth)
		if m[1] == "last" {
			return Days(month.To.AddDate(0, 0, -7), 7)
		}
		return Days(month.From.AddDate(0, 0, 7*Number(m[1])-7), 7)
	}),
	rule(`\b(?:between (?:the )?`+dayDigits+` and|(?:from )?(?:the )?`+dayDigits+` ?(?:-|–|to|through|until)) ?(?:the )?`+dayDigits+` (?:of )?`+monthName+yearAfter,
		func(r *reader, m []string) Period {
			if Number(m[3]) <= Number(m[1]+m[2]) {
				return Period{}
			}
			return r.dayOf(m[5], monthNumber(m[4]), Number(m[1]+m[2]), Number(m[3]))
		}),
	rule(`\bbetween `+monthName+` `+dayDigits+` and `+dayDigits+`\b`+yearAfter+`(?: `+monthName+`)?`, func(r *reader, m []string) Period {
		if m[5] != "" {
			return Period{}
		}
		return r.dayOf(m[4], monthNumber(m[1]), Number(m[2]), Number(m[3]))
	}),
	rule(`\b(?:the )?`+dayDigits+` of (this|last) month\b`, func(r *reader, m []string) Period { return r.dayOfMonth(Number(m[1]), -directions[m[2]]) }),
	rule(`(?:最近|过去|近|这)的?`+HanNumber+`个?(分钟|小时|天|周|星期|礼拜|月|年)[里内来]?`, func(r *reader, m []string) Period {
		if m[0] == "这一周" {
			return r.shifted("week", 0)
		}
		return r.rolling(hanUnits[m[2]], Number(m[1]))
	}),
	rule(`(上|这|本)个?月`+HanNumber+`[日号]`, func(r *reader, m []string) Period { return r.dayOfMonth(Number(m[2]), -hanShifts[m[1]]) }),
	rule(`\b(new year'?s?|christmas|xmas)(?: (day|eve))?\b`+yearAfter, func(r *reader, m []string) Period {
		switch {
		case m[1] == "christmas" || m[1] == "xmas":
			return r.dayOf(m[3], 12, map[string]int{"": 25, "day": 25, "eve": 24}[m[2]], 0)
		case m[2] == "eve":
			return r.dayOf(m[3], 12, 31, 0)
		}
		return r.dayOf(m[3], 1, 1, 0)
	}),
	rule(`元旦|圣诞节`, func(r *reader, m []string) Period {
		if m[0] == "元旦" {
			return r.dayOf("", 1, 1, 0)
		}
		return r.dayOf("", 12, 25, 0)
	}),
	rule(`大前天`, func(r *reader, _ []string) Period { return r.shifted("day", -3) }),
	rule(`(昨|今)(?:日|儿)`, func(r *reader, m []string) Period { return r.shifted("day", hanShifts[m[1]]) }),
}

// exactLast read the words that would be too often something else in a question for ranking.
var exactLast = []dateRule{
	rule(`\b`+weekdayName+dayPart+`\b`, func(r *reader, m []string) Period { return r.weekday(weekdayIndex(m[1]), 0).during(m[2]) }),
	rule(`\b(?:of |for )?(march|april|june|sept|oct|nov|dec|jan|feb|aug)\b|\b(?:of|for) may\b`, func(r *reader, m []string) Period {
		return r.partOfMonth("", monthNumber(m[1]+"may"), wholeMonth)
	}),
	rule(`\bthe (\d\d?)(?:st|nd|rd|th)\b|`+HanNumber+`[日号]`, func(r *reader, m []string) Period { return r.dayOfMonth(Number(m[1]+m[2]), 0) }),
	rule(`\b(?:of|for|since|before|after) ((?:19|20)\d\d)\b`, func(r *reader, m []string) Period { return r.monthsOf(m[1], 1, 12) }),
	rule(`(上上|上|这|本)个?礼拜`, func(r *reader, m []string) Period { return r.shifted("week", hanShifts[m[1]]) }),
}
