package rank

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// scene makes one of Mei's, of telemetry alone, some days before noon.
func scene(days float64, id, kind, activity, from, to, summary string) *model.Scene {
	s := &model.Scene{First: event.Ref{Source: "car/ev", ID: id}}
	s.ID, s.Kind, s.Activity, s.Summary, s.People = id, kind, activity, summary, []string{"mei"}
	s.Origin.Name, s.Place.Name = from, to
	s.Start = noon.Add(-time.Duration(days * float64(day)))
	s.End = s.Start.Add(20 * time.Minute)
	s.Closes = s.End
	return s
}

func with(x *Index, scenes ...*model.Scene) *Index {
	for _, s := range scenes {
		x.Apply(Changes{Outputs: []memory.Output{s}})
	}
	return x
}

func TestACutListSaysSo(t *testing.T) {
	x := indexOf(ago(5, "note", note("buy stamps")), ago(6, "photo", &event.PhotoTaken{}))
	for i := range 30 {
		// Last week ended two and a half days ago, and has 18 of these.
		days := 3 + float64(i)/3
		if i >= 18 {
			days += 10
		}
		with(x, scene(days, fmt.Sprint("drive", i), "drive", "", "Home", "Depot", fmt.Sprintf("Mei drove %d km from Home to Depot", i+1)))
	}
	for _, c := range []struct {
		k, budget int
		want      *Cut
	}{{10, 0, &Cut{18, 10, 10}}, {30, 300, &Cut{18, 18, 8}}, {30, 0, nil}} {
		for _, question := range []string{
			"how far did we drive last week?", "list last week's drives", "the total distance that we drove last week",
			"上周开车开了多远", "列出上周所有的开车",
		} {
			r := x.Recall(Query{Text: question, At: noon, K: c.k, Budget: c.budget})
			if c.want == nil {
				if r.Cut != nil || strings.Contains(r.Context, cutTitle) {
					t.Errorf("%q: a whole list is called cut: %+v", question, r.Cut)
				}
				continue
			}
			notice := fmt.Sprintf("only %d of 18 matches", strings.Count(r.Context, "Mei drove"))
			if r.Cut == nil || *r.Cut != *c.want || !strings.Contains(r.Context, notice) || Tokens(r.Context) > r.Trace.Budget {
				t.Errorf("%q: got %+v, want %+v, in\n%s", question, r.Cut, c.want, r.Context)
			}
		}
	}
	for _, question := range []string{"stamps", "when did I last go swimming?"} {
		if r := ask(x, question); r.Cut != nil {
			t.Errorf("%q: %+v", question, r.Cut)
		}
	}
	if r := ask(x, "what happened last week?"); r.Cut == nil || r.Cut.Matches != 20 {
		t.Errorf("all of a week: %+v", r.Cut)
	}
}

func TestAListThatMeaningFoundIsCutToo(t *testing.T) {
	x := indexOf()
	for i := range 18 {
		with(x, scene(float64(i+1), fmt.Sprint("drive", i), "drive", "", "Home", "Depot", fmt.Sprintf("Mei drove %d km", i+1)))
	}
	vectors := table{"scene drive3": {0.7, 0.714}}
	r := x.Recall(Query{Text: "the mileage that we drove", At: noon, Vector: []float32{1, 0}, Vectors: vectors})
	if !r.Found || r.Trace.Coverage >= strategy.Default().Recall.MinCoverage || r.Cut == nil || r.Cut.Matches != 18 {
		t.Errorf("found is %t, with coverage %v and cut %+v", r.Found, r.Trace.Coverage, r.Cut)
	}
}

func TestRepeatsAndPhotosAreCutToo(t *testing.T) {
	var evidence []*model.Evidence
	for i := range 120 {
		evidence = append(evidence, ago(float64(i+1), fmt.Sprint("p", i), &event.PhotoTaken{Caption: "a heron"}))
	}
	for i := range 7 {
		evidence = append(evidence, ago(float64(i+1), fmt.Sprint("n", i), note("paid 4 for the ferry")))
		evidence = append(evidence, ago(float64(i)+1.3, fmt.Sprint("c", i), &event.CallLogged{With: fmt.Sprint("Sam ", i), Direction: "outgoing", End: noon.Add(-time.Duration((float64(i) + 1.29) * float64(day)))}))
	}
	x := indexOf(evidence...)
	if r := ask(x, "ferry"); r.Cut == nil || *r.Cut != (Cut{7, maxAlike, maxAlike}) {
		t.Errorf("notes that say the same: %+v", r.Cut)
	}
	if r := x.Recall(Query{Text: "calls with Sam", At: noon, K: 4}); r.Cut == nil || r.Cut.Matches != 7 {
		t.Errorf("a call is an event and a scene, and counts once: %+v", r.Cut)
	}
	r := ask(x, "photos of herons")
	if r.Photos.More != 20 || r.Cut == nil || r.Cut.Matches != 120 || !strings.Contains(r.Context, "120 (the reply lists only the newest 100)") {
		t.Errorf("%d more, %+v, in\n%s", r.Photos.More, r.Cut, r.Context)
	}
	r = x.Recall(Query{Text: "how many photos did I take?", At: noon, Opening: "You took 3 photos."})
	if !strings.Contains(r.Context, "whoever took them, 120") {
		t.Errorf("two counts must not seem to disagree:\n%s", r.Context)
	}
}

