package embed

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/internal/engine/npm"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

// reference is what sentence-transformers 5.3 gives, on PyTorch, for the full-precision model.
type reference struct {
	Text   string
	IDs    []int64
	Vector []float32
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func checkAgainstReference(t *testing.T, name string, least float32) Model {
	t.Helper()
	var references map[string][]reference
	doc, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(doc, &references)
	}
	if err != nil || len(references[name]) == 0 {
		t.Fatalf("no reference vectors for %s: %v", name, err)
	}
	if _, _, err := locate(t.Context(), name, io.Discard); err != nil {
		peer.Missing(t, "the %s model (%v)", name, err)
	}
	m, err := Open(t.Context(), Config{Model: name}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	for _, want := range references[name] {
		if ids := m.(*local).tokenizer.encode(want.Text); !slices.Equal(ids, want.IDs) {
			t.Errorf("%q: tokens %v, want %v", want.Text, ids, want.IDs)
		}
		got, err := m.Embed(t.Context(), []string{want.Text})
		if err != nil || len(got[0]) != len(want.Vector) {
			t.Fatalf("%q: %v, %v", want.Text, got, err)
		}
		cosine := dot(got[0], want.Vector)
		t.Logf("cosine %.4f: %s", cosine, want.Text)
		if cosine < least {
			t.Errorf("%q: cosine to the reference is %f, want %f", want.Text, cosine, least)
		}
		if query, err := m.EmbedQuery(t.Context(), want.Text); err != nil || !slices.Equal(query, got[0]) {
			t.Errorf("%q: a query gets another vector (%v)", want.Text, err)
		}
	}
	return m
}

func TestEnglishModel(t *testing.T) {
	m := checkAgainstReference(t, English, 0.98) // Its weights are rounded to 8 bits.

	got, err := m.Embed(t.Context(), []string{"", " \x00\xff", "伊森的运动包还在门口", strings.Repeat("long text ", 1e5)})
	if err != nil || got[0] != nil || got[1] != nil || got[2] != nil || len(got[3]) != 384 {
		t.Errorf("want a vector for the long text alone, got %v, %v", got, err)
	}
	m.Close()
	if _, err := m.EmbedQuery(t.Context(), "late"); !errors.Is(err, os.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestMultilingualModel(t *testing.T) {
	if os.Getenv("CI") != "true" {
		t.Skip("downloads 480 MB; set CI=true to run it")
	}
	checkAgainstReference(t, Multilingual, 0.999)
}

func TestBadChoicesNameTheirCause(t *testing.T) {
	folder := func(files ...string) string {
		dir := t.TempDir()
		for i := 0; i < len(files); i += 2 {
			if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	const words = `{"model":{"type":"WordPiece","vocab":{"[CLS]":0,"[SEP]":1,"[UNK]":2}}}`
	const bert = `{"model_type":"bert","hidden_act":"gelu","num_attention_heads":1}`
	for want, c := range map[string]Config{
		"or a folder":          {Model: "englsh"},
		"holds none of":        {Model: folder()},
		"http or https":        {Model: "m", URL: "localhost:1"},
		"name the model":       {URL: "http://localhost:1"},
		"WordPiece or Unigram": {Model: folder("model.onnx", "x", tokenizerFile, `{"model":{"type":"BPE"}}`)},
		"model.onnx":           {Model: folder("model.onnx", "not a network", tokenizerFile, words)},
		"export it to ONNX":    {Model: folder(weightsFile, "", tokenizerFile, words, "config.json", `{"model_type":"mpnet"}`)},
		"header claims":        {Model: folder(weightsFile, "not safetensors", tokenizerFile, words, "config.json", bert)},
	} {
		if _, err := Open(t.Context(), c, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAlteredDownloadIsNotKept(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("altered")) }))
	defer hub.Close()
	cache := t.TempDir()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv(npm.CacheEnv, cache)
	if _, err := Open(t.Context(), Config{}, io.Discard); !errors.Is(err, npm.ErrChecksum) {
		t.Errorf("got %v, want a checksum mismatch", err)
	}
	if kept, _ := filepath.Glob(filepath.Join(cache, "models", "*", "*")); len(kept) > 0 {
		t.Errorf("kept %v", kept)
	}
}

func TestEndpoint(t *testing.T) {
	var reply string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer key" ||
			string(body) != `{"encoding_format":"float","input":["a","b"],"model":"m"}` {
			t.Errorf("unexpected request to %s: %s", r.URL, body)
		}
		if reply == "" {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = w.Write([]byte(reply))
	}))
	defer server.Close()
	m, err := Open(t.Context(), Config{Model: "m", URL: server.URL + "/v1/", APIKey: "key"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	texts := []string{"a", " ", "b"}

	reply = `{"data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[3,4]}]}`
	got, err := m.Embed(t.Context(), texts)
	if err != nil || !slices.EqualFunc(got, [][]float32{{0.6, 0.8}, nil, {0, 1}}, slices.Equal) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, bad := range map[string]string{
		"429":        "",
		"0 vectors":  `{}`,
		"repeated":   `{"data":[{"index":0,"embedding":[1]},{"index":0,"embedding":[1]}]}`,
		"dimensions": `{"data":[{"index":0,"embedding":[1]},{"index":1,"embedding":[1,2]}]}`,
	} {
		reply = bad
		if _, err := m.Embed(t.Context(), texts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
