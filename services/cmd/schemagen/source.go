package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
)

const module = "github.com/weftlog/weft/"

// source is what reflection cannot tell of a package.
type source struct {
	comments  map[string]string // By Type or Type.Field, each on one line.
	constants map[string]string // Those that are string literals, by name.
}

func (g *generator) typeComment(t reflect.Type) string {
	return g.source(t.PkgPath()).comments[declaredName(t)]
}

func (g *generator) fieldComment(f field) string {
	return g.source(f.owner.PkgPath()).comments[declaredName(f.owner)+"."+f.Name]
}

// declaredName is a type's name without its type arguments.
func declaredName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// source parses a package the first time that it is asked for. One of another module is empty.
func (g *generator) source(importPath string) source {
	folder, ours := strings.CutPrefix(importPath, module)
	if s, parsed := g.sources[importPath]; parsed || !ours {
		return s
	}

	s := source{comments: map[string]string{}, constants: map[string]string{}}
	g.sources[importPath] = s
	paths, _ := filepath.Glob(filepath.Join(g.root, folder, "*.go"))
	if len(paths) == 0 {
		g.failf("found no source of %s", importPath)
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			g.problems = append(g.problems, err)
			continue
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				s.add(group)
			}
		}
	}
	return s
}

func (s source) add(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch group.Tok {
		case token.TYPE:
			s.addType(spec.(*ast.TypeSpec), group.Doc)
		case token.CONST:
			s.addConstants(spec.(*ast.ValueSpec))
		}
	}
}

func (s source) addType(spec *ast.TypeSpec, groupDoc *ast.CommentGroup) {
	s.comments[spec.Name.Name] = oneLine(cmp.Or(spec.Doc, groupDoc))
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	for _, f := range structure.Fields.List {
		for _, name := range f.Names {
			s.comments[spec.Name.Name+"."+name.Name] = oneLine(cmp.Or(f.Doc, f.Comment))
		}
	}
}

func (s source) addConstants(spec *ast.ValueSpec) {
	for i, value := range spec.Values {
		if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			s.constants[spec.Names[i].Name], _ = strconv.Unquote(literal.Value) // The parser has checked it.
		}
	}
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}
