package ingest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/problem"
)

// ServeEvents answers POST events: one event, a batch, JSON Lines or CloudEvents binary mode,
// any of them gzipped.
func (s *Service) ServeEvents(w http.ResponseWriter, r *http.Request, household string, from access.Sender) {
	events, err := readEvents(w, r)
	var result Result
	if err == nil {
		result, err = s.Publish(r.Context(), household, events, from)
	}
	refusal := problem.AsRefusal(err)
	switch {
	case refusal != nil:
		refusal.Write(w)
	case errors.Is(err, context.Canceled):
		problem.Write(w, http.StatusServiceUnavailable, "the request was cancelled; send it again")
	case err != nil:
		s.conceal(err).Write(w)
	case result.Accepted == 0 && len(result.Rejected) > 0:
		problem.WriteWith(w, http.StatusUnprocessableEntity, describe(result.Rejected[:1], result),
			map[string]any{"accepted": 0, "rejected": result.Rejected})
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // It fails only if the client has gone.
	}
}

// describe puts rejections in one line.
func describe(rejected []Rejection, r Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d of %d events rejected", len(r.Rejected), len(r.Rejected)+r.Accepted)
	for _, x := range rejected {
		fmt.Fprintf(&text, "; index %d: %v", x.Index, &event.FieldError{Field: x.Field, Reason: x.Reason})
	}
	return text.String()
}

func readEvents(w http.ResponseWriter, r *http.Request) ([][]byte, error) {
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch media {
	case "application/cloudevents+json", "application/cloudevents-batch+json":
		return splitJSON(body)
	case "application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonl",
		"application/jsonlines", "application/x-jsonlines", "application/json-lines":
		return splitLines(body)
	}
	if strings.HasPrefix(media, "application/cloudevents") {
		return nil, fmt.Errorf("%w: CloudEvents must be in the JSON format", problem.ErrUnsupported)
	}
	if isBinaryMode(r.Header) {
		return fromBinaryMode(r.Header, body)
	}

	// Tools such as curl label anything as a form, so go by what the body looks like.
	first, rest, _ := bytes.Cut(trim(body), []byte("\n"))
	if len(rest) > 0 && first[0] == '{' && json.Valid(first) {
		return splitLines(body)
	}
	return splitJSON(body)
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > event.MaxBatchBytes {
		return nil, errTooManyBytes
	}
	from := http.MaxBytesReader(w, r.Body, event.MaxBatchBytes)
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		plain, err := gzip.NewReader(from)
		if err != nil {
			return nil, fmt.Errorf("%w: the body is not gzip: %w", problem.ErrMalformed, err)
		}
		from = http.MaxBytesReader(w, plain, event.MaxBatchBytes)
	default:
		return nil, fmt.Errorf("%w: Content-Encoding must be gzip or absent", problem.ErrUnsupported)
	}

	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(from)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooManyBytes
	}
	if err != nil {
		return nil, fmt.Errorf("%w: read the body: %w", problem.ErrMalformed, err)
	}
	return body.Bytes(), nil
}
