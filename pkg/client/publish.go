package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// The size of one request: well within the server's limits, and quick on a slow uplink.
	batchEvents = 1000
	batchBytes  = 1 << 20

	// maxPushback is how long Publish waits for an overloaded server.
	maxPushback = 2 * time.Minute
	// maxRetryDelay bounds the wait between two attempts at anything.
	maxRetryDelay = 30 * time.Second
)

// Result says what became of a batch. Accepted events are on the server's disk; repeats count too.
type Result struct {
	Accepted int            `json:"accepted"`
	Rejected []Rejection    `json:"rejected"`
	Position event.Position `json:"position,omitzero"`
}

// Rejection says why one event of a batch was refused.
type Rejection struct {
	Index  int    `json:"index"`
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

func (r Rejection) Error() string {
	return fmt.Sprintf("event %d: %v", r.Index, &event.FieldError{Field: r.Field, Reason: r.Reason})
}

// Err joins the rejections, for a caller that expects none.
func (r Result) Err() error {
	errs := make([]error, len(r.Rejected))
	for i, rejection := range r.Rejected {
		errs[i] = rejection
	}
	return errors.Join(errs...)
}

// Publish sends any number of events, in as many requests as they need, and waits while the
// server is overloaded. A refused event is not an error: it is in the result, and the others are
// kept. After an error it is safe to send them all again. To outlast an outage, use a Publisher.
func (h *Household) Publish(ctx context.Context, events ...event.Event) (Result, error) {
	return h.publish(ctx, len(events), func(i int) ([]byte, error) { return events[i].MarshalJSON() })
}

// PublishJSON is Publish for events that are already encoded.
func (h *Household) PublishJSON(ctx context.Context, events [][]byte) (Result, error) {
	return h.publish(ctx, len(events), func(i int) ([]byte, error) {
		// One that is not JSON would spoil the whole array, so Parse says what is wrong with it.
		if !json.Valid(events[i]) {
			_, err := event.Parse(events[i])
			return nil, err
		}
		return events[i], nil
	})
}

// batch is encoded events, with the index that each has for the caller.
type batch struct {
	events  [][]byte
	indexes []int
}

func (h *Household) publish(ctx context.Context, n int, encode func(int) ([]byte, error)) (result Result, err error) {
	if err := h.checkName(); err != nil {
		return result, err
	}
	for i := 0; i < n && err == nil; {
		var b batch
		for size := 0; i < n && len(b.events) < batchEvents && size < batchBytes; i++ {
			raw, err := encode(i)
			if bad, ok := errors.AsType[*event.FieldError](err); ok {
				result.Rejected = append(result.Rejected, Rejection{i, bad.Field, bad.Reason})
				continue
			}
			b.events = append(b.events, raw)
			b.indexes = append(b.indexes, i)
			size += len(raw)
		}
		if len(b.events) > 0 {
			err = h.deliver(ctx, b, &result)
		}
	}
	slices.SortStableFunc(result.Rejected, func(a, b Rejection) int { return a.Index - b.Index })
	return result, err
}

// deliver sends one batch, and adds its outcome to total.
func (h *Household) deliver(ctx context.Context, b batch, total *Result) error {
	result, err := h.post(ctx, b.events)
	problem, half := asProblem(err), len(b.events)/2
	switch {
	case err == nil:
	case problem.Status == http.StatusUnprocessableEntity && len(problem.Rejected) > 0:
		result.Rejected = problem.Rejected
	case problem.Status == http.StatusRequestEntityTooLarge && half == 0:
		result.Rejected = []Rejection{{Reason: problem.Error()}}
	case problem.Status == http.StatusRequestEntityTooLarge:
		// A proxy may allow less than Weft does.
		if err := h.deliver(ctx, batch{b.events[:half], b.indexes[:half]}, total); err != nil {
			return err
		}
		return h.deliver(ctx, batch{b.events[half:], b.indexes[half:]}, total)
	default:
		return err
	}

	// A captive portal also says 200, and must not be taken for an acknowledgement.
	if result.Accepted+len(result.Rejected) != len(b.events) {
		return fmt.Errorf("the reply accounts for %d of %d events: is %s a Weft server?",
			result.Accepted+len(result.Rejected), len(b.events), h.client.url)
	}
	for _, r := range result.Rejected {
		if r.Index < 0 || r.Index >= len(b.indexes) {
			return fmt.Errorf("the reply rejects event %d of %d", r.Index, len(b.indexes))
		}
		r.Index = b.indexes[r.Index]
		total.Rejected = append(total.Rejected, r)
	}
	total.Accepted += result.Accepted
	total.Position = max(total.Position, result.Position)
	return nil
}

func (h *Household) post(ctx context.Context, events [][]byte) (result Result, err error) {
	body := slices.Concat([]byte("["), bytes.Join(events, []byte(",")), []byte("]"))
	overloaded := func(err error) bool { return asProblem(err).Status == http.StatusTooManyRequests }
	err = retry(ctx, maxPushback, overloaded, func() error {
		return h.client.send(ctx, http.MethodPost, h.path("events"), nil, "application/cloudevents-batch+json", body, &result)
	})
	return result, err
}

// retry calls try, with growing and jittered delays, for as long as again approves its error.
// A patience of zero lasts until ctx ends.
func retry(ctx context.Context, patience time.Duration, again func(error) bool, try func() error) error {
	delays := backoff.NewExponentialBackOff(backoff.WithInitialInterval(100*time.Millisecond),
		backoff.WithMaxInterval(maxRetryDelay), backoff.WithMaxElapsedTime(patience))
	for {
		err := try()
		if err == nil || ctx.Err() != nil || !again(err) {
			return err
		}
		delay := delays.NextBackOff()
		if delay == backoff.Stop {
			return err
		}
		select {
		case <-time.After(max(delay, min(asProblem(err).RetryAfter, maxRetryDelay))):
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		}
	}
}
