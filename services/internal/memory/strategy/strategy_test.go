package strategy

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weftlog/weft/services/internal/testkit"
)

func TestEveryFieldDeclaresItself(t *testing.T) {
	for _, f := range Fields() {
		if f.Doc == "" || strings.HasSuffix(f.Path, ".") {
			t.Errorf("%s needs json and doc tags", f.Path)
		}
		if (f.Type == "number" || f.Type == "integer") && f.Min == nil {
			t.Errorf("%s needs min and max tags", f.Path)
		}
	}
}

func TestStoredStrategiesStillParse(t *testing.T) {
	if got := testkit.Must(Parse(testkit.Must(json.Marshal(Default())))); !reflect.DeepEqual(got, Default()) {
		t.Errorf("the default changed on its way through JSON: %v", Diff(Default(), got))
	}

	paths := testkit.Must(filepath.Glob("testdata/stored/*.json"))
	if len(paths) == 0 {
		t.Fatal("no stored strategies found")
	}
	for _, path := range paths {
		if _, err := Parse(testkit.Must(os.ReadFile(path))); err != nil {
			t.Errorf("%s may be in a household's log, and no longer parses: %v", path, err)
		}
	}
}

func TestParseAndSchemaAgree(t *testing.T) {
	schema := testkit.Must(jsonschema.NewCompiler().Compile("../../../../schemas/strategy.schema.json"))

	for doc, want := range map[string]string{
		`{}`: "",
		`{"$schema": "x", "graph": {"properties": null}}`:       "",
		`{"graph": {"properties": {"x": {"synonyms": ["y"]}}}}`: "",
		`[]`:                              "want a JSON object, not []",
		`null`:                            "want a JSON object, not null",
		`{"version": 2, "novel": 1}`:      "version: is 2, but this release reads up to 1: upgrade Weft",
		`{"Graph": {}}`:                   "Graph: unknown field",
		`{"graph": {"move_days": null}}`:  "graph.move_days: want a JSON integer, not null",
		`{"graph": {"move_days": 2.5}}`:   "graph.move_days: want a JSON integer, not 2.5",
		`{"graph": {"unlisted": "drop"}}`: `graph.unlisted: "drop" is not one of ["keep" "other"]`,
		`{"graph": {"properties": {"x": {"synonyms": [1]}}}}`: "graph.properties.x.synonyms[0]: want a JSON string, not 1",
		`{"graph": {"place_radius": 9, "move_days": 0}}`: "graph.place_radius: unknown field; did you mean graph.place_radius_m?; " +
			"graph.move_days: 0 is outside 2 to 365",
	} {
		got := ""
		if _, err := Parse([]byte(doc)); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("Parse(%s)\n got %q\nwant %q", doc, got, want)
		}
		if err := schema.Validate(testkit.Must(jsonschema.UnmarshalJSON(strings.NewReader(doc)))); (err == nil) != (want == "") {
			t.Errorf("the schema disagrees with Parse about %s: %v", doc, err)
		}
	}

	var problems Problems
	if _, err := Parse([]byte(`{"graph":`)); !errors.As(err, &problems) {
		t.Errorf("broken JSON gave %v, want Problems", err)
	}
}

func TestSetKeepsToEveryRange(t *testing.T) {
	for _, f := range Fields() {
		if f.Type != "number" && f.Type != "integer" {
			continue
		}
		s := Default()
		if err := s.Set(f.Path, *f.Max); err != nil {
			t.Errorf("set to the maximum: %v", err)
		}
		for _, outside := range []float64{*f.Min - 1, *f.Max + 1, math.NaN()} {
			if err := s.Set(f.Path, outside); err == nil || !strings.Contains(err.Error(), f.Path) {
				t.Errorf("Set(%s, %v) gave %v", f.Path, outside, err)
			}
		}
		if got := testkit.Must(json.Marshal(testkit.Must(s.Get(f.Path)))); !bytes.Equal(got, testkit.Must(json.Marshal(*f.Max))) {
			t.Errorf("%s is %s, want %v", f.Path, got, *f.Max)
		}
	}
}

func TestDiffNamesWhatWasSet(t *testing.T) {
	before := Default()
	after := before
	err := errors.Join(after.Set("graph.properties", json.RawMessage(`{"team": {"many": true}}`)), after.Set("graph.move_days", 7))
	if err != nil {
		t.Fatal(err)
	}

	want := []Change{
		{"graph.properties", map[string]Property{}, map[string]Property{"team": {Many: true}}},
		{"graph.move_days", before.Graph.MoveDays, 7},
	}
	if got := Diff(before, after); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := after.Get("graph"); err == nil {
		t.Error("a section is not a field, but Get found it")
	}
	after.Graph.PlaceRadiusM = math.NaN()
	if after.Validate() == nil {
		t.Error("Validate accepted NaN")
	}
}
