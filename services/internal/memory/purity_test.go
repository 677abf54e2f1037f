package memory_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/peer"
)

const module = "github.com/weftlog/weft/"

// eachFile parses the Go files below a folder of the repository.
func eachFile(t *testing.T, dir string, visit func(path string, file *ast.File, imports []string)) {
	files := 0
	err := filepath.WalkDir(peer.Root(t, dir), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		var imports []string
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			imports = append(imports, name)
		}
		files++
		visit(path, file, imports)
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func under(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return name == prefix || strings.HasPrefix(name, prefix+"/") })
}

func TestTheCoreHasNoIOClockOrRandomness(t *testing.T) {
	check := func(path string, file *ast.File, imports []string) {
		if strings.HasSuffix(path, "_test.go") || file.Name.Name == "main" {
			return
		}
		for _, name := range imports {
			impure := under(name, "net", "os", "syscall", "log", "math/rand", "crypto/rand", "hash/maphash", "github.com/nats-io", "github.com/ClickHouse")
			if impure || under(name, module+"services") && !under(name, module+"services/internal/memory", module+"services/internal/search") {
				t.Errorf("%s imports %s", path, name)
			}
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.GoStmt:
				t.Errorf("%s starts a goroutine", path)
			case *ast.SelectorExpr:
				if pkg, ok := n.X.(*ast.Ident); ok && pkg.Name == "time" && slices.Contains([]string{"Now", "Since", "Until", "Sleep", "After"}, n.Sel.Name) {
					t.Errorf("%s uses time.%s", path, n.Sel.Name)
				}
			}
			return true
		})
	}
	eachFile(t, "services/internal/memory", check)
	eachFile(t, "services/internal/search", check)
}

// Even a test's import would be dragged into every gateway's build.
func TestThePublicPackagesImportNoServer(t *testing.T) {
	eachFile(t, "pkg", func(path string, _ *ast.File, imports []string) {
		for _, name := range imports {
			if under(name, module+"services", "github.com/ClickHouse", "github.com/qdrant", "github.com/nats-io/nats-server") {
				t.Errorf("%s imports %s", path, name)
			}
		}
	})
}
