package vector

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// vacuumedAtOnce is how many households fit in one mutation's text.
const vacuumedAtOnce = 1000

// Vacuum implements Store.
func (c *ClickHouse) Vacuum(ctx context.Context, households ...string) (erased bool, err error) {
	for some := range slices.Chunk(households, vacuumedAtOnce) {
		if err := c.purgeReplaced(ctx, some); err != nil {
			return false, fmt.Errorf("vacuum vectors: %w", err)
		}
	}
	// Even with nothing to purge, a merge may just have dropped them.
	if err := c.awaitOldParts(ctx); err != nil {
		return false, fmt.Errorf("wait for old vectors to leave the disk: %w", err)
	}
	return true, nil
}

func (c *ClickHouse) purgeReplaced(ctx context.Context, households []string) error {
	own := "model != '' AND " + hashIn("household", households...)
	var now int64
	var stale uint64
	query := "SELECT max(written), toUInt64(count() - uniqExact(model, household, id)) + countIf(vector = '') FROM vectors WHERE " + own
	if err := c.conn.QueryRow(ctx, query).Scan(&now, &stale); err != nil || stale == 0 {
		return err
	}

	// Tombstones are deleted after the rows that they hide. Parts are rewritten one by one, so otherwise
	// those rows would show again for a moment.
	own += fmt.Sprintf(" AND written <= %d", now)
	const key = "model, household, id"
	replaced := fmt.Sprintf("%[1]s AND (%[2]s, written) NOT IN (SELECT %[2]s, max(written) FROM vectors WHERE %[1]s GROUP BY %[2]s)", own, key)
	return c.purge(ctx, replaced, own+" AND vector = ''")
}

func (c *ClickHouse) awaitOldParts(ctx context.Context) error {
	// The names are compared here, since there may be more than a query has room for.
	var awaited, old []string
	const inactive = "SELECT groupArray(name) FROM system.parts WHERE database = currentDatabase() AND table = 'vectors' AND NOT active AND _state != ''"
	if err := c.conn.QueryRow(ctx, inactive).Scan(&awaited); err != nil {
		return err
	}
	return poll(ctx, func() (bool, error) {
		err := c.conn.QueryRow(ctx, inactive).Scan(&old)
		return !slices.ContainsFunc(old, func(part string) bool { return slices.Contains(awaited, part) }), err
	})
}

// hashIn compares by hash, because a mutation's text stays on disk after the rows have gone.
func hashIn(column string, values ...string) string {
	hashes := make([]string, len(values))
	for i, value := range values {
		hashes[i] = fmt.Sprintf("'%X'", sha256.Sum256([]byte(value)))
	}
	return fmt.Sprintf("hex(SHA256(%s)) IN (%s)", column, strings.Join(hashes, ", "))
}
