package graph

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

// cellM is the side of a cell of the index. A place with a greater radius is checked on every query.
const cellM = 1000

// cell is a cube of space. Unlike squares of latitude and longitude, cubes need no special case at
// the poles or the date line.
type cell [3]int32

// Gazetteer finds the place that covers a point.
type Gazetteer struct {
	cells map[cell][]*event.Entity
	wide  []*event.Entity
	// named is what NewGazetteer indexed.
	named []*event.Entity
}

// NewGazetteer indexes the places that have a name and coordinates.
func NewGazetteer(entities []*event.Entity) *Gazetteer {
	g := &Gazetteer{}
	for _, e := range entities {
		if e.Kind == place && e.RadiusM > 0 && e.Name != "" {
			g.add(e)
			g.named = append(g.named, e)
		}
	}
	return g
}

// Places lists those that it names. The list must not be changed.
func (g *Gazetteer) Places() []*event.Entity {
	if g == nil {
		return nil
	}
	return g.named
}

// Differences lists the places that only one of two gazetteers has, by name and circle.
func (g *Gazetteer) Differences(other *Gazetteer) []*event.Entity {
	if g == other {
		return nil
	}
	return append(g.without(other), other.without(g)...)
}

func (g *Gazetteer) without(other *Gazetteer) []*event.Entity {
	type circle struct {
		name, earlier     string
		lat, lon, radiusM float64
	}
	circleOf := func(e *event.Entity) circle {
		c := circle{name: e.Name, lat: e.Lat, lon: e.Lon, radiusM: e.RadiusM}
		for _, earlier := range e.Earlier {
			c.earlier += earlier.Name + " until " + strconv.FormatInt(earlier.Until.UnixNano(), 10) + "\n"
		}
		return c
	}
	has := make(map[circle]bool, len(other.named))
	for _, e := range other.named {
		has[circleOf(e)] = true
	}
	return slices.DeleteFunc(slices.Clone(g.named), func(e *event.Entity) bool { return has[circleOf(e)] })
}

// NameAt is Name as of a time: a former home is "home" for the time when it was.
func (g *Gazetteer) NameAt(p event.Place, t time.Time) string {
	if g == nil || !p.Located() {
		return ""
	}
	if e := g.nearest(p); e != nil {
		return e.NameAt(t)
	}
	return ""
}

// Name returns the name of the nearest place whose radius covers p, or "".
func (g *Gazetteer) Name(p event.Place) string {
	if g == nil || !p.Located() {
		return ""
	}
	if e := g.nearest(p); e != nil {
		return e.Name
	}
	return ""
}

// add files a place under every cell that it reaches into, so that a query reads only one.
func (g *Gazetteer) add(e *event.Entity) {
	if e.RadiusM > cellM {
		g.wide = append(g.wide, e)
		return
	}
	if g.cells == nil {
		g.cells = map[cell][]*event.Entity{}
	}
	lo, hi := cellOf(e.Lat, e.Lon, -e.RadiusM), cellOf(e.Lat, e.Lon, e.RadiusM)
	for x := lo[0]; x <= hi[0]; x++ {
		for y := lo[1]; y <= hi[1]; y++ {
			for z := lo[2]; z <= hi[2]; z++ {
				g.cells[cell{x, y, z}] = append(g.cells[cell{x, y, z}], e)
			}
		}
	}
}

func (g *Gazetteer) nearest(p event.Place) *event.Entity {
	var best *event.Entity
	bestM := math.Inf(1)
	for _, candidates := range [][]*event.Entity{g.cells[cellOf(p.Lat, p.Lon, 0)], g.wide} {
		for _, e := range candidates {
			if d := geo.DistanceM(p.Lat, p.Lon, e.Lat, e.Lon); d <= e.RadiusM && (d < bestM || d == bestM && e.ID < best.ID) {
				best, bestM = e, d
			}
		}
	}
	return best
}

// cellOf finds the cell of a point that is moved by shiftM along each axis.
func cellOf(lat, lon, shiftM float64) cell {
	const radiusM = 6371000 // Just under that of geo.DistanceM, so that no chord exceeds its arc.

	sinLat, cosLat := portable.Sin(lat*math.Pi/180), portable.Cos(lat*math.Pi/180)
	sinLon, cosLon := portable.Sin(lon*math.Pi/180), portable.Cos(lon*math.Pi/180)
	var c cell
	for i, unit := range [3]float64{cosLat * cosLon, cosLat * sinLon, sinLat} {
		c[i] = int32(math.Floor((float64(unit*radiusM) + shiftM) / cellM))
	}
	return c
}