func TestFoundGoesByTheSubject(t *testing.T) {
	x := with(indexOf(
		ago(90, "card", &event.ContactCard{Name: "Priya Nair"}),
		ago(1, "shop", note("Last time Priya and I had to go a long way to the bakery")),
		ago(3, "game", note("reached the next level")),
		ago(9, "zh", note("我上次去超市是什么时候来着，最近一次是周二")),
	), scene(0.01, "stay", "stay", "", "", "Depot", "Mei stayed at Depot"))
	for question, want := range map[string]bool{
		"when did I last go swimming?":     false,
		"when did Priya last go swimming?": false,
		"did I swim yesterday?":            false,
		"what is my pulse right now?":      false,
		"what is my cholesterol level?":    false,
		"when was the last time?":          false,
		"我上次去游泳是什么时候？":                     false,
		"我最近一次滑雪是哪天":                       false,
		"when did I last go to a bakery?":  true,
		"who is Priya?":                    true,
		"where did I go yesterday?":        true,
		"what is happening right now?":     true,
		"我上次去超市是什么时候？":                     true,
		"昨天发生了什么":                          true,
	} {
		if r := ask(x, question); r.Found != want {
			t.Errorf("%q: found is %t, with coverage %v", question, r.Found, r.Trace.Coverage)
		}
	}

	// A cosine of 0.6 is good, unless the frame that the two share explains it.
	for id, want := range map[string]bool{"shop": false, "game": true} {
		vectors := table{"event phone/mei " + id: {0.6, 0.8}}
		if r := x.Recall(Query{Text: "when did Priya last go swimming?", At: noon, Vector: []float32{1, 0}, Vectors: vectors}); r.Found != want {
			t.Errorf("close to %s: found is %t", id, r.Found)
		}
	}
}

func TestATimeZoneIsNotAPlace(t *testing.T) {
	x := indexOf(ago(90, "zone", &event.FactStated{Entity: "household", Property: "timezone", Value: "Europe/Paris"}))
	vectors := table{"event phone/mei zone": {0.6, 0.8}}
	for question, want := range map[string]bool{"when was I in Paris?": false, "my trip to Europe": false, "what is our time zone?": true} {
		if r := x.Recall(Query{Text: question, At: noon, Vector: []float32{1, 0}, Vectors: vectors}); r.Found != want {
			t.Errorf("%q: found is %t, in\n%s", question, r.Found, r.Context)
		}
	}
}

func TestAnAnswerDoesNotMakeWeakMatchesGood(t *testing.T) {
	x := indexOf(ago(1, "shop", note("Last time we had to go a long way")))
	r := x.Recall(Query{Text: "when did I last go swimming?", At: noon, Opening: "You last swam on 3 May"})
	if !r.Found || !strings.HasPrefix(r.Context, "You last swam on 3 May\n") || !strings.Contains(r.Context, heading(WeakTitle)) {
		t.Errorf("found is %t, in\n%s", r.Found, r.Context)
	}
}

func TestEverydayWordsFindScenes(t *testing.T) {
	x := with(indexOf(
		ago(2, "call", &event.CallLogged{With: "Sam", Direction: "outgoing", End: noon.Add(-2 * day)}),
		ago(12, "fell", note("Ethan fell off the swing")),
		ago(13, "keys", note("left the keys with Ana")),
		ago(14, "froze", note("the pipes may freeze")),
	),
		scene(3, "out", "drive", "", "Home", "Depot", "Mei drove 8 km from Home to Depot"),
		scene(4, "back", "transit", "bus", "Depot", "Home", "Mei travelled 8 km by bus from Depot to Home"),
		scene(1, "stay", "stay", "", "", "Home", "Mei stayed at Home"),
		scene(6, "run", "workout", "run", "", "", "Mei ran 5 km"),
		scene(7, "ride", "workout", "ride", "", "", "Mei rode 20 km"),
		scene(8, "nap", "sleep", "nap", "", "", "Mei napped for 20 min"),
	)
	for id, questions := range map[string][]string{
		"out":   {"Drive", "when did I leave home?", "when did I get to the depot?", "when did I leave for the depot?", "我什么时候开车了", "我几点出门的"},
		"back":  {"when did I get home?", "when did I get back?", "when did I leave the depot?", "when did I get back from the depot?", "我几点到家的", "我什么时候坐公交了"},
		"run":   {"when did I last go jogging?", "我上次跑步是什么时候"},
		"ride":  {"how far did I cycle?", "my last bike ride", "我骑车骑了多远"},
		"nap":   {"did I doze?", "我午睡了多久"},
		"call":  {"who did I phone?", "我给谁打电话了"},
		"fell":  {"who had a fall?"},
		"keys":  {"where did I leave the keys?"},
		"froze": {"what is frozen?"},
	} {
		for _, question := range questions {
			wantFirst(t, x, question, id)
		}
	}
	for _, question := range []string{"where is my phone?", "我上次游泳是什么时候"} {
		if r := ask(x, question); r.Found {
			t.Errorf("%q found %v", question, ids(r))
		}
	}
}

