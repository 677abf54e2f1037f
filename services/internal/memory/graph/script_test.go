package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/testkit"
)

// TestScripts runs testdata/*; -rewrite regenerates the expected output. The commands are:
//
//	add       lines of "DATE[Thh:mm] PERSON TYPE JSON" are added to the history; prints the result
//	reset     empties the history
//	strategy  sets the strategy to the input; prints the result
//	say       prints what each line states
//
// PERSON is - if unknown. A TYPE of scene takes a scriptedScene. With only=(a,b), add and strategy
// print only those properties; with entities, the entities too. Every result is also checked to be
// the same for shuffled inputs that arrived at other times.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		h := newHistory()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			switch d.Cmd {
			case "reset":
				h = newHistory()
				return ""
			case "say":
				return say(d.Input)
			case "strategy":
				h.setting.Strategy = testkit.Must(strategy.Parse([]byte(d.Input)))
			case "add":
				for line := range strings.Lines(d.Input) {
					h.add(line)
				}
			default:
				d.Fatalf(t, "unknown command %s", d.Cmd)
			}
			h.check(t)
			return h.print(d)
		})
	})
}

type history struct {
	setting   *settings.Household
	claims    []Claim
	sightings []Sighting
	lines     int
}

// scriptedScene happens Times times, EveryDays apart, each up to JitterMinutes late.
type scriptedScene struct {
	event.Place
	Kind, Activity                  string
	Sources                         []string
	Origin                          event.Place
	Hours, Sure                     float64
	Inferred                        bool
	Times, EveryDays, JitterMinutes int
}

func newHistory() *history {
	s := settings.Default()
	s.Zone = time.FixedZone("", 8*hourS)
	return &history{setting: s}
}

func (h *history) add(line string) {
	fields := strings.SplitN(strings.TrimSpace(line), " ", 4)
	at := testkit.Must(time.ParseInLocation("2006-01-02T15:04", (fields[0] + "T12:00")[:16], h.setting.Zone))
	who := strings.Trim(fields[1], "-")
	h.lines++
	id := "e" + strconv.Itoa(h.lines)

	if fields[2] != "scene" {
		e := event.Event{Source: "phone/" + cmp.Or(who, "shared"), ID: id, Type: fields[2], Time: at, Person: who, Data: []byte(fields[3])}
		testkit.Must(e.Payload())
		h.claims = append(h.claims, Extract(model.NewEvidence(e, 0, at))...)
		return
	}

	var s scriptedScene
	testkit.Must(0, json.Unmarshal([]byte(fields[3]), &s))
	for i := range max(s.Times, 1) {
		sc := &model.Scene{First: event.Ref{Source: "phone/" + who, ID: fmt.Sprintf("%s.%02d", id, i)}, Known: at}
		sc.Kind, sc.Activity, sc.Place, sc.Sources = cmp.Or(s.Kind, "stay"), s.Activity, s.Place, s.Sources
		sc.Origin, sc.ModeConfidence, sc.Inferred = s.Origin, s.Sure, s.Inferred
		sc.People = strings.Fields(strings.ReplaceAll(who, ",", " "))
		sc.Start = at.AddDate(0, 0, i*max(s.EveryDays, 1)).Add(time.Duration(i*17%(s.JitterMinutes+1)) * time.Minute)
		sc.End = sc.Start.Add(time.Duration(s.Hours * float64(time.Hour)))
		if sighting, ok := SightingOf(sc); ok {
			h.sightings = append(h.sightings, sighting)
		}
	}
}

func (h *history) merge() ([]*event.Entity, []*event.Fact) {
	return Merge(slices.Clone(h.claims), slices.Clone(h.sightings), h.setting)
}

// check asserts what must hold of any result.
func (h *history) check(t *testing.T) {
	t.Helper()
	entities, facts := h.merge()

	ids := map[string]bool{"": true}
	for _, e := range entities {
		ids[e.ID] = true
	}
	for _, f := range facts {
		if ids[f.ID] {
			t.Errorf("two facts have the id of %q", f.Summary)
		}
		ids[f.ID], f.Known = true, time.Time{}
	}
	for _, f := range facts {
		sound := f.Entity != "" && ids[f.Entity] && ids[f.Object] && ids[f.SupersededBy] && f.People != nil &&
			len(f.Evidence) > 0 && len(f.Evidence) <= h.setting.Strategy.Graph.MaxEvidence &&
			(f.ValidTo.IsZero() && f.SupersededBy == "" || !f.ValidTo.Before(f.ValidFrom))
		if !sound {
			t.Errorf("unsound fact %s", testkit.Must(json.Marshal(f)))
		}
	}

	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 1))
		claims, sightings := slices.Clone(h.claims), slices.Clone(h.sightings)
		r.Shuffle(len(claims), reflect.Swapper(claims))
		r.Shuffle(len(sightings), reflect.Swapper(sightings))
		for i := range claims {
			claims[i].known = time.Unix(int64(i), 0)
		}
		for i := range sightings {
			sightings[i].known = int64(i)
		}

		gotEntities, gotFacts := Merge(claims, sightings, h.setting)
		for _, f := range gotFacts {
			f.Known = time.Time{}
		}
		if got, want := testkit.Must(json.Marshal([]any{gotEntities, gotFacts})), testkit.Must(json.Marshal([]any{entities, facts})); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the order of input changed the result\n got %s\nwant %s", seed, got, want)
		}
	}
}

func (h *history) print(d *datadriven.TestData) string {
	entities, facts := h.merge()
	var out strings.Builder
	for _, e := range entities {
		if d.HasArg("entities") {
			fmt.Fprintf(&out, "%s %s %q %q\n", e.Kind, e.ID, e.Name, e.Aliases)
		}
	}

	values := map[string]any{}
	for _, f := range facts {
		values[f.ID] = f.Value
	}
	slices.SortStableFunc(facts, func(a, b *event.Fact) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Property, b.Property), a.ValidFrom.Compare(b.ValidFrom), cmp.Compare(a.Summary, b.Summary))
	})
	for _, f := range facts {
		if only, ok := d.Arg("only"); ok && !slices.Contains(only.Vals, f.Property) {
			continue
		}
		line := fmt.Sprintf("%s.%s %s..", f.Entity, f.Property, f.ValidFrom.Format(time.DateOnly))
		if !f.ValidTo.IsZero() {
			line += f.ValidTo.Format(time.DateOnly)
		}
		line += fmt.Sprintf(" %q %v cites %d", f.Summary, f.People, len(f.Evidence))
		if f.Object != "" {
			line += " -> " + f.Object
		}
		if f.SupersededBy != "" {
			line += fmt.Sprintf(", superseded by %v", values[f.SupersededBy])
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func say(input string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(input, "\n") {
		var said []string
		for _, c := range Extract(&model.Evidence{Person: "i", Data: &event.NoteWritten{Text: line}}) {
			s, sign := c.statement, "="
			if s.ended {
				sign = "≠"
			}
			said = append(said, fmt.Sprintf("%s.%s%s%v", cmp.Or(s.relative, s.subject), s.property, sign, s.value))
		}
		if said != nil {
			fmt.Fprintln(&out, strings.Join(said, "; "))
		}
	}
	return out.String()
}
