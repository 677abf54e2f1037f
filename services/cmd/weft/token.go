package main

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/access"
)

func tokenCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Create, list and revoke tokens"}
	cmd.AddCommand(createTokenCommand(t), listTokensCommand(t), revokeTokenCommand(t))
	return cmd
}

func createTokenCommand(t *target) *cobra.Command {
	var token access.Token
	cmd := &cobra.Command{
		Use:   "create NAME --role ROLE",
		Short: "Create a token, and print its secret once",
		Long: `Create a token, and print its secret. Only a hash is kept, so it cannot be shown again.

  owner      everything, in every household
  gateway    publishes to one household, from its own sources
  assistant  reads one household, for one person or for none, and adds its own notes and feedback
  analyst    read-only SQL on the embedded ClickHouse: every household, private rows too`,
		Example: "  weft token create car --role gateway --household home --source car/family-ev\n" +
			"  weft token create meis-assistant --role assistant --household home --person mei",
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&token.Role), "role", "", "owner, gateway, assistant or analyst")
	flags.StringVar(&token.Person, "person", "", "the `person` for whom it acts")
	flags.StringSliceVar(&token.Sources, "source", nil, "the `sources` that it may publish as, such as car/family-ev or home/*")
	flags.IntVar(&token.EventsPerSecond, "events-per-second", 0, "its limit, in place of the role's default")
	flags.IntVar(&token.RequestsPerSecond, "requests-per-second", 0, "its limit on HTTP and SQL, in place of the role's default")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		token.Name = args[0]
		token.Household = t.name
		if token.Role == access.Gateway || token.Role == access.Assistant {
			h, err := t.household(cmd.Context())
			if err != nil {
				return err
			}
			token.Household = h.Name()
		}
		var created api.NewToken
		if err := t.call(cmd, http.MethodPost, "/v1/tokens", token, &created); err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, created)
		}
		say(cmd, "%s", created.Secret)
		if created.Subject != "" {
			note(cmd, "On NATS, publish to %s, and set the client's inbox prefix to %s.", created.Subject, created.Inbox)
		}
		if created.Stream != "" {
			note(cmd, "To miss nothing, pull from its durable consumer %s, of the stream %s.", created.Consumer, created.Stream)
		}
		if created.Role == access.Analyst {
			note(cmd, "This is the SQL password of the user %s, who can read every household, private rows too.", created.Name)
		}
		return nil
	}
	return cmd
}

func listTokensCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs,
		Example: "  weft token list",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var reply struct{ Items []access.Token }
			if err := t.call(cmd, http.MethodGet, "/v1/tokens", nil, &reply); err != nil {
				return err
			}
			rows := newTable(cmd.OutOrStdout(), "NAME", "ROLE", "HOUSEHOLD", "PERSON", "SOURCES", "CREATED", "REVOKED")
			for _, k := range reply.Items {
				if !t.json {
					rows.add(k.Name, k.Role, cmp.Or(k.Household, "all"), cmp.Or(k.Person, "-"), names(k.Sources), minute(k.Created), minute(k.Revoked))
				} else if err := printJSON(cmd, k); err != nil {
					return err
				}
			}
			return rows.flush()
		},
	}
}

func revokeTokenCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "revoke NAME", Short: "Revoke a token, and end its connections", Args: cobra.ExactArgs(1),
		Example: "  weft token revoke car",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.call(cmd, http.MethodDelete, "/v1/tokens/"+url.PathEscape(args[0]), nil, nil); err != nil {
				return err
			}
			note(cmd, "Revoked %s.", args[0])
			return nil
		},
	}
}
