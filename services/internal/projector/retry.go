package projector

import (
	"context"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// Retry repeats an operation until it succeeds or ctx ends. Giving up would lose nothing, since
// the log has everything, but it would gain nothing either.
func Retry(ctx context.Context, logger *slog.Logger, what string, operation func() error) error {
	policy := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(100*time.Millisecond),
		backoff.WithMaxInterval(3*time.Second),
		backoff.WithMaxElapsedTime(0),
	)
	var warned time.Time
	return backoff.RetryNotify(operation, backoff.WithContext(policy, ctx), func(err error, _ time.Duration) {
		retries.Inc()
		if time.Since(warned) > 30*time.Second {
			logger.Warn("cannot "+what+"; trying again", "error", err)
			warned = time.Now()
		}
	})
}

// Until polls a condition that is nearly always true at once.
func Until(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}
