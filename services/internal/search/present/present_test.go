package present_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/travel"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

// TestScripts runs testdata, where "now at=TIME" takes a story and describes each person.
func TestScripts(t *testing.T) {
	datadriven.RunTest(t, "testdata/now", func(t *testing.T, d *datadriven.TestData) string {
		var at string
		d.ScanArgs(t, "at", &at)
		view := memory.Derive(story.Tell(t, d.Input)).View
		types := map[event.Ref]string{}
		for _, e := range view.Evidence {
			types[e.Ref] = e.Type
		}
		name := func(p event.Place) string {
			if p.Name != "" || !p.Located() {
				return ""
			}
			return "(" + story.Metres(p) + ")"
		}

		household := present.Household{
			Setting: view.Setting, Calendar: calendar.New(view.Evidence, view.Setting.Zone), Scenes: view.Scenes, Recent: view.Evidence,
			Places: graph.NewGazetteer(view.Entities).Places(), Name: name, History: func() *travel.History { return travel.NewHistory(view.Scenes) },
		}
		now := present.At(household, story.Time(t, at)).Now()
		var out strings.Builder
		fmt.Fprintf(&out, "%d listed\n", len(now.People))
		for _, p := range now.People {
			fmt.Fprintf(&out, "%q at %s: %s\n", p.Person, p.Place.Name, p.Summary)
			if p.Trip != nil {
				fmt.Fprintf(&out, "  to %s: spare_s=%v can_turn_back=%v, by %s\n", p.Trip.Destination, p.Trip.SpareS, p.Trip.CanTurnBack, p.Trip.Basis)
			}
			out.WriteString("  evidence:")
			for _, ref := range p.Evidence {
				out.WriteString(" " + types[ref])
			}
			out.WriteString("\n")
		}
		return out.String()
	})
}

// TestCars runs testdata, where "cars at=TIME" takes a story and describes each car.
func TestCars(t *testing.T) {
	datadriven.RunTest(t, "testdata/cars", func(t *testing.T, d *datadriven.TestData) string {
		var clock string
		d.ScanArgs(t, "at", &clock)
		at, view := story.Time(t, clock), memory.Derive(story.Tell(t, d.Input)).View
		latest := map[[2]string]*model.Evidence{}
		for _, e := range view.Evidence {
			entity := event.CarLocation
			if signal, ok := e.Data.(*event.VehicleSignal); ok {
				entity = signal.Path
			}
			if strings.HasPrefix(e.Source, "car/") && !e.Time.After(at) && slices.Contains(present.CarEntities, entity) {
				latest[[2]string{e.Source, entity}] = e
			}
		}
		reports := slices.SortedFunc(maps.Values(latest), func(a, b *model.Evidence) int { return model.CompareRefs(a.Ref, b.Ref) })
		name := func(p event.Place) string { return "(" + story.Metres(p) + ")" }

		var out strings.Builder
		for _, car := range present.Cars(at, view.Scenes, reports, name, view.Setting) {
			levels := testkit.Must(json.Marshal([]any{car.ChargePercent, car.Charging, car.FuelPercent, car.RangeM}))
			fmt.Fprintf(&out, "%s\n  driving=%t stale=%t charge, charging, fuel, range=%s\n", car.Summary, car.Driving, car.Stale, levels)
		}
		return out.String()
	})
}
