package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/loadtest/internal/rig"
	"github.com/weftlog/weft/loadtest/internal/workload"
	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
)

const (
	// batchEvents is small, so that a fault meets many commits.
	batchEvents = 10
	ackWithin   = 2 * time.Second
	retryPause  = 250 * time.Millisecond
)

// gateway publishes with a stock JetStream client. It repeats a publish until it is acknowledged,
// and never after, so an acknowledged event that is lost stays lost.
type gateway struct {
	js      jetstream.JetStream
	retries atomic.Int64
}

func dial(url, token string) (*gateway, error) {
	conn, err := nats.Connect(url, nats.Token(token), nats.MaxReconnects(-1), nats.ReconnectWait(retryPause),
		nats.IgnoreAuthErrorAbort(), nats.PingInterval(ackWithin), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(ackWithin))
	return &gateway{js: js}, err
}

// publish spreads the publishes over a time, and returns once all are acknowledged.
func (g *gateway) publish(ctx context.Context, publishes []workload.Publish, over time.Duration) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range publishes {
		time.Sleep(over / time.Duration(len(publishes)))
		group.Go(func() error {
			return retry(ctx, func(ctx context.Context) error {
				ctx, cancel := context.WithTimeout(ctx, ackWithin)
				defer cancel()
				_, err := g.js.Publish(ctx, "weft.ingest."+p.Household, p.Body)
				if err != nil {
					g.retries.Add(1)
				}
				return err
			})
		})
	}
	return group.Wait()
}

func retry(ctx context.Context, try func(context.Context) error) error {
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(retryPause):
		}
	}
}

// digests hashes each household as the stores have it, once they have caught up.
func digests(ctx context.Context, api *client.Client, households []workload.Household) (map[string]string, error) {
	all := map[string]string{}
	err := retry(ctx, func(ctx context.Context) error {
		if err := (&rig.Weft{Client: api}).AwaitCaughtUp(ctx); err != nil {
			return err
		}
		for _, h := range households {
			var reply client.Digest
			if err := api.Household(h.Name).Do(ctx, http.MethodGet, "digest", nil, nil, &reply); err != nil {
				return fmt.Errorf("%s: %w", h.Name, err)
			}
			all[h.Name] = reply.Digest
		}
		return nil
	})
	return all, err
}

// forget erases every seventh event of a household, and returns its digest.
func forget(ctx context.Context, api *client.Client, h workload.Household) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, recoverWithin)
	defer cancel()
	var refs []event.Ref
	for i := 0; i < len(h.Events); i += 7 {
		e, err := event.Decode(h.Events[i])
		if err != nil {
			return nil, err
		}
		refs = append(refs, e.Ref())
	}
	if err := api.Household(h.Name).Do(ctx, http.MethodPost, "forget", nil, map[string]any{"events": refs}, nil); err != nil {
		return nil, err
	}
	return digests(ctx, api, []workload.Household{h})
}
