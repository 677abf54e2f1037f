package delivery

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/pause"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// A way subscribes to all of the household "home", under a name and for a viewer, who may be nobody. It returns
// the subscriber's life, which is called again after each end. Both keep their addresses when the server restarts.
type way func(t *testing.T, s *wefttest.Server, name, viewer string) life

// A life passes each CloudEvent to handle, until ctx ends. If handle returns false, the subscriber has been killed
// with that message in hand: it must not confirm it, or any later one.
type life func(ctx context.Context, handle func(message []byte) (alive bool))

var ways = map[string]way{"sse": byStream, "jetstream": byConsumer, "webhook": byWebhook}

func byStream(_ *testing.T, s *wefttest.Server, name, viewer string) life {
	server, token, cursor := s.URL, assistant(s, name, "home", viewer), "start"
	return func(ctx context.Context, handle func([]byte) bool) {
		body, err := wefttest.OpenStream(ctx, server, token, "home", "", cursor)
		if err != nil {
			return
		}
		defer func() { _ = body.Close() }()
		_ = wefttest.ReadStream(body, func(m wefttest.StreamMessage) bool { // The next life resumes.
			alive := handle([]byte(m.Raw))
			if alive {
				cursor = m.Cursor
			}
			return alive
		})
	}
}

// byConsumer leaves the server's restarts to the client library.
func byConsumer(_ *testing.T, s *wefttest.Server, name, viewer string) life {
	server, token := s.NATS, assistant(s, name, "home", viewer)
	return func(ctx context.Context, handle func([]byte) bool) {
		conn, consumer, err := wefttest.Bind(ctx, server, name, token)
		if err != nil {
			return
		}
		defer conn.Close()
		consuming, err := consumer.Consume(func(m jetstream.Msg) {
			if handle(m.Data()) {
				_ = m.Ack() // If it is lost, the message comes again.
			}
		})
		if err == nil {
			<-ctx.Done()
			consuming.Stop()
		}
	}
}

// byWebhook keeps its port between lives, and drops the connection while it is dead.
func byWebhook(t *testing.T, s *wefttest.Server, name, viewer string) life {
	var living atomic.Pointer[func([]byte) bool]
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if handle := living.Load(); err != nil || handle == nil || !(*handle)(body) {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(receiver.Close)
	s.Run("webhook", "add", name, receiver.URL, "--household", "home", "--viewer", viewer, "--from-start")
	return func(ctx context.Context, handle func([]byte) bool) {
		living.Store(&handle)
		<-ctx.Done()
	}
}

// subscriber lives one life after another, and is killed after a few messages of each for as long as it is mortal.
type subscriber struct {
	viewer  string
	replica wefttest.Replica
	deaths  atomic.Int32
}

func (b *subscriber) live(ctx context.Context, life life, mortal *atomic.Bool, rng *rand.Rand) {
	for pause.For(ctx, 20*time.Millisecond) {
		living, kill := context.WithCancel(ctx)
		var left atomic.Int32
		left.Store(2 + rng.Int32N(10))
		life(living, func(message []byte) bool {
			if left.Add(-1) <= 0 && mortal.Load() && living.Err() == nil {
				b.deaths.Add(1)
				kill()
			}
			if living.Err() != nil {
				return false
			}
			b.replica.Apply(message)
			return true
		})
		kill()
	}
}

// load is a day in batches that are out of order, so that scenes merge and go, with live events between them.
func load(rng *rand.Rand) (batches [][]event.Event) {
	batches = slices.Collect(slices.Chunk(pastDay(2), 60))
	rng.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	for i := range batches {
		news := []event.Event{fact("likes", fmt.Sprint("thing ", i)), sensor("temperature", fmt.Sprint(i))}
		if i%7 == 3 {
			wefttest.Private(news[:1])
		}
		if i%5 == 0 {
			news = append(news, sensor("smoke", []string{"on", "off"}[i/5%2]), sensor("moisture", "on"))
		}
		batches[i] = append(batches[i], news...)
	}
	return batches
}

func TestSubscribersAndTheServerAreKilledUnderLoad(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors, wefttest.AllowLoopback, "--http", testkit.FreeAddress(t), "--nats", testkit.FreeAddress(t))
	var (
		mortal      atomic.Bool
		running     sync.WaitGroup
		subscribers = map[string]*subscriber{}
	)
	ctx, stop := context.WithCancel(t.Context())
	defer running.Wait()
	defer stop()
	mortal.Store(true)
	for kind, subscribe := range ways {
		for i, viewer := range []string{"", "mei"} {
			name, b := fmt.Sprint(kind, "-", i), &subscriber{viewer: viewer}
			subscribers[name] = b
			life := subscribe(t, s, name, viewer)
			running.Go(func() { b.live(ctx, life, &mortal, rand.New(rand.NewPCG(1, uint64(i)))) })
		}
	}

	batches := load(rand.New(rand.NewPCG(1, 2)))
	for i, batch := range batches {
		s.Publish("home", batch...)
		// At once, so that something has been announced and is not yet stored.
		if i == len(batches)/3 {
			s.Kill()
			s.Restart()
		}
		if i == 2*len(batches)/3 {
			testkit.Until(t, "every subscriber has been killed three times", func() bool { return allHaveDied(subscribers) })
			// What a dead client had in hand would otherwise come again only after the wait for its acknowledgement.
			mortal.Store(false)
			s.Kill()
			s.Restart()
		}
		time.Sleep(30 * time.Millisecond)
	}

	for name, b := range subscribers {
		testkit.Eventually(t, func() error {
			if err := s.Differences(&b.replica, "home", url.Values{"viewer": {b.viewer}}, feed.Topics...); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
		t.Logf("%s was killed %d times", name, b.deaths.Load())
	}
}

func allHaveDied(subscribers map[string]*subscriber) bool {
	for _, b := range subscribers {
		if b.deaths.Load() < 3 {
			return false
		}
	}
	return true
}
