package index_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/query"
)

func TestARefusedTextCostsOnlyItsOwnVector(t *testing.T) {
	var vectors endpoint
	var noCredit atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var data []body
		for i, said := range request.Input {
			switch {
			case noCredit.Load(), strings.Contains(said, "forbidden"):
				w.WriteHeader(http.StatusBadRequest)
				return
			case len(request.Input) > 10:
				w.WriteHeader(http.StatusRequestEntityTooLarge)
				return
			case len(said) > 600:
				w.WriteHeader(http.StatusInternalServerError)
				return
			case strings.Contains(said, "overflowing"):
				_, _ = io.WriteString(w, `{"data":[{"index":0,"embedding":[NaN]}]}`)
				return
			}
			data = append(data, body{"index": i, "embedding": vectors.embed(said)})
		}
		_ = json.NewEncoder(w).Encode(body{"data": data})
	}))
	defer server.Close()
	h := start(t, "--embedding-url", server.URL, "--embedding-model", "scripted")
	embedded := func() string { return h.Query("SELECT uniqExact(id) FROM weft_store.vectors WHERE kind = 'event'") }

	events := []event.Event{note("bad", "forbidden fruit", 1), note("nan", "overflowing gutter", 2), note("long", strings.Repeat("marathon ", 200), 3)}
	for i := range 20 {
		events = append(events, note(fmt.Sprint(i), fmt.Sprint("tea number ", i), 4+i))
	}

	// The same status for every text is the account's fault, and costs no text its vector.
	noCredit.Store(true)
	h.Publish("home", events...)
	if err := h.post("sync", nil, nil); err == nil || !strings.Contains(err.Error(), "vectors cannot be updated") {
		t.Errorf("with no credit, sync gave %v", err)
	}
	noCredit.Store(false)
	h.sync()
	if got := embedded(); got != "21" {
		t.Errorf("%s events have a vector, want all but two", got)
	}
	h.wantFirst(body{"query": "marathon"}, "long", query.Hybrid)
	h.wantFirst(body{"query": "fruit"}, "bad", query.Hybrid)
	if log := h.Log(); !strings.Contains(log, "refuses some texts") || strings.Contains(log, "fruit") {
		t.Errorf("the log is:\n%s", log)
	}
}
