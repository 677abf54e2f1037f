package chdb

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	maxIdleSessions = 16
	killInterval    = 50 * time.Millisecond // A kill misses a query that has not started yet, so it is repeated.
)

//go:embed config.xml
var configXML string

// baseSettings hold in every session.
var baseSettings = []string{
	"--session_timezone=UTC",
	"--implicit_select=0",
	"--allow_introspection_functions=0",
	"--log_queries=0",
	"--compile_expressions=0", // Compiling costs more time and memory than it saves at this scale.
	"--compile_aggregate_expressions=0",
	"--compile_sort_description=0",
}

// running guards the rule that chDB serves one folder per process.
var running atomic.Bool

// engine is chDB, open on one folder.
type engine struct {
	lib    *library
	args   []string
	lock   *flock.Flock
	keeper *session // The engine stops with its last session, so this one stays open. It also kills queries.
	tags   atomic.Uint64

	mu   sync.Mutex
	idle []*session // oldest first
}

// openEngine takes Config.Dir and Config.Roles.
func openEngine(lib *library, dir, roles string) (_ *engine, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if !running.CompareAndSwap(false, true) {
		return nil, errors.New("this process already runs an embedded ClickHouse, and can run only one")
	}

	config := filepath.Join(dir, "config.xml")
	e := &engine{
		lib:  lib,
		args: append([]string{"clickhouse", "--path=" + dir, "--config-file=" + config}, baseSettings...),
		lock: flock.New(filepath.Join(dir, "lock")),
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, e.close())
		}
	}()

	if locked, err := e.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another process is using %s", dir)
	}
	if err := writeConfig(config, roles); err != nil {
		return nil, err
	}
	if e.keeper, err = e.connect(nil, "CREATE DATABASE IF NOT EXISTS "+Database); err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	return e, nil
}

// writeConfig needs an absolute path, since the engine looks for a relative users_config in the working directory.
func writeConfig(path, roles string) error {
	usersPath := path
	if roles != "" {
		usersPath = filepath.Join(filepath.Dir(path), "users.xml")
		users, err := stockUsers(roles)
		if err != nil {
			return err
		}
		if err := os.WriteFile(usersPath, []byte(users), 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(path, []byte(strings.Replace(configXML, "THIS_FILE", html.EscapeString(usersPath), 1)), 0o600)
}

// close needs every session but the idle ones to be closed already.
func (e *engine) close() error {
	for _, s := range e.idle {
		s.close()
	}
	if e.keeper != nil {
		e.keeper.close()
	}
	defer running.Store(false)
	return e.lock.Close()
}

// connect opens a session with the given --name=value settings, and runs setup in it.
func (e *engine) connect(settings []string, setup string) (*session, error) {
	tag := fmt.Sprint("session-", e.tags.Add(1))
	args := slices.Concat(e.args, settings, []string{"--log_comment=" + tag})

	var pinner runtime.Pinner
	defer pinner.Unpin()
	argv, _ := cStrings(&pinner, args)
	handle := e.lib.connect(int32(len(args)), argv)
	if handle == nil {
		return nil, errors.New("the engine refused to connect, and wrote the cause to standard error")
	}

	s := &session{lib: e.lib, handle: handle, tag: tag, setup: setup}
	if _, err := s.query(setup, "Null", nil); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// borrow returns a session for a service, reusing an idle one that had the same setup. One setup always goes with the same settings.
func (e *engine) borrow(settings []string, setup string) (*session, error) {
	e.mu.Lock()
	for i, s := range slices.Backward(e.idle) {
		if s.setup == setup {
			e.idle = slices.Delete(e.idle, i, i+1)
			e.mu.Unlock()
			return s, nil
		}
	}
	e.mu.Unlock()
	return e.connect(settings, setup)
}

func (e *engine) giveBack(s *session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.idle) == maxIdleSessions {
		e.idle[0].close()
		e.idle = slices.Delete(e.idle, 0, 1)
	}
	e.idle = append(e.idle, s)
}

// query runs sql in s. If ctx ends first, a SELECT is killed; a write runs to its end, as on a server.
func (e *engine) query(ctx context.Context, s *session, sql, format string, parameters map[string]string) ([]byte, error) {
	defer e.killOnCancel(ctx, s)()
	return s.query(sql, format, parameters)
}

// stream is query for a SELECT whose result is sent in parts.
func (e *engine) stream(ctx context.Context, s *session, sql, format string, send func([]byte) error) error {
	defer e.killOnCancel(ctx, s)()
	if err := s.stream(sql, format, send); err != nil {
		return err
	}
	return ctx.Err() // A query that was killed may seem to have ended.
}

// killOnCancel kills the session's SELECT if ctx ends before done is called.
func (e *engine) killOnCancel(ctx context.Context, s *session) (done func()) {
	finished, killerGone := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(killerGone)
		kill := "KILL QUERY WHERE query_kind = 'Select' AND Settings['log_comment'] = '" + s.tag + "' ASYNC"
		for {
			_, _ = e.keeper.query(kill, "Null", nil) // The library serialises calls on one session.
			select {
			case <-finished:
				return
			case <-time.After(killInterval):
			}
		}
	})

	return func() {
		close(finished)
		if !stop() {
			<-killerGone // Otherwise it could hit the session's next query.
		}
	}
}
