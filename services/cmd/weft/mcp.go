package main

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/mcp"
)

func mcpCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer memory to an assistant over MCP, on standard input and output",
		Long: `Offer the tools recall, query, states, now, alerts, timeline, entity and remember, among others, and the resource weft://now.
An assistant's host starts this command; the server must already be running.`,
		Example: "  weft mcp --person mei\n  WEFT_TOKEN=... weft mcp --url https://weft.example:8470",
		Args:    cobra.NoArgs,
	}
	person := cmd.Flags().String("person", "", "act for this `person`, and see their private events (default: the token's)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		h, err := t.household(ctx)
		if err != nil {
			return err
		}
		c, err := t.endpoints(ctx)
		if err != nil {
			return err
		}

		watch := func(ctx context.Context, _, viewer string, changed func()) error {
			outcome := make(chan error, 2)
			cfg := client.WatchConfig{
				NATS: c.NATS, After: event.Latest, Classes: []client.Class{client.Scene, client.Alert}, Viewer: viewer,
				OnReady: func() { outcome <- nil },
			}
			go func() { outcome <- h.Watch(ctx, cfg, func(client.Change) error { changed(); return nil }) }()
			return <-outcome
		}
		server, err := mcp.NewServer(ctx, mcp.Config{
			Client: client.New(c.HTTP, c.Token), Household: h.Name(), Person: *person, Watch: watch,
		})
		if err != nil {
			return err
		}
		if err := server.Run(ctx, &sdk.StdioTransport{}); ctx.Err() == nil {
			return err
		}
		return nil
	}
	return cmd
}
