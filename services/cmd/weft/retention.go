package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/steward"
)

func retentionCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retention [TYPE=DAYS...]",
		Short: "Show or set how long a household keeps its events",
		Long: `Show a household's retention rules or, given some, replace them all. Events that are older than
their type's rule are forgotten now, and from then on as they age. A type may end in *, which
spares zones, names of places, the time zone, contact cards, and calendar entries that are still to take place.`,
		Example: "  weft retention\n  weft retention location.fix=90 'vehicle.*=30'\n  weft retention --keep-all",
	}
	keepAll, consent := cmd.Flags().Bool("keep-all", false, "remove every rule"), addConsent(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var rules []event.RetentionRule
		for _, arg := range args {
			typ, number, _ := strings.Cut(arg, "=")
			days, err := strconv.Atoi(number)
			if err != nil || *keepAll {
				return fmt.Errorf("%q: give rules as TYPE=DAYS, or else --keep-all", arg)
			}
			rules = append(rules, event.RetentionRule{Type: typ, Days: days})
		}
		h, err := t.existingHousehold(cmd.Context())
		switch {
		case err != nil:
			return err
		case *keepAll && !consent.dryRun:
			return chooseRetention(cmd, h, nil)
		case rules == nil:
			return showRetention(cmd, t, h)
		}

		selector := steward.Selector{Expire: rules}
		if _, err := previewForget(cmd, t, h, selector, consent); err != nil || consent.dryRun {
			return err
		}
		if err := consent.ask(cmd, "Forget what these rules do not keep, now and from now on?"); err != nil {
			return err
		}
		if err := chooseRetention(cmd, h, rules); err != nil {
			return err
		}
		return forget(cmd, t, h, selector)
	}
	return cmd
}

func chooseRetention(cmd *cobra.Command, h *client.Household, rules []event.RetentionRule) error {
	result, err := h.Publish(cmd.Context(), event.New("assistant/weft", rand.Text(), time.Now(), &event.RetentionChosen{Rules: rules}))
	return errors.Join(err, result.Err())
}

func showRetention(cmd *cobra.Command, t *target, h *client.Household) error {
	var reply struct{ Items []event.RetentionRule }
	if err := h.Do(cmd.Context(), http.MethodGet, "retention", nil, nil, &reply); err != nil {
		return err
	}
	if len(reply.Items) == 0 {
		note(cmd, "%s keeps everything.", h.Name())
	}
	rows := newTable(cmd.OutOrStdout(), "TYPE", "DAYS")
	for _, rule := range reply.Items {
		if !t.json {
			rows.add(rule.Type, rule.Days)
		} else if err := printJSON(cmd, rule); err != nil {
			return err
		}
	}
	return rows.flush()
}
