package topics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var published = promauto.NewCounter(prometheus.CounterOpts{
	Name: "weft_topic_messages_total", Help: "Messages published on the topics.",
})

var dropped = promauto.NewCounter(prometheus.CounterOpts{
	Name: "weft_topic_drops_total", Help: "Messages that could not be encoded, or that NATS did not take.",
})
