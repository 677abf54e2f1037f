package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/testkit/lifecycletest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

const day = 24 * time.Hour

// diary is a history that is written in order.
type diary struct {
	*testing.T
	now      time.Time
	evidence []*model.Evidence
}

func newDiary(t *testing.T) *diary {
	return &diary{T: t, now: time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC)}
}

func (d *diary) add(data event.Payload) event.Ref {
	d.Helper()
	d.now = d.now.Add(time.Second)
	e := event.New("phone/mei", fmt.Sprint(len(d.evidence)), d.now, data)
	e.Person = "mei"
	if e.Validate() != nil {
		d.Fatal(e.Validate())
	}
	d.evidence = append(d.evidence, model.NewEvidence(e, 0, time.Time{}))
	return e.Ref()
}

func (d *diary) say(speaker, text string) {
	d.add(&event.DialogueTurn{Conversation: "c", Speaker: speaker, Text: text})
}

// live adds active days, each with a note unlike the others.
func (d *diary) live(days int) {
	for range days {
		d.now = d.now.Add(day)
		d.add(&event.NoteWritten{Text: fmt.Sprint("diary page ", len(d.evidence))})
	}
}

func (d *diary) memory() *lifecycle.Memory { return lifecycle.New(memory.Derive(d.evidence).View) }

// context checks that a question's context has each text, or lacks it if it starts with !.
func (d *diary) context(q rank.Query, a lifecycle.Asking, texts ...string) {
	d.Helper()
	q.At = d.now
	got := d.memory().Recall(q, a).Context
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			d.Errorf("%q: want %q to be present: %v, in\n%s", q.Text, text, !absent, got)
		}
	}
}

func (d *diary) ask(question string, texts ...string) {
	d.Helper()
	d.context(rank.Query{Text: question}, lifecycle.Asking{Conversation: "c"}, texts...)
}

func TestScopeOf(t *testing.T) {
	for said, want := range map[string]string{
		"Don't send that email today.":                      "task",
		"don’t send that email":                             "task",
		"Use the formal tone this time":                     "task",
		"When you reach him, say I am out today":            "task",
		"今天别发那封邮件":                                          "task",
		"From now on, send it on the day, as you did today": "long_term",
		"Never book flights before 8":                       "long_term",
		"I told you I stopped drinking coffee":              "long_term",
		"以后不要再推荐咖啡":                                         "long_term",
		"When I'm driving, keep it short":                   "scenario i'm driving",
		"Only suggest vegetarian food if Priya is coming":   "scenario priya is coming",
		"About the boiler: ask Jun":                         "scenario the boiler",
		"开车的时候，别读消息":                                        "scenario 开车",
	} {
		if scope, when := lifecycle.ScopeOf(said); strings.TrimSpace(scope+" "+when) != want {
			t.Errorf("%q: %s %s, want %s", said, scope, when, want)
		}
	}
}

func TestFeedbackIsNoticedOnlyWhereItIsMeant(t *testing.T) {
	d := newDiary(t)
	rules := []string{"I told you I stopped drinking coffee.", "Please never book the aisle seat.", "以后别提醒我买牛奶。"}
	for _, said := range append([]string{"Don't send that email today.", "Did I tell you, I told you?", `He said "no, never call me".`, "I never use sugar."}, rules...) {
		d.say("mei", said)
		d.say("assistant", "From now on I will mind that.")
	}
	for _, speaker := range []string{"Ana", "Ben"} {
		d.add(&event.DialogueTurn{Conversation: "friends", Speaker: speaker, Text: "I told you it would rain."})
	}
	d.add(&event.Feedback{Action: event.Correct, Text: "Skip the summary this time"})

	var got []string
	for _, c := range d.memory().Corrections() {
		got = append(got, c.Summary)
	}
	if !slices.Equal(got, rules) {
		t.Errorf("corrections: %q", got)
	}
}

