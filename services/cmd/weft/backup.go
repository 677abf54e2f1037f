package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/server"
)

func backupCommand(t *target) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the log of a running server to a file",
		Long: `Copy the whole log, with its wrapped keys, to a file. Events are accepted meanwhile. The file
appears only once it has been read back and found sound.

It leaves out the master key, without which it cannot be read. Keep a copy of master.key, and of
the ledger folder, apart from the backups.`,
		Example: "  weft backup /mnt/backups/2026-07-10.weft",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var info eventlog.BackupInfo
			err := disk.Create(args[0], func(f *os.File) (err error) {
				if err := downloadBackup(cmd, t, f); err != nil {
					return err
				}
				if _, err = f.Seek(0, io.SeekStart); err == nil {
					info, err = eventlog.CheckBackup(f)
				}
				return err
			})
			if err != nil {
				return err
			}
			// The backup names no household, since that takes its keys.
			var status api.Status
			if len(info.Gaps) > 0 && t.call(cmd, http.MethodGet, "/v1/status", nil, &status) == nil {
				info.Gaps = status.Gaps
			}
			if t.json {
				return printJSON(cmd, info)
			}
			say(cmd, "Wrote and checked %d records, in %d bytes. Restoring it needs the master key, which is not in it.", info.Records, info.Bytes)
			sayList(cmd, "The log has gaps, and so has the backup. Keep earlier backups, which may have these events:", lacking(info.Gaps))
			return nil
		},
	}
}

func downloadBackup(cmd *cobra.Command, t *target, to io.Writer) error {
	c, err := t.connection()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(cmd.Context(), http.MethodGet, strings.TrimSuffix(c.HTTP, "/")+"/v1/backup", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		if response.StatusCode != http.StatusOK {
			refusal, _ := io.ReadAll(response.Body) // The status is enough if it is cut off.
			return fmt.Errorf("%s: %s", response.Status, gjson.GetBytes(refusal, "detail").Str)
		}
		_, err = io.Copy(to, response.Body)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the server broke the backup off: its log says why, and weft verify finds damage")
	}
	return err
}

func restoreCommand(t *target) *cobra.Command {
	var from server.Restoration
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup into a data folder",
		Long: `Put a backup into a data folder that has no log, while no server runs there. What was forgotten
after the backup is forgotten again, by the ledger. The next weft up rebuilds the stores.

Positions start a new epoch, and tokens must be created again.`,
		Example: "  weft restore 2026-07-10.weft --data ./new --master-key /mnt/keys/master.key --ledger ./old/ledger",
		Args:    cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&from.MasterKeyFile, "master-key", "", "the key `file` that was in use at the backup (default the data folder's)")
	flags.StringVar(&from.LedgerDir, "ledger", "", "the newest ledger `folder` (default the data folder's)")
	flags.BoolVar(&from.WithoutLedger, "without-ledger", false, "go on without a ledger: what was forgotten after the backup comes back")
	file := flags.String("config", os.Getenv("WEFT_CONFIG"), "the server's configuration `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := stoppedConfig(cmd, t, *file)
		if err != nil {
			return err
		}
		backup, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer func() { _ = backup.Close() }()
		restored, err := server.Restore(cmd.Context(), cfg, backup, from)
		if err != nil {
			return err
		}
		if t.json {
			return printJSON(cmd, restored)
		}
		say(cmd, "Restored %d events in epoch %d, and forgot %d again. Start it with weft up --data %s.", restored.Events, restored.Epoch, restored.Forgotten, cfg.Data)
		sayList(cmd, "The backup has gaps:", lacking(restored.Gaps))
		return nil
	}
	return cmd
}

func rotateKeyCommand(t *target) *cobra.Command {
	var c consent
	cmd := &cobra.Command{
		Use:   "rotate-key",
		Short: "Replace the master key",
		Long: `Wrap every key under a new master key, which replaces the old one in the server's key file.
Earlier backups can then be read only with a copy of the old file, so take a new backup.`,
		Example: "  weft rotate-key --yes && weft backup after.weft",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.ask(cmd, "Earlier backups will need a copy of the present master key."); err != nil {
				return err
			}
			if err := t.call(cmd, http.MethodPost, "/v1/rotate-key", nil, nil); err != nil {
				return err
			}
			note(cmd, "The master key is replaced. Keep a copy of the new one, and take a new backup.")
			return nil
		},
	}
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	return cmd
}
