// Package embed turns text into vectors, with a model in this process or behind an
// OpenAI-compatible endpoint. It also runs the reranker's model, which never leaves this process.
package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"strings"
)

// The names that Config.Model knows.
const (
	English      = "english"
	Multilingual = "multilingual"
	None         = "none"
)

// maxTextBytes is where a text is cut before anything reads it, so that a huge text costs no
// more than a long one.
const maxTextBytes = 2048

// Model gives vectors of unit length. A text that the model cannot read (an empty one, or one
// in a script that it does not know) gets nil. It is safe for concurrent use.
type Model interface {
	// Name tells apart models whose vectors cannot be compared.
	Name() string
	// Embed works at low priority.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	// EmbedQuery is for a caller that is waiting.
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
	Close()
}

// Config chooses a model. Its zero value is the English model on one thread.
type Config struct {
	// Model is English (the default), Multilingual, None or a folder. With URL, it is the name
	// that the endpoint knows.
	Model string `yaml:"model"`
	// URL is the base of an OpenAI-compatible API, such as http://localhost:11434/v1.
	URL    string `yaml:"url"`
	APIKey string `yaml:"api_key"`
	// Threads is how many cores a model in this process may use.
	Threads int `yaml:"threads"`
	// Runtime is the path of an ONNX Runtime library to use in place of the fetched one.
	Runtime string `yaml:"runtime"`
	// Foreground is for a command whose user waits for every vector: nothing runs at low priority.
	Foreground bool `yaml:"-"`
}

// Validate reports what is wrong with the choice, without fetching or loading anything.
func (c Config) Validate() error {
	if c.Threads < 0 {
		return fmt.Errorf("embedding threads: %d is negative", c.Threads)
	}
	if c.URL != "" {
		if u, err := url.Parse(c.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("embedding URL: want an http or https address, such as http://localhost:11434/v1")
		}
		if c.Model == "" {
			return errors.New("embedding model: name the model that the endpoint should use")
		}
		return nil
	}
	if _, known := catalogue[cmp.Or(c.Model, English)]; known || c.Model == None {
		return nil
	}
	if info, err := os.Stat(c.Model); err != nil || !info.IsDir() {
		return fmt.Errorf("embedding model: %q is not %s, %s, %s or a folder", c.Model, English, Multilingual, None)
	}
	_, err := findNetwork(c.Model)
	return err
}

// Open loads the model, fetching what is not yet in the cache and saying so on progress. It
// returns nil for None.
func Open(ctx context.Context, c Config, progress io.Writer) (Model, error) {
	if err := c.Validate(); err != nil || c.Model == None {
		return nil, err
	}
	if c.URL != "" {
		base := strings.TrimSuffix(strings.TrimRight(c.URL, "/"), "/embeddings")
		return &endpoint{url: base + "/embeddings", model: c.Model, key: c.APIKey}, nil
	}

	name, dir, err := locate(ctx, cmp.Or(c.Model, English), progress)
	if err != nil {
		return nil, err
	}
	lib, err := c.library(ctx, progress)
	if err != nil {
		return nil, err
	}
	m, err := openLocal(lib, name, dir, max(c.Threads, 1), c.Foreground)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (c Config) library(ctx context.Context, progress io.Writer) (*library, error) {
	if c.Runtime != "" {
		return loadLibrary(c.Runtime)
	}
	path, err := fetchRuntime(ctx, progress)
	if err != nil {
		return nil, err
	}
	return loadLibrary(path)
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "") }

// normalise scales v to unit length in place. A vector with no direction becomes nil.
func normalise(v []float32) []float32 {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	if !(sum > 0) || math.IsInf(sum, 0) {
		return nil
	}
	length := math.Sqrt(sum)
	for i, x := range v {
		v[i] = float32(float64(x) / length)
	}
	return v
}
