package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/weftlog/weft/loadtest/internal/rig"
	"github.com/weftlog/weft/loadtest/internal/workload"
)

// A baseline inserts once it has insertRows rows, or after insertEvery.
const insertRows, insertEvery = 50_000, time.Second

func (b *bench) baselineA(ctx context.Context) error {
	return b.baseline(ctx, max(b.Events/2, 1), 1, false)
}

func (b *bench) baselineB(ctx context.Context) error {
	return b.baseline(ctx, max(b.SingleEvents/5, 1), 1, true)
}

func (b *bench) baselineC(ctx context.Context) error { return b.baseline(ctx, b.Events, b.Batch, true) }

// baseline copies events from JetStream to ClickHouse with no logic: no validation, identities,
// encryption, checkpoints or deriving. As in weft up, publishers come over TCP, the consumer is in
// the broker's process, and inserts go through the engine's HTTP front.
func (b *bench) baseline(ctx context.Context, events, size int, fsync bool) error {
	publishes, err := b.publishes(b.Households, events, size)
	if err != nil {
		return err
	}
	total, _ := workload.Size(publishes)
	broker, stream, err := startStream(ctx, filepath.Join(b.dir, "nats"), fsync)
	if broker != nil {
		defer func() { broker.Shutdown(); broker.WaitForShutdown() }()
	}
	if err != nil {
		return err
	}
	engine, dsn, err := rig.StartClickHouse(ctx, b.bin, filepath.Join(b.dir, "clickhouse"))
	if err != nil {
		return err
	}
	defer engine.Kill()
	table, err := createTable(ctx, dsn, fsync)
	if err != nil {
		return err
	}
	defer func() { _ = table.Close() }()

	began := time.Now()
	group, copying := errgroup.WithContext(ctx)
	blocks := make(chan *block, 2)
	group.Go(func() error {
		_, err := sendAll(copying, broker.ClientURL(), "", publishes, inFlight(size))
		return err
	})
	group.Go(func() error { defer close(blocks); return consume(copying, stream, total, size, blocks) })
	group.Go(func() error {
		for rows := range blocks {
			if err := rows.insert(copying, table); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	elapsed := time.Since(began)

	var stored uint64
	if err := table.QueryRow(ctx, "SELECT count() FROM copy").Scan(&stored); err != nil || int(stored) != total {
		return errors.Join(err, fmt.Errorf("the table has %d of %d events", stored, total))
	}
	b.figures.set(b.measure+"_events_per_s", float64(total)/elapsed.Seconds())
	return nil
}

func inFlight(size int) int {
	if size == 1 {
		return singlesInFlight
	}
	return batchesInFlight
}

func startStream(ctx context.Context, dir string, fsync bool) (*server.Server, jetstream.Stream, error) {
	broker, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: dir, SyncAlways: fsync,
	})
	if err != nil {
		return nil, nil, err
	}
	broker.Start()
	if !broker.ReadyForConnections(time.Minute) {
		return broker, nil, errors.New("NATS did not start")
	}
	conn, err := nats.Connect("", nats.InProcessServer(broker), nats.NoReconnect())
	if err != nil {
		return broker, nil, err
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return broker, nil, err
	}
	stream, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "COPY", Subjects: []string{"weft.ingest.*"}})
	return broker, stream, err
}

func createTable(ctx context.Context, dsn string, fsync bool) (driver.Conn, error) {
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	conn, err := clickhouse.Open(options)
	if err != nil {
		return nil, err
	}
	return conn, conn.Exec(ctx, fmt.Sprintf(`CREATE TABLE copy (
		household LowCardinality(String), time DateTime64(9, 'UTC'), source LowCardinality(String), id String,
		type LowCardinality(String), event String
	) ENGINE = MergeTree ORDER BY (household, time) SETTINGS fsync_after_insert = %t, fsync_part_directory = %[1]t`, fsync))
}

// consume reads in order with no acknowledgements, which is JetStream's fastest way.
func consume(ctx context.Context, stream jetstream.Stream, total, size int, blocks chan<- *block) error {
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxMessages(inFlight(size)))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	for total > 0 {
		rows := new(block)
		for began := time.Now(); len(rows.ids) < min(total, insertRows) && time.Since(began) < insertEvery; {
			m, err := messages.Next()
			if err != nil {
				return err
			}
			household, body := strings.TrimPrefix(m.Subject(), "weft.ingest."), gjson.ParseBytes(m.Data())
			if body.IsArray() {
				body.ForEach(func(_, e gjson.Result) bool { rows.add(household, e); return true })
			} else {
				rows.add(household, body)
			}
		}
		total -= len(rows.ids)
		select {
		case blocks <- rows:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// block is rows, by column.
type block struct {
	households, sources, ids, types, events []string
	times                                   []time.Time
}

func (b *block) add(household string, e gjson.Result) {
	b.households = append(b.households, household)
	b.events = append(b.events, e.Raw)
	b.sources = append(b.sources, e.Get("source").Str)
	b.ids = append(b.ids, e.Get("id").Str)
	b.types = append(b.types, e.Get("type").Str)
	b.times = append(b.times, e.Get("time").Time())
}

func (b *block) insert(ctx context.Context, conn driver.Conn) error {
	batch, err := conn.PrepareBatch(ctx, "INSERT INTO copy")
	if err != nil {
		return err
	}
	for i, column := range []any{b.households, b.times, b.sources, b.ids, b.types, b.events} {
		if err := batch.Column(i).Append(column); err != nil {
			return err
		}
	}
	return batch.Send()
}
