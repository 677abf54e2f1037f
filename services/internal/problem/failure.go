package problem

import (
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// Failure is a class of failure inside Weft, in words that any caller may read.
type Failure struct {
	Status int
	// Statement says which part failed, and whether a retry can help.
	Statement string
}

func (t *Failure) Error() string { return t.Statement }

// Wrap puts an error in this class, and leaves its text as it is. Nil stays nil.
func (t *Failure) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &classified{err, t}
}

type classified struct {
	error
	class *Failure
}

func (c *classified) Unwrap() []error { return []error{c.class, c.error} }

// Unavailable makes a class of failure that is answered with 503.
func Unavailable(statement string) *Failure {
	return &Failure{http.StatusServiceUnavailable, statement}
}

var errUnclassified = Unavailable("the request failed inside Weft; trying again may help")

// Concealed is all that a caller learns of a failure inside Weft.
type Concealed struct {
	*Failure
	// Reference finds the full error in the server's log.
	Reference string
}

func (c *Concealed) Error() string {
	return fmt.Sprintf("%s (reference %s in the server's log)", c.Statement, c.Reference)
}

// Write replies with the problem.
func (c *Concealed) Write(w http.ResponseWriter) {
	WriteWith(w, c.Status, c.Error(), map[string]any{"reference": c.Reference})
}

// Conceal logs an error with the attributes, and returns what a caller may be told in its place.
// The error's own text may hold paths, addresses, queries and other households' names.
func Conceal(logger *slog.Logger, err error, attributes ...any) *Concealed {
	if concealed, ok := errors.AsType[*Concealed](err); ok {
		return concealed
	}
	class, ok := errors.AsType[*Failure](err)
	if !ok {
		class = errUnclassified
	}
	// The seed is secret, so a caller cannot test guesses of the text against its reference.
	reference := fmt.Sprintf("%012x", maphash.String(seed, err.Error())>>16)
	if logged.add(logger, reference) {
		logger.With(attributes...).Error("a request failed", "reference", reference, "error", err)
	}
	return &Concealed{class, reference}
}

var (
	seed   = maphash.MakeSeed()
	logged recent
)

// recent holds the references that were logged in the last minute. An outage fails thousands of
// publishes a second with one error, which needs one line.
type recent struct {
	mu    sync.Mutex
	since time.Time
	seen  map[logEntry]bool
}

type logEntry struct {
	logger    *slog.Logger
	reference string
}

// add reports whether the reference is new.
func (r *recent) add(logger *slog.Logger, reference string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > time.Minute {
		r.since, r.seen = time.Now(), map[logEntry]bool{}
	}
	entry := logEntry{logger, reference}
	isNew := !r.seen[entry]
	r.seen[entry] = true
	return isNew
}