func TestRelatedWordsRankButDoNotFind(t *testing.T) {
	x := indexOf(ago(9, "related", note("signed up for photography")), ago(1, "other", note("signed up for pottery")), ago(3, "far", note("a planet")))
	if got := ids(ask(x, "signed up as a photographer")); got[0] != "related" {
		t.Errorf("got %v", got)
	}
	if r := ask(x, "where is the plane?"); r.Found {
		t.Errorf("a plane is not a planet: %v", ids(r))
	}
}

func TestTheLastTimeComesFirst(t *testing.T) {
	evidence := []*model.Evidence{
		ago(2, "newest", note("Got bread at the bakery on the way back from the post office, since the market had closed early")),
		ago(-3, "planned", note("bakery")),
		ago(4, "zh", note("下班顺路去理发店剪了头发，然后买菜回家做晚饭")),
	}
	for i := range 20 {
		evidence = append(evidence, ago(float64(10+i), fmt.Sprint("old", i), note(fmt.Sprint("bakery ", i))))
		evidence = append(evidence, ago(float64(40+i), fmt.Sprint("zh", i), note(fmt.Sprint("理发店 ", i))))
	}
	x := indexOf(evidence...)
	wantFirst(t, x, "when did I last go to the bakery?", "newest")
	wantFirst(t, x, "my most recent visit to the bakery", "newest")
	wantFirst(t, x, "我上次去理发店是什么时候", "zh")
	if got := ids(ask(x, "when did I go to the bakery last month?")); got[0] == "newest" {
		t.Errorf("last month is not the last time: got %v", got)
	}
}

func TestTheLastTimeIsTheAskers(t *testing.T) {
	other := scene(1, "other", "drive", "", "Home", "Depot", "Jun drove 8 km from Home to Depot")
	other.People = []string{"jun"}
	x := with(indexOf(
		ago(90, "card", &event.ContactCard{Name: "Rosa Hale", Relation: "mother"}),
		ago(9, "earlier", &event.CallLogged{With: "Rosa Hale", Direction: "outgoing", End: noon.Add(-9 * day)}),
		ago(5, "mother", &event.CallLogged{With: "Rosa Hale", Direction: "incoming", End: noon.Add(-5 * day)}),
		ago(2, "sam", &event.CallLogged{With: "Sam", Direction: "outgoing", End: noon.Add(-2 * day)}),
	), other, scene(3, "own", "drive", "", "Home", "Depot", "Mei drove 8 km from Home to Depot"))
	wantFirst(t, x, "when did I last drive?", "own")
	wantFirst(t, x, "when did we last drive?", "other")
	wantFirst(t, x, "when did I last call my mother?", "mother")
}

func TestWhatAnAssistantWasToldIsNotBuried(t *testing.T) {
	evidence := []*model.Evidence{
		ago(30, "hello", turn("user", "Can you draft a letter?")),
		ago(29.999, "draft", turn("assistant", "Here is a draft of the letter.")),
		ago(29.998, "told", turn("user", "My dentist is Doctor Okoye.")),
		ago(29.997, "echo", turn("assistant", "Noted! I will remember that your dentist is Doctor Okoye, and I can remind you of your dentist any time.")),
		ago(20, "asks", turn("user", "Any good ramen nearby?")),
		ago(19.999, "advice", turn("assistant", "Try the ramen at Kintaro.")),
	}
	for i := range 15 {
		evidence = append(evidence, ago(float64(40+7*i), fmt.Sprint(i), note(fmt.Sprintf("Errands %d: post office, pharmacy, parking near the dentist", i))))
	}
	x := indexOf(evidence...)
	wantFirst(t, x, "who is my dentist?", "told")
	wantFirst(t, x, "what did I tell you about the dentist?", "told")
	wantFirst(t, x, "what did I ask you about ramen?", "asks")
	wantFirst(t, x, "what did I say to the assistant about ramen?", "asks")
	if got := ids(ask(x, "where is there ramen?")); !slices.Contains(got[:2], "advice") {
		t.Errorf("what only an assistant said: got %v", got)
	}

	stored := strategy.Default().Recall
	stored.Assistant = 0.9
	if got := ids(x.Recall(Query{Text: "who is my dentist?", At: noon, Strategy: &stored})); got[0] == "told" {
		t.Errorf("a stored penalty must still apply: got %v", got)
	}
}
