package feed

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	subscribers = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "weft_feed_subscribers", Help: "Streams, durable consumers and webhooks that this process is serving.",
	})
	catchUps = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_feed_catch_ups_total", Help: "Times that a subscriber caught up from the stores.",
	})
)
