package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/evolution"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
)

func strategyCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "strategy",
		Short: "Show, try, adopt or roll back a household's strategy",
		Long: `A strategy is the settings of fusion, episodes, graph, recall and alerts. Wherever these commands take one,
it is a JSON file (absent fields take their defaults), - for standard input, default, or an id from
the history. Without one it is the strategy in force, and --set changes fields of either.`,
		Example: `  weft strategy try --set fusion.stay_minutes=8
  weft strategy apply --set fusion.stay_minutes=8 --motive "Fuel stops are not stays"
  weft strategy rollback`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(strategyShowCommand(t), strategyDiffCommand(t), strategyTryCommand(t),
		strategyApplyCommand(t), strategyRollbackCommand(t), strategyHistoryCommand(t))
	return cmd
}

// governed is a household with its record of decisions.
type governed struct {
	*client.Household
	history govern.History
}

func (t *target) governed(cmd *cobra.Command, asOf string) (g governed, err error) {
	if g.Household, err = t.existingHousehold(cmd.Context()); err != nil {
		return g, err
	}
	var reply struct{ Items govern.History }
	err = g.Do(cmd.Context(), http.MethodGet, "strategy/history", url.Values{"as_of": {asOf}}, nil, &reply)
	g.history = reply.Items
	return g, err
}

// candidate reads the strategy that a command's argument and --set give.
func (g governed) candidate(cmd *cobra.Command, c *choice, args []string) (json.RawMessage, error) {
	c.source = strings.Join(args, "")
	if c.source == "" && len(c.sets) == 0 {
		return nil, errors.New("name a strategy's file, or change fields with --set PATH=VALUE")
	}
	return c.document(cmd, g.history.InForce(), g.history)
}

func strategyShowCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use: "show [STRATEGY]", Short: "Print the strategy in force, or another, whole",
		Example: `  weft strategy show > mine.json`, Args: cobra.MaximumNArgs(1),
	}
	asOf := cmd.Flags().String("as-of", "", "as it was at this `position` or time of arrival")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		strategies, err := t.strategies(cmd, *asOf, strings.Join(args, ""))
		if err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, strategies[0])
		}
		note(cmd, "Strategy %s:", govern.ID(strategies[0]))
		doc, err := json.MarshalIndent(strategies[0], "", "  ")
		say(cmd, "%s", doc)
		return err
	}
	return cmd
}

// strategies reads each source, and asks the server only if one is an id or is left out.
func (t *target) strategies(cmd *cobra.Command, asOf string, sources ...string) (all []strategy.Strategy, err error) {
	var g governed
	for _, source := range sources {
		if g.Household == nil && (source == "" || govern.IsID(source)) {
			if g, err = t.governed(cmd, asOf); err != nil {
				return nil, err
			}
		}
		if _, err := g.history.Find(source); err != nil && govern.IsID(source) {
			return nil, err
		}
		s, err := (&choice{source: source}).strategy(cmd, g.history.InForce(), g.history)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func strategyDiffCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:     "diff [[FROM] TO]",
		Short:   "List the fields on which two strategies differ",
		Example: `  weft strategy diff mine.json`,
		Long: `List the fields on which two strategies differ. Given one, it is compared with the strategy in
force; given none, the strategy in force is compared with the default.`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch len(args) {
			case 0:
				args = []string{govern.Default, ""}
			case 1:
				args = []string{"", args[0]}
			}
			pair, err := t.strategies(cmd, "", args...)
			if err != nil {
				return err
			}
			changes := govern.Changes(pair[0], pair[1])
			if t.json {
				return printEach(cmd, changes)
			}
			if len(changes) == 0 {
				note(cmd, "They are the same.")
			}
			return printChanges(cmd, changes)
		},
	}
}

func printEach[T any](cmd *cobra.Command, values []T) error {
	for _, value := range values {
		if err := printJSON(cmd, value); err != nil {
			return err
		}
	}
	return nil
}

func printChanges(cmd *cobra.Command, changes []event.FieldChange) error {
	rows := newTable(cmd.OutOrStdout(), "FIELD", "FROM", "TO")
	for _, c := range changes {
		rows.add(c.Path, string(c.From), string(c.To))
	}
	return rows.flush()
}

func strategyApplyCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [STRATEGY]",
		Short: "Take a strategy through the gates, and adopt it if it passes",
		Long: `Take a candidate through the gates, and log the decision either way. If it passes, memory is derived
again under it while ingest goes on. It is measured on the household's feedback, and on any suites.`,
		Example: "  weft strategy apply better.json --suite sim --motive 'Dates matter more'",
		Args:    cobra.MaximumNArgs(1),
	}
	var p api.Proposal
	chosen, suites := addSetFlag(cmd), addBenchFlags(cmd)
	dirs := cmd.Flags().StringArray("suite", nil, "also measure it on the suite in this `folder`; may be repeated")
	cmd.Flags().StringVarP(&p.Motive, "motive", "m", "", "why, for the log (required)")
	cmd.Flags().StringSliceVar(&p.Waive, "waive", nil, "overrule these `gates`: "+strings.Join(govern.Waivable, ", "))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if strings.TrimSpace(p.Motive) == "" {
			return errors.New("say why with --motive; it is logged with the decision")
		}
		g, err := t.governed(cmd, "")
		if err != nil {
			return err
		}
		if p.Strategy, err = g.candidate(cmd, chosen, args); err != nil {
			return err
		}
		defer suites.close()
		set, err := suites.open(cmd, *dirs)
		if err != nil {
			return err
		}
		// One that is unsound goes to the server unmeasured, to have its rejection logged.
		if candidate, unsound := strategy.Parse(p.Strategy); unsound == nil {
			if p.Pairs, err = set.Pairs(cmd.Context(), g.history.InForce(), candidate); err != nil {
				return err
			}
		}
		p.Base = govern.ID(g.history.InForce())
		return g.decide(cmd, t, "strategy", p)
	}
	return cmd
}

// decide asks the server for a decision and shows it. A rejection is an error.
func (g governed) decide(cmd *cobra.Command, t *target, route string, body any) error {
	var entry govern.Entry
	if err := g.Do(cmd.Context(), http.MethodPost, route, nil, body, &entry); err != nil {
		return err
	}
	if err := printEntry(cmd, t, entry); err != nil {
		return err
	}
	return rejection(entry)
}

func rejection(entry govern.Entry) error {
	if failure, failed := govern.Failure(entry.Gates); failed {
		return fmt.Errorf("rejected at the %s gate; the strategy in force is unchanged", failure.Gate)
	}
	return nil
}

func printEntry(cmd *cobra.Command, t *target, e govern.Entry) error {
	if t.json {
		return printJSON(cmd, e)
	}
	say(cmd, "%s was %s at %s UTC, position %s.", cmp.Or(e.ID, "The candidate"), e.Decision, minute(e.Time.UTC()), e.Position)
	if e.Motive != "" {
		say(cmd, "Motive: %s", plain(e.Motive))
	}
	if e.RollbackTo != "" {
		say(cmd, "Rollback point: %s", e.RollbackTo)
	}
	if len(e.Changes) > 0 {
		say(cmd, "")
	}
	gates := newTable(cmd.OutOrStdout(), "\nGATE", "OUTCOME", "GROUNDS")
	err := printChanges(cmd, e.Changes)
	for _, g := range e.Gates {
		gates.add(g.Gate, g.Outcome, g.Detail)
	}
	return errors.Join(err, gates.flush(), printResults(cmd, e.Results))
}

func strategyRollbackCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rollback [ID]",
		Short:   "Undo the latest change of strategy, or return to an earlier one",
		Example: `  weft strategy rollback`,
		Args:    cobra.MaximumNArgs(1),
	}
	motive := cmd.Flags().StringP("motive", "m", "", "why, for the log")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		return governed{Household: h}.decide(cmd, t, "strategy/rollback", api.Rollback{To: strings.Join(args, ""), Motive: *motive})
	}
	return cmd
}

func strategyHistoryCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use: "history", Short: "List every decision, rejections too, oldest first",
		Example: `  weft strategy history`, Args: cobra.NoArgs,
	}
	full := cmd.Flags().Bool("full", false, "show each decision's changes, gates and results")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		g, err := t.governed(cmd, "")
		if err != nil || t.json {
			return errors.Join(err, printEach(cmd, g.history))
		}
		if len(g.history) == 0 {
			note(cmd, "%s has always had the default strategy.", g.Name())
		}
		const motiveRunes = 60
		rows := newTable(cmd.OutOrStdout(), "TIME (UTC)", "STRATEGY", "DECISION", "CHANGES", "MOTIVE")
		for _, e := range g.history {
			if !*full {
				rows.add(minute(e.Time.UTC()), cmp.Or(e.ID, "-"), decisionOf(e), evolution.Describe(e.Changes), text.Clip(e.Motive, motiveRunes))
				continue
			}
			if err := printEntry(cmd, t, e); err != nil {
				return err
			}
			say(cmd, "")
		}
		return rows.flush()
	}
	return cmd
}

func decisionOf(e govern.Entry) string {
	switch failure, failed := govern.Failure(e.Gates); {
	case failed:
		return e.Decision + ": " + failure.Gate
	case e.InForce:
		return e.Decision + ", in force"
	case e.Undone:
		return e.Decision + ", rolled back"
	}
	return e.Decision
}
