package answer_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/answertest"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

// A script has "query", with one on each line, about answertest's household or the last "tell"'s story.
// With "rows", the groups, rows and gaps are shown too. Regenerate with -rewrite, and read the difference.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		m, asking := answertest.New(t, answertest.Events(t)).View("mei")
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "tell" {
				m, asking = answertest.New(t, story.Events(t, d.Input)).View("mei")
				return ""
			}
			var out strings.Builder
			for _, q := range queriesIn(t, d.Input) {
				result, err := m.Run(q, asking)
				if err != nil {
					fmt.Fprintln(&out, err)
					continue
				}
				fmt.Fprintf(&out, "%s: %s\n", strings.TrimSpace(fmt.Sprint(result.Value, " ", result.Unit)), result.Text)
				if d.HasArg("rows") {
					out.WriteString(details(result))
				}
			}
			return out.String()
		})
	})
}

func queriesIn(t *testing.T, lines string) (queries []event.Query) {
	for line := range strings.Lines(lines) {
		var q event.Query
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.DisallowUnknownFields()
		testkit.Check(t, decoder.Decode(&q))
		queries = append(queries, q)
	}
	return queries
}

func details(result event.QueryResult) string {
	var out strings.Builder
	for _, g := range result.Groups {
		fmt.Fprintf(&out, "  group %s: %v of %d\n", g.Key, g.Value, g.Count)
	}
	for _, r := range result.Rows {
		fmt.Fprintf(&out, "  %s %s [%d cited]\n", r.Start.Format("Mon 15:04"), r.Summary, len(r.Cites))
	}
	covered := result.Covered
	fmt.Fprintf(&out, "  cut %v; %d of %d days; missing %v; from %v\n", result.Cut, covered.DaysSeen, covered.Days, covered.Missing, covered.Sources)
	return out.String()
}

// everySubject reads all that the changes in the tests below could affect.
const everySubject = `{"of": "metrics", "name": "steps", "op": "sum", "group_by": "person"}
{"of": "metrics", "name": "body_mass", "op": "list"}
{"of": "scenes", "kind": "run", "op": "sum", "measure": "distance"}
{"of": "scenes", "kind": "visit", "op": "sum", "measure": "duration", "group_by": "place"}
{"of": "states", "name": "garage door", "op": "last"}
{"of": "states", "name": "temperature", "op": "mean"}
{"of": "states", "name": "no such sensor", "op": "last"}
{"of": "calls", "op": "count", "group_by": "with"}
{"of": "metrics", "name": "steps", "op": "sum", "person": "jun", "hours": "00:00-06:00"}
{"of": "calls", "op": "count", "with": "no such contact"}
{"of": "messages", "op": "list"}
{"of": "photos", "op": "count"}`

// results includes mistakes, since they list names.
func results(t *testing.T, h *answertest.Household, viewer string) []string {
	m, asking := h.View(viewer)
	return resultsOf(t, m, asking)
}

func resultsOf(t *testing.T, m *answer.Memory, asking answer.Asking) (all []string) {
	for _, q := range queriesIn(t, everySubject) {
		result, err := m.Run(q, asking)
		all = append(all, fmt.Sprint(string(testkit.Must(json.Marshal(result))), err))
	}
	return all
}

func expectSame(t *testing.T, got, want []string) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("got  %s\nwant %s", got[i], want[i])
		}
	}
}

func TestResultsDoNotDependOnArrival(t *testing.T) {
	events := answertest.Events(t)
	want := results(t, answertest.New(t, events), "mei")
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	expectSame(t, results(t, answertest.New(t, events), "mei"), want)
}

