package disk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyLeftoversAreRemoved(t *testing.T) {
	dir := t.TempDir()
	path, swap := filepath.Join(dir, "events"), filepath.Join(dir, ".events.swp")
	func() {
		defer func() { _ = recover() }()
		_ = Create(path, func(*os.File) error { panic("a crash") })
	}()
	for _, kept := range []string{path, swap} {
		if err := WriteFile(kept, nil); err != nil {
			t.Fatal(err)
		}
	}
	before, _ := filepath.Glob(dir + "/*")
	err := RemoveLeftovers(path)
	if after, _ := filepath.Glob(dir + "/*"); err != nil || len(before) != 3 || !slices.Equal(after, []string{swap, path}) {
		t.Errorf("%v became %v: %v", before, after, err)
	}
}
