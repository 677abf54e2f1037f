package markdown_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/logtest"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/markdown"
	"github.com/weftlog/weft/services/simulator"
)

// has checks that got has each text, or lacks it if it starts with !.
func has(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %q to be present: %v, in\n%s", text, !absent, got)
		}
	}
}

// folder is one household's edition.
type folder struct {
	*testing.T
	server         *wefttest.Server
	household, dir string
}

func (f folder) run(args ...string) string {
	f.Helper()
	return f.server.Run(append(args, "--household", f.household)...)
}

func (f folder) sync(args ...string) (report markdown.Report) {
	f.Helper()
	testkit.Check(f, json.Unmarshal([]byte(f.run(append([]string{"lite", "sync", "--json", f.dir}, args...)...)), &report))
	return report
}

func (f folder) read(name string) string {
	f.Helper()
	content, err := os.ReadFile(filepath.Join(f.dir, name))
	testkit.Check(f, err)
	return string(content)
}

func (f folder) edit(name, pattern, with string) {
	f.Helper()
	before := f.read(name)
	after := regexp.MustCompile(pattern).ReplaceAllString(before, with)
	if after == before {
		f.Fatalf("%s has no %s:\n%s", name, pattern, before)
	}
	testkit.Check(f, os.WriteFile(filepath.Join(f.dir, name), []byte(after), 0o600))
}

// objects is the content of everything in the repository, reachable or not. It must be clean.
func (f folder) objects() string {
	repository, err := git.PlainOpen(f.dir)
	testkit.Check(f, err)
	tree, err := repository.Worktree()
	testkit.Check(f, err)
	if status, err := tree.Status(); err != nil || !status.IsClean() {
		f.Errorf("the repository is not clean: %v %v", status, err)
	}
	objects, err := repository.Storer.IterEncodedObjects(plumbing.AnyObject)
	testkit.Check(f, err)
	var all strings.Builder
	testkit.Check(f, objects.ForEach(func(o plumbing.EncodedObject) error {
		r, err := o.Reader()
		if err == nil {
			_, err = io.Copy(&all, r)
		}
		return err
	}))
	return all.String()
}

