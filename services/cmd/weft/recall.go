package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/rank"
)

func recallCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recall QUESTION",
		Short: "Find the evidence that bears on a question",
		Long: `Print the context that an assistant would get: cited evidence, best first, within a budget.
If Weft can compute the answer, as weft query would, that comes first.`,
		Example: `  weft recall "where did we park last Saturday?"
  weft recall --viewer mei "how far did I drive last week?"
  weft recall --viewer mei --explain "anything we should check before training?"
  weft recall --type photo.taken "how many photos of Ethan this year?"`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := cmd.Flags()
	k := flags.IntP("k", "k", rank.DefaultK, "how many events to find")
	budget := flags.Int("budget", 0, "the most `tokens` in the context (default: the strategy's)")
	sources := flags.StringSlice("source", nil, "only these `sources` or families, separated by commas")
	types := flags.StringSlice("type", nil, "only these event `types`, or scene, episode, day, fact")
	conversation := flags.String("conversation", "", "add the working memory of the conversation with this `name`")
	archived := flags.Bool("archived", false, "search archived memory too")
	rerank := flags.Bool("rerank", false, "have a model reorder the best matches, which is slower (default: the server's setting)")
	explain := flags.Bool("explain", false, "also print how the question was read, and each candidate's path")
	params := addParameters(cmd, "at", "from", "to", "tz", "person", "viewer", "as_of")
	cmd.Flag("at").Usage = "the `time` of asking, from which words such as yesterday count (default: now)"
	cmd.Flag("viewer").Usage = "the `person` who asks, whose private evidence is searched too"

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		body := map[string]any{"query": strings.Join(args, " "), "k": *k, "sources": *sources, "types": *types}
		body["conversation"], body["archived"] = *conversation, *archived
		if flags.Changed("budget") {
			body["budget"] = *budget
		}
		if flags.Changed("rerank") {
			body["rerank"] = *rerank
		}
		var raw json.RawMessage
		if err := h.Do(cmd.Context(), http.MethodPost, "recall", params(), body, &raw); err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, raw)
		}
		var reply query.Reply
		if err := json.Unmarshal(raw, &reply); err != nil {
			return err
		}
		if reply.Note != "" {
			note(cmd, "Searched by words alone: %s.", plain(reply.Note))
		}
		if reply.RerankNote != "" {
			note(cmd, "Not reranked: %s.", plain(reply.RerankNote))
		}
		printContext(cmd, reply.Context)
		if *explain {
			return printTrace(cmd, reply.Trace)
		}
		return nil
	}
	return cmd
}

func printContext(cmd *cobra.Command, context string) {
	for line := range strings.Lines(context) {
		say(cmd, "%s", plain(strings.TrimSuffix(line, "\n")))
	}
}

func printTrace(cmd *cobra.Command, trace rank.Trace) error {
	field := func(name string, values ...string) {
		if len(values) > 0 {
			say(cmd, "%-10s %s", name, plain(strings.Join(values, ", ")))
		}
	}
	say(cmd, "")
	field("Searched", fmt.Sprintf("%d units", trace.Units), fmt.Sprintf("%d outside the filter", trace.Filtered))
	field("Terms", trace.Terms...)
	for _, p := range trace.Periods {
		field("Period", minute(p.From)+" to "+minute(p.To))
	}
	field("Entities", trace.Entities...)
	field("Feedback", trace.Feedback...)
	var router []string
	for _, g := range slices.Sorted(maps.Keys(trace.Router)) {
		router = append(router, fmt.Sprintf("%s %.2f", g, trace.Router[g]))
	}
	field("Router", router...)
	field("Best", fmt.Sprintf("coverage %.2f", trace.Coverage), fmt.Sprintf("similarity %.2f", trace.Similarity))
	field("Context", fmt.Sprintf("%d of %d tokens", trace.Tokens, trace.Budget))
	field("Omitted", trace.Omitted...)

	say(cmd, "")
	rows := newTable(cmd.OutOrStdout(), "SCORE", "UNIT", "FATE", "PATH")
	for _, c := range trace.Candidates {
		steps := make([]string, len(c.Path))
		for i, step := range c.Path {
			steps[i] = fmt.Sprintf("%s %+.2f", step.Stage, step.Added)
		}
		path := strings.Join(steps, ", ")
		if c.Why != "" {
			path += "; " + c.Why
		}
		rows.add(fmt.Sprintf("%.2f", c.Score), c.Key, c.Fate, path)
	}
	return rows.flush()
}
