package infer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// scripted is a model's server whose answers a test chooses. The answer "" is an outage.
type scripted struct {
	mu      sync.Mutex
	script  func(task, prompt string) string
	prompts []string
}

func (m *scripted) play(script func(task, prompt string) string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.prompts = script, nil
}

func (m *scripted) saw() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.prompts, "\n")
}

func (m *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	prompt := gjson.GetBytes(body, "messages.1.content").String()
	m.mu.Lock()
	script := m.script
	m.prompts = append(m.prompts, prompt)
	m.mu.Unlock()

	content := script(gjson.GetBytes(body, "response_format.json_schema.name").Str, prompt)
	if content == "" {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": content}}}})
}

func outage(string, string) string { return "" }

func start(t *testing.T, settings string) (*wefttest.Server, *scripted) {
	model := &scripted{script: outage}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	config := filepath.Join(t.TempDir(), "weft.yaml")
	testkit.Check(t, os.WriteFile(config, fmt.Appendf(nil, "llm: {%s, every: 100ms}", settings), 0o600))
	return wefttest.Start(t, "--config", config, "--llm-url", server.URL, "--llm-model", "scripted", "--embedding-model", "none"), model
}

var morning = time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC)

func turns(conversation string, texts ...string) (events []event.Event) {
	for i, text := range texts {
		turn := &event.DialogueTurn{Conversation: conversation, Speaker: "mei", Text: text}
		e := event.New("phone/mei", fmt.Sprint(conversation, i), morning.Add(time.Duration(i)*time.Minute), turn)
		e.Person = "mei"
		if conversation == "private" {
			e.Visibility = event.Private
		}
		events = append(events, e)
	}
	return events
}

func TestReader(t *testing.T) {
	t.Parallel()
	s, model := start(t, "read: true")
	h := s.Household("home")
	inferred := func(viewer string) (facts []string) {
		all, err := client.Collect(h.Facts(t.Context(), client.Query{Viewer: viewer, Kind: "inferred"}))
		testkit.Check(t, err)
		for _, f := range all {
			if f.ValidTo.IsZero() {
				facts = append(facts, fmt.Sprint(f.Entity, " ", f.Property, " ", f.Value))
			}
		}
		return facts
	}

	editable := turns("editable", "A draft that may change")
	editable[0].Item = "draft"
	stated := event.New("phone/mei", "stated", morning.Add(-time.Hour), &event.FactStated{Entity: "ethan", Property: "school", Value: "Riverside"})
	events := append(turns("chat", "Guess what", "Ethan took up the oboe", "Ethan is at Hillside now"), stated, editable[0])
	s.Publish("home", append(append(events, turns("private", "The surprise will be a telescope")...), turns("noise", "Nothing much")...)...)

	// An outage holds nothing up, and loses nothing.
	s.Digest("home")
	testkit.Until(t, "a first attempt is there", func() bool { return model.saw() != "" })
	script := func(_, prompt string) string {
		switch {
		case strings.Contains(prompt, "oboe") && strings.Contains(prompt, "telescope"), strings.Contains(prompt, "draft"):
			t.Errorf("the model was shown %s", prompt)
		case strings.Contains(prompt, "oboe"):
			return `{"summary": "Ethan plays the oboe, a reed", "facts": [
				{"line": 2, "entity": "Ethan", "property": "instrument", "value": "oboe"},
				{"line": 3, "entity": "Ethan", "property": "school", "value": "Hillside"},
				{"line": 2, "entity": "Ethan", "property": "invented", "value": "violin"},
				{"line": 2, "entity": "Stranger", "property": "instrument", "value": "oboe"},
				{"line": 2, "entity": "Ethan", "property": "fragment", "value": "boe"},
				{"line": 2, "entity": "Ethan", "property": "Not a name", "value": "oboe"},
				{"line": 9, "entity": "Ethan", "property": "nowhere", "value": "oboe"}]}`
		case strings.Contains(prompt, "telescope"):
			return `{"summary": "", "facts": [{"line": 1, "entity": "mei", "property": "gift", "value": "telescope"}]}`
		}
		return "As a language model, I {"
	}
	model.play(script)
	awaitInferences(t, s, 3)
	if shared, own := inferred(""), inferred("mei"); fmt.Sprint(shared) != "[ethan instrument oboe]" || len(own) != 2 {
		t.Errorf("the household has %q, and mei has %q", shared, own)
	}
	if found := s.Run("recall", "reed"); !strings.Contains(found, "Ethan plays the oboe") {
		t.Errorf("the summary was not recalled: %s", found)
	}

	// Neither a replay nor a restart asks the model again.
	digest := s.Digest("home")
	model.play(script)
	s.Run("replay")
	s.Stop()
	s.Restart()
	h = s.Household("home")
	if s.Digest("home") != digest {
		t.Error("the digest has changed")
	}
	s.Publish("home", turns("later", "One more thing")...)
	awaitInferences(t, s, 4)
	if saw := model.saw(); strings.Count(saw, `"mei"`) != 1 {
		t.Errorf("the model was shown %s", saw)
	}

	// Forgetting any line that the model saw takes the inference, even one that is still being written.
	model.play(outage)
	forget := func(id string) {
		body := map[string]any{"events": []event.Ref{{Source: "phone/mei", ID: id}}}
		if err := h.Do(t.Context(), http.MethodPost, "forget", nil, body, nil); err != nil {
			t.Error(err)
		}
	}
	forget("chat0")
	awaitInferences(t, s, 3)
	if facts := inferred(""); len(facts) > 0 {
		t.Errorf("still inferred: %q", facts)
	}
	model.play(func(_, prompt string) string {
		if strings.Contains(prompt, "tuba") {
			forget("race0")
		}
		return `{"summary": "", "facts": [{"line": 1, "entity": "Ethan", "property": "instrument", "value": "tuba"}]}`
	})
	s.Publish("home", append(turns("race", "Ethan took up the tuba"), turns("zlast", "The end")...)...)
	awaitInferences(t, s, 4)
	if log := s.Run("log", "--json"); strings.Contains(log, "tuba") || !strings.Contains(log, `"saw":[{"source":"phone/mei","id":"zlast0"}]`) {
		t.Errorf("the log is %s", log)
	}
}

