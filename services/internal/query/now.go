package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/store"
)

// Now describes the household at a time. The zero time is the snapshot's own.
func (s Snapshot) Now(ctx context.Context, viewer string, at time.Time) (event.Now, error) {
	if s.Past {
		past, err := s.pastView(ctx, viewer)
		if err != nil {
			return event.Now{}, err
		}
		return describeNow(cmp.Or(at, past.renderer.Now, time.Now()), past.Evidence, past.Scenes, past.renderer.Gazetteer), nil
	}

	if at.IsZero() {
		at = time.Now()
	}
	st := s.reader.Store
	// Every revision of every item, since a later one may lie outside the recent hours.
	global, err := st.Evidence(ctx, s.Household, store.EvidenceFilter{Viewer: store.Everyone, Types: memory.GlobalTypes, OrItems: true})
	if err != nil {
		return event.Now{}, err
	}
	recent, err := st.Evidence(ctx, s.Household, store.EvidenceFilter{Viewer: viewer, Overlap: before(at, present.EvidenceReach)})
	if err != nil {
		return event.Now{}, err
	}
	evidence := slices.DeleteFunc(memory.Current(append(global, recent...)), func(e *model.Evidence) bool { return !e.VisibleTo(viewer) })

	found, err := s.listStored(ctx, store.OutputFilter{Viewer: viewer, Classes: []memory.Class{memory.Scene}, Overlap: before(at, present.SceneReach)})
	scenes := make([]*model.Scene, len(found.Rows))
	for i, row := range found.Rows {
		scenes[i] = row.Output.(*model.Scene)
	}
	return describeNow(at, evidence, scenes, found.renderer.Gazetteer), err
}

func before(at time.Time, reach time.Duration) *memory.Interval {
	return &memory.Interval{From: store.Nanos(at.Add(-reach)), To: store.Nanos(at)}
}

// describeNow picks what bears on a time out of one view's sorted evidence and scenes.
func describeNow(at time.Time, evidence []*model.Evidence, scenes []*model.Scene, names *graph.Gazetteer) event.Now {
	setting := memory.SettingOf(evidence)
	var entries, recent []*model.Evidence
	for _, e := range evidence {
		switch {
		case e.Type == event.TypeCalendarEntry:
			entries = append(entries, e)
		case e.Type == event.TypeLocationZone, !e.Time.After(at) && at.Sub(e.End()) <= present.EvidenceReach:
			recent = append(recent, e)
		}
	}
	scenes = slices.DeleteFunc(slices.Clone(scenes), func(s *model.Scene) bool {
		return s.Start.After(at) || at.Sub(s.End) > present.SceneReach
	})
	name := func(p event.Place) string { return names.NameAt(p, at) }
	return present.Now(at.UTC(), scenes, recent, calendar.New(entries, setting.Zone), name, setting)
}
