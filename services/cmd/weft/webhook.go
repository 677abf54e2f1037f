package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/memory/model"
)

func webhookCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{Use: "webhook", Short: "Have the topics' messages posted to a URL"}
	cmd.AddCommand(addWebhookCommand(t), listWebhooksCommand(t), testWebhookCommand(t), retryWebhookCommand(t), removeWebhookCommand(t))
	return cmd
}

// inHousehold makes the body of a command that works on a household, which need not have events yet.
func inHousehold(t *target, run func(*cobra.Command, *client.Household, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		h, err := t.household(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd, h, args)
	}
}

func addWebhookCommand(t *target) *cobra.Command {
	var request client.WebhookRequest
	cmd := &cobra.Command{
		Use:   "add NAME URL",
		Short: "Register a webhook, and print its secret once",
		Long: `Register a webhook, and print the secret with which a Standard Webhooks library verifies its
messages. It cannot be shown again.

The URL must be https and public, unless the server was started with --webhook-allow.`,
		Example: "  weft webhook add pager https://example.com/weft --topics alerts\n" +
			"  weft webhook add mirror https://example.com/mei --viewer mei --from-start",
		Args: cobra.ExactArgs(2),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&request.Topics, "topics", nil, "only these `topics`, of scenes, episodes, facts, alerts and states")
	flags.StringVar(&request.Viewer, "viewer", "", "send this `person`'s view, with their private evidence")
	flags.BoolVar(&request.FromStart, "from-start", false, "send all of memory first")
	cmd.RunE = inHousehold(t, func(cmd *cobra.Command, h *client.Household, args []string) error {
		request.Name, request.URL = args[0], args[1]
		added, err := h.AddWebhook(cmd.Context(), request)
		if err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, added)
		}
		say(cmd, "%s", added.Secret)
		note(cmd, "Give this secret to the receiver, then try it with weft webhook test %s.", added.Name)
		return nil
	})
	return cmd
}

func listWebhooksCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the webhooks, and say why any is failing", Args: cobra.NoArgs,
		Example: "  weft webhook list",
		RunE: inHousehold(t, func(cmd *cobra.Command, h *client.Household, _ []string) error {
			webhooks, err := h.Webhooks(cmd.Context())
			if err != nil {
				return err
			}
			if !t.json {
				return printWebhooks(cmd, webhooks)
			}
			for _, w := range webhooks {
				if err := printJSON(cmd, w); err != nil {
					return err
				}
			}
			return nil
		}),
	}
}

func printWebhooks(cmd *cobra.Command, webhooks []client.Webhook) error {
	rows := newTable(cmd.OutOrStdout(), "NAME", "ORIGIN", "TOPICS", "VIEWER", "STATE", "DELIVERED", "LAST")
	for _, w := range webhooks {
		rows.add(w.Name, w.Origin, names(w.Topics), cmp.Or(w.Viewer, "-"), w.State, w.Delivered, ago(w.LastDelivered))
	}
	if err := rows.flush(); err != nil {
		return err
	}
	for _, w := range webhooks {
		if w.Failure != nil {
			printWebhookFailure(cmd, w)
		}
	}
	return nil
}

func printWebhookFailure(cmd *cobra.Command, w client.Webhook) {
	next := "the next is in " + length(max(time.Until(w.Failure.NextTry), 0))
	if w.State == client.WebhookDisabled {
		next = "weft webhook retry " + w.Name + " enables it again"
	}
	say(cmd, "\n%s: %s.", w.Name, plain(w.Failure.Error))
	say(cmd, "  %s failed, the first %s; %s.", model.SayCount(w.Failure.Attempts, "attempt"), ago(w.Failure.Since), next)
	for _, m := range w.Deferred {
		say(cmd, "  Deferred: %s", plain(m.Type+" "+m.Subject))
	}
}

func ago(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return length(max(time.Since(t), 0)) + " ago"
}

func testWebhookCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "test NAME", Short: "Send a webhook a test message, and say how it went", Args: cobra.ExactArgs(1),
		Example: "  weft webhook test pager",
		RunE: inHousehold(t, func(cmd *cobra.Command, h *client.Household, args []string) error {
			outcome, err := h.TestWebhook(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case t.json:
				err = printJSON(cmd, outcome)
			case outcome.Delivered:
				say(cmd, "Delivered: the receiver answered %d.", outcome.Status)
			}
			if !outcome.Delivered {
				return fmt.Errorf("not delivered: %s", outcome.Error)
			}
			return err
		}),
	}
}

func retryWebhookCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "retry NAME", Short: "Try a failing or disabled webhook again now", Args: cobra.ExactArgs(1),
		Example: "  weft webhook retry pager",
		RunE: inHousehold(t, func(cmd *cobra.Command, h *client.Household, args []string) error {
			if err := h.RetryWebhook(cmd.Context(), args[0]); err != nil {
				return err
			}
			note(cmd, "Trying %s again; weft webhook list shows how it goes.", args[0])
			return nil
		}),
	}
}

func removeWebhookCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove a webhook, and erase its URL and secret", Args: cobra.ExactArgs(1),
		Example: "  weft webhook remove pager",
		RunE: inHousehold(t, func(cmd *cobra.Command, h *client.Household, args []string) error {
			if err := h.RemoveWebhook(cmd.Context(), args[0]); err != nil {
				return err
			}
			note(cmd, "Removed %s.", args[0])
			return nil
		}),
	}
}
