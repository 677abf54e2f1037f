// Package alerttest holds in RAM what the rules of alerts read from the stores, so that a test can ask for the
// alerts of every few seconds of a month.
package alerttest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/search/travel"
	"github.com/weftlog/weft/services/internal/testkit"
)

// Household is shared evidence. The zero value has none.
type Household struct {
	evidence, global []*model.Evidence
	setting          *settings.Household // Nil when global has changed.
	calendar         *calendar.Calendar
	cards            present.Cards
	archive          archive
	cadences         cadences
}

// Add takes an event that it does not have, in any order.
func (h *Household) Add(e *model.Evidence) {
	h.evidence = insert(h.evidence, e)
	if slices.Contains(memory.GlobalTypes, e.Type) || e.Type == event.TypeContactCard {
		h.global = append(h.global, e)
		h.setting = nil
	}
	h.archive.add(e)
	h.cadences.add(e)
}

func insert(sorted []*model.Evidence, e *model.Evidence) []*model.Evidence {
	i, _ := slices.BinarySearchFunc(sorted, e, model.Compare)
	return slices.Insert(sorted, i, e)
}

// Frame is the household at a time, given its scenes in any order and the names of its places.
func (h *Household) Frame(at time.Time, scenes []*model.Scene, names *graph.Gazetteer) *present.Frame {
	if h.setting == nil {
		current := memory.Current(h.global)
		h.setting = memory.SettingOf(current)
		h.cards = present.CardsOf(current)
		h.calendar = calendar.New(current, h.setting.Zone)
	}
	within := func(reach time.Duration) []*model.Scene {
		found := model.Filter(scenes, func(s *model.Scene) bool { return at.Sub(s.End) <= reach })
		slices.SortFunc(found, memory.CompareScenes)
		return found
	}
	var history *travel.History
	return present.At(present.Household{
		Setting: h.setting, Calendar: h.calendar, Cards: h.cards, Scenes: within(present.SceneReach), Places: names.Places(),
		Recent: h.evidence[model.FirstAt(h.evidence, at.Add(-present.EvidenceReach).UnixNano()):],
		Name:   func(p event.Place) string { return names.NameAt(p, at) },
		History: func() *travel.History {
			if history == nil {
				history = travel.NewHistory(within(travel.HistoryReach))
			}
			return history
		},
	}, at.UTC())
}

// Outlook applies the rules to a frame.
func (h *Household) Outlook(m *present.Frame) *alert.Outlook {
	return testkit.Must(alert.InForce(m, alert.Devices{Readings: h.archive, Cadences: h.Cadences(m.At)}))
}

// archive is a reading.Archive of single readings, by series.
type archive map[seriesKey][]*model.Evidence

type seriesKey struct{ source, entity, eventType, person string }

func (k seriesKey) compare(o seriesKey) int {
	return cmp.Or(cmp.Compare(k.source, o.source), cmp.Compare(k.entity, o.entity), cmp.Compare(k.person, o.person))
}

func (a *archive) add(e *model.Evidence) {
	s := reading.ReportOf(e)
	if s.Entity == "" {
		return
	}
	if *a == nil {
		*a = archive{}
	}
	key := seriesKey{e.Source, s.Entity, e.Type, e.Person}
	(*a)[key] = insert((*a)[key], e)
}

func (a archive) each(f reading.Filter, visit func(seriesKey, []*model.Evidence)) {
	among := func(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }
	for _, key := range slices.SortedFunc(maps.Keys(a), seriesKey.compare) {
		if among(f.Types, key.eventType) && among(f.Entities, key.entity) && among(f.People, key.person) && cmp.Or(f.Source, key.source) == key.source {
			events := a[key]
			visit(key, events[model.FirstAt(events, f.From):model.FirstAt(events, f.To+1)])
		}
	}
}

func (a archive) Series(f reading.Filter) (all []reading.Series, _ error) {
	a.each(f, func(key seriesKey, events []*model.Evidence) {
		if n := len(events); n > 0 {
			all = append(all, reading.Series{Entity: key.entity, Latest: events[n-1], Since: events[n-1].Time})
		}
	})
	return all, nil
}

func (a archive) AddSince(reading.Filter, []reading.Series) error { panic("alerts do not use it") }

func (a archive) Readings(f reading.Filter) (all []reading.Reading, _ error) {
	a.each(f, func(_ seriesKey, events []*model.Evidence) {
		for _, e := range events {
			all = append(all, reading.Of(e))
		}
	})
	slices.SortFunc(all, reading.Compare)
	return all, nil
}
