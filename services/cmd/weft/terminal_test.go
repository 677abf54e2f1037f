package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func stateFacts(s *wefttest.Server, values ...any) {
	for i, value := range values {
		property := fmt.Sprintf("p%02d", i)
		s.Publish("home", event.New("phone/mei", property, time.Now(), &event.FactStated{Entity: "mei", Property: property, Value: value}))
	}
	s.Digest("home")
}

// onTerminal returns all that a command shows, whether or not it fails.
func onTerminal(t *testing.T, s *wefttest.Server, args ...string) string {
	t.Helper()
	screen, err := pty.Start(s.Command(t.Context(), args...))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = screen.Close() }()
	shown, _ := io.ReadAll(screen) // Linux ends it with an error.
	return string(shown)
}

func TestRecordedTextCannotDriveATerminal(t *testing.T) {
	const hostile = "tea\x1b]0;owned\a\u009b2J\u202eevil\rend"
	s := wefttest.Start(t, "--embedding-model", "none")
	before := time.Now().Add(-time.Minute)
	s.Publish("home",
		event.New("home/hub", "sign", before, &event.SensorState{Entity: "sign", Name: hostile, State: hostile}),
		event.New("phone/mei", "call", before, &event.CallLogged{With: hostile}))
	stateFacts(s, hostile)
	file := filepath.Join(t.TempDir(), hostile+".txt")
	if err := os.WriteFile(file, []byte("of no known format"), 0o600); err != nil {
		t.Fatal(err)
	}

	commands := [][]string{
		{"sql", "SELECT toInt8(value) FROM facts"}, // The error quotes the value.
		{"sql", "SELECT concat(value, unhex('9B')) FROM facts FORMAT RawBLOB"},
		{"facts"}, {"facts", "--json"}, {"evidence"}, {"recall", "tea"}, {"export"}, {"import", file},
		{"states"}, {"states", "--history"}, {"query", "last", "states", "--name", "sign"}, {"query", "count", "calls", "--group-by", "with"},
		{"query", "count", "calls", "--with", "nobody"}, // The error lists the choices.
	}
	for _, format := range []string{"PrettyCompactMonoBlock", "Vertical", "CSV", "TSVRaw", "JSONEachRow"} {
		commands = append(commands, []string{"sql", "--format", format, "SELECT value FROM facts"})
	}
	for _, args := range commands {
		// The terminal adds a carriage return to each line, and import erases its own line of progress.
		shown := strings.NewReplacer("\r\n", "\n", "\r\x1b[K", "").Replace(onTerminal(t, s, args...))
		if !strings.Contains(shown, "owned") || strings.ContainsAny(shown, "\x1b\a\r\u009b\u202e") || !utf8.ValidString(shown) {
			t.Errorf("%q showed %q", args, shown)
		}
	}

	if got := gjson.Get(onTerminal(t, s, "sql", "--json", "SELECT value FROM facts"), "value").Str; got != hostile {
		t.Errorf("JSON on a terminal means %q", got)
	}
	// Colours would be spelled out too, and the engine's default depends on where the server runs.
	if got := s.Query("SELECT value FROM system.settings WHERE name = 'output_format_pretty_color'"); got != "0" {
		t.Errorf("output_format_pretty_color is %q", got)
	}
	if got := s.Query("SELECT value FROM facts"); got != hostile {
		t.Errorf("a pipe got %q", got)
	}
}

func TestTheManualsCSVHoldsNoFormula(t *testing.T) {
	page, err := os.ReadFile(peer.Root(t, "docs", "sql.md"))
	if err != nil {
		t.Fatal(err)
	}
	recipe := regexp.MustCompile(`(?s)<<'SQL'\n(.*?)\nSQL\n`).FindSubmatch(page)
	if recipe == nil {
		t.Fatal("docs/sql.md has no recipe")
	}
	s := wefttest.Start(t, "--embedding-model", "none")
	stateFacts(s, `=HYPERLINK("x","y")`, "+1+1", "-2+A1", "@SUM(A1)", "＝1", "a=b", -3.5)
	rows, err := csv.NewReader(strings.NewReader(s.Run("sql", "--format", "CSVWithNames", string(recipe[1])+" ORDER BY property"))).ReadAll()
	var got []string
	for _, row := range rows {
		got = append(got, row[2])
	}
	want := []string{"value", `'=HYPERLINK("x","y")`, "'+1+1", "'-2+A1", "'@SUM(A1)", "'＝1", "a=b", "-3.5"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
