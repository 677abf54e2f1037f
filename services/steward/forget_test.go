package steward_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/lifecycletest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
	"github.com/weftlog/weft/services/steward"
)

// noVectors spares a test the wait for embeddings.
const noVectors = "--embedding-model=none"

var (
	check = testkit.Check
	noon  = time.Date(2026, 7, 10, 12, 0, 0, 0, time.UTC)
)

func forget(t testing.TB, s *wefttest.Server, household string, selector steward.Selector) (receipt steward.Receipt) {
	t.Helper()
	check(t, s.Household(household).Do(t.Context(), http.MethodPost, "forget", nil, selector, &receipt))
	return receipt
}

// awaitText waits until read returns want.
func awaitText(t *testing.T, want string, read func() string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if got := read(); got != want {
			return fmt.Errorf("still %q, not %q", got, want)
		}
		return nil
	})
}

func simulate(seed uint64) []event.Event {
	return wefttest.Simulate(simulator.Config{Seed: seed, Start: noon.Add(-12 * time.Hour), Days: 1})
}

// untidy is a Monday and a Tuesday, with transit, drop-offs and phones that sleep.
func untidy(seed uint64) []event.Event {
	events := wefttest.Simulate(simulator.Config{Seed: seed, Start: noon.Add(-12 * time.Hour), Days: 5})
	return slices.DeleteFunc(events, func(e event.Event) bool {
		return e.Time.Before(noon.Add(60*time.Hour)) && e.Type != event.TypeLocationZone
	})
}

// split picks about one event in so many, with the other revisions of their items.
func split(rng *rand.Rand, events []event.Event, oneIn int) (chosen []event.Ref, left []event.Event) {
	gone := map[event.Ref]bool{}
	whole := func(e event.Event) event.Ref {
		if e.Item != "" {
			return event.Ref{Source: e.Source, ID: "item " + e.Item}
		}
		return e.Ref()
	}
	for _, e := range events {
		if rng.IntN(oneIn) == 0 {
			chosen = append(chosen, e.Ref())
			gone[whole(e)] = true
		}
	}
	return chosen, slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return gone[whole(e)] })
}

func TestForgettingEqualsNeverHavingSent(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors)
	var wg sync.WaitGroup
	for seed, oneIn := range []int{2, 10, 200} {
		wg.Go(func() {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				rng, events := rand.New(rand.NewPCG(uint64(seed), 0)), simulate(uint64(seed))
				if seed == 1 {
					events = untidy(uint64(seed))
				}
				for i := range events {
					if events[i].Person != "" && rng.IntN(20) == 0 {
						events[i].Visibility = event.Private
					}
				}
				events = append(lifecycletest.Events(rng, events), events...)
				forgetful, never := fmt.Sprint("forgetful", seed), fmt.Sprint("never", seed)
				chosen, left := split(rng, events, oneIn)
				left = lifecycletest.WithoutOrphans(left)
				s.Publish(never, left...)

				// What is not being forgotten keeps arriving meanwhile.
				late := left[len(left)/2:]
				s.Publish(forgetful, slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool {
					return slices.ContainsFunc(late[:min(len(late), 300)], func(l event.Event) bool { return l.ID == e.ID && l.Source == e.Source })
				})...)
				var sending sync.WaitGroup
				sending.Go(func() {
					for batch := range slices.Chunk(late[:min(len(late), 300)], 10) {
						s.Publish(forgetful, batch...)
					}
				})
				forget(t, s, forgetful, steward.Selector{Events: chosen[:len(chosen)/2]})
				forget(t, s, forgetful, steward.Selector{Events: chosen})
				sending.Wait()

				want := s.Digest(never)
				if s.Digest(forgetful) != want {
					t.Fatal("the digests differ")
				}
				s.Publish(forgetful, events...)
				if s.Digest(forgetful) != want {
					t.Error("sending again brought events back")
				}
			})
		})
	}
	wg.Wait()

	s.Run("replay")
	for seed := range 3 {
		if s.Digest(fmt.Sprint("forgetful", seed)) != s.Digest(fmt.Sprint("never", seed)) {
			t.Errorf("seed %d: the digests differ after a replay", seed)
		}
	}
	s.Run("verify")
}

func TestAMarkerIsGoneFromEverywhere(t *testing.T) {
	t.Parallel()
	const marker = "zqxjkvmarker"
	s := wefttest.Start(t, wefttest.AllowLoopback)
	s.Publish("home", simulate(1)[:500]...)
	webhook := s.Webhook("home", "down", "--topics", "facts")
	webhook.Answer(http.StatusServiceUnavailable)
	token := strings.TrimSpace(s.Run("token", "create", "hub", "--role", "assistant", "--household", "home"))
	consumer := s.Consumer("hub", token)
	at := func(minutes int) time.Time { return noon.Add(time.Duration(minutes) * time.Minute) }
	diary := event.New("phone/mei", "diary", at(5), &event.NoteWritten{Text: "I miss " + marker})
	diary.Person, diary.Visibility = "mei", event.Private
	planted := []event.Event{
		event.New("phone/mei", marker, at(0), &event.ContactCard{Name: marker, Phones: []string{"+1 555 010 0199"}}),
		event.New("phone/mei", "call", at(1), &event.CallLogged{With: "+1 555 010 0199", End: at(2)}),
		event.New("phone/mei", "fact", at(2), &event.FactStated{Entity: "mei", Property: "doctor", Value: marker}),
		event.New("phone/mei", "entry", at(3), &event.CalendarEntry{Title: "See " + marker, Start: at(60).Format(time.RFC3339)}),
		event.New("assistant/hub", "turn", at(4), &event.DialogueTurn{Conversation: "c", Speaker: "mei", Text: "Remind me about " + marker}),
		event.New("home/hub", "sign", at(6), &event.SensorState{Entity: "sign", Name: marker, State: marker}),
		event.New("car/ev", "song", at(7), &event.VehicleSignal{Path: "Vehicle.Cabin.Infotainment.Media.Played.Artist", Value: marker}),
		diary,
	}
	var before event.Position
	for _, e := range planted { // One by one, so that the stores hold several forms of each output.
		before = s.Publish("home", e)
		s.Digest("home")
	}
	_, err := s.Household("home").PublishJSON(t.Context(), [][]byte{[]byte(`{"specversion":"1.0","id":"x","source":"phone/mei","time":"2026-07-10T12:00:00Z","type":"` + marker + `"}`)})
	check(t, err)

	if !strings.Contains(readEverything(t, s, before), marker) || filesHolding(t, s.Dir, marker) == nil {
		t.Fatal("the searches cannot see the marker")
	}
	for asked, reply := range computeEverything(t, s, before) {
		if !strings.Contains(reply, marker) {
			t.Fatalf("%s cannot see the marker: %s", asked, reply)
		}
	}
	pullUntil(t, consumer, marker)
	stream := s.Stream(token, "home", "", "")
	stream.Until("stream.current")
	nc, err := nats.Connect(s.NATS, nats.Token(s.Token))
	check(t, err)
	defer nc.Close()
	facts, err := nc.SubscribeSync("weft.facts.home.>")
	check(t, err)
	check(t, nc.Flush())

	s.Await(webhook, marker, http.StatusServiceUnavailable)

	if _, err := s.Try("forget", "--entity", marker); err == nil || !strings.Contains(err.Error(), "8 events") {
		t.Errorf("unconfirmed: %v", err)
	}
	receipt := s.Run("forget", "--entity", marker, "--yes", "--json")
	if strings.Contains(receipt, marker) || !strings.Contains(receipt, `"events":8`) {
		t.Errorf("the receipt is %s", receipt)
	}
	posted := len(webhook.Posts(marker))
	if files := filesHolding(t, s.Dir, marker); files != nil {
		t.Errorf("the marker is still in %v", files)
	}
	testkit.Until(t, "a fact's removal is announced", func() bool {
		m, err := facts.NextMsg(testkit.Patience)
		check(t, err)
		return strings.Contains(string(m.Data), `"fact.removed"`)
	})

	// The stream has had states that are gone, and the consumer has acknowledged none of them.
	delivered := fmt.Sprint(stream.Until("stream.reset"), stream.Until("scene.closed"), pullUntil(t, consumer, `"fact.removed"`))
	if strings.Contains(strings.ToLower(delivered), marker) {
		t.Errorf("after the forget, subscribers got %s", delivered)
	}
	webhook.Answer(http.StatusOK)
	s.Run("webhook", "retry", "down")
	s.Await(webhook, "fact.removed", http.StatusOK)

	s.Publish("home", planted...)
	if all := readEverything(t, s, before) + s.Log(); strings.Contains(all, marker) {
		i := strings.Index(all, marker)
		t.Errorf("a read shows %s", all[max(0, i-200):i+len(marker)])
	}
	if late := webhook.Posts(marker)[posted:]; len(late) > 0 {
		t.Errorf("a webhook got %v", late)
	}
	s.Run("verify")
	s.Stop()
	if opened := openLog(t, s.Dir); strings.Contains(opened, marker) || !strings.Contains(opened, "specversion") {
		t.Error("the remaining keys open the marker, or open nothing")
	}
}

