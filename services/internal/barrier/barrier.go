// Package barrier keeps a reader from taking half a rebuilt store for the whole. Readers act on what they do not find:
// the geocoder asks again, a forget spares events, and feedback on a private memory would be shared.
package barrier

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/problem"
)

const (
	// within is how long background work waits for one household, before it goes on to the others.
	within = 2 * time.Second
	poll   = 10 * time.Millisecond
)

// ErrBehind means that the household is better left to the next pass.
var ErrBehind = errors.New("the household is still being derived")

// ErrRebuilding refuses a request that a replay overlaps.
var ErrRebuilding = problem.Refuse(http.StatusServiceUnavailable, "memory is being rebuilt from the log; weft status shows how far it has come")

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

// Check fails if a replay has begun since Pass returned a count.
func Check(p Pipeline, household string, replays uint64) error {
	if p.Replays(household) != replays {
		return ErrRebuilding
	}
	return nil
}

// Read is for background work. It calls read once the stores have caught up. If that takes long, or a replay begins
// before read has ended, it returns ErrBehind, and whatever was read must be dropped.
func Read(ctx context.Context, p Pipeline, household string, read func() error) error {
	waiting, cancel := context.WithTimeoutCause(ctx, within, ErrBehind)
	defer cancel()
	replays, err := Pass(waiting, p, household)
	if err != nil {
		return cmp.Or(context.Cause(waiting), err)
	}
	err = read()
	if Check(p, household, replays) != nil {
		return ErrBehind
	}
	return err
}
