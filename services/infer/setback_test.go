package infer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestOnlyAFinishedReadingMarksTextAsRead(t *testing.T) {
	t.Parallel()
	var hasCredit, hasRoom atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		content, reason := `{"facts": [{"line": 1, "entity": "mei", "property": "plays", "value": "oboe"}]}`, "stop"
		switch {
		case !hasCredit.Load(), strings.Contains(string(request), "Filtered"):
			w.WriteHeader(http.StatusBadRequest)
			return
		case strings.Contains(string(request), "oboe") && !hasRoom.Load():
			content, reason = content[:20], "length"
		}
		choice := map[string]any{"message": map[string]string{"content": content}, "finish_reason": reason}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{choice}})
	}))
	defer server.Close()
	config := filepath.Join(t.TempDir(), "weft.yaml")
	logtest.Check(t, os.WriteFile(config, fmt.Appendf(nil, "llm: {url: %q, model: m, read: true, every: 100ms}", server.URL), 0o600))
	s := wefttest.Start(t, "--config", config, "--embedding-model", "none")
	inferences := func() string { return s.Query("SELECT count() FROM evidence WHERE type = 'memory.inference'") }

	s.Publish("home", turns("a", "I play the oboe")[0], turns("b", "Filtered")[0], turns("c", "Hello")[0])
	eventually(t, "a complaint", func() bool { return strings.Contains(s.Log(), "check its key, credit and model") })
	s.Digest("home")
	if got := inferences(); got != "0" {
		t.Errorf("with no credit, %s batches were marked as read", got)
	}

	hasCredit.Store(true)
	eventually(t, "two cut-off replies", func() bool { return strings.Count(s.Log(), "cut off by a limit") >= 2 })
	eventually(t, "the other two batches", func() bool { return inferences() == "2" })

	hasRoom.Store(true)
	eventually(t, "the fact", func() bool { return s.Query("SELECT value FROM facts WHERE kind = 'inferred'") == "oboe" })
}
