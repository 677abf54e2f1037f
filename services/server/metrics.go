package server

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// askWithin bounds a question that a probe or a scrape puts to an engine.
const askWithin = 2 * time.Second

var (
	engineUp = prometheus.NewDesc("weft_engine_up", "Whether an engine answers this process.", []string{"engine"}, nil)
	lag      = prometheus.NewDesc("weft_lag_records", "Records in the log that a service has yet to write, over all partitions.", []string{"service"}, nil)
	openGaps = prometheus.NewDesc("weft_log_open_gaps", "Losses in the log that are neither made good nor accepted by weft repair.", nil, nil)
	memories = prometheus.NewDesc("weft_memories", "Active and archived derived memories in the shared views that are cached, as of their last read.", []string{"state"}, nil)

	ingested  = prometheus.NewDesc("weft_ingest_events_total", "Events by outcome: stored, repeat or rejected.", []string{"outcome"}, nil)
	conflicts = prometheus.NewDesc("weft_ingest_conflicts_total", "Repeats whose content differs from the first copy.", nil, nil)
	overloads = prometheus.NewDesc("weft_ingest_overloads_total", "Requests that were refused for overload or a token's rate.", nil, nil)
	queued    = prometheus.NewDesc("weft_ingest_queued_bytes", "Events that wait for the disk.", nil, nil)
)

// collector reads, at each scrape, what the server's parts already count.
type collector struct{ *Server }

func (s *Server) metrics() http.Handler {
	own := prometheus.NewRegistry()
	own.MustRegister(collector{s})
	return promhttp.HandlerFor(prometheus.Gatherers{prometheus.DefaultGatherer, own}, promhttp.HandlerOpts{})
}

// Describe leaves the collector unchecked, since describing by collecting would ask the engines.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	counter := func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...)
	}
	if c.ingest != nil {
		stats := c.ingest.Stats()
		counter(ingested, stats.Stored, "stored")
		counter(ingested, stats.Repeats, "repeat")
		counter(ingested, stats.Rejected, "rejected")
		counter(conflicts, stats.Conflicts)
		counter(overloads, stats.Overloads)
		gauge(queued, float64(stats.QueuedBytes))
	}

	if c.reader != nil {
		counts := c.reader.CachedCounts()
		gauge(memories, float64(counts.Active), "active")
		gauge(memories, float64(counts.Archived), "archived")
	}

	open := 0
	for _, g := range c.log.AllGaps() {
		if g.Open() {
			open++
		}
	}
	gauge(openGaps, float64(open))

	ctx := context.Background()
	up := map[bool]float64{true: 1}
	logUp, storeUp := c.logAnswers(ctx), c.storeAnswers(ctx)
	gauge(engineUp, up[logUp], "nats")
	gauge(engineUp, up[storeUp], "clickhouse")
	if !logUp || !storeUp || !c.cfg.runs(API) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, askWithin)
	defer cancel()
	progress, _ := c.pipeline.Progress(ctx) // A lag that is unknown is absent.
	if status, err := c.index.Status(ctx); err == nil && status.Model != "" {
		progress = append(progress, status.Progress)
	}
	for _, p := range progress {
		gauge(lag, float64(p.Lag), p.Service)
	}
}

func (s *Server) logAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askWithin)
	defer cancel()
	_, err := s.log.Head(ctx, 0)
	return err == nil
}

func (s *Server) storeAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askWithin)
	defer cancel()
	return s.store.Ping(ctx) == nil
}
