package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/simulator"
)

func suiteCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "suite",
		Short:   "Make a labelled suite, for eval, diagnose and evolve",
		Example: `  weft suite simulate sim && weft eval sim`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(suiteFeedbackCommand(t), suiteSimulateCommand())
	return cmd
}

func suiteFeedbackCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:   "feedback FOLDER",
		Short: "Write a household's events, and questions made of its feedback",
		Long: `Write every event of a household, private ones too, and a question for each fact that was corrected
or confirmed and each memory that was given a --query. The folder is not encrypted, and weft forget
does not reach it.`,
		Example: `  weft feedback confirm "event phone/mei 17" --query "Where is the spare key?"
  weft suite feedback mine && weft eval mine`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := t.existingHousehold(cmd.Context())
			if err != nil {
				return err
			}
			var events []json.RawMessage
			s := bench.Suite{Refused: map[string]string{}}
			err = eachLogPage(cmd, h, func(page api.LogPage) (err error) {
				for _, entry := range page.Items {
					events, err = append(events, entry.Event), errors.Join(err, suite.AddEvent(&s, entry.Event))
				}
				return err
			})
			if err != nil {
				return err
			}
			b := bench.New(s, nil)
			questions := b.Feedback(b.Own())
			if len(questions) == 0 {
				return fmt.Errorf("%s has no feedback that makes a question: correct or confirm a fact, or give weft feedback a --query", h.Name())
			}
			return writeSuite(cmd, args[0], events, questions)
		},
	}
}

func suiteSimulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "simulate FOLDER",
		Short:   "Write a simulated household, and questions with known answers",
		Example: `  weft suite simulate sim`,
		Long: `Write the example household's events, and questions of seven kinds: single-hop, multi-hop, knowledge
update, temporal, implicit preference, abstention and visual.`,
		Args: cobra.ExactArgs(1),
	}
	var cfg simulator.Config
	cmd.Flags().Uint64Var(&cfg.Seed, "seed", 0, "chooses the city, the places, the routines and all noise")
	cmd.Flags().IntVar(&cfg.Days, "days", 14, "how many days to play")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		const maxDays = 366
		if cfg.Days < 1 || cfg.Days > maxDays {
			return errors.New("--days: give from 1 to 366")
		}
		events, questions := simulator.Suite(cfg)
		return writeSuite(cmd, args[0], events, questions)
	}
	return cmd
}

func writeSuite[E any](cmd *cobra.Command, dir string, events []E, questions []measure.Question) error {
	if err := suite.Write(dir, events, questions); err != nil {
		return err
	}
	note(cmd, "Wrote %s and %s to %s.", model.SayCount(len(events), "event"), model.SayCount(len(questions), "question"), dir)
	return nil
}
