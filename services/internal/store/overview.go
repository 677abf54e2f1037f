package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// Device sums up one source's evidence.
type Device struct {
	Source string   `json:"source"`
	People []string `json:"people"`
	Events uint64   `json:"events"`
	// Last is the time of its latest observation. Lifecycle events, such as feedback, do not count.
	Last time.Time `json:"last,omitzero"`
	// Received is when it last sent any event.
	Received time.Time `json:"received"`
}

// Devices lists the sources of the selected events, sorted.
func (s *Store) Devices(ctx context.Context, household string, f EvidenceFilter) ([]Device, error) {
	query := fmt.Sprintf(`SELECT source, arraySort(groupUniqArrayIf(toString(person), person != '')), uniqExact(position),
		maxIf(toUnixTimestamp64Nano(time), NOT startsWith(type, 'memory.') AS observed), argMaxIf(utc_offset, time, observed), max(received)
		FROM weft_store.evidence WHERE %s GROUP BY source ORDER BY source`, f.where(household))
	devices := []Device{}
	var (
		d              Device
		last, received int64
		offset         int32
	)
	err := s.each(ctx, query, []any{&d.Source, &d.People, &d.Events, &last, &offset, &received}, func() error {
		d.Received = time.Unix(0, received).UTC()
		if last != 0 {
			d.Last = time.Unix(0, last).In(time.FixedZone("", int(offset)))
		}
		devices = append(devices, d)
		d = Device{}
		return nil
	})
	return devices, err
}

// Density is how many of one source's events begin in each of a range's equal bins.
type Density struct {
	Source string   `json:"source"`
	Counts []uint64 `json:"counts"`
}

// Densities counts the selected events that begin within in, by source.
func (s *Store) Densities(ctx context.Context, household string, f EvidenceFilter, in memory.Interval, bins int) ([]Density, error) {
	w := f.where(household)
	w.and("time >= %s AND time <= %s", instant(in.From), instant(in.To))
	// In Int128, since the range may be longer than an Int64 of nanoseconds.
	query := fmt.Sprintf(`SELECT source, toUInt32(intDiv((toInt128(toUnixTimestamp64Nano(time)) - (%[1]d)) * %[3]d, toInt128(%[2]d) - (%[1]d) + 1)) AS bin,
		uniqExact(position) FROM weft_store.evidence WHERE %[4]s GROUP BY source, bin ORDER BY source`, in.From, in.To, bins, w)
	all := []Density{}
	var (
		source string
		bin    uint32
		count  uint64
	)
	err := s.each(ctx, query, []any{&source, &bin, &count}, func() error {
		if len(all) == 0 || all[len(all)-1].Source != source {
			all = append(all, Density{source, make([]uint64, bins)})
		}
		all[len(all)-1].Counts[bin] = count
		return nil
	})
	return all, err
}

// Arrival is one or more consecutive records of the log.
type Arrival struct {
	// Position and Received are those of its last event.
	Position event.Position `json:"position"`
	Received time.Time      `json:"received"`
	Sources  []Delivery     `json:"sources"`
}

// Delivery is one source's share of an Arrival. First and Last are event times.
type Delivery struct {
	Source string    `json:"source"`
	Events uint64    `json:"events"`
	First  time.Time `json:"first"`
	Last   time.Time `json:"last"`
}

// Arrivals divides the records that hold the selected events into at most limit runs, in log order.
func (s *Store) Arrivals(ctx context.Context, household string, f EvidenceFilter, limit int) ([]Arrival, error) {
	query := fmt.Sprintf(`WITH deliveries AS (
			SELECT bitOr(position, %d) AS record, source, max(position) AS latest, max(received) AS arrived, uniqExact(position) AS events,
				min(toUnixTimestamp64Nano(time)) AS first, max(toUnixTimestamp64Nano(time)) AS last
			FROM weft_store.evidence WHERE %s GROUP BY record, source),
		ranked AS (SELECT *, dense_rank() OVER (ORDER BY record) AS nth FROM deliveries)
		SELECT toInt64(intDiv((nth - 1) * %d, records)) AS run, source, max(latest), max(arrived), sum(events), min(first), max(last)
		FROM (SELECT *, max(nth) OVER () AS records FROM ranked) GROUP BY run, source ORDER BY run, source`,
		event.MaxIndex, f.where(household), limit)
	all := []Arrival{}
	var (
		d                          Delivery
		position                   uint64
		run, received, first, last int64
	)
	previous := int64(-1)
	err := s.each(ctx, query, []any{&run, &d.Source, &position, &received, &d.Events, &first, &last}, func() error {
		if run != previous {
			all = append(all, Arrival{})
			previous = run
		}
		a := &all[len(all)-1]
		if event.Position(position) > a.Position {
			a.Position, a.Received = event.Position(position), time.Unix(0, received).UTC()
		}
		d.First, d.Last = time.Unix(0, first).UTC(), time.Unix(0, last).UTC()
		a.Sources = append(a.Sources, d)
		return nil
	})
	return all, err
}

// Sketch is a route in few points, each a latitude and a longitude.
type Sketch struct {
	// Source is the device that drew it. It is absent if there are no fixes.
	Source string       `json:"source,omitempty"`
	Points [][2]float64 `json:"points"`
}

// Sketch thins the selected fixes within the spans to at most one for each step of time. It follows the
// one device that covers most of the way, since two would draw a zigzag.
func (s *Store) Sketch(ctx context.Context, household string, f EvidenceFilter, spans []model.Span, step time.Duration) (Sketch, error) {
	f.Types = []string{event.TypeLocationFix}
	within := func(span model.Span) string {
		return fmt.Sprintf("(track = %s AND time >= %s AND time <= %s)", text(span.Track), instant(span.From), instant(span.To))
	}
	points := map[string]map[int64][2]float64{} // by source and step
	for some := range batches(spans, within) {
		w := f.where(household)
		w.and("%s", strings.Join(mapped(some, func(span *model.Span) string { return within(*span) }), " OR "))
		query := fmt.Sprintf(`SELECT source, intDiv(toUnixTimestamp64Nano(time), %d) AS step,
			medianExact(JSONExtractFloat(event, 'data', 'lat')), medianExact(JSONExtractFloat(event, 'data', 'lon'))
			FROM weft_store.evidence WHERE %s AND NOT deleted GROUP BY source, step`, step, w)
		var (
			source string
			nth    int64
			point  [2]float64
		)
		err := s.each(ctx, query, []any{&source, &nth, &point[0], &point[1]}, func() error {
			if points[source] == nil {
				points[source] = map[int64][2]float64{}
			}
			points[source][nth] = point
			return nil
		})
		if err != nil {
			return Sketch{}, err
		}
	}

	best := Sketch{Points: [][2]float64{}}
	for _, source := range slices.Sorted(maps.Keys(points)) {
		if len(points[source]) > len(points[best.Source]) {
			best.Source = source
		}
	}
	for _, nth := range slices.Sorted(maps.Keys(points[best.Source])) {
		best.Points = append(best.Points, points[best.Source][nth])
	}
	return best, nil
}
