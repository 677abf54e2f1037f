// Package barrier lets background work read a household's stores only while they are whole. Such work acts on what it
// does not find, such as an answer that is missing, so half a store would make it ask and append again.
package barrier

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// within is how long background work waits for one household, before it goes on to the others.
	within = 2 * time.Second
	poll   = 10 * time.Millisecond
)

// ErrBehind means that the household is better left to the next pass.
var ErrBehind = errors.New("the household is still being derived")

// Pipeline waits for the stores to catch up with the log.
type Pipeline interface {
	// Sync returns once all that the household has sent can be read.
	Sync(ctx context.Context, household string) error
	// Replays goes up by one before a replay empties or rewrites the household's stores, and again afterwards.
	Replays(household string) uint64
}

// Pass is Sync, once no replay is emptying the stores. They are whole for as long as Replays stays at what it returns.
func Pass(ctx context.Context, p Pipeline, household string) (replays uint64, err error) {
	for {
		replays = p.Replays(household)
		if replays%2 == 0 {
			return replays, p.Sync(ctx, household)
		}
		if !pause.For(ctx, poll) {
			return replays, ctx.Err()
		}
	}
}

// Read calls read once the stores have caught up. If that takes long, or a replay begins before read has
// ended, it returns ErrBehind, and whatever was read must be dropped.
func Read(ctx context.Context, p Pipeline, household string, read func() error) error {
	waiting, cancel := context.WithTimeoutCause(ctx, within, ErrBehind)
	defer cancel()
	replays, err := Pass(waiting, p, household)
	if err != nil {
		return cmp.Or(context.Cause(waiting), err)
	}
	err = read()
	if p.Replays(household) != replays {
		return ErrBehind
	}
	return err
}
