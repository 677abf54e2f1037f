package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/querylang"
)

var stateUsages = map[string]string{
	"name":   "only the states with this `name`, or these words in it",
	"entity": "only this sensor's `entity`, VSS path or metric",
	"source": "only this `source`, or family",
	"kind":   "only the sensors of this `kind`, such as door",
	"room":   "only the sensors in this `room`",
	"at":     "the states at this `time`, in place of the latest",
	"from":   "list the values from this `time` on (RFC 3339, or a date in UTC or --tz)",
	"to":     "list the values before this `time`",
}

func statesCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "states",
		Short: "List the latest value of each sensor, car signal and metric, or their history",
		Long: `List each state as its device published it, with when it took that value and when it last reported.
A door or window that is "on" is open. A metric is its latest sample, not a day's total.
With --history, --from or --to, list every value that up to 20 states had. For totals and means, use weft query.`,
		Example: `  weft states
  weft states --source car --at 2026-07-10T08:00 --tz local
  weft states --name "front door" --from 2026-07-10 --to 2026-07-11 --tz local
  weft states --entity body_mass --person mei --history`,
		Args: cobra.NoArgs,
	}
	params := addParameters(cmd, timed("at", "name", "entity", "source", "type", "kind", "room")...)
	for name, usage := range stateUsages {
		cmd.Flag(name).Usage = usage
	}
	history := cmd.Flags().Bool("history", false, "list every value, oldest first")
	limit := cmd.Flags().Int("limit", 0, "stop after this `many`; zero means all")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		query, states := params(), latestStates
		if *history || query.Get("from") != "" || query.Get("to") != "" {
			query.Set("history", "true")
			states = pastStates
		}
		return states.print(cmd, t, h, query, *limit)
	}
	return cmd
}

var latestStates = list[event.State]{
	route:   "states",
	heading: []string{"SOURCE", "NAME", "VALUE", "SINCE", "SEEN", "PERSON", "ENTITY"},
	row: func(s event.State) []any {
		return []any{s.Source, s.Name, querylang.SayState(s), minute(s.Since), minute(s.Seen), cmp.Or(s.Person, "-"), s.Entity}
	},
}

var pastStates = list[event.State]{
	route:   "states",
	heading: []string{"SINCE", "UNTIL", "SOURCE", "NAME", "VALUE", "PERSON"},
	row: func(s event.State) []any {
		return []any{minute(s.Since), minute(s.Until), s.Source, s.Name, querylang.SayState(s), cmp.Or(s.Person, "-")}
	},
}
