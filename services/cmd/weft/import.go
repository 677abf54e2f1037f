package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/importer"
)

func importCommand(t *target) *cobra.Command {
	var cfg importer.Config
	var zoneName string
	var dryRun, strict bool
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Import what devices and apps export",
		Long: `Import files and folders, also in zip, tar or gzip; - is standard input. Each file's format is
found from its content. Importing a file again, or a later export that overlaps it, adds nothing
twice. A damaged record is reported with its line, and the rest is kept.

Formats: ` + strings.Join(importer.Formats(), ", ") + ".",
		Example: `  weft import --household home --person mei export.zip rides/
  weft import --person mei --tz Asia/Shanghai --visibility private "WhatsApp Chat with Jun.txt"
  weft import --dry-run trackLog.csv`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				if isTerminal(os.Stdin) {
					return errors.New("name the files or folders to import, or - for standard input")
				}
				paths = []string{importer.Stdin}
			}
			cfg.Stdin = cmd.InOrStdin()
			if err := connectImport(cmd, t, &cfg, zoneName, dryRun); err != nil {
				return err
			}

			erase := showImportProgress(cmd, &cfg, dryRun)
			report, err := importer.Run(cmd.Context(), cfg, paths...)
			erase()
			if len(report.Files) > 0 {
				err = errors.Join(err, printImport(cmd, t, report, dryRun))
			}
			if err != nil {
				return err
			}
			return report.Err(strict)
		},
	}

	flags := cmd.Flags()
	flags.StringVar(&cfg.Person, "person", "", "the `handle` of the person whose files these are")
	flags.StringVar(&zoneName, "tz", "", "the `zone` of times that have none, such as Europe/Berlin (default that at their position, else the household's)")
	flags.StringVar((*string)(&cfg.Visibility), "visibility", "", "`who` sees the events: household (the default) or private, which needs --person")
	flags.StringVar(&cfg.Device, "device", "", "the device's `handle`, in place of the one that the file gives")
	flags.StringVar(&cfg.Format, "format", "", "the files' `format`, in place of detection")
	flags.StringVar(&cfg.DateOrder, "date-order", "", "the `order` of dates such as 01/02/2024: dmy, mdy or ymd")
	flags.StringVar(&cfg.Encoding, "encoding", "", "the `encoding` of text that is not Unicode, such as gbk or windows-1251")
	flags.BoolVar(&dryRun, "dry-run", false, "print the events as JSON Lines and publish nothing; needs no server")
	flags.BoolVar(&strict, "strict", false, "fail if any record is damaged; the others are still imported")
	return cmd
}

// connectImport says where the events go, and where the zone of times that have none comes from.
func connectImport(cmd *cobra.Command, t *target, cfg *importer.Config, zoneName string, dryRun bool) error {
	var given *time.Location
	if zoneName != "" {
		var err error
		if given, err = importer.ParseZone(zoneName); err != nil {
			return fmt.Errorf("--tz: %w", err)
		}
	}

	var household *client.Household
	if dryRun {
		cfg.Publish = func(_ context.Context, batch [][]byte) ([]importer.Rejection, error) {
			_, err := cmd.OutOrStdout().Write(append(bytes.Join(batch, []byte("\n")), '\n'))
			return nil, err
		}
	} else {
		var err error
		if household, err = t.household(cmd.Context()); err != nil {
			return err
		}
		cfg.Publish = func(ctx context.Context, batch [][]byte) (rejected []importer.Rejection, err error) {
			result, err := household.PublishJSON(ctx, batch)
			for _, r := range result.Rejected {
				rejected = append(rejected, importer.Rejection{Index: r.Index, Err: &event.FieldError{Field: r.Field, Reason: r.Reason}})
			}
			return rejected, err
		}
	}

	cfg.ZoneGiven = given != nil
	cfg.Zone = func(ctx context.Context) (*time.Location, string, error) {
		if given != nil {
			return given, "from --tz", nil
		}
		if !dryRun {
			return householdZone(ctx, household)
		}
		// A dry run shows what an import would do if it can ask, but needs no server.
		if household, err := t.household(ctx); err == nil {
			if zone, origin, err := householdZone(ctx, household); err == nil {
				return zone, origin, nil
			}
		}
		return time.UTC, "there is no household to ask; pass --tz if that is wrong", nil
	}
	return nil
}

func householdZone(ctx context.Context, h *client.Household) (*time.Location, string, error) {
	// A zone that was stated a moment ago should count. If memory is far behind, or the token may
	// not wait for it, what is known will do.
	patience, cancel := context.WithTimeout(ctx, 10*time.Second)
	_ = h.Sync(patience)
	cancel()

	settings, err := h.Settings(ctx, client.Query{})
	if problem, ok := errors.AsType[*client.Problem](err); err != nil && (!ok || problem.Status != http.StatusNotFound) {
		return nil, "", fmt.Errorf("a file has times with no zone, and the household's cannot be read, so pass --tz: %w", err)
	}
	zone, origin := importer.HouseholdZone(settings)
	return zone, origin, nil
}

// showImportProgress keeps one line up to date on a terminal, and elsewhere adds one now and then.
// It returns a function that erases the line.
func showImportProgress(cmd *cobra.Command, cfg *importer.Config, dryRun bool) (erase func()) {
	const eraseLine = "\r\x1b[K"
	live := isTerminal(os.Stderr) && (!dryRun || !isTerminal(os.Stdout))
	every, start, end := 10*time.Second, "", "\n"
	out := cmd.ErrOrStderr()
	if live {
		every, start, end = 200*time.Millisecond, eraseLine, ""
		out = os.Stderr // The command's own writer would escape eraseLine.
	}

	last := time.Now()
	cfg.Progress = func(p importer.Progress) {
		if time.Since(last) < every {
			return
		}
		last = time.Now()
		done := fmt.Sprintf("%d MB", p.Done>>20)
		if p.Total > 0 && p.Done <= p.Total {
			done = fmt.Sprintf("%d%%", 100*p.Done/p.Total)
		}
		_, _ = fmt.Fprintf(out, "%s%s, %d events, %.40s%s", start, done, p.Events, plain(path.Base(p.File)), end)
	}
	return func() { _, _ = fmt.Fprint(out, start) }
}

// printImport prints the report: as the result, or, in a dry run, beside the events.
func printImport(cmd *cobra.Command, t *target, report *importer.Report, dryRun bool) error {
	if t.json && !dryRun {
		for _, file := range report.Files {
			if err := printJSON(cmd, file); err != nil {
				return err
			}
		}
		return nil
	}

	show, verb := say, "Imported"
	if dryRun {
		show, verb = note, "Would import"
	}
	show(cmd, "%s%s %s.", report, verb, report.Summary())
	return nil
}
