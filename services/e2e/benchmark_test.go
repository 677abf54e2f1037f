package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

var benchDays = flag.Int("days", 365, "the days of history in BenchmarkQuery's household")

// yearQueries has one query for each way in which rows are found. Each is over all of the history.
var yearQueries = []struct {
	name string
	event.Query
}{
	{"distance", event.Query{Of: "scenes", Op: "sum", Kind: "drive", Measure: "distance", GroupBy: "month"}},
	{"places", event.Query{Of: "scenes", Op: "sum", Kind: "visit", Measure: "duration", Person: "mei", GroupBy: "place"}},
	{"sleep", event.Query{Of: "scenes", Op: "mean", Kind: "sleep", Measure: "duration", Person: "mei"}},
	{"calls", event.Query{Of: "calls", Op: "count", Person: "mei", GroupBy: "with"}},
	{"steps", event.Query{Of: "metrics", Op: "sum", Name: "steps", Person: "mei", GroupBy: "week"}},
	{"heart_rate", event.Query{Of: "metrics", Op: "mean", Name: "heart_rate", Person: "mei", GroupBy: "month"}},
	{"door", event.Query{Of: "states", Op: "count", Name: "front door", State: "open"}},
	{"temperature", event.Query{Of: "states", Op: "least", Name: "living room temperature"}},
	{"battery", event.Query{Of: "states", Op: "last", Name: "battery level", Source: "car"}},
}

// BenchmarkQuery times POST query on the real server, over a simulated year.
// In "live", a new fix is published before every query. "scan" is the baseline: a mean heart rate through the SQL view.
func BenchmarkQuery(b *testing.B) {
	s := wefttest.Start(b, "--embedding-model", "none")
	events := wefttest.Simulate(simulator.Config{Days: *benchDays})
	s.Publish("year", events...)
	s.Digest("year")
	household := s.Household("year")

	isFix := func(e event.Event) bool { return e.Type == event.TypeLocationFix && e.Person == "mei" }
	slices.Reverse(events)
	fix := events[slices.IndexFunc(events, isFix)]
	publishFix := func() {
		fix.Time = fix.Time.Add(time.Minute)
		fix.ID = fmt.Sprint("live-", fix.Time.Unix())
		s.Publish("year", fix)
		testkit.Check(b, household.Do(b.Context(), http.MethodPost, "sync", nil, struct{}{}, nil))
	}

	b.Run("scan", func(b *testing.B) {
		timeCalls(b, func() {}, func() {
			s.Query("SELECT toString(avg(value_number)) FROM weft.health_samples WHERE household = 'year' AND metric = 'heart_rate' AND person = 'mei'")
		})
	})
	for _, mode := range []struct {
		name   string
		before func()
	}{{"still", func() {}}, {"live", publishFix}} {
		for _, q := range yearQueries {
			b.Run(mode.name+"/"+q.name, func(b *testing.B) {
				var result event.QueryResult
				timeCalls(b, mode.before, func() {
					testkit.Check(b, household.Do(b.Context(), http.MethodPost, "query", nil, q.Query, &result))
				})
				if result.Count == 0 {
					b.Fatalf("nothing was counted: %s", result.Text)
				}
				b.ReportMetric(float64(len(events)), "events")
				b.ReportMetric(float64(result.Count), "rows")
			})
		}
	}
}

// timeCalls reports the first call apart too, since it fills the caches.
func timeCalls(b *testing.B, before, call func()) {
	var took []float64
	for b.Loop() {
		before()
		began := time.Now()
		call()
		took = append(took, time.Since(began).Seconds()*1000)
	}
	b.ReportMetric(0, "ns/op") // It would include the work between calls.
	b.ReportMetric(took[0], "first-ms")
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2], "p50-ms")
	b.ReportMetric(took[len(took)*95/100], "p95-ms")
}
