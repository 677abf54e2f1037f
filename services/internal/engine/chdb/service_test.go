package chdb_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/gofrs/flock"

	"github.com/weftlog/weft/services/internal/engine/chdb"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/chdbtest"
)

var check = testkit.Check

func count(t testing.TB, conn driver.Conn, from string, args ...any) (n uint64) {
	t.Helper()
	check(t, conn.QueryRow(t.Context(), "SELECT count() FROM "+from, args...).Scan(&n))
	return n
}

func insertNumbers(ctx context.Context, conn driver.Conn, n int) error {
	batch, err := conn.PrepareBatch(ctx, "insert into t")
	if err != nil {
		return err
	}
	numbers := make([]int64, n)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return errors.Join(batch.Column(0).Append(numbers), batch.Send())
}

const numbersTable = "CREATE TABLE t (n Int64) ENGINE = MergeTree ORDER BY n"

func TestValuesSurviveTheRoundTrip(t *testing.T) {
	type row struct {
		Text   string            `ch:"text"`
		Kind   string            `ch:"kind"`
		At     time.Time         `ch:"at"`
		Number *float64          `ch:"number"`
		Tags   []string          `ch:"tags"`
		Map    map[string]uint64 `ch:"map"`
	}
	conn, ctx := chdbtest.Open(t), t.Context()
	check(t, conn.Exec(ctx, `CREATE TABLE t (text String, kind LowCardinality(String), at DateTime64(9, 'UTC'),
		number Nullable(Float64), tags Array(LowCardinality(String)), map Map(String, UInt64)) ENGINE = ReplacingMergeTree ORDER BY at`))

	want := []row{
		{"it's\t\\N\n\x00篮球", "a", time.Unix(1, 123456789).UTC(), new(1.5), []string{"x", "y'"}, map[string]uint64{"k": 1}},
		{"", "b", time.Unix(2, 1).UTC(), nil, []string{}, map[string]uint64{}},
	}
	batch, err := conn.PrepareBatch(ctx, "INSERT INTO t")
	check(t, err)
	check(t, errors.Join(batch.AppendStruct(&want[0]), batch.AppendStruct(&want[1]), batch.Send()))

	var got []row
	check(t, conn.Select(ctx, &got, "SELECT * FROM t FINAL ORDER BY at SETTINGS max_block_size = 1"))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	texts := []string{want[0].Text}
	for i := range 100_000 {
		texts = append(texts, fmt.Sprint("other-", i))
	}
	if n := count(t, conn, "t WHERE text = {text:String} AND text IN {texts:Array(String)} AND at = {at:DateTime64(9)}",
		clickhouse.Named("text", want[0].Text), clickhouse.Named("texts", texts), clickhouse.Named("at", want[0].At)); n != 1 {
		t.Errorf("the parameters matched %d rows", n)
	}
	if err := conn.QueryRow(ctx, "SELECT text FROM t WHERE 0").Scan(new(string)); !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("an empty result gave %v", err)
	}
}

func TestABatchIsOnePartOrNothing(t *testing.T) {
	conn, ctx := chdbtest.Open(t), t.Context()
	const rows = 1_200_000 // more than the engine's default block
	check(t, conn.Exec(ctx, fmt.Sprintf("CREATE TABLE t (n Int64, CONSTRAINT small CHECK n < %d) ENGINE = MergeTree ORDER BY n", rows)))

	err := insertNumbers(ctx, conn, rows+1)
	if e, ok := errors.AsType[*clickhouse.Exception](err); !ok || !strings.Contains(e.Message, "small") || count(t, conn, "t") != 0 {
		t.Fatalf("a batch with a bad last row gave %v and left %d rows", err, count(t, conn, "t"))
	}
	check(t, insertNumbers(ctx, conn, rows))
	if parts := count(t, conn, "system.parts WHERE database = currentDatabase()"); parts != 1 || count(t, conn, "t") != rows {
		t.Errorf("%d parts hold %d rows", parts, count(t, conn, "t"))
	}
}

func TestAFailedInsertLetsGoOfItsTable(t *testing.T) {
	conn, ctx := chdbtest.Open(t), t.Context()
	check(t, conn.Exec(ctx, "CREATE TABLE t (n Int64, CONSTRAINT zero CHECK n = 0) ENGINE = MergeTree ORDER BY n"))
	// With a setting of its own, it gets a session that nothing else will use.
	apart := clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"max_threads": 1}))
	if insertNumbers(apart, conn, 2) == nil {
		t.Fatal("the bad row was taken")
	}
	check(t, conn.Exec(ctx, "DROP TABLE t SYNC")) // It waits for whoever holds the table.
}

