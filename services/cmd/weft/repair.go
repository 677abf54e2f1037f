package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/server"
)

func repairCommand(t *target) *cobra.Command {
	var options server.RepairOptions
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Restore what a damaged log has lost, and accept the rest",
		Long: `Read the whole log of a stopped server, and record whatever is damaged or missing as a gap.
Lost events are appended again from ClickHouse and from a backup, unless they were forgotten or
have been sent again. What is still lost is accepted, so that weft verify names it and passes.

It is safe to interrupt, and to run again later with another backup.`,
		Example: "  weft repair\n  weft repair --backup /mnt/backups/2026-07-10.weft",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	backup := flags.String("backup", "", "a backup `file` of this log, from before the damage")
	flags.StringVar(&options.MasterKeyFile, "master-key", "", "the key `file` that was in use at the backup (default the data folder's)")
	flags.BoolVar(&options.DespiteForgets, "despite-forgets", false, "also restore events that a later forget could not search")
	file := flags.String("config", os.Getenv("WEFT_CONFIG"), "the server's configuration `file`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if t.remoteURL() != "" {
			return errors.New("a repair works on the folder of a stopped server: name it with --data, and leave out --url")
		}
		if *backup == "" && (options.MasterKeyFile != "" || options.DespiteForgets) {
			return errors.New("--master-key and --despite-forgets need --backup")
		}
		cfg, err := stoppedConfig(cmd, t, *file)
		if err != nil {
			return err
		}
		if *backup != "" {
			f, err := os.Open(*backup)
			if err != nil {
				return err
			}
			defer func() { _ = f.Close() }()
			options.Backup = f
		}
		repaired, err := server.Repair(cmd.Context(), cfg, options)
		if err != nil {
			return err
		}
		if t.json {
			err = printJSON(cmd, repaired)
		} else {
			printRepaired(cmd, repaired)
		}
		if !repaired.OK() {
			return errors.New("the log is still damaged; move the log folder aside, and run weft restore with a backup")
		}
		return err
	}
	return cmd
}

func printRepaired(cmd *cobra.Command, repaired server.Repaired) {
	sources := [][2]string{{"archive", "ClickHouse"}, {"log", "the survivors of a forget"}, {"backup", "the backup"}}
	for _, source := range sources {
		recovery := repaired.Recoveries[source[0]]
		for _, household := range slices.Sorted(maps.Keys(recovery.Restored)) {
			say(cmd, "Restored %s of %s from %s.", model.SayCount(recovery.Restored[household], "event"), household, source[1])
		}
		for _, household := range slices.Sorted(maps.Keys(recovery.Forgotten)) {
			say(cmd, "Left out %s of %s in %s, as forgotten.", model.SayCount(recovery.Forgotten[household], "event"), household, source[1])
		}
		for _, household := range slices.Sorted(maps.Keys(recovery.Superseded)) {
			say(cmd, "Left out old retention rules of %s in %s, which would take the place of later ones.", household, source[1])
		}
		for _, household := range slices.Sorted(maps.Keys(recovery.HeldBack)) {
			say(cmd, "Held back %s of %s in %s, which a forget may have been meant to take.", model.SayCount(recovery.HeldBack[household], "event"), household, source[1])
			say(cmd, "  To restore them, run this again with --despite-forgets, and then repeat that forget.")
		}
	}
	if repaired.Forgotten > 0 {
		say(cmd, "Forgot %s again, by the ledger.", model.SayCount(repaired.Forgotten, "event"))
	}
	printReport(cmd, repaired.Report)
	if len(lacking(repaired.Gaps)) > 0 {
		say(cmd, "Gateways and imports may send the lost events again. A backup from after they arrived would restore them.")
	}
}

// lacking selects the gaps that are not made good.
func lacking(gaps []eventlog.Gap) []eventlog.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(g eventlog.Gap) bool { return !g.LacksEvents() })
}

// indented puts lines under a heading. With no lines it is empty.
func indented[T any](heading string, lines []T) string {
	if len(lines) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(heading + "\n")
	for _, line := range lines {
		text.WriteString("  " + fmt.Sprint(line) + "\n")
	}
	return text.String()
}

func sayList[T any](cmd *cobra.Command, heading string, lines []T) {
	_, _ = io.WriteString(cmd.OutOrStdout(), indented(heading, lines))
}
