package episode_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// TestScripts runs testdata; `go test -rewrite` regenerates the expected output. The commands:
//
//	scenes [home=stated]  a scene a line: START END KIND [KEY=VALUE...] [| SUMMARY [| TEXT]].
//	                      An hour of 24 or more is on the next day. A line of the kind steps is a sample:
//	                      START END steps NUMBER SOURCE [PERSON]
//	talk                  a turn a line: SPEAKER: TEXT
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			s, lines := settings.Default(), strings.Split(d.Input, "\n")
			if d.Cmd == "talk" {
				episodes, _ := derive([]*model.Scene{conversation(lines)}, s)
				return describe(episodes, nil)
			}
			var homes []settings.Home
			if d.HasArg("home") {
				homes = []settings.Home{{Lat: places["flat"].Lat, Lon: places["flat"].Lon, RadiusM: 80, From: settings.Ever, To: settings.Forever}}
			}
			var scenes []*model.Scene
			samples := map[string][]episode.StepSample{}
			for i, line := range lines {
				if fields := strings.Fields(line); fields[2] == "steps" {
					person := strings.Join(fields[5:], "")
					samples[person] = append(samples[person], parseSample(t, i+1, fields))
				} else {
					scenes = append(scenes, parseScene(t, i+1, line))
				}
			}
			episodes, days := derive(scenes, s, homes...)
			return describe(episodes, withSteps(days, samples, s))
		})
	})
}

func TestWakingIsToldByTheMorningsClock(t *testing.T) {
	start := midnight.Add(23 * time.Hour)
	end := start.Add(7 * time.Hour).In(time.FixedZone("", 9*3600)) // The clocks went forward.
	told := describe(derive([]*model.Scene{newScene(1, "sleep", start, end)}, settings.Default()))
	if !strings.Contains(told, "got up at about 07:00") {
		t.Error(told)
	}
}

var (
	midnight = time.Date(2026, 7, 10, 0, 0, 0, 0, time.FixedZone("", 8*3600))
	places   = map[string]event.Place{
		"flat":   {Lat: 31.2304, Lon: 121.4737, Locality: event.Locality{Town: "Midtown"}},
		"park":   {Lat: 31.2504, Lon: 121.4737, Locality: event.Locality{Town: "Parkside"}},
		"school": {Name: "School", Lat: 31.2104, Lon: 121.4437},
		"office": {Name: "Office", Lat: 31.2904, Lon: 121.5237},
		"stop":   {Name: "Bus stop", Lat: 31.2316, Lon: 121.4737},
		"halt":   {Name: "North Station", Lat: 31.3104, Lon: 121.5237},
		"bay":    {Lat: 30.9, Lon: 121.5, Locality: event.Locality{Town: "Bayside"}},
		"ford":   {Lat: 31.1, Lon: 121.5, Locality: event.Locality{Town: "Ford"}},
		"pier":   {Lat: 30.87, Lon: 121.5, Locality: event.Locality{Town: "Bayside", TownDistanceM: 3000}},
		"atoll":  {Lat: 20, Lon: 140},
		"market": {Name: "Market"},
		"hotel":  {Name: "Lake Hotel", Lat: 30.2504, Lon: 120.1537},
	}
	marks = strings.NewReplacer("PLACE", model.PlaceMark, "ORIGIN", model.OriginMark)
)

func newScene(n int, kind string, start, end time.Time) *model.Scene {
	sc := &model.Scene{Closes: end.Add(5 * time.Minute)}
	sc.ID, sc.Kind, sc.Start, sc.End, sc.Summary = fmt.Sprintf("%02d", n), kind, start, end, kind
	sc.People, sc.Sources, sc.Figures.Events = []string{}, []string{"phone/a"}, 1
	sc.Refs = []event.Ref{{Source: "phone/a", ID: sc.ID}}
	return sc
}

func parseClock(t *testing.T, n int, s string) time.Time {
	d, err := time.ParseDuration(strings.Replace(s, ":", "h", 1) + "m")
	if err != nil {
		t.Fatalf("line %d: %v", n, err)
	}
	return midnight.Add(d)
}

func parseSample(t *testing.T, n int, fields []string) episode.StepSample {
	value, err := strconv.ParseFloat(fields[3], 64)
	if err != nil {
		t.Fatalf("line %d: %v", n, err)
	}
	data := &event.HealthSample{Metric: "steps", Value: value, End: parseClock(t, n, fields[1])}
	sample, _ := episode.StepSampleOf(&model.Evidence{Ref: event.Ref{Source: fields[4]}, Time: parseClock(t, n, fields[0]), Data: data})
	return sample
}

