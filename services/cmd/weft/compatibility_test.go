package main

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

var freeze = flag.Bool("freeze", false, "add today's public surface to testdata/surface.txt")

// What a release offered, every later one must offer. The file only ever gains lines.
func TestThePublicSurfaceOnlyGrows(t *testing.T) {
	columns := wefttest.Start(t, "--embedding-model", "none").
		Query("SELECT concat('sql ', table, '.', name, ' ', type) FROM system.columns WHERE database = 'weft'")
	today := slices.Concat(commandSurface(newRoot()), routeSurface(), goSurface(t, "event"), goSurface(t, "tz"), goSurface(t, "client"), strings.Split(columns, "\n"))

	const path = "testdata/surface.txt"
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	frozen := strings.FieldsFunc(string(raw), func(r rune) bool { return r == '\n' })
	for _, line := range frozen {
		if !slices.Contains(today, line) {
			t.Errorf("programs may rely on this, and it is gone or changed: %s", line)
		}
	}
	if *freeze {
		all := slices.Compact(slices.Sorted(slices.Values(append(frozen, today...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(frozen) == 0 {
		t.Error("nothing is frozen")
	}
}

func commandSurface(cmd *cobra.Command) []string {
	if cmd.Hidden {
		return nil
	}
	lines := []string{"command " + cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("command %s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type()))
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, commandSurface(sub)...)
	}
	return lines
}

func routeSurface() (lines []string) {
	for _, route := range api.Routes {
		line := "route " + route.Method + " " + route.Path
		lines = append(lines, line)
		for _, name := range route.Query {
			lines = append(lines, line+" ?"+name)
		}
	}
	return lines
}

// goSurface lists a public package's exported names with their types, and its fields' JSON names.
func goSurface(t *testing.T, pkg string) (lines []string) {
	add := func(name *ast.Ident, format string, args ...any) {
		if name.IsExported() {
			lines = append(lines, "go "+pkg+"."+strings.TrimSpace(fmt.Sprintf(format, args...)))
		}
	}
	paths, _ := filepath.Glob(peer.Root(t, "pkg", pkg, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if owner := typeList(n.Recv); owner == "" || ast.IsExported(strings.TrimPrefix(owner, "*")) {
					add(n.Name, "%s %s(%s) %s", owner, n.Name, typeList(n.Type.Params), typeList(n.Type.Results))
				}
				return false
			case *ast.ValueSpec:
				for _, name := range n.Names {
					add(name, "%s", name)
				}
			case *ast.TypeSpec:
				fields, isStruct := n.Type.(*ast.StructType)
				if !isStruct {
					add(n.Name, "%s %s", n.Name, types.ExprString(n.Type))
					break
				}
				for _, field := range fields.Fields.List {
					for _, line := range fieldSurface(field) {
						add(n.Name, "%s.%s", n.Name, line)
					}
				}
			}
			return true
		})
	}
	return lines
}

func fieldSurface(field *ast.Field) (lines []string) {
	kind, jsonName := types.ExprString(field.Type), ""
	if field.Tag != nil {
		_, jsonName, _ = strings.Cut(field.Tag.Value, `json:"`)
		jsonName = jsonName[:max(strings.IndexAny(jsonName, `,"`), 0)]
	}
	if field.Names == nil {
		return []string{kind}
	}
	for _, name := range field.Names {
		if name.IsExported() {
			lines = append(lines, name.Name+" "+kind+" "+jsonName)
		}
	}
	return lines
}

// typeList leaves out parameters' names, which callers do not depend on.
func typeList(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var list []string
	for _, field := range fields.List {
		list = append(list, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return strings.Join(list, ", ")
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Short == "" || cmd.Runnable() && !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no description, or no example of itself", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(newRoot())
}

// testdata/format1 is a data folder that the first release wrote, without its caches, after a
// forget and a rotation of the master key. Beside it are that release's backup and export of it.
// Never write them again: add a folder for a new format.
func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	opensWhole(t, "testdata/format1")
}

// testdata/format2 is the same for a log with a gap, which a repair has partly made good.
func TestALogWithAGapOpensWhole(t *testing.T) {
	opensWhole(t, "testdata/format2")
}

func opensWhole(t *testing.T, fixture string) {
	export, err := os.ReadFile(fixture + "/export.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	opened, restored := filepath.Join(t.TempDir(), "data"), filepath.Join(t.TempDir(), "data")
	if err := os.CopyFS(opened, os.DirFS(fixture+"/data")); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{opened, restored} {
		s := wefttest.StartIn(t, dir, "--embedding-model", "none")
		if !bytes.Equal([]byte(s.Run("export", "--household", "home")), export) {
			t.Errorf("the events in %s differ from those that were stored", dir)
		}
		s.Run("verify")

		// What was forgotten then stays forgotten, and the rest is not taken twice.
		s.Run("import", "--household", "home", fixture+"/export.jsonl", fixture+"/forgotten.jsonl")
		s.Run("import", "--household", "fresh", fixture+"/export.jsonl")
		if s.Digest("home") != s.Digest("fresh") {
			t.Errorf("the memory of %s differs from that of its events", dir)
		}
		if dir == opened {
			s.Run("restore", fixture+"/backup.weft", "--data", restored, "--master-key", opened+"/master.key", "--ledger", opened+"/ledger")
		}
	}
}
