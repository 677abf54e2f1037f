package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/feed"
	"github.com/weftlog/weft/services/internal/testkit"
)

// These tests cover hours on a simulated clock, so the feed and the network are stand-ins.
// Those in e2e use the real ones.

// bench is one delivery, with its feed and its receiver.
type bench struct {
	t        *testing.T
	webhook  registration
	cursors  cursors.Store
	stop     func()
	mu       sync.Mutex
	messages []feed.Message
	stalled  bool // No catch-up ends.
	answer   func(name string) reply
	posts    []posted
}

// reply with no status never comes.
type reply struct {
	status     int
	retryAfter string
}

type posted struct {
	name, id, body string // The name is the CloudEvent's type and subject.
	at             time.Time
	status         int
}

func always(status int) func(string) reply {
	return func(string) reply { return reply{status: status} }
}

// except accepts all but the messages whose names have a prefix.
func except(prefix string, status int) func(string) reply {
	return func(name string) reply {
		if strings.HasPrefix(name, prefix) {
			return reply{status: status}
		}
		return reply{status: http.StatusOK}
	}
}

func onBench(t *testing.T, answer func(string) reply, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, cursors: &memoryCursors{}, answer: answer}
		b.webhook = registration{ID: "w", URL: "https://receiver.invalid", Key: testKey, Start: feed.Start}
		b.start()
		defer func() { b.stop() }()
		test(t, b)
	})
}

func (b *bench) start() {
	s := &Service{
		cfg:      Config{Feed: b, Cursors: b.cursors, Logger: slog.New(slog.DiscardHandler)},
		sender:   sender{map[string]http.RoundTripper{"https": b}},
		registry: &registry{households: map[string]registered{"": {webhooks: []registration{b.webhook}}}},
	}
	b.stop = s.start(b.t.Context(), b.webhook).stop
}

func (b *bench) restart() {
	b.stop()
	b.start()
}

func (b *bench) announce(names ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range names {
		eventType, subject, _ := strings.Cut(name, " ")
		id := fmt.Sprint("e", len(b.messages))
		body := fmt.Appendf(nil, `{"id":%q,"type":%q,"subject":%q,"data":{"id":%[3]q,"kind":"k","summary":"content"}}`, id, eventType, subject)
		b.messages = append(b.messages, feed.Message{ID: id, Type: eventType, JSON: body, Cursor: cursorAt(len(b.messages) + 1)})
	}
}

