package model

import "math"

const earthRadiusM = 6371008.8

// DistanceM is the great-circle distance between two points, in metres.
func DistanceM(lat1, lon1, lat2, lon2 float64) float64 {
	const rad = math.Pi / 180
	a, b := math.Sin((lat2-lat1)*rad/2), math.Sin((lon2-lon1)*rad/2)
	h := a*a + math.Cos(lat1*rad)*math.Cos(lat2*rad)*b*b
	return 2 * earthRadiusM * math.Asin(math.Sqrt(min(h, 1)))
}

// Within reports whether DistanceM is at most a radius. Most pairs are so near or so far that they
// need no trigonometry.
func Within(lat1, lon1, lat2, lon2, radiusM float64) bool {
	const degreeM, margin = earthRadiusM * math.Pi / 180, 1.001
	north, east := math.Abs(lat2-lat1)*degreeM, math.Abs(lon2-lon1)*degreeM
	switch {
	case north > radiusM*margin:
		return false
	case (north+east)*margin < radiusM:
		return true
	}
	return DistanceM(lat1, lon1, lat2, lon2) <= radiusM
}