func TestPrivateEvidenceChangesNoOtherViewersResult(t *testing.T) {
	private := story.Events(t, `
		send wearable/jun@jun +2:00 health.sample {"metric": "steps", "value": 777, "end": "T+02:30"}
		send wearable/jun@jun +2:00 health.sample {"metric": "body_mass", "value": 80}
		send wearable/jun@jun ++07:00 health.session {"kind": "run", "end": "T++07:30", "distance_m": 6000}
		send phone/jun@jun ++12:00 location.visit {"end": "T++13:00", "at": [-5000, 0], "place": "Clinic"}
		send home/hub@jun ++++++++11:00 sensor.state {"entity": "cover.garage", "name": "Garage door", "kind": "garage_door", "state": "off"}
		send home/hub@jun 12:00 sensor.state {"entity": "sensor.lounge", "name": "Living room temperature", "state": "40", "unit": "°C"}
		send home/hub@jun 12:00 sensor.state {"entity": "sensor.safe", "state": "on"}
		send phone/jun@jun 12:00 call.logged {"with": "Dr Wu", "direction": "outgoing", "end": "T12:10"}
		send phone/jun@jun 12:30 message.text {"text": "The results are in", "from": "Dr Wu"}
		send phone/jun@jun 12:40 photo.taken {"caption": "A rash"}`)
	for i := range private {
		private[i].ID, private[i].Visibility = fmt.Sprint("private-", i), event.Private
	}
	without, with := answertest.New(t, answertest.Events(t)), answertest.New(t, slices.Concat(answertest.Events(t), private))
	for _, viewer := range []string{"", "mei"} {
		expectSame(t, results(t, with, viewer), results(t, without, viewer))
	}
	before := results(t, without, "jun")
	for i, after := range results(t, with, "jun") {
		if after == before[i] {
			t.Errorf("Jun's own evidence does not count for him: %s", after)
		}
	}
}

func TestOnlyTheLatestRevisionOfAReadingCounts(t *testing.T) {
	weight := func(item string, revision int64, kg float64) event.Event {
		e := event.New("home/scale", fmt.Sprint(item, revision), story.Day.Add(time.Duration(kg)*time.Minute), &event.HealthSample{Metric: "body_mass", Value: kg})
		e.Person, e.Item, e.Revision, e.Deleted = "mei", item, revision, kg == 0
		return e
	}
	events := []event.Event{weight("typo", 2, 61), weight("typo", 1, 610), weight("guest", 1, 95), weight("guest", 2, 0)}
	m, asking := answertest.New(t, events).View("mei")
	for _, op := range []string{"last", "most", "mean"} {
		if result := testkit.Must(m.Run(event.Query{Of: "metrics", Name: "body_mass", Op: op}, asking)); result.Value != 61.0 {
			t.Errorf("%s: %s", op, result.Text)
		}
	}
}

// The stay abroad moves Jun's clock, names a place and reaches into a second week. An earlier version must not change either.
func TestResultsDoNotDependOnHowMemoryGrew(t *testing.T) {
	events := slices.Concat(answertest.Events(t), story.Events(t, `
		send phone/jun@jun +20:00 location.visit {"end": "T+++02:00", "at": [-9000000, 0], "place": "Hotel"}
		send phone/jun@jun ++01:00 call.logged {"with": "Dr Wu", "direction": "outgoing", "end": "T++01:10"}`))
	for i := range events {
		events[i].ID = fmt.Sprint(i)
		events[i].Time = events[i].Time.UTC()
	}
	call := events[len(events)-1]
	retraction := &event.Feedback{Action: event.Retract, Target: "event", Anchors: []event.Anchor{{Ref: call.Ref(), Time: call.Time}}}
	events = append(events, event.New("assistant/chat", "retraction", answertest.Now, retraction))
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })

	var last *memory.View
	var grown *lifecycle.Memory
	var earlier *answer.Memory
	var earlierWant []string
	var earlierAsking answer.Asking
	for n := 20 + len(events)%20; n <= len(events); n += 20 {
		h := answertest.New(t, events[:n])
		view := h.Derive("mei")
		if last == nil || last.Setting.Zone.String() != view.Setting.Zone.String() {
			last, grown = &memory.View{}, lifecycle.New(&memory.View{Setting: view.Setting})
		}
		grown.Apply(changesBetween(last, view))
		last = view

		fresh, asking := h.View("mei")
		want := resultsOf(t, fresh, asking)
		expectSame(t, resultsOf(t, grown.Computable(), asking), want)
		if earlier != nil {
			expectSame(t, resultsOf(t, earlier, earlierAsking), earlierWant)
		}
		earlier, earlierAsking, earlierWant = grown.Computable(), asking, want
	}
}

func changesBetween(before, after *memory.View) rank.Changes {
	changes := rank.Changes{Evidence: after.Evidence}
	gone := map[memory.Key]memory.Output{}
	for _, output := range before.Outputs() {
		gone[memory.HeadOf(output).Key] = output
	}
	for _, output := range after.Outputs() {
		key := memory.HeadOf(output).Key
		if !reflect.DeepEqual(gone[key], output) {
			changes.Outputs = append(changes.Outputs, output)
		}
		delete(gone, key)
	}
	changes.Removed = slices.Collect(maps.Keys(gone))
	return changes
}

func TestOnlyAShortSilenceOfADeviceThatSeldomRecordsMeansNone(t *testing.T) {
	var events []event.Event
	for i, daysAgo := range []int{2000, 1960, 3} {
		at := story.Day.AddDate(0, 0, -daysAgo).Add(7 * time.Hour)
		events = append(events,
			event.New("wearable/mei", fmt.Sprint(i), at, &event.HealthSession{Kind: "run", End: at.Add(time.Hour)}),
			event.New("phone/mei", fmt.Sprint(i), at, &event.CallLogged{With: "Lan", Direction: "missed"}))
	}
	m, asking := answertest.New(t, events).View("")
	date := func(daysAgo int) string { return story.Day.AddDate(0, 0, -daysAgo).Format(time.DateOnly) }
	for _, q := range []event.Query{{Of: "scenes", Op: "count", Kind: "run"}, {Of: "calls", Op: "count"}} {
		for daysAgo, want := range map[int]any{1990: 0.0, 1000: nil} {
			q.From, q.To = date(daysAgo), date(daysAgo-7)
			if result := testkit.Must(m.Run(q, asking)); result.Value != want {
				t.Errorf("want %v: %s", want, result.Text)
			}
		}
	}
}

func TestTooManyGroupsLoseTheEmptyOnesFirst(t *testing.T) {
	var events []event.Event
	for month := range 40 {
		events = append(events, event.New("phone/mei", fmt.Sprint(month), story.Day.AddDate(0, -month, 0), &event.CallLogged{With: "Lan"}))
	}
	m, asking := answertest.New(t, events).View("")
	result := testkit.Must(m.Run(event.Query{Of: "calls", Op: "count", GroupBy: "day"}, asking))
	if len(result.Groups) != len(events) || !result.Cut {
		t.Errorf("there are %d groups, and cut is %t", len(result.Groups), result.Cut)
	}
}

func TestARetractedContactCardGivesNoRelation(t *testing.T) {
	card := event.New("phone/mei", "card", story.Day, &event.ContactCard{Name: "Lan Lin", Relation: "mother"})
	card.Person = "mei"
	call := event.New("phone/mei", "call", story.Day, &event.CallLogged{With: "Lan Lin"})
	call.Person = "mei"
	retraction := event.New("assistant/chat", "retraction", answertest.Now,
		&event.Feedback{Action: event.Retract, Target: "event", Anchors: []event.Anchor{{Ref: card.Ref()}}})
	for want, events := range map[int][]event.Event{1: {card, call}, 0: {card, call, retraction}} {
		m, _ := answertest.New(t, events).View("mei")
		if got := m.Relatives("mei", "mother", answertest.Now); len(got) != want {
			t.Errorf("her mothers are %v, want %d", got, want)
		}
	}
}
