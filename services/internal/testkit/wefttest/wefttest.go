// Package wefttest runs the real binary, on the real embedded engines, for tests.
package wefttest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/simulator"
)

const (
	// startWithin allows for the engines' first download.
	startWithin = 10 * time.Minute
	// finishWithin bounds a command or a request. It allows for deriving a large household.
	finishWithin = 5 * time.Minute
)

var building sync.Once

// Binary returns $WEFT_TEST_BINARY, or else builds bin/weft as make build does.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("WEFT_TEST_BINARY"); path != "" {
		return path
	}
	path := peer.Root(t, "bin", "weft")
	building.Do(func() {
		// Packages are tested side by side, and the second finds the binary up to date.
		// The lock is not on go.mod, which the go command itself locks to read.
		lock := flock.New(peer.Root(t, "Makefile"))
		if err := lock.Lock(); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = lock.Unlock() }()
		build := exec.Command("make", "build")
		build.Dir = peer.Root(t)
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("make build: %v\n%s", err, output)
		}
	})
	return path
}

// Server is a weft up that runs until the test ends.
type Server struct {
	*client.Client
	// Dir is its data folder. The rest is its connection.json, which changes with a restart.
	Dir                   string
	URL, NATS, SQL, Token string

	t       testing.TB
	command []string
	args    []string
	process *exec.Cmd
	exited  chan struct{}
	logPath string
}

// Start runs weft up in a new folder, with any further arguments.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return StartIn(t, filepath.Join(t.TempDir(), "data"), args...)
}

// StartIn is Start in a folder that may already hold data.
func StartIn(t testing.TB, dir string, args ...string) *Server {
	t.Helper()
	return launch(t, []string{"up"}, dir, args)
}

// Serve runs some services of a cluster in a new folder. The arguments must name its configuration.
func Serve(t testing.TB, services []string, args ...string) *Server {
	t.Helper()
	return launch(t, append([]string{"serve"}, services...), filepath.Join(t.TempDir(), "data"), args)
}

func launch(t testing.TB, command []string, dir string, args []string) *Server {
	t.Helper()
	s := &Server{t: t, Dir: dir, command: command, args: args, logPath: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		s.Kill()
		if log := s.Log(); t.Failed() || strings.Contains(log, "DATA RACE") || strings.Contains(log, "a fault stopped") {
			t.Errorf("the server's log:\n%s", log)
		}
	})
	s.Restart()
	return s
}

// For is the same server for a subtest, which its failures then end. The subtest must not stop it.
func (s *Server) For(t testing.TB) *Server {
	shared := *s
	shared.t = t
	return &shared
}

// Restart starts the server again, after Stop or Kill.
func (s *Server) Restart() {
	s.t.Helper()
	s.start(Binary(s.t))
}

