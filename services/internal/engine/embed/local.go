package embed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// local is a model that runs in this process.
type local struct {
	name      string
	tokenizer *tokenizer

	mu      sync.RWMutex // Held for reading while the session runs.
	session *session     // Nil once closed.
	// background feeds a thread of low priority, so that embedding takes only spare time.
	background chan func()
}

// networkFiles are where a model's folder may hold its network, in order of preference.
var networkFiles = []string{"model.onnx", "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx", weightsFile}

func findNetwork(dir string) (string, error) {
	for _, name := range networkFiles {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
	}
	return "", fmt.Errorf("%s holds none of %q", dir, networkFiles)
}

func openLocal(lib *library, name, dir string, threads int, foreground bool) (*local, error) {
	words, err := readTokenizer(dir)
	if err != nil {
		return nil, err
	}
	m := &local{name: name, tokenizer: words, background: make(chan func())}
	path, err := findNetwork(dir)
	if err != nil {
		return nil, err
	}
	var network []byte
	if filepath.Base(path) == weightsFile {
		network, err = bertNetwork(dir)
	} else {
		network, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}

	go func() {
		// The thread is never unlocked, so it ends with this goroutine and its priority with it.
		runtime.LockOSThread()
		if !foreground {
			lowerPriority()
		}
		for work := range m.background {
			work()
		}
	}()
	// The runtime's own threads inherit the priority of the one that makes the session.
	m.inBackground(func() { m.session, err = lib.newSession(network, filepath.Dir(path), threads) })
	if err != nil {
		close(m.background)
		return nil, fmt.Errorf("load %s: %w", path, err)
	}
	return m, nil
}

func (m *local) inBackground(work func()) {
	done := make(chan struct{})
	m.background <- func() {
		defer close(done)
		work()
	}
	<-done
}

func (m *local) Name() string { return m.name }

func (m *local) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		err := ctx.Err()
		if err == nil {
			vectors[i], err = m.embed(text, m.inBackground)
		}
		if err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

func (m *local) EmbedQuery(_ context.Context, text string) ([]float32, error) {
	return m.embed(text, func(work func()) { work() })
}

// embed is the mean of the tokens' vectors, at unit length.
func (m *local) embed(text string, schedule func(func())) (vector []float32, err error) {
	ids := m.tokenizer.encode(text)
	if !m.tokenizer.readable(ids) {
		return nil, nil
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.session == nil {
		return nil, fmt.Errorf("model %s: %w", m.name, os.ErrClosed)
	}
	schedule(func() {
		err = m.session.run(ids, len(ids), func(rows []float32) error {
			if len(rows)%len(ids) != 0 {
				return fmt.Errorf("the network's output %q is not a vector per token", m.session.output)
			}
			vector = make([]float32, len(rows)/len(ids))
			for ; len(rows) > 0; rows = rows[len(vector):] {
				for i := range vector {
					vector[i] += rows[i]
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, fmt.Errorf("run model %s: %w", m.name, err)
	}
	return normalise(vector), nil
}

func (m *local) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.session != nil {
		m.session.close()
		m.session = nil
		close(m.background)
	}
}
