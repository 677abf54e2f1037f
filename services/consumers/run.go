package consumers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/services/internal/access"
)

// reviewEvery is how soon a stream is made again after NATS has lost it, or deleted after its token was revoked.
const reviewEvery = 2 * time.Second

// supervisor is one call of Run.
type supervisor struct {
	*Service
	fillers map[*access.Principal]*filler
	// declared has the tokens whose consumers have been declared, and warned those that have named a wrong inbox.
	declared, warned map[*access.Principal]bool
	// ended counts the fillers that have, and reviewed is that and the tokens' changes when the cursors were last reviewed.
	ended    atomic.Uint64
	reviewed uint64
	running  sync.WaitGroup
}

// Run fills the streams that clients ask for, and removes those of revoked tokens, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	if !s.enabled {
		return nil
	}
	// JetStream answers these requests. They are only overheard here, as signs of a client.
	requests := make(chan *nats.Msg, 4096)
	for _, subject := range []string{"$JS.API.CONSUMER.MSG.NEXT.*.*", "$JS.API.CONSUMER.INFO.*.*"} {
		subscription, err := s.cfg.Clients.ChanSubscribe(subject, requests)
		if err != nil {
			return fmt.Errorf("subscribe to %s: %w", subject, err)
		}
		defer func() { _ = subscription.Unsubscribe() }() // It fails only if the connection has closed.
	}
	v := &supervisor{
		Service: s, fillers: map[*access.Principal]*filler{}, declared: map[*access.Principal]bool{}, warned: map[*access.Principal]bool{},
	}
	defer v.running.Wait()
	review, failing := time.After(0), false
	for {
		select {
		case m := <-requests:
			v.overhear(ctx, m)
		case <-review:
			err := v.review(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				s.cfg.Logger.Warn("cannot keep the durable consumers up to date yet", "error", err)
			}
			failing = err != nil
			review = time.After(reviewEvery)
		case <-ctx.Done():
			return nil
		}
	}
}

func (v *supervisor) overhear(ctx context.Context, m *nats.Msg) {
	p := v.cfg.Tokens.Named(m.Subject[strings.LastIndexByte(m.Subject, '.')+1:])
	if p == nil || p.Role != access.Assistant {
		return
	}
	if !strings.HasPrefix(m.Reply, p.Inbox()+".") && !v.warned[p] {
		v.cfg.Logger.Warn("a client of a durable consumer awaits its replies where it cannot get them; set its inbox prefix",
			"token", p.Name, "prefix", p.Inbox())
		v.warned[p] = true
	}
	v.fill(ctx, p)
}

// fill starts a token's filler, or tells it that its client is at work.
func (v *supervisor) fill(ctx context.Context, p *access.Principal) {
	if v.fillers[p] == nil {
		f := &filler{Service: v.Service, token: p, pulled: make(chan struct{}, 1)}
		v.fillers[p] = f
		v.running.Go(func() {
			f.run(ctx)
			v.ended.Add(1)
		})
	}
	signal(v.fillers[p].pulled)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// review makes the streams and the cursors those of the valid tokens.
func (v *supervisor) review(ctx context.Context) error {
	// These come before the tokens, so that none is of a token that is too new to be known.
	lister := v.js.StreamNames(ctx)
	unused := map[string]bool{}
	for name := range lister.Name() {
		if strings.HasPrefix(name, access.StreamPrefix) {
			unused[name] = true
		}
	}
	if err := lister.Err(); err != nil {
		return err
	}
	v.dropRevoked()
	// A cursor is left over if its token was revoked, even between two reviews, or if its filler saved it once more.
	changes := v.cfg.Tokens.Changes() + v.ended.Load()
	var keys []string
	var err error
	if changes != v.reviewed {
		keys, err = v.cfg.Cursors.Keys(ctx, Name)
	}
	if err != nil {
		return err
	}
	if _, err := v.cfg.Tokens.List(ctx); err != nil {
		return err
	}

	for _, p := range v.cfg.Tokens.Assistants() {
		if !unused[p.Stream()] || !v.declared[p] {
			err = errors.Join(err, v.redeclare(ctx, p))
		}
		delete(unused, p.Stream())
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == cursorKey(p) })
	}
	for name := range unused {
		err = errors.Join(err, v.delete(ctx, name))
	}
	for _, key := range keys {
		err = errors.Join(err, v.cfg.Cursors.Delete(ctx, key))
	}
	if err == nil {
		v.reviewed = changes
	}
	return err
}

func (v *supervisor) dropRevoked() {
	isRevoked := func(p *access.Principal, _ bool) bool { return p.May(access.Enter, "") != nil }
	maps.DeleteFunc(v.declared, isRevoked)
	maps.DeleteFunc(v.warned, isRevoked)
	maps.DeleteFunc(v.fillers, func(p *access.Principal, _ *filler) bool { return isRevoked(p, true) })
}

func (v *supervisor) redeclare(ctx context.Context, p *access.Principal) error {
	_, consumer, err := v.declare(ctx, p)
	if err != nil {
		return err
	}
	v.declared[p] = true
	// A pull may be waiting from before this process had the turn.
	if consumer.CachedInfo().NumWaiting > 0 {
		v.fill(ctx, p)
	}
	return nil
}
