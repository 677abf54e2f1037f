package episode_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomScenes(r *rand.Rand, n int) []*model.Scene {
	place := func() event.Place { return places[pick(r, "", "flat", "flat", "park", "office")] }
	var scenes []*model.Scene
	for i := range n {
		start := midnight.Add(time.Duration(r.IntN(40*60)) * time.Minute)
		kind := pick(r, strings.Fields("drive walk transit stay charging activity activity sleep workout call appointment arriving leaving moment unheard-of")...)
		sc := newScene(i, kind, start, start.Add(time.Duration(pick(r, 0, 3, 20, 90, 500))*time.Minute))
		sc.People = pick(r, []string{}, []string{"mei"}, []string{"tom"}, []string{"mei", "tom"})
		sc.Place, sc.Origin, sc.Figures.DistanceM = place(), place(), pick(r, 0, 4000.0)
		sc.Texts = []*model.Evidence{{Data: &event.NoteWritten{Text: pick(r, "", "Buy\x01 milk\xff", "明天篮球训练")}}}
		scenes = append(scenes, sc)
	}
	slices.SortStableFunc(scenes, func(a, b *model.Scene) int { return a.Start.Compare(b.Start) })
	return scenes
}

func TestEverySceneIsInOneEpisodeThatCoversIt(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		scenes := randomScenes(r, 1+r.IntN(40))
		episodes, days := derive(scenes, settings.Default())
		for _, sc := range scenes {
			holders := slices.DeleteFunc(slices.Clone(episodes), func(ep *model.Episode) bool { return !slices.Contains(ep.Scenes, sc.ID) })
			if len(holders) != 1 || sc.Start.Before(holders[0].Start) || sc.End.After(holders[0].End) || holders[0].Closes.Before(sc.Closes) {
				t.Fatalf("seed %d: scene %s is held by\n%s", seed, sc.ID, describe(holders, nil))
			}
		}
		for _, ep := range episodes {
			if ep.Title == "" || ep.Summary == "" || len(ep.Keywords) == 0 || strings.Contains(ep.Title, model.PlaceMark) && ep.Place == (event.Place{}) {
				t.Fatalf("seed %d: incomplete: %s", seed, describe([]*model.Episode{ep}, nil))
			}
		}
		for _, day := range days {
			if strings.ContainsAny(day.Summary, model.PlaceMark+model.OriginMark) {
				t.Fatalf("seed %d: a mark in %q", seed, day.Summary)
			}
		}
		encoded, err := json.Marshal(episodes)
		var decoded []*model.Episode
		if err != nil || json.Unmarshal(encoded, &decoded) != nil || describe(decoded, nil) != describe(episodes, nil) {
			t.Fatalf("seed %d: episodes do not survive JSON: %v", seed, err)
		}
	}
}

func TestDaysStayWithinTheirBounds(t *testing.T) {
	for _, offset := range []int{-23, -14, -12, 0, 8, 14, 23} {
		for hour := range 48 {
			for _, startHour := range []int{0, 4} {
				s := settings.Default()
				s.Strategy.Episodes.DayStartHour = startHour
				start := time.Date(1969, 12, 31, hour, 30, 0, 0, time.FixedZone("", offset*3600))
				first, last := episode.Days(newScene(1, "sleep", start, start.Add(time.Hour)), s)
				if into := start.Sub(time.Unix(int64(first)*86400, 0)); into < -14*time.Hour || into > 42*time.Hour || last < first {
					t.Errorf("%v is on days %d to %d", start, first, last)
				}
			}
		}
	}
}

func TestGrowthKeepsIDsAndMostOutlines(t *testing.T) {
	const fixes = 1200
	changes, ids := 0, map[string]bool{}
	var previous episode.Outline
	for i := range fixes {
		start := midnight.Add(9 * time.Hour)
		sc := newScene(1, "drive", start, start.Add(time.Duration(i)*time.Second))
		sc.Origin, sc.Place, sc.Figures.DistanceM = places["flat"], places["flat"], float64(i)*12
		sc.Place.Lat += sc.Figures.DistanceM / 111e3
		if outline := episode.OutlineOf(sc); outline != previous {
			previous, changes = outline, changes+1
		}
		episodes, _ := derive([]*model.Scene{sc}, settings.Default())
		ids[episodes[0].ID] = true
	}
	if len(ids) != 1 || changes > fixes/10 {
		t.Errorf("%d ids and %d outlines in %d fixes", len(ids), changes, fixes)
	}
}

var errands = []string{
	"mei: I need a train to Hangzhou on Sunday.", "weft: What time would you like to leave?",
	"mei: After nine, please.", "weft: Booked: the 09:20 train to Hangzhou. Anything else?",
	"mei: Will it rain tomorrow?", "weft: No, tomorrow will be sunny.", "mei: Thanks!", "weft: You're welcome.",
}

func TestAGrowingConversationKeepsItsEarlierTopics(t *testing.T) {
	lines := slices.Repeat(errands, 6)
	whole, _ := derive([]*model.Scene{conversation(lines)}, settings.Default())
	if len(whole) != 12 {
		t.Fatalf("want a topic for each errand, got\n%s", describe(whole, nil))
	}
	for n := 12; n < len(lines); n++ {
		part, _ := derive([]*model.Scene{conversation(lines[:n])}, settings.Default())
		if stable := len(part) - 2; !reflect.DeepEqual(part[:stable], whole[:stable]) {
			t.Errorf("after %d turns:\n%s", n, describe(part, nil))
		}
	}
}

func TestTheStrategySetsTheLengthOfTopics(t *testing.T) {
	s := settings.Default()
	s.Strategy.Episodes.TopicBias, s.Strategy.Episodes.TopicMaxTurns = -10, 20
	episodes, _ := derive([]*model.Scene{conversation(slices.Repeat(errands, 50))}, s)
	held := 0
	for i, ep := range episodes {
		held += len(ep.Refs)
		if len(ep.Refs) > 20 || len(ep.Refs) < 10 && i < len(episodes)-1 {
			t.Errorf("topic %d has %d turns", i, len(ep.Refs))
		}
	}
	if held != 50*len(errands) {
		t.Errorf("%d turns are held", held)
	}
}

func BenchmarkConversationOf1000Turns(b *testing.B) {
	scenes, s := []*model.Scene{conversation(slices.Repeat(errands, 125))}, settings.Default()
	for b.Loop() {
		derive(scenes, s)
	}
}

func BenchmarkDayOf60Scenes(b *testing.B) {
	scenes, s := randomScenes(rand.New(rand.NewPCG(1, 0)), 60), settings.Default()
	for b.Loop() {
		derive(scenes, s)
	}
}
