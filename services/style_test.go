package services_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// The statement before a condition may declare variables, or call something that returns err.
// Anything else is an action that a reader would miss, as in: if p.busy[h] = true; s.reconcile {
func TestNoConditionHidesAnAction(t *testing.T) {
	files := token.NewFileSet()
	check := func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" {
			return filepath.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for n := range ast.Preorder(file) {
			if init := initOf(n); init != nil && !isPlainInit(init) {
				t.Errorf("%s: put this statement on a line of its own", files.Position(init.Pos()))
			}
		}
		return nil
	}
	for _, dir := range []string{".", "../pkg", "../loadtest"} {
		if err := filepath.WalkDir(dir, check); err != nil {
			t.Fatal(err)
		}
	}
}

func initOf(n ast.Node) ast.Stmt {
	switch n := n.(type) {
	case *ast.IfStmt:
		return n.Init
	case *ast.SwitchStmt:
		return n.Init
	case *ast.TypeSwitchStmt:
		return n.Init
	}
	return nil
}

func isPlainInit(init ast.Stmt) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return false
	}
	if assignment.Tok == token.DEFINE {
		return true
	}
	last, _ := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	_, isCall := assignment.Rhs[0].(*ast.CallExpr)
	return last != nil && last.Name == "err" && isCall && len(assignment.Rhs) == 1
}
