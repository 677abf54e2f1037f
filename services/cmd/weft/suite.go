package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/internal/evolution/suite"
	"github.com/weftlog/weft/services/simulator"
)

func suiteCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suite",
		Short: "Make a labelled suite, for eval, diagnose and evolve",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(suiteSimulateCommand())
	return cmd
}

func suiteSimulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate FOLDER",
		Short: "Write a simulated household, and questions with known answers",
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
		if err := suite.Write(args[0], events, questions); err != nil {
			return err
		}
		note(cmd, "Wrote %s and %s to %s.", counted(len(events), "event"), counted(len(questions), "question"), args[0])
		return nil
	}
	return cmd
}
