package scan

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// ErrMissing means that a field is empty, or holds a usual sign for "no value".
var ErrMissing = errors.New("no value")

// Decimal is a file's decimal mark. It matters only for numbers such as 1,234 and 1.234.
type Decimal byte

const (
	// AnyDecimal reads 1.234 as programs write it, and refuses 1,234.
	AnyDecimal   Decimal = 0
	DecimalPoint Decimal = '.'
	DecimalComma Decimal = ','
)

var (
	numberSigns = strings.NewReplacer("−", "-", "–", "-", "’", "'")
	numberShape = regexp.MustCompile(`^([-+]?)(\d+|[1-9]\d{0,2}(?:[,. ']\d{3})+)?(?:([.,])(\d*))?([eE][-+]?\d+)?$`)
	oneGroup    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// Parse reads a finite number, with either decimal mark and any usual grouping.
func (d Decimal) Parse(text string) (float64, error) {
	if (d != DecimalComma || !strings.Contains(text, ".")) && !strings.ContainsAny(text, "xX_nN") {
		if v, err := strconv.ParseFloat(text, 64); err == nil {
			return v, nil
		}
	}

	s := plainNumber(text)
	switch strings.ToLower(strings.TrimLeft(s, "+-")) {
	case "", "nan", "n/a", "na", "null", "none", "∞", "inf", "infinity", "—":
		return 0, ErrMissing
	}

	if oneGroup.MatchString(s) {
		mark := Decimal(s[len(s)-4])
		if d == AnyDecimal && mark == DecimalComma {
			return 0, fmt.Errorf("%s could have a decimal or a thousands comma: write it with a decimal point", Quote(text))
		}
		if d != AnyDecimal && mark != d {
			s = s[:len(s)-4] + s[len(s)-3:]
		}
	}
	if m := numberShape.FindStringSubmatch(s); m != nil && (m[3] == "" || !strings.Contains(m[2], m[3])) {
		whole, fraction := m[2], m[4]
		// In 1,234.567 the last group is the fraction.
		if n := len(whole); m[3] == "" && n > 4 && isMark(whole[n-4]) && strings.IndexByte(whole, whole[n-4]) == n-4 {
			whole, fraction = whole[:n-4], whole[n-3:]
		}
		whole = strings.Map(keepDigits, whole)
		if v, err := strconv.ParseFloat(m[1]+whole+"."+fraction+m[5], 64); err == nil && !math.IsInf(v, 0) {
			return v, nil
		}
	}
	return 0, fmt.Errorf("%s is not a number", Quote(text))
}

// plainNumber undoes typography, and the ways in which accountants write a minus sign.
func plainNumber(text string) string {
	s := strings.TrimSpace(numberSigns.Replace(norm.NFKC.String(text)))
	if n := len(s); n > 2 && s[0] == '(' && s[n-1] == ')' {
		return "-" + s[1:n-1]
	} else if n > 1 && s[n-1] == '-' {
		return "-" + s[:n-1]
	}
	return s
}

// markOf returns the decimal mark that a cell proves, if any.
func markOf(cell string) Decimal {
	last := strings.LastIndexAny(cell, ".,")
	if last < 0 || strings.IndexByte(cell, cell[last]) != last || len(cell) > 32 || strings.Contains(cell, ":") {
		return AnyDecimal
	}
	if s := plainNumber(cell); oneGroup.MatchString(s) || !numberShape.MatchString(s) {
		return AnyDecimal
	}
	return Decimal(cell[last])
}

func isMark(c byte) bool { return c == '.' || c == ',' }

func keepDigits(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}
