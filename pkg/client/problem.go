package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxProblemBytes is enough for a refusal of every event in a batch.
const maxProblemBytes = 4 << 20

// Problem is the server's refusal of a request: an RFC 9457 problem document.
type Problem struct {
	Status int    `json:"status"`
	Type   string `json:"type,omitempty"`
	Title  string `json:"title,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Rejected is set when every event of a batch was refused.
	Rejected []Rejection `json:"rejected,omitempty"`
	// RetryAfter is how long the server asked the caller to wait, if it did.
	RetryAfter time.Duration `json:"-"`
}

func (p *Problem) Error() string {
	status := fmt.Sprintf("%d %s", p.Status, http.StatusText(p.Status))
	if p.Detail == "" {
		return status
	}
	return fmt.Sprintf("%s (%s)", p.Detail, status)
}

// Temporary reports whether the same request may succeed later.
func (p *Problem) Temporary() bool {
	return p.Status >= 500 || p.Status == http.StatusTooManyRequests || p.Status == http.StatusRequestTimeout
}

// asProblem returns the *Problem in err, or one with no status.
func asProblem(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return &Problem{}
}

// refused reports whether the server answered, and would answer the same again.
func refused(err error) bool {
	p := asProblem(err)
	return p.Status != 0 && !p.Temporary()
}

func readProblem(resp *http.Response) *Problem {
	// The status is worth reporting even if the body is cut short.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxProblemBytes))
	p := new(Problem)
	if json.Unmarshal(body, p) != nil {
		// A proxy answered. The start of its page usually says why.
		const excerpt = 200
		p = &Problem{Detail: strings.Join(strings.Fields(strings.ToValidUTF8(string(body[:min(len(body), excerpt)]), "")), " ")}
	}
	p.Status = resp.StatusCode
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16); err == nil {
		p.RetryAfter = time.Duration(seconds) * time.Second
	}
	return p
}
