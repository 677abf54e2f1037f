package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/problem"
)

const (
	// maxRefusals is how often a message is refused before it is deferred, which takes about 15 seconds.
	maxRefusals = 5
	// The pauses between attempts double. The longest is short, since an alert may be waiting.
	firstRetry, longestRetry           = time.Second, time.Minute
	firstRedelivery, longestRedelivery = 15 * time.Second, 5 * time.Minute
	// saveEvery bounds what is repeated after a crash, and saveWithin the wait for one save.
	saveEvery, saveWithin = time.Second, 5 * time.Second
)

var (
	errDisabled = errors.New("the receiver wants no more")
	errRemoved  = errors.New("the webhook has been removed")
)

func newBackOff(first, longest time.Duration) backoff.BackOff {
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(first), backoff.WithMaxInterval(longest), backoff.WithMultiplier(2),
		backoff.WithRandomizationFactor(0.2), backoff.WithMaxElapsedTime(0))
}

// delivery sends one webhook its messages, one at a time.
type delivery struct {
	registration
	feed       Feed
	sender     sender
	cursors    cursors.Store
	registered func(registration) bool
	logger     *slog.Logger

	progress
	// unlisted says that Cursor is from before the first scene, episode or fact.
	unlisted     bool
	saved        []byte
	shown        string // The state under which the metric counts it.
	redeliveries backoff.BackOff
	// redeliverAt is the next turn of the deferred messages.
	redeliverAt time.Time
	round       round
}

// run delivers until ctx ends or the webhook is disabled. It goes on from the saved progress.
func (d *delivery) run(ctx context.Context) (err error) {
	d.progress, err = loadProgress(ctx, d.cursors, d.registration)
	if err != nil {
		return err
	}
	d.unlisted = d.Cursor == feed.Start
	d.redeliveries = newBackOff(firstRedelivery, longestRedelivery)
	d.round = round{tried: map[string]bool{}}
	d.save(ctx)
	for !d.Disabled && err == nil {
		err = d.follow(ctx)
		if err == nil {
			err = d.redeliver(ctx)
			d.scheduleRedelivery()
		}
		// All that the feed can refuse is a damaged cursor.
		if problem.AsRefusal(err) != nil {
			d.Cursor, d.Deferred = feed.Lost, deferred{}
		}
		d.save(ctx)
	}
	if d.Disabled {
		return nil
	}
	return err
}

