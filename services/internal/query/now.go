package query

import (
	"context"
	"math"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/reading"
	"github.com/weftlog/weft/services/internal/store"
)

// Now describes the household at a time. The zero time is the snapshot's own.
func (s Snapshot) Now(ctx context.Context, viewer string, at time.Time) (event.Now, error) {
	m, err := s.frame(ctx, viewer, at)
	if err != nil {
		return event.Now{}, err
	}
	cars, err := carReports(m.readings, m.At)
	if err != nil {
		return event.Now{}, err
	}
	outlook, err := m.outlook(ctx)
	if err != nil {
		return event.Now{}, err
	}
	now := m.Now()
	now.Cars = present.Cars(m.At, m.Scenes, cars, m.Name, m.Setting)
	now.Alerts = outlook.Alerts
	return now, m.historyErr
}

// carReports reads the last event up to a time, however old, of each state that describes a car.
func carReports(archive reading.Archive, at time.Time) ([]*model.Evidence, error) {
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
