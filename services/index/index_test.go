package index_test

import (
	"encoding/json"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/vectortest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/internal/vector"
	"github.com/weftlog/weft/services/simulator"
)

var noon = time.Date(2025, 6, 18, 12, 0, 0, 0, time.UTC)

func note(id, said string, daysAgo int) event.Event {
	e := event.New("phone/mei", id, noon.AddDate(0, 0, -daysAgo), &event.NoteWritten{Text: said})
	e.Person = "mei"
	return e
}

type body = map[string]any

// home is the household that the tests use.
type home struct {
	*wefttest.Server
	t testing.TB
}

func start(t testing.TB, args ...string) home { return home{wefttest.Start(t, args...), t} }

func (h home) post(route string, request, reply any) error {
	return h.Household("home").Do(h.t.Context(), http.MethodPost, route, nil, request, reply)
}

func (h home) sync(events ...event.Event) event.Position {
	h.t.Helper()
	var position event.Position
	if len(events) > 0 {
		position = h.Publish("home", events...)
	}
	if err := h.post("sync", nil, nil); err != nil {
		h.t.Fatal(err)
	}
	return position
}

// recall returns the reply, and its events in order.
func (h home) recall(question body) (reply query.Reply, events []client.Evidence) {
	h.t.Helper()
	if question["at"] == nil {
		question["at"] = noon
	}
	if err := h.post("recall", question, &reply); err != nil {
		h.t.Fatal(err)
	}
	events = make([]client.Evidence, len(reply.Evidence))
	for i, raw := range reply.Evidence {
		if err := json.Unmarshal(raw, &events[i]); err != nil || events[i].Position == 0 {
			h.t.Fatalf("%s is not an event with a position: %v", raw, err)
		}
	}
	return reply, events
}

func (h home) wantFirst(question body, id, mode string) query.Reply {
	h.t.Helper()
	reply, events := h.recall(question)
	if len(events) == 0 || events[0].ID != id || reply.Mode != mode || (reply.Note == "") != (mode == query.Hybrid) {
		h.t.Errorf("%v: want %s first and mode %s; got %s (%s) and\n%s", question, id, mode, reply.Mode, reply.Note, reply.Context)
	}
	return reply
}

// endpoint is an embeddings API whose vectors are sums of a random vector for each word.
type endpoint struct {
	url   string
	down  atomic.Bool
	texts atomic.Int64
	words sync.Map
}

func newEndpoint(t testing.TB) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if e.down.Load() || json.NewDecoder(r.Body).Decode(&request) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var data []body
		for i, said := range request.Input {
			data = append(data, body{"index": i, "embedding": e.embed(said)})
		}
		e.texts.Add(int64(len(data)))
		_ = json.NewEncoder(w).Encode(body{"data": data})
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func (e *endpoint) embed(said string) []int {
	sum := make([]int, 384)
	for _, term := range text.Terms(said) {
		word, known := e.words.Load(term)
		if !known {
			hash := fnv.New64a()
			_, _ = hash.Write([]byte(term))
			random, v := rand.New(rand.NewPCG(hash.Sum64(), 0)), make([]int8, len(sum))
			for i := range v {
				v[i] = int8(random.IntN(7) - 3)
			}
			word, _ = e.words.LoadOrStore(term, v)
		}
		for i, x := range word.([]int8) {
			sum[i] += int(x)
		}
	}
	return sum
}

func (e *endpoint) flags() []string {
	return []string{"--embedding-url", e.url, "--embedding-model", "scripted"}
}

// points lists the ids of the events that have a vector, with their model.
func (h home) points() string {
	return strings.ReplaceAll(h.Query(`SELECT concat(splitByChar('@', model)[1], ':', splitByChar(' ', id)[3]) AS point
		FROM weft_store.vectors FINAL WHERE kind = 'event' AND vector != '' ORDER BY point`), "\n", " ")
}

