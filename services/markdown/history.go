package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// history is the folder's Git repository.
type history struct {
	root       *os.Root
	repository *git.Repository
	tree       *git.Worktree
	commits    int
}

// openHistory begins a repository if there is none, or if it has been erased.
func openHistory(root *os.Root) (*history, error) {
	repository, err := git.PlainOpen(root.Name())
	if errors.Is(err, git.ErrRepositoryNotExists) {
		repository, err = git.PlainInitWithOptions(root.Name(), &git.PlainInitOptions{InitOptions: git.InitOptions{DefaultBranch: plumbing.Main}})
	}
	if err != nil {
		return nil, fmt.Errorf("open the repository: %w", err)
	}
	tree, err := repository.Worktree()
	return &history{root: root, repository: repository, tree: tree}, err
}

// commit records the present state of some files, if that is a change.
func (h *history) commit(message string, names ...string) error {
	if err := h.stage(names); err != nil {
		return fmt.Errorf("stage the pages: %w", err)
	}
	_, err := h.tree.Commit(message, &git.CommitOptions{Author: &object.Signature{Name: "Weft", Email: "weft@localhost", When: time.Now()}})
	if errors.Is(err, git.ErrEmptyCommit) {
		return nil
	} else if err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	h.commits++
	return nil
}

// stage writes the index once. Worktree.Add does so for each file, which takes minutes for a year's pages.
func (h *history) stage(names []string) error {
	staged, err := h.repository.Storer.Index()
	if err != nil {
		return err
	}
	sorted := slices.Sorted(slices.Values(names))
	staged.Cache, staged.Entries = nil, slices.DeleteFunc(staged.Entries, func(e *index.Entry) bool {
		_, named := slices.BinarySearch(sorted, e.Name)
		return named
	})

	for _, name := range slices.Compact(sorted) {
		content, err := h.root.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		blob := &plumbing.MemoryObject{}
		blob.SetType(plumbing.BlobObject)
		_, _ = blob.Write(content) // It is only memory.
		entry := staged.Add(name)
		entry.Mode, entry.Size = filemode.Regular, uint32(len(content))
		if entry.Hash, err = h.repository.Storer.SetEncodedObject(blob); err != nil {
			return err
		}
	}
	return h.repository.Storer.SetIndex(staged)
}

// keptInGit is what an erasure leaves of .git: settings, which hold no content.
var keptInGit = []string{"HEAD", "config", "description", "hooks", "info", "weft.json", "weft.lock"}

// eraseHistory removes every commit, branch, stash and object. A summary anywhere in the history
// may have drawn on a forgotten event, and nothing remains by which to tell which.
func eraseHistory(root *os.Root) error {
	entries, err := fs.ReadDir(root.FS(), git.GitDirName)
	for _, entry := range entries {
		if !slices.Contains(keptInGit, entry.Name()) {
			err = errors.Join(err, root.RemoveAll(git.GitDirName+"/"+entry.Name()))
		}
	}
	// HEAD may have named a commit, rather than a branch.
	head, _ := root.ReadFile(".git/HEAD")
	if !bytes.HasPrefix(head, []byte("ref:")) {
		err = errors.Join(err, root.WriteFile(".git/HEAD", []byte("ref: "+plumbing.Main+"\n"), 0o600))
	}
	return errors.Join(err, root.MkdirAll(".git/objects", 0o700), root.MkdirAll(".git/refs/heads", 0o700))
}
