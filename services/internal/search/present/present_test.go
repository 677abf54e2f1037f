package present_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/search/present"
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

		now := present.Now(story.Time(t, at), view.Scenes, view.Evidence, calendar.New(view.Evidence, view.Setting.Zone), name, view.Setting)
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
