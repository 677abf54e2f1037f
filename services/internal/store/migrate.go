package store

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/weftlog/weft/schemas/sql"
)

var bootstrap = []string{
	"CREATE DATABASE IF NOT EXISTS weft",
	"CREATE DATABASE IF NOT EXISTS weft_store",
	`CREATE TABLE IF NOT EXISTS weft_store.versions (part String, version UInt32)
	 ENGINE = ReplacingMergeTree(version) ORDER BY part SETTINGS fsync_after_insert = 1`,
}

// migrate runs the migrations that have not been run. One that was interrupted runs again.
func (s *Store) migrate(ctx context.Context, cluster string) error {
	applied, err := s.peekVersion(ctx, "schema")
	if err != nil {
		return err
	}
	// On a cluster these statements wait for other replicas, so an ordinary start sends none.
	if applied == 0 {
		if err := s.run(ctx, bootstrap, cluster); err != nil {
			return fmt.Errorf("prepare ClickHouse: %w", err)
		}
	}
	names, err := fs.Glob(sql.Migrations, "*.sql")
	if err != nil {
		return err
	}
	if applied > len(names) {
		return fmt.Errorf("the ClickHouse schema is version %d and this build knows up to %d: upgrade weft", applied, len(names))
	}
	for i, name := range names[applied:] {
		script, err := fs.ReadFile(sql.Migrations, name)
		if err != nil {
			return err
		}
		run := s.run
		if name == repartitioning {
			run = s.repartition
		}
		if err := run(ctx, statements(script), cluster); err != nil {
			return fmt.Errorf("migration %s: %w", name, err)
		}
		if err := s.SetVersion(ctx, "schema", applied+i+1); err != nil {
			return err
		}
	}
	return nil
}

func statements(script []byte) []string {
	return strings.Split(strings.TrimSuffix(string(script), ";\n"), ";\n")
}

func (s *Store) run(ctx context.Context, statements []string, cluster string) error {
	for _, statement := range statements {
		if err := s.conn.Exec(ctx, replicated(statement, cluster)); err != nil {
			return err
		}
	}
	return nil
}

// Version is the highest version recorded for a part of the store, or zero.
func (s *Store) Version(ctx context.Context, part string) (int, error) {
	var version uint32
	err := s.one(ctx, "SELECT max(version) FROM weft_store.versions WHERE part = "+text(part), &version)
	return int(version), err
}

// PeekVersion is Version for a store that must not be migrated yet, and may not exist.
func PeekVersion(ctx context.Context, dsn, part string) (int, error) {
	options, err := optionsOf(dsn, "")
	if err != nil {
		return 0, err
	}
	conn, err := connect(options)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close() }()
	return (&Store{conn: conn}).peekVersion(ctx, part)
}

func (s *Store) peekVersion(ctx context.Context, part string) (int, error) {
	var exists uint8
	err := s.one(ctx, "EXISTS TABLE weft_store.versions", &exists)
	if err != nil || exists == 0 {
		return 0, err
	}
	return s.Version(ctx, part)
}

// SetVersion records a part's version.
func (s *Store) SetVersion(ctx context.Context, part string, version int) error {
	return s.insert(ctx, "versions", columnFrom("part", []string{part}), columnFrom("version", []uint32{uint32(version)}))
}
