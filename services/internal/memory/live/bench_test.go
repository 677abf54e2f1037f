package live_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/live"
	"github.com/weftlog/weft/services/internal/testkit/householdtest"
)

func perEvent(b *testing.B, events int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
}

func BenchmarkLive(b *testing.B) {
	evidence := householdtest.Unique(decoded(b, householdtest.Simulated(1, 2)))
	for _, size := range []int{1, 500} {
		b.Run(fmt.Sprint("batch=", size), func(b *testing.B) {
			for b.Loop() {
				engine := live.New(nil)
				for batch := range slices.Chunk(evidence, size) {
					engine.Apply(batch)
				}
			}
			perEvent(b, len(evidence))
		})
	}
}

// BenchmarkLongDrive compares the cost of an event early and late in two hours of a fix a second.
func BenchmarkLongDrive(b *testing.B) {
	const part = 20 * 60
	start := time.Date(2025, 3, 3, 8, 0, 0, 0, time.UTC)
	events := make([]event.Event, 6*part)
	for i := range events {
		fix := &event.LocationFix{Lat: 48 + float64(i)*0.0002, Lon: 11, SpeedMPS: new(22.0)}
		events[i] = event.New("car/ev", fmt.Sprint(i), start.Add(time.Duration(i)*time.Second), fix)
	}
	evidence := householdtest.Evidence(events)
	var spent [6]time.Duration
	for b.Loop() {
		engine := live.New(nil)
		for i := range evidence {
			began := time.Now()
			engine.Apply(evidence[i : i+1])
			spent[i/part] += time.Since(began)
		}
	}
	perEvent(b, len(evidence))
	b.ReportMetric(float64(spent[5])/float64(spent[1]), "last/second")
}

// BenchmarkHeld measures what an active household keeps in memory, so as to take events up to six
// hours late without reading the archive. The households stop at different hours of their fourth day.
func BenchmarkHeld(b *testing.B) {
	const households, batch, keep = 24, 100, 6 * time.Hour
	var uploads [households][]event.Event
	for i := range uploads {
		all := householdtest.Simulated(uint64(i), 4)
		uploads[i] = all[:len(all)-i*len(all)/4/households]
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		before, size := heap(), 0
		held = nil
		for _, events := range uploads {
			s := newShell(b)
			for events := range slices.Chunk(events, batch) {
				s.apply(decoded(b, events))
				s.engine.Trim(keep)
			}
			held = append(held, s.engine)
			size = size + s.engine.Size()
		}
		b.ReportMetric((heap()-before)/households/1000, "kB/household")
		b.ReportMetric(float64(size)/households, "size/household")
	}
	runtime.KeepAlive(uploads)
}

// held outlives the benchmark, so that -memprofile shows it.
var held []*live.Engine

// decoded gives events memory of their own, as the log's readers do.
func decoded(b *testing.B, events []event.Event) (own []event.Event) {
	if err := json.Unmarshal([]byte(householdtest.JSON(events)), &own); err != nil {
		b.Fatal(err)
	}
	return own
}
