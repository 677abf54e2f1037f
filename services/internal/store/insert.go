package store

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// RowError means that nothing was written, because one household has a row that can never be.
type RowError struct {
	Household string
	Err       error
}

func (e *RowError) Error() string { return e.Err.Error() }

// oneBlock keeps a server from cutting a large insert into parts that commit apart.
var oneBlock = clickhouse.WithSettings(clickhouse.Settings{
	"max_insert_block_size": math.MaxInt32, "min_insert_block_size_rows": math.MaxInt32, "min_insert_block_size_bytes": 1 << 40,
	// An import can span a century. The schema bounds the number of partitions.
	"max_partitions_per_insert_block":  0,
	"input_format_skip_unknown_fields": 0,
})

// insert writes whole columns, in the table's order, as one block, which is atomic within each of the table's
// partitions. Over HTTP it streams them, because the driver's batches copy every byte several times and keep the largest buffer.
func (s *Store) insert(ctx context.Context, table string, columns ...column) error {
	err := write(ctx, table, func(ctx context.Context, statement string) error {
		return s.conn.InsertFormat(ctx, "Native", statement, newBlock(columns))
	})
	if errors.Is(err, clickhouse.ErrFormatNativeUnsupported) {
		return s.insertBatch(ctx, table, columns...)
	}
	return err
}

// insertBatch is insert for any protocol.
func (s *Store) insertBatch(ctx context.Context, table string, columns ...column) error {
	return write(ctx, table, func(ctx context.Context, statement string) error {
		batch, err := s.conn.PrepareBatch(ctx, statement)
		if err != nil {
			return err
		}
		defer func() { _ = batch.Close() }()
		for i, c := range columns {
			if err := batch.Column(i).Append(c.values()); err != nil {
				return err
			}
		}
		return batch.Send()
	})
}

// write calls send, which may have to send its rows more than once.
func write(ctx context.Context, table string, send func(ctx context.Context, statement string) error) error {
	err := awaitQuorum(ctx, func() error { return send(clickhouse.Context(ctx, oneBlock), "INSERT INTO weft_store."+table) })
	if err != nil {
		return errAway.Wrap(fmt.Errorf("insert into %s: %w", table, err))
	}
	return nil
}

// mapped picks one value from each row.
func mapped[R, V any](rows []R, value func(*R) V) []V {
	values := make([]V, len(rows))
	for i := range rows {
		values[i] = value(&rows[i])
	}
	return values
}
