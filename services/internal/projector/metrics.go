package projector

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	projected = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "weft_projected_events_total", Help: "Events that a service has read from the log.",
	}, []string{"service"})
	readDelay = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "weft_read_delay_seconds", Help: "From a record's commit until a service read it.",
		Buckets: prometheus.ExponentialBuckets(0.005, 3, 10),
	}, []string{"service"})
	flushSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "weft_flush_seconds", Help: "How long a service took to write its buffer to ClickHouse.",
	}, []string{"service"})
	retries = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_store_retries_total", Help: "Reads and writes of a store that failed and were tried again.",
	})
)
