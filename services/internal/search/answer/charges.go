package answer

import (
	"math"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

const chargePath = "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current"

// addUnseenCharges adds a row for each rise of a car's battery that no scene shows, as when it sleeps at a charger.
func (c *computation) addUnseenCharges(t *table) error {
	if len(c.persons) > 0 || c.with != nil {
		return nil
	}
	levels, err := c.Archive.Readings(reading.Filter{
		Types: []string{event.TypeVehicleSignal}, Entities: []string{chargePath}, Source: c.query.Source, From: math.MinInt64, To: c.at.UnixNano(),
	})
	seen := model.Filter(c.scenes(), func(s *scene) bool { return s.Kind == "charging" })
	clock, lasts, unseen := c.newReadingClock(), map[string]reading.Reading{}, 0
	// rising has each car's row for as long as its level goes on rising.
	rising := map[string]*row{}
	for _, level := range levels {
		last, known := lasts[level.Source]
		if !level.Numeric {
			continue
		}
		lasts[level.Source] = level
		if !known || level.Number-last.Number < fusion.LeastCharge {
			delete(rising, level.Source)
			continue
		}
		between := stretch{clock.local(last), clock.local(level)}
		shows := func(s *scene) bool {
			return slices.Contains(s.Sources, level.Source) && !s.Start.After(between.end) && !s.End.Before(between.start)
		}
		if r := rising[level.Source]; r != nil {
			r.end = between.end
			continue
		}
		if slices.ContainsFunc(seen, shows) {
			continue
		}
		r := &row{stretch: between, date: measure.DateOf(between.start), kind: "charging", ref: level.Ref(), more: []event.Ref{last.Ref()}}
		r.said = func() string { return "The car charged at some time between two reports of its battery" }
		rising[level.Source] = r
		t.recorded = true
		c.locate(r)
		if c.window.holds(r.start) && c.covers(c.place, r.place, nil, r.start) {
			t.rows = append(t.rows, r)
			t.seen[r.date] = true
			unseen++
		}
	}
	if unseen > 0 {
		t.caveats = append(t.caveats, "the battery's level alone shows "+model.SayCount(unseen, "charge")+", so the time is only that between two reports")
	}
	return err
}
