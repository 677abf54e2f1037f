package sdk

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// TestPython installs that SDK from a wheel, and runs its own tests, which start the binary and run docs/examples.
func TestPython(t *testing.T) {
	t.Parallel()
	python := peer.Python(t, "hatchling", "httpx", "httpx_sse", "nats", "pydantic", "pytest", "pytest_timeout")
	binary, dist, site := wefttest.Binary(t), t.TempDir(), t.TempDir()
	dependOn(t, binary, peer.Root(t, "docs", "examples"))
	env := []string{"WEFT_TEST_BINARY=" + binary, "PYTHONPATH=" + site}

	runPython(t, python, env, "-m", "hatchling", "build", "--target", "wheel", "--directory", dist)
	runPython(t, python, env, "-m", "pip", "install", "--no-index", "--no-deps", "--find-links", dist, "--target", site, "weftlog")
	_, err := os.Stat(filepath.Join(site, "weft", "py.typed"))
	check(t, err)
	runPython(t, python, env, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--basetemp", t.TempDir())
}

func TestPythonsGeneratedTypesAreCurrent(t *testing.T) {
	runPython(t, peer.Program(t, "python3"), nil, "generate.py", "--check")
}

func runPython(t *testing.T, python string, env []string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), python, args...)
	cmd.Dir = peer.Root(t, "pkg", "python")
	cmd.Env = append(os.Environ(), env...)
	dependOn(t, cmd.Dir, peer.Root(t, "schemas"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	t.Logf("%s", output)
}
