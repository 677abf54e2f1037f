package rank

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/testkit/traveltest"
)

func viewOf(events ...event.Event) *memory.View {
	evidence := make([]*model.Evidence, len(events))
	for i, e := range events {
		evidence[i] = model.NewEvidence(e, 0, time.Time{})
	}
	return memory.Derive(evidence).View
}

func TestRecallIsOnTheAskersClockAbroad(t *testing.T) {
	events, stopovers := traveltest.Traveller(1)
	v := viewOf(events...)
	x := New(v)
	for _, e := range v.Evidence {
		if e.Type != event.TypeNoteWritten {
			continue
		}
		i := slices.IndexFunc(stopovers, func(s traveltest.Stopover) bool { return !e.Time.After(s.To) })
		written := e.Time.In(stopovers[i].Zone)
		r := x.Recall(Query{Text: "which postcard did I write this evening?", At: e.Time.Add(time.Minute), Asker: "ana", K: 1})
		if !slices.Equal(r.Evidence, []event.Ref{e.Ref}) || !strings.Contains(r.Context, written.Format(minuteLayout)+", ana, note.written") {
			t.Errorf("%v in %v gives %v and\n%s", written, stopovers[i].Zone, r.Evidence, r.Context)
		}
	}
}

func TestAnEventsClockFollowsTheScenesAroundIt(t *testing.T) {
	events, _ := traveltest.Traveller(2)
	v := viewOf(events...)
	scenes := memory.AppendOutputs(nil, v.Scenes)
	expect := func(got, want *Index) {
		t.Helper()
		for _, e := range model.Filter(want.entries, func(e entry) bool { return e.evidence != nil }) {
			if other := got.entries[got.slots[e.Key]]; other.from != e.from || other.to != e.to || got.dayLengths[e.day] != want.dayLengths[e.day] {
				t.Fatalf("%s is at %d, want %d", e.Key, other.from, e.from)
			}
		}
	}

	scenesFirst := New(&memory.View{Setting: v.Setting, Scenes: v.Scenes})
	scenesFirst.Apply(Changes{Evidence: v.Evidence})
	x := New(&memory.View{Setting: v.Setting, Evidence: v.Evidence})
	for _, scene := range slices.Backward(scenes) {
		x.Apply(Changes{Outputs: []memory.Output{scene}})
	}
	expect(x, scenesFirst)

	for _, scene := range scenes {
		x.Apply(Changes{Removed: []memory.Key{memory.KeyOf(scene)}})
	}
	expect(x, New(&memory.View{Setting: v.Setting, Evidence: v.Evidence}))
}

func TestAContextSaysUTCWhereNoZoneIsKnown(t *testing.T) {
	at := time.Date(2025, 1, 10, 20, 0, 0, 0, time.UTC)
	note := event.New("phone/ana", "1", at, &event.NoteWritten{Text: "Postcard"})
	x := New(viewOf(note))
	if got := x.Recall(Query{Text: "postcard", At: at}).Context; !strings.Contains(got, "Fri 2025-01-10 20:00 UTC") {
		t.Errorf("the context is\n%s", got)
	}
}