func TestFailingAndForgottenBatchesHoldNothingUp(t *testing.T) {
	t.Parallel()
	s, model := start(t, "read: true")
	model.play(func(_, prompt string) string {
		if strings.Contains(prompt, "Poison") {
			return ""
		}
		return "{}"
	})
	stored := func(n string) func() bool {
		return func() bool { return s.Query("SELECT count() FROM evidence WHERE type = 'memory.inference'") == n }
	}
	events := turns("a", "Poison")
	for i := range 25 { // more batches than one turn takes
		events = append(events, turns(fmt.Sprint("c", i, "-"), "Hello")...)
	}
	s.Publish("home", events...)
	testkit.Until(t, "25 inferences are there", stored("25"))

	testkit.Check(t, s.Household("home").Do(t.Context(), http.MethodPost, "forget", nil, map[string]string{"type": event.TypeInference}, nil))
	s.Stop()
	s.Restart()
	s.Publish("home", turns("later", "Goodbye")...)
	testkit.Until(t, "one inference is there", stored("1"))
}

// numberOf finds the number that a prompt gives to the first event with a word.
func numberOf(word, prompt string) string {
	if match := regexp.MustCompile(`(?m)^(\d+)\. .*dialogue.turn.*` + word).FindStringSubmatch(prompt); match != nil {
		return match[1]
	}
	return "0"
}

func TestAsk(t *testing.T) {
	t.Parallel()
	s, model := start(t, "read: false")
	for conversation, text := range map[string]string{
		"a": "The locksmith is called Okafor", "b": "Okafor's number is 5550100", "c": "The door needs paint", "private": "The door code is 4711",
	} {
		s.Publish("home", turns(conversation, text)...)
	}
	ask := func() (answer infer.Answer) {
		testkit.Check(t, json.Unmarshal([]byte(s.Run("ask", "--json", "who can open the door?")), &answer))
		return answer
	}

	model.play(func(task, prompt string) string {
		lines := fmt.Sprintf("[%s, %s, 99]", numberOf("locksmith", prompt), numberOf("5550100", prompt))
		switch {
		case task == "plan":
			return `{"searches": ["locksmith"]}`
		case task == "filter":
			return `{"lines": ` + lines + `, "search": "Okafor number"}`
		case strings.Contains(prompt, "paint"):
			t.Errorf("a filtered line reached the answer: %s", prompt)
		}
		return `{"answer": "Call Okafor on 5550100.", "lines": ` + lines + `}`
	})
	got := ask()
	if got.Answer != "Call Okafor on 5550100." || len(got.Searches) != 3 || len(got.Citations) != 2 ||
		got.Citations[0].Cite != "event phone/mei a0" || got.Citations[1].Cite != "event phone/mei b0" {
		t.Errorf("got %+v", got)
	}
	if strings.Contains(model.saw(), "4711") {
		t.Error("a private event reached the model")
	}
	if printed := s.Run("ask", "who can open the door?"); !strings.Contains(printed, "Call Okafor on 5550100.\n\n[event phone/mei a0] ") {
		t.Errorf("printed %s", printed)
	}

	for name, script := range map[string]func(string, string) string{
		"an outage":         outage,
		"nonsense":          func(string, string) string { return "42" },
		"an uncited answer": func(string, string) string { return `{"answer": "The butler.", "lines": [-1, 99]}` },
	} {
		model.play(script)
		if got := ask(); got.Answer != "" || len(got.Notes) == 0 || !strings.Contains(got.Context, "needs paint") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
