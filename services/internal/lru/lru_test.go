package lru_test

import (
	"slices"
	"testing"

	"github.com/weftlog/weft/services/internal/lru"
)

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := lru.New[string, string](10)
	want := func(cost int, values ...string) {
		t.Helper()
		if got := slices.Collect(c.Values()); !slices.Equal(got, values) || c.Cost() != cost {
			t.Fatalf("got %v at a cost of %d, want %v at %d", got, c.Cost(), values, cost)
		}
	}
	c.Put("a", "a", 4)
	c.Put("b", "b", 4)
	c.Get("a")
	c.Put("c", "c", 4)
	want(8, "a", "c")

	if value, ok := c.Peek("a"); !ok || value != "a" {
		t.Fatalf("peeked %q", value)
	}
	c.Put("d", "d", 4)
	want(8, "c", "d")

	c.Put("c", "c again", 1)
	want(5, "d", "c again")

	c.DeleteFunc(func(key string) bool { return key == "d" })
	want(1, "c again")

	c.Put("large", "large", 11)
	want(11, "large")

	c.Clear()
	want(0)
	if _, ok := c.Get("large"); ok {
		t.Error("a value outlived Clear")
	}
}
