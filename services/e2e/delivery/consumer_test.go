package delivery

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func pull(t *testing.T, consumer jetstream.Consumer) jetstream.Msg {
	t.Helper()
	m, err := consumer.Next(jetstream.FetchMaxWait(testkit.Patience))
	check(t, err)
	return m
}

// take pulls a message, acknowledges it, and expects its type and the value in its data.
func take(t *testing.T, consumer jetstream.Consumer, eventType, value string) jetstream.Msg {
	t.Helper()
	m := pull(t, consumer)
	check(t, m.DoubleAck(t.Context()))
	if e := gjson.ParseBytes(m.Data()); e.Get("type").Str != eventType || e.Get("data.value").Str != value {
		t.Fatalf("in place of %s %s came %s", eventType, value, m.Data())
	}
	return m
}

func awaitPending(t *testing.T, consumer jetstream.Consumer, least uint64) {
	t.Helper()
	testkit.Until(t, "the stream has been filled", func() bool { return testkit.Must(consumer.Info(t.Context())).NumPending >= least })
}

func TestConsumer(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors)
	for name, test := range map[string]func(*testing.T, *wefttest.Server){
		"all since the token was made":    hasAllSinceItsToken,
		"a slow client":                   waitsForASlowClient,
		"no old form after a new one":     dropsAnOutdatedForm,
		"a pull that is aimed at a topic": ignoresAnAimedPull,
		"a name that is used again":       startsAfreshUnderAnOldName,
	} {
		t.Run(name, func(t *testing.T) { test(t, s.For(t)) })
	}

	tokens := map[string]string{"kept": assistant(s, "kept", "restart", ""), "lost": assistant(s, "lost", "restart", "")}
	s.Publish("restart", fact("likes", "tea"))
	consumer := s.Consumer("kept", tokens["kept"])
	take(t, consumer, "fact.opened", "tea")
	s.Publish("restart", fact("likes", "figs"))
	before := testkit.Must(pull(t, consumer).Metadata())
	s.Stop()
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(s.Dir, "cursors", "consumers.lost.*"))) {
		check(t, os.WriteFile(path, []byte("damaged"), 0o600))
	}
	s.Restart()

	after := testkit.Must(take(t, s.Consumer("kept", tokens["kept"]), "fact.opened", "figs").Metadata())
	if after.Sequence.Stream <= before.Sequence.Stream {
		t.Errorf("the stream's sequence went from %d to %d", before.Sequence.Stream, after.Sequence.Stream)
	}
	consumer = s.Consumer("lost", tokens["lost"])
	take(t, consumer, "stream.reset", "")
	take(t, consumer, "fact.opened", "tea")
	s.Run("verify")
}

func hasAllSinceItsToken(t *testing.T, s *wefttest.Server) {
	s.Publish("since", fact("likes", "tea"))
	created := gjson.Parse(s.Run("token", "create", "since", "--role", "assistant", "--household", "since", "--json"))
	token := created.Get("token").Str
	_, _, own := call(t, http.MethodGet, s.URL+"/v1/token", "", "Authorization", "Bearer "+token)
	for _, described := range []gjson.Result{created, gjson.Parse(own)} {
		if names := described.Get("[stream,consumer,inbox_prefix]").Raw; names != `["WEFT_FEED_since","since","_INBOX.since"]` {
			t.Errorf("the token is described as %s", described.Raw)
		}
	}
	s.Publish("since", fact("likes", "figs"))
	consumer := s.Consumer("since", token)
	take(t, consumer, "fact.opened", "figs")
	s.Publish("since", fact("likes", "jazz"))
	m := take(t, consumer, "fact.opened", "jazz")
	if !strings.HasPrefix(m.Subject(), "weft.facts.since.mei.") || !gjson.GetBytes(m.Data(), "live").Bool() {
		t.Errorf("%s: %s", m.Subject(), m.Data())
	}
}

func waitsForASlowClient(t *testing.T, s *wefttest.Server) {
	const facts = 2500
	consumer := s.Consumer("slow", assistant(s, "slow", "slow", ""))
	var events []event.Event
	for i := range facts {
		events = append(events, fact("likes", fmt.Sprint("thing ", i)))
	}
	s.Publish("slow", events...)
	awaitPending(t, consumer, 1000)
	if all, _ := s.CatchUp(s.Token, "slow", "topics=facts", "start"); len(all) != facts {
		t.Errorf("another subscriber got %d messages", len(all))
	}
	if pending := testkit.Must(consumer.Info(t.Context())).NumPending; pending > 2000 {
		t.Errorf("the stream holds %d messages", pending)
	}

	var replica wefttest.Replica
	consuming := testkit.Must(consumer.Consume(func(m jetstream.Msg) {
		replica.Apply(m.Data())
		_ = m.Ack() // Without it, the rest would not come.
	}))
	defer consuming.Stop()
	testkit.Eventually(t, func() error { return s.Differences(&replica, "slow", url.Values{}, "facts") })
}

func dropsAnOutdatedForm(t *testing.T, s *wefttest.Server) {
	consumer := s.Consumer("order", assistant(s, "order", "order", ""))
	s.Publish("order", sensor("temperature", "20"))
	first := pull(t, consumer)
	s.Publish("order", sensor("temperature", "21"))
	take(t, consumer, "state.changed", "21")
	testkit.Until(t, "the first is dropped", func() bool { return testkit.Must(consumer.Info(t.Context())).NumAckPending == 0 })
	check(t, first.Nak())
	s.Publish("order", fact("likes", "tea"))
	take(t, consumer, "fact.opened", "tea")
}

func startsAfreshUnderAnOldName(t *testing.T, s *wefttest.Server) {
	consumer := s.Consumer("reused", assistant(s, "reused", "first", ""))
	s.Publish("first", fact("likes", "tea"))
	awaitPending(t, consumer, 1)
	s.Run("token", "revoke", "reused")
	consumer = s.Consumer("reused", assistant(s, "reused", "second", ""))
	s.Publish("second", fact("likes", "figs"))
	take(t, consumer, "fact.opened", "figs")

	revoke := func() {
		s.Run("token", "revoke", "reused")
		testkit.Until(t, "the cursors are deleted", func() bool {
			return len(testkit.Must(filepath.Glob(filepath.Join(s.Dir, "cursors", "consumers.reused.*")))) == 0
		})
	}
	revoke()
	// This one comes and goes between two reviews.
	assistant(s, "reused", "third", "")
	revoke()
}

func ignoresAnAimedPull(t *testing.T, s *wefttest.Server) {
	conn, consumer, err := wefttest.Bind(t.Context(), s.NATS, "aims", assistant(s, "aims", "aims", ""))
	check(t, err)
	defer conn.Close()
	s.Publish("aims", fact("likes", "tea"))
	awaitPending(t, consumer, 1)
	neighbour := s.Stream(s.Token, "neighbour", "", "")
	neighbour.Until("stream.current")

	check(t, conn.PublishMsg(&nats.Msg{Subject: "$JS.API.CONSUMER.MSG.NEXT.WEFT_FEED_aims.aims", Reply: "weft.facts.neighbour.mei.likes"}))
	testkit.Until(t, "the pull is answered and noticed", func() bool {
		return testkit.Must(consumer.Info(t.Context())).NumPending == 0 && strings.Contains(s.Log(), "token=aims")
	})
	s.Publish("neighbour", fact("likes", "figs"))
	if got := neighbour.Until("fact.opened"); len(got) != 1 || got[0].Get("data.value").Str != "figs" {
		t.Errorf("the neighbour got %v", got)
	}
}
