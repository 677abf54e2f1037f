package server

import (
	"context"
	"errors"

	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
	"github.com/weftlog/weft/services/internal/eventlog"
)

// VerifyStopped checks the log of a server that is not running, and leaves damaged files as they
// are. If the server is running, the error is ErrInUse.
func VerifyStopped(ctx context.Context, cfg Config, heads []eventlog.Checkpoint) (report eventlog.Report, err error) {
	s := &Server{cfg: cfg, folder: Folder(cfg.Data)}
	defer func() { err = errors.Join(err, s.Close()) }()
	logConfig, err := s.lockStopped()
	if err != nil {
		return report, err
	}
	report, err = logConfig.VerifyFiles()
	if err != nil || !report.OK() {
		return report, err
	}
	logConfig.Inspect = true
	err = withBroker(s.folder.path("log"), cfg, func(conns *broker.Conns, _ []filestore.Damage) error {
		log, err := eventlog.Open(ctx, conns.JS, logConfig)
		if err != nil {
			return err
		}
		report, err = log.Verify(ctx, heads...)
		return errors.Join(err, log.Close())
	})
	return report, err
}
