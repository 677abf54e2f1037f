// Package llm calls a language model through OpenAI's chat completions API, which most servers of models speak.
package llm

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	defaultTimeout = time.Minute
	maxReplyBytes  = 1 << 20
)

// These errors are about one input. Any other is about the server or the account, and would meet every input.
var (
	// ErrNonsense means that the model works, and that asking again would get nothing usable either.
	ErrNonsense = errors.New("the language model's reply is unusable")
	// ErrUnfinished means that the model works, and that this input is worth trying again later.
	ErrUnfinished = errors.New("the language model did not finish")
)

// Config names a model. Without a URL there is none.
type Config struct {
	// URL is the API's base, such as http://localhost:11434/v1.
	URL    string `yaml:"url"`
	Model  string `yaml:"model"`
	APIKey string `yaml:"api_key"`
	// Timeout bounds one completion; zero means a minute.
	Timeout time.Duration `yaml:"timeout"`
	// Logger, if set, gets the text of network errors, so that the client's own may be shown to any caller.
	Logger *slog.Logger `yaml:"-"`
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

// Do gives the model a task and its input, and decodes the answer. The answer may still be false,
// or break the schema's bounds. Errors never quote the input or the answer, so they may be logged.
func (c *Client) Do(ctx context.Context, task Task, input string, answer any) error {
	return c.do(ctx, task, input, probeText, answer)
}

// Image is an encoded picture.
type Image struct {
	MediaType string
	Data      []byte
}

// Look is Do with an image for its input. The image is sent in the request, so the server fetches nothing.
func (c *Client) Look(ctx context.Context, task Task, image Image, answer any) error {
	return c.do(ctx, task, image.parts(), probeImage().parts(), answer)
}

func (i Image) parts() []map[string]any {
	inline := "data:" + i.MediaType + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
	return []map[string]any{{"type": "image_url", "image_url": map[string]string{"url": inline}}}
}

// do runs a task. The probe is an input of the same form that any working server takes, which tells a
// bad input from a failing server.
func (c *Client) do(ctx context.Context, task Task, input, probe, answer any) error {
	reply, err := c.negotiate(ctx, task, input)
	if mayBeTheInput(err) {
		reply, err = c.retryAfterProbe(ctx, task, input, probe)
	}
	if err == nil && reply.cutOff() {
		reply, err = c.retryWithoutLimit(ctx, task, input)
	}
	if err == nil {
		err = reply.decode(answer)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", task.Name, err)
	}
	return nil
}

// negotiate falls back to a plain request, since servers differ in whether they take a schema, a
// temperature and a limit by this name.
func (c *Client) negotiate(ctx context.Context, task Task, input any) (completion, error) {
	p := prompt{Task: task, input: input, plain: c.plain.Load()}
	reply, err := c.complete(ctx, p)
	if p.plain || !isRefusal(err) {
		return reply, err
	}
	p.plain = true
	reply, err = c.complete(ctx, p)
	if err == nil {
		c.plain.Store(true)
	}
	return reply, err
}
