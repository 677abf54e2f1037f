package infer_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestAskComputes(t *testing.T) {
	t.Parallel()
	s, model := start(t, "read: false")
	s.Publish("home", wefttest.Tell(t, "", wefttest.Week)...)
	s.Publish("home", wefttest.Private(wefttest.Tell(t, "private", `send wearable/mei@mei +12:00 health.sample {"metric": "steps", "value": 500}`))...)
	s.Digest("home")
	const (
		unusual = "was I lazy?" // Recall computes nothing for it.
		steps   = `{"of": "metrics", "op": "sum", "name": "steps", "person": "mei", "place": null}`
	)

	// ask has the model want a figure in one task, write some queries in turn, keep no line, and cite the first computed one.
	ask := func(question, wantsIn string, queries []string, flags ...string) (answer infer.Answer) {
		model.play(func(task, prompt string) string {
			switch task {
			case "query":
				return queries[min(strings.Count(prompt, "It was refused"), len(queries)-1)]
			case wantsIn:
				return `{"compute": "the steps"}`
			case "answer":
				number := regexp.MustCompile(`(?m)^(\d+)\. \(Computed`).FindStringSubmatch(prompt + "\n0. (Computed")[1]
				return `{"answer": "So many.", "lines": [` + number + `]}`
			}
			return "{}"
		})
		testkit.Check(t, json.Unmarshal([]byte(s.Run(append([]string{"ask", "--json", "--at", wefttest.WeekEnd, question}, flags...)...)), &answer))
		return answer
	}
	cites := func(got infer.Answer, queries int, want string) {
		t.Helper()
		if len(got.Queries) != queries || len(got.Citations) != 1 || got.Citations[0].Cite != "answer" || !strings.Contains(got.Citations[0].Text, want) {
			t.Errorf("want %s from %d queries, but got %+v", want, queries, got)
		}
	}

	cites(ask(unusual, "plan", []string{steps}, "--viewer", "mei"), 1, "value 7500:")
	cites(ask(unusual, "filter", []string{steps}, "--viewer", "jun"), 1, "value 7000:")
	cites(ask(unusual, "plan", []string{steps}, "--from", "2026-07-09", "--tz", "local"), 1, "value 3000:")
	cites(ask("how many steps did I take last week?", "", nil, "--viewer", "mei"), 0, "7,500 steps")

	// The model cannot choose the viewer. It is told so, and may try again.
	asMei := `{"of": "metrics", "op": "sum", "name": "steps", "person": "mei", "viewer": "mei"}`
	cites(ask(unusual, "plan", []string{asMei, `{"of": "metrics", "op": "sum", "name": "paces"}`, steps}, "--viewer", "jun"), 1, "value 7000:")
	if saw := model.saw(); !strings.Contains(saw, `"viewer": is not a field`) || !strings.Contains(saw, `name: "paces" is not one of`) {
		t.Errorf("the model saw %s", saw)
	}
	if got := ask(unusual, "plan", []string{asMei}); len(got.Queries) > 0 || !strings.Contains(fmt.Sprint(got.Notes), "query was refused") {
		t.Errorf("a model that never learns got %+v", got)
	}
}
