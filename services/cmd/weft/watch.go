package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/querylang"
)

func watchCommand(t *target) *cobra.Command {
	var cfg client.WatchConfig
	var after string
	cmd := &cobra.Command{
		Use:       "watch [scenes] [episodes] [facts] [alerts] [states]",
		Short:     "Print scenes, episodes, facts, alerts and states as they change",
		Long:      "Subscribe to the household's topics. After a disconnect it catches up, and misses nothing.\nStates are printed only if they are named.",
		Example:   "  weft watch\n  weft watch scenes --person mei --json\n  weft watch alerts",
		ValidArgs: []string{"scenes", "episodes", "facts", "alerts", "states"},
		Args:      cobra.OnlyValidArgs,
	}
	cmd.Flags().StringVar(&cfg.Person, "person", "", "only what this `person` takes part in")
	cmd.Flags().StringVar(&cfg.Viewer, "viewer", "", parameters["viewer"])
	cmd.Flags().StringVar(&after, "after", event.Latest.String(), "first catch up on what changed after this `position`")
	cmd.Flag("after").DefValue = ""
	cmd.RunE = func(cmd *cobra.Command, topics []string) error {
		h, err := t.household(cmd.Context())
		if err != nil {
			return err
		}
		connection, err := t.endpoints(cmd.Context())
		if err != nil {
			return err
		}
		if cfg.After, err = event.ParsePosition(after); err != nil {
			return fmt.Errorf("--after: %w", err)
		}
		if len(topics) == 0 {
			topics = []string{"scenes", "episodes", "facts", "alerts"}
		}
		for _, topic := range slices.Compact(topics) {
			cfg.Classes = append(cfg.Classes, client.Class(strings.TrimSuffix(topic, "s")))
		}
		cfg.NATS = connection.NATS
		cfg.OnReady = func() { note(cmd, "Watching %s. Press Ctrl-C to stop.", h.Name()) }
		cfg.OnError = func(err error) { note(cmd, "weft: %v; trying again", err) }
		err = h.Watch(cmd.Context(), cfg, func(c client.Change) error {
			if t.json {
				return printJSON(cmd, c)
			}
			say(cmd, "%-15s  %s", strings.TrimSpace(string(c.Class)+" "+string(c.Action)), plain(describe(c)))
			return nil
		})
		if cmd.Context().Err() != nil {
			return nil
		}
		return err
	}
	return cmd
}

func describe(c client.Change) string {
	const stretch = "%s  %-6s  %-15s  %-14s  %s"
	switch {
	case c.Scene != nil:
		return fmt.Sprintf(stretch, sceneCells(*c.Scene)...)
	case c.Episode != nil:
		return fmt.Sprintf(stretch, episodeCells(*c.Episode)...)
	case c.Fact != nil:
		return minute(c.Fact.ValidFrom) + "  " + c.Fact.Summary
	case c.Alert != nil:
		return c.Alert.Kind + ": " + c.Alert.Summary
	case c.State != nil && c.Action == client.Removed:
		return c.State.Source + "  " + c.State.Entity
	case c.State != nil:
		return minute(c.State.Seen) + "  " + c.State.Source + "  " + c.State.Name + ": " + querylang.SayState(*c.State)
	case c.Action == client.Reset:
		return "memory was rebuilt; all of it follows"
	case len(c.ReplacedBy) > 0:
		return c.ID + ", now part of " + strings.Join(c.ReplacedBy, ", ")
	}
	return c.ID
}
