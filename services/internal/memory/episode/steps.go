package episode

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxSteps is the largest count that every reader of JSON takes exactly. A sample's value has no limit.
const maxSteps = 1 << 53

// StepSample is a sample of steps on its person's clock.
type StepSample struct {
	measure.Sample
	offset int64 // Seconds east of UTC.
}

// StepSampleOf returns an event's sample of steps on the event's own clock, or false if it is not one.
func StepSampleOf(e *model.Evidence) (StepSample, bool) {
	d, ok := e.Data.(*event.HealthSample)
	if !ok || d.Metric != "steps" {
		return StepSample{}, false
	}
	value, numeric := d.Value.(float64)
	from, length := e.Time.Unix(), measure.WallSeconds(e.End().Sub(e.Time))
	inUTC := StepSample{Sample: measure.Sample{Source: e.Source, From: from, To: from + length, Value: value}}
	return inUTC.AtOffset(model.Offset(e.Time)), numeric
}

// AtOffset returns the sample on a clock that is some seconds ahead of UTC.
func (s StepSample) AtOffset(offset int) StepSample {
	shift := int64(max(-settings.MaxOffsetS, min(offset, settings.MaxOffsetS))) - s.offset
	s.From += shift
	s.To += shift
	s.offset += shift
	return s
}

// Dates numbers the first and last dates that the sample counts for, as Days does.
func (s StepSample) Dates() (first, last int) {
	return int(measure.DateAt(s.From)), int(measure.DateAt(max(s.From, s.To-1)))
}

// CompareStepSamples orders samples by device and time, in which measure.Totals is quickest. Only equal samples
// compare as equal.
func CompareStepSamples(a, b StepSample) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To),
		cmp.Compare(b.Value, a.Value), cmp.Compare(a.offset, b.offset))
}

// StepCount is one person's steps on one date.
type StepCount struct {
	event.DaySteps
	// first and last give its clocks to a day that has no scenes.
	first, last StepSample
}

// CountSteps adds up the sorted samples that count for a person's date. There must be some.
func CountSteps(date int, person string, samples []StepSample) StepCount {
	count := StepCount{event.DaySteps{Person: person}, samples[0], samples[0]}
	plain := make([]measure.Sample, len(samples))
	for i, s := range samples {
		plain[i] = s.Sample
		if s.From < count.first.From {
			count.first = s
		}
		if s.From > count.last.From {
			count.last = s
		}
	}
	for _, total := range measure.Totals(plain) {
		if total.Date == measure.Date(date) {
			count.Steps = int64(math.Round(min(total.Value, maxSteps)))
		}
	}
	return count
}

// WithSteps returns a day with the counts of its date, which are sorted by person. Planned is what Plan made of
// its scenes, and is not modified. If that is nil, the counts alone make a day.
func WithSteps(date int, planned *event.Day, counts []StepCount, s *settings.Household) *event.Day {
	if len(counts) == 0 {
		return planned
	}
	if planned == nil {
		planned = emptyDay(date, counts, s)
	}
	d := *planned
	d.People = slices.Clone(d.People)
	d.Steps = make([]event.DaySteps, len(counts))
	for i, count := range counts {
		d.People = insert(d.People, count.Person)
		d.Steps[i] = count.DaySteps
	}
	d.Summary += " " + tellSteps(d.Steps)
	return &d
}

// emptyDay makes a day without scenes. It starts on the clock of its first sample and ends on that of its last.
func emptyDay(n int, counts []StepCount, s *settings.Household) *event.Day {
	first := slices.MinFunc(counts, func(a, b StepCount) int { return cmp.Compare(a.first.From, b.first.From) }).first
	last := slices.MaxFunc(counts, func(a, b StepCount) int { return cmp.Compare(a.last.From, b.last.From) }).last
	dawn := func(date measure.Date, offset int64) time.Time {
		wall := date.Wall() + int64(s.Strategy.Episodes.DayStartHour)*3600
		return model.AtOffset(time.Unix(wall-offset, 0), int(offset))
	}

	date := measure.Date(n)
	d := &event.Day{Date: date.String(), People: []string{}, Summary: sentence(date.Midnight().Format(longDate))}
	d.Start, d.End = dawn(date, first.offset), dawn(date+1, last.offset)
	if !d.End.After(d.Start) {
		d.End = dawn(date+1, first.offset) // The clocks are a whole day apart.
	}
	return d
}

// tellSteps writes "Idris took 7,012 steps and Nora 5,868."
func tellSteps(steps []event.DaySteps) string {
	told := make([]string, len(steps))
	for i, one := range steps {
		name, number := cmp.Or(text.Capital(one.Person), "someone"), withCommas(one.Steps)
		switch {
		case i > 0:
			told[i] = name + " " + number
		case one.Steps == 1:
			told[i] = name + " took 1 step"
		default:
			told[i] = name + " took " + number + " steps"
		}
	}
	return sentence(text.Capital(prose(told)))
}

// withCommas writes a number that is not negative in groups of three digits.
func withCommas(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