func (b *bench) Follow(ctx context.Context, _ feed.Subscription, after feed.Cursor, to feed.Subscriber) error {
	current := false
	for next := indexAt(after); ctx.Err() == nil; {
		b.mu.Lock()
		waiting, stalled := b.messages[next:], b.stalled
		b.mu.Unlock()
		var err error
		switch {
		case len(waiting) > 0:
			err = to.Deliver(ctx, waiting[0])
			next++
		case !current && !stalled:
			err = to.Deliver(ctx, feed.Message{Type: feed.TypeCurrent, Cursor: cursorAt(next)})
			current = true
		default:
			time.Sleep(100 * time.Millisecond)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (*bench) Head(context.Context, feed.Subscription) (feed.Cursor, error) { return feed.Start, nil }
func (*bench) Erase(context.Context, string) error                          { return nil }

func cursorAt(index int) feed.Cursor { return feed.Cursor(fmt.Sprint(index)) }

func indexAt(cursor feed.Cursor) int { return int(gjson.Parse(string(cursor)).Int()) }

func (b *bench) RoundTrip(r *http.Request) (*http.Response, error) {
	httptrace.ContextClientTrace(r.Context()).GotConn(httptrace.GotConnInfo{})
	body := string(testkit.Must(io.ReadAll(r.Body)))
	name := strings.TrimSpace(gjson.Get(body, "type").Str + " " + gjson.Get(body, "subject").Str)
	b.mu.Lock()
	reply := b.answer(name)
	b.posts = append(b.posts, posted{name, r.Header.Get("Webhook-Id"), body, time.Now(), reply.status})
	b.mu.Unlock()
	if reply.status == 0 {
		<-r.Context().Done()
		return nil, errors.New("timed out")
	}
	return &http.Response{StatusCode: reply.status, Header: http.Header{"Retry-After": {reply.retryAfter}}, Body: http.NoBody}, nil
}

func (b *bench) answerWith(answer func(string) reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.answer = answer
}

// postsOf lists the attempts at the messages whose names have a prefix.
func (b *bench) postsOf(prefix string) []posted {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.posts), func(p posted) bool { return !strings.HasPrefix(p.name, prefix) })
}

func (b *bench) accepted() (names []string) {
	for _, p := range b.postsOf("") {
		if p.status == http.StatusOK {
			names = append(names, p.name)
		}
	}
	return names
}

// expect checks, after a while, all that the receiver has accepted and the state that the owner sees.
func (b *bench) expect(after time.Duration, state string, accepted ...string) client.Webhook {
	b.t.Helper()
	time.Sleep(after)
	shown := describe(b.webhook, testkit.Must(loadProgress(b.t.Context(), b.cursors, b.webhook)))
	if got := b.accepted(); !slices.Equal(got, accepted) || shown.State != state {
		b.t.Fatalf("the receiver has accepted %.20q, and the webhook is %s: %+v", got, shown.State, shown.Failure)
	}
	return shown
}

// memoryCursors holds one value.
type memoryCursors struct {
	cursors.Store
	mu    sync.Mutex
	value []byte
}

func (m *memoryCursors) Get(context.Context, string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.value, nil
}

func (m *memoryCursors) Put(_ context.Context, _ string, value []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.value = value
	return nil
}

func TestAnOutageIsWaitedOutInOrder(t *testing.T) {
	onBench(t, always(http.StatusServiceUnavailable), func(t *testing.T, b *bench) {
		began := time.Now()
		b.announce("scene.opened a", "scene.opened b", "scene.closed a")
		time.Sleep(30 * time.Minute)
		b.restart()
		failure := b.expect(30*time.Minute, "failing").Failure
		posts := b.postsOf("")
		if failure.Attempts != len(posts) || failure.Since.Sub(began) > time.Second || !failure.NextTry.After(time.Now()) || !strings.Contains(failure.Error, "503") {
			t.Errorf("after %d attempts: %+v", len(posts), failure)
		}
		for i, p := range posts[1:20] {
			want := min(firstRetry<<i, longestRetry)
			if gap := p.at.Sub(posts[i].at); gap < want*8/10 || gap > want*12/10 {
				t.Errorf("pause %d is %v", i, gap)
			}
		}
		if slices.ContainsFunc(posts, func(p posted) bool { return p.id != posts[0].id || p.body != posts[0].body }) {
			t.Error("a retry has another id or body")
		}
		b.answerWith(always(http.StatusOK))
		b.expect(2*time.Minute, "ok", "scene.opened a", "scene.opened b", "scene.closed a")
		if b.postsOf("scene.closed")[0].id == posts[0].id {
			t.Error("two messages have one id")
		}
	})
}

func TestRetryAfterOutlastsARestartButNotTheOwner(t *testing.T) {
	onBench(t, func(string) reply { return reply{http.StatusTooManyRequests, "600"} }, func(t *testing.T, b *bench) {
		b.announce("fact.opened a")
		time.Sleep(time.Minute)
		b.restart()
		b.expect(10*time.Minute, "failing")
		if posts := b.postsOf(""); len(posts) != 2 || posts[1].at.Sub(posts[0].at) != 10*time.Minute {
			t.Errorf("the attempts are %v", posts)
		}
		b.answerWith(always(http.StatusOK))
		b.webhook.Retries++
		b.restart()
		b.expect(2*time.Second, "ok", "fact.opened a")
	})
}

func TestGoneDisablesUntilTheOwnerRetries(t *testing.T) {
	onBench(t, always(http.StatusGone), func(t *testing.T, b *bench) {
		b.announce("fact.opened a", "fact.opened b")
		time.Sleep(time.Minute)
		b.answerWith(always(http.StatusOK))
		b.restart()
		if failure := b.expect(time.Hour, "disabled").Failure; failure.Attempts != 1 || !failure.NextTry.IsZero() {
			t.Errorf("%+v", failure)
		}
		b.webhook.Retries++
		b.restart()
		b.expect(2*time.Second, "ok", "fact.opened a", "fact.opened b")
	})
}

func TestARefusedMessageGivesWayAndIsNotLost(t *testing.T) {
	for status, within := range map[int]time.Duration{400: 20 * time.Second, 404: 20 * time.Second, 500: 20 * time.Second, 0: 95 * time.Second} {
		onBench(t, except("scene.opened", status), func(t *testing.T, b *bench) {
			b.announce("scene.opened a", "alert.raised smoke")
			shown := b.expect(within, "failing", "alert.raised smoke")
			if !slices.Equal(shown.Deferred, []client.DeferredMessage{{Type: "scene.opened", Subject: "a"}}) {
				t.Errorf("%d: deferred are %v", status, shown.Deferred)
			}
			time.Sleep(time.Hour)
			b.restart()
			b.answerWith(always(http.StatusOK))
			b.expect(time.Minute, "ok", "alert.raised smoke", "scene.opened a")
			posts := b.postsOf("scene")
			if len(posts) > 25 || posts[0].id != posts[len(posts)-1].id {
				t.Errorf("%d: the attempts are %v", status, posts)
			}
		})
	}
}

func TestALaterFormReplacesADeferredOne(t *testing.T) {
	onBench(t, except("scene.opened", http.StatusBadRequest), func(_ *testing.T, b *bench) {
		b.announce("scene.opened a", "scene.closed a")
		b.expect(time.Minute, "ok", "scene.closed a")
		b.answerWith(always(http.StatusOK))
		b.expect(time.Hour, "ok", "scene.closed a")
	})
}

func TestADeferredClearingKeepsNoContent(t *testing.T) {
	onBench(t, except("alert.cleared", http.StatusBadRequest), func(t *testing.T, b *bench) {
		b.announce("alert.raised smoke", "alert.cleared smoke")
		b.expect(time.Minute, "failing", "alert.raised smoke")
		if saved := testkit.Must(b.cursors.Get(t.Context(), "")); bytes.Contains(saved, []byte("content")) {
			t.Errorf("the progress is %s", saved)
		}
		b.answerWith(always(http.StatusOK))
		b.expect(10*time.Minute, "ok", "alert.raised smoke", "alert.cleared smoke")
		posts := b.postsOf("alert.cleared")
		if data := gjson.Get(posts[len(posts)-1].body, "data").Raw; data != `{"id":"smoke","kind":"k"}` {
			t.Errorf("its data is %s", data)
		}
	})
}

func TestAnOutageOfTheStoresEndsTheDeferredMessagesTurn(t *testing.T) {
	onBench(t, except("fact", http.StatusBadRequest), func(_ *testing.T, b *bench) {
		b.announce("fact.opened a")
		time.Sleep(20 * time.Second)
		b.mu.Lock()
		b.stalled = true
		b.mu.Unlock()
		time.Sleep(20 * time.Second)
		b.announce("alert.raised smoke")
		b.expect(redeliverWithin, "failing", "alert.raised smoke")
	})
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, " ", i))
	}
	return names
}

