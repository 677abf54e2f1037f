package vector

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDotCodesAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var a []int16
	var b []int8
	var want int32
	for len(a) < 20*blockCodes {
		x, y := random.IntN(2*probeUnit)-probeUnit, random.IntN(2*math.MaxInt8+1)-math.MaxInt8
		a = append(a, int16(x))
		b = append(b, int8(y))
		want += int32(x * y)
		if len(a)%blockCodes == 0 && (dotCodes(a, b) != want || plainDotCodes(a, b) != want) {
			t.Fatalf("width %d: got %d and %d, want %d", len(a), dotCodes(a, b), plainDotCodes(a, b), want)
		}
	}
}

// The vectors lie closer together than bytes can tell, so a search that trusted its sketch would go wrong.
func TestSearchThroughTheSketchIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, dimensions := range []int{1, 3, 50, 384, 3072} {
		near := func(spread float64) []float32 {
			v := make([]float32, dimensions)
			for i := range v {
				v[i] = float32(1 + spread*random.NormFloat64())
			}
			unit, err := normalize(v)
			if err != nil {
				t.Fatal(err)
			}
			return unit
		}
		var m mirror
		for range 1500 {
			id := fmt.Sprint(random.IntN(1000))
			if random.IntN(5) == 0 {
				m.remove(id)
			} else {
				m.put(Point{ID: id, Vector: near([]float64{0, 0.003, 0.1, 10}[random.IntN(4)])})
			}
		}
		for _, spread := range []float64{0, 0.003, 0.1, 10, 100} {
			q := Query{Vector: near(spread), Limit: 20}
			probe := m.sketch.probe(q.Vector)
			var all []Match
			for place, p := range m.points {
				score, bound := dot(q.Vector, p.Vector), m.sketch.atMost(probe, place)
				if bound < score || bound > score+0.05 {
					t.Fatalf("%d dimensions: a cosine of %f has the bound %f", dimensions, score, bound)
				}
				all = append(all, Match{p.ID, score})
			}
			got, err := m.search(q)
			if want := best(all, q.Limit); err != nil || !slices.Equal(got, want) {
				t.Errorf("%d dimensions: got %v (%v), want %v", dimensions, got, err, want)
			}
		}
	}
}
