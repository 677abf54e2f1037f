package episode

import (
	"slices"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// segment returns the index of each topic's first turn: one that shares no word with the topic so far.
func segment(_ []*model.Evidence, said []string, rules *strategy.Episodes) []int {
	starts, seen := []int{0}, map[string]bool{}
	for i, s := range said {
		terms, length := text.Terms(s), i-starts[len(starts)-1]
		if length >= rules.TopicMaxTurns || length >= 4 && !slices.ContainsFunc(terms, func(t string) bool { return seen[t] }) {
			starts = append(starts, i)
			clear(seen)
		}
		for _, term := range terms {
			seen[term] = true
		}
	}
	return starts
}
