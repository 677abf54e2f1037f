package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/scan"
)

const (
	batchEvents = 5000
	batchBytes  = 3 << 20
)

// batch is events on their way out, with where each came from.
type batch struct {
	events  [][]byte
	origins []origin
	size    int

	done     chan struct{}
	rejected []Rejection
	err      error
}

type origin struct {
	file      *File
	line      int
	eventType string
}

// send starts publishing the current batch. One is in flight while the next is being read.
func (r *run) send() {
	b := r.batch
	r.batch = nil
	r.awaitInFlight()
	if b == nil || r.ctx.Err() != nil {
		return
	}
	if r.cfg.Progress != nil {
		r.cfg.Progress(r.progress)
	}

	r.inFlight = b
	b.done = make(chan struct{})
	go func() {
		defer close(b.done)
		b.rejected, b.err = r.cfg.Publish(r.ctx, b.events)
	}()
}

// awaitInFlight waits for the batch in flight. Only then do its events count as imported.
func (r *run) awaitInFlight() {
	b := r.inFlight
	r.inFlight = nil
	if b == nil {
		return
	}
	<-b.done
	if b.err != nil {
		r.stop(b.err)
		return
	}

	for _, rejection := range b.rejected {
		if i := rejection.Index; i >= 0 && i < len(b.origins) && b.origins[i].file != nil {
			b.origins[i].file.damaged(b.origins[i].line, rejection.Err)
			b.origins[i].file = nil
		}
	}
	for _, o := range b.origins {
		if o.file != nil {
			o.file.Events[o.eventType]++
			r.progress.Events++
		}
	}
}

// fileSink is the adapters.Sink of one file.
type fileSink struct {
	run   *run
	file  *File
	zoned bool
	used  bool // The adapter met a record, good or not.
}

func (s *fileSink) Emit(line int, e event.Event) {
	raw, err := e.MarshalJSON()
	if err == nil {
		_, err = event.Parse(raw)
	}
	if err != nil {
		s.Damaged(line, fmt.Errorf("%s: %w", e.Type, err))
		return
	}
	s.queue(line, e.Type, raw)
}

func (s *fileSink) queue(line int, eventType string, raw []byte) {
	r := s.run
	s.used = true
	if r.batch == nil {
		r.batch = &batch{}
	}
	b := r.batch
	b.events = append(b.events, raw)
	b.origins = append(b.origins, origin{s.file, line, eventType})
	b.size += len(raw)
	if len(b.events) >= batchEvents || b.size >= batchBytes {
		r.send()
	}
}

func (s *fileSink) Skip(line int, reason string) {
	s.used = true
	s.file.skip(line, reason)
}

func (s *fileSink) Damaged(line int, err error) {
	s.used = true
	s.file.damaged(line, err)
}

func (s *fileSink) Note(text string) {
	if len(s.file.Notes) < maxListed && !slices.Contains(s.file.Notes, text) {
		s.file.Notes = append(s.file.Notes, text)
	}
}

// zone is Options.Zone. It notes, once, which zone the file's times were given.
func (s *fileSink) zone() *time.Location {
	r := s.run
	if r.zone == nil {
		zone, origin := time.UTC, "no zone was given"
		if r.cfg.Zone != nil {
			// An earlier file of this import may have stated the zone.
			r.send()
			r.awaitInFlight()
			var err error
			if zone, origin, err = r.cfg.Zone(r.ctx); err != nil {
				r.stop(err) // Nothing more is sent, so no time is published in the wrong zone.
				zone = time.UTC
			}
		}
		r.zone = zone
		r.zoneNote = fmt.Sprintf("times with no zone were read in %s (%s)", zone, origin)
	}
	if !s.zoned {
		s.zoned = true
		s.Note(r.zoneNote)
	}
	return r.zone
}

// readEvents reads Weft's own events, which need no adapter. They keep their ids and, unless an
// option changes them, their bytes.
func (s *fileSink) readEvents(f *scan.File) error {
	if s.run.options.Device != "" {
		return errors.New("--device cannot be used with Weft's own events: their source is part of their identity")
	}
	return f.Values(s.Damaged, func(line int, v gjson.Result) {
		raw := []byte(v.Raw)
		if strings.Contains(v.Raw, "\n") {
			var compact bytes.Buffer
			_ = json.Compact(&compact, raw) // It is known to be valid.
			raw = compact.Bytes()
		}

		e, err := event.Parse(raw)
		if err == nil {
			raw, err = s.applyOptions(e, raw)
		}
		if err != nil {
			s.Damaged(line, err)
			return
		}
		s.queue(line, e.Type, raw)
	})
}

// applyOptions fills in what an event leaves open. It can make an event private, but never shares
// a private one.
func (s *fileSink) applyOptions(e event.Event, raw []byte) ([]byte, error) {
	o, before := s.run.options, e
	if e.Person == "" {
		e.Person = o.Person
	}
	if o.Visibility == event.Private {
		e.Visibility = event.Private
	}
	if e.Person == before.Person && e.Visibility == before.Visibility {
		return raw, nil
	}
	return e.MarshalJSON()
}
