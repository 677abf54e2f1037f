package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/querylang"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestEveryFieldOfAQueryIsAFlag(t *testing.T) {
	for _, f := range querylang.Fields {
		if isFlag := queryUsages[f.Key] != ""; isFlag == (f.Type == querylang.Object || f.Key == "of" || f.Key == "op") {
			t.Errorf("%s is a flag: %v", f.Key, isFlag)
		}
	}
}

func TestQueryAndStates(t *testing.T) {
	s := wefttest.Start(t, "--embedding-model", "none")
	s.Publish("home", wefttest.Tell(t, "", wefttest.Week)...)
	s.Digest("home")
	// A shell reads the commands, as it does a user's.
	run := func(script string) string {
		t.Helper()
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Env = s.Command(t.Context()).Env
		shell.Env = append(shell.Env, "PATH="+filepath.Dir(wefttest.Binary(t)))
		output, err := shell.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}

	// Each command's output has these, in order. Runs of spaces count as one.
	for script, wanted := range map[string][]string{
		queryCommand(nil).Example:  {"You drove 12", "CITES", "scene scene-", "Tuesday 7 July 2026 at 17:1", "WEEK VALUE ROWS 2026-07-06 7000 2", "Front door", "Home"},
		statesCommand(nil).Example: {"Front door on 2026-07-15 05:30", "Battery level 64", "2026-07-07 07:59 - home/hub Front door off", "58.5 kg", "58.1 kg"},
		"weft query metrics sum --name steps --among mei --from 2026-07-07 --to 2026-07-10": {
			"7,000 steps", "event wearable/mei ", "with evidence on 2 of 3 days, from wearable/mei. Evidence is missing for 2026-07-08.",
		},
		"weft query list calls --limit 1":                                        {"9m mei 9m", "The list is cut: it shows the first 1 of 2 rows"},
		"weft query last states --name door":                                     {"START VALUE SUMMARY CITES"},
		"weft recall --viewer mei --at " + wefttest.WeekEnd + " what do I weigh": {"58.1 kg", "Recalled memory."},
		"weft now --at 2026-07-08T12:30:00+08:00 --person mei":                   {"mei: Last seen at Home", "The car “ev” was last seen at Home", "Battery 64%."},
		"weft now --at 2026-07-07T08:05:00+08:00":                                {"The car “ev” has been on a drive since 08:00", "from car/ev "},
	} {
		output := run(script)
		rest := strings.Join(strings.Fields(output), " ")
		for _, want := range wanted {
			_, after, found := strings.Cut(rest, want)
			if !found {
				t.Errorf("%s\nwant %q in\n%s", script, want, output)
				break
			}
			rest = after
		}
	}

	flagged := run(`echo '{"of": "metrics", "op": "sum", "name": "distance", "person": "me", "viewer": "mei"}' | weft query - --name steps --viewer jun --json`)
	if gjson.Get(flagged, "value").Num != 9000 {
		t.Errorf("flags did not override the fields: %s", flagged)
	}
	if _, err := s.Try("query", "count", "calls", "--above", "NaN"); err == nil || !strings.Contains(err.Error(), "above: must be a finite number") {
		t.Errorf("NaN got %v", err)
	}
	if _, err := s.Try("query", "how far did I drive?"); err == nil || !strings.Contains(err.Error(), "use weft recall") {
		t.Errorf("a question in words got %v", err)
	}
}
