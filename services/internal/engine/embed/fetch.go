package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/weftlog/weft/services/internal/engine/npm"
)

const (
	tokenizerFile = "tokenizer.json"
	// A download that sends nothing for this long has failed.
	stallTimeout = time.Minute
)

// release is one revision of a model on Hugging Face, with the SHA-256 of each file used.
type release struct {
	repository, revision string
	files                map[string]string
}

var catalogue = map[string]release{
	English: {"Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", map[string]string{
		tokenizerFile:               "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
		"onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
	}},
	Multilingual: {"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", map[string]string{
		tokenizerFile: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
		"config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
		weightsFile:   "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
	}},
}

var crossEncoderRelease = release{"cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", map[string]string{
	tokenizerFile: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
	"config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
	weightsFile:   "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
}}

func (r release) name() string { return path.Base(r.repository) + "@" + r.revision[:8] }

// Reopening returns the choice that opens the built-in model with this Name, if there is one.
func (c Config) Reopening(name string) (Config, bool) {
	for choice, r := range catalogue {
		if r.name() == name {
			return Config{Model: choice, Runtime: c.Runtime}, true
		}
	}
	return Config{}, false
}

// runtimeFiles are the libraries in ONNX Runtime's npm package.
var runtimeFiles = map[string]string{
	"linux/amd64":  "linux/x64/libonnxruntime.so.1",
	"linux/arm64":  "linux/arm64/libonnxruntime.so.1",
	"darwin/arm64": "darwin/arm64/libonnxruntime.1.dylib",
}

func fetchRuntime(ctx context.Context, progress io.Writer) (string, error) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	file, ok := runtimeFiles[platform]
	if !ok {
		return "", fmt.Errorf("ONNX Runtime's package has no library for %s: name an installed one, or use an endpoint", platform)
	}
	return npm.Fetch(ctx, npm.File{
		Package: "onnxruntime-node", Version: "1.31.1", Path: "bin/napi-v6/" + file,
		Integrity: "sha512-ijnSghbDHVWaQ2nDPmVccPlCHI8kH1Mx1aJ4a/qzRP16bBcVs4E3EqZQKZCkhWnbqN1tuQWxagimFtDpbPYYQw==",
	}, progress)
}

// locate returns a model's name and folder. A user's folder is named by its content, so that
// replacing the files re-indexes.
func locate(ctx context.Context, model string, progress io.Writer) (name, dir string, err error) {
	if r, ok := catalogue[model]; ok {
		dir, err = r.fetch(ctx, progress)
		return r.name(), dir, err
	}
	network, err := findNetwork(model)
	if err != nil {
		return "", "", err
	}
	f, err := os.Open(network)
	if err != nil {
		return "", "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return "folder@" + hex.EncodeToString(sum.Sum(nil)[:6]), model, errors.Join(err, f.Close())
}

// fetch returns the release's folder in the cache. A file appears there only whole and checked.
func (r release) fetch(ctx context.Context, progress io.Writer) (string, error) {
	cache, err := npm.CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "models", strings.ReplaceAll(r.repository, "/", "+")+"@"+r.revision)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	defer func() { _ = lock.Close() }()
	if _, err := lock.TryLockContext(ctx, time.Second/5); err != nil {
		return "", fmt.Errorf("lock the cache: %w", err)
	}

	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	for file, checksum := range r.files {
		target := filepath.Join(dir, path.Base(file))
		if _, err := os.Stat(target); err == nil {
			continue
		}
		_, _ = fmt.Fprintf(progress, "Fetching %s of %s, once, into %s\n", file, r.repository, dir)
		if err := download(ctx, hub+"/"+r.repository+"/resolve/"+r.revision+"/"+file, target, checksum); err != nil {
			return "", fmt.Errorf("fetch %s of %s: %w", file, r.repository, err)
		}
	}
	return dir, nil
}

func download(ctx context.Context, url, target, checksum string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := watchdog{time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("no data for %s", stallTimeout)) })}
	defer stall.Stop()

	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return errors.New(resp.Status)
	}

	partial := target + ".partial"
	f, err := os.Create(partial)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial) }()
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(f, sum, stall), resp.Body)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != checksum {
		return fmt.Errorf("%w: SHA-256 is %s, want %s", npm.ErrChecksum, got, checksum)
	}
	return os.Rename(partial, target)
}

// watchdog is a timer that every write resets.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(stallTimeout)
	return len(p), nil
}
