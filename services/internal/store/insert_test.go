package store

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

func TestStreamedRowsEqualTheDriversBatch(t *testing.T) {
	ctx := t.Context()
	s, err := Open(ctx, chdbtest.DSN(t), "")
	testkit.Check(t, err)
	defer func() { testkit.Check(t, s.Close()) }()
	columns := []column{
		columnFrom("a", []string{"", "家\x00'\\"}),
		columnFrom("b", [][]byte{nil, []byte(strings.Repeat("long", 200_000))}),
		columnFrom("c", [][]string{{"z"}, {"a", ""}}),
		columnFrom("d", []bool{false, true}),
		columnFrom("e", []uint16{0, math.MaxUint16}),
		columnFrom("f", []uint32{0, math.MaxUint32}),
		columnFrom("g", []uint64{0, math.MaxUint64}),
		columnFrom("h", []int32{math.MinInt32, 1}),
		columnFrom("i", []int64{math.MinInt64, 1}),
		columnFrom("j", []time.Time{time.Date(1901, 2, 3, 4, 5, 6, 7, time.UTC), time.Date(2026, 1, 1, 0, 0, 0, 1, time.FixedZone("", 8*3600))}),
		columnFrom("k", []*float64{nil, new(-1.5)}),
		columnFrom("l", []float64{0, -45.000001}),
	}
	var stored [2][]string
	for i, table := range []string{"streamed", "batched"} {
		testkit.Check(t, s.conn.Exec(ctx, "CREATE TABLE weft_store."+table+` (a LowCardinality(String), b String, c Array(String), d Bool,
			e UInt16, f UInt32, g UInt64, h Int32, i Int64, j DateTime64(9, 'UTC'), k Nullable(Float64), l Float64) ENGINE = MergeTree ORDER BY a`))
		insert := s.insert
		if table == "batched" {
			insert = s.insertBatch
		}
		testkit.Check(t, insert(ctx, table, columns...))
		testkit.Check(t, s.one(ctx, "SELECT groupArray(toString(tuple(*))) FROM weft_store."+table, &stored[i]))
	}
	if len(stored[0]) != 2 || !slices.Equal(stored[0], stored[1]) {
		t.Errorf("streamed %.200q, and batched %.200q", stored[0], stored[1])
	}

	// A misspelt name would otherwise be skipped, and leave the column at its default.
	if s.insert(ctx, "streamed", columnFrom("unknown", []bool{true})) == nil {
		t.Error("a column that the table lacks was taken")
	}

	const rows = 1_200_000 // More than the engine's default block.
	testkit.Check(t, s.conn.Exec(ctx, "CREATE TABLE weft_store.large (n UInt64, CONSTRAINT zero CHECK n = 0) ENGINE = MergeTree ORDER BY n"))
	var count uint64
	err = s.insert(ctx, "large", columnFrom("n", append(make([]uint64, rows), 1)))
	testkit.Check(t, s.one(ctx, "SELECT count() FROM weft_store.large", &count))
	if err == nil || count > 0 {
		t.Errorf("an insert with a bad last row gave %v and left %d rows", err, count)
	}
}