func TestVectorsFollowRegistrations(t *testing.T) {
	t.Parallel()
	h := start(t, newEndpoint(t).flags()...)
	diary := func(id, data string) event.Event {
		return event.Event{Source: "phone/mei", ID: id, Type: "x.diary", Time: noon, Data: json.RawMessage(data)}
	}
	register := func(field string) {
		testkit.Must(h.Household("home").RegisterType(t.Context(), event.Registration{
			Type: "x.diary", Schema: json.RawMessage(`{"properties": {"a": {}, "b": {}}}`), Fields: []event.RegisteredField{{Field: field, As: event.AsText}},
		}))
	}
	expect := func(want string, events ...event.Event) {
		t.Helper()
		h.sync(events...)
		if got := h.points(); got != want {
			t.Errorf("the vectors are %q, want %q", got, want)
		}
	}
	expect("", diary("1", `{"a": "picnic"}`), diary("2", `{"b": "dentist"}`))
	register("a")
	expect("scripted:1")
	expect("scripted:1 scripted:3", diary("3", `{"a": "oboe"}`))
	h.wantFirst(body{"query": "oboe", "types": []string{"x.diary"}}, "3", query.Hybrid)
	register("b")
	expect("scripted:2")
}

func TestBasketballQuestion(t *testing.T) {
	cfg := simulator.Config{Days: 1}
	var events []event.Event
	for u := range simulator.Uploads(cfg) {
		if !u.At.After(cfg.QuestionTime()) {
			events = append(events, u.Event)
		}
	}
	h := start(t, "--embedding-model", "english")
	// The index is cached first, so that the drive reaches it as a change.
	h.sync(events[:len(events)/2]...)
	h.recall(body{"query": "anything", "viewer": "mei"})
	h.sync(events[len(events)/2:]...)

	reply, found := h.recall(body{"query": simulator.Question, "at": cfg.QuestionTime(), "viewer": "mei", "k": 5})
	for kind, says := range map[string]string{
		event.TypeVisionDetection: "blue bag", event.TypeCalendarEntry: "Basketball training", event.TypeVehicleRoute: "eta",
	} {
		if !slices.ContainsFunc(found, func(e client.Evidence) bool { return e.Type == kind && strings.Contains(string(e.Data), says) }) {
			t.Errorf("no %s with %q in\n%s", kind, says, reply.Context)
		}
	}
	if !reply.Found || reply.Mode != query.Hybrid {
		t.Errorf("found: %t, mode: %s (%s)", reply.Found, reply.Mode, reply.Note)
	}

	// A scene of telemetry alone is cited by an event that only the store has.
	if _, found := h.recall(body{"query": "drove to work", "types": []string{"scene"}, "at": cfg.QuestionTime()}); len(found) == 0 {
		t.Error("no event stands for the drive")
	}
	printed := h.Run("recall", "--explain", "--viewer", "mei", "--at", cfg.QuestionTime().Format(time.RFC3339), simulator.Question)
	for _, want := range []string{"blue bag", "Terms", "present +", "packed"} {
		if !strings.Contains(printed, want) {
			t.Errorf("weft recall --explain does not print %q:\n%s", want, printed)
		}
	}
}

