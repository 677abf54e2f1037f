package main

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/problem"
)

const (
	openAPIFile    = "schemas/openapi.json"
	operationsFile = "services/cmd/schemagen/operations.go"
	householdPath  = "/v1/households/{household}/"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// routeName is a route's key in operations.
func routeName(r api.Route) string { return r.Method + " " + strings.TrimPrefix(r.Path, householdPath) }

func (g *generator) addOpenAPI() {
	types := newComponents(g)
	paths := g.describeRoutes(api.Routes, types)
	g.addJSON(openAPIFile, object{
		"openapi":  "3.1.0",
		"info":     object{"title": "Weft", "version": "1", "description": "Memory for a household's assistants. asyncapi.yaml describes the NATS subjects."},
		"servers":  []any{object{"url": "http://127.0.0.1:8470"}},
		"security": []any{object{"token": []any{}}},
		"paths":    paths,
		"components": object{
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"schemas":         types.schemas,
		},
	})
	g.addComponentNames(types)
}

func (g *generator) describeRoutes(routes []api.Route, types *components) map[string]object {
	paths, unused := map[string]object{}, maps.Clone(operations)
	for _, route := range routes {
		op, ok := operations[routeName(route)]
		if !ok {
			g.failf("add %q to operations in %s", routeName(route), operationsFile)
			continue
		}
		delete(unused, routeName(route))
		if paths[route.Path] == nil {
			paths[route.Path] = object{}
		}
		paths[route.Path][strings.ToLower(route.Method)] = g.describeRoute(route, op, types)
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		g.failf("%s describes %q, but api.Routes in services/api/routes.go lacks it", operationsFile, name)
	}
	return paths
}

func (g *generator) describeRoute(route api.Route, op operation, types *components) object {
	described := object{
		"operationId": strings.NewReplacer(" /v1/", "_", " ", "_", "/", "_", "-", "_", "{", "by_", "}", "").Replace(strings.ToLower(routeName(route))),
		"summary":     op.summary,
		"description": "The token must be allowed to " + string(route.Action) + ".",
		"parameters":  g.describeParameters(route),
		"responses": object{
			"200": object{"description": http.StatusText(http.StatusOK), "content": mediaTypes(op.reply, types.reply)},
			"default": object{
				"description": "An RFC 9457 problem document. After 429 or 503, wait as Retry-After says and try again.",
				"content":     mediaTypes(content{problem.ContentType: types.reply(client.Problem{})}, nil),
			},
		},
	}
	if op.body != nil {
		described["requestBody"] = object{"content": mediaTypes(op.body, types.request)}
	}
	return described
}

func (g *generator) describeParameters(route api.Route) []any {
	list := []any{}
	add := func(name, in string) {
		p, ok := parameters[name]
		if !ok {
			g.failf("add %q to parameters in %s", name, operationsFile)
		}
		schema := object{"type": cmp.Or(p.kind, "string")}
		description := cmp.Or(ownDescriptions[routeName(route)][name], p.description)
		list = append(list, object{"name": name, "in": in, "required": in == "path", "description": description, "schema": schema})
	}
	for _, match := range pathParameter.FindAllStringSubmatch(route.Path, -1) {
		add(match[1], "path")
	}
	for _, name := range route.Query {
		add(name, "query")
	}
	return list
}

func mediaTypes(value any, describe func(any) object) object {
	forms, ok := value.(content)
	if !ok {
		forms = content{"application/json": describe(value)}
	}
	described := object{}
	for media, schema := range forms {
		described[media] = object{"schema": schema}
	}
	return described
}
