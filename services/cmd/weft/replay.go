package main

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/projector"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/server/pipeline"
)

func replayCommand(t *target) *cobra.Command {
	var request api.ReplayRequest
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Rebuild the stores from the log, or work out a past state",
		Long: `Rebuild the stores from the log alone, for --household or else for all, and print the digests.
Events are accepted meanwhile; reads and topics wait.

With --to, derive one household as it was then, and leave the present as it is. To read that
state, give the same value to --as-of on scenes, episodes or facts.`,
		Example: "  weft replay\n  weft replay --household home --store memory\n  weft replay --to p00000000000a0007",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringSliceVar(&request.Stores, "store", nil, "only these `stores`: "+strings.Join(pipeline.Stores, ", "))
	cmd.Flags().StringVar(&request.To, "to", "", "a `position` or time of arrival")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := t.client()
		if err != nil {
			return err
		}
		request.Household = t.name
		if request.To != "" {
			h, err := t.household(cmd.Context())
			if err != nil {
				return err
			}
			request.Household = h.Name()
		}

		replaying, done := context.WithCancel(cmd.Context())
		var reporter sync.WaitGroup
		reporter.Go(func() { reportReplay(replaying, cmd, c) })
		var reply struct{ Items []query.Summary }
		err = c.Do(cmd.Context(), http.MethodPost, "/v1/replay", nil, request, &reply)
		done()
		reporter.Wait()
		if err != nil {
			return err
		}

		rows := newTable(cmd.OutOrStdout(), "HOUSEHOLD", "EVENTS", "SCENES", "EPISODES", "FACTS", "POSITION", "DIGEST")
		for _, s := range reply.Items {
			if !t.json {
				rows.add(s.Household, s.Events, s.Scenes, s.Episodes, s.Facts, s.Position, s.Digest)
			} else if err := printJSON(cmd, s); err != nil {
				return err
			}
		}
		return rows.flush()
	}
	return cmd
}

// reportReplay says every second how far the slowest service has come.
func reportReplay(ctx context.Context, cmd *cobra.Command, c *client.Client) {
	began := time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		var status api.Status
		if c.Do(ctx, http.MethodGet, "/v1/status", nil, nil, &status) != nil {
			continue
		}
		var slowest projector.Progress
		for _, service := range status.Services {
			if service.Lag > slowest.Lag {
				slowest = service
			}
		}
		if elapsed := length(time.Since(began)); slowest.Lag == 0 {
			note(cmd, "%s: deriving and hashing", elapsed)
		} else {
			note(cmd, "%s: %s has written %d of %d records", elapsed, slowest.Service, slowest.Records, slowest.Records+slowest.Lag)
		}
	}
}
