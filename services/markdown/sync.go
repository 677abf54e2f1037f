// Package markdown keeps a household's memory in a folder of Markdown files under Git, and takes
// edits to them back. It is a client of the HTTP routes, so it sees what its token may.
package markdown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/pages"
)

// maxCommits is how many changed pages get a commit each. More than that share one.
const maxCommits = 50

// Report says what a sync did.
type Report struct {
	Pages   int `json:"pages"`
	Changed int `json:"changed"`
	Commits int `json:"commits"`
	// Edits counts the lines that went back into memory, and Refused explains each that could not.
	Edits   int      `json:"edits"`
	Refused []string `json:"refused,omitempty"`
	// Rewritten says that the history was erased, because events were forgotten.
	Rewritten bool `json:"rewritten"`
}

type syncer struct {
	household *client.Household
	root      *os.Root
	state     state
	history   *history
	Report
}

// Sync takes a folder's edits into memory, and then brings the folder up to date with the view of
// a person or, given "", of the household. After a failure or a crash, it is enough to call it again.
func Sync(ctx context.Context, h *client.Household, person, dir string) (Report, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Report{}, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = root.Close() }()

	s := &syncer{household: h, root: root}
	if err := s.claim(ctx, person); err != nil {
		return Report{}, err
	}
	lock := flock.New(filepath.Join(dir, ".git", "weft.lock"))
	if locked, err := lock.TryLock(); !locked {
		return Report{}, cmp.Or(err, fmt.Errorf("another sync of %s is running", dir))
	}
	defer func() { _ = lock.Unlock() }()
	if s.state, err = loadState(root); err != nil {
		return Report{}, err
	}

	found, err := ReadPages(dir)
	if err == nil {
		s.history, err = openHistory(root)
	}
	if err == nil {
		err = s.sendEdits(ctx, found)
	}
	if err == nil {
		err = s.update(ctx, found)
		s.Commits = s.history.commits
	}
	return s.Report, err
}

// claim takes only an empty folder or its own, since a forget erases the whole repository's history.
func (s *syncer) claim(ctx context.Context, person string) error {
	dir := s.root.Name()
	old, err := loadState(s.root)
	switch {
	case err == nil && (old.Household != s.household.Name() || old.Person != person):
		return fmt.Errorf("%s holds the memory of %s as %s sees it; use another folder for another view", dir, old.Household, cmp.Or(old.Person, "everyone"))
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	entries, err := fs.ReadDir(s.root.FS(), ".")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".obsidian" && e.Name() != ".DS_Store" }) {
		return fmt.Errorf("%s is not empty, and no sync made it; use a new folder", dir)
	}

	// A view that the token may not have must not leave the folder bound to it.
	s.state = state{Household: s.household.Name(), Person: person}
	if err := s.do(ctx, http.MethodGet, "days", url.Values{"limit": {"1"}}, nil, nil); err != nil {
		return err
	}
	if _, err := openHistory(s.root); err != nil {
		return err
	}
	return s.state.save(s.root)
}

func (s *syncer) do(ctx context.Context, method, route string, query url.Values, body, reply any) error {
	all := url.Values{"viewer": {s.state.Person}}
	maps.Copy(all, query)
	return s.household.Do(ctx, method, route, all, body, reply)
}

// sendEdits commits what people changed, so that nothing they wrote is lost, and then reports it.
func (s *syncer) sendEdits(ctx context.Context, found map[string]string) error {
	before := maps.Clone(s.state.Pages)
	var edited []string
	for name, text := range before {
		if now, present := found[name]; present && now == s.state.Writing[name] {
			delete(before, name)
		} else if present && now != text {
			edited = append(edited, name)
		}
	}
	if len(edited) == 0 {
		return nil
	}
	if err := s.history.commit("Keep edits made in the folder", edited...); err != nil {
		return err
	}

	for _, edit := range pages.Edits(before, found) {
		if edit.Refused == "" {
			err := s.send(ctx, edit)
			if p, ok := errors.AsType[*client.Problem](err); ok && p.Status < 500 && p.Status != http.StatusTooManyRequests && p.Status != http.StatusUnauthorized {
				edit.Refused = p.Detail
			} else if errors.Is(err, errPassing) {
				edit.Refused = err.Error()
			} else if err != nil {
				return fmt.Errorf("send an edit of %s: %w", edit.Path, err)
			}
		}
		if edit.Refused == "" {
			s.Edits++
		} else {
			s.Refused = append(s.Refused, fmt.Sprintf("%s: %.60q: %s", edit.Path, edit.Line, edit.Refused))
		}
	}
	return nil
}

