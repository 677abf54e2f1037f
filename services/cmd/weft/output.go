package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/weftlog/weft/services/internal/terminal"
)

// say prints a line of a command's result. Like fmt.Println, it lets a closed pipe end the process.
func say(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
}

// note prints a line that is for the person, not part of the result.
func note(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.ErrOrStderr(), format+"\n", args...)
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table aligns rows under a heading.
type table struct {
	writer  *tabwriter.Writer
	heading string
	rows    int
}

func newTable(w io.Writer, heading ...string) *table {
	return &table{writer: tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), heading: strings.Join(heading, "\t") + "\n"}
}

func (t *table) add(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = plain(fmt.Sprint(cell))
	}
	t.rows++
	if t.rows == 1 {
		_, _ = io.WriteString(t.writer, t.heading) // It only buffers; flush reports.
	}
	_, _ = io.WriteString(t.writer, strings.Join(texts, "\t")+"\n")
}

func (t *table) flush() error { return t.writer.Flush() }

// plain keeps users' text to one line, and from driving a terminal that a pipe leads to.
func plain(text string) string { return terminal.Line(text) }

// minute writes a time in its own offset, which is the household's, not this machine's.
func minute(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format("2006-01-02 15:04")
}

func length(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Round(time.Minute).Minutes()))
	}
	d = d.Round(time.Minute)
	return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
}

func names(list []string) string {
	if len(list) == 0 {
		return "-"
	}
	return strings.Join(list, ",")
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