// pullUntil acknowledges messages up to the first that holds a text, and returns them all. That one stays in the stream.
func pullUntil(t *testing.T, consumer jetstream.Consumer, text string) (pulled []string) {
	for {
		m := testkit.Must(consumer.Next(jetstream.FetchMaxWait(testkit.Patience)))
		pulled = append(pulled, string(m.Data()))
		if strings.Contains(string(m.Data()), text) {
			check(t, m.Nak())
			return pulled
		}
		check(t, m.Ack())
	}
}

// readEverything gathers what each reading route, table and command shows, in lower case.
func readEverything(t *testing.T, s *wefttest.Server, past event.Position) string {
	s.Digest("home")
	var all strings.Builder
	for _, route := range api.Routes {
		if !strings.Contains(route.Path, "{household}") || route.Method != http.MethodGet {
			continue
		}
		if strings.HasSuffix(route.Path, "/stream") {
			messages, _ := s.CatchUp(s.Token, "home", "viewer=mei", "start")
			fmt.Fprint(&all, messages)
			continue
		}
		paths := s.Paths(route.Path, "home", "mei", past)
		for _, asOf := range []string{"", past.String()} {
			query := url.Values{}
			for key, value := range map[string]string{
				"viewer": "mei", "limit": "10000", "as_of": asOf, "from": "2000-01-01", "to": "2100-01-01", "conversation": "c",
			} {
				if slices.Contains(route.Query, key) && value != "" {
					query.Set(key, value)
				}
			}
			for _, path := range paths {
				var reply json.RawMessage
				err := s.Do(t.Context(), route.Method, path, query, nil, &reply)
				// A scene may exist only now, or only in the past.
				if refusal, ok := errors.AsType[*client.Problem](err); !ok || refusal.Status != http.StatusNotFound || len(paths) == 1 {
					check(t, err)
				}
				all.Write(reply)
			}
		}
	}
	for _, asOf := range []string{"", past.String()} {
		var reply json.RawMessage
		question := map[string]string{"query": "who is the doctor that I miss?", "viewer": "mei", "as_of": asOf}
		check(t, s.Household("home").Do(t.Context(), http.MethodPost, "recall", nil, question, &reply))
		all.Write(reply)
	}
	for _, reply := range computeEverything(t, s, past) {
		all.WriteString(reply)
	}
	for table := range strings.FieldsSeq(s.Query("SELECT concat(database, '.', name) FROM system.tables WHERE database LIKE 'weft%'")) {
		all.WriteString(s.Query("SELECT * FROM " + table))
	}
	return strings.ToLower(all.String() + s.Run("export"))
}

// computeEverything gives the replies of queries and of the latest states, in lower case, by what was asked.
// Refusals count too, since they list names.
func computeEverything(t *testing.T, s *wefttest.Server, past event.Position) map[string]string {
	replies, tool := map[string]string{}, s.MCP("--person", "mei")
	for _, q := range []event.Query{
		{Of: "calls", Op: "count", GroupBy: "with"}, {Of: "calls", Op: "count", With: "zqxjkv"},
		{Of: "states", Op: "list", Name: "sign"}, {Of: "states", Op: "last", Name: "artist"},
	} {
		q.At = noon.Add(time.Hour).Format(time.RFC3339)
		for _, asOf := range []string{"", past.String()} {
			result, err := s.Household("home").Query(t.Context(), q, client.Query{Viewer: "mei", AsOf: asOf})
			replies[fmt.Sprint(q, asOf)] = fmt.Sprint(result, err)
		}
		replies[fmt.Sprint("MCP ", q)] = tool("query", q)
	}
	replies["MCP states"] = tool("states", map[string]any{"source": "home"})
	replies["weft states"] = s.Run("states", "--as-of", past.String())
	for asked, reply := range replies {
		replies[asked] = strings.ToLower(reply)
	}
	return replies
}

