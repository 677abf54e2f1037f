package query

import (
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/store"
)

// Alerts lists those in force at a time. The zero time is the snapshot's own.
func (s Snapshot) Alerts(ctx context.Context, viewer string, at time.Time) (event.Alerts, error) {
	m, err := s.frame(ctx, viewer, at)
	if err != nil {
		return event.Alerts{}, err
	}
	outlook, err := m.outlook(ctx)
	if err != nil {
		return event.Alerts{}, err
	}
	local, _ := m.Local(m.At, viewer)
	return event.Alerts{At: local, Items: outlook.Alerts, Position: s.Position}, nil
}

// Outlooks gives the present alerts of each of a household's views, by viewer, and a position that they cover.
// It waits for all that was accepted, since a device whose events are still on their way would seem silent.
func (r *Reader) Outlooks(ctx context.Context, household string) (map[string]*alert.Outlook, event.Position, error) {
	s, err := r.Synced(ctx, household)
	if err != nil {
		return nil, 0, err
	}
	marks, err := r.Store.Views(ctx, household)
	if err != nil {
		return nil, 0, err
	}
	// All are of one time, so that they differ only by private evidence.
	now := time.Now()
	outlooks := map[string]*alert.Outlook{}
	for _, mark := range append(marks, store.Row{}) {
		if mark.Removed {
			continue
		}
		m, err := s.frameAt(ctx, mark.Viewer, now, true)
		if err == nil {
			outlooks[mark.Viewer], err = m.outlook(ctx)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return outlooks, s.Position, s.CheckWhole()
}

func (m *frame) outlook(ctx context.Context) (*alert.Outlook, error) {
	s := m.snapshot
	filter := store.EvidenceFilter{Viewer: m.viewer}
	if s.Past {
		filter.Until = &s.Position
	}
	devices := alert.Devices{Readings: m.readings}
	if m.isPresent {
		devices.Ahead = alert.AheadOf(m.Setting.Strategy)
	}
	var err error
	devices.Cadences, err = s.reader.Store.Cadences(ctx, s.Household, filter, *before(m.At.Add(devices.Ahead), alert.CadenceReach))
	if err != nil {
		return nil, err
	}
	outlook, err := alert.InForce(m.Frame, devices)
	if err != nil {
		return nil, refusal(err)
	}
	return outlook, m.historyErr
}
