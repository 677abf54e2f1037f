package lifecycle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// neverHolds checks that every line and memory with a value is marked, and that some line has the mark.
func (d *diary) neverHolds(q rank.Query, value, mark string) {
	d.Helper()
	r := d.memory().Recall(q, lifecycle.Asking{})
	for line := range strings.Lines(r.Context) {
		if strings.Contains(line, value) && !strings.Contains(line, " true (") && !strings.Contains(line, "not "+value) {
			d.Errorf("%q: shown as if it held: %s", q.Text, line)
		}
	}
	for _, u := range r.Memories {
		if u.Granularity == rank.Fact && strings.Contains(u.Text, value) && u.Status == "" {
			d.Errorf("%q: a memory has no status: %+v", q.Text, u)
		}
	}
	if !strings.Contains(r.Context, mark) {
		d.Errorf("%q: no %q in\n%s", q.Text, mark, r.Context)
	}
}

func TestAFactThatDoesNotHoldIsMarked(t *testing.T) {
	d := newDiary(t)
	d.say("mei", "I work at Acme.")
	d.add(&event.FactStated{Entity: "mei", Property: "gym", Value: "Ironworks"})
	d.add(&event.FactStated{Entity: "mei", Property: "birth_date", Value: "1990-02-01"})
	d.live(3)
	before := d.now
	d.live(3)
	d.add(&event.FactStated{Entity: "mei", Property: "employer", Value: "Lumen"})
	d.add(&event.FactStated{Entity: "mei", Property: "gym"})
	d.add(&event.Feedback{Action: event.Correct, Target: "fact", Entity: "mei", Property: "birth_date", Was: "1990-02-01", Value: "1990-01-02"})
	d.say("mei", "I was born in Ghent.")
	d.add(&event.FactStated{Entity: "mei", Property: "hometown", Value: "Bruges"})
	d.live(1)
	d.say("mei", "I was born in Namur.")

	asked := func(question string) rank.Query { return rank.Query{Text: question, At: d.now, Asker: "mei", K: 20} }
	d.neverHolds(asked("do I work at Acme?"), "Acme", `dialogue.turn, states what is no longer true (superseded "Mei worked at Acme")`)
	d.neverHolds(asked("which gym?"), "Ironworks", "no longer true (ended)")
	d.neverHolds(asked("am I from Namur?"), "Namur", "never true (outranked)")

	// A correction reaches back, and a change does not.
	earlier := asked("when was I born, and where do I work?")
	earlier.At = before
	d.neverHolds(earlier, "1990-02-01", "not true (corrected")
	d.neverHolds(earlier, "no such value", "born on 1990-01-02")
	if context := d.memory().Recall(earlier, lifecycle.Asking{}).Context; strings.Contains(context, "superseded") {
		t.Errorf("it still held then:\n%s", context)
	}
}

func TestARetractedFactLeavesRecall(t *testing.T) {
	d := newDiary(t)
	stated := d.add(&event.FactStated{Entity: "mei", Property: "likes", Value: "coffee"})
	d.say("mei", "I like coffee.")
	d.say("assistant", "Noted, you like coffee.")
	wrong := d.add(&event.FactStated{Entity: "mei", Property: "allergy", Value: "pollen"})
	d.live(2)
	before := d.now
	d.live(2)
	d.add(&event.Feedback{Action: event.Retract, Target: "fact", Entity: "Mei", Property: "likes", Was: "coffee"})
	d.add(&event.Feedback{Action: event.Retract, Target: "event", Anchors: []event.Anchor{{Ref: wrong}}})

	for _, q := range []rank.Query{{At: d.now}, {At: before}} {
		q.Text, q.Asker = "do I like coffee?", "mei"
		d.neverHolds(q, "coffee", `(retracted "Mei liked coffee")`)
		r := d.memory().Recall(q, lifecycle.Asking{})
		if slices.Contains(r.Evidence, stated) || strings.Contains(r.Context, "[fact ") {
			t.Errorf("evidence %v, and\n%s", r.Evidence, r.Context)
		}
	}

	d.live(1)
	d.add(&event.FactStated{Entity: "mei", Property: "likes", Value: "coffee"})
	d.ask("do I like coffee?", "Mei likes coffee", "!not coffee", "!no longer true")
}

func TestARetractionLeavesWhatEndedBesideIt(t *testing.T) {
	d := newDiary(t)
	d.add(&event.FactStated{Entity: "mei", Property: "likes", Value: "coffee"})
	d.add(&event.FactStated{Entity: "mei", Property: "gym", Value: "Ironworks"})
	d.live(1)
	d.add(&event.FactStated{Entity: "mei", Property: "gym"})
	d.now = d.now.Add(-time.Second)
	d.add(&event.Feedback{Action: event.Retract, Target: "fact", Entity: "mei", Property: "likes", Was: "coffee"})
	d.ask("which gym?", "no longer true (ended)")
}

func TestACorrectionAppearsOnlyWhereItApplies(t *testing.T) {
	d := newDiary(t)
	d.add(&event.ContactCard{Name: "Ethan"})
	d.add(&event.NoteWritten{Text: "Ethan's bag is by the door"})
	d.live(1)
	d.add(&event.NoteWritten{Text: "Ethan has a piano exam"})
	for _, said := range []string{
		"About Ethan's bag: only remind me about the jersey", "Ethan's bag is the blue one, last time you got it wrong",
		"Always answer briefly", "以后都用中文回答", "Never suggest meat", "书包不用再提醒我", "The piano tuner comes on Fridays",
	} {
		d.add(&event.Feedback{Action: event.Correct, Text: said})
	}
	asks := func(question string, texts ...string) {
		t.Helper()
		d.context(rank.Query{Text: question}, lifecycle.Asking{}, append(texts, "answer briefly", "中文")...)
	}
	for _, question := range []string{"what is my blood pressure?", "when was the last time Ethan had an exam?", "我的血压是多少", "Ethan's pulse", "is the car blue?"} {
		asks(question, "!jersey", "!blue", "!meat", "!书包")
	}
	asks("how did I sleep on Friday?", "!tuner")
	asks("should we go away on Friday?", "tuner")
	asks("where is the bag?", "jersey", "blue")
	asks("what is by the door?", "jersey")
	asks("书包在哪里", "书包不用")
	asks("what should we have for dinner?", "meat", "!blue")
}
