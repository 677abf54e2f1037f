package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/steward"
)

// ownEvents has a line for each event: its id, source and person, July day and time, type and data.
const ownEvents = `
c1 home/coffee@mei 13T07:00 x.coffee.brew {"power": "on", "drink": "espresso", "volume_ml": 40, "tank": {"level": 80}}
c2 home/coffee     13T07:30 x.coffee.brew {"power": "off", "leaking": false}
c3 home/coffee@mei 14T07:00 x.coffee.brew {"power": "on", "drink": "lungo", "volume_ml": 110, "tank": {"level": 70}}
c4 home/coffee@jun 14T07:10 x.coffee.brew {"power": "on", "drink": "flat white", "volume_ml": 160, "tank": {"level": 55}}
c5 home/coffee     14T07:20 x.coffee.brew {"power": "off"}
p1 home/feeder     14T06:00 x.pet.meal    {"pet": "Miso", "grams": 30, "bowl": "full"}
p2 home/feeder     14T18:00 x.pet.meal    {"pet": "Miso", "grams": 250, "bowl": "full", "remark": "jammed"}
p3 home/feeder     14T18:00 x.pet.meal    {"pet": "Miso", "grams": 25, "bowl": "empty", "remark": "left the salmon"}
p4 home/feeder     14T18:00 x.pet.meal    {"pet": "Tofu", "grams": 60}
m1 phone/mei@mei   13T21:00 x.mood        {"score": 2, "entry": "Dreading the dentist", "tags": ["teeth"]}
m2 home/tablet@mei 14T21:00 x.mood        {"score": 5, "entry": "Picnic by the river"}
m3 home/tablet@jun 14T21:05 x.mood        {"score": 3, "entry": "Busy"}
m4 home/tablet@jun 14T22:00 x.mood        {"score": 1, "entry": "Lost the zeppelin"}`

const ownNow = "2026-07-15T12:00:00+08:00"

// ownEvidence has p3 revise p2, and makes m4 private.
func ownEvidence(lines string) (events []event.Event) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		words := strings.Fields(line)
		e := event.Event{ID: words[0], Type: words[3], Data: json.RawMessage(strings.Join(words[4:], " "))}
		e.Source, e.Person, _ = strings.Cut(words[1], "@")
		e.Time = testkit.Must(time.Parse(time.RFC3339, "2026-07-"+words[2]+":00+08:00"))
		switch e.ID {
		case "p2", "p3":
			e.Item = "supper"
		case "m4":
			e.Visibility = event.Private
		}
		events = append(events, e)
	}
	return events
}

// ownAnswers is what Mei is told, and "" where there is to be no computed answer.
var ownAnswers = [][2]string{
	{"Is the coffee machine on?", "false"},
	{"For how long was the coffee machine on yesterday?", "1200"},
	{"What is the coffee machine's tank level?", "55"},
	{"Is the coffee machine leaking?", "false"},
	{"How much coffee did I drink this week?", "150"},
	{"How much coffee did Jun drink yesterday?", "160"},
	{"How many grams of food did Miso eat yesterday?", "55"},
	{"Is Miso's bowl empty?", "true"},
	{"What was my average mood this week?", "3.5"},
	{"What is Jun's mood?", "3"},
	{"How many coffees did I have yesterday?", ""},
	{"How much food was eaten yesterday?", ""},
	{"What was my total mood this week?", ""},
}

// ownTypes reads one household.
type ownTypes struct {
	*wefttest.Server
	t         *testing.T
	household string
	viewer    string
	asOf      []string
}

func (o ownTypes) call(method, route string, body any) gjson.Result {
	o.t.Helper()
	var reply json.RawMessage
	query := url.Values{"viewer": {o.viewer}, "as_of": o.asOf}
	testkit.Check(o.t, o.Household(o.household).Do(o.t.Context(), method, route, query, body, &reply))
	return gjson.ParseBytes(reply)
}

func (o ownTypes) recall(question string) gjson.Result {
	return o.call(http.MethodPost, "recall", map[string]string{"query": question, "at": ownNow})
}

