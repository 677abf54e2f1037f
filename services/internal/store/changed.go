package store

import (
	"context"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
)

// ChangedOutputs reads the latest form of every output that changed in a view after a position.
func (s *Store) ChangedOutputs(ctx context.Context, household, viewer string, after event.Position) (outputs []memory.Output, removed []memory.Key, err error) {
	classes := []memory.Class{memory.Scene, memory.Episode, memory.Day, memory.Entity, memory.Fact}
	rows, _, err := s.Changes(inParts(ctx), household, ChangeFilter{Viewer: viewer, Classes: classes, After: after})
	for _, row := range rows {
		if row.Removed {
			removed = append(removed, row.Key)
		} else {
			outputs = append(outputs, row.Output)
		}
	}
	return outputs, removed, err
}