func TestEdition(t *testing.T) {
	s := wefttest.Start(t, "--embedding-model", "none")
	open := func(t *testing.T, household string) folder {
		return folder{t, s, household, filepath.Join(t.TempDir(), "memory")}
	}
	noon := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	byMei := func(id string, data event.Payload) event.Event {
		e := event.New("phone/mei", id, noon, data)
		e.Person = "mei"
		return e
	}

	t.Run("the basketball example", func(t *testing.T) {
		f, cfg := open(t, "family"), simulator.Config{Start: time.Date(2025, 5, 6, 0, 0, 0, 0, time.UTC), Days: 8}
		const correction = "## Corrections, which outrank everything below\n[event assistant/kitchen "
		var sent time.Time
		ask := func(at time.Time, texts ...string) {
			var events []event.Event
			for u := range simulator.Uploads(cfg) {
				if u.At.After(sent) && !u.At.After(at) {
					events = append(events, u.Event)
				}
			}
			s.Publish(f.household, events...)
			s.Digest(f.household)
			sent = at
			f.sync()
			if at.Weekday() != time.Tuesday {
				t.Fatalf("asked on a %v", at.Weekday())
			}
			has(t, f.run("recall", "--at", at.Format(time.RFC3339), simulator.Question), texts...)
			has(t, s.Run("lite", "recall", "--data", "/nowhere", "--at", at.Format(time.RFC3339), f.dir, simulator.Question), texts...)
		}
		ask(cfg.QuestionTime(), "Basketball training", "vehicle.route, arriving Tue 2025-05-06", "Ethan's blue bag", "!jersey")
		ask(cfg.QuestionTime().AddDate(0, 0, 7), "Basketball training", "arriving Tue 2025-05-13", correction, "spare shoes at school, so only remind me about the jersey")

		next := cfg.QuestionTime().AddDate(0, 0, 7).Format(time.RFC3339)
		has(t, f.run("recall", "--at", next, "--budget", "110", simulator.Question), "jersey")
		has(t, f.run("recall", "--at", next, "-k", "3", "when can the plumber come?"), "!jersey")
	})

	t.Run("edits come back", func(t *testing.T) {
		f := open(t, "edited")
		const odd = "a *b* <!-- c --> [[d]] #e \\ `f`\n- g"
		s.Publish(f.household,
			byMei("1", &event.FactStated{Entity: "ethan", Property: "shoe_size", Value: 37.0}),
			byMei("2", &event.FactStated{Entity: "ethan", Property: "likes", Value: "chess"}),
			byMei("3", &event.HealthSession{Kind: "run", End: noon.Add(time.Hour)}),
			byMei("4 -->", &event.NoteWritten{Text: odd}),
			byMei("5", &event.FactStated{Entity: "../../Up", Property: "is", Value: "out"}),
			byMei("6", &event.NoteWritten{Text: "The spare key is with Sam"}),
		)
		f.run("doc", "write", "house", "Bins", "On Mondays.")
		if first, again := f.sync(), f.sync(); first.Commits != 1 || again.Changed+again.Commits+again.Edits != 0 {
			t.Errorf("%+v, then %+v", first, again)
		}
		has(t, s.Run("lite", "recall", f.dir, "b c d"), "a *b* <!-- c --> [[d]] #e \\\\ `f` | - g")

		f.edit("entity/ethan.md", `: 37 `, ": 38 ")
		f.edit("entity/ethan.md", `(?m)^- \*\*likes.*`, "- school: Hillside")
		f.edit("daily/2025-03-01.md", `(workout\*\*): [^<]*`, "$1: Mei walked the dog ")
		f.edit("daily/2025-03-01.md", `(?m)^- \*\*12:00 UTC note\*\*: The spare.*`, "Some prose.")
		f.edit("user/style.md", `\z`, "- Answer briefly\n- Skip it today\n")
		f.edit("knowledge/pinned/house.md", "Mondays", "Fridays")
		testkit.Check(t, os.Remove(filepath.Join(f.dir, "user/profile.md")))
		if report := f.sync(); report.Edits != 7 || len(report.Refused) != 2 || report.Commits < 4 {
			t.Errorf("%+v", report)
		}
		has(t, f.run("facts", "--entity", "ethan", "--at", time.Now().Add(time.Minute).Format(time.RFC3339)), "38", "Hillside", "!chess", "!37\n")
		has(t, f.run("scenes"), "Mei walked the dog")
		has(t, f.run("recall", "--type", "note.written", "spare key"), "Answer briefly", "Fridays", "!Skip it", "![event phone/mei 6]")
		has(t, f.read("user/profile.md")+f.objects(), "# Profile", "Some prose.")

		f.edit("user/style.md", `(?m)^- .*\n`, "")
		f.sync()
		has(t, f.run("feedback"), "!Answer briefly")
		if report := f.sync(); report.Edits+report.Commits != 0 {
			t.Errorf("%+v", report)
		}
	})

	t.Run("privacy and forgetting", func(t *testing.T) {
		shared, own := open(t, "forgetful"), open(t, "forgetful")
		secret := byMei("secret", &event.FactStated{Entity: "mei", Property: "doctor", Value: "Zqxsecret"})
		secret.Visibility = event.Private
		s.Publish("forgetful", secret, byMei("marker", &event.DialogueTurn{Conversation: "zqxmarker", Speaker: "mei", Text: "I live in Zqxmarker."}),
			byMei("kept", &event.NoteWritten{Text: "Buy stamps"}))
		shared.sync()
		own.sync("--person", "mei")
		own.edit("entity/mei.md", `: Zqxsecret `, ": Zqxsecret Junior ")
		own.edit("user/style.md", `\z`, "- Never mention Zqxsecret\n")
		own.sync("--person", "mei")
		shared.sync()
		has(t, strings.ToLower(shared.objects()), "zqxmarker", "!zqxsecret")
		has(t, own.run("feedback", "--viewer", "mei"), "Zqxsecret Junior", "Never mention")

		for dir, want := range map[string]string{own.dir: "as mei sees it", s.Dir: "is not empty"} {
			if _, err := s.Try("lite", "sync", "--household", "forgetful", dir); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("a sync of %s: %v", dir, err)
			}
		}

		testkit.Check(t, s.Household("forgetful").Do(t.Context(), "POST", "forget", nil, map[string]any{"events": []event.Ref{{Source: "phone/mei", ID: "marker"}}}, nil))
		s.Publish("forgetful", byMei("later", &event.NoteWritten{Text: "Buy milk"}))
		output, err := s.Command(t.Context(), "lite", "sync", "--household", "forgetful", shared.dir).CombinedOutput()
		testkit.Check(t, err)
		has(t, string(output), "Clones, remotes and backups of it are out of reach")
		has(t, strings.ToLower(shared.objects()), "!zqxmarker", "buy stamps")
		if files := logtest.FilesHolding(t, shared.dir, []byte("qxmarker")); len(files) > 0 || shared.sync().Rewritten {
			t.Errorf("it is still in %v, or the history was erased twice", files)
		}
	})
}
