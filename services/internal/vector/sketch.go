package vector

import (
	"math"
	"slices"
)

const (
	// blockCodes is how many codes dotCodes takes at a time. Rows are padded with zeros to a multiple of it.
	blockCodes = 32
	// probeUnit is 1 in a probe. A probe has unit length, so its products with a row add up within 32 bits.
	probeUnit = 1 << 14
)

// A sketch is a mirror's vectors rounded to bytes, in the same order. It is a quarter of their size, and gives an
// upper bound of each cosine, so a search reads few of the vectors themselves and is still exact.
type sketch struct {
	width int
	codes []int8 // A row of width codes for each vector.
	rows  []rounding
}

// rounding relates a row to its vector: that is the row times scale, plus something no longer than lost.
type rounding struct{ scale, lost float32 }

func (s *sketch) row(place int) []int8 { return s.codes[place*s.width : (place+1)*s.width] }

// set replaces a row or, at the place after the last, adds one. The vector must fit the width.
func (s *sketch) set(place int, v []float32) {
	if place == len(s.rows) {
		s.rows = append(s.rows, rounding{})
		s.codes = append(s.codes, make([]int8, s.width)...)
	}
	scale := max(slices.Max(v), -slices.Min(v)) / math.MaxInt8
	s.rows[place] = rounding{scale, roundInto(s.row(place), v, scale)}
}

// remove moves the last row into a place.
func (s *sketch) remove(place int) {
	last := len(s.rows) - 1
	copy(s.row(place), s.row(last))
	s.rows[place] = s.rows[last]
	s.rows = s.rows[:last]
	s.codes = slices.Delete(s.codes, last*s.width, len(s.codes))
}

// roundInto writes v in multiples of scale, and returns the length of what that loses.
func roundInto[T int8 | int16](codes []T, v []float32, scale float32) float32 {
	clear(codes)
	var squares float64
	for i, x := range v {
		code := math.RoundToEven(float64(x / scale))
		codes[i] = T(code)
		lost := float64(x) - code*float64(scale)
		squares += lost * lost
	}
	return float32(math.Sqrt(squares))
}

// A probe is a query's vector, rounded for one sketch.
type probe struct {
	codes []int16
	// lost is the length of what rounding lost, and room for the errors of float32.
	lost float32
}

func (s *sketch) probe(v []float32) probe {
	const epsilon = 0x1p-23
	codes := make([]int16, s.width)
	return probe{codes, roundInto(codes, v, 1.0/probeUnit) + float32(s.width)*epsilon}
}

// atMost bounds the cosine of a probe's vector and a row's. By Cauchy-Schwarz, each rounding changes the
// product by no more than what it lost times the other's length.
func (s *sketch) atMost(p probe, place int) float32 {
	r := s.rows[place]
	estimate := float32(dotCodes(p.codes, s.row(place))) * r.scale / probeUnit
	return estimate + r.lost + p.lost*(1+r.lost)
}

func plainDotCodes(a []int16, b []int8) int32 {
	var s0, s1, s2, s3 int32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += int32(a[0]) * int32(b[0])
		s1 += int32(a[1]) * int32(b[1])
		s2 += int32(a[2]) * int32(b[2])
		s3 += int32(a[3]) * int32(b[3])
	}
	return s0 + s1 + s2 + s3
}
