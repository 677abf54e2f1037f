package question

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/answertest"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

func askingAsMei(t *testing.T) Asking {
	m, asking := answertest.New(t, answertest.Events(t)).View("mei")
	return Asking{Asking: asking, Load: func() (*answer.Memory, reading.Archive, error) { return m, asking.Archive, nil }}
}

// A case is some wordings, one to a line, and the one value that they must all give.
// Regenerate with -rewrite, and read the difference.
func TestWordings(t *testing.T) {
	a := askingAsMei(t)
	datadriven.RunTest(t, "testdata/wordings", func(t *testing.T, d *datadriven.TestData) string {
		var first, out string
		for question := range strings.SplitSeq(d.Input, "\n") {
			value := "no answer"
			if result := testkit.Must(Answer(question, a)); result != nil {
				value = strings.TrimSpace(fmt.Sprint(result.Value, " ", result.Unit))
				checkAskedAgain(t, a, result)
			}
			switch {
			case first == "":
				first, out = value, value
			case value != first:
				out += "\nBUT " + question + ": " + value
			}
		}
		return out
	})
}

func checkAskedAgain(t *testing.T, a Asking, result *event.QueryResult) {
	var q event.Query
	testkit.Check(t, json.Unmarshal(testkit.Must(json.Marshal(result.Query)), &q))
	again := testkit.Must(memoryOf(a).Run(q, answer.Asking{Viewer: a.Viewer, Archive: a.Archive}))
	if !reflect.DeepEqual(again.Value, result.Value) {
		t.Errorf("%s\nits query gives %v", result.Text, again.Value)
	}
}

func TestTheTextUsesTheUnitThatWasAskedFor(t *testing.T) {
	a := askingAsMei(t)
	for question, want := range map[string]string{
		"How many miles did I drive last week?":       "42.3 miles",
		"How many minutes did I sleep last night?":    "450 minutes",
		"What is my weight in pounds?":                "133 lb",
		"How warm is the living room, in Fahrenheit?": "66.2 °F",
	} {
		if result := testkit.Must(Answer(question, a)); result == nil || !strings.Contains(result.Text, want) {
			t.Errorf("%s gave %+v, want %s", question, result, want)
		}
	}
}

func TestASearchDoesNotArrangeMemory(t *testing.T) {
	a := Asking{Load: func() (*answer.Memory, reading.Archive, error) { return nil, nil, fmt.Errorf("memory was read") }}
	for _, search := range []string{"what did Jun say about the roof?", "photos of tulips", "", strings.Repeat("how many steps ", 30)} {
		if result, err := Answer(search, a); result != nil || err != nil {
			t.Errorf("%q gave %v, %v", search, result, err)
		}
	}
}

// Whatever the words, there is an answer that its query repeats, or none.
func TestAnyWordsAreSafe(t *testing.T) {
	a := askingAsMei(t)
	byPart := map[part][]string{
		partUnknown: {"Jun", "Lan", "Halle Fitness", "zorb", ",", "?", "'s", "，", "’"},
		partPeriod:  {"yesterday", "last week", "in July", "on Monday", "昨晚", "since May", "3 pm", "25:61", "三点半", "10k", "1", "7", "0"},
	}
	for _, phrase := range slices.Sorted(maps.Keys(lexicon())) {
		part := lexicon()[phrase].part
		byPart[part] = append(byPart[part], phrase)
	}
	parts := slices.Sorted(maps.Keys(byPart))
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(part part) string { return byPart[part][r.IntN(len(byPart[part]))] }

	answered := 0
	for range 1500 {
		words := []string{pick([]part{partAsk, partAux, partOp}[r.IntN(3)])}
		for range 1 + r.IntN(4) {
			words = slices.Insert(words, r.IntN(len(words)+1), pick(parts[r.IntN(len(parts))]))
		}
		if result := answerOrFail(t, strings.Join(words, " "), a); result != nil {
			answered++
			checkAskedAgain(t, a, result)
		}
	}
	if answered == 0 {
		t.Error("none was answered, so no query was tried")
	}
}

func answerOrFail(t *testing.T, question string, a Asking) *event.QueryResult {
	defer func() {
		if fault := recover(); fault != nil {
			t.Logf("the question was %q", question)
			panic(fault)
		}
	}()
	return testkit.Must(Answer(question, a))
}

func askingAbout(t *testing.T, told string) Asking {
	m, asking := answertest.New(t, story.Events(t, told)).View("mei")
	return Asking{Asking: asking, Load: func() (*answer.Memory, reading.Archive, error) { return m, asking.Archive, nil }}
}

func TestCompanyIsAskedForFromEitherSide(t *testing.T) {
	a := askingAbout(t, `
		go car/ev 09:00-09:20 via=0,0;9000,0 every=10s speed
		go phone/mei@mei 09:00-09:20 via=0,0;9000,0 every=10s
		go phone/jun@jun 09:00-09:20 via=0,0;9000,0 every=10s`)
	for _, question := range []string{"Who did I drive with on 7 July?", "Who was in the car with me on 7 July?", "Who drove with me on 7 July?", "7月7日谁和我一起开车？"} {
		if result := testkit.Must(Answer(question, a)); result == nil || result.Value != "jun" {
			t.Errorf("%s gave %+v", question, result)
		}
	}
}

// The second trip was not seen, so it is only a guess that it was a drive.
func TestATotalThatRestsMuchOnWhatNothingSawIsNoAnswer(t *testing.T) {
	a := askingAbout(t, `
		home
		still phone/mei@mei 08:00-09:00 at=0,0 every=5m
		go    phone/mei@mei 09:00:30-09:15 via=0,0;9000,0 every=10s
		still phone/mei@mei 09:15:30-12:00 at=9000,0 every=5m
		still phone/mei@mei 12:30-18:00 at=30000,0 every=5m`)
	result := testkit.Must(memoryOf(a).Run(event.Query{Of: "scenes", Op: "sum", Kind: "drive", Measure: "distance"}, a.Asking))
	if unseen := result.Covered.Unseen; unseen < 20000 || unseen > 22000 {
		t.Errorf("%v m are unseen: %s", unseen, result.Text)
	}
	if result := testkit.Must(Answer("How far did I drive on 7 July?", a)); result != nil {
		t.Error(result.Text)
	}
	if testkit.Must(Answer("How far did I travel on 7 July?", a)) == nil {
		t.Error("the distance by any mode has no answer")
	}
}

func memoryOf(a Asking) *answer.Memory {
	m, _, _ := a.Load()
	return m
}

func TestGuessedRidesCountOnlyWhereNoDeviceConfirmsMost(t *testing.T) {
	const guess = `
		go phone/mei@mei 12:00-12:25 via=0,0;5000,0 every=20s`
	const recorded = `
		send wearable/mei@mei 07:00 health.session {"kind": "ride", "end": "T07:30", "distance_m": 9000}
		send wearable/mei@mei 17:00 health.session {"kind": "ride", "end": "T17:30", "distance_m": 9000}`
	for told, want := range map[string]string{guess: "1 ride on Tuesday 7 July 2026. The way", guess + recorded: "2 rides on Tuesday 7 July 2026. That leaves out 1 trip"} {
		result := testkit.Must(Answer("How many rides did I do on 7 July?", askingAbout(t, told)))
		if result == nil || !strings.Contains(result.Text, want) {
			t.Errorf("got %+v, want %s", result, want)
		}
	}
}

func TestAStageOfSleepIsOneDevicesWord(t *testing.T) {
	a := askingAbout(t, `
		send wearable/ring@mei 23:00 health.sample {"metric": "sleep_stage", "value": "deep", "end": "T+02:00"}
		send wearable/watch@mei 23:00 health.sample {"metric": "sleep_stage", "value": "deep", "end": "T+00:30"}
		send wearable/watch@mei +00:30 health.sample {"metric": "sleep_stage", "value": "light", "end": "T+06:00"}
		send wearable/watch@mei +23:00 health.session {"kind": "sleep", "end": "T++06:00"}`)
	for question, want := range map[string]any{
		"How much deep sleep did I get on 8 July?": 5400.0, "7月8日我深睡了多久？": 5400.0, "How much REM did I get on 8 July?": 0.0,
		"How much deep sleep did I get on 9 July?": nil,
	} {
		var got any
		if result := testkit.Must(Answer(question, a)); result != nil {
			got = result.Value
		}
		if got != want {
			t.Errorf("%s gave %v, want %v", question, got, want)
		}
	}
}
