package sdk

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// TestTypeScript runs that SDK's own tests. They check that its types are current, install it from
// a tarball, and start the binary.
func TestTypeScript(t *testing.T) {
	t.Parallel()
	npm, binary, sdk := peer.NPM(t), wefttest.Binary(t), peer.Root(t, "pkg", "typescript")
	dependOn(t, binary, sdk, peer.Root(t, "schemas"))

	test := exec.CommandContext(t.Context(), npm, "test")
	test.Dir = sdk
	test.Env = append(os.Environ(), "WEFT_TEST_BINARY="+binary)
	output, err := test.CombinedOutput()
	if err != nil {
		t.Fatalf("npm test: %v\n%s", err, output)
	}
	t.Logf("%s", output)
}

func TestNPMsLockFileNamesNoHost(t *testing.T) {
	lock, err := os.ReadFile(peer.Root(t, "pkg", "typescript", "package-lock.json"))
	check(t, err)
	if strings.Contains(string(lock), `"resolved"`) {
		t.Error("package-lock.json has addresses of a registry: run npm install in pkg/typescript, whose .npmrc leaves them out")
	}
}

// dependOn looks at the files that only a child process reads, so that go test does not reuse a
// result from before they changed.
func dependOn(t *testing.T, roots ...string) {
	for _, root := range roots {
		check(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if slices.Contains([]string{"node_modules", "build", "dist"}, filepath.Base(path)) {
				return filepath.SkipDir
			}
			return err
		}))
	}
}
