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
