package answer

import (
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

// longestLull is how long an appliance that is still running may draw nothing, as a washing machine does to soak.
const longestLull = 10 * time.Minute

// IsPowerMeter reports whether a state is the power that an appliance draws, which says whether it is on.
func IsPowerMeter(s *event.State) bool {
	return s.Type == event.TypeSensorState && (s.Unit == "W" || s.Unit == "kW" || s.Unit == "" && strings.HasSuffix(s.Entity, "_power"))
}

func powerWord(power float64, unit string) stateWord {
	if unit == "kW" {
		power *= 1000
	}
	return either(power > fusion.StandbyW, "on", "off")
}

// switchings turns a power meter's history into the times when its appliance was on and off.
func switchings(history []event.State) (switched []event.State) {
	for _, s := range history {
		power, numeric := NumberOf(&s)
		if !numeric {
			continue
		}
		s.Value = string(powerWord(power, s.Unit))
		n := len(switched)
		if n > 1 && s.Value == "on" && switched[n-1].Value == "off" && s.Since.Sub(switched[n-1].Since) <= longestLull {
			n--
			switched = switched[:n]
		}
		if n > 0 && switched[n-1].Value == s.Value {
			switched[n-1].Until = s.Until
		} else {
			switched = append(switched, s)
		}
	}
	return switched
}
