// Package client is Weft's SDK. A gateway sends events through a Publisher; an assistant reads
// and watches a Household.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/weftlog/weft/pkg/event"
)

// Client calls one Weft server. It is safe for concurrent use.
type Client struct {
	// HTTP makes the requests. Replace it before the first call, for a proxy or private certificates.
	HTTP *http.Client

	url, token string
}

// New makes a client for the server at a URL such as http://127.0.0.1:8080. It does not connect.
func New(serverURL, token string) *Client {
	return &Client{HTTP: http.DefaultClient, url: strings.TrimRight(serverURL, "/"), token: token}
}

// Do calls a path such as /v1/households. It sends body, unless nil, as JSON, and decodes the
// reply into out, unless nil; an out that is an io.Writer gets the reply's bytes. A refusal is a *Problem.
func (c *Client) Do(ctx context.Context, method, path string, query url.Values, body, out any) error {
	var encoded []byte
	if body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return fmt.Errorf("encode the request: %w", err)
		}
	}
	return c.send(ctx, method, path, query, "application/json", encoded, out)
}

func (c *Client) send(ctx context.Context, method, path string, query url.Values, contentType string, body []byte, out any) error {
	if !strings.HasPrefix(c.url, "http://") && !strings.HasPrefix(c.url, "https://") {
		return fmt.Errorf("the server's URL %q must start with http:// or https://", c.url)
	}
	target := c.url + path
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	if body != nil {
		req.Header.Set("Content-Type", contentType)
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()

	if resp.StatusCode/100 != 2 {
		return readProblem(resp)
	}
	switch out := out.(type) {
	case nil:
		_, err = io.Copy(io.Discard, resp.Body)
	case io.Writer:
		_, err = io.Copy(out, resp.Body)
	default:
		err = json.NewDecoder(resp.Body).Decode(out)
	}
	if err != nil {
		return fmt.Errorf("read the reply to %s %s: %w", method, path, err)
	}
	return nil
}

// Households lists the households that the token can see.
func (c *Client) Households(ctx context.Context) ([]string, error) {
	var reply page[struct{ Household string }]
	if err := c.Do(ctx, http.MethodGet, "/v1/households", nil, nil, &reply); err != nil {
		return nil, err
	}
	names := make([]string, len(reply.Items))
	for i, entry := range reply.Items {
		names[i] = entry.Household
	}
	return names, nil
}

// Household is a client for one household's routes.
type Household struct {
	client *Client
	name   string
}

// Household addresses a household, which need not exist yet: the owner's first event creates it.
func (c *Client) Household(name string) *Household { return &Household{c, name} }

// Name returns the household's handle.
func (h *Household) Name() string { return h.name }

// Do is Client.Do for a route under the household, such as "forget".
func (h *Household) Do(ctx context.Context, method, route string, query url.Values, body, out any) error {
	if err := h.checkName(); err != nil {
		return err
	}
	return h.client.Do(ctx, method, h.path(route), query, body, out)
}

func (h *Household) path(route string) string { return "/v1/households/" + h.name + "/" + route }

// checkName keeps a name from being read as part of a path or a subject.
func (h *Household) checkName() error { return checkHandle("household", h.name) }

func checkHandle(what, name string) error {
	if !event.ValidHandle(name) {
		return fmt.Errorf("the %s %q is not a handle: use up to %d lower-case letters, digits, - and _",
			what, name, event.MaxHandleLength)
	}
	return nil
}
