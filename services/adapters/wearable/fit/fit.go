// Package fit reads Garmin's FIT files: activities, all-day monitoring, sleep and weight.
package fit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/kit/datetime"
	"github.com/muktihari/fit/kit/hash/crc16"
	"github.com/muktihari/fit/profile/basetype"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/proto"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
	"github.com/weftlog/weft/services/adapters/wearable"
)

// Format maps sessions to sessions, and records to fixes and samples.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "fit" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return len(f.Magic) >= 12 && string(f.Magic[8:12]) == ".FIT" }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	file, err := scan.Whole(f.Raw())
	if err != nil {
		return err
	}

	// An activity gives its local time only at its end, so that is looked for first.
	r := &reader{out: out, source: out.Source("wearable", "fit"), steps: map[typedef.ActivityType]uint32{}}
	err = decode(file, r.findClock)
	if errors.Is(err, decoder.ErrCRCChecksumMismatch) && !soundChecksum(file) {
		return errors.New("damaged FIT file: its checksum is wrong, so any of its values may be")
	}
	if err := decode(file, r.message, decoder.WithIgnoreChecksum()); err != nil {
		return fmt.Errorf("damaged FIT file: %w", err)
	}
	return nil
}

// soundChecksum checks a file as older devices write it, with a checksum that covers the header too. Over data
// followed by its own checksum, the result is zero.
func soundChecksum(file []byte) bool {
	sum := crc16.New()
	_, _ = sum.Write(file) // A hash does not fail.
	return sum.Sum16() == 0
}

type listener func(*proto.Message)

func (l listener) OnMesg(m proto.Message) { l(&m) }

// decode visits the messages of a file, which may be several joined together.
func decode(file []byte, visit listener, options ...decoder.Option) error {
	d := decoder.New(bytes.NewReader(file), append(options, decoder.WithMesgListener(visit), decoder.WithBroadcastOnly())...)
	for more := true; more; more = d.Next() {
		if _, err := d.Decode(); err != nil {
			return err
		}
	}
	return nil
}

type reader struct {
	out     *adapters.Emitter
	source  string
	planned bool

	// A pair of readings of the device's own counter and of the wall clock.
	counter, wall time.Time

	monitored time.Time // The last time in a monitoring message.
	active    time.Time // The last time at which steps were accounted for.
	midnight  bool      // The file has seen the start of the day, when counts are zero.
	steps     map[typedef.ActivityType]uint32

	stage      string
	stageSince time.Time
}

func (r *reader) findClock(m *proto.Message) {
	var counter, wall time.Time
	switch m.Num {
	case typedef.MesgNumActivity:
		activity := mesgdef.NewActivity(m)
		counter, wall = activity.Timestamp, activity.LocalTimestamp
	case typedef.MesgNumMonitoringInfo:
		info := mesgdef.NewMonitoringInfo(m)
		counter, wall = info.Timestamp, info.LocalTimestamp
	}
	if r.wall.IsZero() && !counter.IsZero() && isDate(wall) {
		r.counter, r.wall = counter, wall
	}
}

// isDate tells a date from a count of seconds since the device was switched on.
func isDate(t time.Time) bool { return !t.Before(datetime.ToTime(uint32(typedef.DateTimeMin))) }

// when returns a timestamp in the device's offset, or false if it cannot be dated.
func (r *reader) when(t time.Time) (time.Time, bool) {
	ahead := r.wall.Sub(r.counter)
	switch {
	case isDate(t) && ahead.Abs() <= event.MaxOffset:
		return t.In(time.FixedZone("", int(ahead.Round(15*time.Minute).Seconds()))), true
	case isDate(t):
		return t, true
	case !t.IsZero() && !r.wall.IsZero() && !isDate(r.counter):
		return scan.Wall(t.Add(ahead), r.out.Clock.Location()), true
	}
	r.out.Skip("a message with no date")
	return t, false
}

func (r *reader) message(m *proto.Message) {
	r.out.Next()
	switch m.Num {
	case typedef.MesgNumFileId:
		r.identify(mesgdef.NewFileId(m))
	case typedef.MesgNumRecord:
		r.record(mesgdef.NewRecord(m))
	case typedef.MesgNumSession:
		r.session(mesgdef.NewSession(m))
	case typedef.MesgNumMonitoringInfo:
		info := mesgdef.NewMonitoringInfo(m)
		r.monitored, r.active = info.Timestamp, info.Timestamp
		r.midnight = isDate(info.LocalTimestamp) && info.LocalTimestamp.Equal(info.LocalTimestamp.Truncate(24*time.Hour))
		clear(r.steps)
	case typedef.MesgNumMonitoring:
		r.monitoring(mesgdef.NewMonitoring(m))
	case typedef.MesgNumSleepLevel:
		r.sleepLevel(mesgdef.NewSleepLevel(m))
	case typedef.MesgNumWeightScale:
		r.weight(mesgdef.NewWeightScale(m))
	}
}

func (r *reader) identify(id *mesgdef.FileId) {
	r.planned = id.Type == typedef.FileCourse || id.Type == typedef.FileSegment
	device := "fit"
	if maker := id.Manufacturer; typedef.ManufacturerFromString(maker.String()) != typedef.ManufacturerInvalid {
		device = maker.String()
	}
	if id.SerialNumber != 0 {
		device = fmt.Sprint(device, "-", id.SerialNumber)
	}
	r.source = r.out.Source("wearable", device)
}

