package server

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/eventlog"
)

// ErrInUse means that another process has the data folder.
var ErrInUse = errors.New("is in use by another weft")

// Folder is a data folder.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Lock creates the folder and takes it for this process. The system releases it after a crash.
func (f Folder) Lock() (unlock func() error, err error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	lock := flock.New(f.path("lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("the data folder %s %w: stop that one, or give this one another --data", f, ErrInUse)
	}
	return lock.Unlock, nil
}

// ownerToken reads the owner's token, or makes it. It outlives a restart, since clients keep it.
func (f Folder) ownerToken() (string, error) {
	path := f.path("owner.token")
	raw, err := os.ReadFile(path)
	if token := strings.TrimSpace(string(raw)); token != "" {
		return token, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the owner's token: %w", err)
	}
	token := "weft_" + strings.ToLower(rand.Text())
	return token, disk.WriteFile(path, []byte(token+"\n"))
}

func (c *Config) logConfig() eventlog.Config {
	folder := Folder(c.Data)
	cfg := eventlog.Config{
		Partitions: c.Log.Partitions, Replicas: c.Log.Replicas, Logger: c.Logger,
		MasterKeyFile: cmp.Or(c.Log.MasterKeyFile, folder.path("master.key")),
		HeadFile:      folder.path("heads.json"), LedgerDir: cmp.Or(c.Log.LedgerDir, folder.path("ledger")),
	}
	if !c.Shared() {
		cfg.Dir = folder.path("log")
	}
	return cfg
}

// Connection is how to reach a running server.
type Connection = client.Connection

const connectionFile = "connection.json"

// Connection reads what the folder's server wrote when it became ready.
func (f Folder) Connection() (Connection, error) { return client.ReadConnection(string(f)) }

func (f Folder) writeConnection(c Connection) error {
	raw, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	return disk.WriteFile(f.path(connectionFile), append(raw, '\n'))
}

func (f Folder) removeConnection() error {
	if err := os.Remove(f.path(connectionFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
