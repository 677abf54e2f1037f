package dates

import (
	"regexp"
	"strconv"
	"strings"
)

// HanNumber is the pattern of a Chinese number that Number reads.
const HanNumber = `(\d\d?|[一二两三四五六七八九十几]{1,3})`

const (
	hanYear    = `(?:((?:19|20)\d\d|前|去|今|明)年的?)?`
	hanDayPart = `(早上|上午|中午|下午|晚上)?`
	hanUnit    = `个?(分钟|小时|天|周|星期|月|年)`
)

var (
	hanShifts = map[string]int{
		"前": -2, "上上": -2, "去": -1, "昨": -1, "上": -1, "今": 0, "这": 0, "本": 0, "明": 1, "下": 1, "后": 2,
	}
	hanUnits = map[string]string{
		"分钟": "minute", "小时": "hour", "天": "day", "周": "week", "星期": "week", "礼拜": "week", "周末": "weekend", "月": "month", "年": "year",
	}
	hanMonthParts = map[string][2]int{
		"": wholeMonth, "份": wholeMonth, "初": earlyMonth, "上旬": earlyMonth, "中旬": midMonth,
		"下旬": lateMonth, "底": lateMonth, "末": lateMonth,
	}
)

// hanYearOf turns a year such as 去年 into digits.
func (r *reader) hanYearOf(year string) string {
	if shift, relative := hanShifts[year]; relative {
		return strconv.Itoa(r.now.Year() + shift)
	}
	return year
}

var chineseDates = []dateRule{
	rule(hanYear+HanNumber+`月`+HanNumber+`[日号](?:[至到]`+HanNumber+`[日号])?`, func(r *reader, m []string) Period {
		return r.dayOf(r.hanYearOf(m[1]), Number(m[2]), Number(m[3]), Number(m[4]))
	}),
	rule(hanYear+HanNumber+`月(份|初|上旬|中旬|下旬|底|末)?`, func(r *reader, m []string) Period {
		return r.partOfMonth(r.hanYearOf(m[1]), Number(m[2]), hanMonthParts[m[3]])
	}),
	rule(hanYear+`第?([1-4一二三四])季度`, func(r *reader, m []string) Period {
		return r.monthsOf(r.hanYearOf(m[1]), 3*Number(m[2])-2, 3)
	}),
	rule(hanYear+`([上下])半年`, func(r *reader, m []string) Period {
		return r.monthsOf(r.hanYearOf(m[1]), 4+3*hanShifts[m[2]], 6)
	}),
	rule(hanYear+`([春夏秋冬])[天季]`, func(r *reader, m []string) Period {
		return r.monthsOf(r.hanYearOf(m[1]), 3+strings.Index("春夏秋冬", m[2]), 3) // Three bytes a character.
	}),
	rule(`(?:最近|过去|近)的?`+HanNumber+hanUnit, func(r *reader, m []string) Period {
		return Period{r.shifted(hanUnits[m[2]], -Number(m[1])).From, r.now}
	}),
	rule(HanNumber+hanUnit+`[以之]?前`, func(r *reader, m []string) Period {
		return r.shifted(hanUnits[m[2]], -Number(m[1]))
	}),
	rule(`((?:19|20)\d\d|前|去|今|明)年`, func(r *reader, m []string) Period {
		return r.monthsOf(r.hanYearOf(m[1]), 1, 12)
	}),
	rule(`(前|昨|今|明|后)天`+hanDayPart+`|(昨|今|明)(早|晚)`, func(r *reader, m []string) Period {
		return r.shifted("day", hanShifts[m[1]+m[3]]).during(m[2] + m[4])
	}),
	rule(`(?:(上上|上|这|本|下)个?)?(?:周|星期|礼拜)([一二三四五六日天])`+hanDayPart, func(r *reader, m []string) Period {
		index := (Number(m[2]) + 6) % 7
		if m[1] == "" {
			return r.weekday(index, 0).during(m[3])
		}
		return Days(r.shifted("week", hanShifts[m[1]]).From.AddDate(0, 0, index), 1).during(m[3])
	}),
	rule(`(上上|上|这|本|下)个?(周末|周|星期|礼拜|月)`, func(r *reader, m []string) Period {
		return r.shifted(hanUnits[m[2]], hanShifts[m[1]])
	}),
}

// falseWeekday finds a week, and then a word that only begins as a weekday does. 上周一共 is "last week in all", and
// 上周日均 its daily mean; but 上周一起床 is about getting up on Monday.
var falseWeekday = regexp.MustCompile(`[上这本下每]个?(?:周|星期|礼拜)(一[共般直块次个]|一起(?:[^床来]|$)|一天(?:[^气]|$)|日[均常]|天[气天])`)

// withoutFalseWeekdays blanks those words, and keeps every other byte in its place.
func withoutFalseWeekdays(question string) string {
	for _, at := range falseWeekday.FindAllStringSubmatchIndex(question, -1) {
		question = question[:at[2]] + strings.Repeat(" ", at[3]-at[2]) + question[at[3]:]
	}
	return question
}
