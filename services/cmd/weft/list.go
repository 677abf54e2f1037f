package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
)

// pageSize is how many elements a command asks for at once.
const pageSize = 1000

// parameters describes the query parameters that lists take as flags.
var parameters = map[string]string{
	"from":     "only what reaches past this `time` (RFC 3339, or a date in UTC or --tz)",
	"tz":       "the `zone` of dates and of times without an offset: an IANA name, or local for where the person was (default UTC)",
	"to":       "only what begins before this `time`",
	"at":       "only what held at this `time`",
	"person":   "only what concerns this `person`, as they see it",
	"viewer":   "add what this `person`'s private evidence gives",
	"as_of":    "as it was known at this `position` or time of arrival",
	"after":    "only what arrived after this `position`",
	"kind":     "only these `kinds`, separated by commas",
	"type":     "only these `types`, separated by commas",
	"source":   "only this `source`",
	"id":       "only the one with this `id`",
	"entity":   "only facts about this `entity`, or that name it",
	"property": "only this `property`",
	"state":    "only what is in this `state`: active or archived",
	"members":  "with --json, list the events that each holds",
}

// addParameters gives a command a flag for each parameter, and returns a way to read those that were set.
func addParameters(cmd *cobra.Command, names ...string) func() url.Values {
	flagOf := func(parameter string) string { return strings.ReplaceAll(parameter, "_", "-") }
	for _, name := range names {
		if name == "members" {
			cmd.Flags().Bool(name, false, parameters[name])
		} else {
			cmd.Flags().String(flagOf(name), "", parameters[name])
		}
	}
	return func() url.Values {
		query := url.Values{}
		for _, name := range names {
			if flag := cmd.Flag(flagOf(name)); flag.Changed {
				query.Set(name, flag.Value.String())
			}
		}
		return query
	}
}

// list is a command that prints a list route.
type list[T any] struct {
	route, short, example string
	parameters            []string
	// cursor is the parameter that takes a page's next; empty means "cursor".
	cursor  string
	heading []string
	row     func(T) []any
}

func timed(more ...string) []string {
	return append([]string{"from", "to", "tz", "person", "viewer", "as_of"}, more...)
}

func (l list[T]) command(t *target) *cobra.Command {
	cmd := &cobra.Command{Use: l.route, Short: l.short, Example: l.example, Args: cobra.NoArgs}
	query := addParameters(cmd, l.parameters...)
	limit := cmd.Flags().Int("limit", 0, "stop after this `many`; zero means all")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := t.existingHousehold(cmd.Context())
		if err != nil {
			return err
		}
		return l.print(cmd, t, h, query(), *limit)
	}
	return cmd
}

func (l list[T]) print(cmd *cobra.Command, t *target, h *client.Household, query url.Values, limit int) error {
	rows := newTable(cmd.OutOrStdout(), l.heading...)
	for printed := 0; ; {
		query.Set("limit", strconv.Itoa(min(cmp.Or(limit, pageSize+printed)-printed, pageSize)))
		var page struct {
			Items []json.RawMessage
			Next  string
		}
		if err := h.Do(cmd.Context(), http.MethodGet, l.route, query, nil, &page); err != nil {
			return err
		}
		for _, raw := range page.Items {
			var element T
			if t.json {
				say(cmd, "%s", raw)
			} else if err := json.Unmarshal(raw, &element); err != nil {
				return err
			} else {
				rows.add(l.row(element)...)
			}
		}
		printed += len(page.Items)
		if printed == 0 && !t.json {
			note(cmd, "Nothing matches.")
		}
		if page.Next == "" || printed == limit {
			return rows.flush()
		}
		query.Set(cmp.Or(l.cursor, "cursor"), page.Next)
	}
}

func stretchCells(s event.Stretch, kind, text string) []any {
	lasted := length(s.End.Sub(s.Start))
	if s.Open {
		lasted += "+"
	}
	return []any{minute(s.Start), lasted, kind, names(s.People), text}
}

func sceneCells(s event.Scene) []any { return stretchCells(s.Stretch, s.SayKind(), s.Summary) }

func episodeCells(e event.Episode) []any { return stretchCells(e.Stretch, e.Kind, e.Title) }

func scenesCommand(t *target) *cobra.Command {
	return list[event.Scene]{
		route: "scenes", short: "List scenes: each activity, fused from every device that saw it",
		example:    "  weft scenes --person mei --kind drive\n  weft scenes --from 2026-07-10 --to 2026-07-11 --tz local\n  weft scenes --from 2026-07-10 --members --json",
		parameters: timed("kind", "id", "members"),
		heading:    []string{"START", "FOR", "KIND", "PEOPLE", "SUMMARY"},
		row:        sceneCells,
	}.command(t)
}

func episodesCommand(t *target) *cobra.Command {
	return list[event.Episode]{
		route: "episodes", short: "List episodes: outings, stretches at home, nights and topics",
		example:    "  weft episodes --kind outing",
		parameters: timed("kind", "id", "members"),
		heading:    []string{"START", "FOR", "KIND", "PEOPLE", "TITLE"},
		row:        episodeCells,
	}.command(t)
}

func daysCommand(t *target) *cobra.Command {
	return list[event.Day]{
		route: "days", short: "List each day's summary", example: "  weft days --from 2026-07-01",
		parameters: timed(),
		heading:    []string{"DATE", "SUMMARY"},
		row:        func(d event.Day) []any { return []any{d.Date, d.Summary} },
	}.command(t)
}

func factsCommand(t *target) *cobra.Command {
	return list[event.Fact]{
		route: "facts", short: "List facts, each with the time that it held",
		example:    "  weft facts --entity mei\n  weft facts --property employer --at 2025-01-01",
		parameters: timed("at", "kind", "id", "entity", "property"),
		heading:    []string{"FROM", "UNTIL", "KIND", "ENTITY", "PROPERTY", "VALUE"},
		row: func(f event.Fact) []any {
			return []any{minute(f.ValidFrom), minute(f.ValidTo), f.Kind, f.Entity, f.Property, f.Value}
		},
	}.command(t)
}

func entitiesCommand(t *target) *cobra.Command {
	return list[event.Entity]{
		route: "entities", short: "List people, places, devices and things", example: "  weft entities --kind place",
		parameters: []string{"viewer", "as_of", "kind", "id"},
		heading:    []string{"KIND", "ID", "NAME", "ALIASES", "TOWN"},
		row:        func(e event.Entity) []any { return []any{e.Kind, e.ID, e.Name, names(e.Aliases), e.Town} },
	}.command(t)
}

func evidenceCommand(t *target) *cobra.Command {
	return list[event.Event]{
		route: "evidence", short: "List events, in the order that they happened",
		example:    "  weft evidence --type calendar.entry",
		parameters: timed("type", "source", "id"),
		heading:    []string{"TIME", "SOURCE", "TYPE", "DATA"},
		row:        eventCells,
	}.command(t)
}

func eventCells(e event.Event) []any {
	return []any{e.Time.Format("2006-01-02 15:04:05"), e.Source, e.Type, fmt.Sprintf("%.100s", e.Data)}
}
