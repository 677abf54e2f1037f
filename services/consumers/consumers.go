// Package consumers keeps a durable JetStream consumer for each assistant's token.
//
// A consumer's stream is in RAM, since a purge would leave its bytes on a disk. What lasts is a cursor, which
// follows the acknowledgements. After a restart or a forget, the stream is emptied and filled again from there.
// It is filled only once a client has asked for it, so a token that never does costs an empty stream.
package consumers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/feed"
)

// Name is the service's name among the leases, and the first word of its cursors' keys.
const Name = "consumers"

// Config is what the service works with.
type Config struct {
	// Clients is a connection to the clients' account.
	Clients  *nats.Conn
	Replicas int
	Tokens   *access.Tokens
	Log      *eventlog.Log
	Cursors  cursors.Store
	// Feed may be nil in a process that only erases.
	Feed   *feed.Feed
	Logger *slog.Logger
}

// Service is safe for concurrent use. Any process may create, remove and erase consumers, but only one may Run.
type Service struct {
	cfg Config
	streams
	enabled bool
}

// New makes the service. If the account has no JetStream, it says so, and the service does nothing.
func New(ctx context.Context, cfg Config) (*Service, error) {
	js, err := jetstream.New(cfg.Clients)
	if err != nil {
		return nil, err
	}
	s := &Service{cfg: cfg, streams: streams{js, cfg.Replicas}}
	_, err = js.AccountInfo(ctx)
	if errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		cfg.Logger.Warn("assistants have no durable consumers, because the NATS account WEFT has no JetStream; " +
			"enable it as deploy/nats/accounts.conf does, and start Weft again")
		return s, nil
	}
	if err != nil {
		return nil, fmt.Errorf("ask about JetStream in the clients' account: %w", err)
	}
	s.enabled = true
	return s, nil
}

// Enabled reports whether assistants have consumers.
func (s *Service) Enabled() bool { return s.enabled }

func subscriptionOf(p *access.Principal) feed.Subscription {
	return feed.Subscription{Household: p.Household, Viewer: p.Person}
}

func cursorKey(p *access.Principal) string { return fmt.Sprintf("%s.%s.%d", Name, p.Name, p.Serial) }

// Create makes a new token's consumer, which will have all that happens from now on. Its secret must not be given
// out before that, since an earlier token of the same name may have left its messages.
func (s *Service) Create(ctx context.Context, p *access.Principal) error {
	if p.Role != access.Assistant {
		return nil
	}
	// Even without JetStream, so that it misses nothing if that comes later.
	cursor, err := s.cfg.Feed.Head(ctx, subscriptionOf(p))
	if err == nil {
		err = s.cfg.Cursors.Put(ctx, cursorKey(p), []byte(cursor))
	}
	if err == nil && s.enabled {
		_, _, err = s.declare(ctx, p)
	}
	return err
}

// Erase drops what a household's streams hold from before its last forget. Whoever fills a stream learns of that
// forget from the log, and so does not take the gap for acknowledgements.
func (s *Service) Erase(ctx context.Context, household string) error {
	if !s.enabled {
		return nil
	}
	last, err := s.cfg.Log.LastForget(ctx, household)
	if err != nil {
		return err
	}
	tokens, err := s.cfg.Tokens.List(ctx)
	for _, token := range tokens {
		if token.Role == access.Assistant && token.Household == household {
			err = errors.Join(err, s.purgeBefore(ctx, token.Stream(), last))
		}
	}
	return err
}

// purgeBefore goes by the first message, since a stream is emptied before it is filled under a later forget.
func (s *Service) purgeBefore(ctx context.Context, name string, forget event.Position) error {
	stream, err := s.js.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	end := stream.CachedInfo().State.LastSeq + 1
	first, err := stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(">"))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	if err != nil || first.Header.Get(forgetHeader) >= forget.String() {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSequence(end))
}
