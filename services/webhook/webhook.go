// Package webhook posts a household's feed to the URLs that its owner registers, signed as
// Standard Webhooks specifies. docs/webhooks.md describes what a receiver sees.
//
// There is no queue. A webhook is a sealed registration and a cursor, and the only message that
// it holds is the one being sent. So a forget has nothing here to erase, and only to interrupt.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/problem"
)

const (
	// Name is the service's name in leases and cursors.
	Name = "webhooks"
	// TypeTest is the type of the message that an owner sends by hand.
	TypeTest = "webhook.test"

	maxPerHousehold = 16
	keyBytes        = 32
)

// Feed is what webhooks need of a feed.Feed.
type Feed interface {
	Follow(ctx context.Context, s feed.Subscription, after feed.Cursor, to feed.Subscriber) error
	Head(ctx context.Context, s feed.Subscription) (feed.Cursor, error)
	Erase(ctx context.Context, household string) error
}

// Config is what the service works with.
type Config struct {
	Settings
	// JS is JetStream in the log's account.
	JS       jetstream.JetStream
	Replicas int
	Log      *eventlog.Log
	Feed     Feed
	Cursors  cursors.Store
	Logger   *slog.Logger
}

// Service manages webhooks in any process, and delivers to them in the one that calls Run.
type Service struct {
	cfg      Config
	guard    guard
	sender   sender
	registry *registry
}

// Open reads the registrations.
func Open(ctx context.Context, cfg Config) (*Service, error) {
	guard, err := cfg.guard()
	if err != nil {
		return nil, err
	}
	registry, err := openRegistry(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &Service{cfg: cfg, guard: guard, sender: newSender(guard), registry: registry}, nil
}

// Add registers a webhook, and returns its secret, which cannot be shown again.
func (s *Service) Add(ctx context.Context, household string, request client.WebhookRequest) (client.NewWebhook, error) {
	w, err := s.newRegistration(ctx, household, request)
	if err != nil {
		return client.NewWebhook{}, err
	}
	err = s.registry.change(ctx, household, func(others []registration) ([]registration, error) {
		switch {
		case slices.ContainsFunc(others, w.same):
			return others, nil // An earlier write was stored, though its acknowledgement was lost.
		case slices.ContainsFunc(others, named(w.Name)):
			return nil, problem.Conflict("a webhook of that name exists: remove it, or choose another name")
		case len(others) >= maxPerHousehold:
			return nil, problem.Conflict("a household has up to %d webhooks: remove one first", maxPerHousehold)
		}
		return append(others, w), nil
	})
	return client.NewWebhook{Webhook: describe(w, progress{}), Secret: "whsec_" + base64.StdEncoding.EncodeToString(w.Key)}, err
}

func (s *Service) newRegistration(ctx context.Context, household string, request client.WebhookRequest) (w registration, err error) {
	w = registration{
		ID: strings.ToLower(rand.Text()), Household: household, Name: request.Name, URL: request.URL, Key: make([]byte, keyBytes),
		Topics: request.Topics, Viewer: request.Viewer, Start: feed.Start, Created: time.Now().UTC().Truncate(time.Second),
	}
	_, _ = rand.Read(w.Key) // It never fails.
	if !event.ValidHandle(w.Name) {
		return w, problem.Invalid("name: must be a handle: up to %d of a-z, 0-9, _ and -", event.MaxHandleLength)
	}
	if err := cmp.Or(s.guard.checkURL(w.URL), w.subscription().Validate()); err != nil {
		return w, err
	}
	unwanted := func(topic string) bool { return len(request.Topics) > 0 && !slices.Contains(request.Topics, topic) }
	w.Topics = slices.DeleteFunc(slices.Clone(feed.Topics), unwanted)
	if !request.FromStart {
		w.Start, err = s.cfg.Feed.Head(ctx, w.subscription())
	}
	return w, err
}

// List describes a household's webhooks, by name.
func (s *Service) List(ctx context.Context, household string) ([]client.Webhook, error) {
	registered, err := s.registry.of(ctx, household)
	if err != nil {
		return nil, err
	}
	list := []client.Webhook{}
	for _, w := range registered {
		p, err := loadProgress(ctx, s.cfg.Cursors, w)
		if err != nil {
			return nil, err
		}
		list = append(list, describe(w, p))
	}
	slices.SortFunc(list, func(a, b client.Webhook) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

func describe(w registration, p progress) client.Webhook {
	described := client.Webhook{
		Name: w.Name, Topics: w.Topics, Viewer: w.Viewer, Created: w.Created,
		State: p.state(), Delivered: p.Delivered, LastDelivered: p.LastDelivered, Failure: p.Failure,
	}
	if u, err := url.Parse(w.URL); err == nil {
		described.Origin = u.Scheme + "://" + u.Host
	}
	for _, m := range p.Deferred.Messages {
		described.Deferred = append(described.Deferred, m.DeferredMessage)
	}
	return described
}

// Remove ends a webhook, and erases its registration.
func (s *Service) Remove(ctx context.Context, household, name string) error {
	return s.registry.change(ctx, household, func(all []registration) ([]registration, error) {
		_, err := find(all, name)
		return slices.DeleteFunc(all, named(name)), err
	})
}

// Retry has a webhook tried at once, even if it is disabled or its receiver asked for a pause.
func (s *Service) Retry(ctx context.Context, household, name string) error {
	return s.registry.change(ctx, household, func(all []registration) ([]registration, error) {
		w, err := find(all, name)
		if err == nil {
			w.Retries++
		}
		return all, err
	})
}

// Test sends a message that says nothing, from this process. It leaves the webhook's state as it is.
func (s *Service) Test(ctx context.Context, household, name string) (client.WebhookTest, error) {
	all, err := s.registry.of(ctx, household)
	if err != nil {
		return client.WebhookTest{}, err
	}
	w, err := find(all, name)
	if err != nil {
		return client.WebhookTest{}, err
	}
	id := "test-" + strings.ToLower(rand.Text())
	body, err := json.Marshal(map[string]any{
		"specversion": "1.0", "id": id, "source": "weft/" + household, "type": TypeTest, "time": time.Now().UTC(),
		"datacontenttype": "application/json", "live": false, "data": map[string]string{"webhook": name},
	})
	if err != nil {
		return client.WebhookTest{}, err
	}
	a := s.sender.send(ctx, *w, "msg_"+w.hash(id), body, ctx.Err)
	return client.WebhookTest{Delivered: a.outcome == accepted, Status: a.status, Error: a.reason}, nil
}

// Viewers gives the viewer of each of a household's webhooks, by its name.
func (s *Service) Viewers(ctx context.Context, household string) (map[string]string, error) {
	all, err := s.registry.of(ctx, household)
	viewers := map[string]string{}
	for _, w := range all {
		viewers[w.Name] = w.Viewer
	}
	return viewers, err
}

// RemoveHousehold removes all of a household's webhooks.
func (s *Service) RemoveHousehold(ctx context.Context, household string) error {
	return s.registry.change(ctx, household, func([]registration) ([]registration, error) { return nil, nil })
}

func named(name string) func(registration) bool {
	return func(w registration) bool { return w.Name == name }
}

func find(all []registration, name string) (*registration, error) {
	i := slices.IndexFunc(all, named(name))
	if i < 0 {
		return nil, problem.NotFound("the household has no webhook of that name")
	}
	return &all[i], nil
}
