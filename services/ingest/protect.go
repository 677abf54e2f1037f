package ingest

import (
	"fmt"

	"github.com/weftlog/weft/pkg/event"
)

// pushProtected queues a request once its events about private memories have been made private.
func (s *Service) pushProtected(r *request, w *writer, viewer string) {
	if err := s.protect(r, viewer); err != nil {
		w.queue.release(r.bytes)
		r.answer(Result{}, fmt.Errorf("%w: %w", ErrUnavailable, err))
		return
	}
	w.push(r)
}

func (s *Service) protect(r *request, viewer string) error {
	events := make([]*event.Event, len(r.events))
	published := make([]event.Visibility, len(r.events))
	for i, c := range r.events {
		e, err := event.Decode(c.json)
		if err != nil {
			return err
		}
		events[i], published[i] = &e, e.Visibility
	}
	if err := s.cfg.Protect(s.open, r.household, viewer, events); err != nil {
		return err
	}

	hasher := s.log.Hasher(r.household)
	for i, e := range events {
		if e.Visibility == published[i] {
			continue
		}
		raw, err := e.MarshalJSON()
		if err != nil {
			return err
		}
		c := &r.events[i]
		c.json = raw
		c.identity, c.content = identify(hasher, e.Ref(), raw)
	}
	return nil
}