// withSteps counts the samples, by person, into the three days around midnight.
func withSteps(planned []*event.Day, samples map[string][]episode.StepSample, s *settings.Household) (days []*event.Day) {
	today := int(measure.DateOf(midnight))
	for n := today - 1; n <= today+1; n++ {
		var counts []episode.StepCount
		for _, person := range slices.Sorted(maps.Keys(samples)) {
			ofDate := model.Filter(samples[person], func(sample episode.StepSample) bool {
				first, last := sample.Dates()
				return first <= n && n <= last
			})
			if len(ofDate) > 0 {
				counts = append(counts, episode.CountSteps(n, person, ofDate))
			}
		}
		var day *event.Day
		if i := slices.IndexFunc(planned, func(d *event.Day) bool { return d.Date == measure.Date(n).String() }); i >= 0 {
			day = planned[i]
		}
		if counted := episode.WithSteps(n, day, counts, s); counted != nil {
			days = append(days, counted)
		}
	}
	return days
}

func parseScene(t *testing.T, n int, line string) *model.Scene {
	clock := func(s string) time.Time { return parseClock(t, n, s) }
	parts := strings.Split(line, " | ")
	fields := strings.Fields(parts[0])
	sc := newScene(n, fields[2], clock(fields[0]), clock(fields[1]))
	if sc.IsTrip() {
		sc.ModeConfidence = 1
	}
	if sc.Kind == "sleep" && strings.Contains(parts[0], "who=") {
		sc.Figures.AsleepS = sc.End.Sub(sc.Start).Seconds()
	}
	for _, field := range fields[3:] {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "who":
			sc.People = strings.Split(value, ",")
		case "at", "to":
			sc.Place = places[value]
		case "from":
			sc.Origin = places[value]
		case "doing":
			if value == "door" {
				value = "using the front door"
			}
			sc.Activity, sc.Summary = value, value
		case "guessed":
			sc.ModeConfidence = 0.5
		case "inferred":
			sc.ModeConfidence, sc.Inferred = 0, true
		case "asleep":
			sc.Figures.AsleepS = clock(value).Sub(midnight).Seconds()
		case "km":
			km, _ := strconv.Atoi(value)
			sc.Figures.DistanceM = float64(km) * 1000
		default:
			t.Fatalf("line %d: unknown key %q", n, key)
		}
	}
	if len(parts) > 1 {
		sc.Summary = marks.Replace(parts[1])
	}
	if len(parts) > 2 {
		sc.Texts = []*model.Evidence{{Data: &event.NoteWritten{Text: parts[2]}}}
	}
	return sc
}

func conversation(lines []string) *model.Scene {
	start := midnight.Add(12 * time.Hour)
	sc := newScene(1, "conversation", start, start.Add(time.Duration(len(lines)-1)*time.Minute))
	sc.Closes = sc.End.Add(2 * time.Hour)
	for i, line := range lines {
		speaker, said, _ := strings.Cut(line, ": ")
		sc.Texts = append(sc.Texts, &model.Evidence{
			Ref: event.Ref{Source: "assistant/a", ID: strconv.Itoa(i + 1)}, Time: start.Add(time.Duration(i) * time.Minute),
			Data: &event.DialogueTurn{Speaker: speaker, Text: said},
		})
	}
	return sc
}

// derive plans and builds the three days around midnight. The scenes are sorted by start.
func derive(scenes []*model.Scene, s *settings.Household, homes ...settings.Home) (episodes []*model.Episode, days []*event.Day) {
	today := int(midnight.Unix()/86400) + 1
	for day := today - 1; day <= today+1; day++ {
		var own, carried []episode.Outline
		byID := map[string]*model.Scene{}
		for _, sc := range scenes {
			if first, last := episode.Days(sc, s); first == day {
				own, byID[sc.ID] = append(own, episode.OutlineOf(sc)), sc
			} else if first < day && day <= last {
				carried = append(carried, episode.OutlineOf(sc))
			}
		}
		groups, summary := episode.Plan(day, own, carried, settings.Landmarks{Homes: homes}, s)
		for _, part := range groups {
			var members []*model.Scene
			for _, id := range part.Scenes {
				members = append(members, byID[id])
			}
			episodes = append(episodes, episode.Build(part, members, s)...)
		}
		if summary != nil {
			days = append(days, summary)
		}
	}
	return episodes, days
}

func describe(episodes []*model.Episode, days []*event.Day) string {
	label := func(p event.Place) string {
		for name, known := range places {
			if p == known {
				return "<" + name + ">"
			}
		}
		return "<nowhere>"
	}
	var b strings.Builder
	for _, ep := range episodes {
		var held []string
		for _, ref := range ep.Refs {
			held = append(held, strings.TrimPrefix(ref.ID, "0"))
		}
		names := strings.NewReplacer(model.PlaceMark, label(ep.Place), model.OriginMark, label(ep.Origin))
		b.WriteString(names.Replace(fmt.Sprintf("%s %s-%s %v holds %v, closes %s\n  %s %v\n  %s\n",
			ep.Kind, ep.Start.Format("15:04"), ep.End.Format("15:04"), ep.People, held, ep.Closes.Format("15:04"),
			ep.Title, ep.Keywords, ep.Summary)))
	}
	for _, day := range days {
		b.WriteString(day.Summary + "\n")
		if day.Steps != nil {
			fmt.Fprintf(&b, "  %s to %s %v %v\n", day.Start.Format(time.RFC3339), day.End.Format(time.RFC3339), day.People, day.Steps)
		}
	}
	return b.String()
}
