package scan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Order is the order of a numeric date's parts.
type Order string

// The date orders.
const (
	DMY Order = "dmy"
	MDY Order = "mdy"
	YMD Order = "ymd"
)

// ParseOrder reads the value of --date-order.
func ParseOrder(text string) (Order, error) {
	o := Order(strings.ToLower(text))
	if !slices.Contains([]Order{"", DMY, MDY, YMD}, o) {
		return "", fmt.Errorf("unknown date order %q: use dmy, mdy or ymd", text)
	}
	return o, nil
}

// date is three numbers as they were written.
type date struct {
	parts  [3]int
	order  Order // Set if the writing shows it, by a month's name or a leading four-digit year.
	dotted bool
}

var (
	datePart     = regexp.MustCompile(`\d+|[\pL\pM]+`)
	gluedLetters = regexp.MustCompile(`\d(\p{Latin}+)|(\p{Latin}+)\d`)
)

func splitDate(text string) (d date, ok bool) {
	// What is left of a damaged time, or a letter in place of a digit, must not pass for a word.
	if strings.ContainsAny(text, ":+") {
		return d, false
	}
	for _, m := range gluedLetters.FindAllStringSubmatch(text, -1) {
		if word := m[1] + m[2]; monthOf(word) == 0 && !slices.Contains([]string{"st", "nd", "rd", "th", "er"}, word) {
			return d, false
		}
	}

	var numbers, words []string
	for _, part := range datePart.FindAllString(text, 12) {
		if part[0] > '9' {
			words = append(words, part)
			continue
		}
		if len(part) > 4 {
			return d, false
		}
		numbers = append(numbers, part)
	}

	// The last name wins, because a weekday comes first and may look like a month ("mar.").
	month := 0
	for _, word := range words {
		if m := monthOf(word); m != 0 {
			month = m
		}
	}

	switch {
	case len(numbers) == 3:
		d.parts = [3]int{atoi(numbers[0]), atoi(numbers[1]), atoi(numbers[2])}
		if len(numbers[0]) == 4 {
			d.order = YMD
		} else if strings.ContainsAny(text, "月월") {
			d.order = DMY // As in 28-10月-2021.
		}
		d.dotted = strings.Contains(text, numbers[0]+".")
	case len(numbers) == 2 && month != 0:
		d.parts = [3]int{atoi(numbers[0]), month, atoi(numbers[1])}
		d.order = DMY
		if len(numbers[0]) == 4 {
			d.order = YMD
		}
	default:
		return d, false
	}
	return d, true
}

func (d date) needsOrder() bool { return d.order == "" }

// in returns the date's midnight in UTC, if it exists in that order.
func (d date) in(order Order) (time.Time, bool) {
	year, month, day := d.parts[2], d.parts[1], d.parts[0]
	switch order {
	case MDY:
		month, day = day, month
	case YMD:
		year, day = day, year
	}

	const buddhistEra = 543 // Thai phones count years from it.
	switch {
	case year < 70:
		year += 2000
	case year < 100:
		year += 1900
	case year > 2500 && year < 2700:
		year -= buddhistEra
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t, year >= 1600 && int(t.Month()) == month && t.Day() == day
}

func (d date) resolve(order Order) (time.Time, error) {
	if !d.needsOrder() {
		order = d.order
	} else if order == "" {
		dayFirst, dayOK := d.in(DMY)
		monthFirst, monthOK := d.in(MDY)
		if dayOK && monthOK && !d.dotted && !dayFirst.Equal(monthFirst) {
			return time.Time{}, ErrAmbiguousDate
		}
		order = DMY
		if !dayOK {
			order = MDY
		}
	}

	t, ok := d.in(order)
	if ok {
		return t, nil
	}
	if d.needsOrder() {
		return t, fmt.Errorf("is not a date in the order %s", order)
	}
	return t, errors.New("is not a date")
}

// likeliestOrder returns "" if the dates do not tell.
func likeliestOrder(dates []date, chronological bool) Order {
	faults := func(order Order) []int {
		impossible, backwards := 0, 0
		var previous time.Time
		for _, d := range dates {
			t, ok := d.in(order)
			if !ok {
				impossible++
				continue
			}
			// Crossing time zones can take a log back by a day.
			if chronological && previous.Sub(t) > 24*time.Hour {
				backwards++
			}
			previous = t
		}
		return []int{impossible, backwards}
	}

	dmy, mdy, ymd := faults(DMY), faults(MDY), faults(YMD)
	switch comparison := slices.Compare(dmy, mdy); {
	case slices.Compare(ymd, dmy) < 0 && slices.Compare(ymd, mdy) < 0:
		return YMD // A leading two-digit year is rare, so it must be the only good reading.
	case comparison < 0:
		return DMY
	case comparison > 0:
		return MDY
	}
	return ""
}

// monthStems are the beginnings of month names, without accents, in the languages that write
// them in Latin, Greek or Cyrillic letters. Croatian is not among them: its "lis" is another
// month in Polish.
var monthStems = [12]string{
	"jan ene gen sty oca tammi ian янв січ ιαν",
	"feb fev lut sub helmi фев лют φεβ",
	"mar mrz mrt maa maalis мар бер μαρ",
	"apr avr abr kwi nis huhti апр кві απρ",
	"may mai mag mei maj touko маи мая тра μαι",
	"jun juin giu cze haz kesa iun июн чер ιουν",
	"jul juil lug lip tem heina iul июл лип ιουλ",
	"aug aou ago sie agu agt elo авг сер αυγ",
	"sep set wrz eyl syys sze сен вер σεπ",
	"oct okt ott out paz eki loka окт жов οκτ",
	"nov lis kas marras noi ноя лис νοε",
	"dec dez dic des gru ara joulu дек гру δεκ",
}

// monthOf returns the month whose stem is the longest that starts the word, or zero.
func monthOf(word string) int {
	word = strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(word))

	month, longest := 0, 0
	for i, stems := range monthStems {
		for stem := range strings.FieldsSeq(stems) {
			if len(stem) > longest && strings.HasPrefix(word, stem) {
				month, longest = i+1, len(stem)
			}
		}
	}
	return month
}
