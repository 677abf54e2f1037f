package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"sync"
)

const probeText = "Good morning."

// probeImage is larger than the least that vision models take.
var probeImage = sync.OnceValue(func() Image {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 64, 64))) // A buffer cannot fail.
	return Image{"image/png", data.Bytes()}
})

// isRefusal reports a server's complaint about the request.
func isRefusal(err error) bool {
	status, _ := errors.AsType[statusError](err)
	return status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity
}

// mayBeTheInput reports whether the input could have caused an error: a refusal, a block by a content
// filter in front of the model, or a server error.
func mayBeTheInput(err error) bool {
	status, _ := errors.AsType[statusError](err)
	return isRefusal(err) || status == http.StatusForbidden || status == http.StatusInternalServerError
}

// retryAfterProbe finds out whether a failure was the input's. Its status does not say: providers
// answer 400 for a bad key and for an empty account too, each in words of its own.
func (c *Client) retryAfterProbe(ctx context.Context, task Task, input, probe any) (completion, error) {
	if err := c.probe(ctx, task, probe); err != nil {
		return completion{}, err
	}
	reply, failure := c.negotiate(ctx, task, input)
	if !mayBeTheInput(failure) {
		return reply, failure
	}
	// The account may have run out just before the retry.
	if err := c.probe(ctx, task, probe); err != nil {
		return completion{}, err
	}
	if isRefusal(failure) {
		return completion{}, fmt.Errorf("%w: the server refused this input, and takes others", ErrNonsense)
	}
	return completion{}, fmt.Errorf("%w: %w for this input, and takes others", ErrUnfinished, failure)
}

func (c *Client) probe(ctx context.Context, task Task, probe any) error {
	_, err := c.negotiate(ctx, task, probe)
	if mayBeTheInput(err) {
		return fmt.Errorf("%w even for a plain input; check its key, credit and model", err)
	}
	return err
}

// retryWithoutLimit serves a model that reasons at length before it answers. The timeout still bounds it.
func (c *Client) retryWithoutLimit(ctx context.Context, task Task, input any) (completion, error) {
	cutOff := fmt.Errorf("%w: its reply was cut off by a limit on its length", ErrUnfinished)
	if c.plain.Load() { // The limit was not ours.
		return completion{}, cutOff
	}
	task.MaxTokens = 0
	reply, err := c.complete(ctx, prompt{Task: task, input: input})
	if err != nil || reply.cutOff() {
		return completion{}, cutOff
	}
	return reply, nil
}
