package main

import (
	"cmp"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/ingest"
)

func statusCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show how far each service has come, and what was refused",
		Example: "  weft status\n  weft status --household home",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := t.client()
			if err != nil {
				return err
			}
			var status struct {
				api.Status
				Refusals []ingest.Refusal `json:"refusals,omitempty"`
			}
			if err := c.Do(cmd.Context(), http.MethodGet, "/v1/status", nil, nil, &status); err != nil {
				return err
			}
			// Without one household to speak of, there are only the totals.
			if h, err := t.household(cmd.Context()); err == nil {
				refusals := struct{ Items *[]ingest.Refusal }{&status.Refusals}
				if err := h.Do(cmd.Context(), http.MethodGet, "refusals", nil, nil, &refusals); err != nil {
					return err
				}
			}
			if t.json {
				return printJSON(cmd, status)
			}
			return printStatus(cmd, status.Status, status.Refusals)
		},
	}
}

func printStatus(cmd *cobra.Command, status api.Status, refusals []ingest.Refusal) error {
	say(cmd, "The log has %d partitions and is in epoch %d.", status.Partitions, status.Epoch)
	sayList(cmd, "It has gaps:", status.Gaps)
	if in := status.Ingest; in != nil {
		say(cmd, "Since the start: %d events stored, %d repeats (%d with other content), %d refused, %d requests pushed back.",
			in.Stored, in.Repeats, in.Conflicts, in.Rejected, in.Overloads)
	}
	if status.Index.Model == "" {
		say(cmd, "Recall goes by words alone. The embedding model: %s.", plain(cmp.Or(status.Index.Problem, "none is configured")))
	} else {
		say(cmd, "Recall goes by words and by vectors of %s.", plain(status.Index.Model))
		status.Services = append(status.Services, status.Index.Progress)
	}
	say(cmd, "")
	services := newTable(cmd.OutOrStdout(), "SERVICE", "RECORDS", "BEHIND")
	for _, service := range status.Services {
		services.add(service.Service, service.Records, service.Lag)
	}
	if err := services.flush(); err != nil || len(refusals) == 0 {
		return err
	}
	say(cmd, "")
	rows := newTable(cmd.OutOrStdout(), "LAST REFUSED", "TIMES", "FIELD", "REASON")
	for _, refusal := range refusals {
		if refusal.Warning {
			refusal.Reason = "warning, accepted: " + refusal.Reason
		}
		rows.add(minute(refusal.Last), refusal.Count, refusal.Field, refusal.Reason)
	}
	return rows.flush()
}