func TestRetention(t *testing.T) {
	s := wefttest.Start(t, noVectors)
	ago := func(days int) time.Time { return time.Now().AddDate(0, 0, -days) }
	note := func(id string, days int, item string) event.Event {
		e := event.New("phone/mei", id, ago(days), &event.NoteWritten{Text: id})
		e.Item = item
		return e
	}
	s.Publish("home",
		event.New("car/ev", "old-fix", ago(12), &event.LocationFix{Lat: 1, Lon: 1}),
		event.New("car/ev", "new-fix", ago(8), &event.LocationFix{Lat: 1, Lon: 1}),
		note("kept-note", 20, ""), note("old-note", 40, ""), note("draft", 40, "edited"), note("edit", 1, "edited"), note("stale", 40, "left"))
	ids := func() string {
		s.Digest("home")
		// A restart archives again what followed the checkpoint, and the table keeps both rows until it merges.
		return s.Query("SELECT arrayStringConcat(arraySort(groupArray(id)), ' ') FROM weft_store.evidence FINAL WHERE type != 'memory.retention'")
	}

	s.Run("retention", "*=30", "location.*=10", "--yes")
	if got := ids(); got != "draft edit kept-note new-fix" {
		t.Errorf("kept %s", got)
	}
	if rules := s.Run("retention"); !strings.Contains(rules, "location.*  10") {
		t.Errorf("the rules are\n%s", rules)
	}

	// The rules stay in force: what arrives too old goes at the next sweep. An expired item can be revised.
	s.Publish("home", note("late", 50, ""), note("revived", 0, "left"))
	s.Stop()
	s.Restart()
	awaitText(t, "draft edit kept-note new-fix revived", ids)
}

func TestForgettingAWholeHousehold(t *testing.T) {
	s := wefttest.Start(t, noVectors)
	events := simulate(2)
	s.Publish("home", events...)
	s.Publish("neighbour", events...)
	want := s.Digest("neighbour")

	// What arrives after a preview was not shown, and so stays.
	var preview steward.Preview
	check(t, s.Household("home").Do(t.Context(), http.MethodPost, "forget", url.Values{"preview": {"true"}}, steward.Selector{All: true}, &preview))
	s.Publish("home", event.New("phone/mei", "later", noon, &event.NoteWritten{Text: "x"}))
	if receipt := forget(t, s, "home", steward.Selector{All: true, Until: preview.Position}); receipt.Events != preview.Events {
		t.Errorf("forgot %d events, but showed %d", receipt.Events, preview.Events)
	}
	if receipt := forget(t, s, "home", steward.Selector{All: true}); receipt.Events != 1 {
		t.Errorf("%d events were left", receipt.Events)
	}
	if s.Digest("home") != s.Digest("nobody") || s.Digest("neighbour") != want {
		t.Error("the household is not empty, or its neighbour has changed")
	}
	if left := s.Query("SELECT count() FROM weft_store.items WHERE household = 'home' AND NOT removed"); left != "0" {
		t.Errorf("%s outputs are left", left)
	}
}

// BenchmarkForget reports how long a preview takes, how long after the request one event of a
// million is unreadable, how long reads of its household wait, and when it is erased.
func BenchmarkForget(b *testing.B) {
	s, events := wefttest.Start(b, noVectors), 0
	var chosen []event.Ref
	var batch []event.Event
	for upload := range simulator.Uploads(simulator.Config{Seed: 1, Start: noon.AddDate(-10, 0, 0), Days: 3650}) {
		batch = append(batch, upload.Event)
		if len(batch) < event.MaxBatchEvents {
			continue
		}
		s.Publish("home", batch...)
		chosen = append(chosen, batch[0].Ref())
		events += len(batch)
		batch = nil
		if events >= 1_000_000 {
			break
		}
	}
	h := s.Household("home")
	check(b, h.Do(b.Context(), http.MethodPost, "sync", nil, nil, nil))

	b.ResetTimer()
	for _, ref := range chosen[:min(b.N, len(chosen))] {
		for unit, effects := range map[string]string{"s-preview": "true", "s-preview-no-effects": "false"} {
			began := time.Now()
			query := url.Values{"preview": {"true"}, "effects": {effects}}
			check(b, h.Do(b.Context(), http.MethodPost, "forget", query, steward.Selector{Events: []event.Ref{ref}}, nil))
			b.ReportMetric(time.Since(began).Seconds(), unit)
		}
		began, done := time.Now(), make(chan error)
		go func() {
			done <- h.Do(b.Context(), http.MethodPost, "forget", nil, steward.Selector{Events: []event.Ref{ref}}, nil)
		}()
		lastSeen := began
		testkit.Until(b, "the event is unreadable", func() bool {
			var page struct{ Items []json.RawMessage }
			check(b, h.Do(b.Context(), http.MethodGet, "evidence", url.Values{"source": {ref.Source}, "id": {ref.ID}, "viewer": {"*"}}, nil, &page))
			if len(page.Items) == 0 {
				return true
			}
			lastSeen = time.Now()
			time.Sleep(80 * time.Millisecond) // Frequent reads would slow what is measured.
			return false
		})
		b.ReportMetric(lastSeen.Sub(began).Seconds(), "s-unreadable")
		b.ReportMetric(time.Since(began).Seconds(), "s-reads-resume")
		check(b, testkit.Receive(b, done))
		b.ReportMetric(time.Since(began).Seconds(), "s-erased")
	}
	b.ReportMetric(float64(events), "events")
}