func TestMoreRefusalsThanCanBeNamedLoseNothing(t *testing.T) {
	onBench(t, except("fact", http.StatusInternalServerError), func(_ *testing.T, b *bench) {
		facts := numbered("fact.opened", maxDeferred+5)
		b.announce(facts...)
		b.announce("alert.raised smoke")
		b.expect(20*time.Second, "failing", "alert.raised smoke")
		time.Sleep(20 * time.Second)
		b.answerWith(always(http.StatusOK))
		b.expect(5*time.Minute, "ok", append([]string{"alert.raised smoke"}, facts...)...)
	})
}

func TestSlowDeferredMessagesStarveNeitherAlertsNorEachOther(t *testing.T) {
	onBench(t, except("fact", 0), func(_ *testing.T, b *bench) {
		b.announce(numbered("fact.opened", 5)...)
		b.announce("fact.opened last")
		time.Sleep(4 * time.Minute)
		var alerts []string
		for _, alert := range numbered("alert.raised", 30) {
			b.announce(alert)
			alerts = append(alerts, alert)
			b.expect(attemptTimeout+time.Second, "failing", alerts...)
		}
		b.answerWith(func(name string) reply {
			if name == "fact.opened last" {
				return reply{status: http.StatusOK}
			}
			return reply{}
		})
		b.expect(time.Hour, "failing", append(alerts, "fact.opened last")...)
	})
}

func TestWhatFollowsAResetHasNewIDs(t *testing.T) {
	onBench(t, always(http.StatusOK), func(t *testing.T, b *bench) {
		b.announce("fact.opened a", "stream.reset")
		b.mu.Lock()
		again := b.messages[0]
		again.Cursor = cursorAt(3)
		b.messages = append(b.messages, again)
		b.mu.Unlock()
		b.expect(time.Minute, "ok", "fact.opened a", "stream.reset", "fact.opened a")
		if posts := b.postsOf("fact"); posts[0].id == posts[1].id {
			t.Error("a receiver that drops repeats would lose the fact")
		}
	})
}

func TestADeferredRaisingOutlastsAReset(t *testing.T) {
	onBench(t, except("alert.raised", http.StatusInternalServerError), func(t *testing.T, b *bench) {
		b.announce("alert.raised a", "stream.reset", "alert.updated a")
		b.mu.Lock()
		b.messages[2].JSON = bytes.Replace(b.messages[2].JSON, []byte("{"), []byte(`{"live":false,`), 1)
		b.mu.Unlock()
		for len(b.accepted()) < 2 {
			time.Sleep(time.Second)
		}
		b.answerWith(always(http.StatusOK))
		// This feed gives every form again, where the real one gives only the latest.
		b.expect(time.Minute, "ok", "stream.reset", "alert.updated a", "alert.raised a", "alert.updated a")
	})
}
