package query

import (
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/wallclock"
	"github.com/weftlog/weft/services/internal/store"
)

// WhenLocal finds the instant at which the clock reached a reading, given in UTC, where a person was. Without
// a person it follows everyone. It goes only by the scenes that the viewer can see.
func (s Snapshot) WhenLocal(ctx context.Context, viewer, person string, reading time.Time) (time.Time, error) {
	around := memory.Interval{From: store.Nanos(reading.Add(-wallclock.Reach)), To: store.Nanos(reading.Add(wallclock.Reach))}
	found, err := s.List(ctx, store.OutputFilter{Viewer: viewer, Classes: []memory.Class{memory.Scene}, Person: person, Overlap: &around})
	if err != nil {
		return time.Time{}, err
	}
	var scenes []*model.Scene
	for _, row := range found.Rows {
		scenes = append(scenes, row.Output.(*model.Scene))
	}
	// The house's own sensors stay behind when everyone travels.
	ofNobody := func(scene *model.Scene) bool { return len(scene.People) == 0 }
	if withPeople := slices.DeleteFunc(slices.Clone(scenes), ofNobody); len(withPeople) > 0 {
		scenes = withPeople
	}

	evidence, err := s.Evidence(ctx, store.EvidenceFilter{Viewer: store.Everyone, Types: settingTypes})
	setting := memory.SettingOf(model.Visible(memory.Current(evidence), viewer))
	return wallclock.Following(reading, scenes, setting.Zone), err
}
