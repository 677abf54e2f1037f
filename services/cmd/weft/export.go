package main

import (
	"bufio"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/api"
)

func exportCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:   "export",
		Short: "Print a household's events as JSON Lines",
		Long: `Print every event of a household as it was published, private ones and old revisions too.
Importing them, under any household's name, gives the same digest. The output is not encrypted.`,
		Example: "  weft export --household home | gzip > home.jsonl.gz",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			h, err := t.existingHousehold(cmd.Context())
			if err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			return eachLogPage(cmd, h, func(entries []api.LogEntry) error {
				for _, entry := range entries {
					_, _ = out.Write(append(entry.Event, '\n')) // Flush reports.
				}
				return out.Flush()
			})
		},
	}
}

func eachLogPage(cmd *cobra.Command, h *client.Household, visit func([]api.LogEntry) error) error {
	for query := (url.Values{"limit": {"10000"}}); ; {
		var page struct {
			Items []api.LogEntry
			Next  string
		}
		if err := h.Do(cmd.Context(), http.MethodGet, "log", query, nil, &page); err != nil {
			return err
		}
		if err := visit(page.Items); err != nil || page.Next == "" {
			return err
		}
		query.Set("after", page.Next)
	}
}
