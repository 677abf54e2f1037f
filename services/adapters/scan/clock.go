package scan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Clock reads the times of one input, in the order in which they were written.
type Clock struct {
	// Zone is asked for only when a time has no offset. Nil means UTC.
	Zone func() *time.Location
	// Order says how to read numeric dates. Empty means that it is not known.
	Order Order

	last time.Time
}

// In returns a clock for times that are known to be in a zone.
func In(zone *time.Location, order Order) Clock {
	return Clock{Zone: func() *time.Location { return zone }, Order: order}
}

// Location is the zone of times that have none.
func (c *Clock) Location() *time.Location {
	if c.Zone == nil {
		return time.UTC
	}
	return c.Zone()
}

// Parse reads a time: RFC 3339 and its relatives, Unix seconds or milliseconds, or a date with
// numbers or a month's name followed by a 12- or 24-hour time. A date alone is its midnight.
func (c *Clock) Parse(text string) (time.Time, error) {
	if len(text) >= len("2006-01-02T15:04:05Z") && text[4] == '-' {
		layout := time.RFC3339
		if text[10] == ' ' {
			layout = "2006-01-02 15:04:05 -0700"
		}
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, nil
		}
	}
	if strings.TrimSpace(text) == "" {
		return time.Time{}, ErrMissing
	}
	if t, ok := parseEpoch(strings.TrimSpace(text)); ok {
		return t, nil
	}

	s, ok := split(text)
	if !ok {
		return time.Time{}, fmt.Errorf("%s is not a date and time", Quote(text))
	}
	day, err := s.date.resolve(c.Order)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s %w", Quote(text), err)
	}
	wall := day.Add(s.sinceMidnight)
	if s.zone != nil {
		return Wall(wall, s.zone), nil
	}
	return c.Local(wall), nil
}

// Local places a clock reading, given as if it were UTC, in the zone. Of an hour that happens
// twice it takes the second pass once the input has stepped back into it.
func (c *Clock) Local(wall time.Time) time.Time {
	const disorder = 10 * time.Minute // A smaller step back is only a late record.

	t := Wall(wall, c.Location())
	if behind := c.last.Sub(t); behind > disorder && behind < 2*time.Hour {
		if again := t.Add(time.Hour); again.Hour() == t.Hour() && c.last.Sub(again) < disorder {
			t = again
		}
	}
	c.last = t
	return t
}

// Wall places a clock reading, given as if it were UTC, in a zone. As in RFC 5545, a reading
// that happens twice is the first, and one that is skipped takes the offset before the change.
func Wall(wall time.Time, zone *time.Location) time.Time {
	var first time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := t.Zone(); actual == offset {
			return t
		}
		first = cmp.Or(first, t)
	}
	return first
}

// parseEpoch tells seconds from milliseconds and microseconds by their digits, which holds from
// 1973 on.
func parseEpoch(text string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	n, err := strconv.ParseUint(whole, 10, 63)
	if err != nil || strings.Trim(fraction, "0123456789") != "" {
		return time.Time{}, false
	}
	switch len(whole) {
	case 9, 10:
		return time.Unix(int64(n), int64(nanoseconds(fraction))).UTC(), true
	case 12, 13:
		return time.UnixMilli(int64(n)).UTC(), true
	case 15, 16:
		return time.UnixMicro(int64(n)).UTC(), true
	}
	return time.Time{}, false
}

func nanoseconds(fraction string) time.Duration {
	return time.Duration(atoi((fraction + "000000000")[:9]))
}

// atoi is for digits that a pattern has matched; it reads none as zero.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// stamp is a time taken apart, before its date order and zone are known.
type stamp struct {
	date          date
	sinceMidnight time.Duration
	zone          *time.Location
}

// The words that go with a 12-hour time, as patterns in lower case.
const (
	morning   = `a\.? ?m\.?|vorm\.|vormittags|morgens|fm|π\.μ\.|öö|ص|午前|오전|凌晨|清晨|早上|上午|in the morning|d[ae] (?:la )?(?:manhã|mañana|madrugada)`
	noon      = `mittags|中午`
	afternoon = `p\.? ?m\.?|nachm\.|nachmittags|em|μ\.μ\.|ös|م|午後|오후|下午|傍晚|in the afternoon|d[ae] (?:la )?tarde`
	night     = `abends|nachts|晚上|半夜|in the evening|at night|d[ae] (?:la )?(?:noite|noche)`

	// HalfDay matches any of them.
	HalfDay = morning + "|" + noon + "|" + afternoon + "|" + night
)

