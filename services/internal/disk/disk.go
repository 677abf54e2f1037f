// Package disk writes small files durably, and notices a disk that is nearly full.
package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Reserve is the space that Weft leaves free, so that its stores can finish what they have begun.
const Reserve = 64 << 20

// ErrFull means that less than Reserve is free.
var ErrFull = errors.New("the disk is full")

// Room returns ErrFull, with the figures, if the disk that holds dir has less than Reserve free.
func Room(dir string) error {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(dir, &stat); err != nil {
		return fmt.Errorf("measure the free space in %s: %w", dir, err)
	}
	if free := stat.Bavail * uint64(stat.Bsize); free < Reserve {
		return fmt.Errorf("%w: %d MB are free, and Weft needs %d MB", ErrFull, free>>20, Reserve>>20)
	}
	return nil
}

// WriteFile replaces a file atomically and durably. Only its owner may read it.
func WriteFile(path string, data []byte) error {
	return Create(path, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// Create is WriteFile for contents that write produces. If write fails, the old file stays.
func Create(path string, write func(*os.File) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	if err = errors.Join(write(f), f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
