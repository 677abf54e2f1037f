// Package problem writes HTTP errors as RFC 9457 problem documents, and keeps the text of internal
// errors from callers.
package problem

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
)

// ContentType is the media type of a problem document.
const ContentType = "application/problem+json"

// Write replies with a problem. Detail names the cause and, if it can, the cure.
func Write(w http.ResponseWriter, status int, detail string) {
	WriteWith(w, status, detail, nil)
}

// WriteWith adds extension members to the problem.
func WriteWith(w http.ResponseWriter, status int, detail string, members map[string]any) {
	doc := map[string]any{"type": "about:blank", "title": http.StatusText(status), "status": status, "detail": detail}
	maps.Copy(doc, members)

	w.Header().Set("Content-Type", ContentType)
	if (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable) && w.Header().Get("Retry-After") == "" {
		w.Header().Set("Retry-After", "1")
	}
	body, _ := json.Marshal(doc) // It holds only strings and numbers.
	body = append(body, '\n')
	// With a length, a client has the whole reply while the rest of its request is being drained.
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the client has gone.
}