func TestACorrectionIsNeverCrowdedOut(t *testing.T) {
	d := newDiary(t)
	d.add(&event.Feedback{Action: event.Correct, Text: "Decaf only", When: "ordering coffee"})
	d.add(&event.Feedback{Action: event.Correct, Text: "Answer briefly"})
	d.add(&event.SectionWritten{Document: "cafe", Heading: "Coffee", Text: strings.Repeat("beans ", 20), Display: "expanded"})
	for i := range 50 {
		d.add(&event.NoteWritten{Text: fmt.Sprint("ordering coffee, the usual, number ", i)})
	}
	d.now = d.now.Add(day)
	d.add(&event.NoteWritten{Text: "The plumber comes on Friday"})
	d.context(rank.Query{Text: "which coffee?", Budget: 80}, lifecycle.Asking{}, "When ordering coffee: Decaf only")
	d.context(rank.Query{Text: "plumber", K: 1}, lifecycle.Asking{}, "!Decaf", "Answer briefly")
}

func TestOnlyTheLastCorrectionOfAValueIsOffered(t *testing.T) {
	d := newDiary(t)
	for _, size := range []float64{37, 38} {
		d.add(&event.Feedback{Action: event.Correct, Target: "fact", Entity: "ethan", Property: "shoe_size", Value: size})
	}
	d.ask("Ethan's shoe size", `"ethan's shoe size: 38."`, `!"ethan's shoe size: 37."`)
}

func TestDecay(t *testing.T) {
	d := newDiary(t)
	swim := func() []event.Anchor {
		d.live(1)
		d.add(&event.CallLogged{With: "Sam", End: d.now.Add(10 * time.Minute)})
		d.now = d.now.Add(15 * time.Minute)
		minutes := time.Duration(20+len(d.evidence)) * time.Minute
		return []event.Anchor{{Ref: d.add(&event.HealthSession{Kind: "swim", End: d.now.Add(minutes)})}}
	}
	plain, used, pinned := swim(), swim(), swim()
	d.add(&event.FactStated{Entity: "ethan", Property: "allergy", Value: "peanuts"})
	d.add(&event.Feedback{Action: event.Pin, Target: "scene", Anchors: pinned})
	statusOf := func(anchors []event.Anchor) lifecycle.Status {
		m := d.memory()
		all := m.Statuses(d.now)
		return all[slices.IndexFunc(all, func(s lifecycle.Status) bool {
			scene, ok := m.Output(memory.Key{Class: memory.Scene, ID: strings.TrimPrefix(s.Key, "scene ")}).(*model.Scene)
			return ok && scene.Holds(anchors[0])
		})]
	}

	before := statusOf(plain).Momentum
	d.now = d.now.Add(200 * day)
	if statusOf(plain).Momentum != before {
		t.Error("a holiday cost momentum")
	}
	d.live(200)
	d.add(&event.Dream{})
	if s := statusOf(used); s.Archived == "" || s.Momentum > 0.01 {
		t.Errorf("after 200 active days: %+v", s)
	}
	d.add(&event.MemoryUsed{Anchors: used})
	if s := statusOf(used); s.Archived != "" || s.Momentum != 0.3 {
		t.Errorf("after a use: %+v", s)
	}
	if s := statusOf(pinned); s.Archived != "" || s.Momentum != 1 {
		t.Errorf("pinned: %+v", s)
	}

	old := "[" + statusOf(plain).Key
	d.context(rank.Query{Text: "Mei swam", K: 20}, lifecycle.Asking{}, "!"+old, "["+statusOf(used).Key)
	d.context(rank.Query{Text: "Mei swam", K: 20}, lifecycle.Asking{Archived: true}, old)
	d.context(rank.Query{Text: "Mei swam on 4 March 2025", K: 20}, lifecycle.Asking{}, old)
	d.ask("what is Ethan allergic to?", "Ethan is allergic to peanuts")
}

