package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/querylang"
)

// queryUsages has the fields of a query that are flags. Their choices are added to them.
var queryUsages = map[string]string{
	"kind":     "only this `kind`: visit, arrival, departure, sleep, trip, drive, run and so on; a call's or message's direction",
	"name":     "the metric, the state's `name` or entity, the app of messages, or an appointment's title",
	"measure":  "the `number` to work on",
	"state":    "only the times when a state had this `value`, such as open",
	"person":   "only this `person`, or me for the viewer (default: everybody)",
	"among":    "only these `people`, separated by commas",
	"with":     "only with this `person`: a member, a contact, or a relation such as mother",
	"place":    "only at this `place`, or trips to it: a name, home, work, a town or a country",
	"origin":   "only trips from this `place`",
	"source":   "only this `source`, or family",
	"sure":     "leave out trips whose mode is only a guess",
	"from":     "from this date or `time` on, by the person's own clock unless it has an offset",
	"to":       "up to this date or `time`, which is excluded",
	"hours":    "only this `part` of each day, such as 09:00-17:00",
	"weekdays": "only these `days`, separated by commas",
	"above":    "only rows whose measure is over this `number`, in metres, seconds or its own unit",
	"below":    "only rows whose measure is under this `number`",
	"group_by": "compute it for each `group`",
	"across":   "then apply this `op` to the groups",
	"give":     "give this `part` of the row or group that is picked",
	"limit":    "show this `many` rows, up to 1000 (default: 100 for list, otherwise 10)",
	"at":       "the `time` of asking, in RFC 3339; nothing later counts (default: now)",
}

func queryCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query {OP SUBJECT | JSON | -}",
		Short: "Count, add up or pick from memory exactly",
		Long: `Compute an answer from all of memory, cite the rows that it rests on, and say for which dates evidence is missing.

  OP       ` + strings.Join(event.QueryOps, ", ") + `
  SUBJECT  ` + strings.Join(event.QuerySubjects, ", ") + `

A night belongs to the morning on which it ends. For steps, a row is one person's day.
For after and before, give the query as JSON, or - to read it from standard input. Flags override its fields.`,
		Example: `  weft query sum scenes --kind drive --measure distance --person me --viewer mei --from 2026-07-06 --to 2026-07-13
  weft query last scenes --kind arrival --place home --person mei
  weft query sum metrics --name steps --person mei --from 2026-07-01 --group-by week
  weft query count states --name "front door" --state open --hours 22:00-06:00
  weft query '{"of": "scenes", "op": "first", "kind": "arrival", "person": "mei", "give": "place",
    "after": {"of": "scenes", "op": "last", "kind": "departure", "place": "work"}}'`,
	}
	cmd.Flags().SortFlags = false
	fields := addQueryFlags(cmd.Flags())
	params := addParameters(cmd, "viewer", "as_of")
	cmd.Flag("viewer").Usage = "the `person` who asks, whose private evidence counts too"

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body, err := readQuery(args, cmd.InOrStdin())
		if err != nil {
			return err
		}
		for flag, value := range fields {
			if bound, ok := value.(*float64); ok && (math.IsNaN(*bound) || math.IsInf(*bound, 0)) {
				return fmt.Errorf("%s: must be a finite number", flag)
			}
			if cmd.Flags().Changed(flag) {
				body[strings.ReplaceAll(flag, "-", "_")] = value
			}
		}
		for key, values := range params() {
			body[key] = values[0]
		}
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		var result event.QueryResult
		if err := h.Do(cmd.Context(), http.MethodPost, "query", nil, body, &result); err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, result)
		}
		return printResult(cmd, &result)
	}
	return cmd
}

// addQueryFlags returns a pointer to each flag's value, by its name.
func addQueryFlags(flags *pflag.FlagSet) map[string]any {
	values := map[string]any{}
	for _, f := range querylang.Fields {
		name, usage := strings.ReplaceAll(f.Key, "_", "-"), queryUsages[f.Key]
		if usage == "" {
			continue
		}
		if len(f.Choices) > 0 {
			usage += ": " + strings.Join(f.Choices, ", ")
		}
		switch f.Type {
		case querylang.Boolean:
			values[name] = flags.Bool(name, false, usage)
		case querylang.Number:
			values[name] = flags.Float64(name, 0, usage)
		case querylang.Integer:
			values[name] = flags.Int(name, 0, usage)
		case querylang.Array:
			values[name] = flags.StringSlice(name, nil, usage)
		default:
			values[name] = flags.String(name, "", usage)
		}
	}
	return values
}

// readQuery gives the fields that a command's arguments have.
func readQuery(args []string, stdin io.Reader) (map[string]any, error) {
	switch {
	case len(args) == 2 && slices.Contains(event.QuerySubjects, args[0]):
		return map[string]any{"of": args[0], "op": args[1]}, nil
	case len(args) == 2:
		return map[string]any{"op": args[0], "of": args[1]}, nil
	case len(args) == 1 && args[0] == "-":
		raw, err := io.ReadAll(stdin)
		if err != nil {
			return nil, fmt.Errorf("read the query: %w", err)
		}
		return parseQuery(raw)
	case len(args) == 1 && strings.HasPrefix(strings.TrimSpace(args[0]), "{"):
		return parseQuery([]byte(args[0]))
	}
	return nil, fmt.Errorf("give an op (%s) and a subject (%s), as in weft query count photos, or a query as JSON; for a question in words, use weft recall",
		strings.Join(event.QueryOps, ", "), strings.Join(event.QuerySubjects, ", "))
}

func parseQuery(raw []byte) (fields map[string]any, err error) {
	if err := querylang.Decode(raw, &fields, "viewer", "as_of"); err != nil {
		return nil, err
	}
	if fields == nil {
		return nil, errors.New("the query is empty")
	}
	return fields, nil
}
