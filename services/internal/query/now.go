package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/store"
)

// Now describes the household at a time. The zero time is the snapshot's own.
func (s Snapshot) Now(ctx context.Context, viewer string, at time.Time) (event.Now, error) {
	if s.Past {
		past, err := s.pastView(ctx, viewer)
		if err != nil {
			return event.Now{}, err
		}
		at = cmp.Or(at, past.renderer.Now, time.Now())
		cars, err := s.carReports(ctx, viewer, at, model.RetractedEvents(past.Evidence))
		return describeNow(at, past.Evidence, cars, past.Scenes, past.renderer.Gazetteer), err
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
	if err != nil {
		return event.Now{}, err
	}
	scenes := make([]*model.Scene, len(found.Rows))
	for i, row := range found.Rows {
		scenes[i] = row.Output.(*model.Scene)
	}

	cars, err := s.carReports(ctx, viewer, at, model.RetractedEvents(evidence))
	names := found.renderer.Gazetteer
	// Names come with scenes, but a car may have been parked for longer than those reach.
	if err == nil && names == nil && len(cars) > 0 {
		names, err = s.storedNames(ctx, viewer)
	}
	return describeNow(at, evidence, cars, scenes, names), err
}

// carReports reads the last event up to a time, however old, of each state that describes a car.
func (s Snapshot) carReports(ctx context.Context, viewer string, at time.Time, retracted []event.Ref) ([]*model.Evidence, error) {
	archive, err := s.readings(ctx, viewer, retracted)
	if err != nil {
		return nil, err
	}
	all, err := archive.Series(reading.Filter{
		Source: "car", Types: []string{event.TypeLocationFix, event.TypeVehicleSignal}, Entities: present.CarEntities,
		From: math.MinInt64, To: store.Nanos(at),
	})
	latest := make([]*model.Evidence, len(all))
	for i, series := range all {
		latest[i] = series.Latest
	}
	return latest, err
}

func (s Snapshot) storedNames(ctx context.Context, viewer string) (*graph.Gazetteer, error) {
	view, _, err := s.reader.Store.View(ctx, s.Household, viewer)
	if err != nil {
		return nil, err
	}
	return s.reader.Store.Gazetteer(ctx, s.Household, view)
}

func before(at time.Time, reach time.Duration) *memory.Interval {
	return &memory.Interval{From: store.Nanos(at.Add(-reach)), To: store.Nanos(at)}
}

// describeNow picks what bears on a time out of one view's sorted evidence and scenes.
func describeNow(at time.Time, evidence, cars []*model.Evidence, scenes []*model.Scene, names *graph.Gazetteer) event.Now {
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
	now := present.Now(at.UTC(), scenes, recent, calendar.New(entries, setting.Zone), name, setting)
	now.Cars = present.Cars(at, scenes, cars, name, setting)
	return now
}
