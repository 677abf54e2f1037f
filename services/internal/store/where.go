package store

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// where is a conjunction of conditions.
type where []string

func inHousehold(household string) where { return where{"household = " + text(household)} }

// and adds a condition. Its arguments must be numbers, or come from text, texts or instant.
func (w *where) and(format string, args ...any) {
	*w = append(*w, "("+fmt.Sprintf(format, args...)+")")
}

// equal adds a condition on a column, unless the value is empty.
func (w *where) equal(column, value string) {
	if value != "" {
		w.and("%s = %s", column, text(value))
	}
}

func (w where) String() string { return strings.Join(w, " AND ") }

// text writes a string as a constant. In hexadecimal, no text can be read as SQL or as one of the
// driver's placeholders, and the native and HTTP protocols, which escape parameters differently, agree.
func text(s string) string { return fmt.Sprintf("unhex('%x')", s) }

func texts(list []string) string {
	return "[" + strings.Join(mapped(list, func(s *string) string { return text(*s) }), ", ") + "]"
}

// The times that can be stored. The first day of 1900 began earlier in the east.
var (
	earliest = time.Date(event.MinYear, 1, 1, 0, 0, 0, 0, time.UTC).Add(-event.MaxOffset)
	latest   = time.Unix(0, math.MaxInt64)
)

func instant(ns int64) string {
	return fmt.Sprintf("fromUnixTimestamp64Nano(toInt64(%d), 'UTC')", max(ns, earliest.UnixNano()))
}

// Nanos is t in Unix nanoseconds, held within the times that can be stored.
func Nanos(t time.Time) int64 {
	switch {
	case t.Before(earliest):
		return earliest.UnixNano()
	case t.After(latest):
		return math.MaxInt64
	}
	return t.UnixNano()
}
