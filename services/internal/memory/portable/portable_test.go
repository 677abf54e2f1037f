package portable_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"testing"

	"github.com/weftlog/weft/services/internal/memory/portable"
)

func TestFunctionsAreAccurateAndKeepTheirBits(t *testing.T) {
	const steps = 10_000
	bits := sha256.New()
	for _, f := range []struct {
		name      string
		got, want func(float64) float64
		from, to  float64
	}{
		{"Sin", portable.Sin, math.Sin, -7, 7},
		{"Cos", portable.Cos, math.Cos, -7, 7},
		{"Asin", portable.Asin, math.Asin, 0, 1},
		{"Asin", portable.Asin, math.Asin, 0, 1e-6},
		{"Exp", portable.Exp, math.Exp, -700, 700},
		{"Log", portable.Log, math.Log, 0, 3},
		{"Log", portable.Log, math.Log, 1, 1e18},
		{"Log1p", portable.Log1p, math.Log1p, 0, 1e-13},
		{"Log1p", portable.Log1p, math.Log1p, 0, 1e4},
		{"Pow", func(x float64) float64 { return portable.Pow(x, 0.85) }, func(x float64) float64 { return math.Pow(x, 0.85) }, 0, 1},
		{"Hypot", func(x float64) float64 { return portable.Hypot(x, 3) }, func(x float64) float64 { return math.Hypot(x, 3) }, -1e7, 1e7},
	} {
		for i := range steps + 1 {
			x := f.from + (f.to-f.from)*float64(i)/steps
			got, want := f.got(x), f.want(x)
			if got != want && !(math.Abs(got-want) <= 1e-14*math.Abs(want)) {
				t.Fatalf("%s(%v) = %v, want %v", f.name, x, got, want)
			}
			_, _ = fmt.Fprintf(bits, "%x", got)
		}
	}
	if got := fmt.Sprintf("%.8x", bits.Sum(nil)); got != "bff7930945e92510" {
		t.Errorf("the results hash to %s: they differ on this processor, or a change needs memory.RulesVersion raised", got)
	}
}

func TestTheEndsOfTheRanges(t *testing.T) {
	inf := math.Inf(1)
	for i, pair := range [][2]float64{
		{portable.Exp(-inf), 0}, {portable.Exp(710), inf}, {portable.Exp(0), 1}, {portable.Log(inf), inf},
		{portable.Log1p(inf), inf}, {portable.Pow(0, 0), 1}, {portable.Pow(0, 2), 0}, {portable.Pow(1, 9), 1},
	} {
		if pair[0] != pair[1] {
			t.Errorf("case %d: got %v, want %v", i, pair[0], pair[1])
		}
	}
}
