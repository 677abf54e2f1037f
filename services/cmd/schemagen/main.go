// Command schemagen writes the files that follow from Go types and their comments: the events' JSON
// Schemas, the OpenAPI document, and the strategy's schema and reference. Run it with
//
//	go generate ./...
//
// walk.go turns a Go type into a schema. events.go, openapi.go and strategy.go each add what is
// particular to one document. A new route needs a line in operations.go.
package main

//go:generate go run .

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "schemagen:", err)
		os.Exit(1)
	}
}

func run() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	files, err := generate(root)
	if err != nil {
		return err
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(root, path), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// moduleRoot returns the nearest folder, from the working one up, that has a go.mod.
func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("run this inside Weft's repository")
}

// generator collects files, and carries on after a problem so that one run reports them all.
// Its paths are relative to root.
type generator struct {
	root     string
	sources  map[string]source // By import path.
	files    map[string][]byte
	problems []error
}

// generate returns what each generated file should hold, by its path. It writes nothing.
func generate(root string) (map[string][]byte, error) {
	g := newGenerator(root)
	g.addEvents()
	g.addOpenAPI()
	g.addStrategy()
	return g.files, errors.Join(g.problems...)
}

func newGenerator(root string) *generator {
	return &generator{root: root, sources: map[string]source{}, files: map[string][]byte{}}
}

func (g *generator) failf(format string, args ...any) {
	g.problems = append(g.problems, fmt.Errorf(format, args...))
}

func (g *generator) read(path string) []byte {
	content, err := os.ReadFile(filepath.Join(g.root, path))
	if err != nil {
		g.problems = append(g.problems, err)
	}
	return content
}

func (g *generator) addJSON(path string, document object) {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		g.failf("%s: %w", path, err)
	}
	g.files[path] = content.Bytes()
}
