package vector

import (
	"runtime"
	"slices"
	"sync"
)

// minPointsPerWorker keeps small searches on one goroutine.
const minPointsPerWorker = 8192

// A mirror is one space's points in memory, where an exact search is several times faster than in SQL.
// A vector is never changed in place, so readers may keep it.
type mirror struct {
	points []Point
	places map[string]int // by id
	sketch sketch
}

func (m *mirror) put(p Point) {
	if len(p.Vector) > m.sketch.width {
		m.widen(len(p.Vector))
	}
	if place, ok := m.places[p.ID]; ok {
		m.points[place] = p
		m.sketch.set(place, p.Vector)
		return
	}
	if m.places == nil {
		m.places = map[string]int{}
	}
	m.places[p.ID] = len(m.points)
	m.sketch.set(len(m.points), p.Vector)
	m.points = append(m.points, p)
}

// widen makes the sketch again, with room for longer vectors.
func (m *mirror) widen(dimensions int) {
	blocks := (dimensions + blockCodes - 1) / blockCodes
	m.sketch = sketch{width: blocks * blockCodes}
	for place, p := range m.points {
		m.sketch.set(place, p.Vector)
	}
}

func (m *mirror) remove(id string) {
	place, ok := m.places[id]
	if !ok {
		return
	}
	last := len(m.points) - 1
	m.points[place] = m.points[last]
	m.places[m.points[place].ID] = place
	m.points = slices.Delete(m.points, last, last+1)
	m.sketch.remove(place)
	delete(m.places, id)
}

func (m *mirror) bytes() int64 {
	const overheadPerPoint = 200
	if len(m.points) == 0 {
		return 0
	}
	return int64(len(m.points)) * int64(4*len(m.points[0].Vector)+m.sketch.width+overheadPerPoint)
}

func (m *mirror) search(q Query) ([]Match, error) {
	if len(m.points) == 0 {
		return nil, nil
	}
	if err := checkLength(len(q.Vector), len(m.points[0].Vector)); err != nil {
		return nil, err
	}

	share := max(minPointsPerWorker, len(m.points)/runtime.GOMAXPROCS(0)+1)
	found := make([][]Match, (len(m.points)+share-1)/share)
	var workers sync.WaitGroup
	for i := range found {
		workers.Go(func() { found[i] = m.scan(i*share, min((i+1)*share, len(m.points)), q) })
	}
	workers.Wait()
	return best(slices.Concat(found...), q.Limit), nil
}

// scan returns a superset of the best q.Limit matches in a range of places.
func (m *mirror) scan(from, to int, q Query) (matches []Match) {
	probe := m.sketch.probe(q.Vector)
	floor := float32(-2)
	for place := from; place < to; place++ {
		if m.sketch.atMost(probe, place) < floor {
			continue
		}
		p := &m.points[place]
		if p.Viewer != "" && p.Viewer != q.Viewer || len(q.Kinds) > 0 && !slices.Contains(q.Kinds, p.Kind) {
			continue
		}
		if score := dot(q.Vector, p.Vector); score >= floor {
			matches = append(matches, Match{p.ID, score})
			if len(matches)/2 >= q.Limit {
				matches = best(matches, q.Limit)
				floor = matches[q.Limit-1].Score
			}
		}
	}
	return matches
}

func best(matches []Match, limit int) []Match {
	slices.SortFunc(matches, compareMatches)
	return matches[:min(limit, len(matches))]
}

// plainDot keeps four sums, so that no addition waits for the one before.
func plainDot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 8 && len(b) >= 8; a, b = a[8:], b[8:] {
		s0 += a[0]*b[0] + a[4]*b[4]
		s1 += a[1]*b[1] + a[5]*b[5]
		s2 += a[2]*b[2] + a[6]*b[6]
		s3 += a[3]*b[3] + a[7]*b[7]
	}
	for i, x := range a {
		s0 += x * b[i]
	}
	return s0 + s1 + s2 + s3
}
