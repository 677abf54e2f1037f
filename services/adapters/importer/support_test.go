package importer

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// outcome is what an import published and reported.
type outcome struct {
	lines  []string
	events []event.Event
	report *Report
}

func inZone(name string) func(context.Context) (*time.Location, string, error) {
	return func(context.Context) (*time.Location, string, error) {
		zone, err := time.LoadLocation(name)
		return zone, "the test's", err
	}
}

func importPaths(t testing.TB, cfg Config, paths ...string) (o outcome) {
	t.Helper()
	if cfg.Zone == nil {
		cfg.Zone, cfg.ZoneGiven = inZone("Europe/Berlin"), true
	}
	cfg.Publish = func(_ context.Context, batch [][]byte) ([]Rejection, error) {
		for _, raw := range batch {
			e, err := event.Parse(raw)
			if err != nil {
				return nil, err
			}
			o.lines = append(o.lines, string(raw))
			o.events = append(o.events, e)
		}
		return nil, nil
	}
	report, err := Run(t.Context(), cfg, paths...)
	if err != nil {
		t.Fatal(err)
	}
	o.report = report
	return o
}

// importBytes imports content as a file of the given name.
func importBytes[T string | []byte](t testing.TB, cfg Config, name string, content T) outcome {
	t.Helper()
	return importPaths(t, cfg, write(t, t.TempDir(), name, content))
}

func importStdin(t testing.TB, cfg Config, content []byte) outcome {
	t.Helper()
	cfg.Stdin = bytes.NewReader(content)
	return importPaths(t, cfg, Stdin)
}

func write[T string | []byte](t testing.TB, dir, name string, content T) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func (o outcome) refs() map[event.Ref]bool {
	refs := map[event.Ref]bool{}
	for _, e := range o.events {
		refs[e.Ref()] = true
	}
	return refs
}

// expect checks the number of events, and that the report says each thing.
func (o outcome) expect(t *testing.T, events int, says ...string) {
	t.Helper()
	if len(o.events) != events {
		t.Errorf("%d events, want %d:\n%s", len(o.events), events, o.report)
	}
	for _, words := range says {
		if !strings.Contains(o.report.String(), words) {
			t.Errorf("the report does not say %q:\n%s", words, o.report)
		}
	}
}
