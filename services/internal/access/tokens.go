package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/services/internal/engine/broker"
)

const (
	streamName    = "WEFT_TOKENS"
	subjectPrefix = "weft.tokens."
	// syncInterval is how soon one process learns of a token that another created or revoked.
	syncInterval = time.Second
)

var (
	// ErrExists means that a token which is not revoked has the name.
	ErrExists = errors.New("a token of that name exists")
	// ErrNotFound means that no valid token has the name.
	ErrNotFound = errors.New("no valid token has that name")
)

// stored is one message of the token stream. The latest of each name counts. Secrets are random
// and long, so a fast hash is enough.
type stored struct {
	Token
	Hash []byte `json:"sha256"`
}

type entry struct {
	stored
	seq       uint64
	principal *Principal
}

// Tokens is the register of tokens, which all processes share through the log's NATS account.
type Tokens struct {
	store  Store
	stream jetstream.Stream
	logger *slog.Logger
	loaded atomic.Bool

	syncing sync.Mutex // Guards stream, seen and lost.
	seen    uint64
	lost    uint64 // The last message that damage has taken.

	mu     sync.RWMutex
	byName map[string]*entry
	byHash map[[sha256.Size]byte]*Principal
}

// New makes a register that knows only the owner's token, so that the broker can be started with it.
func New(owner string, logger *slog.Logger) *Tokens {
	t := &Tokens{logger: logger, byName: map[string]*entry{}, byHash: map[[sha256.Size]byte]*Principal{}}
	if owner != "" {
		t.byHash[sha256.Sum256([]byte(owner))] = newPrincipal(Token{Name: rootName, Role: Owner})
	}
	return t
}

// Store says where tokens are kept.
type Store struct {
	JS       jetstream.JetStream
	Replicas int
	// Shared says that other processes create and revoke tokens too. Then call Run.
	Shared bool
	// HeadFile, if set, keeps the last sequence outside NATS, so that a lost end is noticed.
	HeadFile string
	// Disconnect, if set, ends the NATS connections of a token that is revoked.
	Disconnect func(name string) error
}

// Load reads the stored tokens.
func (t *Tokens) Load(ctx context.Context, store Store) error {
	js, replicas := store.JS, store.Replicas
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{subjectPrefix + "*"}, Replicas: replicas, DenyDelete: true, DenyPurge: true,
		})
	}
	if err != nil {
		return fmt.Errorf("open the tokens: %w", err)
	}
	t.store, t.stream = store, stream
	err = t.sync(ctx)
	if err == nil {
		err = t.revokeDoubtful(ctx)
	}
	t.loaded.Store(err == nil)
	return err
}

// Run follows other processes' changes until ctx ends.
func (t *Tokens) Run(ctx context.Context) {
	tick := time.NewTicker(syncInterval)
	defer tick.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		// A cluster drops requests while it elects a leader, and a revocation must not wait long.
		asking, cancel := context.WithTimeout(ctx, 5*syncInterval)
		err := t.sync(asking)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			t.logger.Warn("cannot learn of new or revoked tokens", "error", err)
		}
		failing = err != nil
	}
}

func (t *Tokens) sync(ctx context.Context) error {
	t.syncing.Lock()
	defer t.syncing.Unlock()
	info, err := t.stream.Info(ctx)
	if err != nil {
		return fmt.Errorf("read the tokens: %w", err)
	}
	for ; t.seen < info.State.LastSeq; t.seen++ {
		e := &entry{seq: t.seen + 1}
		m, err := t.stream.GetMsg(ctx, e.seq)
		if errors.Is(err, jetstream.ErrMsgNotFound) && !t.loaded.Load() {
			t.lost = e.seq
			continue
		}
		if err == nil {
			err = json.Unmarshal(m.Data, &e.stored)
		}
		if err != nil || len(e.Hash) != sha256.Size {
			return errors.Join(fmt.Errorf("read message %d of %s", e.seq, streamName), err)
		}
		if t.apply(e) && t.loaded.Load() && t.store.Disconnect != nil {
			if err := t.store.Disconnect(e.Name); err != nil {
				return fmt.Errorf("end the connections of %s: %w", e.Name, err)
			}
		}
	}
	return nil
}

// apply reports whether the entry is a revocation.
func (t *Tokens) apply(e *entry) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.byName[e.Name]; old != nil {
		old.principal.revoke()
		delete(t.byHash, [sha256.Size]byte(old.Hash))
	}
	t.byName[e.Name], e.principal = e, newPrincipal(e.Token)
	e.principal.Serial = e.seq
	if !e.Revoked.IsZero() {
		e.principal.revoke()
		return true
	}
	t.byHash[[sha256.Size]byte(e.Hash)] = e.principal
	return false
}

// change stores what edit makes of a name's latest entry, which is the zero one for a new name.
func (t *Tokens) change(ctx context.Context, name string, edit func(latest stored) (stored, error)) error {
	if err := t.sync(ctx); err != nil {
		return err
	}
	t.mu.RLock()
	latest := *cmp.Or(t.byName[name], &entry{})
	t.mu.RUnlock()
	next, err := edit(latest.stored)
	if err != nil {
		return err
	}
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if _, err := t.store.JS.Publish(ctx, subjectPrefix+name, data, jetstream.WithExpectLastSequencePerSubject(latest.seq)); err != nil {
		return fmt.Errorf("store the token: %w", err)
	}
	if err := t.sync(ctx); err != nil || !t.loaded.Load() {
		return err
	}
	return t.saveHead()
}

func (s stored) valid() bool { return s.Name != "" && s.Revoked.IsZero() }

// Create makes a token, and returns its secret, which cannot be shown again.
func (t *Tokens) Create(ctx context.Context, token Token) (Token, string, error) {
	if err := token.validate(); err != nil {
		return Token{}, "", err
	}
	token = token.withDefaults()
	token.Created, token.Revoked = time.Now().UTC().Truncate(time.Second), time.Time{}
	secret := "weft_" + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	err := t.change(ctx, token.Name, func(latest stored) (stored, error) {
		if latest.valid() || token.Name == rootName {
			return latest, fmt.Errorf("%w: revoke it, or choose another name", ErrExists)
		}
		return stored{token, hash[:]}, nil
	})
	return token, secret, err
}

// Revoke ends a token, and the connections and requests that are using it.
func (t *Tokens) Revoke(ctx context.Context, name string) error {
	if name == rootName {
		return fmt.Errorf("%w: the server's own token is replaced by starting it with another", ErrInvalid)
	}
	return t.change(ctx, name, func(latest stored) (stored, error) {
		if !latest.valid() {
			return latest, ErrNotFound
		}
		latest.Revoked = time.Now().UTC().Truncate(time.Second)
		return latest, nil
	})
}

// List returns the stored tokens by name, revoked ones too.
func (t *Tokens) List(ctx context.Context) ([]Token, error) {
	if err := t.sync(ctx); err != nil {
		return nil, err
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	list := make([]Token, 0, len(t.byName))
	for _, e := range t.byName {
		list = append(list, e.Token)
	}
	slices.SortFunc(list, func(a, b Token) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

// Changes counts the tokens that have been made and revoked, as far as this process has heard.
func (t *Tokens) Changes() uint64 {
	t.syncing.Lock()
	defer t.syncing.Unlock()
	return t.seen
}

// Named returns the valid token of a name, or nil. Like Assistants, it goes by what this process has heard.
func (t *Tokens) Named(name string) *Principal {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if e := t.byName[name]; e != nil && e.valid() {
		return e.principal
	}
	return nil
}

// Assistants returns the valid tokens of that role, in no order.
func (t *Tokens) Assistants() (all []*Principal) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, e := range t.byName {
		if e.valid() && e.Role == Assistant {
			all = append(all, e.principal)
		}
	}
	return all
}

// Authenticate returns who holds a secret, or nil.
func (t *Tokens) Authenticate(secret string) *Principal {
	hash := sha256.Sum256([]byte(secret))
	t.mu.RLock()
	defer t.mu.RUnlock()
	// Until all is read, a stored token may yet turn out to be revoked.
	if p := t.byHash[hash]; p != nil && (t.loaded.Load() || p.Name == rootName) {
		return p
	}
	return nil
}

// NATS is a broker.Authenticator.
func (t *Tokens) NATS(secret string) (broker.Grant, bool) {
	if p := t.Authenticate(secret); p != nil {
		return p.Grant()
	}
	return broker.Grant{}, false
}

// SQL admits a user of the embedded SQL front, who may go by the token's name or as "owner".
func (t *Tokens) SQL(user, secret string) bool {
	p := t.Authenticate(secret)
	return p != nil && (user == p.Name || user == rootName) && p.May(Query, "") == nil && p.Admit() == nil
}

// Gateway says who publishes on weft.ingest.HOUSEHOLD.NAME. NATS does not tell a responder who
// published, but it lets only that token and owners use the subject.
func (t *Tokens) Gateway(household, name string) (Sender, error) {
	t.mu.RLock()
	e := t.byName[name]
	t.mu.RUnlock()
	if e == nil && t.store.Shared {
		// It is an owner's label, or a token that this process has yet to hear of.
		if err := t.sync(context.Background()); err != nil {
			return Sender{}, err
		}
		t.mu.RLock()
		e = t.byName[name]
		t.mu.RUnlock()
	}
	if e == nil || !e.scoped() {
		return Sender{Name: name}, nil
	}
	return e.principal.Sender(), e.principal.May(Publish, household)
}
