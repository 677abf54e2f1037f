package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// watchBuffer is how many messages wait for a slow handler. Past it, Watch catches up over HTTP.
	watchBuffer = 4096
	// checkInterval is how often Watch asks what the topics missed, which also moves Resume on.
	checkInterval = 30 * time.Second
)

// WatchConfig says what to watch.
type WatchConfig struct {
	// NATS is the URL of the server's NATS, which takes the client's token.
	NATS string
	// NATSOptions are added to the connection's, for TLS or other credentials.
	NATSOptions []nats.Option

	// After is where to start: the Resume of the last change handled. Zero starts with the whole
	// of memory, and event.Latest with whatever happens next.
	After   event.Position
	Classes []Class // Empty means scenes, episodes and facts.
	Person  string  // Only what this person takes part in.
	Viewer  string  // Add what this person's private evidence gives.

	// OnReady is called once, when Watch has first caught up.
	OnReady func()
	// OnError is told of an outage, which Watch outlasts. By default it logs through slog.
	OnError func(error)
}

// Watch calls handle for every change, one at a time, until ctx ends, handle fails, or the server
// refuses the token. It subscribes and then catches up, and does so again after a disconnect or
// if handle falls behind. So it may skip a scene's intermediate forms, but never its last, and it
// never gives an older form after a newer. While it is connected, it leaves the opening and closing of a
// scene to the topics for a few minutes, since they hold back what is in doubt.
func (h *Household) Watch(ctx context.Context, cfg WatchConfig, handle func(Change) error) error {
	if len(cfg.Classes) == 0 {
		cfg.Classes = []Class{Scene, Episode, Fact}
	}
	if cfg.OnError == nil {
		cfg.OnError = func(err error) { slog.Warn("watching Weft", "error", err) }
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	w := &watcher{household: h, cfg: cfg, handle: handle, fail: fail, resume: cfg.After, seen: map[seenKey]seen{},
		messages: make(chan *nats.Msg, watchBuffer), gap: make(chan struct{}, 1),
		prompt: make(chan struct{}, 1), hints: map[seenKey]Change{}, states: map[stateKey]lastState{}, alerts: map[string]event.Alert{}}
	conn, err := w.subscribe()
	if err != nil {
		return err
	}
	defer conn.Close()

	w.catchUp(ctx, conn, false)
	// With a viewer, every change comes by catching up.
	if cfg.Viewer == "" {
		w.deferred = map[seenKey]deferral{}
	}
	if cfg.OnReady != nil && ctx.Err() == nil {
		cfg.OnReady()
	}
	check := time.NewTicker(checkInterval)
	defer check.Stop()
	for ctx.Err() == nil {
		select {
		case msg := <-w.messages:
			w.receive(ctx, msg)
		case <-w.removalDue:
			w.releaseRemoval(ctx)
		case <-w.gap:
			w.catchUp(ctx, conn, true)
		case <-w.prompt:
			w.catchUp(ctx, conn, false)
		case <-check.C:
			w.catchUp(ctx, conn, false)
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

type watcher struct {
	household *Household
	cfg       WatchConfig
	handle    func(Change) error
	fail      context.CancelCauseFunc
	messages  chan *nats.Msg
	gap       chan struct{} // Messages may have been lost.
	prompt    chan struct{} // The viewer's view may have changed.
	hints     map[seenKey]Change
	closing   bool // A hint says that something closed.
	// removal waits until removalDue for a message that would show it to be a move.
	removal    *Change
	removalDue <-chan time.Time
	// deferred is what catching up has found, and left to the topics. It is nil while nothing may be left to them.
	deferred map[seenKey]deferral

	resume event.Position // Every change up to here has been handled.
	seen   map[seenKey]seen

	states       map[stateKey]lastState
	statesListed time.Time // Zero if they must be listed at the next catch-up.
	alerts       map[string]event.Alert
	alertsListed time.Time // Likewise.
}

func (w *watcher) subjects() (subjects []string, err error) {
	name := w.household.name
	err = w.household.checkName()
	if w.cfg.Person != "" {
		err = errors.Join(err, checkHandle("person", w.cfg.Person))
	}
	for _, class := range w.cfg.Classes {
		if !slices.Contains([]Class{Scene, Episode, Fact, State, Alert}, class) {
			err = errors.Join(err, fmt.Errorf("%q is not a class: want scene, episode, fact, state or alert", class))
		}
		person := cmp.Or(w.cfg.Person, "*")
		if class == Alert {
			person = "*" // The whole household's concern each person.
		}
		subjects = append(subjects, fmt.Sprintf("weft.%ss.%s.%s.>", class, name, person))
	}
	if w.cfg.Viewer != "" {
		err = errors.Join(err, checkHandle("viewer", w.cfg.Viewer))
		subjects = append(subjects, fmt.Sprintf("weft.private.%s.%s.>", name, w.cfg.Viewer))
	}
	if w.cfg.NATS == "" {
		err = errors.Join(err, errors.New("watching needs the URL of the server's NATS"))
	}
	return subjects, err
}

func (w *watcher) subscribe() (*nats.Conn, error) {
	subjects, err := w.subjects()
	if err != nil {
		return nil, err
	}
	noteGap := func(*nats.Conn) { signal(w.gap) }
	conn, err := nats.Connect(w.cfg.NATS, append([]nats.Option{
		nats.Token(w.household.client.token), nats.MaxReconnects(-1), nats.ReconnectHandler(noteGap),
		nats.PingInterval(checkInterval),
		nats.ClosedHandler(func(conn *nats.Conn) {
			w.fail(fmt.Errorf("watch: %w", cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
		}),
		nats.ErrorHandler(func(conn *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				w.fail(fmt.Errorf("watch: %w", err))
			}
			noteGap(conn)
		}),
	}, w.cfg.NATSOptions...)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	for _, subject := range subjects {
		if _, err := conn.ChanSubscribe(subject, w.messages); err != nil {
			conn.Close()
			return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
		}
	}
	return conn, nil
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *watcher) receive(ctx context.Context, msg *nats.Msg) {
	// Weft sets no reply. This was pulled from somebody's durable consumer, and aimed here.
	if msg.Reply != "" {
		return
	}
	c, err := parseChange(msg.Data)
	if err != nil {
		w.cfg.OnError(err)
		return
	}
	if c.Alert != nil {
		w.receiveAlert(ctx, c)
		return
	}
	if c.State != nil {
		w.receiveState(ctx, c)
		return
	}
	if w.cfg.Viewer != "" {
		// The topics say what private evidence adds to a view, but not what it takes away. So a message only
		// prompts a request for the changes. It is kept as a hint, because that reply does not say whether a
		// change is live or opens a scene.
		w.hints[seenKey{c.Class, c.ID}] = c
		w.closing = w.closing || c.Action == Closed
		signal(w.prompt)
		return
	}
	// Catching up has covered every position up to resume, but a scene can close later without getting a
	// new position.
	_, known := w.seen[seenKey{c.Class, c.ID}]
	_, awaited := w.deferred[seenKey{c.Class, c.ID}]
	if known || awaited || c.Position > w.resume || c.Action == Closed {
		w.deliverUnlessMoved(ctx, c)
	}
}

func (w *watcher) receiveBuffered(ctx context.Context) {
	for range len(w.messages) {
		w.receive(ctx, <-w.messages)
	}
}

func (w *watcher) emit(ctx context.Context, c Change) {
	c.Resume = w.resume
	for _, d := range w.deferred {
		c.Resume = min(c.Resume, d.resume)
	}
	if ctx.Err() == nil {
		if err := w.handle(c); err != nil {
			w.fail(err)
		}
	}
}

// catchUp handles all that has changed since resume. It returns early only if ctx ends.
func (w *watcher) catchUp(ctx context.Context, conn *nats.Conn, afterGap bool) {
	// Buffered messages go first. Otherwise the reply would deliver their changes, as not live.
	w.receiveBuffered(ctx)
	w.releaseRemoval(ctx)
	if afterGap {
		w.statesListed, w.alertsListed = time.Time{}, time.Time{}
	}
	handled, after := w.resume, w.resume
	for _, s := range w.seen {
		// It may have closed during the gap.
		if (afterGap || w.closing) && s.open {
			after = min(after, max(s.position, 1)-1)
		}
	}
	w.closing = false
	again := func(err error) bool {
		if !refused(err) {
			w.cfg.OnError(err)
		}
		return !refused(err)
	}
	err := retry(ctx, 0, again, func() error {
		// The subscriptions must be in place before asking.
		if err := conn.Flush(); err != nil {
			return fmt.Errorf("reach NATS: %w", err)
		}
		if err := w.fetch(ctx, after); err != nil {
			return err
		}
		w.releaseDeferred(ctx, afterGap)
		if err := w.catchUpOnAlerts(ctx); err != nil {
			return err
		}
		return w.catchUpOnStates(ctx, after == event.Latest)
	})
	if err != nil {
		w.fail(err)
	}
	maps.DeleteFunc(w.hints, func(_ seenKey, c Change) bool { return c.Position <= w.resume })
	maps.DeleteFunc(w.seen, func(_ seenKey, s seen) bool {
		return s.position < handled && !s.open && time.Since(s.closedAt) > rememberClosing
	})
}

func (w *watcher) fetch(ctx context.Context, after event.Position) (err error) {
	if after == event.Latest {
		w.resume, err = w.head(ctx)
		return err
	}
	for more := true; more; {
		changes, err := w.household.Changes(ctx, after, w.query())
		switch status := asProblem(err).Status; {
		case status == http.StatusNotFound: // The household has no event yet.
			return nil
		case status == http.StatusGone:
			return w.relist(ctx)
		case err != nil:
			return err
		}
		for _, c := range changes.list() {
			w.deliverOrDefer(ctx, c)
		}
		after, more = changes.Position, changes.More
		w.resume = max(w.resume, after)
	}
	return nil
}

func (w *watcher) query() Query { return Query{Person: w.cfg.Person, Viewer: w.cfg.Viewer} }

// head returns the position that the lists reflect.
func (w *watcher) head(ctx context.Context) (event.Position, error) {
	q := w.query()
	q.Limit = 1
	reply, err := call[page[struct{}]](ctx, w.household, http.MethodGet, "scenes", q.Values(), nil)
	if err != nil && asProblem(err).Status != http.StatusNotFound {
		return w.resume, err
	}
	return reply.Position, nil
}

func (w *watcher) relist(ctx context.Context) error {
	head, err := w.head(ctx)
	if err != nil {
		return err
	}
	clear(w.seen)
	clear(w.deferred)
	clear(w.states)
	w.statesListed, w.alertsListed = time.Time{}, time.Time{}
	w.emit(ctx, Change{Action: Reset})
	w.repeatAlerts(ctx)
	if err := errors.Join(
		deliverAll(ctx, w, Scene, w.household.Scenes(ctx, w.query()), sceneChange),
		deliverAll(ctx, w, Episode, w.household.Episodes(ctx, w.query()), episodeChange),
		deliverAll(ctx, w, Fact, w.household.Facts(ctx, w.query()), factChange),
	); err != nil {
		return err
	}
	w.resume = head
	return nil
}

func deliverAll[T any](ctx context.Context, w *watcher, class Class, elements iter.Seq2[T, error], change func(T) Change) error {
	if !slices.Contains(w.cfg.Classes, class) {
		return nil
	}
	for element, err := range elements {
		if err != nil {
			return err
		}
		w.deliver(ctx, change(element))
	}
	return nil
}
