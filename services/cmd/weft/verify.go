package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/server"
)

func verifyCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the log for damaged or missing records",
		Long: `Read the whole log, check its hash chain and open every seal. The server need not be running.

It prints each partition's head. Keep those somewhere else, and give them to a later run to show
that the log has only grown since.`,
		Example: "  weft verify\n  weft verify --heads 17:9f2c...,4:77ab...",
		Args:    cobra.NoArgs,
	}
	heads := cmd.Flags().StringSlice("heads", nil, "the `heads` that an earlier run printed")
	file := cmd.Flags().String("config", os.Getenv("WEFT_CONFIG"), "the server's configuration `file`, if it is stopped and has one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request := api.VerifyRequest{Heads: make([]eventlog.Checkpoint, len(*heads))}
		for i, head := range *heads {
			if err := request.Heads[i].UnmarshalText([]byte(head)); err != nil {
				return fmt.Errorf("--heads: %w", err)
			}
		}
		report, err := verify(cmd, t, *file, request)
		if err != nil {
			return err
		}
		if t.json {
			err = printJSON(cmd, report)
		} else {
			printReport(cmd, report)
		}
		if !report.OK() {
			return eventlog.WithAdvice(eventlog.ErrDamaged)
		}
		return err
	}
	return cmd
}

func verify(cmd *cobra.Command, t *target, file string, request api.VerifyRequest) (report eventlog.Report, err error) {
	if t.remoteURL() == "" {
		cfg, err := stoppedConfig(cmd, t, file)
		if err != nil {
			return report, err
		}
		if report, err = server.VerifyStopped(cmd.Context(), cfg, request.Heads); !errors.Is(err, server.ErrInUse) {
			return report, eventlog.WithAdvice(err)
		}
		t.data = cfg.Data
	}
	err = t.call(cmd, http.MethodPost, "/v1/verify", request, &report)
	return report, err
}

func printReport(cmd *cobra.Command, report eventlog.Report) {
	if report.Records > 0 {
		say(cmd, "Read %d records with %d events and %d forgets, in %d bytes.", report.Records, report.Events, report.Forgets, report.Bytes)
	}
	// The open gaps are among the problems.
	sayList(cmd, "Gaps that are made good or accepted:", slices.DeleteFunc(slices.Clone(report.Gaps), eventlog.Gap.Open))
	sayList(cmd, "Copies of files that were found damaged, which you may delete:", report.DamagedFiles)
	sayList(cmd, "Problems:", report.Problems)
	if !report.OK() {
		return
	}
	heads := make([]string, len(report.Heads))
	for i, head := range report.Heads {
		heads[i] = head.String()
	}
	verdict := "The log is sound."
	if len(lacking(report.Gaps)) > 0 {
		verdict = "But for its gaps, the log is sound."
	}
	say(cmd, "%s Its heads are:\n%s", verdict, strings.Join(heads, ","))
}
