package main

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

// viewerCommand is a command that calls a route as a viewer.
type viewerCommand struct {
	*cobra.Command
	t     *target
	query func() url.Values
}

func newViewerCommand(t *target, cmd *cobra.Command, parameters ...string) *viewerCommand {
	c := &viewerCommand{cmd, t, addParameters(cmd, append(parameters, "viewer")...)}
	cmd.Flag("viewer").Usage = "the `person` who speaks or asks, whose private memory is included"
	return c
}

func (c *viewerCommand) addPrivate(w *client.Writing) {
	c.Flags().BoolVar(&w.Private, "private", false, "keep it to the viewer")
}

// call decodes the reply. With --json it prints it instead, and reports false.
func (c *viewerCommand) call(method, route string, query url.Values, body, reply any) (bool, error) {
	h, err := c.t.existingHousehold(c.Context())
	if err != nil {
		return false, err
	}
	var raw json.RawMessage
	if err := h.Do(c.Context(), method, route, query, body, &raw); err != nil {
		return false, err
	}
	if c.t.json {
		return false, printJSON(c.Command, raw)
	}
	err = json.Unmarshal(raw, reply)
	return err == nil, err
}

// write posts a request, and says what became of it.
func (c *viewerCommand) write(route string, body any) error {
	var w client.Written
	ok, err := c.call(http.MethodPost, route, c.query(), body, &w)
	if ok {
		say(c.Command, "%s", plain(w.String()))
	}
	return err
}

// printAll prints a route's whole list, in which an element may take several rows.
func printAll[T any](c *viewerCommand, route string, query url.Values, heading []string, add func(*table, T)) error {
	var reply struct{ Items []T }
	if ok, err := c.call(http.MethodGet, route, query, nil, &reply); !ok {
		return err
	}
	if len(reply.Items) == 0 {
		note(c.Command, "There are none.")
	}
	rows := newTable(c.OutOrStdout(), heading...)
	for _, element := range reply.Items {
		add(rows, element)
	}
	return rows.flush()
}

func feedbackCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use:   "feedback",
		Short: "List corrections, or correct, confirm, retract or pin a memory",
		Long: `With no subcommand, list the feedback that stands, including what was noticed in dialogue.
A MEMORY is the id of a fact, scene or episode, or a citation from recall such as "event phone/mei 17".`,
		Example: `  weft feedback tell "when we leave for training, only remind me about the jersey"
  weft feedback correct fact-3f2a… --value 38
  weft feedback correct scene-91c0… "Jun took the bus to work" --kind transit --people jun
  weft feedback retract --entity mei --property likes --was coffee`,
		Args: cobra.NoArgs,
	}, "as_of")
	c.RunE = func(*cobra.Command, []string) error {
		return printAll(c, "feedback", c.query(), []string{"TIME", "PERSON", "ACTION", "SCOPE", "EVENT", "SUMMARY"}, func(rows *table, f lifecycle.Correction) {
			scope := strings.TrimSuffix(f.Scope+": "+f.When, ": ")
			rows.add(minute(f.Time), cmp.Or(f.Person, "-"), strings.TrimSpace(f.Action+" "+f.Target), scope, f.String(), f.Summary)
		})
	}
	c.AddCommand(
		actionCommand(t, "tell", "tell TEXT", "Give assistants an instruction, or put them right", `"only remind me about the jersey"`),
		actionCommand(t, event.Correct, "correct [MEMORY] [TEXT]", "Say what is right", "fact-3f2a… --value 38"),
		actionCommand(t, event.Confirm, "confirm [MEMORY] [TEXT]", "Say that a memory is right", `"event phone/mei 17"`),
		actionCommand(t, event.Retract, "retract [MEMORY] [TEXT]", "Say that a memory is wrong", "--entity mei --property likes --was coffee"),
		actionCommand(t, event.Pin, "pin [MEMORY] [TEXT]", "Keep a memory from fading", "scene-91c0…"),
	)
	return c.Command
}

func actionCommand(t *target, action, use, short, example string) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{Use: use, Short: short, Example: "  weft feedback " + action + " " + example})
	var f client.Feedback
	var value, was string
	flags := c.Flags()
	c.addPrivate(&f.Writing)
	flags.StringVar(&f.Scope, "scope", "", "task, scenario or long_term (default: read from the text)")
	flags.StringVar(&f.When, "when", "", "the `condition` under which it applies")
	if action != "tell" {
		f.Action = action
		flags.StringVar(&f.Entity, "entity", "", "in place of MEMORY: the fact's `entity`")
		flags.StringVar(&f.Property, "property", "", "in place of MEMORY: the fact's `property`")
		flags.StringVar(&f.Query, "query", "", "a `question` that the memory answers, on which strategies are then judged")
		flags.StringVar(&was, "was", "", "with --entity: the `value` in question")
	}
	if action == event.Correct {
		flags.StringVar(&value, "value", "", "a fact's right `value`")
		flags.StringVar(&f.Kind, "kind", "", "a scene's right `kind`")
		flags.StringVar(&f.Activity, "activity", "", "a scene's right `activity`")
		flags.StringSliceVar(&f.People, "people", nil, "the `people` who were really in a scene")
	}
	c.RunE = func(cmd *cobra.Command, args []string) error {
		if f.Entity == "" {
			if err := cobra.MinimumNArgs(1)(cmd, args); err != nil {
				return err
			}
			if action != "tell" {
				f.Memory, args = args[0], args[1:]
			}
		}
		f.Text, f.Value, f.Was = strings.Join(args, " "), event.ValueOf(value), event.ValueOf(was)
		return c.write("feedback", f)
	}
	return c.Command
}

func usedCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "used MEMORY...", Short: "Report that memories were of use, which restores their momentum",
		Example: `  weft used scene-91c0… "event phone/mei 17"`, Args: cobra.MinimumNArgs(1),
	})
	conversation := c.Flags().String("conversation", "", "the conversation's `name`")
	c.RunE = func(_ *cobra.Command, args []string) error {
		return c.write("use", client.Use{Memories: args, Conversation: *conversation})
	}
	return c.Command
}

func undoCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "undo SOURCE ID", Short: "Take back feedback, a dream, a section or a skill's version",
		Example: "  weft undo assistant/weft 7MZK…", Args: cobra.ExactArgs(2),
	})
	c.RunE = func(_ *cobra.Command, args []string) error {
		return c.write("undo", event.Ref{Source: args[0], ID: args[1]})
	}
	return c.Command
}
