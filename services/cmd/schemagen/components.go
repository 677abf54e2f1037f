package main

import (
	"cmp"
	"go/token"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/querylang"
)

// componentNamesFile lists every name that a component has had. A test requires them all.
const componentNamesFile = "services/cmd/schemagen/testdata/components.txt"

// Generated clients name their types after the components, so a released name outlives its Go type's.
// When a type moves or is renamed, map its new prefix or name to the released one here.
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

// componentName is a type's name, after its package's unless that is one that clients know.
func componentName(t reflect.Type) string {
	name := t.Name()
	if pkg := path.Base(t.PkgPath()); !slices.Contains([]string{"event", "client", "api"}, pkg) {
		name = cmp.Or(releasedPrefixes[pkg], strings.ToUpper(pkg[:1])+pkg[1:]) + name
	}
	return cmp.Or(releasedNames[name], name)
}

// addComponentNames adds today's names to the list, and removes none.
func (g *generator) addComponentNames(c *components) {
	names := slices.AppendSeq(strings.Fields(string(g.read(componentNamesFile))), maps.Keys(c.schemas))
	slices.Sort(names)
	g.files[componentNamesFile] = []byte(strings.Join(slices.Compact(names), "\n") + "\n")
}

// components is the style of the OpenAPI document: an exported struct is described once, by its
// comments, and referred to by name.
type components struct {
	*generator
	schemas object
	types   map[string]reflect.Type // By component name.
}

func newComponents(g *generator) *components {
	position := object{"type": "string", "description": "A place in the log. One household's positions sort as strings."}
	return &components{g, object{"Position": position}, map[string]reflect.Type{}}
}

func component(name string) object { return ref("#/components/schemas/" + name) }

func (c *components) reply(value any) object {
	choices, ok := value.(either)
	if !ok {
		return schemaOf(c, reflect.TypeOf(value), field{})
	}
	var schemas []any
	for _, choice := range choices {
		schemas = append(schemas, c.reply(choice))
	}
	return object{"anyOf": schemas}
}

// request differs from a reply in that fields may be left out, and unknown ones are refused.
func (c *components) request(value any) object {
	schema := bareSchema(c, reflect.TypeOf(value), field{})
	schema["additionalProperties"] = false
	if _, isQuery := value.(api.TypedQuery); isQuery {
		schema["required"] = querylang.Required
	}
	return schema
}

func (c *components) value(t reflect.Type, f field) object {
	switch {
	case t == reflect.TypeFor[event.Event]():
		return maps.Clone(anEvent)
	case t == reflect.TypeFor[event.Position]():
		return component("Position")
	case t.Kind() != reflect.Struct, isText(t):
		return bareSchema(c, t, f)
	case !token.IsExported(t.Name()), t.Name() != declaredName(t):
		return c.structure(t)
	}

	name := componentName(t)
	if other, seen := c.types[name]; !seen {
		c.types[name] = t // Before its fields, since a type may refer to itself.
		c.schemas[name] = described(c.structure(t), c.typeComment(t))
	} else if other != t {
		c.failf("%v and %v would both be the component %s: rename the newer one", other, t, name)
	}
	return component(name)
}

func (c *components) structure(t reflect.Type) object {
	required := requiredKeys(t)
	slices.Sort(required)
	schema := bareSchema(c, t, field{})
	schema["required"] = slices.Compact(required)
	return schema
}

func (c *components) property(schema object, f field) object {
	if f.Type.Kind() == reflect.Pointer && !f.omitted {
		schema = object{"anyOf": []any{schema, object{"type": "null"}}}
	}
	if known, ok := querylang.FieldOf(f.key); ok && f.owner == reflect.TypeFor[event.Query]() {
		return queryProperty(schema, known)
	}
	return described(schema, cmp.Or(c.fieldComment(f), fieldDescriptions[f.owner.Name()][f.key]))
}

// queryProperty describes a query's field as MCP does, since its comment refers to Go's names.
func queryProperty(schema object, f querylang.Field) object {
	chosen := schema
	if f.Type == querylang.Array {
		chosen = schema["items"].(object)
	}
	if len(f.Choices) > 0 {
		chosen["enum"] = f.Choices
	}
	return described(schema, f.Description)
}

func described(schema object, comment string) object {
	if comment != "" {
		schema["description"] = comment
	}
	return schema
}