func TestRevisionsThePastAndBadQuestions(t *testing.T) {
	model := newEndpoint(t)
	h := start(t, model.flags()...)
	revision := func(n int64, id, said string) event.Event {
		e := note(id, said, 3)
		e.Item, e.Revision, e.Deleted = "code", n, said == ""
		return e
	}
	first := h.sync(revision(1, "v1", "the gate code is 1111"), note("other", "buy lemons", 9))
	h.wantFirst(body{"query": "gate code"}, "v1", query.Hybrid)

	h.sync(revision(3, "v3", "the gate code is 3333"))
	h.sync(revision(2, "v2", "the gate code is 2222"))
	if reply := h.wantFirst(body{"query": "gate code"}, "v3", query.Hybrid); strings.Contains(reply.Context, "1111") || strings.Contains(reply.Context, "2222") {
		t.Errorf("an old revision is in\n%s", reply.Context)
	}
	if got := h.points(); got != "scripted:other scripted:v3" {
		t.Errorf("vectors: %s", got)
	}
	h.sync(revision(4, "v4", ""))
	if reply, _ := h.recall(body{"query": "gate code"}); reply.Found || h.points() != "scripted:other" {
		t.Errorf("vectors %s after a deletion, and\n%s", h.points(), reply.Context)
	}
	h.wantFirst(body{"query": "gate code", "as_of": first}, "v1", query.Hybrid)

	// Vectors outlast a restart and a replay.
	h.Stop()
	h.Restart()
	h.sync()
	before := model.texts.Load()
	h.Run("replay")
	h.sync()
	if model.texts.Load() != before {
		t.Errorf("%d texts were embedded again", model.texts.Load()-before)
	}
	h.wantFirst(body{"query": "lemons"}, "other", query.Hybrid)

	model.down.Store(true)
	h.Publish("home", note("late", "return the library books", 1))
	h.wantFirst(body{"query": "library"}, "late", query.Lexical)
	if err := h.post("sync", nil, nil); err == nil {
		t.Error("sync must not claim that the vectors are current")
	}
	model.down.Store(false)
	h.sync()
	h.wantFirst(body{"query": "library"}, "late", query.Hybrid)

	chosen := &event.StrategyChosen{Strategy: json.RawMessage(`{"recall": {"budget_tokens": 99}}`)}
	h.sync(event.New("assistant/owner", "strategy", noon, chosen))
	if reply, _ := h.recall(body{"query": "library"}); reply.Trace.Budget != 99 {
		t.Errorf("the budget is %d under a new strategy", reply.Trace.Budget)
	}

	for field, question := range map[string]body{
		"query": {"query": " "}, "k": {"query": "a", "k": 0}, "budget": {"query": "a", "budget": 3},
		"at": {"query": "a", "at": "noon"}, "types": {"query": "a", "types": []string{"photo"}},
		"sources": {"query": "a", "sources": []string{"mei"}}, "viewer": {"query": "a", "viewer": "*"},
		"as_of": {"query": "a", "as_of": "then"}, "question": {"question": "a"},
	} {
		problem, ok := errors.AsType[*client.Problem](h.post("recall", question, nil))
		if !ok || problem.Status != http.StatusBadRequest || !strings.Contains(problem.Detail, field) {
			t.Errorf("%v: got %v, want a 400 that names %s", question, problem, field)
		}
	}
}

// Not a score, a count or a word of anyone else's reply may change.
func TestPrivateEvidenceChangesNothingForOthers(t *testing.T) {
	h := start(t, newEndpoint(t).flags()...)
	juns := note("juns", "pottery glaze recipe", 4)
	juns.Person, juns.Visibility = "jun", event.Private
	h.sync(note("shared", "the pottery shop closes early", 2), note("other", "buy lemons", 9), juns)

	replies := func() (all []string) {
		for _, question := range []body{{}, {"viewer": "jun"}, {"viewer": "ethan"}, {"viewer": "", "person": "mei"}, {"as_of": time.Now().Add(time.Hour)}} {
			question["query"] = "pottery class surprise photos"
			reply, _ := h.recall(question)
			reply.Position = 0
			raw, _ := json.Marshal(reply)
			all = append(all, string(raw))
		}
		return all
	}
	before := replies()
	secrets := []event.Event{
		note("secret", "surprise: book the pottery class", 2),
		event.New("phone/mei", "fact", noon, &event.FactStated{Entity: "jun", Property: "surprise", Value: "pottery class"}),
		event.New("phone/mei", "photo", noon, &event.PhotoTaken{Caption: "pottery class surprise"}),
	}
	for i := range secrets {
		secrets[i].Person, secrets[i].Visibility = "mei", event.Private
	}
	h.sync(secrets...)
	for i, after := range replies() {
		if after != before[i] {
			t.Errorf("reply %d changed\nfrom %s\n  to %s", i, before[i], after)
		}
	}
	h.wantFirst(body{"query": "book a class", "viewer": "mei"}, "secret", query.Hybrid)
}