func (o ownTypes) states() string {
	return o.call(http.MethodGet, "states", nil).Get("items.#.[entity,value,unit]").Raw
}

// everything is what must not depend on how the events arrived.
func (o ownTypes) everything() string {
	said := []string{o.call(http.MethodGet, "states", nil).Get("items").Raw, o.recall("salmon, jammed, picnic or zeppelin").Get("context").Str}
	for _, c := range ownAnswers {
		said = append(said, o.recall(c[0]).Get("answer").Raw)
	}
	return strings.Join(said, "\n")
}

func (o ownTypes) expect(what, got, want string) {
	o.t.Helper()
	if got != want {
		o.t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func (o ownTypes) forget(selector steward.Selector) {
	testkit.Check(o.t, o.Household(o.household).Do(o.t.Context(), http.MethodPost, "forget", nil, selector, nil))
}

func TestRegisteredTypes(t *testing.T) {
	t.Parallel()
	s := start(t)
	in := func(t *testing.T, household string) ownTypes {
		return ownTypes{Server: s, t: t, household: household, viewer: "mei"}
	}
	files := testkit.Must(filepath.Glob(peer.Root(t, "docs", "examples", "types", "*.json")))
	unfit := ownEvidence(`u1 home/feeder 12T06:00 x.pet.meal {"grams": "lots", "bowl": "upset", "remark": "raccoon"}`)

	home := in(t, "home")
	unregistered := s.Publish("home", slices.Concat(ownEvidence(ownEvents), unfit)...)
	inert := home.everything()
	home.expect("unregistered states", home.states(), "[]")
	for _, file := range files {
		s.Run("type", "register", "--household", "home", file)
	}
	registered := home.everything()

	t.Run("earlier events count", func(t *testing.T) {
		home := in(t, "home")
		home.expect("states", home.states(), `[["x.coffee.brew/leaking",false,""],["x.coffee.brew/power","off",""],["x.coffee.brew/tank.level",55,"%"],`+
			`["x.coffee.brew/volume_ml",160,"ml"],["x.pet.meal/bowl/Miso","empty",""],["x.pet.meal/bowl/_","upset",""],["x.pet.meal/grams/Miso",25,"g"],`+
			`["x.pet.meal/grams/Tofu",60,"g"],["x.mood/score/jun",3,""],["x.mood/score/mei",5,""],["x.mood/score/mei",2,""]]`)
		for _, c := range ownAnswers {
			home.expect(c[0], home.recall(c[0]).Get("answer.value").Raw, c[1])
		}
		for words, id := range map[string]string{"river picnic": "m2", "teeth": "m1", "salmon": "p3", "raccoon": "u1", "jammed": "", "zeppelin": ""} {
			home.expect(words, home.recall(words).Get("evidence.0.id").Str, id)
		}
		all := event.Query{Of: "metrics", Op: "sum", Name: "x.pet.meal/grams"}
		home.expect("both pets' food", home.call(http.MethodPost, "query", all).Get("value").Raw, "115")
		jun, past := home, home
		jun.viewer, past.asOf = "jun", []string{unregistered.String()}
		jun.expect("Jun's own words", jun.recall("zeppelin").Get("evidence.0.id").Str, "m4")
		jun.expect("Jun's own mood", jun.recall("What is my mood?").Get("answer.value").Raw, "1")
		home.expect("SQL", s.Query("SELECT sum(value_number) FROM weft.custom_fields WHERE household = 'home' AND field = 'score'"), "10")
		home.expect("as_of", past.everything(), inert)
	})

	t.Run("in any order", func(t *testing.T) {
		events := ownEvidence(ownEvents)
		for i, file := range files {
			e := event.Event{Source: "assistant/weft", ID: file, Type: event.TypeRegistration, Time: events[1].Time, Data: testkit.Must(os.ReadFile(file))}
			older := event.New(e.Source, fmt.Sprint(i), events[0].Time, &event.Registration{Type: gjson.GetBytes(e.Data, "type").Str, Removed: true})
			events = append(events, e, older)
		}
		s.Publish("at-once", events...)
		want := in(t, "at-once").everything()
		for seed := range uint64(2) {
			shuffled := in(t, fmt.Sprint("shuffled-", seed))
			rand.New(rand.NewPCG(seed, 1)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			for some := range slices.Chunk(events, 3) {
				s.Publish(shuffled.household, some...)
				shuffled.states() // So that what follows changes what is cached.
			}
			shuffled.expect("answers", shuffled.everything(), want)
			shuffled.expect("the digest", s.Digest(shuffled.household), s.Digest("at-once"))
		}
	})

	t.Run("export and import", func(t *testing.T) {
		copied, file := in(t, "copy"), filepath.Join(t.TempDir(), "home.jsonl")
		exported := s.Run("export", "--household", "home")
		testkit.Check(t, os.WriteFile(file, []byte(exported), 0o600))
		// Twice, since an event that no longer fits is still a harmless repeat.
		s.Run("import", "--household", "copy", file)
		s.Run("import", "--household", "copy", file)
		copied.expect("answers", copied.everything(), registered)
		copied.expect("the digest", s.Digest("copy"), s.Digest("home"))
	})

	t.Run("removing and forgetting", func(t *testing.T) {
		home, h := in(t, "home"), s.Household("home")
		digest := s.Digest("home")
		var removals []event.Ref
		for _, r := range testkit.Must(h.Types(t.Context())) {
			written := testkit.Must(h.RemoveType(t.Context(), r.Type))
			removals = append(removals, event.Ref{Source: written.Source, ID: written.ID})
		}
		home.expect("without registrations", home.everything(), inert)
		late := ownEvidence(`u2 home/feeder 15T06:00 x.pet.meal {"pet": "Miso", "grams": -5}`)
		s.Publish("home", late...)
		exported := strings.Split(strings.TrimSpace(s.Run("export", "--household", "home")), "\n")
		home.expect("the last event before the registrations", gjson.Get(exported[len(exported)-7], "id").Str, "u2")

		home.forget(steward.Selector{Events: removals})
		home.expect("with the removals forgotten", home.recall("How much food did Miso eat this week?").Get("answer.value").Raw, "50")
		home.forget(steward.Selector{Events: []event.Ref{late[0].Ref()}})
		home.expect("with the event forgotten", home.everything(), registered)
		home.expect("the digest", s.Digest("home"), digest)
	})

	s.Kill()
	s.Restart()
	result, err := s.Household("home").Publish(t.Context(), ownEvidence(`u3 phone/mei@mei 15T06:00 x.mood {"score": 9}`)...)
	if refusal := fmt.Sprint(err, result.Err()); !strings.Contains(refusal, "data.score: 9 is above the maximum of 5") {
		t.Errorf("after a restart: %s", refusal)
	}
	t.Run("topics and alerts", func(t *testing.T) {
		nc := testkit.Must(nats.Connect(s.NATS, nats.Token(s.Token)))
		defer nc.Close()
		sub := testkit.Must(nc.SubscribeSync("weft.states.copy.>"))
		testkit.Check(t, nc.Flush())
		s.Publish("copy", event.Event{Source: "home/coffee", ID: "leak", Type: "x.coffee.brew", Time: time.Now(), Data: []byte(`{"power": "on", "leaking": true}`)})
		var heard []string
		for range 2 {
			msg := testkit.Must(sub.NextMsg(testkit.Patience))
			heard = append(heard, msg.Subject+" "+gjson.GetBytes(msg.Data, "data.value").Raw)
		}
		in(t, "copy").expect("the messages", strings.Join(heard, ", "), `weft.states.copy._.power "on", weft.states.copy._.moisture true`)
		in(t, "copy").expect("the alerts", in(t, "copy").call(http.MethodGet, "alerts", nil).Get("items.#.kind").Raw, `["hazard"]`)
	})
	s.Run("replay", "--household", "home")
	home = in(t, "home")
	home.expect("after a replay", home.everything(), registered)
}
