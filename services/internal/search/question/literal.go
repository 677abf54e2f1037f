package question

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/services/internal/search/dates"
)

// literal is a time or a number, and the bytes of the question that name it.
type literal struct {
	token
	start, end int
}

var (
	// A clock's groups are the hour, the minute, and what says which half of the day it is in.
	englishClock = regexp.MustCompile(`\b(\d\d?)(?:[:.](\d\d))? ?(am\b|pm\b|a\.m\b\.?|p\.m\b\.?|o'clock\b)|\b(\d\d?):(\d\d)\b|\b(noon|midday|midnight)\b`)
	// A spoken clock's groups are the part of an hour, past or to, and the hour. The British leave out "past" after "half".
	spokenClock  = regexp.MustCompile(`\b(half|quarter)(?: (past|after|to))? (\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b`)
	chineseClock = regexp.MustCompile(`(\d\d?|[零一二两三四五六七八九十]{1,3})点(?:钟|整|(半)|(\d\d?|[零一二三四五十]{1,3}[六七八九]?)分?)?`)
	numeral      = regexp.MustCompile(`(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b|[一二两三四五六七八九十]{1,3})(k\b| thousand\b|万|千)?`)

	multipliers = map[string]float64{"": 1, "k": 1000, " thousand": 1000, "千": 1000, "万": 10_000}
)

// The values of a clock say what is known of its half of the day.
const (
	clockSure   = "sure"
	clockEither = "either"
)

// literalsIn finds a question's dates, times of day and numbers. Each takes its words away from the next.
func literalsIn(question string, now time.Time) (literals []literal) {
	unread := []byte(question)
	add := func(t token, start, end int) {
		t.text = question[start:end]
		literals = append(literals, literal{t, start, end})
		copy(unread[start:end], strings.Repeat("#", end-start))
	}
	each := func(pattern *regexp.Regexp, read func(groups []string) token) {
		for _, at := range pattern.FindAllIndex(unread, -1) {
			add(read(pattern.FindStringSubmatch(question[at[0]:at[1]])), at[0], at[1])
		}
	}
	// Clocks come first, or "3 May 9 pm" would be read as the ninth of May.
	each(spokenClock, readSpokenClock)
	each(englishClock, readEnglishClock)
	each(chineseClock, readChineseClock)
	for _, m := range dates.Mentions(string(unread), now) {
		add(token{part: partPeriod, period: m.Period}, m.Start, m.End)
	}
	each(numeral, func(groups []string) token {
		n, err := strconv.ParseFloat(strings.ReplaceAll(groups[1], ",", ""), 64)
		if err != nil {
			n = float64(dates.Number(groups[1]))
		}
		return token{part: partNumber, number: n * multipliers[groups[2]]}
	})
	slices.SortFunc(literals, func(a, b literal) int { return cmp.Compare(a.start, b.start) })
	return literals
}

func clockAt(hour, minute int, sure bool) token {
	if hour > 24 || minute > 59 {
		return token{part: partUnknown}
	}
	t := token{part: partClock, value: clockEither, number: float64(hour*3600 + minute*60)}
	if sure || hour == 0 || hour > 12 {
		t.value = clockSure
	}
	return t
}

func readEnglishClock(groups []string) token {
	written := groups[1] + groups[4]
	hour, minute := dates.Number(written), dates.Number(groups[2]+groups[5])
	switch {
	case groups[6] == "midnight":
		return clockAt(24, 0, true)
	case groups[6] != "":
		return clockAt(12, 0, true)
	case strings.HasPrefix(groups[3], "a"):
		return clockAt(hour%12, minute, true)
	case strings.HasPrefix(groups[3], "p"):
		return clockAt(hour%12+12, minute, true)
	}
	return clockAt(hour, minute, strings.HasPrefix(written, "0"))
}

func readSpokenClock(groups []string) token {
	hour := dates.Number(groups[3])
	switch {
	case groups[1] == "half" && groups[2] != "to":
		return clockAt(hour, 30, false)
	case groups[1] == "half" || groups[2] == "":
		return token{part: partUnknown}
	case groups[2] == "to":
		return clockAt((hour+10)%12+1, 45, false)
	}
	return clockAt(hour, 15, false)
}

func readChineseClock(groups []string) token {
	minute := dates.Number(strings.TrimPrefix(groups[3], "零"))
	if groups[2] != "" {
		minute = 30
	}
	return clockAt(dates.Number(groups[1]), minute, false)
}
