// Package tz loads time zones from one copy of the IANA database, which is part of the build.
//
// time.LoadLocation prefers $ZONEINFO and the host's files, even with time/tzdata imported, and
// that package's data changes with the Go release. Either would give two hosts different memory
// of the same events.
package tz

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"
)

// database is release 2025c, which is in the public domain, as Go 1.26 has it in
// lib/time/zoneinfo.zip. Replacing it changes the rules, and so raises memory.RulesVersion.
//
//go:embed zoneinfo.zip
var database string

var files = sync.OnceValues(func() (*zip.Reader, error) {
	return zip.NewReader(strings.NewReader(database), int64(len(database)))
})

// loaded holds the zones that were found, since loading one parses its whole history.
var loaded sync.Map

// Load returns the zone of an IANA name, such as Asia/Shanghai. "" and "Local" name none.
func Load(name string) (*time.Location, error) {
	if name == "UTC" {
		return time.UTC, nil
	}
	if zone, ok := loaded.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zipFile, err := files()
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(zipFile, name)
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %q", name)
	}
	name = strings.Clone(name) // It is kept, and may be part of a large text.
	zone, err := time.LoadLocationFromTZData(name, data)
	if err != nil {
		return nil, err
	}
	loaded.Store(name, zone)
	return zone, nil
}
