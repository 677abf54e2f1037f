package vector_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
	"github.com/weftlog/weft/services/internal/vector"
)

func openClickHouse(t testing.TB, conn driver.Conn, cfg vector.ClickHouseConfig) vector.Store {
	store, err := vector.OpenClickHouse(t.Context(), conn, cfg)
	check(t, err)
	return store
}

func TestClickHouse(t *testing.T) {
	t.Parallel()
	contract(t, func(t *testing.T) vector.Store {
		// A budget of one byte makes every change of space drop a mirror.
		return openClickHouse(t, chdbtest.Connect(t, chdbtest.StockDSN(t)), vector.ClickHouseConfig{Exclusive: true, MemoryBytes: 1})
	})
}

func TestAReaderFollowsAnotherProcess(t *testing.T) {
	t.Parallel()
	conn := chdbtest.Connect(t, chdbtest.StockDSN(t))
	reader := subject{t, openClickHouse(t, conn, vector.ClickHouseConfig{})}
	writer := subject{t, openClickHouse(t, conn, vector.ClickHouseConfig{})}

	writer.upsert(home, point("a", 1, 0), point("b", 1, 1))
	reader.finds(home, near(1, 0), "a", "b")
	writer.upsert(home, point("a", 0, 1))
	reader.finds(home, near(1, 0), "b", "a")

	// The reader never gets to see this tombstone.
	check(t, writer.store.Delete(t.Context(), home, []string{"b"}))
	_, err := writer.store.Vacuum(t.Context(), home.Household)
	check(t, err)
	writer.upsert(home, point("c", 1, 0))
	reader.finds(home, near(1, 0), "c", "a")
}

func TestVacuumErasesTheBytes(t *testing.T) {
	t.Parallel()
	s := subject{t, openClickHouse(t, chdbtest.Connect(t, chdbtest.StockDSN(t)), vector.ClickHouseConfig{Exclusive: true})}
	points := randomPoints(rand.New(rand.NewPCG(5, 6)), 4, 16)
	s.upsert(home, points[:3]...)
	stored, err := s.store.Get(t.Context(), home, []string{"unit-0", "unit-1", "unit-2"})
	check(t, err)

	s.upsert(home, point("unit-0", points[3].Vector...))
	check(t, s.store.Delete(t.Context(), home, []string{"unit-1"}))
	if erased, err := s.store.Vacuum(t.Context(), home.Household); !erased || err != nil {
		t.Fatal(erased, err)
	}
	for id, v := range stored {
		if got, want := onDisk(t, chdbtest.Dir(t), v), id == "unit-2"; got != want {
			t.Errorf("the first vector of %s is on disk: %v", id, got)
		}
	}
}

func TestVacuumTakesSeveralHouseholdsAndSparesTheClean(t *testing.T) {
	t.Parallel()
	conn := chdbtest.Connect(t, chdbtest.StockDSN(t))
	s := subject{t, openClickHouse(t, conn, vector.ClickHouseConfig{Exclusive: true})}
	spaces := map[string]vector.Space{}
	for _, name := range []string{"a", "b", "clean"} {
		spaces[name] = vector.Space{Model: home.Model, Household: name}
		s.upsert(spaces[name], point("x", 1, 0), point("y", 0, 1))
	}
	check(t, s.store.Delete(t.Context(), spaces["a"], []string{"x"}))
	check(t, s.store.Delete(t.Context(), spaces["b"], []string{"y"}))
	vacuum := func(households ...string) (rows string, purges uint64) {
		_, err := s.store.Vacuum(t.Context(), households...)
		check(t, err)
		const query = "SELECT arrayStringConcat(arraySort(groupArrayIf(concat(household, '/', id), model != '')), ' '), countIf(model = '') FROM vectors"
		check(t, conn.QueryRow(t.Context(), query).Scan(&rows, &purges))
		return rows, purges
	}
	if _, purges := vacuum("clean"); purges > 0 {
		t.Error("a household with nothing to erase was purged, which makes every mirror load again")
	}
	if rows, _ := vacuum("a", "b", "clean"); rows != "a/y b/x clean/x clean/y" {
		t.Errorf("the rows are %s", rows)
	}
}

func onDisk(t *testing.T, dir string, v []float32) bool {
	needle, err := binary.Append(nil, binary.LittleEndian, v)
	check(t, err)
	return testkit.FilesWhere(t, dir, func(data []byte) bool { return bytes.Contains(data, needle) }) != nil
}

func BenchmarkSearch100k(b *testing.B) {
	store := openClickHouse(b, chdbtest.Open(b), vector.ClickHouseConfig{Exclusive: true})
	points := randomPoints(rand.New(rand.NewPCG(7, 8)), 100_000, 384)
	for batch := range slices.Chunk(points, 10_000) {
		check(b, store.Upsert(b.Context(), home, batch))
	}
	search := func(b *testing.B) {
		_, err := store.Search(b.Context(), home, vector.Query{Vector: points[0].Vector, Limit: 400})
		check(b, err)
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			check(b, store.Close())
			search(b)
		}
	})
	b.Run("after a write", func(b *testing.B) {
		for b.Loop() {
			check(b, store.Upsert(b.Context(), home, points[:1]))
			search(b)
		}
	})
	b.Run("warm", func(b *testing.B) {
		for b.Loop() {
			search(b)
		}
	})
}
