package alerting

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var announced = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "weft_alerts_total", Help: "Alerts that were raised, updated or cleared on the topics.",
}, []string{"kind", "action"})

var delay = promauto.NewHistogram(prometheus.HistogramOpts{
	Name: "weft_alert_delay_seconds", Help: "How long after it was due a read of a household's alerts began.",
	Buckets: prometheus.ExponentialBuckets(0.25, 4, 6),
})

var failures = promauto.NewCounter(prometheus.CounterOpts{
	Name: "weft_alert_failures_total", Help: "Reads of alerts that failed, and alerts that NATS did not take.",
})
