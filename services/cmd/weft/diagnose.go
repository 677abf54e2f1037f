package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/internal/engine/llm"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/rank"
	"github.com/weftlog/weft/services/server"
)

func diagnoseCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose SUITE...",
		Short: "Find the stage that lost each miss",
		Long: `Assign each missed label to the earliest stage that lost its evidence: not ingested, not fused,
not retrieved, filtered out, dropped in packing or, with a language model, answered wrongly from a
good context. It needs no server. With --json it prints every miss, and then the totals.`,
		Example: "  weft diagnose sim\n  weft diagnose sim --stage 'not retrieved' --limit 20",
		Args:    someSuites,
	}
	suites, chosen, model := addBenchFlags(cmd), addChoiceFlags(cmd, strategyUsage), server.DefaultConfig().LLM.Config
	addLLMFlags(cmd.Flags(), &model)
	only := cmd.Flags().String("stage", "", "show only the misses of this `stage`")
	limit := cmd.Flags().Uint("limit", 3, "how many misses of each stage to show")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if *only != "" && !slices.Contains(bench.Stages, bench.Stage(*only)) {
			return fmt.Errorf("--stage: %q is not one of %q", *only, bench.Stages)
		}
		if err := model.Validate(); err != nil {
			return err
		}
		var examine bench.Examiner
		if model.URL != "" {
			examine = infer.Examiner(llm.New(model))
		}
		defer suites.close()
		set, err := suites.open(cmd, dirs)
		if err != nil {
			return err
		}
		var misses []bench.Miss
		labels := 0
		err = chosen.each(cmd, set, func(b *bench.Bench, s strategy.Strategy) error {
			more, n, err := b.Diagnose(cmd.Context(), s, bench.All, examine)
			misses, labels = append(misses, more...), labels+n
			return err
		})
		if err != nil {
			return err
		}

		for _, stage := range bench.Stages {
			shown := uint(0)
			for _, miss := range misses {
				if miss.Stage != stage || *only != "" && *only != string(stage) {
					continue
				}
				shown++
				if t.json {
					err = printJSON(cmd, miss)
				} else if shown <= *limit {
					printMiss(cmd, miss)
				}
			}
		}
		if t.json && err == nil {
			err = printJSON(cmd, map[string]any{"labels": labels, "misses": len(misses), "stages": bench.Totals(misses)})
		}
		if t.json {
			return err
		}
		return printTotals(cmd, misses, labels, examine != nil)
	}
	return cmd
}

func printMiss(cmd *cobra.Command, miss bench.Miss) {
	const width = 110
	line := func(format string, args ...any) { say(cmd, "%s", plain(fmt.Sprintf(format, args...))) }
	line("%s: %s [%s]", strings.ToUpper(string(miss.Stage)), miss.About, strings.TrimSuffix(miss.Suite+", "+miss.Category, ", "))
	if t := miss.Trace; t != nil {
		read := slices.Concat(t.Terms, t.Entities)
		for _, p := range t.Periods {
			read = append(read, minute(p.From)+" to "+minute(p.To))
		}
		line("  read as   %s", strings.Join(read, ", "))
	}
	for _, loss := range miss.Losses {
		if loss.Event != "" {
			line("  wanted    %s  %s", loss.Event, text.Clip(loss.Text, width))
		}
		line("    %s: %s", loss.Stage, loss.Why)
		if loss.Candidate != nil {
			line("    scored  %s", sumOf(loss.Candidate))
		}
		if loss.Rival != nil {
			line("    behind  %s (%s)", sumOf(loss.Rival), loss.Rival.Key)
		}
	}
	say(cmd, "")
}

func sumOf(c *rank.Candidate) string {
	var terms []string
	for _, step := range c.Path {
		terms = append(terms, fmt.Sprintf("%s %.2f", step.Stage, step.Added))
	}
	return fmt.Sprintf("%.2f = %s", c.Score, strings.Join(terms, ", "))
}

func printTotals(cmd *cobra.Command, misses []bench.Miss, labels int, examined bool) error {
	rows, totals := newTable(cmd.OutOrStdout(), "STAGE", "MISSES", "OF LABELS"), bench.Totals(misses)
	add := func(name any, n int) {
		rows.add(name, n, fmt.Sprintf("%.1f%%", 100*float64(n)/float64(max(labels, 1))))
	}
	for _, stage := range bench.Stages {
		if stage == bench.Misanswered && !examined {
			rows.add(stage, "-", "needs --llm-url")
		} else {
			add(stage, totals[stage])
		}
	}
	add(fmt.Sprintf("all, of %d", labels), len(misses))
	return rows.flush()
}