func TestDream(t *testing.T) {
	d := newDiary(t)
	for _, city := range []string{"Shanghai", "Hangzhou"} {
		d.add(&event.FactStated{Entity: "mei", Property: "lives_in", Value: city})
		d.add(&event.HealthSession{Kind: "run", End: d.now.Add(30 * time.Minute)})
		d.live(2)
	}
	m := d.memory()
	report := m.Dream(d.now)
	if report.Archived[lifecycle.Settled] != 1 || report.Archived[lifecycle.Fragment] == 0 || report.Archived[lifecycle.Duplicate] == 0 || report.Archived[lifecycle.Stale] != 0 ||
		!slices.Contains(report.Profile.Began, "Mei lives in Hangzhou") || m.Counts() != report.Before {
		t.Errorf("a dry run:\n%s", report.Describe())
	}

	d.add(&event.Dream{EveryDays: new(7)})
	m = d.memory()
	if m.Counts() != report.After || report.After.Active+report.After.Archived != report.Before.Active {
		t.Errorf("counts %+v after\n%s", m.Counts(), report.Describe())
	}
	for _, s := range m.Statuses(d.now) {
		class, id, _ := strings.Cut(s.Into, " ")
		if s.Archived != "" && m.Output(memory.Key{Class: memory.Class(class), ID: id}) == nil {
			t.Errorf("no lineage: %+v", s)
		}
	}
	d.ask("where did Mei live before?", "Mei lived in Shanghai")

	d.add(&event.HealthSession{Kind: "run", End: d.now.Add(30 * time.Minute)})
	d.live(6)
	if d.memory().Counts().Archived != report.After.Archived {
		t.Error("it bearsOnDream before its time")
	}
	d.live(2)
	if d.memory().Counts().Archived <= report.After.Archived {
		t.Error("it did not dream on schedule")
	}
}

func TestWorkingMemory(t *testing.T) {
	d := newDiary(t)
	d.say("mei", "Is the pool open? Don't send that email today.")
	d.say("mei", "Which day is the fair?")
	d.say("assistant", "On Sunday. I'll book the taxi. I'll order flowers.")
	d.say("assistant", "The taxi is booked. Roses or tulips?")
	var loops []string
	for _, loop := range d.memory().Working("c", d.now).Loops {
		loops = append(loops, loop.Kind+": "+loop.Text)
	}
	if want := []string{"instruction: Is the pool open? Don't send that email today.", "promise: I'll order flowers.", "question: Roses or tulips?"}; !slices.Equal(loops, want) {
		t.Errorf("loops: %q", loops)
	}
	d.ask("weather", "## Open loops", "## This conversation", "send that email")
	d.now = d.now.Add(4 * time.Hour)
	d.ask("weather", "!## Open loops", "!## This conversation", "!send that email")
}

func TestPinnedSectionsExpandWithinTheBudget(t *testing.T) {
	d := newDiary(t)
	write := func(heading, text string) {
		d.add(&event.SectionWritten{Document: "house", Heading: heading, Text: text})
	}
	filler := strings.Repeat("and so on ", 25)
	write("Bins", "On Mondays.")
	write("Boiler", filler+"turn the red valve")
	write("Bins", filler+"on Tuesdays")
	write("Keys", "Under the pot.")
	write("Keys", "")
	d.context(rank.Query{Text: "the boiler", Budget: 600}, lifecycle.Asking{}, "red valve", "house, version 2, collapsed", "!Tuesdays", "!Mondays", "!pot")
	d.context(rank.Query{Text: "the bins", Budget: 600}, lifecycle.Asking{}, "Tuesdays", "!red valve")
	d.ask("anything", "red valve", "Tuesdays")
	if n := len(d.memory().Sections(true)); n != 5 {
		t.Errorf("%d versions", n)
	}
}

