package alerting

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/weftlog/weft/services/internal/testkit/livetest"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

// TestStories runs testdata, where "play until=TIME" sends a story's events as they happen, and lists what the
// topics say. It leaves out updates, unless it is given "updates".
// With "utc=SOURCE", that device sends its times in UTC.
func TestStories(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		t.Parallel()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var until, utc string
			d.ScanArgs(t, "until", &until)
			d.MaybeScanArgs(t, "utc", &utc)
			events := story.Events(t, d.Input)
			for i, e := range events {
				if e.Source == utc {
					events[i].Time = e.Time.UTC()
				}
			}
			p := newPlayer(t)
			p.Play(livetest.OnTime(events))
			p.WaitUntil(story.Time(t, until))
			return p.transcript(story.Day.Location(), d.HasArg("updates"))
		})
	})
}

func (p *player) transcript(zone *time.Location, updates bool) string {
	var out strings.Builder
	for _, m := range p.messages {
		line := m.at.In(zone).Format(time.TimeOnly) + " " + m.action + " " + strings.ReplaceAll(strings.Join(m.subjects, " "), "weft.alerts.home.", "")
		switch {
		case m.action == cleared:
			fmt.Fprintln(&out, line)
		case m.action == raised || updates:
			fmt.Fprintf(&out, "%s: %s\n", line, m.alert.Summary)
		}
	}
	return out.String()
}
