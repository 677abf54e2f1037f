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

	"github.com/weftlog/weft/services/internal/testkit"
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
	testkit.Check(t, os.WriteFile(config, fmt.Appendf(nil, "llm: {url: %q, model: m, read: true, every: 100ms}", server.URL), 0o600))
	s := wefttest.Start(t, "--config", config, "--embedding-model", "none")
	inferences := func() string { return s.Query("SELECT count() FROM evidence WHERE type = 'memory.inference'") }

	s.Publish("home", turns("a", "I play the oboe")[0], turns("b", "Filtered")[0], turns("c", "Hello")[0])
	testkit.Until(t, "a complaint is there", func() bool { return strings.Contains(s.Log(), "check its key, credit and model") })
	s.Digest("home")
	if got := inferences(); got != "0" {
		t.Errorf("with no credit, %s batches were marked as read", got)
	}

	hasCredit.Store(true)
	testkit.Until(t, "two cut-off replies are there", func() bool { return strings.Count(s.Log(), "cut off by a limit") >= 2 })
	testkit.Until(t, "the other two batches are there", func() bool { return inferences() == "2" })

	hasRoom.Store(true)
	testkit.Until(t, "the fact is there", func() bool { return s.Query("SELECT value FROM facts WHERE kind = 'inferred'") == "oboe" })
}
