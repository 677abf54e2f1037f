package main

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
)

func alertsCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "alerts",
		Short:   "List the alerts in force: hazards, things left open or behind, lateness and silent devices",
		Example: "  weft alerts\n  weft alerts --kind late,leave_now --at 2026-07-10T17:40:00+08:00",
		Args:    cobra.NoArgs,
	}
	query := addParameters(cmd, "person", "viewer", "kind", "at", "tz", "as_of")
	cmd.Flag("at").Usage = "list those at this `time` in place of the present"
	cmd.Flag("kind").Usage = "only these `kinds` of alert, separated by commas"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		var alerts event.Alerts
		if err := h.Do(cmd.Context(), http.MethodGet, "alerts", query(), nil, &alerts); err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, alerts)
		}
		if len(alerts.Items) == 0 {
			note(cmd, "No alert is in force at %s.", minute(alerts.At))
		}
		for _, a := range alerts.Items {
			sayAlert(cmd, a)
		}
		return nil
	}
	return cmd
}

func sayAlert(cmd *cobra.Command, a event.Alert) { sayCited(cmd, a.Kind+": "+a.Summary, a.Evidence) }
