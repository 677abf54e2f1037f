package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/phone/ical"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/internal/pause"
)

const defaultCalendarInterval = 15 * time.Minute

// pollCalendar publishes what changes in a calendar, until a fetch fails.
func pollCalendar(ctx context.Context, s *source) error {
	var feed ical.Feed
	s.loadState(&feed)
	for tag := ""; ctx.Err() == nil; pause.For(ctx, cmp.Or(s.Interval, defaultCalendarInterval)) {
		text, newTag, err := s.fetchCalendar(ctx, tag)
		if err != nil {
			return err
		}
		if text == nil {
			continue
		}
		f, err := scan.Open("calendar", bytes.NewReader(text), nil)
		if err != nil {
			return err
		}
		// A sign-in page, or half a calendar, must not be taken for every entry being deleted.
		if !(ical.Format{}).Detect(f) || !bytes.Contains(bytes.ToUpper(text), []byte("END:VCALENDAR")) {
			return errors.New("the URL did not give a whole iCalendar file")
		}
		batch := s.collect("calendar", func(out *adapters.Emitter) { err = ical.Format{}.Read(f, out) })
		if err != nil {
			return err
		}
		if changes := feed.Changes(batch, text, time.Now()); len(changes) > 0 {
			if err := s.spool(ctx, changes); err != nil {
				return err
			}
			if err := s.saveState(feed); err != nil {
				return err
			}
			s.log.Info("the calendar changed", "entries", len(changes))
		}
		tag = newTag
	}
	return ctx.Err()
}

// fetchCalendar returns no text if the calendar still has the given entity tag.
func (s *source) fetchCalendar(ctx context.Context, tag string) (text []byte, newTag string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 4*replyTimeout)
	defer cancel()
	target := s.URL
	if rest, ok := strings.CutPrefix(target, "webcal:"); ok {
		target = "https:" + rest
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return nil, "", err
	}
	if s.Username != "" || s.Password != "" {
		req.SetBasicAuth(s.Username, s.Password)
	}
	if tag != "" {
		req.Header.Set("If-None-Match", tag)
	}
	resp, err := s.http.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// A calendar's URL is its password, and stays out of the log.
		return nil, "", fmt.Errorf("fetch from %s: %w", req.URL.Host, failure.Err)
	}
	defer func() { _ = resp.Body.Close() }()

	switch resp.StatusCode {
	case http.StatusOK:
		text, err = readLimited(resp.Body)
		return text, resp.Header.Get("ETag"), err
	case http.StatusNotModified:
		return nil, tag, nil
	}
	return nil, "", fmt.Errorf("%s answered %s", req.URL.Host, resp.Status)
}
