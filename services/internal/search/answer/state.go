package answer

import (
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// StateOf is a series' latest state, in local time.
func (m *Memory) StateOf(series reading.Series) event.State {
	e := series.Latest
	s := reading.PlacedStateOf(e, m.gazetteer)
	s.Seen = m.localTime(e)
	s.Since = m.published(series.Since, e.Person)
	if series.Since.Equal(e.Time) {
		s.Since = s.Seen
	}
	return s
}
