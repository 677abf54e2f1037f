package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/engine/llm"
)

var task = llm.Task{Name: "count", Instructions: "Count.", Schema: `{"type":"object"}`, MaxTokens: 9}

func completion(content string) string {
	quoted, _ := json.Marshal(content)
	return fmt.Sprintf(`{"choices":[{"message":{"role":"assistant","content":%s}}]}`, quoted)
}

func serve(t *testing.T, timeout time.Duration, script func(*http.Request, gjson.Result) (int, string)) *llm.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, reply := script(r, gjson.ParseBytes(body))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return llm.New(llm.Config{URL: server.URL + "/v1/", Model: "m", APIKey: "key", Timeout: timeout})
}

func TestReplies(t *testing.T) {
	const fine, nonsense, unfinished, outage = "fine", "nonsense", "unfinished", "outage"
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, completion(`{"n":3}`), fine},
		{200, completion("<think>{not this}</think>Sure!\n```json\n{\"n\": 3}\n```"), fine},
		{200, completion(`{"n":`), nonsense},
		{200, completion(`{"n":"secret"}`), nonsense},
		{200, `{"choices":[{"message":{"content":null,"refusal":"secret"}}]}`, nonsense},
		{200, `{"choices":[{"message":{"content":"Perhaps {\"n\":3}, or"},"finish_reason":"length"}]}`, unfinished},
		{200, `{"choices":[{"message":{"content":"{"},"finish_reason":"abort"}]}`, unfinished},
		{400, "secret is too long", nonsense},
		{403, "secret is flagged", unfinished},
		{500, "secret broke the server", unfinished},
		{200, "<html>secret", outage},
		{401, "secret", outage},
		{503, "secret", outage},
	} {
		model := serve(t, 0, func(r *http.Request, body gjson.Result) (int, string) {
			if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer key" || body.Get("model").Str != "m" {
				t.Errorf("the request was %s %s", r.URL, body)
			}
			if body.Get("messages.1.content").Str != "secret" {
				return 200, completion("{}")
			}
			return c.status, c.body
		})
		var answer struct{ N int }
		got, err := outage, model.Do(t.Context(), task, "secret", &answer)
		if errors.Is(err, llm.ErrNonsense) {
			got = nonsense
		} else if errors.Is(err, llm.ErrUnfinished) {
			got = unfinished
		} else if err == nil && answer.N == 3 {
			got = fine
		}
		if got != c.want || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%d %s: got %s (%v), want %s", c.status, c.body, got, err, c.want)
		}
	}
}

func blamesTheInput(err error) bool {
	return err == nil || errors.Is(err, llm.ErrNonsense) || errors.Is(err, llm.ErrUnfinished)
}

func TestAFailureOfEveryInputIsNotTheInputs(t *testing.T) {
	for _, status := range []int{400, 403, 422, 500} {
		model := serve(t, 0, func(*http.Request, gjson.Result) (int, string) { return status, "" })
		if err := model.Do(t.Context(), task, "tea", new(struct{})); blamesTheInput(err) {
			t.Errorf("%d: got %v", status, err)
		}
	}

	textOnly := serve(t, 0, func(_ *http.Request, body gjson.Result) (int, string) {
		if body.Get("messages.1.content").IsArray() {
			return 400, ""
		}
		return 200, completion("{}")
	})
	if err := textOnly.Look(t.Context(), task, llm.Image{MediaType: "image/png"}, new(struct{})); blamesTheInput(err) {
		t.Errorf("a model that takes no images: got %v", err)
	}
}

func TestAModelThatReasonsPastTheLimit(t *testing.T) {
	model := serve(t, 0, func(_ *http.Request, body gjson.Result) (int, string) {
		if body.Get("max_tokens").Exists() {
			return 200, `{"choices":[{"message":{"content":null},"finish_reason":"length"}]}`
		}
		return 200, completion(`{"n":3}`)
	})
	var answer struct{ N int }
	if err := model.Do(t.Context(), task, "tea", &answer); err != nil || answer.N != 3 {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestTheServersAddressGoesToTheLogAlone(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	var log strings.Builder
	model := llm.New(llm.Config{URL: gone.URL, Model: "m", Logger: slog.New(slog.NewTextHandler(&log, nil))})
	err := model.Do(t.Context(), task, "tea", new(struct{}))
	if address := gone.Listener.Addr().String(); blamesTheInput(err) || strings.Contains(err.Error(), address) || !strings.Contains(log.String(), address) {
		t.Errorf("got %v, and the log has %s", err, &log)
	}
}

func TestAServerThatTakesNoSchema(t *testing.T) {
	refusals := make(chan struct{}, 9)
	model := serve(t, 0, func(_ *http.Request, body gjson.Result) (int, string) {
		if body.Get("response_format.json_schema.schema.type").Str == "object" {
			refusals <- struct{}{}
			return 400, ""
		}
		if !strings.Contains(body.Get("messages.0.content").Str, task.Schema) {
			t.Error("the schema is not in the prompt")
		}
		return 200, completion("{}")
	})
	for range 2 {
		if err := model.Do(t.Context(), task, "", new(struct{})); err != nil || len(refusals) != 1 {
			t.Errorf("%v, after %d refusals", err, len(refusals))
		}
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	model := serve(t, 50*time.Millisecond, func(r *http.Request, _ gjson.Result) (int, string) {
		<-r.Context().Done()
		return 200, ""
	})
	if err := model.Do(t.Context(), task, "", new(struct{})); err == nil || !strings.Contains(err.Error(), "deadline") {
		t.Errorf("got %v", err)
	}
}
