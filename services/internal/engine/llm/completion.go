package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/weftlog/weft/services/internal/problem"
)

// prompt is one request for a completion.
type prompt struct {
	Task
	// input is a message's content: a text, or a list of parts.
	input any
	// plain leaves out the optional parameters.
	plain bool
}

// completion is the first choice of a reply.
type completion struct {
	Message      struct{ Content string }
	FinishReason string `json:"finish_reason"`
}

// statusError is a reply other than 200. Its body is left out, since servers quote the prompt.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the language model's server answered %d %s", int(e), http.StatusText(int(e)))
}

var errUnreachable = problem.Unavailable("the language model cannot be reached, or did not answer in time; try again")

func (p prompt) request(model string) map[string]any {
	system := p.Instructions
	request := map[string]any{"model": model}
	if p.plain {
		system += "\nReply with one JSON object that fits this schema, and nothing else: " + p.Schema
	} else {
		request["temperature"] = 0
		request["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": p.Name, "strict": true, "schema": json.RawMessage(p.Schema)},
		}
		if p.MaxTokens > 0 {
			request["max_tokens"] = p.MaxTokens
		}
	}
	request["messages"] = []map[string]any{{"role": "system", "content": system}, {"role": "user", "content": p.input}}
	return request
}

// complete makes one request.
func (c *Client) complete(ctx context.Context, p prompt) (completion, error) {
	status, body, err := c.post(ctx, p.request(c.cfg.Model))
	switch {
	case ctx.Err() != nil:
		return completion{}, ctx.Err()
	case err != nil && c.cfg.Logger != nil:
		return completion{}, problem.Conceal(c.cfg.Logger, errUnreachable.Wrap(err))
	case err != nil:
		return completion{}, err
	case status != http.StatusOK:
		return completion{}, statusError(status)
	}
	var reply struct{ Choices []completion }
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return completion{}, errors.New("the server's reply is not a chat completion; check llm.url")
	}
	return reply.Choices[0], nil
}

func (c *Client) post(ctx context.Context, request any) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.cfg.Timeout, defaultTimeout))
	defer cancel()
	body, err = json.Marshal(request)
	if err != nil {
		return 0, nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.cfg.URL, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.cfg.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+c.cfg.APIKey)
	}

	res, err := http.DefaultClient.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok { // Its text has the URL, which may hold a key.
		err = failure.Err
	}
	if err != nil {
		return 0, nil, fmt.Errorf("reach the language model: %w", err)
	}
	defer func() { _ = res.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(res.Body, maxReplyBytes))
	return res.StatusCode, body, err
}

func (c completion) cutOff() bool { return c.FinishReason == "length" }

// decode passes over the reasoning, fences and chatter that models put around JSON.
func (c completion) decode(answer any) error {
	content := c.Message.Content
	if _, after, thought := strings.Cut(content, "</think>"); thought {
		content = after
	}
	start := strings.IndexByte(content, '{')
	if start >= 0 && json.NewDecoder(strings.NewReader(content[start:])).Decode(answer) == nil {
		return nil
	}
	switch c.FinishReason {
	case "", "stop", "content_filter":
		return fmt.Errorf("%w: it is not the JSON that was asked for", ErrNonsense)
	}
	// Servers have words of their own for a reply that they broke off, such as abort and error.
	return fmt.Errorf("%w: its server broke off the reply", ErrUnfinished)
}