func TestSkills(t *testing.T) {
	d := newDiary(t)
	first := &event.SkillWritten{Skill: "table", Procedure: event.Procedure{Trigger: "book a table", Steps: []string{"Read the calendar", "Call the restaurant"}}}
	v1 := lifecycle.VersionOf(first)
	d.add(first)
	d.ask("book a table for two", "![skill")
	d.add(&event.SkillReleased{Skill: "table", Version: v1})
	d.ask("book a table for two", "[skill table "+v1)

	d.say("mei", "Book a table for two.")
	for i := range 10 {
		if i == 3 {
			d.add(&event.MemoryUsed{Skill: "table", Conversation: "c"})
		}
		d.say("mei", "Hm.")
		d.say("assistant", "Yes.")
		d.ask("weather", map[bool]string{true: "[skill", false: "![skill"}[i < 7])
	}

	for i := range 8 {
		if d.memory().Skill("table").Draft != nil {
			t.Fatalf("a draft after %d runs", i)
		}
		run := &event.Trajectory{Skill: "table", Version: v1, Steps: []event.Step{{Action: "read calendar"}, {Action: "Ask about allergies"}, {Action: "call restaurant"}}}
		if i < 3 {
			run.Error, run.Steps = "gave up", []event.Step{{Action: "Hum"}, {Action: "call restaurant", Error: fmt.Sprintf("closed at %d", 20+i)}}
		}
		d.add(run)
	}
	draft := d.memory().Skill("table").Draft
	if draft == nil || !slices.Equal(draft.Steps, []string{"Read the calendar", "Ask about allergies", "Call the restaurant"}) ||
		!strings.Contains(strings.Join(draft.Constraints, ""), "call restaurant: closed at 20") || len(draft.Evidence) != 9 {
		t.Fatalf("draft: %+v", draft)
	}

	d.add(&draft.SkillWritten)
	d.add(&event.SkillReleased{Skill: "table", Version: draft.ID})
	d.add(&event.Trajectory{Skill: "table", Version: v1})
	if s := d.memory().Skill("table"); s.Published != draft.ID || s.Previous != v1 || s.Version(v1).Runs != 9 || s.Version(draft.ID).Runs != 0 {
		t.Errorf("published:\n%s", s.Describe())
	}
	d.add(&event.SkillReleased{Skill: "table", Version: v1})
	if s := d.memory().Skill("table"); s.Published != v1 || s.Previous != "" || s.Draft != nil {
		t.Errorf("rolled back:\n%s", s.Describe())
	}
}

// Whatever is read along the way, and so cached, the end must be as if all had come at once.
func TestAnyOrderGivesTheSameMemory(t *testing.T) {
	for seed := range uint64(3) {
		r, cfg := rand.New(rand.NewPCG(seed, 0)), simulator.Config{Seed: seed, Days: 4}
		events := slices.DeleteFunc(wefttest.Simulate(cfg), func(e event.Event) bool { return e.Item == "" && r.IntN(3) > 0 })
		var evidence []*model.Evidence
		for _, e := range append(lifecycletest.Events(r, events), events...) {
			if e.Visibility != event.Private {
				evidence = append(evidence, model.NewEvidence(e, 0, time.Time{}))
			}
		}
		at := cfg.QuestionTime().Add(4 * day)
		everything := func(m *lifecycle.Memory) string {
			raw, err := json.Marshal([]any{
				m.Corrections(), m.Sections(true), m.Skills(), m.Statuses(at), m.Counts(), m.Dream(at),
				m.Recall(rank.Query{Text: "an errand before training", At: at}, lifecycle.Asking{}),
			})
			if err != nil {
				t.Fatal(err)
			}
			return string(raw)
		}

		r.Shuffle(len(evidence), func(i, j int) { evidence[i], evidence[j] = evidence[j], evidence[i] })
		view := memory.Derive(nil).View
		m, sent := lifecycle.New(view), 0
		for batch := range slices.Chunk(evidence, len(evidence)/5) {
			sent += len(batch)
			next, changes := memory.Derive(evidence[:sent]).View, rank.Changes{Evidence: batch}
			for _, c := range memory.Diff(view.Outputs(), next.Outputs()) {
				if c.After == nil {
					changes.Removed = append(changes.Removed, c.Key)
				} else {
					changes.Outputs = append(changes.Outputs, c.After)
				}
			}
			if next.Setting.Zone.String() == view.Setting.Zone.String() {
				m.Apply(changes)
			} else {
				m = lifecycle.New(&memory.View{Setting: next.Setting})
				m.Apply(rank.Changes{Evidence: evidence[:sent], Outputs: next.Outputs()})
			}
			view = next
			everything(m)
		}
		if everything(m) != everything(lifecycle.New(view)) || m.Counts().Archived == 0 {
			t.Errorf("seed %d: the memories differ, or nothing was archived: %+v", seed, m.Counts())
		}
	}
}
