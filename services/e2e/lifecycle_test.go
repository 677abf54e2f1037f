package e2e

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

func TestLifecycleCommands(t *testing.T) {
	s := start(t)
	s.Publish("home", simulate(0, 3)...)
	s.Digest("home")
	h := s.Household("home")
	says := func(t *testing.T, want string, args ...string) {
		t.Helper()
		text, absent := strings.CutPrefix(want, "!")
		got, err := s.Try(args...)
		if err != nil {
			got = "error: " + err.Error()
		}
		if strings.Contains(got, text) == absent {
			t.Errorf("weft %q: want %q to be present: %v, in\n%s", args, text, !absent, got)
		}
	}
	undo := func(written string) { s.Run("undo", gjson.Get(written, "source").Str, gjson.Get(written, "id").Str) }
	scenes := func() []event.Scene {
		s.Digest("home")
		return testkit.Must(client.Collect(h.Scenes(t.Context(), client.Query{Kind: "drive"})))
	}

	t.Run("a scene is corrected, retracted and restored", func(t *testing.T) {
		drives := scenes()
		corrected := s.Run("feedback", "correct", "--json", drives[0].ID, "Jun took the bus", "--kind", "transit", "--people", "jun")
		retracted := s.Run("feedback", "retract", "--json", "scene "+drives[1].ID)
		if left := scenes(); len(left) != len(drives)-2 {
			t.Errorf("%d of %d drives are left", len(left), len(drives))
		}
		says(t, "Jun took the bus", "sql", "SELECT summary FROM scenes WHERE kind = 'transit' AND people = ['jun']")
		says(t, "corrected from drive", "scenes", "--json", "--kind", "transit")
		says(t, "cannot be changed into", "feedback", "correct", drives[2].ID, "A chat", "--kind", "conversation")
		says(t, "has no such fact", "feedback", "retract", "--entity", "mie", "--property", "likes")
		says(t, "must say what is right", "feedback", "correct", drives[2].ID)

		digest := s.Digest("home")
		s.Run("replay")
		if s.Digest("home") != digest {
			t.Error("a replay differs")
		}
		undo(corrected)
		undo(retracted)
		if !slices.EqualFunc(scenes(), drives, func(a, b event.Scene) bool { return a.ID == b.ID && a.Summary == b.Summary }) {
			t.Error("undoing did not restore the drives")
		}
	})

	t.Run("a dream is tried, done and undone, and a use restores", func(t *testing.T) {
		digest, dry := s.Digest("home"), s.Run("dream", "--dry-run", "--json")
		if s.Digest("home") != digest {
			t.Error("a dry run changed memory")
		}
		dreamt := s.Run("dream", "--json")
		archived := strings.Split(strings.TrimSpace(s.Run("memories", "--state", "archived", "--json")), "\n")
		if n := int64(len(archived)); n < 2 || gjson.Get(dry, "after.archived").Int() != n || gjson.Get(dreamt, "after.archived").Int() != n {
			t.Fatalf("%d are archived after\n%s\n%s", n, dry, dreamt)
		}
		var metrics strings.Builder
		if err := s.Do(t.Context(), http.MethodGet, "/metrics", nil, nil, &metrics); err != nil ||
			!strings.Contains(metrics.String(), `weft_memories{state="archived"} `+gjson.Get(dreamt, "after.archived").Raw) {
			t.Errorf("the metrics lack the count: %v", err)
		}

		key := gjson.Get(archived[0], "key").Str
		s.Run("used", key)
		says(t, "!"+key, "memories", "--state", "archived", "--json")
		undo(dreamt)
		says(t, "!momentum", "memories", "--state", "archived", "--json")
	})

	t.Run("a skill grows from its runs", func(t *testing.T) {
		s.Run("skill", "write", "table", "--trigger", "book a table", "--step", "Call the restaurant")
		first := gjson.Get(s.Run("skill", "publish", "--json", "table"), "version").Str
		for i := range 8 {
			run := h.StartRun("assistant/agent", event.Trajectory{Skill: "table", Version: first})
			err := run.Step("Call the restaurant", func() error { return []error{nil, errors.New("no answer")}[i%2] })
			if err := run.Finish(t.Context(), err); err != nil {
				t.Fatal(err)
			}
		}
		says(t, "4 of 8 runs failed with: Call the restaurant: no answer", "skill")
		says(t, "!no answer", "recall", "book a table")
		s.Run("skill", "publish", "table", "draft")
		says(t, "no answer", "recall", "book a table")
		s.Run("skill", "rollback", "table")
		says(t, "[skill table "+first, "recall", "book a table")
		s.Run("skill", "rollback", "table")
		says(t, "![skill", "recall", "book a table")
		says(t, "is not published", "skill", "rollback", "table")
	})

	t.Run("an assistant writes as itself, and for its own person", func(t *testing.T) {
		mei := strings.TrimSpace(s.Run("token", "create", "helper", "--role", "assistant", "--household", "home", "--person", "mei"))
		says(t, "Recorded as assistant/helper", "feedback", "tell", "--token", mei, "--private", "Never mention the interview")
		says(t, "interview", "feedback", "--token", mei)
		says(t, "!interview", "feedback", "--viewer", "jun")
		says(t, "does not act for that person", "feedback", "tell", "--token", mei, "--viewer", "jun", "Be brief")

		owners := s.Run("feedback", "tell", "--json", "Use metric units")
		says(t, "may publish only as", "undo", "--token", mei, gjson.Get(owners, "source").Str, gjson.Get(owners, "id").Str)
	})
}
