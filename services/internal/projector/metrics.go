package projector

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	projected = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "weft_projected_events_total", Help: "Events that a service has read from the log.",
	}, []string{"service"})
	flushSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "weft_flush_seconds", Help: "How long a service took to write its buffer to ClickHouse.",
	}, []string{"service"})
	retries = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_store_retries_total", Help: "Reads and writes of a store that failed and were tried again.",
	})
)
