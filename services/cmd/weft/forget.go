package main

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/steward"
)

func forgetCommand(t *target) *cobra.Command {
	var selector steward.Selector
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Erase events, and all that was derived from them",
		Long: `Erase the events that meet every condition, with all that was derived from them, for good.
It shows what will go, and asks first. Sending the same events again does not bring them back.`,
		Example: `  weft forget --from 2026-07-10T17:00:00+08:00 --to 2026-07-10T19:00:00+08:00 --person mei
  weft forget --place "Riverside Clinic"
  weft forget --event phone/mei:a41 --yes`,
		Args: cobra.NoArgs,
	}
	flags, layouts := cmd.Flags(), []string{time.RFC3339Nano, time.DateOnly}
	events := flags.StringArray("event", nil, "an event, as `SOURCE:ID`; may be repeated")
	flags.TimeVar(&selector.From, "from", time.Time{}, layouts, "events from this `time`, or UTC date")
	flags.TimeVar(&selector.To, "to", time.Time{}, layouts, "events before this `time`, or UTC date")
	flags.StringVar(&selector.Source, "source", "", "events of a `source`, which may end in *")
	flags.StringVar(&selector.Type, "type", "", "events of a `type`, which may end in *")
	flags.StringVar(&selector.Conversation, "conversation", "", "the turns and messages of a `conversation`")
	flags.StringVar(&selector.Person, "person", "", "the events of a `person`")
	flags.StringVar(&selector.Place, "place", "", "events at a named `place`")
	near := flags.Float64Slice("near", nil, "events within a circle: `LAT,LON,METRES`")
	flags.StringVar(&selector.Entity, "entity", "", "events that mention someone or something, by any `name` that it has")
	flags.BoolVar(&selector.All, "all", false, "the whole household")
	consent := addConsent(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range *events {
			source, id, _ := strings.Cut(name, ":")
			selector.Events = append(selector.Events, event.Ref{Source: source, ID: id})
		}
		if n := *near; len(n) == 3 {
			selector.Near = &steward.Circle{Lat: n[0], Lon: n[1], RadiusM: n[2]}
		} else if len(n) > 0 {
			return errors.New("--near takes a latitude, a longitude and a radius in metres")
		}
		if err := selector.Validate(); err != nil {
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
		if preview.Events > 0 {
			if err := consent.ask(cmd, "Forget them for good?"); err != nil {
				return err
			}
		}
		selector.Until = preview.Position
		return forget(cmd, t, h, selector)
	}
	return cmd
}

// consent is the flags of a command that destroys something.
type consent struct{ yes, dryRun bool }

func addConsent(cmd *cobra.Command) *consent {
	c := new(consent)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "only show what would go")
	return c
}

func (c *consent) ask(cmd *cobra.Command, question string) error {
	if c.yes {
		return nil
	}
	_, _ = fmt.Fprint(cmd.ErrOrStderr(), question, " Type yes to go on: ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is no.
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "yes" && answer != "y" {
		return errors.New("nothing was changed; in a script, give --yes")
	}
	return nil
}

func previewForget(cmd *cobra.Command, t *target, h *client.Household, selector steward.Selector, c *consent) (p steward.Preview, err error) {
	if err := h.Do(cmd.Context(), http.MethodPost, "forget", url.Values{"preview": {"true"}}, selector, &p); err != nil {
		return p, err
	}
	if t.json && c.dryRun {
		return p, printJSON(cmd, p)
	}
	if p.Events == 0 {
		note(cmd, "No event of %s matches.", h.Name())
		return p, nil
	}

	note(cmd, "This removes %s of %s, from %s to %s.", counted(p.Events, "event"), h.Name(), minute(p.First), minute(p.Last))
	if p.Covered > 0 {
		note(cmd, "%d of them are other revisions of the selected ones, or cite them.", p.Covered)
	}
	note(cmd, "Types:   %s\nSources: %s", plain(tally(p.Types)), tally(p.Sources))
	// With --yes nobody is reading, and the sample would only end up in some job's log.
	if c.yes && !c.dryRun {
		return p, nil
	}
	const width = 80
	rows := newTable(cmd.ErrOrStderr(), "TIME", "SOURCE", "ID", "TYPE", "DATA")
	for _, raw := range p.Sample {
		if e, err := event.Decode(raw); err == nil {
			rows.add(minute(e.Time), e.Source, text.Clip(e.ID, width/2), e.Type, text.Clip(string(e.Data), width))
		}
	}
	if err := rows.flush(); err == nil && p.Events > len(p.Sample) {
		note(cmd, "and %d more", p.Events-len(p.Sample))
	}
	return p, err
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	return strings.Join(parts, ", ")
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
		say(cmd, "Forgot %s at %s, and destroyed %s.", counted(receipt.Events, "event"), receipt.Position, counted(receipt.Keys, "key"))
	}
	rows := newTable(cmd.OutOrStdout(), "STORE", "STATE", "NOTE")
	for _, outcome := range receipt.Stores {
		rows.add(outcome.Store, outcome.State, outcome.Note)
	}
	return rows.flush()
}
