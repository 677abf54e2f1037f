package main

import (
	"bufio"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/eventlog"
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
			var gaps []eventlog.Gap
			var registrations []byte
			err = eachLogPage(cmd, h, func(page api.LogPage) error {
				gaps = page.Gaps
				for _, entry := range page.Items {
					line := append(entry.Event, '\n')
					if gjson.GetBytes(line, "type").Str == event.TypeRegistration {
						registrations = append(registrations, line...)
					} else {
						_, _ = out.Write(line) // Flush reports.
					}
				}
				return out.Flush()
			})
			if err == nil {
				// Last, or on import one would refuse events that an earlier one, or none, had let in.
				_, err = cmd.OutOrStdout().Write(registrations)
			}
			cmd.PrintErr(indented("The log has gaps, so the export may lack events:", gaps))
			return err
		},
	}
}

func eachLogPage(cmd *cobra.Command, h *client.Household, visit func(api.LogPage) error) error {
	for query := (url.Values{"limit": {"10000"}}); ; {
		var page api.LogPage
		if err := h.Do(cmd.Context(), http.MethodGet, "log", query, nil, &page); err != nil {
			return err
		}
		if err := visit(page); err != nil || page.Next == nil {
			return err
		}
		query.Set("after", *page.Next)
	}
}
