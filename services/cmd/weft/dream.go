package main

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

func dreamCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dream",
		Short: "Consolidate memory, and archive what is stale",
		Long: `Archive the facts that lost to others, the scenes that their episodes tell as well, duplicates, and
what has run out of momentum. Nothing is destroyed, evidence is never archived, and weft undo takes a dream back.`,
		Example: "  weft dream --dry-run\n  weft dream --every 1",
		Args:    cobra.NoArgs,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "say what it would do, and change nothing")
	every := cmd.Flags().Int("every", 0, "dream again every so many `days`; 0 ends that")
	cmd.RunE = func(*cobra.Command, []string) error {
		var body api.DreamRequest
		if cmd.Flags().Changed("every") {
			body.EveryDays = every
		}
		var reply api.Dreamt
		c := viewerCommand{Command: cmd, t: t}
		if ok, err := c.call(http.MethodPost, "dream", url.Values{"dry_run": {strconv.FormatBool(*dryRun)}}, body, &reply); !ok {
			return err
		}
		printContext(cmd, reply.Describe())
		if *dryRun {
			say(cmd, "Nothing was changed.")
		} else {
			say(cmd, "%s", reply.String())
		}
		return nil
	}
	return cmd
}

func memoriesCommand(t *target) *cobra.Command {
	cmd := list[lifecycle.Status]{
		route: "memories", short: "List derived memories with their momentum, and what is archived",
		example: "  weft memories --state archived", parameters: []string{"state", "at", "tz", "viewer", "as_of"},
		heading: []string{"START", "MOMENTUM", "STATE", "MEMORY", "TEXT"},
		row: func(s lifecycle.Status) []any {
			_, id, _ := strings.Cut(s.Key, " ")
			return []any{minute(s.Start), fmt.Sprintf("%.2f", s.Momentum), cmp.Or(s.Archived, "active"), id, text.Clip(s.Text, 100)}
		},
	}.command(t)
	cmd.Flag("at").Usage = "give momentum at this `time` (default: now)"
	return cmd
}

func workingCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "working CONVERSATION", Short: "Show an open conversation's latest turns and open loops",
		Example: `  weft working kitchen`, Args: cobra.ExactArgs(1),
	}, "at", "tz", "as_of")
	c.Flag("at").Usage = "as it was at this `time` (default: now)"
	c.RunE = func(cmd *cobra.Command, args []string) error {
		query := c.query()
		query.Set("conversation", args[0])
		var w lifecycle.Working
		if ok, err := c.call(http.MethodGet, "working", query, nil, &w); !ok {
			return err
		}
		if len(w.Turns) == 0 {
			note(cmd, "No such conversation is open.")
		}
		rows := newTable(cmd.OutOrStdout(), "TIME", "WHAT", "SPEAKER", "TEXT")
		for _, r := range append(w.Turns, w.Loops...) {
			rows.add(minute(r.Time), cmp.Or(r.Kind, "turn"), r.Speaker, r.Text)
		}
		return rows.flush()
	}
	return c.Command
}
