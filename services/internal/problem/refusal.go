package problem

import (
	"errors"
	"fmt"
	"net/http"
)

// Refusal is an error whose text the caller may read. The text of any other is concealed.
type Refusal struct {
	Status int
	Detail string
}

func (r *Refusal) Error() string { return r.Detail }

// Write replies with the problem.
func (r *Refusal) Write(w http.ResponseWriter) { Write(w, r.Status, r.Detail) }

// Refuse makes a refusal. Its text names the cause and, if it can, the cure.
func Refuse(status int, format string, args ...any) error {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

// Invalid refuses a request that is wrong in itself.
func Invalid(format string, args ...any) error { return Refuse(http.StatusBadRequest, format, args...) }

// NotFound refuses a request that names something which is not there.
func NotFound(format string, args ...any) error { return Refuse(http.StatusNotFound, format, args...) }

// Conflict refuses a request that does not fit the present state.
func Conflict(format string, args ...any) error { return Refuse(http.StatusConflict, format, args...) }

// An error that wraps one of these is a refusal too, with all of its text.
var (
	ErrMalformed   = errors.New("malformed request")
	ErrForbidden   = errors.New("not allowed")
	ErrTooLarge    = errors.New("request too large")
	ErrUnsupported = errors.New("unsupported encoding")
	ErrOverloaded  = errors.New("overloaded")
)

var statuses = []struct {
	err    error
	status int
}{
	{ErrMalformed, http.StatusBadRequest},
	{ErrForbidden, http.StatusForbidden},
	{ErrTooLarge, http.StatusRequestEntityTooLarge},
	{ErrUnsupported, http.StatusUnsupportedMediaType},
	{ErrOverloaded, http.StatusTooManyRequests},
}

// AsRefusal returns nil for no error, and for a failure inside Weft.
func AsRefusal(err error) *Refusal {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	for _, s := range statuses {
		if errors.Is(err, s.err) {
			return &Refusal{s.status, err.Error()}
		}
	}
	return nil
}
