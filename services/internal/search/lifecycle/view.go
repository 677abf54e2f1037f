package lifecycle

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/answer"
	"github.com/weftlog/weft/services/internal/search/rank"
)

// Computable is the memory as typed queries read it. It stays valid, though out of date, after Apply.
// What a dream has archived still counts, and what feedback has retracted does not.
func (m *Memory) Computable() *answer.Memory { return m.computable() }

func (m *Memory) findComputable() *answer.Memory {
	retracted := m.consolidated().retracted
	var events []*model.Evidence
	for _, e := range m.evidence {
		if slices.Contains(answer.Types, e.Type) && (len(retracted) == 0 || !retracted[rank.EventKey(e.Ref)]) {
			events = append(events, e)
		}
	}
	return answer.New(m.Setting, m.Gazetteer(), slices.Collect(maps.Values(m.outputs)), events)
}

func bearsOnQueries(c rank.Changes) bool {
	return len(c.Outputs)+len(c.Removed) > 0 || slices.ContainsFunc(c.Evidence, func(e *model.Evidence) bool {
		return e.Item != "" || e.Type == event.TypeFeedback || slices.Contains(answer.Types, e.Type)
	})
}
