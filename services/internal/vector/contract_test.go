package vector_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/vector"
)

var (
	home      = vector.Space{Model: "maker/small_v2 @é", Household: "home"}
	neighbour = vector.Space{Model: home.Model, Household: "neighbour"}
	nextModel = vector.Space{Model: "next", Household: "home"}
)

// contract runs every store through the same cases. open returns an empty store.
func contract(t *testing.T, open func(*testing.T) vector.Store) {
	for name, run := range map[string]func(subject){
		"an unknown space is empty":   unknownSpace,
		"search ranks and filters":    ranksAndFilters,
		"spaces are kept apart":       spacesApart,
		"bad input changes nothing":   badInput,
		"random writes match a model": randomWrites,
		"large batches are paged":     largeBatches,
	} {
		t.Run(name, func(t *testing.T) { run(subject{t, open(t)}) })
	}
}

type subject struct {
	*testing.T
	store vector.Store
}

var check = testkit.Check

func (s subject) upsert(space vector.Space, points ...vector.Point) {
	s.Helper()
	check(s, s.store.Upsert(s.Context(), space, points))
}

func (s subject) finds(space vector.Space, query vector.Query, want ...string) []vector.Match {
	s.Helper()
	matches, err := s.store.Search(s.Context(), space, query)
	check(s, err)
	if !slices.EqualFunc(matches, want, func(m vector.Match, id string) bool { return m.ID == id }) {
		s.Fatalf("found %v, want %q", matches, want)
	}
	return matches
}

func (s subject) holds(space vector.Space, want map[string]uint64) {
	s.Helper()
	got, err := s.store.Versions(s.Context(), space)
	check(s, err)
	if !maps.Equal(got, want) {
		s.Fatalf("holds %d points, want %d: %.300s", len(got), len(want), fmt.Sprint(got))
	}
}

func (s subject) hasModels(want ...string) {
	s.Helper()
	if got, err := s.store.Models(s.Context()); err != nil || !slices.Equal(got, want) {
		s.Fatalf("models %q, %v; want %q", got, err, want)
	}
}

func point(id string, values ...float32) vector.Point { return vector.Point{ID: id, Vector: values} }

func near(values ...float32) vector.Query { return vector.Query{Vector: values, Limit: 10} }

func randomPoints(random *rand.Rand, n, dimensions int) []vector.Point {
	points := make([]vector.Point, n)
	for i := range points {
		points[i] = vector.Point{ID: fmt.Sprint("unit-", i), Version: random.Uint64(), Vector: make([]float32, dimensions)}
		for d := range dimensions {
			points[i].Vector[d] = float32(random.NormFloat64())
		}
	}
	return points
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab += float64(a[i] * b[i])
		aa += float64(a[i] * a[i])
		bb += float64(b[i] * b[i])
	}
	return ab / math.Sqrt(aa*bb)
}

func unknownSpace(s subject) {
	ctx := s.Context()
	s.finds(home, near(1, 0))
	s.holds(home, nil)
	if got, err := s.store.Get(ctx, home, []string{"a"}); err != nil || len(got) > 0 {
		s.Errorf("got %v, %v", got, err)
	}
	check(s, errors.Join(s.store.Upsert(ctx, home, nil), s.store.Delete(ctx, home, []string{"a"})))
	s.hasModels()
	check(s, errors.Join(s.store.DropModel(ctx, home.Model), s.store.DropHousehold(ctx, home.Household)))
}

func ranksAndFilters(s subject) {
	const odd = "it's\t\\ 篮球"
	s.upsert(home,
		vector.Point{ID: "far", Kind: "scene", Vector: []float32{-1, 0}},
		vector.Point{ID: odd, Kind: "fact", Vector: []float32{3, 4}},
		vector.Point{ID: "mei's", Kind: "scene", Viewer: "mei", Vector: []float32{9, 0}},
		vector.Point{ID: "jun's", Kind: "scene", Viewer: "jun", Vector: []float32{9, 1}},
	)
	east := []float32{2, 0}
	if matches := s.finds(home, near(east...), odd, "far"); math.Abs(float64(matches[0].Score)-0.6) > 1e-6 {
		s.Errorf("the score is %v", matches[0].Score)
	}
	s.finds(home, vector.Query{Vector: east, Limit: 2, Viewer: "mei"}, "mei's", odd)
	s.finds(home, vector.Query{Vector: east, Limit: 9, Viewer: "jun", Kinds: []string{"scene"}}, "jun's", "far")

	got, err := s.store.Get(s.Context(), home, []string{odd, "absent"})
	if err != nil || len(got) != 1 || !slices.Equal(got[odd], []float32{0.6, 0.8}) {
		s.Errorf("got %v, %v", got, err)
	}

	s.upsert(home, point(odd, 1, 1), vector.Point{ID: odd, Viewer: "mei", Vector: east})
	s.finds(home, near(east...), "far")
}

