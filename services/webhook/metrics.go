package webhook

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/pkg/client"
)

var (
	webhooks = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "weft_webhooks", Help: "Webhooks that this process delivers to, by state: ok, failing or disabled.",
	}, []string{"state"})
	attempts = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "weft_webhook_attempts_total", Help: "Posts to webhooks, by outcome: accepted, refused, unavailable or gone.",
	}, []string{"outcome"})
	deferrals = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_webhook_deferrals_total", Help: "Messages that a receiver kept refusing, so that later ones went first.",
	})
)

// A series that exists only after its first failure would hide that failure from rate().
func init() {
	for _, state := range []string{client.WebhookOK, client.WebhookFailing, client.WebhookDisabled} {
		webhooks.WithLabelValues(state)
	}
	for _, o := range []outcome{accepted, refused, unavailable, gone} {
		attempts.WithLabelValues(string(o))
	}
}
