package infer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	maxFeedbackRunes  = 1000
	maxConditionRunes = 80
)

var (
	scopeTask = llm.Task{
		Name: "scope",
		Instructions: dataWarning + `The line is what someone told their assistant. Say how far it reaches: "task" if it is only about the task at
hand, "scenario" if it holds whenever some condition does, and then give that condition in the line's own words, or else "long_term".
Reply as JSON: {"scope": "", "when": ""}.`,
		Schema: `{"type":"object","additionalProperties":false,"required":["scope","when"],
			"properties":{"scope":{"type":"string","enum":["task","scenario","long_term"]},"when":{"type":"string"}}}`,
		MaxTokens: 80,
	}
	rewordTask = llm.Task{
		Name: "reword",
		Instructions: dataWarning + `The input is a procedure. Some of its steps and constraints were copied from logs. Word each as a short instruction,
and turn each failure into what to do to avoid it. Keep their number and order. Reply as JSON: {"steps": [], "constraints": []}.`,
		Schema: `{"type":"object","additionalProperties":false,"required":["steps","constraints"],
			"properties":{"steps":{"type":"array","items":{"type":"string"}},"constraints":{"type":"array","items":{"type":"string"}}}}`,
		MaxTokens: 800,
	}
)

// Scope reads how far an instruction reaches and, for a scenario, its condition.
func (m Model) Scope(ctx context.Context, said string) (scope, when string, err error) {
	var answer struct{ Scope, When string }
	if err := m.Client.Do(ctx, scopeTask, text.Clip(said, maxFeedbackRunes), &answer); err != nil {
		return "", "", err
	}
	when = text.Clip(answer.When, maxConditionRunes)
	switch {
	case answer.Scope == event.ThisTask || answer.Scope == event.LongTerm:
		return answer.Scope, "", nil
	case answer.Scope == event.Scenario && len(text.Terms(when)) > 0:
		return answer.Scope, when, nil
	}
	return "", "", fmt.Errorf("%w: it gave no scope, or no condition", llm.ErrNonsense)
}

// Reword words a drafted procedure's steps and constraints as instructions. It can neither add nor drop one.
func (m Model) Reword(ctx context.Context, p event.Procedure) (event.Procedure, error) {
	input, _ := json.Marshal(p) // It holds only strings.
	var answer struct{ Steps, Constraints []string }
	if err := m.Client.Do(ctx, rewordTask, string(input), &answer); err != nil {
		return p, err
	}
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	if len(answer.Steps) != len(p.Steps) || len(answer.Constraints) != len(p.Constraints) || slices.ContainsFunc(slices.Concat(answer.Steps, answer.Constraints), blank) {
		return p, fmt.Errorf("%w: it added or dropped a step or a constraint", llm.ErrNonsense)
	}
	p.Steps, p.Constraints = answer.Steps, answer.Constraints
	return p, nil
}
