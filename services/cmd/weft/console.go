package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/console"
	"github.com/weftlog/weft/services/server"
)

func consoleCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:   "console",
		Short: "Print a link that signs a browser in to the console",
		Long: `Print a link to the console. It works once, within 15 minutes, and holds no token. The browser
gets the rights of the token that asked for the link.`,
		Example: "  weft console\n  weft console --token \"$ASSISTANT_TOKEN\"",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := t.connection()
			if err != nil {
				return err
			}
			link, err := consoleLink(cmd.Context(), c)
			if err != nil {
				return err
			}
			if t.json {
				return printJSON(cmd, map[string]string{"link": link})
			}
			say(cmd, "%s", link)
			return nil
		},
	}
}

func consoleLink(ctx context.Context, c server.Connection) (string, error) {
	var link console.Link
	err := client.New(c.HTTP, c.Token).Do(ctx, http.MethodPost, console.LinksPath, nil, nil, &link)
	return strings.TrimSuffix(c.HTTP, "/") + link.Path, err
}

// consoleInvitation is a link that signs in if a person is watching. Otherwise the output is probably
// a log, whose readers must not become owners.
func consoleInvitation(ctx context.Context, c server.Connection, watched bool) string {
	if watched {
		if link, err := consoleLink(ctx, c); err == nil {
			return link + " (signs in once)"
		}
	}
	return c.HTTP + console.Path + " (weft console prints a link that signs in)"
}
