// Package vector keeps the embeddings of memory units, in ClickHouse or in Qdrant.
//
// A point holds an id and filter fields, never text. Vectors are stored at unit length,
// and similarity is their cosine.
package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// ErrInvalid marks input that no store will ever accept, so that retrying cannot help.
var ErrInvalid = errors.New("invalid vector request")

// Store is safe for concurrent use. A write is visible to every later read once it returns.
// A space that was never written to reads as empty. One process at a time writes to a space.
type Store interface {
	// Upsert adds or replaces points. A model's first point fixes the length of its vectors.
	Upsert(ctx context.Context, space Space, points []Point) error
	// Delete removes points from every read; unknown ids are ignored. Vacuum erases them.
	Delete(ctx context.Context, space Space, ids []string) error

	// Versions returns the version of every point, by id.
	Versions(ctx context.Context, space Space) (map[string]uint64, error)
	// Get returns the vectors of those ids that exist. The caller must not modify them.
	Get(ctx context.Context, space Space, ids []string) (map[string][]float32, error)
	// Search returns the most similar points, best first.
	Search(ctx context.Context, space Space, query Query) ([]Match, error)

	// Models lists, sorted, the models that were written to and not dropped.
	Models(ctx context.Context) ([]string, error)
	DropModel(ctx context.Context, model string) error
	// DropHousehold deletes a household's points under every model.
	DropHousehold(ctx context.Context, household string) error
	// Vacuum reclaims some households' deleted and replaced vectors, and waits for that.
	// erased says whether the store can vouch that none of them is left in its files.
	Vacuum(ctx context.Context, households ...string) (erased bool, err error)

	Close() error
}

// Space is one household's points under one embedding model.
type Space struct{ Model, Household string }

// Point is the embedding of one memory unit.
type Point struct {
	ID      string // unique in its space, whatever the viewer
	Version uint64 // the caller's hash of what was embedded; stores only hand it back
	Viewer  string // the only person who may find it, or "" for the whole household
	Kind    string // of unit, such as "scene"
	Vector  []float32
}

// Query asks for the points nearest to a vector.
type Query struct {
	Vector []float32
	Limit  int
	Viewer string   // adds this person's own points to the household's
	Kinds  []string // empty means all
}

// Match is a point that a search found.
type Match struct {
	ID    string
	Score float32
}

func compareMatches(a, b Match) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.ID, b.ID)
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// checkText refuses invalid UTF-8, which Qdrant's protocol cannot carry.
func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return invalid("%q is not UTF-8", text)
		}
	}
	return nil
}

func (s Space) check() error {
	if s.Model == "" || s.Household == "" {
		return invalid("a space needs a model and a household")
	}
	return checkText(s.Model, s.Household)
}

// prepare checks a batch, and returns a copy whose vectors have unit length and whose ids are distinct.
// Of two points with one id, the later wins.
func prepare(space Space, points []Point) ([]Point, error) {
	if err := space.check(); err != nil {
		return nil, err
	}
	prepared, places := make([]Point, 0, len(points)), make(map[string]int, len(points))
	for _, p := range points {
		if p.ID == "" {
			return nil, invalid("a point has no id")
		}
		var err error
		p.Vector, err = normalize(p.Vector)
		if err = cmp.Or(err, checkLength(len(p.Vector), len(points[0].Vector)), checkText(p.ID, p.Viewer, p.Kind)); err != nil {
			return nil, fmt.Errorf("point %q: %w", p.ID, err)
		}

		if place, seen := places[p.ID]; seen {
			prepared[place] = p
		} else {
			places[p.ID] = len(prepared)
			prepared = append(prepared, p)
		}
	}
	return prepared, nil
}

// prepare checks the query and gives its vector unit length.
func (q *Query) prepare(space Space) (err error) {
	if q.Limit < 1 {
		return invalid("the limit is %d", q.Limit)
	}
	q.Vector, err = normalize(q.Vector)
	return cmp.Or(err, space.check(), checkText(q.Viewer), checkText(q.Kinds...))
}

func checkLength(got, want int) error {
	if got != want {
		return invalid("a vector has %d dimensions, and the model's have %d", got, want)
	}
	return nil
}

func normalize(v []float32) ([]float32, error) {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, invalid("a vector is empty, zero or not finite")
	}

	unit, scale := make([]float32, len(v)), 1/math.Sqrt(squares)
	for i, x := range v {
		unit[i] = float32(float64(x) * scale)
	}
	return unit, nil
}
