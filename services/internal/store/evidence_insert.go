package store

import (
	"context"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// EvidenceRow is one event of the archive.
type EvidenceRow struct {
	Household string
	*model.Evidence
	JSON []byte
}

// InsertEvidence archives events. A repeat is merged away.
func (s *Store) InsertEvidence(ctx context.Context, rows []EvidenceRow) error {
	reports := mapped(rows, func(r *EvidenceRow) report { return reportOf(r.Evidence) })
	return s.insert(ctx, "evidence",
		columnOf("household", rows, func(r *EvidenceRow) string { return r.Household }),
		columnOf("time", rows, func(r *EvidenceRow) time.Time { return r.Time }),
		columnOf("source", rows, func(r *EvidenceRow) string { return r.Source }),
		columnOf("id", rows, func(r *EvidenceRow) string { return r.ID }),
		columnOf("type", rows, func(r *EvidenceRow) string { return r.Type }),
		columnOf("person", rows, func(r *EvidenceRow) string { return r.Person }),
		columnOf("private", rows, func(r *EvidenceRow) bool { return r.Private }),
		columnOf("duration", rows, func(r *EvidenceRow) int64 { return int64(r.End().Sub(r.Time)) }),
		columnOf("utc_offset", rows, func(r *EvidenceRow) int32 { _, offset := r.Time.Zone(); return int32(offset) }),
		columnOf("received", rows, func(r *EvidenceRow) int64 { return r.Received().UnixNano() }),
		columnOf("position", rows, func(r *EvidenceRow) uint64 { return uint64(r.Position) }),
		columnOf("item", rows, func(r *EvidenceRow) string { return r.Item }),
		columnOf("revision", rows, func(r *EvidenceRow) int64 { return r.Revision }),
		columnOf("deleted", rows, func(r *EvidenceRow) bool { return r.Deleted }),
		columnOf("track", rows, func(r *EvidenceRow) string { return fusion.Track(r.Evidence) }),
		columnOf("value_number", reports, func(r *report) *float64 { return r.number }),
		columnOf("unit", reports, func(r *report) string { return r.unit }),
		columnOf("event", rows, func(r *EvidenceRow) []byte { return r.JSON }),
		columnOf("entity", reports, func(r *report) string { return r.entity }),
		columnOf("state", reports, func(r *report) string { return r.state }),
		columnOf("lat", rows, func(r *EvidenceRow) float64 { return r.Where().Lat }),
		columnOf("lon", rows, func(r *EvidenceRow) float64 { return r.Where().Lon }),
		columnOf("accuracy_m", rows, func(r *EvidenceRow) *float64 { return accuracyOf(r.Evidence) }),
		columnOf("local_offset", rows, func(r *EvidenceRow) int32 { return localOffset(r.Evidence) }),
		columnOf("clock", rows, func(r *EvidenceRow) []byte { return clockOf(r.Evidence) }),
		columnOf("schedule", rows, func(r *EvidenceRow) []byte { return scheduleOf(r.Evidence) }),
		columnOf("sensor_name", rows, func(r *EvidenceRow) string { return sensorOf(r.Evidence).Name }),
		columnOf("sensor_room", rows, func(r *EvidenceRow) string { return sensorOf(r.Evidence).Room }),
		columnOf("sensor_kind", rows, func(r *EvidenceRow) string { return sensorOf(r.Evidence).Kind }),
	)
}

var noSensor event.SensorState

func sensorOf(e *model.Evidence) *event.SensorState {
	if sensor, ok := e.Data.(*event.SensorState); ok {
		return sensor
	}
	return &noSensor
}

func accuracyOf(e *model.Evidence) *float64 {
	if fix, ok := e.Data.(*event.LocationFix); ok {
		return fix.AccuracyM
	}
	return nil
}