func TestParallelWritersAndMutations(t *testing.T) {
	conn, ctx := chdbtest.Open(t), t.Context()
	check(t, conn.Exec(ctx, numbersTable))
	var writers sync.WaitGroup
	for range 6 {
		writers.Go(func() {
			for range 5 {
				if err := errors.Join(insertNumbers(ctx, conn, 10), conn.Exec(ctx, "INSERT INTO t VALUES (-1)")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()

	wait := clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"mutations_sync": 2}))
	check(t, conn.Exec(wait, "ALTER TABLE t DELETE WHERE n IN {gone:Array(Int64)}", clickhouse.Named("gone", []int64{-1, 0})))
	if n := count(t, conn, "t"); n != 6*5*9 {
		t.Errorf("%d rows", n)
	}
	if n := count(t, conn, "system.settings WHERE name = 'mutations_sync' AND changed"); n != 0 {
		t.Error("one request's setting reached another")
	}
}

func TestAnAbandonedQueryIsKilled(t *testing.T) {
	conn := chdbtest.Open(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		_ = conn.Exec(ctx, "SELECT sum(sleepEachRow(0.01)) FROM system.numbers SETTINGS max_block_size = 1")
	}()

	const running = "system.processes WHERE startsWith(query, 'SELECT sum')"
	testkit.Until(t, "the query runs", func() bool { return count(t, conn, running) > 0 })
	cancel()
	testkit.Until(t, "the query is killed", func() bool { return count(t, conn, running) == 0 })
}

func TestRestartAndRefusedStarts(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	refused := func(cfg chdb.Config, want string) {
		t.Helper()
		if _, err := chdb.Start(ctx, cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}

	server, err := chdb.Start(ctx, chdb.Config{Dir: dir})
	check(t, err)
	conn := chdbtest.Connect(t, server.DSN())
	check(t, errors.Join(conn.Exec(ctx, numbersTable), insertNumbers(ctx, conn, 3)))
	refused(chdb.Config{Dir: t.TempDir()}, "only one")
	check(t, errors.Join(server.Close(), server.Close()))

	other := flock.New(filepath.Join(dir, "lock"))
	check(t, other.Lock())
	refused(chdb.Config{Dir: dir}, "another process")
	check(t, other.Close())

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	refused(chdb.Config{Dir: dir, Addr: taken.Addr().String()}, "address already in use")
	check(t, taken.Close())

	server, err = chdb.Start(ctx, chdb.Config{Dir: dir})
	check(t, err)
	defer func() { check(t, server.Close()) }()
	if n := count(t, chdbtest.Connect(t, server.DSN()), "t"); n != 3 {
		t.Errorf("%d rows after a restart", n)
	}
}

func BenchmarkFront(b *testing.B) {
	conn := chdbtest.Open(b)
	check(b, conn.Exec(b.Context(), numbersTable))
	for _, rows := range []int{1, 50_000} {
		b.Run(fmt.Sprint("insert/", rows), func(b *testing.B) {
			for b.Loop() {
				check(b, insertNumbers(b.Context(), conn, rows))
			}
		})
	}
	b.Run("query", func(b *testing.B) {
		for b.Loop() {
			count(b, conn, "t WHERE n = {n:Int64}", clickhouse.Named("n", 7))
		}
	})
}

func TestAResultInPartsIsWholeOrFails(t *testing.T) {
	conn := testkit.Must(clickhouse.Open(testkit.Must(clickhouse.ParseDSN(chdbtest.DSN(t)))))
	defer func() { check(t, conn.Close()) }()
	ctx := clickhouse.Context(t.Context(), clickhouse.WithSettings(clickhouse.Settings{"http_wait_end_of_query": 0, "max_block_size": 1000}))
	read := func(query string, most int) (n int, err error) {
		rows, err := conn.Query(ctx, query)
		if err != nil {
			return 0, err
		}
		for n < most && rows.Next() {
			n++
		}
		return n, errors.Join(rows.Err(), rows.Close())
	}
	const all = 300_000
	numbers := fmt.Sprintf("SELECT toString(number) FROM numbers(%d) WHERE ", all)
	for condition, want := range map[string]int{"true": all, "false": 0, "number % 100000 = 99999": 3} {
		if n, err := read(numbers+condition, all+1); n != want || err != nil {
			t.Errorf("%s gave %d rows and %v, want %d", condition, n, err, want)
		}
	}
	if n, err := read(numbers+"NOT throwIf(number = 250000)", all); n == 0 || err == nil {
		t.Errorf("a query that fails late gave %d rows and %v", n, err)
	}
	if _, err := read(numbers+"unknown", all); err == nil || !strings.Contains(err.Error(), "UNKNOWN_IDENTIFIER") {
		t.Errorf("a query that fails at once gave %v", err)
	}

	endless, cancel := context.WithCancel(ctx)
	rows := testkit.Must(conn.Query(endless, "SELECT toString(number) FROM system.numbers"))
	if !rows.Next() {
		t.Fatalf("an endless result has no first row: %v", rows.Err())
	}
	cancel()
	_ = rows.Close() // It fails, since it was cancelled.
	testkit.Until(t, "the end of the query", func() bool { return count(t, conn, "system.processes") == 1 })
}
