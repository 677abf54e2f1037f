// Package store keeps evidence and derived memory in ClickHouse. Everything in it can be rebuilt
// from the log, and every write can be repeated.
package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/weftlog/weft/services/internal/problem"
)

var errAway = problem.Unavailable("ClickHouse is away, or failed a query; try again")

// Store is a connection pool to the database weft_store. It is safe for concurrent use.
type Store struct {
	conn    driver.Conn
	maxHeld int
}

// Open connects to a server or to the embedded engine's front, and migrates the schema. If a cluster
// is named, the tables are replicated across it.
func Open(ctx context.Context, dsn, cluster string) (*Store, error) {
	options, err := optionsOf(dsn, cluster)
	if err != nil {
		return nil, err
	}
	conn, err := connect(options)
	if err != nil {
		return nil, err
	}
	err = (&Store{conn: conn, maxHeld: DefaultMaxHouseholdEvents}).migrate(ctx, cluster)
	if err = errors.Join(err, conn.Close()); err != nil {
		return nil, err
	}
	// Now that the database exists, other packages' tables go there, out of analysts' reach.
	options.Auth.Database = "weft_store"
	if conn, err = connect(options); err != nil {
		return nil, err
	}
	return &Store{conn: conn, maxHeld: DefaultMaxHouseholdEvents}, nil
}

// Conn is the pool itself, for the packages that keep tables of their own.
func (s *Store) Conn() driver.Conn { return s.conn }

// Ping checks that ClickHouse answers.
func (s *Store) Ping(ctx context.Context) error { return s.conn.Ping(ctx) }

// Close closes the pool.
func (s *Store) Close() error { return s.conn.Close() }

// each runs a query and calls row after scanning each row into dest.
func (s *Store) each(ctx context.Context, query string, dest []any, row func() error) error {
	var rows driver.Rows
	err := awaitQuorum(ctx, func() (err error) {
		rows, err = s.conn.Query(ctx, query)
		return err
	})
	if isTooLong(query, err) {
		return errTooLong
	}
	if err != nil {
		return errAway.Wrap(fmt.Errorf("query ClickHouse: %w", err))
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return errAway.Wrap(fmt.Errorf("read from ClickHouse: %w", err))
		}
		if err := row(); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return errAway.Wrap(fmt.Errorf("read from ClickHouse: %w", err))
	}
	return nil
}

// inParts is for a query whose result grows with history, so that no end of the connection holds all of it.
func inParts(ctx context.Context) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{"http_wait_end_of_query": 0, "max_block_size": 2048}))
}

// one scans a query's only row, if it has one, into dest.
func (s *Store) one(ctx context.Context, query string, dest ...any) error {
	return s.each(ctx, query, dest, func() error { return nil })
}
