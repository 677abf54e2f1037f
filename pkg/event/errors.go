package event

import (
	"fmt"
	"strconv"
	"strings"
)

// FieldError says which field of an event is wrong, and why.
type FieldError struct {
	Field  string // A path such as data.lat or data.tags[2]; empty if the whole event is at fault.
	Reason string
}

func (e *FieldError) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return e.Field + ": " + e.Reason
}

func refuse(field, format string, args ...any) *FieldError {
	return &FieldError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// under puts a key in front of the error's path. Paths are built on the way out, so that
// good events pay nothing for them.
func (e *FieldError) under(key string) *FieldError {
	if e.Field != "" && e.Field[0] != '[' {
		e.Field = "." + e.Field
	}
	e.Field = clip(key) + e.Field
	return e
}

func (e *FieldError) at(index int) *FieldError {
	return e.under("[" + strconv.Itoa(index) + "]")
}

// clip shortens input that an error repeats.
func clip(s string) string {
	const most = 80
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}

// mismatch refuses a JSON value of the wrong kind.
func mismatch(want string, value []byte) *FieldError {
	got := "a number"
	switch value[0] {
	case '"':
		got = "a string"
	case '{':
		got = "an object"
	case '[':
		got = "an array"
	case 't', 'f':
		got = "a boolean"
	case 'n':
		got = "null; leave out what is unknown"
	}
	return refuse("", "must be %s, not %s", want, got)
}

// nearest returns the known name that takes the fewest edits to reach, and their number.
func nearest(name string, known []string) (best string, edits int) {
	name = strings.ToLower(clip(name))
	for _, k := range known {
		if d := editDistance(name, k); best == "" || d < edits {
			best, edits = k, d
		}
	}
	return best, edits
}

// editDistance counts characters added to the end as cheap, so that "walking" is nearest "walk".
func editDistance(a, b string) int {
	if a != b && a != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) {
		return 1
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
