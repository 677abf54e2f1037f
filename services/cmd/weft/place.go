package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
)

const placeHelp = `A PLACE is an id from the list, a name, or coordinates as LAT,LON. Put -- before a negative latitude.`

func placeCommand(t *target) *cobra.Command {
	var attribution string
	cmd := list[client.KnownPlace]{
		route: "places", short: "List places, the most visited first, or name or merge them",
		example: `  weft place
  weft place name place-3f2a… "Climbing hall"
  weft place merge place-91c0… "Climbing hall"`,
		parameters: []string{"person", "viewer", "as_of"},
		heading:    []string{"ID", "NAME", "NAMED BY", "TOWN", "VISITS", "LAST VISIT", "AT"},
		row: func(p client.KnownPlace) []any {
			attribution = cmp.Or(attribution, p.Attribution)
			at := coordinates(p.Lat, p.Lon)
			for _, part := range p.Parts {
				at += " and " + coordinates(part.Lat, part.Lon)
			}
			return []any{p.ID, cmp.Or(p.Name, "-"), cmp.Or(p.NamedBy, "-"), townOf(p.Locality), p.Visits, minute(p.LastVisit), at}
		},
	}.command(t)
	cmd.Use, cmd.Aliases = "place", []string{"places"}
	cmd.Long = "With no subcommand, list every place at which someone has stayed, or that has a name.\n" + placeHelp
	cmd.PostRun = func(cmd *cobra.Command, _ []string) {
		if attribution != "" {
			note(cmd, "The geocoder's names are %s", plain(attribution))
		}
	}
	cmd.AddCommand(placeNameCommand(t), placeUnnameCommand(t), placeMergeCommand(t))
	return cmd
}

func placeNameCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "name PLACE NAME", Short: "Name a place, or correct its name", Args: cobra.MinimumNArgs(2),
		Long:    "Name a place, in all scenes past and future. A part of a merged place becomes its own again.\n" + placeHelp,
		Example: "  weft place name place-3f2a… \"Climbing hall\"\n  weft place name -- -33.8568,151.2153 \"Opera House\"",
	})
	var body client.PlaceName
	c.addPrivate(&body.Writing)
	c.RunE = func(_ *cobra.Command, args []string) error {
		body.Place, body.Name = args[0], strings.Join(args[1:], " ")
		return c.write("places/name", body)
	}
	return c.Command
}

func placeUnnameCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "unname PLACE", Short: "Take back the name that someone gave a place, or a part's merge", Args: cobra.ExactArgs(1),
		Long:    "Take back the name that someone gave a place. A part of a merged place becomes its own again.\n" + placeHelp,
		Example: `  weft place unname "Climbing hall"`,
	})
	body := client.PlaceName{Clear: true}
	c.addPrivate(&body.Writing)
	c.RunE = func(_ *cobra.Command, args []string) error {
		body.Place = args[0]
		return c.write("places/name", body)
	}
	return c.Command
}

func placeMergeCommand(t *target) *cobra.Command {
	c := newViewerCommand(t, &cobra.Command{
		Use: "merge PLACE INTO", Short: "Make a place a part of another", Args: cobra.ExactArgs(2),
		Long:    "Make a place a part of another, whose name it takes. Their visits count together.\n" + placeHelp,
		Example: `  weft place merge place-91c0… "Climbing hall"`,
	})
	var body client.PlaceMerge
	c.addPrivate(&body.Writing)
	c.RunE = func(_ *cobra.Command, args []string) error {
		body.Place, body.Into = args[0], args[1]
		return c.write("places/merge", body)
	}
	return c.Command
}

// coordinates writes a point as commands read one.
func coordinates(lat, lon float64) string {
	if lat == 0 && lon == 0 {
		return "-"
	}
	return fmt.Sprintf("%.5f,%.5f", lat, lon)
}

func townOf(l event.Locality) string {
	switch {
	case l.Town == "":
		return "-"
	case l.TownDistanceM > 0:
		return fmt.Sprintf("%.0f km from %s, %s", l.TownDistanceM/1000, l.Town, l.Country)
	}
	return l.Town + ", " + l.Country
}
