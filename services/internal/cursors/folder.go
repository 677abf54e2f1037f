package cursors

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weftlog/weft/services/internal/disk"
)

// Folder is the Store of a single process: a file for each key. A bucket on the embedded NATS would lie among
// the log's files, and damage to it would count as damage to the log.
type Folder string

func (f Folder) path(key string) (string, error) { return filepath.Join(string(f), key), checkKey(key) }

// Get implements Store.
func (f Folder) Get(_ context.Context, key string) ([]byte, error) {
	path, err := f.path(key)
	if err != nil {
		return nil, err
	}
	value, err := os.ReadFile(path)
	return value, unlessAbsent(err)
}

// Put implements Store.
func (f Folder) Put(_ context.Context, key string, value []byte) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	return disk.WriteFile(path, value)
}

// Delete implements Store.
func (f Folder) Delete(_ context.Context, key string) error {
	path, err := f.path(key)
	if err != nil {
		return err
	}
	return unlessAbsent(os.Remove(path))
}

// Keys implements Store.
func (f Folder) Keys(_ context.Context, owner string) (keys []string, err error) {
	files, err := os.ReadDir(string(f))
	for _, file := range files {
		if strings.HasPrefix(file.Name(), owner+".") {
			keys = append(keys, file.Name())
		}
	}
	return keys, unlessAbsent(err)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