func TestForgetting(t *testing.T) {
	h := start(t, newEndpoint(t).flags()...)
	position := h.sync(note("gone", "zqxmarker in the attic", 2), note("kept", "boxes in the attic", 9))
	h.wantFirst(body{"query": "zqxmarker"}, "gone", query.Hybrid)
	h.wantFirst(body{"query": "zqxmarker", "as_of": position}, "gone", query.Hybrid)

	if err := h.post("forget", body{"events": []event.Ref{{Source: "phone/mei", ID: "gone"}}}, nil); err != nil {
		t.Fatal(err)
	}
	if left := h.Query("SELECT count() FROM weft_store.vectors WHERE id LIKE '%gone'"); left != "0" {
		t.Errorf("%s rows of its vector are left", left)
	}
	for _, question := range []body{{"query": "attic"}, {"query": "attic", "as_of": position}} {
		if raw, _ := json.Marshal(h.wantFirst(question, "kept", query.Hybrid)); strings.Contains(string(raw), "zqx") {
			t.Errorf("%v: %s", question, raw)
		}
	}
}

func TestVectorsInQdrant(t *testing.T) {
	qdrant, certificate := vectortest.StartQdrant(t)
	t.Setenv("SSL_CERT_FILE", certificate)
	t.Setenv("WEFT_QDRANT_API_KEY", qdrant.APIKey)
	h := start(t, append(newEndpoint(t).flags(), "--qdrant", qdrant.URL)...)
	gone, deletion := note("gone", "skis in the attic", 2), note("deletion", "", 1)
	gone.Item, deletion.Item, deletion.Revision, deletion.Deleted = "skis", "skis", 1, true
	h.sync(gone, note("kept", "boxes in the attic", 9))
	h.wantFirst(body{"query": "skis"}, "gone", query.Hybrid)
	h.sync(deletion)

	store, err := vector.OpenQdrant(t.Context(), qdrant)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close() }()
	left, err := store.Versions(t.Context(), vector.Space{Model: "scripted", Household: "home"})
	if err != nil || left["event phone/mei kept"] == 0 || left["event phone/mei gone"] != 0 {
		t.Errorf("Qdrant holds %v (%v)", left, err)
	}
}

func TestChangingTheModel(t *testing.T) {
	h := start(t, "--embedding-model", "none")
	h.sync(note("dog", "took the puppy to the vet", 1), note("tax", "filed the tax return", 5))
	h.wantFirst(body{"query": "puppy"}, "dog", query.Lexical)
	restart := func(args ...string) {
		h.Stop()
		h.Server = wefttest.StartIn(t, h.Dir, args...)
	}

	restart("--embedding-model", "english")
	h.sync()
	byMeaning := body{"query": "animal doctor"}
	h.wantFirst(byMeaning, "dog", query.Hybrid)
	h.wantFirst(body{"query": "puppy 小狗带去看兽医了吗"}, "dog", query.Lexical)

	// The old model answers for as long as the new one has not caught up.
	model := newEndpoint(t)
	model.down.Store(true)
	restart(model.flags()...)
	if err := h.post("sync", nil, nil); err == nil {
		t.Error("sync must fail while the new model is down")
	}
	h.wantFirst(byMeaning, "dog", query.Hybrid)

	model.down.Store(false)
	testkit.Until(t, "only the new model has vectors", func() bool { return h.points() == "scripted:dog scripted:tax" })
	h.wantFirst(body{"query": "tax"}, "tax", query.Hybrid)
	var status struct{ Index index.Status }
	if err := json.Unmarshal([]byte(h.Run("status", "--json")), &status); err != nil || status.Index.Model != "scripted" || status.Index.Lag != 0 {
		t.Errorf("status: %+v, %v", status, err)
	}
}
