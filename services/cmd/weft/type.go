package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/event"
)

func typeCommand(t *target) *cobra.Command {
	listing := func(cmd *cobra.Command, _ []string) error { return listTypes(cmd, t) }
	cmd := &cobra.Command{
		Use: "type", Aliases: []string{"types"}, Short: "Give your own event types a schema and a meaning", Args: cobra.NoArgs,
		Long: `With no subcommand, list the registered types. The events of one are validated, and their text,
values and states reach recall, states, queries and topics.`,
		Example: "  weft type register feeder.json\n  weft type show x.pet.meal",
		RunE:    listing,
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the registered types", Example: "  weft type list", Args: cobra.NoArgs, RunE: listing},
		typeRegisterCommand(t), typeShowCommand(t), typeRemoveCommand(t),
	)
	return cmd
}

func listTypes(cmd *cobra.Command, t *target) error {
	types, err := registeredTypes(cmd, t)
	if err != nil {
		return err
	}
	if len(types) == 0 {
		note(cmd, "No type is registered; weft type register --help shows how.")
	}
	rows := newTable(cmd.OutOrStdout(), "TYPE", "ENTITY", "TEXT", "VALUES", "STATES")
	for _, r := range types {
		if !t.json {
			rows.add(r.Type, entityOf(r), fieldsAs(r, event.AsText), fieldsAs(r, event.AsValue), fieldsAs(r, event.AsState))
		} else if err := printJSON(cmd, r); err != nil {
			return err
		}
	}
	return rows.flush()
}

func registeredTypes(cmd *cobra.Command, t *target) ([]event.Registration, error) {
	h, err := t.existingHousehold(cmd.Context())
	if err != nil {
		return nil, err
	}
	return h.Types(cmd.Context())
}

func entityOf(r event.Registration) string {
	var parts []string
	if r.Entity != "" {
		parts = append(parts, r.Entity)
	}
	if r.PerPerson {
		parts = append(parts, "each person")
	}
	return names(parts)
}

func fieldsAs(r event.Registration, as string) string {
	var fields []string
	for _, f := range r.Fields {
		switch {
		case f.As != as:
		case f.Unit != "":
			fields = append(fields, f.Field+" ("+f.Unit+")")
		default:
			fields = append(fields, f.Field)
		}
	}
	return names(fields)
}

func typeRegisterCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "register FILE", Short: "Register a type, or replace its registration", Args: cobra.ExactArgs(1),
		Long: `Register a type from a JSON file, or from standard input if FILE is -. It governs the events that are
stored already, and later ones are validated by its schema. Each field is read as text, a value or a state:

  {"type": "x.pet.meal", "entity": "pet",
   "schema": {"required": ["pet", "grams"],
              "properties": {"pet": {"type": "string"}, "grams": {"type": "number"}, "note": {"type": "string"}}},
   "fields": [{"field": "grams", "as": "value", "name": "food", "unit": "g", "adds": true},
              {"field": "note", "as": "text"}]}`,
		Example: "  weft type register --household home feeder.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := readRegistration(cmd, args[0])
			if err != nil {
				return err
			}
			h, err := t.household(cmd.Context())
			if err != nil {
				return err
			}
			written, err := h.RegisterType(cmd.Context(), r)
			if err != nil {
				return err
			}
			if t.json {
				return printJSON(cmd, written)
			}
			say(cmd, "Registered %s in %s. It governs earlier events too, and later ones are validated.", r.Type, h.Name())
			return nil
		},
	}
}

func readRegistration(cmd *cobra.Command, path string) (r event.Registration, err error) {
	input := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return r, err
		}
		defer func() { _ = file.Close() }()
		input = file
	}
	decoder := json.NewDecoder(input)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("%s is not a registration: %w; see %s --help", path, err, cmd.CommandPath())
	}
	if decoder.More() {
		return r, fmt.Errorf("%s has more after its first registration; give each its own file", path)
	}
	return r, nil
}

func typeShowCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "show TYPE", Short: "Print a type's registration, as register reads it", Args: cobra.ExactArgs(1),
		Example: "  weft type show x.pet.meal > feeder.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			types, err := registeredTypes(cmd, t)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(types, func(r event.Registration) bool { return r.Type == args[0] })
			if i < 0 {
				return fmt.Errorf("the type %q is not registered; weft type lists those that are", args[0])
			}
			return printJSON(cmd, types[i])
		},
	}
}

func typeRemoveCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use: "remove TYPE", Short: "Take back a type's registration, and keep its events", Args: cobra.ExactArgs(1),
		Example: "  weft type remove x.pet.meal",
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := t.existingHousehold(cmd.Context())
			if err != nil {
				return err
			}
			written, err := h.RemoveType(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if t.json {
				return printJSON(cmd, written)
			}
			say(cmd, "Removed %s. Its events are kept, and count again if it is registered again.", args[0])
			return nil
		},
	}
}
