package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// addTool registers a tool whose result is text for a model to read. Its errors reach the model too.
func addTool[In any](a *assistant, name, description string, readOnly bool, run func(context.Context, In) (string, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: hints(readOnly)}
	a.fields[name] = keysOf(reflect.TypeFor[In]())
	sdk.AddTool(a.server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		result, err := run(ctx, in)
		return textResult(result), nil, err
	})
}

func hints(readOnly bool) *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}
}

func textResult(lines string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: lines}}}
}

func errorResult(err error) *sdk.CallToolResult {
	result := &sdk.CallToolResult{}
	result.SetError(err)
	return result
}

func keysOf(input reflect.Type) (keys []string) {
	for _, f := range reflect.VisibleFields(input) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// refuseUnknownFields lists a tool's fields, which the SDK's own refusal does not.
func (a *assistant) refuseUnknownFields(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		call, isCall := req.GetParams().(*sdk.CallToolParamsRaw)
		if !isCall || call == nil || a.fields[call.Name] == nil {
			return next(ctx, method, req)
		}
		var given map[string]json.RawMessage
		_ = json.Unmarshal(call.Arguments, &given) // The SDK refuses what is not an object.
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if known := a.fields[call.Name]; !slices.Contains(known, key) {
				return errorResult(fmt.Errorf("%.60q: is not a field of %s; the fields are %s", key, call.Name, strings.Join(known, ", "))), nil
			}
		}
		return next(ctx, method, req)
	}
}
