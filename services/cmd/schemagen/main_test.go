package main

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(peer.Root(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if committed, _ := os.ReadFile(peer.Root(t, path)); !bytes.Equal(committed, files[path]) {
			t.Errorf("%s is out of date: run go generate ./...", path)
		}
	}
}

func TestNoComponentNameIsLost(t *testing.T) {
	g := newGenerator(peer.Root(t))
	types := newComponents(g)
	g.describeRoutes(api.Routes, types)

	names := strings.Fields(string(g.read(componentNamesFile)))
	if len(names) == 0 {
		t.Fatalf("%s lists nothing", componentNamesFile)
	}
	for _, name := range names {
		if types.schemas[name] == nil {
			t.Errorf("OpenAPI has lost the component %s, which generated clients use: map its type's new name "+
				"to it in releasedNames, in services/cmd/schemagen/components.go", name)
		}
	}
}

func TestAHalfAddedRouteSaysWhatToEdit(t *testing.T) {
	newParameter := slices.Clone(api.Routes)
	newParameter[0].Query = []string{"colour"}

	for want, routes := range map[string][]api.Route{
		`add "GET pets" to operations in services/cmd/schemagen/operations.go`: append(
			slices.Clone(api.Routes), api.Route{Method: "GET", Path: householdPath + "pets"}),
		`add "colour" to parameters in services/cmd/schemagen/operations.go`: newParameter,
		`but api.Routes in services/api/routes.go lacks it`:                  api.Routes[1:],
	} {
		g := newGenerator(peer.Root(t))
		g.describeRoutes(routes, newComponents(g))
		if len(g.problems) != 1 || !strings.Contains(g.problems[0].Error(), want) {
			t.Errorf("got %v, want %s", g.problems, want)
		}
	}
}

func TestEveryFieldOfQueriesAndStatesIsDescribed(t *testing.T) {
	g := newGenerator(peer.Root(t))
	types := newComponents(g)
	g.describeRoutes(api.Routes, types)

	for _, name := range []string{"Query", "Answer", "QueryResult", "QueryGroup", "QueryRow", "Coverage", "DateRange", "State", "Car"} {
		for key, property := range types.schemas[name].(object)["properties"].(object) {
			if property.(object)["description"] == nil {
				t.Errorf("%s.%s has no description: comment on its field", name, key)
			}
		}
	}
}
