package simulator

import (
	"math"
	"time"
)

const metresPerDegree = 111_195

type city struct {
	name, zone string
	lat, lon   float64
}

// hometown is a city, and where its people go on holiday. The clocks there differ all year, by
// at most two hours, so that a day's journeys abroad fall within that date at home.
type hometown struct {
	city
	holiday city
}

var cities = []hometown{
	{city{"Shanghai", "Asia/Shanghai", 31.18, 121.38}, city{"Seoul", "Asia/Seoul", 37.55, 126.99}},
	{city{"Madrid", "Europe/Madrid", 40.43, -3.68}, city{"London", "Europe/London", 51.51, -0.12}},
	{city{"Denver", "America/Denver", 39.72, -104.96}, city{"Montreal", "America/Toronto", 45.53, -73.62}},
	{city{"Melbourne", "Australia/Melbourne", -37.78, 145.08}, city{"Hamilton", "Pacific/Auckland", -37.79, 175.28}},
	{city{"Bengaluru", "Asia/Kolkata", 12.97, 77.60}, city{"Bangkok", "Asia/Bangkok", 13.78, 100.55}},
	{city{"Berlin", "Europe/Berlin", 52.50, 13.40}, city{"Bucharest", "Europe/Bucharest", 44.43, 26.10}},
	{city{"São Paulo", "America/Sao_Paulo", -23.56, -46.64}, city{"Santa Cruz", "America/La_Paz", -17.78, -63.18}},
}

// region is a city's surroundings, which are small enough to be flat.
type region struct {
	name     string
	zone     *time.Location
	centre   point
	lat, lon float64 // Of the centre.
}

func (c city) region(centre point) region {
	return region{c.name, loadZone(c.zone), centre, c.lat, c.lon}
}

func (w *world) regionAt(p point) *region {
	if p.distance(w.abroad.centre) < p.distance(w.town.centre) {
		return &w.abroad
	}
	return &w.town
}

func (w *world) degrees(p point) (lat, lon float64) {
	r := w.regionAt(p)
	lat = r.lat + (p.y-r.centre.y)/metresPerDegree
	lon = r.lon + (p.x-r.centre.x)/metresPerDegreeEast(r.lat)
	return round(lat, 1e6), round(lon, 1e6)
}

func metresPerDegreeEast(lat float64) float64 { return metresPerDegree * math.Cos(lat*math.Pi/180) }

// point is metres east and north of home.
type point struct{ x, y float64 }

func (p point) distance(q point) float64 { return math.Hypot(q.x-p.x, q.y-p.y) }

// toward goes some way on a bearing, which is in radians from north.
func (p point) toward(bearing, metres float64) point {
	return point{p.x + metres*math.Sin(bearing), p.y + metres*math.Cos(bearing)}
}

func (p point) partWay(q point, part float64) point {
	return point{p.x + (q.x-p.x)*part, p.y + (q.y-p.y)*part}
}

type place struct {
	name string
	point
	zoned bool // The phones know its name, and report entering and leaving it.
}

func (d random) bearing() float64 { return d.between(0, 2*math.Pi) }

func (d random) placeNear(name string, p point, nearM, farM float64) *place {
	return &place{name: name, point: p.toward(d.bearing(), d.between(nearM, farM))}
}
