package api

import (
	"cmp"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/tz"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/wallclock"
	"github.com/weftlog/weft/services/internal/store"
)

// localZone, as tz, means the clock of where the person was.
const localZone = "local"

// parseReading reads a date, or a time without an offset, as though it were in UTC.
func parseReading(value string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, value); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// applyZone rewrites the parameters that are dates, or times without an offset, as the instants that they
// are in the request's tz. Handlers therefore need not know of it.
func (a *API) applyZone(r *request) error {
	name := r.query.Get("tz")
	if name == "" {
		return nil
	}
	zone, err := tz.Load(name)
	if err != nil && name != localZone {
		return problem.Invalid("tz: %.80q is neither %s nor an IANA name such as Europe/Paris", name, localZone)
	}
	// A day's summary runs into the next morning, where a range that starts at midnight would meet it.
	if from := r.query.Get("from"); strings.HasSuffix(r.Pattern, "/days") && len(from) == len(time.DateOnly) && from != r.query.Get("to") {
		if _, ok := parseReading(from); ok {
			r.query.Set("from", from+"T12:00")
		}
	}

	// as_of is first, since it says which scenes the local clock follows.
	for _, parameter := range []string{"as_of", "from", "to", "at"} {
		reading, ok := parseReading(r.query.Get(parameter))
		if !ok {
			continue
		}
		var at time.Time
		if name != localZone {
			at = wallclock.In(reading, zone)
		} else {
			at, err = a.whenLocal(r, parameter, reading)
			if err != nil {
				return err
			}
		}
		r.query.Set(parameter, at.Format(time.RFC3339Nano))
	}
	return nil
}

func (a *API) whenLocal(r *request, parameter string, reading time.Time) (time.Time, error) {
	viewer := r.viewerOrEveryone()
	if viewer == store.Everyone {
		viewer = ""
	}
	person := cmp.Or(r.handle("person"), viewer)
	var asOf query.AsOf
	if parameter != "as_of" {
		asOf = r.asOf()
	}
	if r.err != nil {
		return time.Time{}, r.err
	}
	s, err := a.Reader.Snapshot(r.ctx, r.household, asOf)
	if err != nil {
		return time.Time{}, err
	}
	return s.WhenLocal(r.ctx, viewer, person, reading)
}
