package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// timeFlag is a time or a date, kept as it was written until the zone is known.
type timeFlag string

func (f *timeFlag) String() string { return string(*f) }

func (f *timeFlag) Type() string { return "time" }

// Set refuses an empty value, which would widen the range.
func (f *timeFlag) Set(value string) error {
	*f = timeFlag(strings.TrimSpace(value))
	if *f == "" {
		return errors.New("give a time or a date")
	}
	return nil
}

// instant is zero if the flag was not given. In a zone it asks the server, so that a date means what it does to weft evidence.
func (f *timeFlag) instant(ctx context.Context, t *target, zone, person string) (time.Time, error) {
	value := f.String()
	if value == "" {
		return time.Time{}, nil
	}
	if zone == "" {
		for _, layout := range []string{time.RFC3339Nano, time.DateOnly} {
			if at, err := time.Parse(layout, value); err == nil {
				return at, nil
			}
		}
		return time.Time{}, fmt.Errorf("%q is not a time such as 2026-07-10T17:21:04+08:00, or a date; a time without an offset needs --tz", value)
	}

	h, err := t.existingHousehold(ctx)
	if err != nil {
		return time.Time{}, err
	}
	var now event.Now
	err = h.Do(ctx, http.MethodGet, "now", url.Values{"at": {value}, "tz": {zone}, "person": {person}}, nil, &now)
	return now.At, err
}
