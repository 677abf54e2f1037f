package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/feed"
)

const (
	streamName    = "WEFT_WEBHOOKS"
	subjectPrefix = "weft.webhooks."
	// registryLabel names the format of the stream's messages. Another format needs another label.
	registryLabel = "webhooks 1"
)

// registration is a webhook as it is stored.
type registration struct {
	// ID is random, so that a webhook inherits nothing from an earlier one of its name.
	ID        string      `json:"id"`
	Household string      `json:"household"`
	Name      string      `json:"name"`
	URL       string      `json:"url"`
	Key       []byte      `json:"key"`
	Topics    []string    `json:"topics"`
	Viewer    string      `json:"viewer,omitempty"`
	Start     feed.Cursor `json:"start"`
	Created   time.Time   `json:"created"`
	// Retries counts the owner's requests to try again, which is how they reach the process that delivers.
	Retries int `json:"retries,omitempty"`
}

func (w registration) same(other registration) bool { return other.ID == w.ID }

func (w registration) subscription() feed.Subscription {
	return feed.Subscription{Household: w.Household, Viewer: w.Viewer, Topics: w.Topics}
}

// hash stands for some texts. Without the webhook's key, it says nothing of them.
func (w registration) hash(texts ...string) string {
	mac := hmac.New(sha256.New, w.Key)
	_, _ = fmt.Fprintf(mac, "%q", texts) // A hash takes all.
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// registry holds the registrations, which all processes share through the log's NATS account.
//
// Each message of its stream is all of one household's, sealed. The latest counts, and earlier ones
// are overwritten on disk, so damage can lose a webhook but never bring back one that was removed.
type registry struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	log    *eventlog.Log
	logger *slog.Logger
	// changed gets a value whenever this process learns of a change.
	changed chan struct{}

	syncing    sync.Mutex // Guards stream, seen and superseded.
	seen       uint64
	superseded []uint64

	mu         sync.RWMutex
	households map[string]registered
}

type registered struct {
	seq      uint64
	webhooks []registration
}

func openRegistry(ctx context.Context, cfg Config) (*registry, error) {
	stream, err := cfg.JS.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = cfg.JS.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{subjectPrefix + "*"}, Replicas: cfg.Replicas, DenyPurge: true,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("open the webhooks: %w", err)
	}
	r := &registry{
		js: cfg.JS, stream: stream, log: cfg.Log, logger: cfg.Logger,
		changed: make(chan struct{}, 1), households: map[string]registered{},
	}
	return r, r.sync(ctx)
}

// sync learns of the changes that any process has made, and erases what they replaced.
func (r *registry) sync(ctx context.Context) error {
	r.syncing.Lock()
	defer r.syncing.Unlock()
	for {
		m, err := r.stream.GetMsg(ctx, r.seen+1, jetstream.WithGetMsgSubject(subjectPrefix+"*"))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return r.eraseLocked(ctx)
		}
		if err != nil {
			return fmt.Errorf("read the webhooks: %w", err)
		}
		r.applyLocked(m)
	}
}

func (r *registry) applyLocked(m *jetstream.RawStreamMsg) {
	household := strings.TrimPrefix(m.Subject, subjectPrefix)
	latest := registered{seq: m.Sequence}
	plain, err := r.log.Sealer(household).Open(registryLabel, m.Data)
	if err == nil {
		err = json.Unmarshal(plain, &latest.webhooks)
	}
	if err != nil {
		r.logger.Warn("a household's webhooks are damaged, or another log's; add them again", "household", household, "error", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if old, ok := r.households[household]; ok {
		r.superseded = append(r.superseded, old.seq)
	}
	r.households[household] = latest
	r.seen = m.Sequence
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *registry) eraseLocked(ctx context.Context) error {
	for len(r.superseded) > 0 {
		seq := r.superseded[0]
		if err := r.stream.SecureDeleteMsg(ctx, seq); err != nil {
			// Another process may have been first.
			if _, missing := r.stream.GetMsg(ctx, seq); !errors.Is(missing, jetstream.ErrMsgNotFound) {
				return fmt.Errorf("erase message %d of %s: %w", seq, streamName, err)
			}
		}
		r.superseded = r.superseded[1:]
	}
	return nil
}

// change stores what edit makes of a household's webhooks. If another change comes first, it calls edit again.
func (r *registry) change(ctx context.Context, household string, edit func([]registration) ([]registration, error)) error {
	for {
		if err := r.sync(ctx); err != nil {
			return err
		}
		latest := r.latest(household)
		edited, err := edit(slices.Clone(latest.webhooks))
		if err != nil || len(edited)+len(latest.webhooks) == 0 {
			return err
		}
		plain, err := json.Marshal(edited)
		if err != nil {
			return err
		}
		sealed := r.log.Sealer(household).Seal(registryLabel, plain)
		_, err = r.js.Publish(ctx, subjectPrefix+household, sealed, jetstream.WithExpectLastSequencePerSubject(latest.seq))
		if err == nil {
			return r.sync(ctx)
		}
		if r.sync(ctx) != nil || r.latest(household).seq == latest.seq {
			return fmt.Errorf("store the webhooks: %w", err)
		}
	}
}

func (r *registry) latest(household string) registered {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.households[household]
}

// of lists a household's webhooks as they are now.
func (r *registry) of(ctx context.Context, household string) ([]registration, error) {
	err := r.sync(ctx)
	return r.latest(household).webhooks, err
}

// has reports whether a webhook is still registered, as far as this process knows.
func (r *registry) has(w registration) bool {
	return slices.ContainsFunc(r.latest(w.Household).webhooks, w.same)
}

// all gives every household's webhooks by id, as far as this process knows.
func (r *registry) all() map[string]registration {
	r.mu.RLock()
	defer r.mu.RUnlock()
	all := map[string]registration{}
	for _, household := range r.households {
		for _, w := range household.webhooks {
			all[w.ID] = w
		}
	}
	return all
}
