package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/evolution"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const strategyUsage = "the strategy: a JSON `file`, or default (default: the one that the suite's events choose)"

// someSuites is cobra.MinimumNArgs(1), with a way forward.
func someSuites(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a suite's folder, as in %s SUITE; weft suite makes one", cmd.CommandPath())
	}
	return nil
}

func evalCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval SUITE...",
		Short: "Score a strategy on labelled suites",
		Long: `Score a strategy on the questions, groups and topics of suites, by category, with 95% confidence
intervals. It needs no server.`,
		Example: "  weft suite simulate sim && weft eval sim\n  weft eval sim --set recall.dates=0 --against default",
		Args:    someSuites,
	}
	suites, chosen, rival := addBenchFlags(cmd), addChoiceFlags(cmd, strategyUsage), new(choice)
	cmd.Flags().StringVar(&rival.source, "against", "", "also compare, label by label, with this strategy: a `file`, or default")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		defer suites.close()
		set, err := suites.open(cmd, dirs)
		if err != nil {
			return err
		}
		score := func(c *choice) (all []measure.Score, err error) {
			err = c.each(cmd, set, func(b *bench.Bench, s strategy.Strategy) error {
				scores, err := b.Score(cmd.Context(), s, bench.All)
				all = append(all, scores...)
				return err
			})
			return all, err
		}
		scores, err := score(chosen)
		if err != nil {
			return err
		}
		var paired []event.PairedResult
		if rival.source != "" {
			before, err := score(rival)
			if err != nil {
				return err
			}
			paired = measure.Compare(measure.Pairs(before, scores), measure.NewRand())
		}
		if t.json {
			return printJSON(cmd, evalJSON(scores, paired))
		}
		if err := printScores(cmd, scores); err != nil {
			return err
		}
		return printResults(cmd, paired)
	}
	return cmd
}

func bySuite(s measure.Score) string    { return s.Suite }
func byCategory(s measure.Score) string { return s.Category }

// partition leaves out the scores that have no name.
func partition(scores []measure.Score, name func(measure.Score) string) map[string][]measure.Score {
	parts := map[string][]measure.Score{}
	for _, s := range scores {
		parts[name(s)] = append(parts[name(s)], s)
	}
	delete(parts, "")
	return parts
}

// evalJSON has each measure's mean under its own name, at the top and in each suite and category.
func evalJSON(scores []measure.Score, paired []event.PairedResult) map[string]any {
	summary := func(scores []measure.Score) map[string]any {
		intervals := map[string][2]float64{}
		object := map[string]any{"labels": len(scores), "intervals": intervals}
		for _, e := range measure.Summarise(scores, measure.NewRand()) {
			object[e.Measure], intervals[e.Measure] = e.Mean, [2]float64{e.Low, e.High}
		}
		return object
	}
	whole := summary(scores)
	for key, name := range map[string]func(measure.Score) string{"suites": bySuite, "categories": byCategory} {
		parts := map[string]any{}
		for part, scores := range partition(scores, name) {
			parts[part] = summary(scores)
		}
		whole[key] = parts
	}
	if paired != nil {
		whole["paired"] = paired
	}
	return whole
}

// printScores gives each kind of label a table: all of them, then by suite, then by category.
func printScores(cmd *cobra.Command, all []measure.Score) error {
	kinds, gap := partition(all, func(s measure.Score) string { return string(s.Kind) }), ""
	for _, kind := range []measure.Kind{measure.Questions, measure.Abstentions, measure.Groups, measure.Topics} {
		scores := kinds[string(kind)]
		if len(scores) == 0 {
			continue
		}
		var rows *table
		add := func(name string, scores []measure.Score) {
			heading, cells := []string{gap + strings.ToUpper(string(kind)), "LABELS"}, []any{name, len(scores)}
			for _, e := range measure.Summarise(scores, measure.NewRand()) {
				if e.Measure != measure.Latency {
					heading, cells = append(heading, e.Measure), append(cells, e)
				}
			}
			rows = cmp.Or(rows, newTable(cmd.OutOrStdout(), heading...))
			rows.add(cells...)
		}
		addParts := func(prefix string, parts map[string][]measure.Score) {
			for _, name := range slices.Sorted(maps.Keys(parts)) {
				if len(parts[name]) < len(scores) {
					add(prefix+name, parts[name])
				}
			}
		}
		add("all", scores)
		addParts("suite ", partition(scores, bySuite))
		addParts("category ", partition(scores, byCategory))
		if err := rows.flush(); err != nil {
			return err
		}
		gap = "\n"
	}
	return nil
}

func printResults(cmd *cobra.Command, results []event.PairedResult) error {
	rows := newTable(cmd.OutOrStdout(), "\nPAIRED", "LABELS", "BEFORE", "AFTER", "DIFFERENCE", "P", "MENDED", "BROKEN")
	for _, r := range results {
		rows.add(cmp.Or(r.Category, "all"), r.Labels, fmt.Sprintf("%.3f", r.Before), fmt.Sprintf("%.3f", r.After),
			evolution.Gain(r), fmt.Sprintf("%.4f", r.P), r.Mended, r.Broken)
	}
	return rows.flush()
}
