// Package peer finds the optional programs and data that some tests run against.
// When a program is missing the test is skipped, or fails if CI=true, so that CI never skips silently.
package peer

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Missing ends a test that cannot run without the thing described.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	what := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Root returns the path of a file or folder of the repository.
func Root(t testing.TB, elem ...string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(dir, "services", "internal", "testkit")) {
		if dir == filepath.Dir(dir) {
			t.Fatal("the test is not running inside the repository")
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, filepath.Join(elem...))
}

// Shared returns a path in the folder of real data and samples that sits beside the repository.
// That folder cannot be published, so without it the test is skipped even in CI. If the folder is
// there, the path must be too.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	dir := Root(t, "..", "shared")
	if !exists(dir) {
		t.Skipf("this test needs the real data and samples in %s, which are not part of the repository", dir)
	}
	path := filepath.Join(dir, filepath.Join(elem...))
	if !exists(path) {
		Missing(t, "%s", path)
	}
	return path
}

// Program returns the path of the first of the named programs that is on PATH,
// in .tools/bin, or in /usr/sbin, where Debian puts servers.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		for _, candidate := range []string{name, Root(t, ".tools", "bin", name), "/usr/sbin/" + name} {
			if path, err := exec.LookPath(candidate); err == nil {
				return path
			}
		}
	}
	Missing(t, "one of the programs %q", names)
	return ""
}

// Python returns the interpreter of .tools/venv, provided that it has the named top-level modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	const hint = "python3 -m venv .tools/venv && .tools/venv/bin/pip install -r .ci/requirements.txt"
	const probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
	python := Root(t, ".tools", "venv", "bin", "python")
	if err := exec.Command(python, append([]string{"-c", probe}, modules...)...).Run(); err != nil {
		Missing(t, "Python with %q (run: %s)", modules, hint)
	}
	return python
}

// NPM returns the path of npm, provided that the TypeScript SDK's dependencies are installed.
func NPM(t testing.TB) string {
	t.Helper()
	if !exists(Root(t, "pkg", "typescript", "node_modules")) {
		Missing(t, "Node and the TypeScript SDK's dependencies (run: npm ci --prefix pkg/typescript)")
	}
	return Program(t, "npm")
}

// ClassPath returns the class path of some Java libraries that .ci/jars has fetched.
func ClassPath(t testing.TB, jars ...string) string {
	t.Helper()
	var paths []string
	for _, jar := range jars {
		path := Root(t, ".tools", "jars", jar)
		if !exists(path) {
			Missing(t, "%s (run: .ci/jars)", jar)
		}
		paths = append(paths, path)
	}
	return strings.Join(paths, string(filepath.ListSeparator))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