// scaled returns the first value that the device wrote. The library gives NaN for the others.
func scaled(values ...float64) *float64 {
	for _, v := range values {
		if !math.IsNaN(v) {
			return new(math.Round(v*1e7) / 1e7)
		}
	}
	return nil
}

// whole returns a value unless it is the type's largest, which means "not measured".
func whole[T uint8 | uint16](v T) *float64 {
	if v == ^T(0) {
		return nil
	}
	return new(float64(v))
}

func (r *reader) record(m *mesgdef.Record) {
	if r.planned {
		r.out.Skip("a point of a planned course")
		return
	}
	t, ok := r.when(m.Timestamp)
	if !ok {
		return
	}
	if lat, lon := scaled(m.PositionLatDegrees()), scaled(m.PositionLongDegrees()); lat != nil && lon != nil {
		r.out.Fix(r.source, t, event.LocationFix{
			Lat: *lat, Lon: *lon, AccuracyM: whole(m.GpsAccuracy),
			AltitudeM: scaled(m.EnhancedAltitudeScaled(), m.AltitudeScaled()), SpeedMPS: scaled(m.EnhancedSpeedScaled(), m.SpeedScaled()),
		})
	}
	wearable.Pulse(r.out, r.source, t, whole(m.HeartRate))
	wearable.Effort(r.out, r.source, t, whole(m.Cadence), whole(m.Power))
}

func (r *reader) session(m *mesgdef.Session) {
	if m.Sport == typedef.SportTransition {
		r.out.Skip("the transition between two sports")
		return
	}
	start, ok := r.when(m.StartTime)
	if !ok {
		return
	}
	// The message's own timestamp is when it was saved, which may be much later.
	length := m.Timestamp.Sub(m.StartTime)
	if seconds := scaled(m.TotalElapsedTimeScaled(), m.TotalTimerTimeScaled()); seconds != nil {
		length = time.Duration(math.Round(*seconds*1000)) * time.Millisecond
	}

	kind := wearable.Kind(m.Sport.String())
	if kind == "workout" {
		kind = wearable.Kind(m.SubSport.String())
	}
	wearable.Session(r.out, r.source, start, event.HealthSession{
		Kind: kind, End: start.Add(length), DistanceM: scaled(m.TotalDistanceScaled()), EnergyKcal: whole(m.TotalCalories),
	})
}

// monitoring turns the day's running count of steps, one for each kind of activity, into intervals.
func (r *reader) monitoring(m *mesgdef.Monitoring) {
	switch {
	case !m.Timestamp.IsZero():
		r.monitored = m.Timestamp
	case m.Timestamp16 != basetype.Uint16Invalid && !r.monitored.IsZero():
		// Only the low bits are written. A reading may be slightly behind the last.
		const behind = 600
		step := int(m.Timestamp16-uint16(datetime.ToUint32(r.monitored))+behind) - behind
		r.monitored = r.monitored.Add(time.Duration(step) * time.Second)
	}
	t, ok := r.when(r.monitored)
	if !ok {
		return
	}
	wearable.Pulse(r.out, r.source, t, whole(m.HeartRate))
	if m.ActivityType == typedef.ActivityTypeInvalid {
		return
	}

	since, _ := r.when(cmp.Or(r.active, r.monitored))
	r.active = r.monitored
	if m.Cycles == basetype.Uint32Invalid || m.ActivityType != typedef.ActivityTypeWalking && m.ActivityType != typedef.ActivityTypeRunning {
		return
	}
	before, known := r.steps[m.ActivityType]
	r.steps[m.ActivityType] = m.Cycles // A cycle is two steps, and is stored doubled.
	switch {
	case !known && !r.midnight:
		r.out.Skip("a first count of steps, which includes those of an earlier file")
		return
	case m.Cycles < before:
		before = 0 // A new day.
	}
	if m.Cycles > before {
		wearable.Reading{Metric: "steps", Value: float64(m.Cycles - before), Unit: "count", Start: since, End: t}.Emit(r.out, r.source)
	}
}

// sleepLevel emits a stage once the next one says when it ended.
func (r *reader) sleepLevel(m *mesgdef.SleepLevel) {
	t, ok := r.when(m.Timestamp)
	if !ok {
		return
	}
	if r.stage != "" && t.After(r.stageSince) {
		wearable.Stage(r.out, r.source, r.stageSince, t, r.stage)
	}
	r.stage, r.stageSince = "", t
	if m.SleepLevel >= typedef.SleepLevelAwake && m.SleepLevel <= typedef.SleepLevelRem {
		r.stage = m.SleepLevel.String()
	}
}

func (r *reader) weight(m *mesgdef.WeightScale) {
	t, ok := r.when(m.Timestamp)
	if !ok || m.Weight == typedef.WeightCalculating {
		return
	}
	if kg := scaled(m.WeightScaled()); kg != nil {
		wearable.Reading{Metric: "body_mass", Value: *kg, Unit: "kg", Start: t}.Emit(r.out, r.source)
	}
	if fat := scaled(m.PercentFatScaled()); fat != nil {
		wearable.Reading{Metric: "body_fat", Value: *fat, Unit: "%", Start: t}.Emit(r.out, r.source)
	}
}
