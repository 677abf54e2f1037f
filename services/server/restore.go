package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/steward"
)

// Restoration says where the parts are that a backup leaves out. Empty means in the data folder.
type Restoration struct {
	MasterKeyFile, LedgerDir string
	// WithoutLedger accepts that what was forgotten after the backup comes back.
	WithoutLedger bool
}

// Restored describes a restored log.
type Restored struct {
	eventlog.Report
	Epoch uint16 `json:"epoch"`
	// Forgotten counts the backup's events that the ledger removed again.
	Forgotten int `json:"forgotten"`
}

// Restore puts a backup's log into a data folder that has none. The log appears only once it is
// whole and has forgotten what it must, so an interrupted restore can simply be run again.
// External servers have no such staging: there, its streams must be deleted first.
func Restore(ctx context.Context, cfg Config, backup io.ReadSeeker, from Restoration) (result Restored, err error) {
	folder, logConfig := Folder(cfg.Data), cfg.logConfig()
	unlock, err := folder.Lock()
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	final, staging := folder.path("log"), folder.path("log.restoring")
	if _, err := os.Stat(final); !errors.Is(err, fs.ErrNotExist) {
		return result, fmt.Errorf("%s exists: move it aside, or restore into another --data", final)
	}

	// Until the backup has proved sound, the key and the ledger are used where they are.
	kept := logConfig
	kept.HeadFile, kept.Dir = "", ""
	kept.MasterKeyFile, kept.LedgerDir = cmp.Or(from.MasterKeyFile, kept.MasterKeyFile), cmp.Or(from.LedgerDir, kept.LedgerDir)
	if err := os.RemoveAll(staging); err != nil {
		return result, err
	}
	err = withBroker(staging, cfg, func(conns *broker.Conns, _ []filestore.Damage) (err error) {
		result, err = restore(ctx, conns, kept, backup, from.WithoutLedger)
		return err
	})
	if errors.Is(err, eventlog.ErrIncompleteLedger) {
		err = fmt.Errorf("%w: name the newest ledger with --ledger, or accept that with --without-ledger", err)
	}
	if err == nil {
		err = adopt(kept, logConfig)
	}
	if err != nil {
		return result, errors.Join(err, os.RemoveAll(staging))
	}
	if cfg.Shared() {
		return result, nil
	}
	return result, os.Rename(staging, final)
}

func restore(ctx context.Context, conns *broker.Conns, cfg eventlog.Config, backup io.ReadSeeker, withoutLedger bool) (result Restored, err error) {
	log, err := eventlog.Restore(ctx, conns.JS, cfg, backup, withoutLedger)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	result.Epoch = log.Epoch()
	if result.Forgotten, err = steward.Reapply(ctx, log); err != nil {
		return result, fmt.Errorf("apply the ledger: %w", err)
	}
	if err := log.AcceptGaps(ctx); err != nil {
		return result, err
	}
	if result.Report, err = log.Verify(ctx); err == nil && !result.OK() {
		err = fmt.Errorf("%w: %s", eventlog.ErrBadBackup, result.Problems[0])
	}
	return result, err
}

// adopt copies the key and the ledger to where the server will look, and drops the old log's heads.
func adopt(from, to eventlog.Config) error {
	ledger, err := os.ReadDir(from.LedgerDir)
	if err != nil {
		return err
	}
	copies := map[string]string{from.MasterKeyFile: to.MasterKeyFile}
	for _, file := range ledger {
		copies[filepath.Join(from.LedgerDir, file.Name())] = filepath.Join(to.LedgerDir, file.Name())
	}
	for source, target := range copies {
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		// Other backups may need the key that is there.
		if old, err := os.ReadFile(target); err == nil && target == to.MasterKeyFile && string(old) != string(data) {
			return fmt.Errorf("%s holds another master key: move it aside", target)
		}
		if source != target {
			if err := disk.WriteFile(target, data); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(to.HeadFile)
}

// withBroker runs work on the external servers or else on a folder of streams, with no listener.
// It tells work of the damage that was found in that folder.
func withBroker(dir string, cfg Config, work func(*broker.Conns, []filestore.Damage) error) error {
	var damage []filestore.Damage
	connect := func() (*broker.Conns, error) { return broker.Dial(cfg.external()) }
	if !cfg.Shared() {
		nats, err := broker.Start(broker.Config{Dir: dir, Acknowledged: cfg.logConfig().Acknowledged(), Logger: cfg.Logger})
		if err != nil {
			return err
		}
		defer nats.Close()
		connect, damage = nats.Connect, nats.Damage()
	}
	conns, err := connect()
	if err != nil {
		return err
	}
	defer conns.Close()
	return work(conns, damage)
}
