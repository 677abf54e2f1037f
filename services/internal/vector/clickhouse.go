package vector

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/weftlog/weft/services/internal/pause"
)

const pollInterval = 100 * time.Millisecond

// A forget waits for replaced parts to leave the disk, so they are deleted within seconds. The parts
// that replace them must therefore be synced at once.
const createTable = `CREATE TABLE IF NOT EXISTS vectors (
	model     LowCardinality(String) COMMENT 'The embedding model. One row with none records the latest purge.',
	household LowCardinality(String),
	id        String COMMENT 'The memory unit',
	written   Int64 COMMENT 'Orders the writes; about Unix nanoseconds',
	version   UInt64 COMMENT 'A hash of what was embedded',
	viewer    LowCardinality(String) COMMENT 'The only person who may find it, or empty',
	kind      LowCardinality(String),
	vector    String COMMENT 'Little-endian float32, of unit length; empty once deleted' CODEC(NONE),
	INDEX by_written written TYPE minmax GRANULARITY 1
) ENGINE = ReplacingMergeTree(written) PARTITION BY model ORDER BY (model, household, id)
SETTINGS index_granularity = 1024, fsync_after_insert = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 1,
	cleanup_delay_period = 1, max_cleanup_delay_period = 2, cleanup_delay_period_random_add = 0`

// ClickHouseConfig tunes a store in ClickHouse.
type ClickHouseConfig struct {
	// Exclusive promises that no other process writes to the table, which saves every read a query.
	Exclusive bool
	// MemoryBytes bounds the mirrors of the spaces that are not being read; zero means 1 GiB.
	// The least recently read are dropped, and loaded again when needed.
	MemoryBytes int64
}

// ClickHouse keeps points in a table, and searches a space exactly, in a mirror that it keeps in memory.
type ClickHouse struct {
	conn driver.Conn
	cfg  ClickHouseConfig

	// writing makes rows appear in the order of their written column, which mirrors rely on.
	writing sync.Mutex

	mu      sync.Mutex
	mirrors map[Space]*follower
	reads   int64
}

// OpenClickHouse creates the table if need be. The connection stays the caller's to close.
func OpenClickHouse(ctx context.Context, conn driver.Conn, cfg ClickHouseConfig) (*ClickHouse, error) {
	if cfg.MemoryBytes == 0 {
		cfg.MemoryBytes = 1 << 30
	}
	if err := conn.Exec(ctx, createTable); err != nil {
		return nil, fmt.Errorf("create the table of vectors: %w", err)
	}
	return &ClickHouse{conn: conn, cfg: cfg, mirrors: map[Space]*follower{}}, nil
}

// Upsert implements Store.
func (c *ClickHouse) Upsert(ctx context.Context, space Space, points []Point) error {
	points, err := prepare(space, points)
	if err != nil || len(points) == 0 {
		return err
	}

	var dimensions uint64
	const lengthOfOne = `SELECT sum(n) FROM (SELECT intDiv(length(vector), 4) AS n FROM vectors
		WHERE model = {model:String} AND vector != '' LIMIT 1) SETTINGS max_block_size = 16, max_threads = 1`
	if err := c.conn.QueryRow(ctx, lengthOfOne, clickhouse.Named("model", space.Model)).Scan(&dimensions); err != nil {
		return fmt.Errorf("read the model's dimensions: %w", err)
	}
	if dimensions > 0 {
		if err := checkLength(len(points[0].Vector), int(dimensions)); err != nil {
			return err
		}
	}
	return c.write(ctx, space, points)
}

// Delete implements Store.
func (c *ClickHouse) Delete(ctx context.Context, space Space, ids []string) error {
	if err := space.check(); err != nil || len(ids) == 0 {
		return err
	}
	tombstones := make([]Point, len(ids))
	for i, id := range ids {
		tombstones[i].ID = id
	}
	return c.write(ctx, space, tombstones)
}

