package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/strategy"
)

func (g *generator) addStrategy() {
	g.addJSON("schemas/strategy.schema.json", strategySchema())
	g.addStrategyReference()
}

// strategySchema admits what strategy.Parse admits.
func strategySchema() object {
	root := schemaOf(strategyStyle{}, reflect.TypeFor[strategy.Strategy](), field{})
	root["$schema"] = draft
	root["title"] = "Weft strategy"
	root["description"] = "The settings of fusion, episodes, graph, recall, the lifecycle and alerts. An absent field takes its default."
	root["properties"].(object)["$schema"] = object{"description": "For editors; Weft ignores it."}

	for _, f := range strategy.Fields() {
		schema := root
		for key := range strings.SplitSeq(f.Path, ".") {
			schema = schema["properties"].(object)[key].(object)
		}
		schema["default"] = f.Default
	}
	return root
}

// strategyStyle follows the tags that package strategy explains.
type strategyStyle struct{}

func (s strategyStyle) value(t reflect.Type, f field) object {
	schema := bareSchema(s, t, f)
	switch t.Kind() {
	case reflect.Struct:
		schema["additionalProperties"] = false
	case reflect.Map, reflect.Slice:
		schema["type"] = []any{schema["type"], "null"}
	default:
		for tag, keyword := range boundKeywords {
			if bound, err := strconv.ParseFloat(f.Tag.Get(tag), 64); err == nil {
				schema[keyword] = bound
			}
		}
		if choices := f.Tag.Get("enum"); choices != "" {
			schema["enum"] = strings.Split(choices, ",")
		}
	}
	return schema
}

func (strategyStyle) property(schema object, f field) object {
	schema["description"] = f.Tag.Get("doc")
	return schema
}

// addStrategyReference rewrites the table that ends the page, and keeps the prose above it.
func (g *generator) addStrategyReference() {
	const (
		path    = "docs/strategy.md"
		heading = "| Field | Default | Range | Meaning |\n|---|---|---|---|\n"
	)
	prose, _, _ := strings.Cut(string(g.read(path)), heading)
	page := []byte(prose + heading)
	for _, f := range strategy.Fields() {
		value, err := json.Marshal(f.Default)
		if err != nil {
			g.failf("the default of %s: %w", f.Path, err)
		}
		span := ""
		if f.Min != nil {
			span = fmt.Sprintf("%v to %v", *f.Min, *f.Max)
		}
		page = fmt.Appendf(page, "| `%s` | `%s` | %s | %s |\n", f.Path, value, span, f.Doc)
	}
	g.files[path] = page
}
