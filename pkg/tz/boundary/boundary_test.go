package boundary

import (
	"math"
	"slices"
	"testing"

	"github.com/weftlog/weft/pkg/tz"
)

func TestZone(t *testing.T) {
	for _, c := range []struct {
		place    string
		lat, lon float64
		want     string
	}{
		{"London", 51.507, -0.128, "Europe/London"},
		{"Kathmandu", 27.717, 85.324, "Asia/Kathmandu"},
		{"Sydney", -33.869, 151.209, "Australia/Sydney"},
		{"Tui, on the Minho's north bank", 42.047, -8.644, "Europe/Madrid"},
		{"Valença, on its south bank", 42.024, -8.642, "Europe/Lisbon"},
		{"Maseru, in a hole in South Africa", -29.36, 27.55, "Africa/Maseru"},
		{"Ürümqi, which is in two zones", 43.825, 87.617, "Asia/Shanghai"},
		{"Apia, west of the date line", -13.833, -171.767, "Pacific/Apia"},
		{"Pago Pago, east of it", -14.276, -170.702, "Pacific/Pago_Pago"},
		{"Taveuni, on the antimeridian", -16.8, 180, "Pacific/Fiji"},
		{"Taveuni, from the other side", -16.8, -180, "Pacific/Fiji"},
		{"the Atlantic", 35, -40, "Etc/GMT+3"},
		{"the South Pole", -90, 0, "Antarctica/McMurdo"},
	} {
		if got := Zone(c.lat, c.lon); got == nil || got.String() != c.want {
			t.Errorf("%s is in %v, want %s", c.place, got, c.want)
		}
	}
}

func TestWhatIsNotOnTheEarthHasNoZone(t *testing.T) {
	for _, p := range [][2]float64{{91, 0}, {0, -181}, {math.NaN(), 0}, {0, math.Inf(1)}} {
		if zone := Zone(p[0], p[1]); zone != nil {
			t.Errorf("%v is in %v", p, zone)
		}
	}
}

func TestEverywhereHasAZoneThatLoads(t *testing.T) {
	for _, name := range slices.Compact(slices.Clone(world().names)) {
		if _, err := tz.Load(name); err != nil {
			t.Error(err)
		}
	}
	for lat := -90.0; lat <= 90; lat += 0.75 {
		for lon := -180.0; lon <= 180; lon += 0.75 {
			if Zone(lat, lon) == nil {
				t.Errorf("%v, %v has no zone", lat, lon)
			}
		}
	}
}

// Most runs are decided by their ends alone, which must give what their edges do.
func TestRunsAgreeWithTheirEdges(t *testing.T) {
	for i := 0; i < len(world().runs); i += 7 {
		r := &world().runs[i]
		for _, p := range []point{{r.low.x - 1, r.from.y}, {r.low.x - 1, r.to.y}, {r.low.x - 1, r.high.y}, {r.high.x, r.low.y}, r.low} {
			odd := len(r.steps) == 0 && crosses(r.from, r.to, p)
			for at, steps := r.from, r.steps; len(steps) > 0; {
				before := at
				at, steps = advance(at, steps)
				odd = odd != crosses(before, at, p)
			}
			if got := r.crossesOddly(p); got != odd {
				t.Fatalf("run %d, from %v: crosses oddly is %v, but by its edges %v", i, p, got, odd)
			}
		}
	}
}

func BenchmarkZone(b *testing.B) {
	for b.Loop() {
		Zone(48.857, 2.352)
	}
}
