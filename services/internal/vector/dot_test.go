package vector

import (
	"math/rand/v2"
	"testing"
)

// Small whole numbers add up exactly, in any order.
func TestDotAtEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var a, b []float32
	var want float32
	for range 200 {
		if fast, plain := dot(a, b), plainDot(a, b); fast != want || plain != want {
			t.Fatalf("length %d: got %v and %v, want %v", len(a), fast, plain, want)
		}
		x, y := float32(random.IntN(19)-9), float32(random.IntN(19)-9)
		a = append(a, x)
		b = append(b, y)
		want = want + x*y
	}
}
