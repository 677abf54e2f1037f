package fusion

import (
	"math"
	"sort"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/geo"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

const (
	// thinning is the least time between the points of a path. Denser fixes add only jitter.
	thinning = 5 * second
	// longestLeg is the longest silence that a path is drawn across.
	longestLeg = 35 * minute
	// longestJump is how long a receiver may report a wrong position before it is believed.
	longestJump = 6 * minute
	// topSpeedMPS is faster than an airliner in a jet stream.
	topSpeedMPS = 350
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
	// mps is the speed on the leg that ends here.
	mps float64
	// eastM is the length of a degree of longitude here, or zero for a point that is not from a path.
	eastM float64
}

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

// path is one device's positions, in time order.
type path []point

// A block's path goes on into its margins for the context, and for at least contextEvents events.
const contextEvents = 3

func context(s *settings.Household) int64 { return max(tripReach(s), longestJump) + 30*second }

// trace draws the path of a block, with as much of its margins as can change how it is read.
// It appends to points, which is empty.
func trace(points path, w window, s *settings.Household) path {
	lo := max(min(model.FirstAt(w.events, w.events[w.lo].At-context(s)), w.lo-contextEvents), 0)
	hi := min(max(model.FirstAt(w.events, w.events[w.hi-1].At+context(s)), w.hi+contextEvents), len(w.events))

	slot, lastBand, scale := int64(math.MinInt64), math.Inf(1), 0.0
	for _, e := range w.events[lo:hi] {
		// Slots are fixed in time, so that neighbouring blocks keep the same fixes.
		if e.At/thinning == slot {
			continue
		}
		if fix, ok := e.Data.(*event.LocationFix); ok && usable(fix, s) {
			if band := math.Floor(fix.Lat * 100); band != lastBand {
				scale, lastBand = eastM((band+0.5)/100), band
			}
			points = append(points, point{at: e.At, lat: fix.Lat, lon: fix.Lon, eastM: scale,
				slackM: positive(fix.AccuracyM), reportedMPS: positive(fix.SpeedMPS)})
			slot = e.At / thinning
		}
	}
	points = points.withoutJumps(s.Strategy.Fusion.StayRadiusM)
	points.clock()
	return points
}

// usable refuses vague fixes, and the 0,0 of a receiver that has no position yet.
func usable(fix *event.LocationFix, s *settings.Household) bool {
	return (fix.Lat != 0 || fix.Lon != 0) && positive(fix.AccuracyM) <= s.Strategy.Fusion.WorstAccuracyM &&
		fix.Sureness() >= 0.2
}

// withoutJumps drops, in place, the points that leap off the path and leap back.
func (p path) withoutJumps(radiusM float64) path {
	if len(p) > 2 && speed(p[0], p[1]) > topSpeedMPS && speed(p[1], p[2]) < topSpeedMPS {
		p = p[1:]
	}
	kept := p[:min(len(p), 1)]
	for i := 1; i < len(p); i++ {
		from := kept[len(kept)-1]
		if leap := apart(from, p[i]); leap > radiusM {
			if back := p.landing(from, i, leap); back > i {
				i = back - 1
				continue
			}
			if i == len(p)-1 && speed(from, p[i]) > topSpeedMPS {
				break
			}
		}
		kept = append(kept, p[i])
	}
	return kept
}

// landing is where the path comes straight back after it leapt from a point to p[i], or zero if
// it went on from there. A real errand is traced on its way out, or is seen for longer.
func (p path) landing(from point, i int, leapM float64) int {
	for j := i + 1; j < len(p) && p[j-1].at-p[i].at <= longestJump && p[j].at-p[j-1].at <= longestLeg; j++ {
		back := apart(from, p[j])
		if back < leapM/2 {
			return j
		}
		if back > 1.5*leapM || apart(p[i], p[j]) > leapM/3 {
			break
		}
	}
	return 0
}

// leg is the index of the first point at or after a time, which ends the leg that spans it.
func (p path) leg(at int64) int {
	return sort.Search(len(p), func(i int) bool { return p[i].at >= at })
}

// at is the position at a time. Its slack grows with the leg, whose true course is unknown.
func (p path) at(at int64) point {
	i := p.leg(at)
	if i == 0 || i == len(p) {
		return p[min(i, len(p)-1)]
	}
	a, b := p[i-1], p[i]
	f := float64(at-a.at) / float64(b.at-a.at)
	return point{at: at, lat: a.lat + float64(f*(b.lat-a.lat)), lon: a.lon + float64(f*eastOf(a.lon, b.lon)), eastM: a.eastM,
		slackM: max(a.slackM, b.slackM) + float64(min(f, 1-f)*apart(a, b)/2)}
}

// passes reports whether the path comes within a distance of q, around the time of q.
func (p path) passes(q point, withinM float64, skew int64) bool {
	withinM += q.slackM + p.at(q.at).slackM
	from := p.at(q.at - skew)
	for i := p.leg(q.at - skew); ; i++ {
		to, last := p.at(q.at+skew), true
		if i < len(p) && p[i].at < q.at+skew {
			to, last = p[i], false
		}
		if fromSegment(q, from, to) <= withinM {
			return true
		}
		if last {
			return false
		}
		from = to
	}
}

// fromSegment is the distance from q to the nearest point between a and b.
func fromSegment(q, a, b point) float64 {
	ax, ay := offset(q, a)
	bx, by := offset(q, b)
	dx, dy := bx-ax, by-ay
	f := 0.0
	if square := float64(dx*dx) + float64(dy*dy); square > 0 {
		f = min(max(-(float64(ax*dx)+float64(ay*dy))/square, 0), 1)
	}
	return portable.Hypot(ax+float64(f*dx), ay+float64(f*dy))
}

// farthestFrom is how far the path gets from a point.
func (p path) farthestFrom(q point) float64 {
	far := 0.0
	for _, at := range p {
		far = max(far, apart(q, at))
	}
	return far
}

// sketch copies the path with about a point a minute, and both ends.
func (p path) sketch() path {
	out := make(path, 0, min(int64(len(p)), (p[len(p)-1].at-p[0].at)/minute+3))
	for i, at := range p {
		if i == 0 || i == len(p)-1 || at.at/minute != p[i-1].at/minute {
			out = append(out, at)
		}
	}
	return out
}

// centre is the mean position.
func (p path) centre() point {
	var north, east, slack float64
	for _, at := range p {
		north, east, slack = north+at.lat-p[0].lat, east+eastOf(p[0].lon, at.lon), slack+at.slackM
	}
	n := float64(len(p))
	return point{lat: p[0].lat + north/n, lon: math.Remainder(p[0].lon+east/n, 360), slackM: slack / n, eastM: p[0].eastM}
}

// measure is the length of the path, and its top speed. It steps over what may be jitter.
func (p path) measure() (distanceM, topMPS float64) {
	const strideM = 15
	from := p[0]
	for i, at := range p[1:] {
		if d := apart(from, at); d > max(strideM, at.slackM) || i == len(p)-2 {
			distanceM, from = distanceM+d, at
		}
		topMPS = max(topMPS, at.mps)
	}
	return distanceM, topMPS
}

// clock sets the speed at each point, over enough time to outweigh jitter.
func (p path) clock() {
	const baseline = 25 * second
	from := 0
	for i := 1; i < len(p); i++ {
		for from+1 < i && p[i].at-p[from+1].at >= baseline {
			from++
		}
		p[i].mps = p[i].reportedMPS
		if p[i].at-p[from].at >= baseline || p[i].mps == 0 {
			p[i].mps = speed(p[from], p[i])
		}
		p[i].mps = min(p[i].mps, topSpeedMPS)
	}
}
