package npm

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const progressInterval = 3 * time.Second

var networkFailure = regexp.MustCompile(`\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|ENETUNREACH|EHOSTUNREACH|ENOTCACHED|ERR_SOCKET_TIMEOUT)\b`)

// pack has npm download the package into work, and returns the tarball's path.
func pack(ctx context.Context, f File, work string, progress io.Writer) (string, error) {
	client, err := exec.LookPath("npm")
	if err != nil {
		return "", fmt.Errorf("%w; it comes with Node.js, and is needed only this once", ErrNoClient)
	}

	// A cache of its own keeps a second copy out of the user's, and shows how much has arrived.
	// npm's default retries would take over a minute to admit that the machine is offline.
	cache := filepath.Join(work, "cache")
	cmd := exec.CommandContext(ctx, client, "pack", f.spec(), "--ignore-scripts", "--cache", cache,
		"--loglevel=error", "--no-update-notifier", "--fetch-retries=1", "--fetch-retry-mintimeout=500")
	cmd.Dir = work
	cmd.WaitDelay = time.Second
	var complaints bytes.Buffer
	cmd.Stderr = &complaints

	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for waiting := true; waiting; {
		select {
		case <-ticker.C:
			say(progress, "  %d MB received", folderBytes(cache)/1e6)
		case err = <-done:
			waiting = false
		}
	}

	switch code := networkFailure.FindString(complaints.String()); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && code != "":
		return "", fmt.Errorf("%w (%s); go online for this one download, or check npm's registry and proxy settings", ErrOffline, code)
	case err != nil:
		return "", fmt.Errorf("npm pack: %w: %s", err, strings.TrimSpace(complaints.String()))
	}

	name := strings.ReplaceAll(strings.TrimPrefix(f.Package, "@"), "/", "-")
	return filepath.Join(work, name+"-"+f.Version+".tgz"), nil
}

// folderBytes is approximate, because npm moves files about meanwhile.
func folderBytes(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}
