package infer_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestTheModelScopesFeedbackAndWordsDrafts(t *testing.T) {
	s, model := start(t, "read: false")
	s.Publish("home", turns("c", "Hello")...)
	answers := func(answer string) { model.play(func(string, string) string { return answer }) }
	for answer, want := range map[string]string{
		`{"scope":"task","when":""}`:               "Not stored",
		`{"scope":"scenario","when":"long drive"}`: "(scenario: long drive)",
		`{"scope":"scenario","when":""}`:           "(long_term)",
		"":                                         "(long_term)",
	} {
		answers(answer)
		if got := s.Run("feedback", "tell", "Hold the invoice"); !strings.Contains(got, want) {
			t.Errorf("given %s: %s", answer, got)
		}
	}

	s.Run("skill", "write", "table", "--trigger", "book a table", "--step", "Call")
	version := gjson.Get(s.Run("skill", "publish", "--json", "table"), "version").Str
	for range 8 {
		run := s.Household("home").StartRun("assistant/agent", event.Trajectory{Skill: "table", Version: version, Error: "closed"})
		testkit.Check(t, run.Finish(t.Context(), nil))
	}
	answers(`{"steps":[],"constraints":["Look up the hours"]}`)
	if _, err := s.Try("skill", "publish", "--reword", "table", "draft"); err == nil {
		t.Error("a wording that dropped a step was published")
	}
	answers(`{"steps":["Call"],"constraints":["Look up the hours"]}`)
	s.Run("skill", "publish", "--reword", "table", "draft")
	if got := s.Run("recall", "book a table"); !strings.Contains(got, "Mind: Look up the hours") {
		t.Error(got)
	}
}
