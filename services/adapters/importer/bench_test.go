package importer

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

var benchMB = flag.Int("mb", 20, "the size of each benchmark's input, in MB")

func BenchmarkAppleHealth(b *testing.B) {
	const layout = "2006-01-02 15:04:05 -0700"
	kinds := [][2]string{{"HeartRate", "count/min"}, {"StepCount", "count"}, {"DistanceWalkingRunning", "km"}, {"ActiveEnergyBurned", "Cal"}}
	benchmarkStream(b, `<?xml version="1.0" encoding="UTF-8"?>`+"\n<HealthData locale=\"en_GB\">\n", "</HealthData>\n", func(i int, t time.Time) string {
		kind, when := kinds[i/1000%len(kinds)], t.Format(layout)
		return fmt.Sprintf(` <Record type="HKQuantityTypeIdentifier%s" sourceName="Mei’s Apple Watch" sourceVersion="11.4"`+
			` device="&lt;&lt;HKDevice: 0x3%08x&gt;, name:Apple Watch, manufacturer:Apple Inc., model:Watch, hardware:Watch7,1, software:11.4&gt;"`+
			` unit="%s" creationDate="%[4]s" startDate="%[4]s" endDate="%[4]s" value="%d">`+"\n"+
			`  <MetadataEntry key="HKMetadataKeyHeartRateMotionContext" value="0"/>`+"\n </Record>\n", kind[0], i, kind[1], when, 50+i%90)
	})
}

func BenchmarkTimeline(b *testing.B) {
	benchmarkStream(b, "{\n  \"locations\": [", "]\n}\n", func(i int, t time.Time) string {
		separator := ", "
		if i == 0 {
			separator = ""
		}
		return fmt.Sprintf(`%s{
    "latitudeE7": %d,
    "longitudeE7": %d,
    "accuracy": %d,
    "altitude": 41,
    "verticalAccuracy": 3,
    "source": "WIFI",
    "deviceTag": 1234567890,
    "platformType": "ANDROID",
    "timestamp": "%s"
  }`, separator, 312304000+i%9973*11, 1214737000+i%7919*13, 5+i%40, t.UTC().Format(time.RFC3339Nano))
	})
}

// benchmarkStream imports a generated file of one event per record, through validation and
// batching. The generator's work is counted too. Peak memory is all that the Go runtime holds.
func benchmarkStream(b *testing.B, head, tail string, record func(i int, t time.Time) string) {
	start := time.Date(2015, 1, 1, 0, 0, 0, 0, time.FixedZone("", 8*3600))
	b.SetBytes(int64(*benchMB) << 20)
	debug.FreeOSMemory()

	var total int
	var peak uint64
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for b.Loop() {
		records := 0
		r, w := io.Pipe()
		go func() {
			out := bufio.NewWriterSize(w, 256<<10)
			size, _ := out.WriteString(head) // Flush reports.
			for ; size < *benchMB<<20; records++ {
				text := record(records, start.Add(time.Duration(records)*30*time.Second))
				_, _ = out.WriteString(text)
				size += len(text)
			}
			_, _ = out.WriteString(tail)
			w.CloseWithError(out.Flush())
		}()

		report, err := Run(b.Context(), Config{Stdin: r, Publish: func(_ context.Context, batch [][]byte) ([]Rejection, error) {
			metrics.Read(memory)
			peak = max(peak, memory[0].Value.Uint64()-memory[1].Value.Uint64())
			runtime.KeepAlive(batch)
			return nil, nil
		}}, Stdin)
		if events, _ := report.Totals(); err != nil || events != records {
			b.Fatalf("%v: %d records gave\n%s", err, records, report)
		}
		total += records
	}
	b.ReportMetric(float64(total)/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric(float64(peak)/(1<<20), "peak-MB")
}
