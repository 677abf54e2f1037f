package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/steward"
)

func forgetCommand(t *target) *cobra.Command {
	var selector steward.Selector
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Erase events, and all that was derived from them",
		Long: `Erase the events that meet every condition, with all that was derived from them, for good.
It shows what will go and why, and asks first. A doubtful match is listed apart, and stays unless you
include it. Sending the same events again does not bring them back.`,
		Example: `  weft forget --from 2026-07-10T17:00:00+08:00 --to 2026-07-10T19:00:00+08:00 --person mei
  weft forget --place "Riverside Clinic"
  weft forget --entity "Will Turner" --dry-run --list
  weft forget --entity "Will Turner" --include phone/mei:sms-17
  weft forget --event phone/mei:a41 --yes`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	events := flags.StringArray("event", nil, "an event, as `SOURCE:ID`; may be repeated")
	var from, to timeFlag
	flags.Var(&from, "from", "events from this `time`, or date in UTC or --tz")
	flags.Var(&to, "to", "events before this `time`, or date in UTC or --tz")
	zone := flags.String("tz", "", parameters["tz"])
	flags.StringVar(&selector.Source, "source", "", "events of a `source`, which may end in *")
	flags.StringVar(&selector.Type, "type", "", "events of a `type`, which may end in *")
	flags.StringVar(&selector.Conversation, "conversation", "", "the turns and messages of a `conversation`")
	flags.StringVar(&selector.Person, "person", "", "the events of a `person`")
	flags.StringVar(&selector.Place, "place", "", "events at a named `place`")
	near := flags.Float64Slice("near", nil, "events within a circle: `LAT,LON,METRES`")
	flags.StringVar(&selector.Entity, "entity", "", "events of, or that name, someone or something, given by `name` or id")
	flags.BoolVar(&selector.All, "all", false, "the whole household, with its tokens and webhooks")
	included := flags.StringArray("include", nil, "a doubtful match to forget too, as `SOURCE:ID`; may be repeated")
	flags.BoolVar(&selector.IncludeDoubtful, "include-doubtful", false, "forget every doubtful match too")
	consent := addConsent(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		selector.Events, selector.Include = refsOf(*events), refsOf(*included)
		if n := *near; len(n) == 3 {
			selector.Near = &steward.Circle{Lat: n[0], Lon: n[1], RadiusM: n[2]}
		} else if len(n) > 0 {
			return errors.New("--near takes a latitude, a longitude and a radius in metres")
		}
		var fromErr, toErr error
		selector.From, fromErr = from.instant(cmd.Context(), t, *zone, selector.Person)
		selector.To, toErr = to.instant(cmd.Context(), t, *zone, selector.Person)
		if err := cmp.Or(fromErr, toErr, selector.Validate()); err != nil {
			return err
		}
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		preview, err := previewForget(cmd, t, h, selector, consent)
		if err != nil || consent.dryRun {
			return err
		}
		if preview.Events+len(preview.Tokens)+len(preview.Webhooks.Removed) > 0 {
			if err := consent.ask(cmd, "Forget them for good?"); err != nil {
				return err
			}
		}
		selector.Until = preview.Position
		return forget(cmd, t, h, selector)
	}
	return cmd
}

func refsOf(names []string) (refs []event.Ref) {
	for _, name := range names {
		source, id, _ := strings.Cut(name, ":")
		refs = append(refs, event.Ref{Source: source, ID: id})
	}
	return refs
}

// consent is the flags of a command that destroys something.
type consent struct {
	yes, dryRun, list bool
	viewer            string
}

func addConsent(cmd *cobra.Command) *consent {
	c := new(consent)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "only show what would go")
	cmd.Flags().BoolVar(&c.list, "list", false, "show every text in full, not only the first few")
	cmd.Flags().StringVar(&c.viewer, "viewer", "", "show this `person`'s private events, which are otherwise only counted")
	return c
}

func (c *consent) ask(cmd *cobra.Command, question string) error {
	if c.yes {
		return nil
	}
	_, _ = fmt.Fprint(cmd.ErrOrStderr(), question, " Type yes to go on: ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is no.
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "yes" && answer != "y" {
		return errors.New("nothing was changed; in a script, give --yes")
	}
	return nil
}

func forget(cmd *cobra.Command, t *target, h *client.Household, selector steward.Selector) error {
	var receipt steward.Receipt
	if err := h.Do(cmd.Context(), http.MethodPost, "forget", nil, selector, &receipt); err != nil {
		return err
	}
	if t.json {
		return printJSON(cmd, receipt)
	}
	if receipt.Events > 0 {
		say(cmd, "Forgot %s at %s, and destroyed %s.", model.SayCount(receipt.Events, "event"), receipt.Position, model.SayCount(receipt.Keys, "key"))
	}
	if receipt.Doubtful > 0 {
		say(cmd, "Kept %s that matched only doubtfully.", model.SayCount(receipt.Doubtful, "event"))
	}
	if len(receipt.Tokens) > 0 {
		say(cmd, "Revoked %s: %s.", model.SayCount(len(receipt.Tokens), "token"), strings.Join(receipt.Tokens, ", "))
	}
	if removed := receipt.Webhooks.Removed; len(removed) > 0 {
		say(cmd, "Removed %s: %s.", model.SayCount(len(removed), "webhook"), strings.Join(removed, ", "))
	}
	if kept := receipt.Webhooks.Kept; len(kept) > 0 {
		say(cmd, "%s", keptWebhooks(kept))
	}
	for _, gap := range receipt.Gaps {
		say(cmd, "%s", unsearched(gap))
	}
	rows := newTable(cmd.OutOrStdout(), "STORE", "STATE", "NOTE")
	for _, outcome := range receipt.Stores {
		rows.add(outcome.Store, outcome.State, outcome.Note)
	}
	return rows.flush()
}
