package measure_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftlog/weft/services/internal/memory/measure"
)

const (
	hour                  = 3600
	watch, phone, machine = "wearable/watch", "phone/a", "home/treadmill"
)

// counted is a sample between two hours of the clock, which runs on from the start of date 0.
func counted(source string, from, to, value float64) measure.Sample {
	return measure.Sample{Source: source, From: int64(from * hour), To: int64(to * hour), Value: value}
}

type byDate = map[measure.Date]float64

func wantTotals(t *testing.T, got []measure.Total, want byDate) {
	t.Helper()
	sorted := slices.IsSortedFunc(got, func(a, b measure.Total) int { return int(a.Date - b.Date) })
	wrong := slices.ContainsFunc(got, func(total measure.Total) bool {
		value, ok := want[total.Date]
		return !ok || math.Abs(total.Value-value) > 1e-6
	})
	if wrong || !sorted || len(got) != len(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTotals(t *testing.T) {
	type samples = []measure.Sample
	for name, c := range map[string]struct {
		samples samples
		want    byDate
	}{
		"no samples":                        {nil, nil},
		"one device adds up":                {samples{counted(watch, 8, 8.5, 100), counted(watch, 8.5, 9, 50), counted(watch, 20, 20, 7)}, byDate{0: 157}},
		"a wearable before a phone":         {samples{counted(watch, 8, 9, 100), counted(phone, 8, 9, 900)}, byDate{0: 100}},
		"a phone before any other":          {samples{counted(machine, 8, 9, 900), counted(phone, 8, 9, 100)}, byDate{0: 100}},
		"of equals, the most in each hour":  {samples{counted(watch, 8, 10, 200), counted("wearable/ring", 8, 9, 150), counted("wearable/ring", 9, 10, 10)}, byDate{0: 250}},
		"a phone fills in":                  {samples{counted(watch, 8, 9, 100), counted(phone, 8, 10, 600)}, byDate{0: 400}},
		"a watch that counts nothing":       {samples{counted(watch, 8, 9, 0), counted(phone, 8, 9, 300)}, byDate{0: 300}},
		"nothing is still a count":          {samples{counted(watch, 8, 9, 0)}, byDate{0: 0}},
		"a negative count is nothing":       {samples{counted(watch, 8, 8.5, -40), counted(watch, 8.5, 9, 50)}, byDate{0: 50}},
		"drafts of an interval count once":  {samples{counted(watch, 8, 9, 40), counted(watch, 8, 9, 100), counted(watch, 8, 9, 100)}, byDate{0: 100}},
		"midnight shares a sample":          {samples{counted(watch, 23.75, 24.75, 100)}, byDate{0: 25, 1: 75}},
		"midnight ends one and begins one":  {samples{counted(watch, 23, 24, 100), counted(watch, 48, 48, 5)}, byDate{0: 100, 2: 5}},
		"before 1970":                       {samples{counted(watch, -0.5, 0.5, 100), counted(watch, -48, -24, 9)}, byDate{-2: 9, -1: 50, 0: 50}},
		"a higher total replaces the hours": {samples{counted(watch, 8, 9, 100), counted(phone, 0, 24, 5000)}, byDate{0: 5000}},
		"a lower total does not":            {samples{counted(watch, 8, 9, 900), counted(watch, 0, 24, 500)}, byDate{0: 900}},
		"unless its device is better":       {samples{counted(phone, 8, 9, 900), counted(watch, 0, 24, 500)}, byDate{0: 500}},
		"or counted nothing":                {samples{counted(phone, 8, 9, 900), counted(watch, 0, 24, 0)}, byDate{0: 900}},
		"a total of several days is shared": {samples{counted(watch, 0, 72, 900)}, byDate{0: 300, 1: 300, 2: 300}},
		"six hours is not yet a total":      {samples{counted(watch, 0, 6, 600), counted(watch, 8, 9, 100)}, byDate{0: 700}},
	} {
		t.Run(name, func(t *testing.T) { wantTotals(t, measure.Totals(c.samples), c.want) })
	}
}

func TestTotalsWithinCountsAPartOfTheTime(t *testing.T) {
	samples := []measure.Sample{counted(watch, 8, 10, 200), counted(phone, 11, 11, 30), counted(phone, 12, 12, 9), counted(watch, 30, 31, 50)}
	nineToNoon := func(from, to int64) int64 { return min(to, 12*hour) - max(from, 9*hour) }
	wantTotals(t, measure.TotalsWithin(samples, nineToNoon), byDate{0: 130})
}

// Days are added up one at a time, and queries all at once. They must agree to the last bit.
func TestADatesTotalNeedsOnlyItsOwnSamplesInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	samples := make([]measure.Sample, 2000)
	for i := range samples {
		from, length := float64(r.IntN(24*20*6))/6, []float64{0, 0.1, 0.1, 1, 3, 24}[r.IntN(6)]
		samples[i] = counted([]string{watch, phone, machine}[r.IntN(3)], from, from+length, 300*r.Float64())
	}
	given := slices.Clone(samples)
	all := measure.Totals(samples)
	if !slices.Equal(samples, given) || len(all) < 20 {
		t.Fatalf("the samples were modified, or gave only %d dates", len(all))
	}
	for _, want := range all {
		own := slices.DeleteFunc(slices.Clone(samples), func(s measure.Sample) bool {
			return s.To < want.Date.Wall() || s.From >= (want.Date+1).Wall()
		})
		r.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
		if got := measure.Totals(own); !slices.Contains(got, want) {
			t.Errorf("%v is not among %v", want, got)
		}
	}
}
