package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Scratch opens a temporary file that has no name. The system frees it when it is closed or the
// process ends, however that happens, so no crash leaves people's data behind.
func Scratch() (*os.File, error) {
	file, err := os.CreateTemp("", "weft-scratch-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// RemoveLeftovers deletes the partial copies that crashes during Create left beside a path.
// Nothing else may be creating that path meanwhile.
func RemoveLeftovers(path string) error {
	dir := filepath.Dir(path)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		serial, ours := strings.CutPrefix(entry.Name(), "."+filepath.Base(path)+".")
		if ours && strings.Trim(serial, "0123456789") == "" {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
