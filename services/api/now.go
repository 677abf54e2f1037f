package api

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

func (a *API) getNow(r *request) (any, error) {
	at, person, viewer := r.time("at"), r.handle("person"), r.viewer()
	position, past, err := a.asOf(r, r.query.Get("as_of"))
	if err != nil {
		return nil, err
	}
	var now event.Now
	if past {
		if arrival, isTime := parseTime(r.query.Get("as_of")); isTime && at.IsZero() {
			at = arrival
		}
		now, err = a.nowThen(r.ctx, r.household, viewer, position, at)
	} else {
		now, err = a.now(r.ctx, r.household, viewer, at)
	}
	if person != "" {
		now.People = slices.DeleteFunc(now.People, func(p event.Presence) bool { return p.Person != person })
	}
	return now, err
}

// nowThen describes a past state at a time, by default when its last evidence arrived.
func (a *API) nowThen(ctx context.Context, household, viewer string, position event.Position, at time.Time) (event.Now, error) {
	view, err := a.pastView(ctx, household, viewer, position)
	if err != nil {
		return event.Now{}, err
	}
	return describeNow(cmp.Or(at, view.reader.Now, time.Now()), view.Evidence, view.Scenes, view.reader.Gazetteer), nil
}

// now describes the household at a time, by default the present, from what is known now.
func (a *API) now(ctx context.Context, household, viewer string, at time.Time) (event.Now, error) {
	if at.IsZero() {
		at = time.Now()
	}
	s := a.Pipeline.Store
	// Every revision of every item, since a later one may lie outside the recent hours.
	standing, err := s.Evidence(ctx, household, store.EvidenceFilter{Viewer: store.Everyone, Types: memory.GlobalTypes, OrItems: true})
	if err != nil {
		return event.Now{}, err
	}
	recent, err := s.Evidence(ctx, household, store.EvidenceFilter{Viewer: viewer, Overlap: before(at, present.EvidenceReach)})
	if err != nil {
		return event.Now{}, err
	}
	evidence := slices.DeleteFunc(memory.Current(append(standing, recent...)), func(e *model.Evidence) bool { return !e.VisibleTo(viewer) })

	found, err := a.listStored(ctx, household, store.OutputFilter{Viewer: viewer, Classes: []memory.Class{memory.Scene}, Overlap: before(at, present.SceneReach)})
	scenes := make([]*model.Scene, len(found.rows))
	for i, row := range found.rows {
		scenes[i] = row.Output.(*model.Scene)
	}
	return describeNow(at, evidence, scenes, found.reader.Gazetteer), err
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
	return present.Now(at.UTC(), scenes, recent, calendar.New(entries, setting.Zone), names.Name, setting)
}
