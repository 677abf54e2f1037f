package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	endpointTimeout = 2 * time.Minute
	maxReplyBytes   = 64 << 20
)

// ErrRefused means that an endpoint answered, but gave no vectors, in a way that one of the texts may have caused.
var ErrRefused = errors.New("the request was refused")

// outages are the statuses that say nothing of the texts.
var outages = []int{
	http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusNotFound, http.StatusRequestTimeout, http.StatusTooManyRequests,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// endpoint is a model behind OpenAI's embeddings API.
type endpoint struct{ url, model, key string }

func (e *endpoint) Name() string { return e.model }
func (e *endpoint) Close()       {}

func (e *endpoint) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := e.Embed(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (e *endpoint) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var input []string
	var places []int
	for i, text := range texts {
		// The API refuses a whole batch for one empty text.
		text = strings.TrimSpace(clip(text))
		if text != "" {
			input = append(input, text)
			places = append(places, i)
		}
	}
	if len(input) == 0 {
		return vectors, nil
	}
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	if err := e.post(ctx, map[string]any{"model": e.model, "input": input, "encoding_format": "float"}, &reply); err != nil {
		return nil, fmt.Errorf("embeddings endpoint: %w", err)
	}
	if len(reply.Data) != len(input) {
		return nil, fmt.Errorf("embeddings endpoint: %w: %d vectors came back for %d texts", ErrRefused, len(reply.Data), len(input))
	}
	seen := make([]bool, len(input))
	for _, result := range reply.Data {
		if result.Index < 0 || result.Index >= len(input) || seen[result.Index] {
			return nil, fmt.Errorf("embeddings endpoint: index %d is out of range or repeated", result.Index)
		}
		if len(result.Embedding) == 0 || len(result.Embedding) != len(reply.Data[0].Embedding) {
			return nil, fmt.Errorf("embeddings endpoint: %w: vector %d has %d dimensions, and the first has %d",
				ErrRefused, result.Index, len(result.Embedding), len(reply.Data[0].Embedding))
		}
		seen[result.Index] = true
		vectors[places[result.Index]] = normalise(result.Embedding)
	}
	return vectors, nil
}

func (e *endpoint) post(ctx context.Context, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, endpointTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		req.Header.Set("Authorization", "Bearer "+e.key)
	}
	resp, err := http.DefaultClient.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok { // Its text has the URL, which may hold a key.
		return failure.Err
	}
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	// No error shows the body, since servers quote the text and errors are logged.
	if slices.Contains(outages, resp.StatusCode) {
		return fmt.Errorf("model %q: %s", e.model, resp.Status)
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("model %q: %w: %s", e.model, ErrRefused, resp.Status)
	}
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, reply); err != nil { // Some servers write NaN, which is not JSON.
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return nil
}
