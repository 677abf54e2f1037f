package event

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// vocabularies are the lists that a `names` rule can name.
var vocabularies = map[string][]string{
	"metrics":               slices.Collect(maps.Keys(Metrics)),
	"session_kinds":         SessionKinds,
	"modes":                 Modes,
	"transition_directions": TransitionDirections,
	"call_directions":       CallDirections,
}

// These patterns must match a whole string. services/cmd/schemagen copies them from this file into
// the schemas, so each is one literal, and a new format NAME needs a NAMEPattern.
const (
	handlePattern     = `[a-z0-9][a-z0-9_-]{0,63}`
	sha256Pattern     = `[0-9a-fA-F]{64}`
	rrulePattern      = `(RRULE:)?([A-Z-]+=[^;]*;)*FREQ=(SECONDLY|MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY)(;[A-Z-]+=[^;]*)*;?`
	customTypePattern = `x\.[A-Za-z0-9][A-Za-z0-9._-]{0,125}`
	fieldPathPattern  = `[^./]{1,64}(\.[^./]{1,64}){0,7}`
)

// format checks a string.
type format func(string) *FieldError

// formats are what a `format` rule can name.
var formats = map[string]format{
	"handle": checkHandle,
	"zone":   checkZone,
	"time_or_date": func(s string) *FieldError {
		_, err := parseTimeOrDate(s)
		return err
	},
	"sha256": matching(sha256Pattern, "64 hexadecimal digits"),
	"rrule":  matching(rrulePattern, "an RFC 5545 rule such as FREQ=WEEKLY;BYDAY=FR"),

	"customType": checkCustomType,
	"fieldPath":  matching(fieldPathPattern, "a key, or up to 8 with dots between them, each of 1 to 64 characters and without a slash"),
}

func matching(pattern, what string) format {
	re := regexp.MustCompile("^" + pattern + "$")
	return func(s string) *FieldError {
		if re.MatchString(s) {
			return nil
		}
		return refuse("", "%q is not %s", clip(s), what)
	}
}

// ValidHandle reports whether s can name a household, device or person: [a-z0-9][a-z0-9_-]{0,63}.
func ValidHandle(s string) bool {
	if s == "" || len(s) > MaxHandleLength || s[0] == '_' || s[0] == '-' {
		return false
	}
	for i := range len(s) {
		if c := s[i]; c-'a' >= 26 && !isDigit(c) && c != '_' && c != '-' {
			return false
		}
	}
	return true
}

func checkHandle(s string) *FieldError {
	if ValidHandle(s) {
		return nil
	}
	return refuse("", "%q is not a handle: want %s, with names in data", clip(s), handlePattern)
}

// IsCustom reports whether a type or a name is of the user's own: it starts with "x.".
func IsCustom(name string) bool { return len(name) > len("x.") && strings.HasPrefix(name, "x.") }

func (h *HealthSample) check() *FieldError {
	unit := Metrics[h.Metric]
	if unit == "" {
		return nil
	}
	if h.Unit != "" && h.Unit != unit {
		return refuse("unit", "%s is measured in %q, not %q: convert the value", h.Metric, unit, clip(h.Unit))
	}
	if n, ok := h.Value.(float64); h.Value != nil && (!ok || n < 0) {
		return refuse("value", "%s must be a number that is not negative, or null when unavailable", h.Metric)
	}
	return nil
}

func (c *CalendarEntry) check() *FieldError { return checkOrder("start", c.Start, "end", c.End) }

func (f *FactStated) check() *FieldError {
	if f.Entity == "household" && f.Property == "timezone" && f.Value != nil {
		name, _ := f.Value.(string)
		if err := checkZone(name); err != nil {
			return err.under("value")
		}
	}
	return checkOrder("valid_from", f.ValidFrom, "valid_to", f.ValidTo)
}

// checkOrder refuses an end before its start. If either is a date, whose zone is not known,
// it compares their days as written.
func checkOrder(startKey, start, endKey, end string) *FieldError {
	if start == "" || end == "" {
		return nil
	}
	if isDate(start) || isDate(end) {
		start, end = start[:10], end[:10]
	}
	from, _ := parseTimeOrDate(start)
	if to, _ := parseTimeOrDate(end); to.Before(from) {
		return refuse(endKey, "is before %s, by %v", startKey, from.Sub(to))
	}
	return nil
}
