package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/pages"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/markdown"
)

func liteCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{Use: "lite", Short: "Keep memory as Markdown in Git, and search it with no server"}
	cmd.AddCommand(liteSyncCommand(t), liteRecallCommand(t))
	return cmd
}

func liteSyncCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync DIR",
		Short: "Take a folder's edits into memory, and bring the folder up to date",
		Long: `Keep the household's shared memory, or one person's view, as a Git repository of Markdown pages.
A line that you change, delete or add comes back as feedback. If events have been forgotten, the
repository's whole history is erased.`,
		Example: "  weft lite sync ~/memory\n  weft lite sync --person mei --every 10m ~/mei",
		Args:    cobra.ExactArgs(1),
	}
	person := cmd.Flags().String("person", "", "write this `person`'s view, with their private memory")
	every := cmd.Flags().Duration("every", 0, "keep running, and sync again after each `pause`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		for first := true; ; first = false {
			report, err := markdown.Sync(cmd.Context(), h, *person, args[0])
			if err == nil {
				err = printSync(cmd, t, report)
			}
			if *every <= 0 || first && err != nil {
				return err
			} else if err != nil && cmd.Context().Err() == nil {
				note(cmd, "The sync failed, and will be tried again: %v", err)
			}
			select {
			case <-cmd.Context().Done():
				return nil
			case <-time.After(*every):
			}
		}
	}
	return cmd
}

func printSync(cmd *cobra.Command, t *target, r markdown.Report) error {
	for _, refusal := range r.Refused {
		note(cmd, "Not taken into memory: %s", plain(refusal))
	}
	if r.Rewritten {
		note(cmd, "Events were forgotten, so this folder's history has been erased. Clones, remotes and backups of it are out of reach: delete them yourself.")
	}
	if t.json {
		return printJSON(cmd, r)
	}
	say(cmd, "Pages: %d, changed: %d, commits: %d, edits taken into memory: %d.", r.Pages, r.Changed, r.Commits, r.Edits)
	return nil
}

func liteRecallCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "recall DIR QUESTION",
		Short:   "Search a folder, with no server, engine or model",
		Example: `  weft lite recall ~/memory "anything we should check before training?"`,
		Args:    cobra.MinimumNArgs(2),
	}
	k := cmd.Flags().IntP("k", "k", rank.DefaultK, "how many events to find")
	budget := cmd.Flags().Int("budget", 0, "the most `tokens` in the context (default: 2000)")
	at := cmd.Flags().Time("at", time.Time{}, []string{time.RFC3339Nano, time.DateOnly}, "the `time` of asking, from which words such as yesterday count (default: now)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		const maxK = 1000
		if *k < 1 || *k > maxK || *budget < 0 {
			return fmt.Errorf("-k must be from 1 to %d, and --budget must not be negative", maxK)
		}
		files, err := markdown.ReadPages(args[0])
		if err != nil {
			return err
		}
		if files[pages.IndexPath] == "" {
			return fmt.Errorf("%s has no %s: write it with weft lite sync", args[0], pages.IndexPath)
		}
		if at.IsZero() {
			*at = time.Now().UTC()
		}
		m, viewer := pages.Read(files)
		result := m.Recall(rank.Query{Text: strings.Join(args[1:], " "), At: *at, K: *k, Budget: *budget, Asker: viewer}, lifecycle.Asking{})
		if t.json {
			return printJSON(cmd, map[string]any{"evidence": result.Evidence, "memories": result.Memories, "found": result.Found, "context": result.Context})
		}
		printContext(cmd, result.Context)
		return nil
	}
	return cmd
}
