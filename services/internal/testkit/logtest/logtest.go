// Package logtest runs a real broker and log for tests.
package logtest

import (
	"bytes"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/testkit"
)

// Token is the owner's.
const Token = "owner-token"

func admit(token string) (broker.Grant, bool) {
	return broker.Grant{Name: "owner", Publish: []string{"weft.ingest.>"}, Subscribe: []string{">"}}, token == Token
}

// Rig is a broker and a log in a temporary folder. It stops when the test ends.
type Rig struct {
	t testing.TB

	Dir    string
	Config eventlog.Config
	Broker *broker.Broker
	Conns  *broker.Conns
	Log    *eventlog.Log
}

// New starts a rig whose log has so many partitions.
func New(t testing.TB, partitions int) *Rig {
	r := Empty(t)
	r.Config.Partitions = partitions
	r.Log = r.Open()
	return r
}

// Embedded is New for a log that has the broker to itself, as in weft up, and so records its losses.
func Embedded(t testing.TB, partitions int) *Rig {
	r := Empty(t)
	r.Config.Partitions = partitions
	r.Config.Dir = r.brokerDir()
	r.Log = r.Open()
	return r
}

func (r *Rig) brokerDir() string { return filepath.Join(r.Dir, "nats") }

// Empty starts a rig that has no log yet.
func Empty(t testing.TB) *Rig {
	dir := t.TempDir()
	r := &Rig{t: t, Dir: dir, Config: eventlog.Config{
		MasterKeyFile: filepath.Join(dir, "master.key"),
		HeadFile:      filepath.Join(dir, "heads"),
		LedgerDir:     filepath.Join(dir, "ledger"),
		Logger:        slog.New(slog.DiscardHandler),
	}}
	r.startBroker()
	t.Cleanup(func() { r.Broker.Close() })
	var err error
	r.Conns, err = r.Broker.Connect()
	testkit.Check(t, err)
	t.Cleanup(func() { r.Conns.Close() })
	return r
}

func (r *Rig) startBroker() {
	var err error
	r.Broker, err = broker.Start(broker.Config{
		Dir: r.brokerDir(), Acknowledged: r.Config.Acknowledged(), Listen: "127.0.0.1:0", Authenticate: admit, Logger: r.Config.Logger,
	})
	testkit.Check(r.t, err)
}

// Restart stops everything, lets the test work on the files, and starts the broker again.
func (r *Rig) Restart(meanwhile func()) {
	testkit.Check(r.t, r.Log.Close())
	r.Conns.Close()
	r.Broker.Close()
	meanwhile()
	r.startBroker()
	r.Config.Damage = r.Broker.Damage()
	var err error
	r.Conns, err = r.Broker.Connect()
	testkit.Check(r.t, err)
}

// Open opens the log afresh, as another process would.
func (r *Rig) Open() *eventlog.Log {
	r.t.Helper()
	log, err := eventlog.Open(r.t.Context(), r.Conns.JS, r.Config)
	testkit.Check(r.t, err)
	r.t.Cleanup(func() { testkit.Check(r.t, log.Close()) })
	return log
}

// Entries reads a household's events from the start.
func Entries(t testing.TB, log *eventlog.Log, household string) []eventlog.Entry {
	t.Helper()
	var entries []eventlog.Entry
	testkit.Check(t, log.ReadHousehold(t.Context(), household, eventlog.Checkpoint{}, func(rec *eventlog.Record) error {
		entries = append(entries, rec.Entries...)
		return nil
	}))
	return entries
}

// Sound fails the test unless the log verifies.
func Sound(t testing.TB, log *eventlog.Log) eventlog.Report {
	t.Helper()
	report, err := log.Verify(t.Context())
	if err != nil || !report.OK() {
		t.Fatalf("verify: %v, %v", report.Problems, err)
	}
	return report
}

// Note makes a valid event, so many hours into July 2026.
func Note(id string, hours int, text string) []byte {
	at := time.Date(2026, 7, 1, hours, 0, 0, 0, time.UTC).Format(time.RFC3339)
	return fmt.Appendf(nil, `{"specversion":"1.0","id":%q,"source":"phone/mei","type":"note.written","time":%q,"data":{"text":%q}}`, id, at, text)
}

// FilesHolding lists the files under dir that contain the bytes.
func FilesHolding(t testing.TB, dir string, needle []byte) []string {
	t.Helper()
	return testkit.FilesWhere(t, dir, func(data []byte) bool { return bytes.Contains(data, needle) })
}
