// Package sql holds the ClickHouse migrations. They are numbered, run in order, and never edited
// once released. Each statement ends with a semicolon at the end of a line, and can run twice.
package sql

import "embed"

// Migrations is the files NNN_name.sql.
//
//go:embed *.sql
var Migrations embed.FS
