package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/engine/npm"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/server"
)

// benches opens suites in this process, for the commands that need no server.
type benches struct {
	embedding embed.Config
	model     embed.Model
	opened    []os.FileInfo
}

func addBenchFlags(cmd *cobra.Command) *benches {
	b := &benches{embedding: server.DefaultConfig().Embedding}
	b.embedding.Foreground = true
	addEmbeddingFlags(cmd.Flags(), &b.embedding)
	return b
}

func (b *benches) open(cmd *cobra.Command, dirs []string) (bench.Set, error) {
	var suites []bench.Suite
	for _, dir := range dirs {
		s, err := b.read(cmd, dir)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(suites, func(other bench.Suite) bool { return other.Name == s.Name }) {
			s.Name = dir
		}
		suites = append(suites, s)
	}
	if b.model == nil && slices.ContainsFunc(suites, func(s bench.Suite) bool { return len(s.Questions) > 0 }) {
		if err := b.loadModel(cmd); err != nil {
			return nil, fmt.Errorf("%w\nTo go by words alone, give --embedding-model none", err)
		}
	}
	var set bench.Set
	for _, s := range suites {
		set = append(set, bench.New(s, bench.InProcess(b.model, embeddingProgress(cmd, s.Name))))
	}
	return set, nil
}

func (b *benches) read(cmd *cobra.Command, dir string) (bench.Suite, error) {
	s, err := suite.Read(dir)
	if err != nil {
		return s, err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return s, err
	}
	if slices.ContainsFunc(b.opened, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
		return s, fmt.Errorf("%s is named twice", dir)
	}
	b.opened = append(b.opened, info)
	if len(s.Refused) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(s.Refused)))
		note(cmd, "%s: left out %s that ingest would refuse, such as %q: %s", dir, model.SayCount(len(s.Refused), "event"), first, plain(s.Refused[first]))
	}
	return s, nil
}

func (b *benches) loadModel(cmd *cobra.Command) error {
	model, err := embed.Open(cmd.Context(), b.embedding, cmd.ErrOrStderr())
	if err != nil || model == nil {
		return err
	}
	dir, err := npm.CacheDir()
	if err == nil {
		b.model, err = embed.Cached(model, filepath.Join(dir, "embeddings"))
	}
	if err != nil {
		model.Close()
	}
	return err
}

func (b *benches) close() {
	if b.model != nil {
		b.model.Close()
	}
}

// embeddingProgress stays silent about work that is quick.
func embeddingProgress(cmd *cobra.Command, name string) func(done, total int) {
	const every = 10 * time.Second
	var last time.Time
	previous := 0
	return func(done, total int) {
		if done <= previous || last.IsZero() {
			last = time.Now() // Another index has begun.
		}
		previous = done
		if time.Since(last) > every {
			last = time.Now()
			note(cmd, "Embedding %s: %d of %d. Later runs reuse these.", plain(name), done, total)
		}
	}
}

// choice is a strategy as a command line gives it: a source, and settings laid over it.
type choice struct {
	source string
	sets   []string
}

func addSetFlag(cmd *cobra.Command) *choice {
	c := new(choice)
	cmd.Flags().StringArrayVar(&c.sets, "set", nil, "change one field, as `PATH=VALUE`; may be repeated")
	return c
}

func addChoiceFlags(cmd *cobra.Command, usage string) *choice {
	c := addSetFlag(cmd)
	cmd.Flags().StringVar(&c.source, "strategy", "", usage)
	return c
}

// document reads the choice without judging it, so that the gates can. The source is a file, - for
// standard input, or an id in the history; without one it is base.
func (c *choice) document(cmd *cobra.Command, base strategy.Strategy, history govern.History) (json.RawMessage, error) {
	raw, err := []byte(govern.Document(base)), error(nil)
	if known, unknown := history.Find(c.source); unknown == nil {
		raw = govern.Document(known)
	} else if c.source == "-" {
		raw, err = io.ReadAll(cmd.InOrStdin())
	} else if c.source != "" {
		raw, err = os.ReadFile(c.source)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; a strategy is a JSON file, default, or an id from weft strategy history", err)
	}

	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return nil, fmt.Errorf("%s is not JSON: %w", c.source, err)
	}
	doc, ok := value.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s is not a JSON object, such as weft strategy show prints", c.source)
	}
	for _, set := range c.sets {
		path, value, ok := strings.Cut(set, "=")
		if !ok || path == "" {
			return nil, fmt.Errorf("--set %q: want PATH=VALUE, such as recall.dates=1.5", set)
		}
		overlay(doc, strings.Split(path, "."), value)
	}
	return json.Marshal(doc)
}

// overlay takes a value that is not JSON for a string.
func overlay(doc map[string]any, path []string, value string) {
	for _, name := range path[:len(path)-1] {
		section, ok := doc[name].(map[string]any)
		if !ok {
			section = map[string]any{}
		}
		doc[name], doc = section, section
	}
	var parsed any = value
	if raw := bytes.TrimSpace([]byte(value)); json.Valid(raw) {
		_ = json.Unmarshal(raw, &parsed) // A number too large to hold stays a string, and is refused as one.
	}
	doc[path[len(path)-1]] = parsed
}

func (c *choice) strategy(cmd *cobra.Command, base strategy.Strategy, history govern.History) (strategy.Strategy, error) {
	doc, err := c.document(cmd, base, history)
	if err != nil {
		return base, err
	}
	return strategy.Parse(doc)
}

// each gives every suite its strategy, which unless a source is named starts from the suite's own.
func (c *choice) each(cmd *cobra.Command, set bench.Set, use func(*bench.Bench, strategy.Strategy) error) (err error) {
	var s strategy.Strategy
	for i, b := range set {
		if i == 0 || c.source == "" {
			s, err = c.strategy(cmd, b.Own(), nil)
		}
		if err == nil {
			err = use(b, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
