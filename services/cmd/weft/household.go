package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
)

func householdCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "household",
		Short: "Show or set a household's time zone and home",
		Long: `Show a household's time zone and home: those that were set, or else what Weft infers.
A new home is a move of house, unless it corrects one that is close by or less than a day older.
The first home also holds for earlier time, unless the history shows another.`,
		Example: `  weft household
  weft household --timezone Europe/Paris --home 45.7640,4.8357
  weft household --home place-3f2a… --since 2026-03-01`,
		Args: cobra.NoArgs,
	}
	var change client.SettingsChange
	flags := cmd.Flags()
	flags.StringVar(&change.Timezone, "timezone", "", "set the time `zone`, as an IANA name")
	flags.StringVar(&change.Home, "home", "", "set the home: a `place`'s id or name, or LAT,LON")
	flags.Float64Var(&change.RadiusM, "radius", 0, "how many `metres` home reaches (default: the place's, or 100)")
	flags.StringVar(&change.Since, "since", "", "the `date` or time of the move there (default: now)")
	query := addParameters(cmd, "viewer", "as_of")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := readOrChangeSettings(cmd, t, query(), change)
		if err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, settings)
		}
		printSettings(cmd, settings)
		return nil
	}
	return cmd
}

func readOrChangeSettings(cmd *cobra.Command, t *target, query url.Values, change client.SettingsChange) (settings client.Settings, err error) {
	changes := change != client.SettingsChange{} || cmd.Flag("timezone").Changed || cmd.Flag("home").Changed
	if changes && len(query) > 0 {
		return settings, errors.New("--viewer and --as-of are only for showing: a time zone and a home are the whole household's")
	}
	// Setting may create the household, so that its zone is known before its first import.
	h, err := t.findHousehold(cmd.Context(), !changes)
	if err != nil {
		return settings, err
	}
	if changes {
		return h.ChangeSettings(cmd.Context(), change)
	}
	err = h.Do(cmd.Context(), http.MethodGet, "settings", query, nil, &settings)
	return settings, err
}

func printSettings(cmd *cobra.Command, s client.Settings) {
	switch s.TimezoneFrom {
	case "stated":
		say(cmd, "Time zone  %s", plain(s.Timezone))
	case "home":
		say(cmd, "Time zone  %s (not set; that of the home)", plain(s.Timezone))
	default:
		say(cmd, "Time zone  not set, so UTC where nothing gives the local time; set it with --timezone %s", plain(cmp.Or(s.LikelyTimezone, "ZONE")))
	}
	if len(s.Homes) == 0 {
		say(cmd, "Home       not set, and none is inferred; set it with --home LAT,LON")
	}
	for _, home := range s.Homes {
		say(cmd, "Home       %s", plain(describeHome(home)))
	}
}

func describeHome(home client.Home) string {
	parts := []string{fmt.Sprintf("%.0f m around %s", home.RadiusM, coordinates(home.Lat, home.Lon))}
	if home.Town != "" {
		parts[0] += " (" + townOf(home.Locality) + ")"
	}
	if !home.From.IsZero() {
		parts = append(parts, "since "+minute(home.From))
	}
	if !home.To.IsZero() {
		parts = append(parts, "until "+minute(home.To))
	}
	if home.Inferred {
		parts = append(parts, strings.TrimSuffix("inferred for "+strings.Join(home.People, " and "), " for "))
	}
	return strings.Join(parts, ", ")
}
