package steward_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/steward"
)

func TestBackupRestoreAndExport(t *testing.T) {
	s, dir := wefttest.Start(t, noVectors), t.TempDir()
	backup, oldKey, ledger := filepath.Join(dir, "backup"), filepath.Join(dir, "old.key"), filepath.Join(s.Dir, "ledger")
	events := simulate(1)
	s.Publish("home", events...)
	whole := s.Digest("home")
	s.Run("backup", backup)
	key, err := os.ReadFile(filepath.Join(s.Dir, "master.key"))
	check(t, err)
	check(t, os.WriteFile(oldKey, key, 0o600))

	receipt := forget(t, s, "home", steward.Selector{Source: "car/*"})
	s.Run("rotate-key", "--yes")
	want := s.Digest("home")

	export := filepath.Join(dir, "home.jsonl")
	check(t, os.WriteFile(export, []byte(s.Run("export")), 0o600))
	s.Run("import", "--household", "copy", export)
	if s.Digest("copy") != want || want == whole {
		t.Error("an export does not import to the same digest")
	}

	elsewhere := filepath.Join(dir, "data")
	for cause, args := range map[string][]string{
		"--without-ledger": {"--data", elsewhere, "--master-key", oldKey},
		"master key":       {"--data", elsewhere, "--master-key", filepath.Join(s.Dir, "master.key"), "--ledger", ledger},
		"in use":           {"--data", s.Dir},
	} {
		if _, err := s.Try(append([]string{"restore", backup}, args...)...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	s.Run("restore", backup, "--data", elsewhere, "--master-key", oldKey, "--ledger", ledger)
	restored := wefttest.StartIn(t, elsewhere, noVectors)
	restored.Publish("home", events...)
	if restored.Digest("home") != want {
		t.Error("the restore brought forgotten events back")
	}
	if at := restored.Publish("home", event.New("phone/mei", "new", noon, &event.NoteWritten{Text: "x"})); at.Epoch() != 1 || at <= receipt.Position {
		t.Errorf("a new event is at %s", at)
	}
	restored.Stop()

	// In place, under stores that are ahead of the backup.
	s.Run("backup", backup)
	s.Publish("home", event.New("phone/mei", "lost", noon, &event.NoteWritten{Text: "x"}))
	s.Digest("home")
	s.Stop()
	check(t, os.RemoveAll(filepath.Join(s.Dir, "log")))
	s.Run("restore", backup)
	s.Restart()
	if s.Digest("home") != want {
		t.Error("the stores were not rebuilt")
	}
}
