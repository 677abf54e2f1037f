package boundary

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	// perDegree is the data's unit, about a metre.
	perDegree = 100_000
	// runEdges is the most edges in a run. Fewer make the index larger, and more make a lookup slower.
	runEdges = 64
)

// The numbers of the fields of tzf.v1.CompressedTimezones, and of the messages in it.
const (
	fieldZones               = 2
	fieldPolygons, fieldName = 1, 2
	fieldPoints, fieldHoles  = 1, 2
)

// point is a longitude and a latitude.
type point struct{ x, y int32 }

// run is some consecutive edges of a polygon's outline, or of a hole in it.
type run struct {
	polygon  int32
	from, to point
	// low and high are the corners of the box around it.
	low, high point
	// steps encodes the points after from. It is empty for the single edge that closes a ring.
	steps []byte
}

// index finds the polygon around a point, by counting the edges that lie due east of it.
type index struct {
	// names has the zone of each polygon. Polygons are numbered in order of preference.
	names []string
	runs  []run
	// bands lists the runs that touch each degree of latitude, by polygon.
	bands [181][]int32
}

func bandOf(y int32) int32 { return min(max(y/perDegree+90, 0), 180) }

func newIndex(data []byte) *index {
	zones := slices.Collect(fields(data, fieldZones))
	slices.SortFunc(zones, func(a, b []byte) int {
		return cmp.Compare(preference(nameOf(a)), preference(nameOf(b)))
	})

	x := new(index)
	for _, zone := range zones {
		name := nameOf(zone)
		for polygon := range fields(zone, fieldPolygons) {
			x.addRing(field(polygon, fieldPoints))
			for hole := range fields(polygon, fieldHoles) {
				x.addRing(field(hole, fieldPoints))
			}
			x.names = append(x.names, name)
		}
	}
	return x
}

func nameOf(zone []byte) string { return string(field(zone, fieldName)) }

// preference sorts the sea's zones last.
func preference(name string) string {
	if strings.HasPrefix(name, "Etc/") {
		return "~" + name
	}
	return name
}

// addRing adds a ring to the polygon that is next to be named.
func (x *index) addRing(steps []byte) {
	first, steps := advance(point{}, steps)
	at := first
	for len(steps) > 0 {
		r := run{from: at, low: at, high: at}
		rest := steps
		for n := 0; n < runEdges && len(rest) > 0; n++ {
			at, rest = advance(at, rest)
			r.reach(at)
		}
		r.steps = steps[:len(steps)-len(rest)]
		x.add(r)
		steps = rest
	}
	if at != first {
		closing := run{from: at, low: at, high: at}
		closing.reach(first)
		x.add(closing)
	}
}

func (r *run) reach(p point) {
	r.to = p
	r.low = point{min(r.low.x, p.x), min(r.low.y, p.y)}
	r.high = point{max(r.high.x, p.x), max(r.high.y, p.y)}
}

func (x *index) add(r run) {
	r.polygon = int32(len(x.names))
	for band := bandOf(r.low.y); band <= bandOf(r.high.y); band++ {
		x.bands[band] = append(x.bands[band], int32(len(x.runs)))
	}
	x.runs = append(x.runs, r)
}

// find names the zone of the first polygon around p, or returns "".
func (x *index) find(p point) string {
	var polygon int32
	inside := false
	for _, i := range x.bands[bandOf(p.y)] {
		r := &x.runs[i]
		if inside && r.polygon != polygon {
			break
		}
		polygon = r.polygon
		inside = inside != r.crossesOddly(p)
	}
	if !inside {
		return ""
	}
	return x.names[polygon]
}

// crossesOddly reports whether an odd number of the run's edges lie due east of p.
func (r *run) crossesOddly(p point) bool {
	switch {
	case p.y < r.low.y || p.y >= r.high.y || p.x >= r.high.x:
		return false
	case p.x < r.low.x:
		// It is all to the east, so only its ends matter.
		return (r.from.y > p.y) != (r.to.y > p.y)
	case len(r.steps) == 0:
		return crosses(r.from, r.to, p)
	}
	odd := false
	for at, steps := r.from, r.steps; len(steps) > 0; {
		before := at
		at, steps = advance(at, steps)
		odd = odd != crosses(before, at, p)
	}
	return odd
}

// crosses reports whether the edge from a to b lies due east of p.
func crosses(a, b, p point) bool {
	if a.y > b.y {
		a, b = b, a
	}
	return a.y <= p.y && p.y < b.y && int64(p.x-a.x)*int64(b.y-a.y) < int64(b.x-a.x)*int64(p.y-a.y)
}

// advance takes one step of an encoded polyline: developers.google.com/maps/documentation/utilities/polylinealgorithm.
func advance(from point, steps []byte) (to point, rest []byte) {
	east, rest := number(steps)
	north, rest := number(rest)
	return point{from.x + east, from.y + north}, rest
}

func number(steps []byte) (n int32, rest []byte) {
	const base, more, bits = 63, 0x20, 5
	var zigzag uint64
	for i, c := range steps {
		c -= base
		zigzag |= uint64(c&^more) << (bits * i)
		if c&more == 0 {
			return int32(protowire.DecodeZigZag(zigzag)), steps[i+1:]
		}
	}
	return 0, nil
}

// fields yields the values of a protobuf field of bytes or messages. Unlike proto.Unmarshal, it copies nothing.
func fields(message []byte, want protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(message) > 0 {
			number, _, length := protowire.ConsumeField(message)
			if number == want {
				value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
				if !yield(value) {
					return
				}
			}
			message = message[length:]
		}
	}
}

func field(message []byte, want protowire.Number) []byte {
	for value := range fields(message, want) {
		return value
	}
	return nil
}