func (s *Server) start(binary string, env ...string) {
	s.t.Helper()
	ready := filepath.Join(s.Dir, "connection.json")
	if err := os.Remove(ready); err != nil && !errors.Is(err, os.ErrNotExist) {
		s.t.Fatal(err)
	}
	log, err := os.OpenFile(s.logPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	process := exec.Command(binary, slices.Concat(s.command, []string{"--data", s.Dir, "--random-ports"}, s.args)...)
	process.Env = append(os.Environ(), env...)
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.process, s.exited = process, exited
	go func() { _ = process.Wait(); close(exited) }()

	for deadline := time.After(startWithin); ; {
		if raw, err := os.ReadFile(ready); err == nil {
			c := gjson.ParseBytes(raw)
			s.URL = c.Get("http").Str
			s.NATS = c.Get("nats").Str
			s.SQL = c.Get("sql").Str
			s.Token = c.Get("token").Str
			s.Client = client.New(s.URL, s.Token)
			return
		}
		select {
		case <-exited:
			s.t.Fatal("weft up ended before it was ready")
		case <-deadline:
			s.t.Fatal("weft up did not become ready")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop asks the server to stop, and expects it to succeed.
func (s *Server) Stop() {
	s.t.Helper()
	s.signal(syscall.SIGTERM)
	if !s.process.ProcessState.Success() {
		s.t.Fatalf("weft up stopped with %v", s.process.ProcessState)
	}
}

// Kill ends the server with SIGKILL.
func (s *Server) Kill() { s.signal(syscall.SIGKILL) }

func (s *Server) signal(signal syscall.Signal) {
	s.t.Helper()
	if s.process == nil {
		return
	}
	_ = s.process.Process.Signal(signal) // It may have ended already.
	select {
	case <-s.exited:
	case <-time.After(finishWithin):
		s.t.Fatalf("weft up did not end on signal %q", signal)
	}
}

// Log is all that the server has printed.
func (s *Server) Log() string {
	raw, _ := os.ReadFile(s.logPath) // Nothing, before the first start.
	return string(raw)
}

// Command prepares a weft command for this server.
func (s *Server) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, Binary(s.t), args...)
	cmd.Env = append(os.Environ(), "WEFT_DATA="+s.Dir, "WEFT_URL=", "WEFT_TOKEN=")
	return cmd
}

func (s *Server) deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(s.t.Context(), finishWithin)
}

// Try runs a command and returns its standard output. Its error includes its standard error.
func (s *Server) Try(args ...string) (string, error) {
	var stderr bytes.Buffer
	ctx, cancel := s.deadline()
	defer cancel()
	cmd := s.Command(ctx, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("weft %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return string(output), err
}

// Run is Try for a command that must succeed.
func (s *Server) Run(args ...string) string {
	s.t.Helper()
	output, err := s.Try(args...)
	if err != nil {
		s.t.Fatal(err)
	}
	return output
}

// Query runs SQL, and returns its rows separated by tabs and newlines.
func (s *Server) Query(sql string) string {
	s.t.Helper()
	return strings.TrimSuffix(s.Run("sql", "--format", "TSVRaw", sql), "\n")
}

// Publish sends events that must all be accepted, and returns their position.
func (s *Server) Publish(household string, events ...event.Event) event.Position {
	s.t.Helper()
	ctx, cancel := s.deadline()
	defer cancel()
	result, err := s.Household(household).Publish(ctx, events...)
	testkit.Check(s.t, errors.Join(err, result.Err()))
	return result.Position
}

// Digest is the household's digest, once all that was accepted has been derived.
func (s *Server) Digest(household string) string {
	s.t.Helper()
	var reply client.Digest
	h := s.Household(household)
	ctx, cancel := s.deadline()
	defer cancel()
	testkit.Check(s.t, h.Do(ctx, "POST", "sync", nil, nil, nil))
	testkit.Check(s.t, h.Do(ctx, "GET", "digest", nil, nil, &reply))
	return reply.Digest
}

// Paths fills in a reading route's path, once for each scene that a viewer has or had if it names one.
// So a test that walks every route reads something from each.
func (s *Server) Paths(pattern, household, viewer string, past event.Position) []string {
	s.t.Helper()
	pattern = strings.Replace(pattern, "{household}", household, 1)
	if !strings.Contains(pattern, "{") {
		return []string{pattern}
	}
	var paths []string
	for _, asOf := range []url.Values{{}, {"as_of": {past.String()}}} {
		var scenes struct{ Items []event.Scene }
		asOf.Set("viewer", viewer)
		testkit.Check(s.t, s.Household(household).Do(s.t.Context(), http.MethodGet, "scenes", asOf, nil, &scenes))
		for _, scene := range scenes.Items {
			paths = append(paths, strings.Replace(pattern, "scenes/{id}", "scenes/"+scene.ID, 1))
		}
	}
	if len(paths) == 0 || strings.Contains(paths[0], "{") {
		s.t.Fatalf("%s has a parameter for which wefttest.Paths has no value", pattern)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Simulate returns a simulated household's events, in the order of upload.
func Simulate(cfg simulator.Config) []event.Event {
	var events []event.Event
	for upload := range simulator.Uploads(cfg) {
		events = append(events, upload.Event)
	}
	return events
}