func spacesApart(s subject) {
	ctx := s.Context()
	s.upsert(home, point("a", 1, 0), point("b", 0, 1))
	s.upsert(neighbour, point("a", 0, 1), point("c", 1, 0))
	s.upsert(nextModel, point("a", 1, 0, 0))
	s.hasModels(home.Model, nextModel.Model)

	check(s, s.store.Delete(ctx, home, []string{"a", "c"}))
	s.finds(home, near(1, 0), "b")
	s.finds(neighbour, near(1, 0), "c", "a")
	s.finds(nextModel, near(1, 0, 0), "a")

	check(s, s.store.DropHousehold(ctx, home.Household))
	s.finds(home, near(1, 0))
	s.finds(nextModel, near(1, 0, 0))
	s.finds(neighbour, near(1, 0), "c", "a")

	s.upsert(nextModel, point("d", 1, 0, 0))
	check(s, s.store.DropModel(ctx, home.Model))
	s.hasModels(nextModel.Model)
	s.finds(neighbour, near(1, 0))
	s.upsert(home, point("e", 1, 2, 3, 4))
	s.finds(home, near(1, 0, 0, 0), "e")
}

func badInput(s subject) {
	ctx := s.Context()
	s.upsert(home, point("a", 1, 0))
	for name, points := range map[string][]vector.Point{
		"no id":         {point("", 1, 0)},
		"zero":          {point("b", 1, 0), point("c", 0, 0)},
		"not a number":  {point("b", float32(math.NaN()), 0)},
		"mixed lengths": {point("b", 1, 0), point("c", 1)},
		"wrong length":  {point("b", 1, 0, 0)},
		"invalid UTF-8": {point("\xff", 1, 0)},
	} {
		if err := s.store.Upsert(ctx, home, points); !errors.Is(err, vector.ErrInvalid) {
			s.Errorf("%s: %v", name, err)
		}
	}
	for _, query := range []vector.Query{near(), near(1, 0, 0), {Vector: []float32{1, 0}}} {
		if _, err := s.store.Search(ctx, home, query); !errors.Is(err, vector.ErrInvalid) {
			s.Errorf("%v: %v", query, err)
		}
	}
	if _, err := s.store.Search(ctx, vector.Space{Model: home.Model}, near(1, 0)); !errors.Is(err, vector.ErrInvalid) {
		s.Errorf("no household: %v", err)
	}
	s.holds(home, map[string]uint64{"a": 0})
}

func randomWrites(s subject) {
	const units, dimensions, rounds = 300, 21, 8
	random := rand.New(rand.NewPCG(1, 2))
	versions, vectors := map[string]uint64{}, map[string][]float32{}
	for round := range rounds {
		var written []vector.Point
		var deleted []string
		for _, p := range randomPoints(random, units, dimensions) {
			switch random.IntN(4) {
			case 0, 1:
				written = append(written, p)
				versions[p.ID] = p.Version
				vectors[p.ID] = p.Vector
			case 2:
				deleted = append(deleted, p.ID)
				delete(versions, p.ID)
			}
		}
		s.upsert(home, written...)
		check(s, s.store.Delete(s.Context(), home, deleted))
		if round == rounds/2 {
			_, err := s.store.Vacuum(s.Context(), home.Household)
			check(s, err)
		}

		s.holds(home, versions)
		query := near(randomPoints(random, 1, dimensions)[0].Vector...)
		want := slices.SortedFunc(maps.Keys(versions), func(a, b string) int {
			return int(math.Copysign(1, cosine(query.Vector, vectors[b])-cosine(query.Vector, vectors[a])))
		})
		s.finds(home, query, want[:query.Limit]...)
	}
}

func largeBatches(s subject) {
	points := randomPoints(rand.New(rand.NewPCG(3, 4)), 9000, 8)
	versions := map[string]uint64{}
	for _, p := range points {
		versions[p.ID] = p.Version
	}
	s.upsert(home, points...)
	s.holds(home, versions)
	if got, err := s.store.Get(s.Context(), home, slices.Collect(maps.Keys(versions))); err != nil || len(got) != len(points) {
		s.Errorf("got %d vectors, %v", len(got), err)
	}
	s.finds(home, vector.Query{Vector: points[8999].Vector, Limit: 1}, points[8999].ID)
}
