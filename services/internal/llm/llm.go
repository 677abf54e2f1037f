// Package llm calls a language model through OpenAI's chat completions API, which most servers of models speak.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	defaultTimeout = time.Minute
	maxReplyBytes  = 1 << 20
)

// ErrNonsense means that the model was reached, and that this prompt got nothing usable from it.
// After any other error, the same prompt is worth trying again.
var ErrNonsense = errors.New("the language model's reply is unusable")

// Config names a model. Without a URL there is none.
type Config struct {
	// URL is the API's base, such as http://localhost:11434/v1.
	URL    string `yaml:"url"`
	Model  string `yaml:"model"`
	APIKey string `yaml:"api_key"`
	// Timeout bounds one completion; zero means a minute.
	Timeout time.Duration `yaml:"timeout"`
}

// Validate accepts the zero value.
func (c Config) Validate() error {
	switch base, err := url.Parse(c.URL); {
	case c.URL == "" && c.Model == "":
		return nil
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "":
		return errors.New("llm.url: give the base of an OpenAI-compatible API, such as http://localhost:11434/v1")
	case c.Model == "":
		return errors.New("llm.model: name the model")
	case c.Timeout < 0:
		return errors.New("llm.timeout: must not be negative")
	}
	return nil
}

// Client is safe for concurrent use.
type Client struct {
	cfg Config
	// plain is set once the server has refused the optional parameters, and accepted a request without them.
	plain atomic.Bool
}

// New does not connect.
func New(cfg Config) *Client { return &Client{cfg: cfg} }

// Model is the model's name.
func (c *Client) Model() string { return c.cfg.Model }

// Task is a kind of question whose answer is a JSON object.
type Task struct {
	Name         string
	Instructions string
	Schema       string // of the answer, as JSON Schema
	MaxTokens    int
}

// errRefused is a server's complaint about the request itself.
var errRefused = fmt.Errorf("%w: the server refused the prompt", ErrNonsense)

// Do gives the model a task and its input, and decodes the answer. The answer may still be false,
// or break the schema's bounds. Errors never quote the input or the answer, so they may be logged.
func (c *Client) Do(ctx context.Context, task Task, input string, answer any) error {
	return c.do(ctx, task, input, answer)
}

// Image is an encoded picture.
type Image struct {
	MediaType string
	Data      []byte
}

// Look is Do with an image for its input. The image is sent in the request, so the server fetches nothing.
func (c *Client) Look(ctx context.Context, task Task, image Image, answer any) error {
	inline := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
	return c.do(ctx, task, []map[string]any{{"type": "image_url", "image_url": map[string]string{"url": inline}}}, answer)
}

// do takes a message's content: a text, or a list of parts.
func (c *Client) do(ctx context.Context, task Task, input, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.cfg.Timeout, defaultTimeout))
	defer cancel()

	plain := c.plain.Load()
	content, err := c.complete(ctx, task, input, plain)
	if errors.Is(err, errRefused) && !plain {
		// Servers differ in whether they take a schema, a temperature and a limit by this name.
		if content, err = c.complete(ctx, task, input, true); err == nil {
			c.plain.Store(true)
		}
	}
	if err == nil {
		err = decodeObject(content, answer)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", task.Name, err)
	}
	return nil
}

func (c *Client) complete(ctx context.Context, task Task, input any, plain bool) (string, error) {
	system := task.Instructions
	request := map[string]any{"model": c.cfg.Model}
	if plain {
		system += "\nReply with one JSON object that fits this schema, and nothing else: " + task.Schema
	} else {
		request["temperature"], request["max_tokens"] = 0, task.MaxTokens
		request["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": task.Name, "strict": true, "schema": json.RawMessage(task.Schema)},
		}
	}
	request["messages"] = []map[string]any{{"role": "system", "content": system}, {"role": "user", "content": input}}

	body, err := c.post(ctx, request)
	if err != nil {
		return "", err
	}
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return "", errors.New("the server's reply is not a chat completion; check llm.url")
	}
	return reply.Choices[0].Message.Content, nil
}

func (c *Client) post(ctx context.Context, request any) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.cfg.URL, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if req.Header.Set("Content-Type", "application/json"); c.cfg.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+c.cfg.APIKey)
	}

	res, err := http.DefaultClient.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok { // Its text has the URL, which may hold a key.
		return nil, fmt.Errorf("reach the language model: %w", failure.Err)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()

	switch res.StatusCode {
	case http.StatusOK:
		return io.ReadAll(io.LimitReader(res.Body, maxReplyBytes))
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return nil, errRefused
	default:
		return nil, fmt.Errorf("the language model's server answered %d %s", res.StatusCode, http.StatusText(res.StatusCode))
	}
}

// decodeObject passes over the reasoning, fences and chatter that models put around JSON.
func decodeObject(content string, answer any) error {
	if _, after, thought := strings.Cut(content, "</think>"); thought {
		content = after
	}
	start := strings.IndexByte(content, '{')
	if start < 0 || json.NewDecoder(strings.NewReader(content[start:])).Decode(answer) != nil {
		return fmt.Errorf("%w: it is not the JSON that was asked for", ErrNonsense)
	}
	return nil
}
