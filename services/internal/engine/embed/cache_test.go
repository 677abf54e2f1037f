package embed

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// counting gives a text its length, and an empty one no vector.
type counting struct {
	name  string
	calls int
}

func (m *counting) Name() string { return m.name }
func (m *counting) Close()       {}

func (m *counting) EmbedQuery(_ context.Context, text string) ([]float32, error) {
	m.calls++
	if text == "" {
		return nil, nil
	}
	return []float32{float32(len(text)), 1}, nil
}

func (m *counting) Embed(ctx context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector, _ := m.EmbedQuery(ctx, text)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func TestTheCacheOutlivesARunAndATornWrite(t *testing.T) {
	dir := t.TempDir()
	run := func(name string, wantCalls int) {
		t.Helper()
		model := &counting{name: name}
		cached, err := Cached(model, dir)
		if err != nil {
			t.Fatal(err)
		}
		defer cached.Close()
		got, _ := cached.Embed(t.Context(), []string{"a", "", "ccc"})
		query, _ := cached.EmbedQuery(t.Context(), "bb")
		if want := [][]float32{{1, 1}, nil, {3, 1}, {2, 1}}; !reflect.DeepEqual(append(got, query), want) || model.calls != wantCalls {
			t.Errorf("got %v and %v in %d calls, want %v in %d", got, query, model.calls, want, wantCalls)
		}
	}
	run("one", 4)
	run("one", 0)

	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	data, _ := os.ReadFile(files[0])
	if err := os.WriteFile(files[0], data[:len(data)-3], 0o600); err != nil {
		t.Fatal(err)
	}
	run("one", 1)
	run("one", 0)
	run("another", 4)
}