func (c *ClickHouse) write(ctx context.Context, space Space, points []Point) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	defer c.touch(ctx, space) // even after an error, since the rows may have arrived

	// The clock alone could step back, or lag behind that of the previous writer.
	latest, purged, err := c.heads(ctx, space)
	if err != nil {
		return err
	}
	written := max(time.Now().UnixNano(), latest+1, purged+1)

	batch, err := c.conn.PrepareBatch(ctx, "INSERT INTO vectors")
	if err != nil {
		return fmt.Errorf("write vectors: %w", err)
	}
	defer func() { _ = batch.Close() }()
	for _, p := range points {
		if err := batch.Append(space.Model, space.Household, p.ID, written, p.Version, p.Viewer, p.Kind, encode(p.Vector)); err != nil {
			return fmt.Errorf("write vectors: %w", err)
		}
	}
	if err := batch.Send(); err != nil {
		return fmt.Errorf("write vectors: %w", err)
	}
	return nil
}

// Versions implements Store. It loads no vectors.
func (c *ClickHouse) Versions(ctx context.Context, space Space) (map[string]uint64, error) {
	if err := space.check(); err != nil {
		return nil, err
	}
	var rows []struct {
		ID      string `ch:"id"`
		Version uint64 `ch:"latest"`
	}
	query := "SELECT id, argMax(version, written) AS latest FROM vectors WHERE " + inSpace + " GROUP BY id HAVING argMax(notEmpty(vector), written)"
	if err := c.conn.Select(ctx, &rows, query, space.parameters()...); err != nil {
		return nil, fmt.Errorf("list vectors: %w", err)
	}
	versions := make(map[string]uint64, len(rows))
	for _, row := range rows {
		versions[row.ID] = row.Version
	}
	return versions, nil
}

// Get implements Store.
func (c *ClickHouse) Get(ctx context.Context, space Space, ids []string) (map[string][]float32, error) {
	vectors := make(map[string][]float32, len(ids))
	return vectors, c.read(ctx, space, func(m *mirror) error {
		for _, id := range ids {
			if place, ok := m.places[id]; ok {
				vectors[id] = m.points[place].Vector
			}
		}
		return nil
	})
}

// Search implements Store.
func (c *ClickHouse) Search(ctx context.Context, space Space, query Query) (matches []Match, err error) {
	if err := query.prepare(space); err != nil {
		return nil, err
	}
	err = c.read(ctx, space, func(m *mirror) (err error) {
		matches, err = m.search(query)
		return err
	})
	return matches, err
}

// Models implements Store.
func (c *ClickHouse) Models(ctx context.Context) (models []string, err error) {
	const query = "SELECT arraySort(groupUniqArray(toString(model))) FROM vectors WHERE model != '' AND vector != ''"
	if err := c.conn.QueryRow(ctx, query).Scan(&models); err != nil {
		return nil, fmt.Errorf("list embedding models: %w", err)
	}
	return models, nil
}

// DropModel implements Store.
func (c *ClickHouse) DropModel(ctx context.Context, model string) error {
	return c.purge(ctx, "model != '' AND "+hashIn("model", model))
}

// DropHousehold implements Store.
func (c *ClickHouse) DropHousehold(ctx context.Context, household string) error {
	return c.purge(ctx, "model != '' AND "+hashIn("household", household))
}

// purge removes rows outright. Mirrors cannot follow that row by row, so it tells them all to start again.
func (c *ClickHouse) purge(ctx context.Context, conditions ...string) (err error) {
	for _, condition := range conditions {
		if err = c.conn.Exec(ctx, "ALTER TABLE vectors DELETE WHERE "+condition+" SETTINGS mutations_sync = 2"); err != nil {
			err = fmt.Errorf("purge vectors: %w", err)
			break
		}
	}
	return errors.Join(err, c.write(ctx, Space{}, []Point{{}}), c.Close())
}

// Close frees the mirrors.
func (c *ClickHouse) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.mirrors)
	return nil
}

func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		pause.For(ctx, pollInterval)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func encode(v []float32) []byte {
	encoded := make([]byte, 0, 4*len(v))
	for _, x := range v {
		encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(x))
	}
	return encoded
}

func decode(encoded []byte) []float32 {
	v := make([]float32, len(encoded)/4)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(encoded[4*i:]))
	}
	return v
}
