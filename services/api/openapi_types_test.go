package api

import (
	"cmp"
	"encoding"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

const module = "github.com/weftlog/weft/"

// Generated clients name their types after the components, so a released name outlives its Go type's.
var (
	releasedPrefixes = map[string]string{"lifecycle": "Life"}
	releasedNames    = map[string]string{
		"BenchOutputChange": "BenchItemChange",
		"LifeStatus":        "LifeStanding",
		"PagesEdition":      "MarkdownEdition",
		"PositionReply":     "Settled",
		"ProjectorProgress": "PipelineProgress",
		"QueryReply":        "IndexReply",
		"QuerySummary":      "PipelineSummary",
	}
)

type object = map[string]any

// components turns Go types into JSON Schemas, which their comments describe.
type components struct {
	t        *testing.T
	schemas  object
	comments map[string]map[string]string // by package, then Type or Type.Field
}

func newComponents(t *testing.T) *components {
	position := object{"type": "string", "description": "A place in the log. One household's positions sort as strings."}
	return &components{t, object{"Position": position}, map[string]map[string]string{}}
}

func component(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func (c *components) reply(value any) object {
	choices, ok := value.(either)
	if !ok {
		return c.of(reflect.TypeOf(value))
	}
	var schemas []any
	for _, choice := range choices {
		schemas = append(schemas, c.reply(choice))
	}
	return object{"anyOf": schemas}
}

// request differs from a reply in that fields may be left out, and unknown ones are refused.
func (c *components) request(value any) object {
	schema := c.ofStruct(reflect.TypeOf(value))
	delete(schema, "required")
	schema["additionalProperties"] = false
	return schema
}

func (c *components) of(t reflect.Type) object {
	switch {
	case t == reflect.TypeFor[event.Event]():
		return maps.Clone(anEvent)
	case t == reflect.TypeFor[event.Position]():
		return component("Position")
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[json.RawMessage](), t.Kind() == reflect.Interface:
		return object{}
	case t.Kind() == reflect.Pointer:
		return c.of(t.Elem())
	case t.Kind() == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return object{"type": "string"}
	case t.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case t.Kind() == reflect.Float32, t.Kind() == reflect.Float64:
		return object{"type": "number"}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return object{"type": "array", "items": c.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": c.of(t.Elem())}
	case t.Kind() != reflect.Struct:
		return object{"type": "integer"}
	case !token.IsExported(t.Name()), strings.Contains(t.Name(), "["):
		return c.ofStruct(t)
	}

	name := t.Name()
	if pkg := path.Base(t.PkgPath()); !slices.Contains([]string{"event", "client", "api"}, pkg) {
		name = cmp.Or(releasedPrefixes[pkg], strings.ToUpper(pkg[:1])+pkg[1:]) + name
	}
	name = cmp.Or(releasedNames[name], name)
	if c.schemas[name] == nil {
		c.schemas[name] = object{} // A type may refer to itself.
		c.schemas[name] = c.describe(c.ofStruct(t), t, "")
	}
	return component(name)
}

func (c *components) ofStruct(t reflect.Type) object {
	properties, required := object{}, []string{}
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			inner := c.ofStruct(cmp.Or(pointee(field.Type), field.Type))
			maps.Copy(properties, inner["properties"].(object))
			if pointee(field.Type) == nil {
				required = append(required, inner["required"].([]string)...)
			}
		case field.IsExported() && name != "-":
			schema := c.of(field.Type)
			name = cmp.Or(name, field.Name)
			if !strings.Contains(options, "omit") {
				if required = append(required, name); pointee(field.Type) != nil {
					schema = object{"anyOf": []any{schema, object{"type": "null"}}}
				}
			}
			properties[name] = c.describe(schema, t, "."+field.Name)
		}
	}
	slices.Sort(required)
	return object{"type": "object", "properties": properties, "required": slices.Compact(required)}
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return nil
}

// describe adds the comment of a type, or of one of its fields.
func (c *components) describe(schema object, t reflect.Type, field string) object {
	folder, ours := strings.CutPrefix(t.PkgPath(), module)
	if ours && c.comments[folder] == nil {
		c.comments[folder] = c.readComments(folder)
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	if comment := c.comments[folder][name+field]; comment != "" {
		schema["description"] = strings.Join(strings.Fields(comment), " ")
	}
	return schema
}

func (c *components) readComments(folder string) map[string]string {
	comments := map[string]string{}
	files, err := filepath.Glob(peer.Root(c.t, folder, "*.go"))
	logtest.Check(c.t, err)
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		logtest.Check(c.t, err)
		for _, declaration := range file.Decls {
			if types, ok := declaration.(*ast.GenDecl); ok && types.Tok == token.TYPE {
				for _, spec := range types.Specs {
					addComments(comments, types.Doc, spec.(*ast.TypeSpec))
				}
			}
		}
	}
	return comments
}

func addComments(comments map[string]string, doc *ast.CommentGroup, spec *ast.TypeSpec) {
	comments[spec.Name.Name] = cmp.Or(spec.Doc, doc).Text()
	if fields, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				comments[spec.Name.Name+"."+name.Name] = cmp.Or(field.Doc, field.Comment).Text()
			}
		}
	}
}
