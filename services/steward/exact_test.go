package steward_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/steward"
)

func preview(t *testing.T, s *wefttest.Server, household string, selector steward.Selector, query string) (p steward.Preview, raw string) {
	t.Helper()
	values, err := url.ParseQuery("preview=true&" + query)
	check(t, err)
	var reply json.RawMessage
	check(t, s.Household(household).Do(t.Context(), http.MethodPost, "forget", values, selector, &reply))
	check(t, json.Unmarshal(reply, &p))
	return p, string(reply)
}

// listed gives the sorted ids of the events that GET evidence has, private ones too.
func listed(t *testing.T, s *wefttest.Server, household string, query url.Values) []string {
	t.Helper()
	all := url.Values{"viewer": {"*"}, "limit": {"10000"}}
	for name, values := range query {
		all[name] = values
	}
	var page struct{ Items []event.Event }
	check(t, s.Household(household).Do(t.Context(), http.MethodGet, "evidence", all, nil, &page))
	var ids []string
	for _, e := range page.Items {
		ids = append(ids, e.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func expectLeft(t *testing.T, s *wefttest.Server, household, want string) {
	t.Helper()
	if got := strings.Join(listed(t, s, household, nil), " "); got != want {
		t.Errorf("%s has %q, want %q", household, got, want)
	}
}

func meis(id string, data event.Payload) event.Event {
	e := event.New("phone/mei", id, noon, data)
	e.Person = "mei"
	return e
}

func only(events ...event.Event) (selector steward.Selector) {
	for _, e := range events {
		selector.Events = append(selector.Events, e.Ref())
	}
	return selector
}

func TestForgettingTakesExactlyWhatWasMeant(t *testing.T) {
	t.Parallel()
	s := wefttest.Start(t, noVectors)

	t.Run("a preview explains, and a doubtful match stays until it is included", func(t *testing.T) {
		diary := meis("diary", &event.NoteWritten{Text: "I miss Will Turner, secretly"})
		diary.Visibility = event.Private
		s.Publish("will",
			meis("card", &event.ContactCard{Name: "Will Turner", Aliases: []string{"Will"}, Phones: []string{"+1 202 555 0144"}}),
			meis("sms", &event.MessageText{From: "+12025550144", Text: "I live in Lisbon"}),
			meis("maybe", &event.NoteWritten{Text: "Will is late"}), meis("perhaps", &event.NoteWritten{Text: "Mr Turner rang"}),
			meis("verb", &event.NoteWritten{Text: "It will rain"}), diary)
		selector := steward.Selector{Entity: "Will Turner"}

		p, raw := preview(t, s, "will", selector, "")
		if p.Events != 3 || p.Private != 1 || p.Texts.Total != 2 || p.Doubtful.Total != 2 || strings.Contains(raw, "secretly") || p.Types["note.written"] != 0 {
			t.Errorf("the household's preview is %s", raw)
		}
		lisbon := slices.IndexFunc(p.Facts.Items, func(e steward.Effect) bool { return strings.Contains(e.Summary, "lives in Lisbon") })
		if lisbon < 0 || p.Facts.Items[lisbon].Fate != steward.Goes || p.Scenes == nil {
			t.Errorf("the effects are %s", raw)
		}
		if _, raw := preview(t, s, "will", selector, "viewer=jun"); strings.Contains(raw, "secretly") {
			t.Errorf("Jun's preview is %s", raw)
		}

		var whys []string
		for after := ""; len(whys) < 10; {
			page, _ := preview(t, s, "will", selector, "viewer=mei&limit=1&after="+after)
			for _, m := range page.Texts.Items {
				whys = append(whys, gjson.GetBytes(m.Event, "id").Str+": "+m.Why)
			}
			if page.Texts.Next == 0 {
				break
			}
			after = page.Texts.Next.String()
		}
		if len(whys) != 3 || !slices.Contains(whys, `sms: its sender is "+12025550144"`) || !slices.Contains(whys, `diary: its text says "Will Turner"`) {
			t.Errorf("Mei's pages say %q", whys)
		}

		said := s.Run("forget", "--household", "will", "--entity", "Will Turner", "--include", "phone/mei:perhaps", "--yes")
		if !strings.Contains(said, "Kept 1 event") {
			t.Errorf("the receipt is %s", said)
		}
		expectLeft(t, s, "will", "maybe verb")
	})

	t.Run("a name that two people have is refused", func(t *testing.T) {
		s.Publish("anas", meis("a", &event.ContactCard{Name: "Ana Silva", Aliases: []string{"Ana"}}), meis("b", &event.ContactCard{Name: "Ana Lopez", Aliases: []string{"Ana"}}))
		if _, err := s.Try("forget", "--household", "anas", "--entity", "Ana", "--yes"); err == nil || !strings.Contains(err.Error(), `"ana-lopez", "ana-silva"`) {
			t.Errorf("got %v", err)
		}
		forget(t, s, "anas", steward.Selector{Entity: "ana-lopez"})
		expectLeft(t, s, "anas", "a")

		s.Publish("couple", meis("a", &event.ContactCard{Name: "Ana Silva", Phones: []string{"+12025550100", "+12025550111"}}),
			meis("b", &event.ContactCard{Name: "Bo Silva", Phones: []string{"+12025550100", "+12025550122"}}))
		if _, err := s.Try("forget", "--household", "couple", "--entity", "Bo Silva", "--yes"); err == nil || !strings.Contains(err.Error(), "distinct_from") {
			t.Errorf("got %v", err)
		}
		s.Publish("couple", meis("apart", &event.FactStated{Entity: "Ana Silva", Property: "distinct_from", Value: "Bo Silva"}))
		forget(t, s, "couple", steward.Selector{Entity: "Bo Silva"})
		expectLeft(t, s, "couple", "a")
	})

	t.Run("a range takes what the evidence lists", func(t *testing.T) {
		events := slices.DeleteFunc(simulate(3), func(e event.Event) bool { return e.Type == event.TypeCalendarEntry || e.Item != "" })
		s.Publish("range", events...)
		rng := rand.New(rand.NewPCG(3, 0))
		for range 10 {
			// Bounds that fall on events' own times are where two rules would differ.
			from := events[rng.IntN(len(events))].Time
			selector := steward.Selector{From: from, To: from.Add(time.Duration(1+rng.IntN(90)) * time.Minute)}
			want := listed(t, s, "range", url.Values{"from": {from.Format(time.RFC3339Nano)}, "to": {selector.To.Format(time.RFC3339Nano)}})
			if p, _ := preview(t, s, "range", selector, "effects=false"); p.Events != len(want) {
				t.Errorf("%v to %v takes %d events, and lists %d", from, selector.To, p.Events, len(want))
			}
		}
	})

	t.Run("feedback goes with its fact, however it names it", func(t *testing.T) {
		fact := meis("fact", &event.FactStated{Entity: "mei", Property: "diagnosis", Value: "Zqmarker"})
		again := meis("again", &event.FactStated{Entity: "mei", Property: "diagnosis", Value: "Zqmarker"})
		s.Publish("feedback", fact, meis("other", &event.FactStated{Entity: "mei", Property: "likes", Value: "tea"}))
		for id, f := range map[string]client.Feedback{
			"confirm": {Action: event.Confirm, Entity: "Mei", Property: "diagnosis", Was: "zqmarker"},
			"pin":     {Action: event.Pin, Entity: "mei", Property: "diagnosis", Was: "Zqmarker"},
			"retract": {Action: event.Retract, Entity: "mei", Property: "diagnosis", Was: "Zqmarker"},
			"correct": {Entity: "mei", Property: "diagnosis", Was: "Zqmarker", Value: "none"},
			"new":     {Entity: "mei", Property: "diagnosis", Value: "healthy"},
			"tea":     {Action: event.Confirm, Entity: "mei", Property: "likes", Was: "tea"},
		} {
			f.ID = id
			_, err := s.Household("feedback").Feedback(t.Context(), "", f)
			check(t, err)
		}
		// Published as an event, feedback may have no anchors. It then goes with the last of the evidence.
		s.Publish("feedback", again, meis("bare", &event.Feedback{Action: event.Confirm, Target: "fact", Entity: "mei", Property: "diagnosis", Was: "Zqmarker"}))
		// Nor may a retraction go while the fact has evidence, or the fact would come back.
		_, err := s.Household("feedback").Feedback(t.Context(), "", client.Feedback{
			Action: event.Retract, Entity: "mei", Property: "diagnosis", Was: "Zqmarker", Writing: client.Writing{ID: "late"},
		})
		check(t, err)
		forget(t, s, "feedback", only(fact))
		expectLeft(t, s, "feedback", "again bare late new other tea")
		forget(t, s, "feedback", only(again))
		expectLeft(t, s, "feedback", "new other tea")
	})

	t.Run("a chain goes in any order of arrival", func(t *testing.T) {
		cite := func(id string, cited event.Event) event.Event {
			return event.New("assistant/m", id, noon, &event.Inference{Model: "m", Saw: []event.Ref{cited.Ref()}, Summary: "Zqmarker"})
		}
		root := meis("root", &event.NoteWritten{Text: "Zqmarker"})
		root.Item = "note"
		edit := root
		edit.ID, edit.Revision = "edit", 1
		first := cite("first", edit)
		second := cite("second", first)
		remark := meis("remark", &event.Feedback{Action: event.Pin, Target: "event", Anchors: []event.Anchor{{Ref: second.Ref()}}})
		remark.Item = "remark"
		undoing := event.Event{Source: remark.Source, ID: "undoing", Type: remark.Type, Time: noon, Item: "remark", Revision: 1, Deleted: true}
		kept := meis("kept", &event.NoteWritten{Text: "hello"})
		s.Publish("never", kept)

		for seed := range uint64(4) {
			rng, household := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("chain", seed)
			chain := []event.Event{edit, first, second, remark, undoing}
			rng.Shuffle(len(chain), func(i, j int) { chain[i], chain[j] = chain[j], chain[i] })
			early := rng.IntN(3)
			s.Publish(household, append([]event.Event{root, kept}, chain[:early]...)...)
			forget(t, s, household, only(root))
			for batch := range slices.Chunk(chain[early:], 1+rng.IntN(3)) {
				s.Publish(household, batch...)
			}
			expectLeft(t, s, household, "kept")
			if s.Digest(household) != s.Digest("never") {
				t.Errorf("seed %d: the digests differ", seed)
			}
		}

		// What was dropped is in the ledger, which outlives the process.
		s.Publish("restart", root, kept)
		forget(t, s, "restart", only(root))
		s.Publish("restart", edit, first)
		s.Kill()
		s.Restart()
		s.Publish("restart", second)
		expectLeft(t, s, "restart", "kept")

		// A second copy counts for nothing, so it cannot have the first one forgotten.
		s.Publish("restart", cite("innocent", kept))
		s.Publish("restart", cite("innocent", root))
		expectLeft(t, s, "restart", "innocent kept")
	})

	t.Run("the last rules are in force", func(t *testing.T) {
		rules := func(id string, at time.Time, days int) event.Event {
			return event.New("assistant/weft", id, at, &event.RetentionChosen{Rules: []event.RetentionRule{{Type: "note.written", Days: days}}})
		}
		fast, slow := rules("fast", time.Now().Add(3*time.Hour), 30), rules("slow", time.Now().AddDate(-1, 0, 0), 3000)
		s.Publish("rules", fast, event.New("phone/mei", "note", time.Now(), &event.NoteWritten{Text: "hello"}))
		s.Publish("rules", slow)
		if shown := s.Run("retention", "--household", "rules"); !strings.Contains(shown, "3000") {
			t.Errorf("the rules are %s", shown)
		}
		forget(t, s, "rules", only(slow))
		if shown := s.Run("retention", "--household", "rules"); shown != "" {
			t.Errorf("forgetting the rules brought back %s", shown)
		}
	})

	t.Run("forgetting a household revokes its tokens", func(t *testing.T) {
		token := func(name, household string) *client.Client {
			created := s.Run("token", "create", name, "--role", "assistant", "--household", household, "--json")
			return client.New(s.URL, gjson.Get(created, "token").Str)
		}
		leaving, staying := token("leaving", "tenant"), token("staying", "neighbour")
		s.Publish("tenant", meis("note", &event.NoteWritten{Text: "hello"}))
		if p, _ := preview(t, s, "tenant", steward.Selector{All: true}, ""); !slices.Equal(p.Tokens, []string{"leaving"}) {
			t.Errorf("the preview names %v", p.Tokens)
		}
		_, err := leaving.Households(t.Context())
		check(t, err)
		if receipt := forget(t, s, "tenant", steward.Selector{All: true}); !slices.Equal(receipt.Tokens, []string{"leaving"}) {
			t.Errorf("the receipt names %v", receipt.Tokens)
		}
		if _, err := leaving.Households(t.Context()); err == nil {
			t.Error("the token still works")
		}
		_, err = staying.Households(t.Context())
		check(t, err)
	})
}
