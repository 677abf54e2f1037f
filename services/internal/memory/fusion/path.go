package fusion

import (
	"math"
	"sort"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

const (
	// denseStep is the longest time between two fixes that still shows how a device moved between them.
	denseStep = 2 * minute
	// longestStep is the longest silence that a path is drawn across.
	longestStep = 35 * minute
	// topSpeedMPS is faster than an airliner in a jet stream.
	topSpeedMPS = 350
	// besideM is how far apart two receivers may seem, when they are side by side.
	besideM = 50
	// flatM is the distance within which the earth is taken to be flat.
	flatM = 20000
	// metresPerDegree is along a meridian.
	metresPerDegree = 111195
)

// point is a position at a time.
type point struct {
	at       int64
	lat, lon float64
	// slackM is the accuracy that the fix reported, and reportedMPS its speed. Zero means unknown.
	slackM, reportedMPS float64
	// mps is the speed on the step that ends here, and alongM the length of the path so far.
	mps, alongM float64
	// eastM is the length of a degree of longitude here, or zero for a point that is not from a path.
	eastM float64
}

// doubtM is how far off a point may be. One fix in three lies outside the accuracy that it reports, which
// matters only for a coarse one.
func (p point) doubtM() float64 { return max(p.slackM, 2*p.slackM-4*besideM) }

func (p point) place() event.Place {
	return event.Place{Lat: round(p.lat, 1e6), Lon: round(p.lon, 1e6)}
}

// eastOf is the shorter way from one longitude to another, in degrees.
func eastOf(from, to float64) float64 {
	d := to - from
	if d > 180 || d < -180 {
		return math.Remainder(d, 360)
	}
	return d
}

func eastM(lat float64) float64 { return metresPerDegree * portable.Cos(lat*math.Pi/180) }

// offset is where b is from a point of a path, in metres on a plane that touches the earth at a.
func offset(a, b point) (east, north float64) {
	return float64(eastOf(a.lon, b.lon) * a.eastM), float64((b.lat - a.lat) * metresPerDegree)
}

// apart is the distance between two points, in metres.
func apart(a, b point) float64 {
	// This is most of the cost of reading a track, so the usual case needs no call.
	east, north := (b.lon-a.lon)*a.eastM, (b.lat-a.lat)*metresPerDegree
	if square := float64(east*east) + float64(north*north); a.eastM != 0 && square < flatM*flatM {
		return math.Sqrt(square)
	}
	return geo.DistanceM(a.lat, a.lon, b.lat, b.lon)
}

func speed(a, b point) float64 { return apart(a, b) / seconds(max(b.at-a.at, second)) }

// path is one device's positions, in time order. A step is the way from one to the next.
type path []point

// step is the index of the first point at or after a time, which ends the step that spans it.
func (p path) step(at int64) int {
	return sort.Search(len(p), func(i int) bool { return p[i].at >= at })
}

// at is the position at a time. Its slack grows with the step, whose true course is unknown.
func (p path) at(at int64) point {
	i := p.step(at)
	if i == 0 || i == len(p) {
		return p[min(i, len(p)-1)]
	}
	a, b := p[i-1], p[i]
	f := float64(at-a.at) / float64(b.at-a.at)
	return point{at: at, lat: a.lat + float64(f*(b.lat-a.lat)), lon: a.lon + float64(f*eastOf(a.lon, b.lon)), eastM: a.eastM,
		slackM: max(a.slackM, b.slackM) + float64(min(f, 1-f)*apart(a, b)/2),
		mps:    b.mps, alongM: a.alongM + float64(f*(b.alongM-a.alongM))}
}

// passes reports whether, within a range of time, the path comes within a distance of q.
func (p path) passes(q point, withinM float64, during part) bool {
	here := p.at(q.at)
	if apart(here, q) <= withinM+q.slackM+here.slackM {
		return true
	}
	_, metres := p.nearest(q, during)
	return metres <= withinM
}

// nearest is when, within a range of time, the path comes nearest to q, and how near beyond the slack of both.
// Where it is beside q at q's own time, that is the time.
func (p path) nearest(q point, during part) (at int64, metres float64) {
	if apart(p.at(q.at), q) <= besideM {
		return q.at, 0
	}
	metres = math.Inf(1)
	a := p.at(during.from)
	for i := p.step(during.from); ; i++ {
		last := i == len(p) || p[i].at >= during.to
		var b point
		if last {
			b = p.at(during.to)
		} else {
			b = p[i]
		}
		d, f := fromSegment(q, a, b)
		d -= q.slackM + max(a.slackM, b.slackM) + float64(min(f, 1-f)*apart(a, b)/2)
		if d < metres {
			at, metres = a.at+int64(f*float64(b.at-a.at)), d
		}
		if last {
			return at, metres
		}
		a = b
	}
}

// fromSegment is the distance from q to the nearest point between a and b, and how far along that is.
func fromSegment(q, a, b point) (metres, share float64) {
	ax, ay := offset(q, a)
	bx, by := offset(q, b)
	dx, dy := bx-ax, by-ay
	if square := float64(dx*dx) + float64(dy*dy); square > 0 {
		share = min(max(-(float64(ax*dx)+float64(ay*dy))/square, 0), 1)
	}
	return portable.Hypot(ax+float64(share*dx), ay+float64(share*dy)), share
}

// farthestFrom is how far the path gets from a point.
func (p path) farthestFrom(q point) float64 {
	far := 0.0
	for i := range p {
		far = max(far, apart(q, p[i]))
	}
	return far
}

// thinned copies the path with about one point in each interval, and both ends.
func (p path) thinned(interval int64) path {
	out := make(path, 0, min(int64(len(p)), (p[len(p)-1].at-p[0].at)/interval+3))
	for i, at := range p {
		if i == 0 || i == len(p)-1 || at.at/interval != p[i-1].at/interval || p[i+1].at-at.at > interval {
			out = append(out, at)
		}
	}
	return out
}

// centre is the mean position, in which a coarse fix counts for little.
func (p path) centre() point {
	var north, east, slack, total float64
	for _, at := range p {
		doubtM := max(at.slackM, besideM)
		weight := besideM * besideM / (doubtM * doubtM)
		north += float64(weight * (at.lat - p[0].lat))
		east += float64(weight * eastOf(p[0].lon, at.lon))
		slack += float64(weight * at.slackM)
		total += weight
	}
	return point{at: p[0].at, lat: p[0].lat + north/total, lon: math.Remainder(p[0].lon+east/total, 360), slackM: slack / total, eastM: p[0].eastM}
}

// between is the part of the path whose steps overlap a time.
func (p path) between(from, to int64) path {
	lo := max(p.step(from+1)-1, 0)
	return p[lo:max(min(p.step(to)+1, len(p)), lo+1)]
}

// measure sets how far along the path each point is. It strides over what may be jitter.
func (p path) measure() {
	const strideM = 25

	from := 0
	p[0].alongM = 0
	for i := 1; i < len(p); i++ {
		d := apart(p[from], p[i])
		if d <= max(strideM, 1.5*max(p[from].doubtM(), p[i].doubtM())) && i < len(p)-1 {
			continue
		}
		for j := from + 1; j <= i; j++ {
			p[j].alongM = p[from].alongM + d*float64(p[j].at-p[from].at)/float64(p[i].at-p[from].at)
		}
		from = i
	}
}

// clock sets the speed of each step, over enough time to outweigh the jitter of its fixes.
func (p path) clock() {
	const (
		leastBaseline, mostBaseline = 10 * second, 2 * minute
		// At a walk, jitter is as long as a step. But a bus's halt lasts no longer than this baseline.
		slowMPS, slowBaseline = 2, 25 * second
		// Only a satellite fix measures speed. Others repeat the last one, or say zero.
		satelliteM = 40
	)
	for i := 1; i < len(p); i++ {
		if p[i].reportedMPS > 0 && p[i].slackM <= satelliteM && p[i].at-p[i-1].at <= denseStep {
			p[i].mps = min(p[i].reportedMPS, topSpeedMPS)
			continue
		}
		baseline := min(max(int64(max(p[i-1].slackM, p[i].slackM))*second, leastBaseline), mostBaseline)
		p[i].mps = p.speedAbout(i, baseline)
		if p[i].mps < slowMPS && baseline < slowBaseline {
			p[i].mps = p.speedAbout(i, slowBaseline)
		}
	}
}

// speedAbout is the speed over the step that ends at p[i], and over enough short steps beside it to last a baseline.
func (p path) speedAbout(i int, baseline int64) float64 {
	lo, hi := i-1, i
	for grew := true; grew && p[hi].at-p[lo].at < baseline; {
		grew = false
		if lo > 0 && p[lo].at-p[lo-1].at <= baseline {
			lo, grew = lo-1, true
		}
		if hi+1 < len(p) && p[hi+1].at-p[hi].at <= baseline && p[hi].at-p[lo].at < baseline {
			hi, grew = hi+1, true
		}
	}
	return min(speed(p[lo], p[hi]), topSpeedMPS)
}
