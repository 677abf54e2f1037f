package main

import (
	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
)

func logCommand(t *target) *cobra.Command {
	return list[api.LogEntry]{
		route: "log", short: "Print a household's log, in the order that events arrived",
		example:    "  weft log --limit 20\n  weft log --after p0000000000050000 --json",
		parameters: []string{"after"}, cursor: "after",
		heading: []string{"POSITION", "RECEIVED", "TIME", "SOURCE", "TYPE", "DATA"},
		row: func(entry api.LogEntry) []any {
			e, _ := event.Decode(entry.Event) // Only valid events reach the log.
			return append([]any{entry.Position, entry.Received.Format("2006-01-02 15:04:05Z")}, eventCells(e)...)
		},
	}.command(t)
}
