// Package testkit has the small helpers that any test may need. The packages below it start
// engines and make test data.
//
// A test never waits without a deadline. It polls with Eventually or Until, and reads a channel
// with Receive.
package testkit

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const (
	// Patience is how long a test waits for anything. It is long because only a failing test
	// waits it out, and a passing one may be sharing a small machine.
	Patience = 2 * time.Minute

	pollEvery = 20 * time.Millisecond
)

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must unwraps a result that a test relies on, where there is no test at hand to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Eventually repeats attempt until it succeeds. After Patience, the test fails with the last error.
func Eventually(t testing.TB, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", Patience, err)
		}
		time.Sleep(pollEvery)
	}
}

// Until is Eventually for a condition. What completes the phrase "waiting until".
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	notYet := errors.New("still waiting until " + what)
	Eventually(t, func() error {
		if holds() {
			return nil
		}
		return notYet
	})
}

// Receive is <-from, except that the test fails if nothing arrives within Patience.
func Receive[T any](t testing.TB, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(Patience):
		t.Fatalf("received nothing in %v", Patience)
	}
	return value
}

// FreeAddress returns a loopback host:port that is free, for a server that cannot be given port 0.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, listener.Close())
	return listener.Addr().String()
}

// FilesWhere lists the files under dir whose contents match. A running store may remove files meanwhile.
func FilesWhere(t testing.TB, dir string, match func(data []byte) bool) (found []string) {
	t.Helper()
	Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			if match(data) {
				found = append(found, path)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
	return found
}
