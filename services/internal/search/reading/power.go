package reading

import (
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

// LongestLull is how long an appliance that is still running may draw nothing, as a washing machine does to soak.
const LongestLull = 10 * time.Minute

// IsPowerMeter reports whether a state is the power that an appliance draws, which says whether it is on.
func IsPowerMeter(s *event.State) bool {
	isSensor := s.Type == event.TypeSensorState || event.IsCustom(s.Type)
	return isSensor && (s.Unit == "W" || s.Unit == "kW" || s.Unit == "" && strings.HasSuffix(s.Entity, "_power"))
}

// PowerWord says whether an appliance that draws so much is on.
func PowerWord(power float64, unit string) Word {
	if unit == "kW" {
		power *= 1000
	}
	if power > fusion.StandbyW {
		return "on"
	}
	return "off"
}
