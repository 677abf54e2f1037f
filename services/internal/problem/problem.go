// Package problem writes HTTP errors as RFC 9457 problem documents.
package problem

import (
	"encoding/json"
	"maps"
	"net/http"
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
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(doc) // It fails only if the client has gone.
}