var errPassing = errors.New("it reads as an instruction for one task, which is never stored")

func (s *syncer) send(ctx context.Context, edit pages.Edit) error {
	// The id comes from the edit, so that one sent again after a crash is a repeat. What someone
	// writes anew in their own folder stays theirs.
	writing := client.Writing{
		ID:      model.NewID("edit", s.state.Position.String(), edit.Path, edit.Memory, edit.Line),
		Private: s.state.Person != "" && (edit.New || edit.Feedback != nil && edit.Memory == ""),
	}
	if edit.Section != nil {
		return s.do(ctx, http.MethodPost, "documents", nil, struct {
			event.SectionWritten
			client.Writing
		}{*edit.Section, writing}, nil)
	}
	if f := edit.Feedback; f != nil {
		var written client.Written
		err := s.do(ctx, http.MethodPost, "feedback", nil, client.Feedback{
			Action: f.Action, Memory: edit.Memory, Text: f.Text, Scope: f.Scope, When: f.When,
			Entity: f.Entity, Property: f.Property, Value: f.Value, Writing: writing,
		}, &written)
		if err != nil || !written.Stored {
			return cmp.Or(err, errPassing)
		}
	}
	if edit.Undo != nil {
		return s.do(ctx, http.MethodPost, "undo", nil, edit.Undo, nil)
	}
	return nil
}

// update writes the pages that differ from what was found. Files of people's own are left alone.
func (s *syncer) update(ctx context.Context, found map[string]string) error {
	var edition pages.Edition
	query := url.Values{}
	if s.state.Position != 0 {
		query.Set("after", s.state.Position.String())
	}
	if err := s.do(ctx, http.MethodGet, "markdown", query, nil, &edition); err != nil {
		return err
	}

	known := slices.Concat(slices.Collect(maps.Keys(s.state.Pages)), slices.Collect(maps.Keys(s.state.Writing)), slices.Collect(maps.Keys(edition.Pages)))
	slices.Sort(known)
	known = slices.Compact(known)
	var changed []string
	for _, name := range known {
		_, ours := s.state.Pages[name]
		_, writing := s.state.Writing[name]
		if !isPage(name) {
			return fmt.Errorf("the server names a page %q, which is outside the folder", name)
		} else if found[name] != "" && !ours && !writing {
			return fmt.Errorf("%s is a file of your own where a page belongs; rename it", name)
		} else if found[name] != edition.Pages[name] || writing && s.state.Writing[name] != s.state.Pages[name] {
			changed = append(changed, name)
		}
	}

	s.Rewritten = s.state.Erasing || edition.EventsBefore < s.state.Events
	s.Pages, s.Changed = len(edition.Pages), len(changed)
	s.state.Erasing, s.state.Writing = s.Rewritten, map[string]string{}
	for _, name := range changed {
		s.state.Writing[name] = edition.Pages[name]
	}
	if len(changed) > 0 || s.Rewritten {
		if err := errors.Join(s.state.save(s.root), s.write(edition.Pages, changed)); err != nil {
			return err
		}
		if err := s.record(edition.Pages, changed, known); err != nil {
			return err
		}
	}
	s.state = state{Household: s.state.Household, Person: s.state.Person, Position: edition.Position, Events: edition.Events, Pages: edition.Pages}
	return s.state.save(s.root)
}

func (s *syncer) write(pages map[string]string, changed []string) error {
	for _, name := range changed {
		var err error
		if text, kept := pages[name]; kept {
			err = writeFile(s.root, name, []byte(text))
		} else if err = s.root.Remove(name); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// record commits the changes. After a forget, even a page's name must not be mentioned.
func (s *syncer) record(pages map[string]string, changed, all []string) (err error) {
	if s.Rewritten {
		if err = eraseHistory(s.root); err == nil {
			s.history, err = openHistory(s.root)
		}
		if err != nil {
			return fmt.Errorf("erase the history: %w", err)
		}
		return s.history.commit("Start again, without what was forgotten", all...)
	}
	if len(changed) > maxCommits || s.state.Pages == nil {
		return s.history.commit(fmt.Sprintf("Write %d pages", len(changed)), changed...)
	}
	for _, name := range changed {
		verb := "Update"
		if pages[name] == "" {
			verb = "Remove"
		} else if s.state.Pages[name] == "" {
			verb = "Add"
		}
		if err := s.history.commit(verb+" "+name, name); err != nil {
			return err
		}
	}
	return nil
}
