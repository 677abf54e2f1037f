package main

import (
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/infer"
)

func askCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ask QUESTION",
		Short:   "Have the language model answer a question from memory, with citations",
		Long:    "The server needs --llm-url and --llm-model. If the model gives no cited answer, this prints what recall found.",
		Example: `  weft ask --viewer mei "what did the dentist say about Ethan?"`,
		Args:    cobra.MinimumNArgs(1),
	}
	query := addParameters(cmd, "at", "from", "to", "tz", "person", "viewer", "as_of")
	cmd.Flag("at").Usage = "the `time` of asking (default: now)"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var reply infer.Answer
		h, err := t.existingHousehold(cmd.Context())
		if err == nil {
			err = h.Do(cmd.Context(), http.MethodPost, "ask", query(), map[string]string{"query": strings.Join(args, " ")}, &reply)
		}
		if err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, reply)
		}

		for _, why := range reply.Notes {
			note(cmd, "Note: %s.", plain(why))
		}
		if reply.Answer == "" {
			printContext(cmd, reply.Context)
			return nil
		}
		say(cmd, "%s\n", plain(reply.Answer))
		for _, c := range reply.Citations {
			say(cmd, "[%s] %s", plain(c.Cite), plain(c.Text))
		}
		return nil
	}
	return cmd
}