var (
	timeOfDay = regexp.MustCompile(`(?:(` + HalfDay + `) ?|t|\b)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?(` + HalfDay + `))?` +
		`(?: ?(?:(?:gmt|utc)? ?([-+])(\d{1,2}):?(\d\d)?|([a-z]{1,5}))\b)?`)
	partOfDay = regexp.MustCompile(`^(?:(` + noon + `)|(` + afternoon + `)|(` + night + `))$`)
	exifDate  = regexp.MustCompile(`^(\d{4}):(\d\d):(\d\d) `)

	// zoneHours holds the abbreviations that have one meaning. CST, IST and BST do not.
	zoneHours = map[string]int{
		"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3,
		"msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
		"edt": -4, "est": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8,
	}
)

func split(text string) (s stamp, ok bool) {
	text = exifDate.ReplaceAllString(Plain(text), "$1-$2-$3 ")
	if at := timeOfDay.FindStringSubmatchIndex(text); at != nil {
		group := func(i int) string { return text[max(at[2*i], 0):max(at[2*i+1], 0)] }

		hour, minute, second := to24(atoi(group(2)), group(1)+group(6)), atoi(group(3)), atoi(group(4))
		if hour > 24 || minute > 59 || second > 60 || hour == 24 && minute+second > 0 {
			return s, false
		}
		s.sinceMidnight = time.Duration((hour*60+minute)*60+second)*time.Second + nanoseconds(group(5))

		if hours, known := zoneHours[group(10)]; known {
			s.zone = time.FixedZone("", hours*3600)
		} else if word := group(10); word != "" && word != "uhr" && (len(word) < 3 || word[len(word)-1] != 't') {
			return s, false // Not even the name of a zone.
		} else if group(7) != "" {
			hours, minutes := atoi(group(8)), atoi(group(9))
			if hours > 14 || minutes > 59 {
				return s, false
			}
			s.zone = time.FixedZone("", atoi(group(7)+"1")*(hours*3600+minutes*60))
		}
		if rest := text[at[1]:]; rest != "" && rest[0] != ' ' && rest[0] != ',' {
			return s, false
		}
		text = text[:at[0]] + " " + text[at[1]:]
	}
	s.date, ok = splitDate(text)
	return s, ok
}

func to24(hour int, halfDay string) int {
	if halfDay == "" || hour > 12 {
		return hour
	}
	hour %= 12
	m := partOfDay.FindStringSubmatch(halfDay)
	if m == nil || m[1] != "" && hour == 11 || m[3] != "" && hour < 6 {
		return hour
	}
	return hour + 12
}

// Plain lowers the case, and undoes the typography of dates and headings: odd spaces, direction
// marks, and the digits of other scripts.
func Plain(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		case r > '9' && unicode.IsDigit(r):
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text)))
}

// ErrAmbiguousDate ends a sentence that starts with the date.
var ErrAmbiguousDate = errors.New("could have the day or the month first: pass --date-order dmy or --date-order mdy")

// Settle finds the order of the input's numeric dates, unless it was given. An order wins if
// fewer of the samples are impossible in it or, for input that is in time order, if fewer go
// backwards. It fails if most samples stay ambiguous; Parse reports the odd one.
func (c *Clock) Settle(samples []string, chronological bool) error {
	if c.Order != "" {
		return nil
	}
	var dates []date
	var example string
	open := 0
	for _, text := range samples {
		if s, ok := split(text); ok && s.date.needsOrder() {
			open++
			if len(dates) == 0 || dates[len(dates)-1] != s.date {
				dates = append(dates, s.date)
			}
			if _, err := s.date.resolve(""); example == "" && errors.Is(err, ErrAmbiguousDate) {
				example = text
			}
		}
	}

	c.Order = likeliestOrder(dates, chronological)
	if c.Order == "" && example != "" && 2*open > len(samples) {
		return fmt.Errorf("the date %s %w", Quote(example), ErrAmbiguousDate)
	}
	return nil
}
