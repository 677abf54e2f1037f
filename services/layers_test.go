package services_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	root = "github.com/weftlog/weft/services/"
	// maxDepth bounds the longest chain of imports within this folder.
	maxDepth = 9
)

// The layers, from the bottom up. Only tests may use the test kit, which may use anything.
const (
	writeSide = iota
	readSide
	shell
	service
	server
	command
	testKit
)

func layerOf(pkg string) int {
	switch {
	case under(pkg, "internal/memory"):
		return writeSide
	case under(pkg, "internal/search"):
		return readSide
	case under(pkg, "internal/testkit"):
		return testKit
	case under(pkg, "internal"):
		return shell
	case under(pkg, "server"):
		return server
	case under(pkg, "cmd"):
		return command
	}
	return service
}

func under(pkg, dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") }

// importGraph lists what each package imports from this folder, tests apart.
func importGraph(t *testing.T) map[string][]string {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(string(listed)) {
		var ours []string
		for path := range strings.FieldsSeq(line) {
			if pkg, ok := strings.CutPrefix(path, root); ok {
				ours = append(ours, pkg)
			}
		}
		if len(ours) > 0 {
			graph[ours[0]] = ours[1:]
		}
	}
	if len(graph["cmd/weft"]) == 0 {
		t.Fatalf("go list found no imports:\n%s", listed)
	}
	return graph
}

func TestImportsPointDown(t *testing.T) {
	for pkg, imports := range importGraph(t) {
		for _, imported := range imports {
			if layerOf(imported) > layerOf(pkg) {
				t.Errorf("%s imports %s, which is in a layer above it: declare an interface, and let the server wire it", pkg, imported)
			}
		}
	}
}

// The exception is api, whose requests and replies are the other services' types.
func TestNoServiceImportsAnother(t *testing.T) {
	for pkg, imports := range importGraph(t) {
		own, _, _ := strings.Cut(pkg, "/")
		for _, imported := range imports {
			if layerOf(pkg) == service && layerOf(imported) == service && !under(imported, own) && own != "api" {
				t.Errorf("%s imports the service %s: declare an interface, and let the server wire it", pkg, imported)
			}
		}
	}
}

func TestImportsAreShallow(t *testing.T) {
	graph := importGraph(t)
	chains := map[string][]string{}
	var longestFrom func(pkg string) []string
	longestFrom = func(pkg string) []string {
		if chains[pkg] == nil {
			var below []string
			for _, imported := range graph[pkg] {
				if chain := longestFrom(imported); len(chain) > len(below) {
					below = chain
				}
			}
			chains[pkg] = slices.Concat([]string{pkg}, below)
		}
		return chains[pkg]
	}
	for pkg := range graph {
		if chain := longestFrom(pkg); len(chain)-1 > maxDepth {
			t.Errorf("more than %d imports deep: %s", maxDepth, strings.Join(chain, " -> "))
		}
	}
}
