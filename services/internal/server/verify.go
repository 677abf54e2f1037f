package server

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/weftlog/weft/services/internal/broker"
	"github.com/weftlog/weft/services/internal/eventlog"
)

// VerifyStopped checks the log of a server that is not running, which is how it will be found if
// the log is damaged. If it is running, the error is ErrInUse.
func VerifyStopped(ctx context.Context, cfg Config, heads []eventlog.Checkpoint) (report eventlog.Report, err error) {
	folder := Folder(cfg.Data)
	if _, err := os.Stat(folder.path("log")); err != nil && !cfg.Shared() {
		return report, fmt.Errorf("there is no log in %s: %w", folder, err)
	}
	unlock, err := folder.Lock()
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	logConfig := cfg.logConfig()
	logConfig.Inspect = true
	err = withBroker(folder.path("log"), cfg, func(conns *broker.Conns) error {
		log, err := eventlog.Open(ctx, conns.JS, logConfig)
		if err != nil {
			return err
		}
		report, err = log.Verify(ctx, heads...)
		return errors.Join(err, log.Close())
	})
	return report, err
}
