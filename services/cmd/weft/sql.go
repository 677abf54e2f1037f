package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"
)

func sqlCommand(t *target) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "sql [QUERY]",
		Short: "Run a read-only query in ClickHouse",
		Long:  "Run a query, or the one on standard input. The views cover every household; SHOW TABLES lists them.",
		Example: `  weft sql "SELECT kind, count() FROM scenes GROUP BY kind"
  weft sql --format CSVWithNames < drives.sql`,
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&format, "format", "PrettyCompactMonoBlock", "a ClickHouse output `format`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := t.endpoints(cmd.Context())
		if err != nil {
			return err
		}
		if c.SQL == "" {
			return errors.New("this Weft uses a ClickHouse server: query that with its own client")
		}
		query := cmd.InOrStdin()
		if len(args) == 1 {
			query = strings.NewReader(args[0])
		}
		if t.json {
			format = "JSONEachRow"
		}
		request, err := http.NewRequestWithContext(cmd.Context(), http.MethodPost, c.SQL+"/?"+url.Values{"default_format": {format}}.Encode(), query)
		if err != nil {
			return err
		}
		request.SetBasicAuth("owner", c.Token)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = reply.Body.Close() }()
		if reply.StatusCode != http.StatusOK {
			message, _ := io.ReadAll(io.LimitReader(reply.Body, 1<<16)) // The status says enough without it.
			return fmt.Errorf("%s: %s", reply.Status, strings.TrimSpace(string(message)))
		}
		_, err = io.Copy(cmd.OutOrStdout(), reply.Body)
		return err
	}
	return cmd
}
