package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

func docCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "doc", Short: "List or write pinned documents, which are in every context", Args: cobra.NoArgs,
		Example: "  weft doc write house Bins \"Recycling goes out on Mondays.\"\n  weft doc --history",
	}, "as_of")
	history := c.Flags().Bool("history", false, "list every version")
	c.RunE = func(*cobra.Command, []string) error {
		query := c.query()
		query.Set("history", strconv.FormatBool(*history))
		return printAll(c, "documents", query, []string{"DOCUMENT", "SECTION", "VERSION", "WRITTEN", "TEXT"}, func(rows *table, s lifecycle.Section) {
			rows.add(s.Document, s.Heading, s.Version, minute(s.Time), cmp.Or(s.Text, "(removed)"))
		})
	}

	var body api.SectionRequest
	write := newViewerCommand(t, &cobra.Command{
		Use: "write DOCUMENT HEADING TEXT", Short: "Write a new version of a section",
		Example: `  weft doc write house Bins "Recycling goes out on Mondays."`, Args: cobra.MinimumNArgs(3),
	})
	write.Flags().StringVar(&body.Display, "display", "", "expanded or collapsed (default: as the question and the budget allow)")
	write.addPrivate(&body.Writing)
	remove := newViewerCommand(t, &cobra.Command{
		Use: "remove DOCUMENT HEADING", Short: "Remove a section, and keep its history",
		Example: `  weft doc remove house Bins`, Args: cobra.ExactArgs(2),
	})
	for _, sub := range []*viewerCommand{write, remove} {
		sub.RunE = func(_ *cobra.Command, args []string) error {
			body.Document, body.Heading, body.Text = args[0], args[1], strings.Join(args[2:], " ")
			return sub.write("documents", body)
		}
		c.AddCommand(sub.Command)
	}
	return c.Command
}
