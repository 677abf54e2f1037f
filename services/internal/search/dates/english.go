package dates

import (
	"slices"
	"strings"
)

const (
	monthName = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`
	dayDigits = `(\d\d?)(?:st|nd|rd|th)?`
	yearAfter = `(?:,?\s*(?:of )?((?:19|20)\d\d|last year|this year)\b)?`
	countWord = `(\d{1,3}|an?|a couple of|(?:a )?few|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)`
	unitWord  = `(minute|hour|day|week|month|year)s?`
	dayPart   = `(?: (morning|afternoon|evening|night))?`
)

func monthNumber(name string) int {
	return slices.Index(strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec"), name[:3]) + 1
}

var (
	directions = map[string]int{"last": -1, "previous": -1, "past": -1, "next": 1, "coming": 1}
	monthParts = map[string][2]int{
		"early": earlyMonth, "beginning of": earlyMonth, "start of": earlyMonth,
		"mid": midMonth, "middle of": midMonth, "late": lateMonth, "end of": lateMonth,
		"first half of": {1, 15}, "second half of": {16, 31},
		"first week of": {1, 7}, "second week of": {8, 14}, "third week of": {15, 21}, "last week of": {23, 31},
		"first weekend of": {1, 8}, "last weekend of": {23, 31},
	}
	// Seasons are those of the northern hemisphere, by their first month.
	seasons = map[string]int{"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
)

var englishDates = []dateRule{
	rule(`\b((?:19|20)\d\d)[-/.](\d\d?)[-/.](\d\d?)\b`, func(r *reader, m []string) Period {
		return r.dayOf(m[1], Number(m[2]), Number(m[3]), 0)
	}),
	rule(`\b`+monthName+` (?:the )?`+dayDigits+`(?: ?(?:-|–|to) ?`+dayDigits+`)?\b`+yearAfter, func(r *reader, m []string) Period {
		return r.dayOf(m[4], monthNumber(m[1]), Number(m[2]), Number(m[3]))
	}),
	rule(`\b`+dayDigits+` ?(?:of )?`+monthName+yearAfter, func(r *reader, m []string) Period {
		return r.dayOf(m[3], monthNumber(m[2]), Number(m[1]), 0)
	}),
	rule(`\b(early|mid|late|(?:beginning|start|middle|end|(?:first|second|third|last) (?:half|week|weekend)) of)[ -]`+monthName+yearAfter,
		func(r *reader, m []string) Period {
			if part, ok := monthParts[m[1]]; ok {
				return r.partOfMonth(m[3], monthNumber(m[2]), part)
			}
			return r.partOfMonth(m[3], monthNumber(m[2]), wholeMonth)
		}),
	rule(`\b`+monthName+`,? (?:of )?((?:19|20)\d\d|last year|this year)\b`, func(r *reader, m []string) Period {
		return r.partOfMonth(m[2], monthNumber(m[1]), wholeMonth)
	}),
	// April, May, June and March are also names or verbs, so they need a preposition.
	rule(`\b(?:in|during|throughout|last|this|next) `+monthName+`(?: (?:and|or) `+monthName+`)?`, func(r *reader, m []string) Period {
		tensed := *r
		tensed.ahead = r.ahead || strings.HasPrefix(m[0], "next")
		p := tensed.partOfMonth("", monthNumber(m[1]), wholeMonth)
		if m[2] != "" {
			p.To = p.To.AddDate(0, (monthNumber(m[2])-monthNumber(m[1])+12)%12, 0)
		}
		return p
	}),
	rule(`\b(january|february|july|august|september|october|november|december)\b`, func(r *reader, m []string) Period {
		return r.partOfMonth("", monthNumber(m[1]), wholeMonth)
	}),
	rule(`\b(?:from|between|since|to|through|until|before|after) `+monthName+`(?: (?:to|and|through) `+monthName+`)?`, func(r *reader, m []string) Period {
		first := monthNumber(m[1])
		switch {
		case m[2] != "":
			return r.monthsOf("", first, 1+(monthNumber(m[2])-first+12)%12)
		case strings.HasPrefix(m[0], "since"):
			return Period{r.monthsOf("", first, 1).From, r.now}
		}
		return r.monthsOf("", first, 1)
	}),
	rule(`\b(?:in|during|last|this|over) (?:the )?(spring|summer|autumn|fall|winter)\b`+yearAfter, func(r *reader, m []string) Period {
		p := r.monthsOf(m[2], seasons[m[1]], 3)
		if strings.HasPrefix(m[0], "last") && p.To.After(r.now) {
			return months(p.From.Year()-1, seasons[m[1]], 3)
		}
		return p
	}),
	rule(`\b(?:q([1-4])|(first|second|third|fourth) quarter)\b`+yearAfter, func(r *reader, m []string) Period {
		return r.monthsOf(m[3], 3*Number(m[1]+m[2])-2, 3)
	}),
	rule(`\b(first|second) half of (?:the year|((?:19|20)\d\d))\b`, func(r *reader, m []string) Period {
		return r.monthsOf(m[2], 6*Number(m[1])-5, 6)
	}),
	rule(`\b(?:in|during|throughout) ((?:19|20)\d\d)\b`, func(r *reader, m []string) Period {
		return r.monthsOf(m[1], 1, 12)
	}),
	rule(`\b(day before yesterday|day after tomorrow|yesterday|today|tomorrow)`+dayPart+`\b`, func(r *reader, m []string) Period {
		n := slices.Index([]string{"day before yesterday", "yesterday", "today", "tomorrow", "day after tomorrow"}, m[1]) - 2
		return r.shifted("day", n).during(m[2])
	}),
	rule(`\b(?:(this|last) (morning|afternoon|evening|night)|to(night))\b`, func(r *reader, m []string) Period {
		return r.shifted("day", directions[m[1]]).during(m[2] + m[3])
	}),
	rule(`\b`+countWord+` `+unitWord+` ago\b`, func(r *reader, m []string) Period {
		return r.shifted(m[2], -Number(m[1]))
	}),
	rule(`\b(?:(?:last|past) `+countWord+`|the past) `+unitWord+`\b`, func(r *reader, m []string) Period {
		return Period{r.shifted(m[2], -max(1, Number(m[1]))).From, r.now}
	}),
	rule(`\bnext `+countWord+` `+unitWord+`\b`, func(r *reader, m []string) Period {
		return Period{r.now, r.shifted(m[2], Number(m[1])).To}
	}),
	rule(`\b(this|last|next) (weekend|week|month|year)\b`, func(r *reader, m []string) Period {
		return r.shifted(m[2], directions[m[1]])
	}),
	rule(`\b(this|last|next|coming|past|on) (mon|tues|wednes|thurs|fri|satur|sun)day`+dayPart+`\b`, func(r *reader, m []string) Period {
		index := slices.Index(strings.Fields("mon tues wednes thurs fri satur sun"), m[2])
		if m[1] == "this" {
			return Days(r.shifted("week", 0).From.AddDate(0, 0, index), 1).during(m[3])
		}
		return r.weekday(index, directions[m[1]]).during(m[3])
	}),
}
