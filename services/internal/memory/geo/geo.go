// Package geo measures distances on the Earth.
package geo

import (
	"math"

	"github.com/weftlog/weft/services/internal/memory/portable"
)

const earthRadiusM = 6371008.8

// DistanceM is the great-circle distance between two points, in metres.
func DistanceM(lat1, lon1, lat2, lon2 float64) float64 {
	const rad = math.Pi / 180
	a, b := portable.Sin((lat2-lat1)*rad/2), portable.Sin((lon2-lon1)*rad/2)
	h := float64(a*a) + float64(portable.Cos(lat1*rad)*portable.Cos(lat2*rad)*b*b)
	return 2 * earthRadiusM * portable.Asin(math.Sqrt(min(h, 1)))
}

// Within reports whether DistanceM is at most a radius. Most pairs are so near or so far that they
// need no trigonometry.
func Within(lat1, lon1, lat2, lon2, radiusM float64) bool {
	const degreeM, margin = earthRadiusM * math.Pi / 180, 1.001
	north, east := float64(math.Abs(lat2-lat1)*degreeM), float64(math.Abs(lon2-lon1)*degreeM)
	switch {
	case north > radiusM*margin:
		return false
	case (north+east)*margin < radiusM:
		return true
	}
	return DistanceM(lat1, lon1, lat2, lon2) <= radiusM
}
