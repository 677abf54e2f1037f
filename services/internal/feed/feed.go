package feed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

// Reader is what a feed needs of a query.Reader.
type Reader interface {
	Backlog(ctx context.Context, household, person string, after event.Position) (store.Backlog, error)
	BacklogStates(ctx context.Context, b store.Backlog, viewer, person string) ([]event.State, []event.Position, error)
	AlertsInForce(ctx context.Context, household, viewer string) (event.Alerts, error)
}

// Config is what a feed works with.
type Config struct {
	Log    *eventlog.Log
	Store  *store.Store
	Reader Reader
	// Topics is a connection to the clients' account.
	Topics *nats.Conn
	// AwaitForgets returns once nothing that a household has forgotten can be read.
	AwaitForgets func(ctx context.Context, household string) error
	// QuietFor is how long after a restart the topics call no device silent, since it may only have lacked a server.
	QuietFor time.Duration
	Logger   *slog.Logger
}

// Feed serves any number of subscribers, in any process. It is safe for concurrent use.
type Feed struct {
	cfg     Config
	started time.Time

	mu         sync.Mutex // Also guards the fields of each household.
	households map[string]*household
	// lastHeard is the time of the latest message about an alert, and heardBytes the size of all that are kept.
	lastHeard  int64
	heardBytes int
}

// household is what the feed keeps of one that has followers, or has had alerts lately.
type household struct {
	followers map[*follower]bool
	heard     []heardAlert // Oldest first.
	// lastForget is what the log said at the time checked.
	lastForget event.Position
	checked    time.Time
}

// New makes a feed, which must then be run. It listens for alerts for as long as the connection lasts.
func New(cfg Config) (*Feed, error) {
	f := &Feed{cfg: cfg, started: time.Now(), households: map[string]*household{}}
	for _, subject := range []string{"weft.alerts.>", "weft.private.*.*.alerts.*"} {
		if _, err := cfg.Topics.Subscribe(subject, f.hear); err != nil {
			return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
		}
	}
	return f, nil
}

func (f *Feed) householdLocked(name string) *household {
	if f.households[name] == nil {
		f.households[name] = &household{followers: map[*follower]bool{}}
	}
	return f.households[name]
}

// Subscriber is what Follow calls, from one goroutine. An error ends Follow, which returns it.
type Subscriber struct {
	// Deliver takes each message, and may block for as long as it likes. Its context ends when the household
	// forgets something. It must then drop the message and return an error, and Follow goes on from the message before.
	Deliver func(context.Context, Message) error
	// Advance, if set, takes a cursor that can replace the last message's, and would repeat less.
	Advance func(context.Context, Cursor) error
	// Queues says that messages rest somewhere after Deliver has returned. A forget then ends Follow with ErrForgotten,
	// so that the subscriber can drop them and follow again.
	Queues bool
}

// Follow gives a subscriber all that has changed after a cursor, and then each change as it happens, until ctx ends
// or the subscriber fails. It outlasts outages of NATS and the stores. It may repeat a message after resuming, and
// skip the intermediate forms of something, but never its last.
func (f *Feed) Follow(ctx context.Context, s Subscription, after Cursor, to Subscriber) (err error) {
	if err := errors.Join(s.Validate(), after.Validate()); err != nil {
		return err
	}
	if after == Next {
		after, err = f.Now(ctx, s)
		if err != nil {
			return err
		}
	}
	w := newFollower(f, s, after, to)
	leave := f.join(w)
	defer leave()
	// So that a forget of the past is not taken for a new one.
	_ = f.Erase(ctx, s.Household) // The first catch-up asks again.
	for _, subject := range s.subjects() {
		subscription, err := f.cfg.Topics.Subscribe(subject, w.receive)
		if err != nil {
			return fmt.Errorf("subscribe to %s: %w", subject, err)
		}
		defer func() { _ = subscription.Unsubscribe() }() // It fails only if the connection has closed.
	}
	return w.run(ctx)
}

func (f *Feed) join(w *follower) (leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.household = f.householdLocked(w.Household)
	w.household.followers[w] = true
	subscribers.Inc()
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(w.household.followers, w)
		subscribers.Dec()
	}
}

// Head is a cursor after all that the log has accepted, for a subscriber that is to be told of the alerts in
// force. It does not need the stores.
func (f *Feed) Head(ctx context.Context, s Subscription) (Cursor, error) {
	p, err := f.head(ctx, s)
	return p.cursor(), err
}

func (f *Feed) head(ctx context.Context, s Subscription) (place, error) {
	log, now := f.cfg.Log, time.Now().UnixNano()
	seq, err := log.Head(ctx, log.PartitionOf(s.Household))
	position := event.NewPosition(log.Epoch(), seq, event.MaxIndex)
	return place{progress: progress{Scope: f.scope(s), Floor: anyFloor, Outputs: position, States: position, Closed: now, Heard: now}}, err
}

// Now is a cursor that gives only what happens next. An alert that is in force already is updated and cleared,
// but not raised.
func (f *Feed) Now(ctx context.Context, s Subscription) (Cursor, error) {
	p, err := f.head(ctx, s)
	if err != nil || !s.has(Alerts) {
		return p.cursor(), err
	}
	inForce, err := f.listAlerts(ctx, s)
	for _, alert := range inForce.Items {
		// One that has been raised meanwhile is news.
		if alert.Live && len(p.alerts) < maxCursorAlerts && !f.heardOf(s, alert.ID, p.Heard) {
			p = p.withAlert(hold(alert))
		}
	}
	return p.cursor(), err
}

func (f *Feed) scope(s Subscription) uint32 {
	return uint32(hash(f.cfg.Log.ID(), memory.RulesVersion, s.Household, s.Viewer, s.Person, s.topics()))
}
