package infer

import (
	"cmp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// maxDeferral is the longest wait between two tries of one input.
const maxDeferral = 24 * time.Hour

var setbacks = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "weft_llm_setbacks_total",
	Help: "Background work of the language model that was delayed by an outage, deferred by itself, or recorded as empty.",
}, []string{"outcome"})

// deferrals spaces out the tries of inputs that the model left unfinished. Each may be paid for,
// and may fail for ever.
type deferrals[K comparable] map[K]deferral

type deferral struct {
	wait time.Duration
	due  time.Time
}

// add puts an input off, for twice as long as the last time.
func (d deferrals[K]) add(key K, first time.Duration) {
	wait := min(cmp.Or(2*d[key].wait, first), maxDeferral)
	d[key] = deferral{wait, time.Now().Add(wait)}
}

func (d deferrals[K]) waits(key K) bool { return time.Now().Before(d[key].due) }

func (s Service) noteDeferred(work, household string, err error) {
	setbacks.WithLabelValues("deferred").Inc()
	s.Logger.Warn("one input of the language model is put off; the others go on", "work", work, "household", household, "error", err)
}

func (s Service) noteEmpty(work, household string, err error) {
	setbacks.WithLabelValues("empty").Inc()
	s.Logger.Warn("the language model's work yielded nothing", "work", work, "household", household, "error", err)
}
