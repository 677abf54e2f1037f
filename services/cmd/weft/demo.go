package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/server"
	"github.com/weftlog/weft/services/simulator"
)

// demoStep is how much of the simulated day is published at once.
const demoStep = 10 * time.Minute

// errDone ends a demo that is not to stay up.
var errDone = errors.New("done")

type demo struct {
	cmd  *cobra.Command
	sim  simulator.Config
	over time.Duration
}

func demoCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play a day of the example household",
		Long: `Start a server, play a simulated family's day of raw device events, and print the scenes that
Weft finds. The server then stays up to be explored. Without --data, it leaves nothing behind.`,
		Example: "  weft demo\n  weft demo --days 7 --over 0s --data ./demo",
		Args:    cobra.NoArgs,
	}
	d := demo{cmd: cmd}
	flags := addServerFlags(cmd.Flags())
	cmd.Flags().Uint64Var(&d.sim.Seed, "seed", 0, "another `number` gives another household")
	cmd.Flags().IntVar(&d.sim.Days, "days", 1, "how many `days` to play")
	cmd.Flags().DurationVar(&d.over, "over", 15*time.Second, "how long the playing takes")
	stay := cmd.Flags().Bool("stay", isTerminal(os.Stdout), "stay up afterwards; the default in a terminal")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if d.sim.Days < 1 {
			return errors.New("--days must be at least 1")
		}
		flags.randomPorts = true
		cfg, err := flags.config(cmd, t)
		if err != nil {
			return err
		}
		cfg.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		if t.data == "" {
			if cfg.Data, err = os.MkdirTemp("", "weft-demo-"); err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(cfg.Data) }() // The system clears it otherwise.
		}
		// Two days back is wholly past in every time zone.
		d.sim.Start = time.Now().UTC().AddDate(0, 0, -1-d.sim.Days)
		err = runServer(cmd, cfg, func(s *server.Server) error {
			if *stay {
				say(cmd, "Watch it live in the console: %s\n", consoleInvitation(cmd.Context(), s.Connection, true))
			}
			if err := d.play(s.Connection); err != nil {
				return err
			}
			if !*stay {
				return errDone
			}
			d.invite(cfg.Data)
			say(cmd, "\nOr open the console: %s", consoleInvitation(cmd.Context(), s.Connection, true))
			return nil
		})
		if errors.Is(err, errDone) {
			return nil
		}
		return err
	}
	return cmd
}

// play publishes the day, and prints each scene from the topic once it has stopped growing.
func (d demo) play(c server.Connection) error {
	ctx, stop := context.WithCancel(d.cmd.Context())
	defer stop()
	h := client.New(c.HTTP, c.Token).Household("demo")
	board := newSceneBoard(d.cmd)
	ready, watched := make(chan struct{}), make(chan error, 1)
	go func() {
		cfg := client.WatchConfig{NATS: c.NATS, Classes: []client.Class{client.Scene}, OnReady: func() { close(ready) }}
		watched <- h.Watch(ctx, cfg, board.take)
	}()
	select {
	case <-ready:
	case err := <-watched:
		return err
	}

	say(d.cmd, "Playing the raw events of a car, phones, watches and a home. These scenes come from the topic:\n")
	pause := d.over / time.Duration(d.sim.Days) / (24 * time.Hour / demoStep)
	var batch []event.Event
	var due time.Time
	sent := 0
	for upload := range simulator.Uploads(d.sim) {
		if upload.At.After(due) {
			if err := publishAll(ctx, h, batch); err != nil {
				return err
			}
			time.Sleep(pause)
			board.print(upload.At)
			sent, batch, due = sent+len(batch), nil, upload.At.Add(demoStep)
		}
		batch = append(batch, upload.Event)
	}
	if err := publishAll(ctx, h, batch); err != nil {
		return err
	}
	// What the topic is still holding back is read directly.
	scenes, err := client.Collect(h.Scenes(ctx, client.Query{}))
	if err != nil {
		return err
	}
	board.finish(scenes)
	digest, err := h.Digest(ctx, "")
	say(d.cmd, "\n%d events became %d scenes. In any order, they give the digest %.19s.", sent+len(batch), len(scenes), digest.Digest)
	return err
}

func publishAll(ctx context.Context, h *client.Household, events []event.Event) error {
	if len(events) == 0 {
		return nil
	}
	result, err := h.Publish(ctx, events...)
	if err != nil {
		return fmt.Errorf("publish: %w", err)
	}
	return result.Err()
}

func (d demo) invite(folder string) {
	say(d.cmd, `
The server is still up; Ctrl-C stops it. In another terminal, try:

  export WEFT_DATA=%[1]s
  %[2]s episodes
  %[2]s facts --entity ethan
  %[2]s sql "SELECT kind, count(), round(sum(duration_s) / 60) AS minutes FROM scenes GROUP BY kind"
  %[2]s replay`, folder, os.Args[0])
}
