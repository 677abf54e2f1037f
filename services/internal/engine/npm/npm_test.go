package npm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weftlog/weft/services/internal/engine/npm"
)

const content = "pretend machine code"

// registry serves one small package to the real npm client.
type registry struct {
	*httptest.Server
	file      npm.File
	cache     string
	downloads atomic.Int32
}

func newRegistry(t *testing.T) *registry {
	t.Helper()
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	tarWriter := tar.NewWriter(zipped)
	for name, text := range map[string]string{"package.json": `{"name":"@maker/lib","version":"1.2.3"}`, "bin/lib.so": content} {
		err := tarWriter.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))})
		if _, err2 := tarWriter.Write([]byte(text)); err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
	}
	if err := errors.Join(tarWriter.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}

	sum := sha512.Sum512(tarball.Bytes())
	r := &registry{cache: t.TempDir(), file: npm.File{
		Package: "@maker/lib", Version: "1.2.3", Path: "bin/lib.so",
		Integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
	}}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if strings.HasSuffix(req.URL.Path, ".tgz") {
			r.downloads.Add(1)
			_, _ = w.Write(tarball.Bytes())
			return
		}
		_, _ = fmt.Fprintf(w, `{"name":"@maker/lib","versions":{"1.2.3":{"name":"@maker/lib","version":"1.2.3",
			"dist":{"tarball":"http://%s/lib.tgz"}}}}`, req.Host)
	}))
	t.Cleanup(r.Close)
	t.Setenv(npm.CacheEnv, r.cache)
	t.Setenv("npm_config_registry", r.URL)
	t.Setenv("npm_config_noproxy", "127.0.0.1")
	return r
}

func TestConcurrentFetchesDownloadOnceAndThenWorkOffline(t *testing.T) {
	r := newRegistry(t)
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			path, err := npm.Fetch(t.Context(), r.file, nil)
			if got, _ := os.ReadFile(path); err != nil || string(got) != content {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	callers.Wait()
	if n := r.downloads.Load(); n != 1 {
		t.Errorf("%d downloads", n)
	}

	r.Close()
	var progress bytes.Buffer
	if _, err := npm.Fetch(t.Context(), r.file, &progress); err != nil || progress.Len() > 0 {
		t.Errorf("cached fetch: %v, with progress %q", err, &progress)
	}
}

func TestFailuresNameTheirCauseAndCacheNothing(t *testing.T) {
	for want, spoil := range map[string]func(*testing.T, *registry){
		npm.ErrChecksum.Error(): func(_ *testing.T, r *registry) { r.file.Integrity = "sha512-other" },
		npm.ErrOffline.Error():  func(_ *testing.T, r *registry) { r.Close() },
		npm.ErrNoClient.Error(): func(t *testing.T, _ *registry) { t.Setenv("PATH", t.TempDir()) },
		"has no file bin/other": func(_ *testing.T, r *registry) { r.file.Path = "bin/other" },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRegistry(t)
			spoil(t, r)
			if _, err := npm.Fetch(t.Context(), r.file, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if left, _ := filepath.Glob(filepath.Join(r.cache, "npm", "*", "*", "*")); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}
