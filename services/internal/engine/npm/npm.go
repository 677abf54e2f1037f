// Package npm fetches native libraries that their makers publish as npm packages.
//
// The machine's own npm client does the download, so the user's registry, proxy and
// credentials apply. No script of the package is run.
package npm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// CacheEnv names the variable that moves the cache out of the user's cache folder.
const CacheEnv = "WEFT_CACHE"

// lockRetry is how often a process looks whether another has finished the same download.
const lockRetry = 200 * time.Millisecond

// Failures that a caller may want to explain further.
var (
	ErrNoClient = errors.New("npm is not installed or not on PATH")
	ErrOffline  = errors.New("the npm registry cannot be reached")
	ErrChecksum = errors.New("checksum mismatch")
)

// File is one file of one version of a package.
type File struct {
	Package string // such as "onnxruntime-node"
	Version string // an exact version, never a range
	Path    string // within the package, with slashes

	// Integrity pins the whole package, in the form that `npm view NAME@VERSION dist.integrity`
	// prints: "sha512-" and base64. One value therefore covers the files of every platform.
	Integrity string
}

func (f File) spec() string { return f.Package + "@" + f.Version }

// CacheDir is the folder that holds everything Weft downloads.
func CacheDir() (string, error) {
	if dir := os.Getenv(CacheEnv); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache folder (set %s): %w", CacheEnv, err)
	}
	return filepath.Join(dir, "weft"), nil
}

// Fetch returns the file's path in the cache, and downloads it if it is not there yet.
// A file appears in the cache only whole and checked, and concurrent processes download it once.
// Progress, which may be nil, gets whole lines, and none when the file is cached.
func Fetch(ctx context.Context, f File, progress io.Writer) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	root := filepath.Join(cache, "npm", strings.ReplaceAll(f.spec(), "/", "+"))
	target := filepath.Join(root, filepath.FromSlash(f.Path))
	if exists(target) {
		return target, nil
	}

	if progress == nil {
		progress = io.Discard
	}
	if err := fetchOnce(ctx, f, root, target, progress); err != nil {
		return "", fmt.Errorf("fetch %s from %s: %w", path.Base(f.Path), f.spec(), err)
	}
	return target, nil
}

func fetchOnce(ctx context.Context, f File, root, target string, progress io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}

	lock := flock.New(root + ".lock")
	defer func() { _ = lock.Close() }()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		say(progress, "Waiting for another process that is fetching %s", f.spec())
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return fmt.Errorf("lock the cache: %w", err)
	}
	if exists(target) {
		return nil
	}

	// The fixed name lets the lock's next holder clear away what a killed download left.
	work := root + ".partial"
	if err := errors.Join(os.RemoveAll(work), os.Mkdir(work, 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()

	say(progress, "Fetching %s with npm, once, into %s", f.spec(), root)
	tarball, err := pack(ctx, f, work, progress)
	if err != nil {
		return err
	}
	if err := verify(tarball, f.Integrity); err != nil {
		return err
	}

	say(progress, "Checksum verified; unpacking %s", path.Base(f.Path))
	unpacked := filepath.Join(work, "unpacked")
	if err := extract(tarball, f.Path, unpacked); err != nil {
		return err
	}
	return os.Rename(unpacked, target)
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func say(progress io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(progress, format+"\n", args...)
}
