package markdown

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// maxPageBytes is the largest file that is read as a page.
const maxPageBytes = 64 << 20

// statePath is outside the history, so that a sync that changes no page makes no commit.
const statePath = ".git/weft.json"

// state is what the last sync left.
type state struct {
	Household string `json:"household"`
	Person    string `json:"person"`
	// Position and Events are those of the pages.Edition that was written.
	Position event.Position `json:"position,omitzero"`
	Events   uint64         `json:"events"`
	// Pages is what was written, by path. Edits are whatever differs from it, committed or not.
	Pages map[string]string `json:"pages"`
	// Writing is what a sync that did not finish was writing, and Erasing says that it had history to erase.
	Writing map[string]string `json:"writing,omitempty"`
	Erasing bool              `json:"erasing,omitempty"`
}

func loadState(root *os.Root) (s state, err error) {
	raw, err := root.ReadFile(statePath)
	if err == nil {
		err = json.Unmarshal(raw, &s)
	}
	return s, err
}

func (s *state) save(root *os.Root) error {
	raw, err := json.Marshal(s)
	if err == nil {
		err = writeFile(root, statePath, raw)
	}
	return err
}

// writeFile replaces a file whole, so that a crash never leaves what looks like an edit.
func writeFile(root *os.Root, name string, content []byte) error {
	const scratch = ".git/weft.tmp"
	err := root.MkdirAll(path.Dir(name), 0o700)
	if err == nil {
		err = root.WriteFile(scratch, content, 0o600)
	}
	if err == nil {
		err = root.Rename(scratch, name)
	}
	return err
}

// isPage reports whether a path is one that a page may have. It is checked of the server's paths too.
func isPage(name string) bool {
	return filepath.IsLocal(name) && strings.HasSuffix(name, ".md") && !strings.Contains("/"+filepath.ToSlash(name), "/.")
}

// ReadPages reads every Markdown file of a folder, by path.
func ReadPages(dir string) (map[string]string, error) {
	files, pages := os.DirFS(dir), map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !isPage(name):
			return nil
		}
		if info, err := entry.Info(); err == nil && info.Size() > maxPageBytes {
			return fmt.Errorf("%s is over %d MB", name, maxPageBytes>>20)
		}
		content, err := fs.ReadFile(files, name)
		pages[name] = string(content)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	return pages, err
}
