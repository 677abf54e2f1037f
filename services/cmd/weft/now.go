package main

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
)

func nowCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "now",
		Short:   "Say where each person is, what they are doing and what is next, where each car is, and the alerts in force",
		Example: "  weft now\n  weft now --person mei --at 2026-07-10T17:40:00+08:00",
		Args:    cobra.NoArgs,
	}
	query := addParameters(cmd, "person", "viewer", "at", "tz", "as_of")
	cmd.Flag("at").Usage = "describe this `time` in place of the present"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		var now event.Now
		if err := h.Do(cmd.Context(), http.MethodGet, "now", query(), nil, &now); err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, now)
		}
		if len(now.People) == 0 {
			note(cmd, "Nothing is known of anyone at %s. Try an earlier --at.", minute(now.At))
		}
		for _, a := range now.Alerts {
			sayAlert(cmd, a)
		}
		for _, p := range now.People {
			// Only a scene's summary says whose it is.
			if p.Scene == nil && p.Person != "" {
				p.Summary = p.Person + ": " + p.Summary
			}
			sayCited(cmd, p.Summary, p.Evidence)
		}
		for _, car := range now.Cars {
			sayCited(cmd, car.Summary, car.Evidence)
		}
		return nil
	}
	return cmd
}

func sayCited(cmd *cobra.Command, summary string, refs []event.Ref) {
	say(cmd, "%s", plain(summary))
	evidence := make([]string, len(refs))
	for i, ref := range refs {
		evidence[i] = ref.String()
	}
	if len(evidence) > 0 {
		say(cmd, "  from %s", plain(few(evidence)))
	}
}