// follow delivers the feed, and returns nil when it is the deferred messages' turn.
func (d *delivery) follow(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	// The feed's calls are handed to this goroutine, which can then also save while the feed is idle.
	calls, results, ended := make(chan func() error), make(chan error), make(chan struct{})
	handOver := func(call func() error) error {
		select {
		case calls <- call:
			return <-results
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// A catch-up that was interrupted again and again might never end.
	caughtUp := false
	subscriber := feed.Subscriber{
		Deliver: func(ctx context.Context, m feed.Message) error {
			return handOver(func() error {
				caughtUp = caughtUp || m.Type == feed.TypeCurrent
				return d.deliver(ctx, m)
			})
		},
		Advance: func(_ context.Context, cursor feed.Cursor) error {
			return handOver(func() error { d.Cursor = cursor; return nil })
		},
	}
	var err error
	go func(after feed.Cursor) {
		defer close(ended)
		err = d.feed.Follow(ctx, d.subscription(), after, subscriber)
	}(d.Cursor)
	defer func() { stop(); <-ended }()

	for tick := time.Tick(saveEvery); ; {
		select {
		case call := <-calls:
			results <- call()
		case <-ended:
			return err
		case now := <-tick:
			if caughtUp && d.Deferred.any() && !now.Before(d.redeliverAt) && !now.Before(d.NotBefore) {
				return nil
			}
			// The message that was failing has not come again, so it was forgotten or is out of date.
			if caughtUp && d.Failure != nil && now.After(d.Failure.NextTry.Add(attemptTimeout)) {
				d.clearFailure()
			}
			d.save(ctx)
		}
	}
}

// deliver returns nil once a message is accepted or deferred.
func (d *delivery) deliver(ctx context.Context, m feed.Message) error {
	// A crash may come between the receiver's reply and the saving of the next cursor.
	if isAlert(m.Type) {
		d.Cursor = d.Cursor.Doubting(m.Doubt())
		d.save(ctx)
	}
	if m.Type != feed.TypeCurrent {
		if err := d.retry(ctx, m); err != nil {
			return err
		}
	}
	d.Cursor = m.Cursor
	if !isAlert(m.Type) && !isState(m.Type) {
		d.unlisted = m.Type == feed.TypeReset
	}
	// Only the cursor knows which alerts the receiver holds, and so must be told the end of.
	if isAlert(m.Type) || m.Type == feed.TypeReset {
		d.save(ctx)
	}
	return nil
}

func (d *delivery) retry(ctx context.Context, m feed.Message) error {
	refusalsLeft := maxRefusals
	// A receiver that refuses a whole type would otherwise fall further behind with each.
	if !isAlert(m.Type) && d.Deferred.hasType(m.Type) {
		refusalsLeft = 1
	}
	for pauses := newBackOff(firstRetry, longestRetry); ; {
		outcome, err := d.attempt(ctx, m)
		if err != nil || outcome == accepted {
			return err
		}
		if outcome == refused {
			refusalsLeft--
		}
		if refusalsLeft == 0 {
			d.giveWay(m)
			return nil
		}
		wait := max(pauses.NextBackOff(), time.Until(d.NotBefore))
		d.Failure.NextTry = time.Now().Add(wait).UTC()
		d.save(ctx)
		if !pause.For(ctx, wait) {
			return context.Cause(ctx)
		}
	}
}

func (d *delivery) giveWay(m feed.Message) {
	first := !d.Deferred.any()
	d.deferMessage(m, d.Cursor)
	deferrals.Inc()
	if first || isAlert(m.Type) {
		d.logger.Warn("a webhook keeps refusing a message, so later ones go first", "type", m.Type, "error", d.Failure.Error)
		d.redeliveries.Reset()
		d.scheduleRedelivery()
	}
	d.Failure.NextTry = d.redeliverAt
}

func (d *delivery) scheduleRedelivery() {
	d.clearFailure()
	wait := max(d.redeliveries.NextBackOff(), time.Until(d.NotBefore))
	d.redeliverAt = time.Now().Add(wait).UTC()
	if d.Failure != nil && !d.Disabled {
		d.Failure.NextTry = d.redeliverAt
	}
}

// attempt sends a message once, and records how it went. An error means that it must not be sent again.
func (d *delivery) attempt(ctx context.Context, m feed.Message) (outcome, error) {
	if wait := time.Until(d.NotBefore); wait > 0 && !pause.For(ctx, wait) {
		return "", context.Cause(ctx)
	}
	if err := d.stillDue(ctx); err != nil {
		return "", err
	}
	a := d.sender.send(ctx, d.registration, "msg_"+d.hash(d.Reset, m.ID), m.JSON, func() error { return d.stillDue(ctx) })
	if a.outcome != accepted {
		// Then the failure may be Weft's own.
		if err := d.stillDue(ctx); err != nil {
			return "", err
		}
	}
	attempts.WithLabelValues(string(a.outcome)).Inc()
	if a.outcome == accepted {
		d.recordSuccess(m)
		return accepted, nil
	}
	d.recordFailure(a)
	if d.Disabled {
		return gone, errDisabled
	}
	return a.outcome, nil
}

// stillDue fails if the webhook has been removed, or its household has forgotten something since the message was read.
// The feed ends ctx on a forget. Asking it first covers one that another process has only just begun.
func (d *delivery) stillDue(ctx context.Context) error {
	if !d.registered(d.registration) {
		return errRemoved
	}
	if err := d.feed.Erase(ctx, d.Household); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func (d *delivery) recordSuccess(m feed.Message) {
	d.Delivered++
	d.LastDelivered = time.Now().UTC()
	if m.Type == feed.TypeReset {
		d.Cursor, d.Reset = m.Cursor, m.ID
		d.Deferred.reset()
		d.unlisted = true
	}
	if d.Deferred.any() && !d.Deferred.outlasts(d.keyOf(m), m) {
		d.Deferred.remove(d.keyOf(m))
	}
	d.clearFailure()
	if d.Failure != nil {
		d.Failure.NextTry = d.redeliverAt
	}
}

// clearFailure does nothing while messages are deferred.
func (d *delivery) clearFailure() {
	if d.Failure == nil || d.Deferred.any() || d.Disabled {
		return
	}
	d.logger.Info("a webhook is no longer failing", "attempts", d.Failure.Attempts)
	d.Failure = nil
	d.Deferred = deferred{}
	d.round = round{tried: map[string]bool{}}
}

func (d *delivery) recordFailure(a attempt) {
	now := time.Now().UTC()
	if d.Failure == nil {
		d.logger.Warn("a webhook is failing", "error", a.reason)
		d.Failure = &client.WebhookFailure{Since: now}
	}
	d.Failure.Error = a.reason
	d.Failure.Attempts++
	d.NotBefore = now.Add(a.retryAfter)
	if a.outcome == gone {
		d.logger.Warn("a webhook is disabled, as its receiver asks; weft webhook retry enables it")
		d.Disabled = true
		d.Failure.NextTry = time.Time{}
	}
}

// save stores the progress if it has changed, even as ctx ends. After a failure the next save makes up for it.
func (d *delivery) save(ctx context.Context) {
	d.show(d.state())
	p := d.progress
	// From such a cursor the feed leaves out removals, but by the time of a crash the receiver may have had something.
	if d.unlisted {
		p.Cursor = feed.Lost
	}
	value, _ := json.Marshal(p) // Its times are recent, and its only raw JSON is from the feed.
	if bytes.Equal(value, d.saved) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveWithin)
	defer cancel()
	err := d.cursors.Put(ctx, progressKey(d.ID), value)
	if err != nil {
		if d.saved != nil {
			d.logger.Warn("cannot save a webhook's cursor, so a restart may repeat messages", "error", err)
		}
		value = nil
	}
	d.saved = value
}

// show counts the webhook under a state in the metric or, given "", under none.
func (d *delivery) show(state string) {
	if d.shown != "" {
		webhooks.WithLabelValues(d.shown).Dec()
	}
	if state != "" {
		webhooks.WithLabelValues(state).Inc()
	}
	d.shown = state
}
