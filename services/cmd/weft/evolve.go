package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/evolution"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/evolution/tune"
	"github.com/weftlog/weft/services/internal/memory/text"
)

func evolveCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evolve SUITE...",
		Short: "Search for a better strategy, and verify it",
		Long: `Diagnose the misses of a strategy, mutate the fields that they point to, and take the best result
through the gates on labels that the search never saw. It writes report.md and strategy.json.

It needs no server. With --household it starts from that household's strategy and record, logs its
decision there, and asks before adopting.`,
		Example: "  weft evolve sim --budget 2m\n  weft evolve mine --holdout sim --household home",
		Args:    someSuites,
	}
	var cfg evolution.Config
	var approval consent
	suites := addBenchFlags(cmd)
	start := addChoiceFlags(cmd, "start from this JSON `file`, or default (default: the household's strategy, or the first suite's)")
	holdout := cmd.Flags().StringArray("holdout", nil, "verify on the suite in this `folder`; may be repeated (default: a third of the labels)")
	out := cmd.Flags().String("out", "evolution", "the `folder` for the report and the strategy")
	cmd.Flags().DurationVar(&cfg.Budget, "budget", 5*time.Minute, "the most `time` to search for")
	cmd.Flags().IntVar(&cfg.Trials, "trials", 0, "the most candidates to try; a run that ends on this can be repeated exactly")
	cmd.Flags().Uint64Var(&cfg.Seed, "seed", 1, "the seed of the mutations")
	cmd.Flags().BoolVarP(&approval.yes, "yes", "y", false, "adopt a proven strategy without asking")

	cmd.RunE = func(cmd *cobra.Command, dirs []string) (err error) {
		var g governed
		switch {
		case cfg.Budget <= 0 || cfg.Trials < 0:
			return errors.New("--budget and --trials must be positive")
		case t.name == "" && approval.yes:
			return errors.New("--yes needs --household, to say who adopts the strategy")
		case t.name != "":
			if g, err = t.governed(cmd, ""); err != nil {
				return err
			}
		}
		defer suites.close()
		if cfg.Search, err = suites.open(cmd, dirs); err != nil {
			return err
		}
		if cfg.Holdout, err = suites.open(cmd, *holdout); err != nil {
			return err
		}
		cfg.History, cfg.InForce = g.history, g.history.InForce()
		if g.Household == nil {
			cfg.InForce = cfg.Search[0].Own()
		}
		if cfg.Start, err = start.strategy(cmd, cfg.InForce, g.history); err != nil {
			return err
		}
		if g.Household == nil {
			cfg.InForce = cfg.Start
		}
		if err := os.MkdirAll(*out, 0o755); err != nil { // Before the search, which it would waste.
			return err
		}

		cfg.Took = func(s tune.Step) {
			note(cmd, "trial %-4d %.3f  %s: %s", s.Trial, s.Score, s.Reason, plain(evolution.Describe(s.Changes)))
		}
		report, err := evolution.Run(cmd.Context(), cfg)
		if err == nil {
			err = writeReport(cmd, t, *out, report)
		}
		if err != nil || g.Household == nil {
			return err
		}
		return g.conclude(cmd, report, &approval)
	}
	return cmd
}

func writeReport(cmd *cobra.Command, t *target, dir string, r *evolution.Report) error {
	page, document := filepath.Join(dir, "report.md"), filepath.Join(dir, "strategy.json")
	best, err := json.MarshalIndent(r.Search.Best, "", "  ")
	if err = errors.Join(err, disk.WriteFile(page, []byte(r.Markdown())), disk.WriteFile(document, append(best, '\n'))); err != nil {
		return err
	}
	note(cmd, "Wrote %s and %s.", page, document)
	if t.json {
		return printJSON(cmd, r)
	}
	say(cmd, "%s", plain(r.Conclusion()))
	if len(r.Review.Changes) > 0 {
		say(cmd, "")
	}
	return errors.Join(printChanges(cmd, r.Review.Changes), printResults(cmd, r.Review.Results))
}

// conclude logs a candidate that failed a gate, and with approval adopts one that is proven.
func (g governed) conclude(cmd *cobra.Command, r *evolution.Report, approval *consent) error {
	_, failed := govern.Failure(r.Review.Gates)
	switch {
	case r.Proven:
		if err := approval.ask(cmd, fmt.Sprintf("Adopt %s for %s?", r.ID, g.Name())); err != nil {
			return err
		}
	case !failed || len(r.Review.Changes) == 0:
		return nil
	}

	const namesRunes = 300
	motive := fmt.Sprintf("weft evolve: %d trials on %s", r.Search.Trials, text.Clip(strings.Join(r.Searched, ", "), namesRunes))
	p := api.Proposal{Candidate: api.Candidate{Strategy: govern.Document(r.Search.Best)}, Motive: motive, Base: r.Base, Pairs: r.Pairs, HeldOut: true}
	var entry govern.Entry
	if err := g.Do(cmd.Context(), http.MethodPost, "strategy", nil, p, &entry); err != nil {
		return err
	}
	note(cmd, "Logged in %s: %s was %s.", g.Name(), entry.ID, entry.Decision)
	if r.Proven {
		return rejection(entry)
	}
	return nil
}
