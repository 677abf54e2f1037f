package answer

import (
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// switchings turns a power meter's history into the times when its appliance was on and off.
func switchings(history []event.State) (switched []event.State) {
	for _, s := range history {
		power, numeric := NumberOf(&s)
		if !numeric {
			continue
		}
		s.Value = string(reading.PowerWord(power, s.Unit))
		n := len(switched)
		if n > 1 && s.Value == "on" && switched[n-1].Value == "off" && s.Since.Sub(switched[n-1].Since) <= reading.LongestLull {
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
