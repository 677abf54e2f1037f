package derive

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	loads = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_derive_loads_total", Help: "Reads of a household's past from ClickHouse.",
	})
	faults = promauto.NewCounter(prometheus.CounterOpts{
		Name: "weft_derive_faults_total", Help: "Faults in the rules that stopped a household's memory.",
	})
	heldEvents = promauto.NewGaugeVec(prometheus.GaugeOpts{
		Name: "weft_derive_held_events", Help: "Recent events held in memory.",
	}, []string{"partition"})
)
