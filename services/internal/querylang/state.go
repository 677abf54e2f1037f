package querylang

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/towns"
	"github.com/weftlog/weft/services/internal/search/answer"
)

// SayState writes the value of a state that was read from JSON, with its unit. It is recorded text.
func SayState(s event.State) string {
	said := fmt.Sprint(s.Value)
	switch v := s.Value.(type) {
	case nil:
		return "unavailable"
	case float64:
		said = sayNumber(v)
	case map[string]any, []any:
		raw, _ := json.Marshal(v) // It came from JSON.
		var place event.Place
		if s.Entity == event.CarLocation && json.Unmarshal(raw, &place) == nil {
			return fmt.Sprintf("%s (%.5f, %.5f)", towns.Label(place), place.Lat, place.Lon)
		}
		said = string(raw)
	}
	return strings.TrimSpace(said + " " + answer.UnitOf(&s))
}
