package towns

import (
	"math"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

// The index is a grid of half degrees.
const (
	cellsPerDegree = 2
	rows, columns  = 180*cellsPerDegree + 1, 360 * cellsPerDegree
	degreeM        = 111_195 // Of latitude.
)

// town holds no pointer, so that the garbage collector need not read the index.
type town struct {
	lat, lon float32
	nameAt   uint32 // In index.names.
	nameLen  uint16
	area     uint16 // In index.areas.
}

// area is a region of a country.
type area struct {
	region, country string
	cities          []city
}

type city struct {
	town
	radiusM float64
}

type index struct {
	towns []town // By cell.
	// The towns of cell c are towns[starts[c]:starts[c+1]].
	starts []uint32
	names  string
	areas  []area
}

func rowOf(lat float64) int    { return min(max(int(math.Floor((lat+90)*cellsPerDegree)), 0), rows-1) }
func columnOf(lon float64) int { return int(math.Floor((lon + 180) * cellsPerDegree)) }

// cellOf wraps a column around the date line.
func cellOf(row, column int) int { return row*columns + (column+columns)%columns }

func (t *town) cell() int { return cellOf(rowOf(float64(t.lat)), columnOf(float64(t.lon))) }

// arrange sorts the towns into their cells.
func (x *index) arrange(towns []town) {
	x.starts = make([]uint32, rows*columns+1)
	for i := range towns {
		x.starts[towns[i].cell()]++
	}
	for c := 1; c < len(x.starts); c++ {
		x.starts[c] += x.starts[c-1]
	}
	// Each cell is filled from its end, which leaves starts at the beginnings.
	x.towns = make([]town, len(towns))
	for i := len(towns) - 1; i >= 0; i-- {
		c := towns[i].cell()
		x.starts[c]--
		x.towns[x.starts[c]] = towns[i]
	}
}

// viewpoint measures distances from one point on a flat map, which is near enough within reachM.
type viewpoint struct {
	lat, lon float64
	// eastM is the length of a degree of longitude there.
	eastM float64
}

func newViewpoint(lat, lon float64) viewpoint {
	return viewpoint{lat, lon, max(degreeM*portable.Cos(lat*math.Pi/180), 1)}
}

func (v viewpoint) distanceM(t *town) float64 {
	degreesEast := math.Abs(float64(t.lon) - v.lon)
	if degreesEast > 180 {
		degreesEast = 360 - degreesEast
	}
	north, east := (float64(t.lat)-v.lat)*degreeM, degreesEast*v.eastM
	return math.Sqrt(float64(north*north) + float64(east*east))
}

// nearest returns the nearest town within reachM, or nil. Most points need only the first, small search.
func (x *index) nearest(from viewpoint) *town {
	for _, radiusM := range [...]float64{5000, 30_000, reachM} {
		if t := x.nearestWithin(from, radiusM); t != nil {
			return t
		}
	}
	return nil
}

func (x *index) nearestWithin(from viewpoint, radiusM float64) *town {
	north, east := radiusM/degreeM, min(radiusM/from.eastM, 180)
	var best *town
	bestM := radiusM
	for row := rowOf(from.lat - north); row <= rowOf(from.lat+north); row++ {
		for column := columnOf(from.lon - east); column <= columnOf(from.lon+east); column++ {
			c := cellOf(row, column)
			for i := x.starts[c]; i < x.starts[c+1]; i++ {
				if d := from.distanceM(&x.towns[i]); d < bestM {
					best, bestM = &x.towns[i], d
				}
			}
		}
	}
	return best
}

// cityAround returns the city of an area that covers a point, or nil. Of two, it is the one that the point is deeper in.
func (x *index) cityAround(from viewpoint, area uint16) *town {
	var best *town
	bestShare := 1.0
	cities := x.areas[area].cities
	for i := range cities {
		if share := from.distanceM(&cities[i].town) / cities[i].radiusM; share < bestShare {
			best, bestShare = &cities[i].town, share
		}
	}
	return best
}

func (x *index) locality(t *town) event.Locality {
	in := &x.areas[t.area]
	return event.Locality{Town: x.names[t.nameAt:][:t.nameLen], Region: in.region, Country: in.country}
}
