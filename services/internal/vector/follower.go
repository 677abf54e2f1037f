package vector

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// loadPageRows bounds a reply, which the embedded ClickHouse holds in memory whole.
const loadPageRows = 8192

const inSpace = "model = {model:String} AND household = {household:String}"

func (s Space) parameters(more ...any) []any {
	return append(more, clickhouse.Named("model", s.Model), clickhouse.Named("household", s.Household))
}

// A follower keeps a mirror up to date with the table.
type follower struct {
	stale atomic.Bool  // it has yet to be loaded, or its last update failed
	bytes atomic.Int64 // the mirror's size
	read  int64        // when it was last read, counted in reads; guarded by ClickHouse.mu

	sync.RWMutex
	mirror  mirror
	written int64 // the mirror holds every write up to this one
	purged  int64 // the latest purge when it was loaded
}

// touch brings a space's mirror, if it has one, up to date after a write, so that the next read does
// not have to. If that fails the mirror stays stale, and that read tries again.
func (c *ClickHouse) touch(ctx context.Context, space Space) {
	c.mu.Lock()
	f := c.mirrors[space]
	c.mu.Unlock()
	if f != nil {
		_ = c.catchUp(ctx, space, f)
	}
}

// read calls fn with a current mirror of the space.
func (c *ClickHouse) read(ctx context.Context, space Space, fn func(*mirror) error) error {
	if err := space.check(); err != nil {
		return err
	}
	f := c.follower(space)
	if !c.cfg.Exclusive || f.stale.Load() {
		if err := c.catchUp(ctx, space, f); err != nil {
			return fmt.Errorf("load vectors: %w", err)
		}
	}
	f.RLock()
	defer f.RUnlock()
	return fn(&f.mirror)
}

// follower returns the space's follower, and drops others until they fit in memory.
func (c *ClickHouse) follower(space Space) *follower {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.mirrors[space]
	if f == nil {
		f = new(follower)
		f.stale.Store(true)
		c.mirrors[space] = f
	}
	c.reads++
	f.read = c.reads

	for {
		others, oldest := int64(0), space
		for s, other := range c.mirrors {
			if other != f {
				others += other.bytes.Load()
			}
			if other.read < c.mirrors[oldest].read {
				oldest = s
			}
		}
		if others <= c.cfg.MemoryBytes {
			return f
		}
		delete(c.mirrors, oldest)
	}
}

// heads returns the space's latest write, and the latest purge of anything.
func (c *ClickHouse) heads(ctx context.Context, space Space) (written, purged int64, err error) {
	query := "SELECT maxIf(written, model != ''), maxIf(written, model = '') FROM vectors WHERE model = '' OR " + inSpace
	if err := c.conn.QueryRow(ctx, query, space.parameters()...).Scan(&written, &purged); err != nil {
		return 0, 0, fmt.Errorf("read the latest write of vectors: %w", err)
	}
	return written, purged, nil
}

func (c *ClickHouse) catchUp(ctx context.Context, space Space, f *follower) (err error) {
	f.Lock()
	defer f.Unlock()
	f.stale.Store(false) // first, so that a write from now on is not missed
	defer func() {
		f.bytes.Store(f.mirror.bytes())
		if err != nil {
			f.stale.Store(true)
		}
	}()

	written, purged, err := c.heads(ctx, space)
	if err != nil {
		return err
	}
	if purged != f.purged || written < f.written {
		f.mirror = mirror{}
		f.written = 0
		f.purged = purged
	}

	// Rows come in the order of their writes within an id, so the last one applied wins.
	// Rows past written are taken too: a merge may have put them in the place of those we need.
	for last, more := (cursor{}), written > f.written; more; {
		if more, err = c.loadPage(ctx, space, f, &last); err != nil {
			return err
		}
	}
	f.written = written
	return nil
}

type cursor struct {
	id      string
	written int64
}

func (c *ClickHouse) loadPage(ctx context.Context, space Space, f *follower, last *cursor) (more bool, err error) {
	query := fmt.Sprintf(`SELECT id, written, version, viewer, kind, vector FROM vectors
		WHERE %s AND written > {since:Int64} AND id >= {id:String} AND (id, written) > ({id:String}, {written:Int64})
		ORDER BY id, written LIMIT %d`, inSpace, loadPageRows)
	rows, err := c.conn.Query(ctx, query, space.parameters(
		clickhouse.Named("since", f.written), clickhouse.Named("id", last.id), clickhouse.Named("written", last.written))...)
	if err != nil {
		return false, err
	}
	defer func() { _ = rows.Close() }()

	count := 0
	for ; rows.Next(); count++ {
		var p Point
		var encoded []byte
		if err := rows.Scan(&p.ID, &last.written, &p.Version, &p.Viewer, &p.Kind, &encoded); err != nil {
			return false, err
		}
		last.id = p.ID
		p.Vector = decode(encoded)
		if len(p.Vector) == 0 {
			f.mirror.remove(p.ID)
		} else {
			f.mirror.put(p)
		}
	}
	return count == loadPageRows, rows.Err()
}
