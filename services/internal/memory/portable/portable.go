// Package portable has the functions of package math that the rules need, with the same bits on
// every processor.
//
// Those of package math differ in their last bits: some are assembly, Exp asks the processor what
// it supports, and the compiler fuses x*y+z into one rounding where it can. A last bit can tip a
// threshold, and so change a scene. These use only operations that IEEE 754 defines exactly, and
// convert each product to float64, which forbids fusing it.
package portable

import "math"

// Each constant is split so that its high part, times a small integer, is exact.
const (
	quarterTurnHigh = 6746518852.0 / (1 << 32)
	quarterTurnLow  = math.Pi/2 - quarterTurnHigh
	ln2High         = 2977044471.0 / (1 << 32)
	ln2Low          = math.Ln2 - ln2High
)

// Taylor series, highest power first. Each is long enough for its function's reduced argument.
var (
	sinSeries = []float64{-1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1}
	cosSeries = []float64{1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24, -1.0 / 2, 1}
	expSeries = []float64{
		1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
		1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
	}
	atanhSeries = []float64{1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1}
)

func polynomial(x float64, coefficients []float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}

// Sin is accurate for angles of up to a million radians.
func Sin(x float64) float64 { return sinAfter(x, 0) }

// Cos is accurate for angles of up to a million radians.
func Cos(x float64) float64 { return sinAfter(x, 1) }

// sinAfter is the sine of x plus some quarter turns.
func sinAfter(x float64, quarters int64) float64 {
	turns := math.RoundToEven(x * (2 / math.Pi))
	rest := x - float64(turns*quarterTurnHigh) - float64(turns*quarterTurnLow)
	quarters += int64(turns)
	sign := 1.0
	if quarters&2 != 0 {
		sign = -1
	}
	if quarters&1 != 0 {
		return sign * polynomial(rest*rest, cosSeries)
	}
	return sign * rest * polynomial(rest*rest, sinSeries)
}

// Asin takes x from 0 to 1.
func Asin(x float64) float64 {
	if x > 0.5 {
		return math.Pi/2 - float64(2*Asin(math.Sqrt((1-x)/2)))
	}
	// A distance on foot needs only the first term or two.
	sum, term := x, x
	for odd := 1.0; term > sum*0x1p-54; odd += 2 {
		term = term * x * x * (odd * odd) / ((odd + 1) * (odd + 2))
		sum += term
	}
	return sum
}

// Exp returns e to the power of x.
func Exp(x float64) float64 {
	const beyondRange = 800
	x = min(max(x, -beyondRange), beyondRange)
	twos := math.RoundToEven(x * math.Log2E)
	rest := x - float64(twos*ln2High) - float64(twos*ln2Low)
	return math.Ldexp(polynomial(rest, expSeries), int(twos))
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case math.IsInf(x, 1):
		return x
	}
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = float64(2*fraction), twos-1
	}
	s := (fraction - 1) / (fraction + 1)
	return float64(float64(twos)*math.Ln2) + float64(2*s*polynomial(s*s, atanhSeries))
}

// Log1p returns Log(1+x), and is accurate near zero too.
func Log1p(x float64) float64 {
	sum := 1 + x
	if sum == 1 || math.IsInf(x, 1) {
		return x
	}
	return Log(sum) * (x / (sum - 1)) // The ratio undoes the rounding of the sum.
}

// Pow takes an x that is not negative.
func Pow(x, y float64) float64 {
	if y == 0 {
		return 1
	}
	return Exp(y * Log(x))
}

// Hypot is the length of a vector whose squares do not overflow.
func Hypot(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }
