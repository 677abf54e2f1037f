package main

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/internal/memory/text"
)

func strategyTryCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "try [STRATEGY]",
		Short: "Show what a strategy would change, without changing anything",
		Long: `Replay the household under a candidate, apart from the live state, and show which scenes, episodes,
facts and answers would differ. The questions are those of the household's feedback, and any given.`,
		Example: "  weft strategy try --set fusion.home_gap_minutes=3 --ask 'When did we cook?'",
		Args:    cobra.MaximumNArgs(1),
	}
	chosen := addSetFlag(cmd)
	asked := cmd.Flags().StringArray("ask", nil, "compare the answers to this `question`; may be repeated")
	dir := cmd.Flags().String("questions", "", "also ask the household the questions of the suite in this `folder`")
	viewer := cmd.Flags().String("viewer", "", "use this `person`'s view, with their private evidence")
	limit := cmd.Flags().Int("limit", 5, "how many changes of each kind to show")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := t.governed(cmd, "")
		if err != nil {
			return err
		}
		var c api.Candidate
		if c.Strategy, err = g.candidate(cmd, chosen, args); err != nil {
			return err
		}
		for _, query := range *asked {
			c.Questions = append(c.Questions, measure.Question{Query: query})
		}
		if *dir != "" {
			s, err := suite.Read(*dir)
			if err != nil {
				return err
			}
			c.Questions = append(c.Questions, s.Questions...)
		}
		var trial bench.Trial
		query := url.Values{"viewer": {*viewer}, "limit": {strconv.Itoa(*limit)}}
		if err := g.Do(cmd.Context(), http.MethodPost, "strategy/try", query, c, &trial); err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, trial)
		}
		return printTrial(cmd, trial, *limit)
	}
	return cmd
}

func printTrial(cmd *cobra.Command, trial bench.Trial, limit int) error {
	if len(trial.Changes) == 0 {
		say(cmd, "This is the strategy in force.")
		return nil
	}
	if err := printChanges(cmd, trial.Changes); err != nil {
		return err
	}
	printDifference(cmd, "Scenes", trial.Scenes)
	printDifference(cmd, "Episodes", trial.Episodes)
	printDifference(cmd, "Facts", trial.Facts)

	if trial.Questions == 0 {
		say(cmd, "\nAnswers: there are no questions; give some with --ask or --questions")
		return nil
	}
	say(cmd, "\nAnswers: %d of %d would change", len(trial.Answers), trial.Questions)
	for _, a := range trial.Answers[:min(limit, len(trial.Answers))] {
		say(cmd, "  %s", plain(a.Query))
		gained, lost := printOnly(cmd, "+", a.After, a.Before), printOnly(cmd, "-", a.Before, a.After)
		if !gained && !lost {
			say(cmd, "    the same events, in another order or context")
		}
	}
	return printResults(cmd, trial.Results)
}

// printOnly lists the events that the others lack, and reports whether there were any.
func printOnly(cmd *cobra.Command, mark string, events, others []string) bool {
	only := slices.DeleteFunc(slices.Clone(events), func(name string) bool { return slices.Contains(others, name) })
	if len(only) > 0 {
		say(cmd, "    %s %s", mark, plain(strings.Join(only, ", ")))
	}
	return len(only) > 0
}

func printDifference(cmd *cobra.Command, class string, d bench.Difference) {
	say(cmd, "\n%s: of %d, %d would change and %d go, and %d would be new", class, d.Before, d.Changed, d.Removed, d.Added)
	const width = 100
	line := func(g *bench.Glimpse) string {
		when := minute(g.Start) + " to " + minute(g.End)
		if g.End.IsZero() {
			when = "since " + minute(g.Start)
		}
		return when + "  " + plain(text.Clip(strings.ReplaceAll(g.Summary, "\n", ": "), width))
	}
	for _, c := range d.Examples {
		switch {
		case c.Before == nil:
			say(cmd, "  + %s", line(c.After))
		case c.After == nil:
			say(cmd, "  - %s", line(c.Before))
		case line(c.Before) == line(c.After):
			say(cmd, "  ~ %s\n  → the same, but for its details", line(c.Before))
		default:
			say(cmd, "  ~ %s\n  → %s", line(c.Before), line(c.After))
		}
	}
}
