package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	defaultLimit, maxLimit = 100, 10_000
	// maxBodyBytes bounds every request's body but those of POST events and POST forget.
	maxBodyBytes = 1 << 20
)

// request reads a route's parameters. The first that is wrong is kept in err.
type request struct {
	*http.Request
	ctx       context.Context
	writer    http.ResponseWriter
	principal *access.Principal
	household string
	query     url.Values
	err       error
	// checkWhole is that of the snapshot which the reply is read from, if there is one.
	checkWhole func() error
}

func newRequest(route Route, w http.ResponseWriter, r *http.Request) (*request, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, problem.Invalid("the query string is malformed: %v", err)
	}
	for name := range query {
		if !slices.Contains(route.Query, name) {
			return nil, problem.Invalid("unknown parameter %q; this route takes %s", name, cmp.Or(strings.Join(route.Query, ", "), "none"))
		}
	}
	name := r.PathValue("household")
	if strings.HasPrefix(route.Path, household) && !event.ValidHandle(name) {
		return nil, problem.Invalid("household: %q %s", name, notHandle)
	}
	return &request{Request: r, ctx: r.Context(), writer: w, household: name, query: query}, nil
}

const notHandle = "is not a handle: use up to 64 of a-z, 0-9, _ and -, starting with a letter or digit"

func (r *request) wrong(name, format string, args ...any) {
	if r.err == nil {
		r.err = problem.Invalid(name+": "+format, args...)
	}
}

// decode reads a JSON body, which may be empty.
func (r *request) decode(into any) error { return r.decodeUpTo(maxBodyBytes, into) }

func (r *request) decodeUpTo(limit int64, into any) error {
	var body bytes.Buffer
	err := r.copyBody(&body, limit, fmt.Sprintf("the body is over %d bytes", limit))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(&body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if err != nil && !errors.Is(err, io.EOF) {
		return problem.Invalid("the body is not this route's JSON: %v", err)
	}
	return nil
}

// copyBody refuses a body that is over the limit, with the given words, or that breaks off.
func (r *request) copyBody(to io.Writer, limit int64, tooLarge string) error {
	if r.Body == nil { // As in a request that MCP makes within the process.
		return nil
	}
	if r.ContentLength > limit {
		return problem.Refuse(http.StatusRequestEntityTooLarge, "%s", tooLarge)
	}
	_, err := io.Copy(to, http.MaxBytesReader(r.writer, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return problem.Refuse(http.StatusRequestEntityTooLarge, "%s", tooLarge)
	}
	if err != nil && !isFileError(err) {
		return problem.Invalid("the body is malformed, or broke off before its end")
	}
	return err
}

// isFileError reports whether an error is of the server's own disk.
func isFileError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

func (r *request) handle(name string) string {
	value := r.query.Get(name)
	if value != "" && !event.ValidHandle(value) {
		r.wrong(name, "%q %s", value, notHandle)
	}
	return value
}

// viewer is the person whose private evidence the reply may use, or "". Asking about a person
// gives their own view, unless viewer says otherwise; an empty viewer is the household's.
func (r *request) viewer() string {
	if r.query.Has("viewer") {
		return r.handle("viewer")
	}
	return r.handle("person")
}

// viewerOrEveryone is viewer for a route on which an owner may ask for everyone's events at once.
// Any other token's viewer has been pinned.
func (r *request) viewerOrEveryone() string {
	if r.query.Get("viewer") == store.Everyone {
		return store.Everyone
	}
	return r.viewer()
}

// list reads a parameter that may be repeated, or separated by commas.
func (r *request) list(name string) []string {
	return strings.FieldsFunc(strings.Join(r.query[name], ","), func(c rune) bool { return c == ',' })
}

func (r *request) flag(name string) bool {
	value := r.query.Get(name)
	on, err := strconv.ParseBool(cmp.Or(value, "false"))
	if err != nil {
		r.wrong(name, "%q is neither true nor false", value)
	}
	return on
}

func (r *request) limit(fallback int) int {
	value := r.query.Get("limit")
	if value == "" {
		return fallback
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || n > maxLimit {
		r.wrong("limit", "%q is not a number from 1 to %d", value, maxLimit)
	}
	return n
}

// parseTime reads RFC 3339, or a date as midnight UTC. An unescaped + arrives as a space.
func parseTime(value string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339Nano, time.DateOnly} {
		if t, err := time.Parse(layout, strings.ReplaceAll(value, " ", "+")); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// time is zero if the parameter is absent.
func (r *request) time(name string) time.Time {
	value := r.query.Get(name)
	t, ok := parseTime(value)
	if value != "" && !ok {
		r.wrong(name, "%q is not a time such as 2026-07-10T17:21:04+08:00, or a date; a time without an offset needs tz", value)
	}
	return t
}

// overlap is the half-open range of from and to, or the instant at. It is nil if none is given.
func (r *request) overlap() *memory.Interval {
	from, to, at := r.time("from"), r.time("to"), r.time("at")
	in := memory.Always
	if !from.IsZero() {
		in.From = store.Nanos(from)
	}
	if r.query.Get("to") != "" {
		in.To = store.Nanos(to) - 1
	}
	if !to.IsZero() && to.Before(from) {
		r.wrong("to", "is before from")
	}
	if !at.IsZero() {
		if in != memory.Always {
			r.wrong("at", "cannot be given with from or to")
		}
		in = memory.Interval{From: store.Nanos(at), To: store.Nanos(at)}
	}
	if in == memory.Always {
		return nil
	}
	return &in
}

// position is zero if the parameter is absent.
func (r *request) position(name string) event.Position {
	value := r.query.Get(name)
	position, err := event.ParsePosition(value)
	if value != "" && err != nil {
		r.wrong(name, "%v", err)
	}
	return position
}

func (r *request) cursor() *store.Cursor {
	value := r.query.Get("cursor")
	if value == "" {
		return nil
	}
	var cursor store.Cursor
	if raw, err := base64.RawURLEncoding.DecodeString(value); err != nil || json.Unmarshal(raw, &cursor) != nil {
		r.wrong("cursor", "is not the next of an earlier reply")
	}
	return &cursor
}

func encodeCursor(cursor store.Cursor) *string {
	raw, _ := json.Marshal(cursor) // It holds only a number and strings.
	return new(base64.RawURLEncoding.EncodeToString(raw))
}
