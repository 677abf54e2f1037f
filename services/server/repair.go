package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/weftlog/weft/services/archive"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/engine/broker"
	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/steward"
)

// RepairOptions says what a repair may draw on, besides the data folder.
type RepairOptions struct {
	// Backup may be nil. MasterKeyFile is the key of its time; empty means the present one.
	Backup        io.ReadSeeker
	MasterKeyFile string
	// DespiteForgets restores events even for a household that forgot something while they were lost.
	DespiteForgets bool
}

// Repaired describes a repair, and the log after it.
type Repaired struct {
	eventlog.Report
	// Damage is what was found in the files.
	Damage []string `json:"damage"`
	// Recoveries say what each source gave: "archive", "log" and "backup".
	Recoveries map[string]eventlog.Recovery `json:"recoveries"`
	// Forgotten counts the events that the ledger removed again.
	Forgotten int `json:"forgotten"`
}

// Repair reads the whole log of a stopped server, restores what it can of every loss, and accepts
// the rest. It only ever appends to the log, so it is safe to interrupt and to repeat.
func Repair(ctx context.Context, cfg Config, options RepairOptions) (result Repaired, err error) {
	cfg.Listen = RandomPorts
	s := &Server{cfg: cfg, folder: Folder(cfg.Data), tokens: access.New("", cfg.Logger)}
	defer func() { err = errors.Join(err, s.Close()) }()
	logConfig, err := s.lockStopped()
	if errors.Is(err, ErrInUse) {
		return result, fmt.Errorf("a server is running on %s: stop it, and run weft repair again", s.folder)
	}
	if err != nil {
		return result, err
	}
	logConfig.Repair = true
	if options.Backup != nil {
		logConfig.Backup, err = eventlog.OpenBackup(options.Backup, cmp.Or(options.MasterKeyFile, logConfig.MasterKeyFile))
		if err != nil {
			return result, err
		}
	}
	err = withBroker(s.folder.path("log"), cfg, func(conns *broker.Conns, damage []filestore.Damage) (err error) {
		logConfig.Damage = damage
		s.log, err = eventlog.Open(ctx, conns.JS, logConfig)
		if err != nil {
			return err
		}
		result, err = s.repair(ctx, logConfig.Backup, options.DespiteForgets)
		for _, d := range damage {
			result.Damage = append(result.Damage, d.String())
		}
		return errors.Join(err, s.log.Close())
	})
	return result, err
}

func (s *Server) repair(ctx context.Context, backup *eventlog.Backup, despiteForgets bool) (result Repaired, err error) {
	result.Damage, result.Recoveries = []string{}, map[string]eventlog.Recovery{}
	err = s.recoverFromStoppedArchive(ctx, result.Recoveries)
	if err != nil {
		return result, err
	}
	result.Recoveries["log"], err = s.log.Recover(ctx, s.log.Survivors(), false)
	if err != nil {
		return result, err
	}
	if backup != nil {
		result.Recoveries["backup"], err = s.log.Recover(ctx, backup, !despiteForgets)
		if err != nil {
			return result, fmt.Errorf("restore events from the backup: %w", err)
		}
	}
	result.Forgotten, err = steward.Reapply(ctx, s.log)
	if err != nil {
		return result, fmt.Errorf("apply the ledger: %w", err)
	}
	err = s.log.AcceptGaps(ctx)
	if err != nil {
		return result, err
	}
	result.Report, err = s.log.Verify(ctx)
	return result, err
}

// recoverFromStoppedArchive goes on without an archive that does not open, since a repair changes no store.
func (s *Server) recoverFromStoppedArchive(ctx context.Context, recoveries map[string]eventlog.Recovery) error {
	_, err := os.Stat(s.folder.path("clickhouse"))
	if err != nil && s.cfg.ClickHouse == "" {
		return nil
	}
	err = s.startStore(ctx)
	if err != nil {
		s.cfg.Logger.Warn("cannot look for lost events in ClickHouse", "error", err)
		return nil
	}
	_, recoveries["archive"], err = s.recoverFromArchive(ctx)
	return err
}

// recoverFromArchive restores what the log has lost since the stores were filled, and reports whether it has lost anything.
func (s *Server) recoverFromArchive(ctx context.Context) (lost bool, recovery eventlog.Recovery, err error) {
	stored, err := archive.ReadCopy(ctx, s.log, s.store)
	if err != nil {
		return false, recovery, err
	}
	ours, err := stored.OfThisLog(ctx)
	if err != nil || !ours {
		return stored.PredatesLoss(), recovery, err
	}
	err = stored.Advance(ctx)
	if err == nil && stored.Current() {
		// After a crash, the archive may have read further than the file of heads says.
		err = s.log.Reached(ctx, stored.Checkpoints)
	}
	if err != nil || !stored.PredatesLoss() {
		return false, recovery, err
	}
	recovery, err = s.log.Recover(ctx, stored, false)
	if err != nil {
		return true, recovery, fmt.Errorf("restore lost events from ClickHouse: %w", err)
	}
	return true, recovery, nil
}

// recoverLosses is the part of a repair that every start makes. It must come before the pipeline,
// which empties the stores after a loss.
func (s *Server) recoverLosses(ctx context.Context) error {
	if s.cfg.Shared() {
		s.reportGaps()
		return nil
	}
	lost, _, err := s.recoverFromArchive(ctx)
	if err == nil && lost {
		_, err = s.log.Recover(ctx, s.log.Survivors(), false)
	}
	if err != nil {
		return err
	}
	forgotten, err := steward.Reapply(ctx, s.log)
	if err != nil {
		return fmt.Errorf("apply the ledger: %w", err)
	}
	if forgotten > 0 {
		s.cfg.Logger.Warn("the log had lost a forget; it is applied again from the ledger", "events", forgotten)
	}
	s.reportGaps()
	return nil
}

// reportGaps names the losses that nobody has accepted, and those that this start has made good.
func (s *Server) reportGaps() {
	for _, g := range s.log.AllGaps() {
		switch {
		case g.Open():
			s.cfg.Logger.Error("the log has a gap; stop Weft and run weft repair, with --backup FILE if you have a backup", "gap", g.String())
		case g.Found.After(s.started):
			s.cfg.Logger.Warn("the log had a gap, which is made good", "gap", g.String())
		}
	}
}

// lockStopped takes the folder of a server that is not running, for work on the log that it has.
func (s *Server) lockStopped() (eventlog.Config, error) {
	logConfig := s.cfg.logConfig()
	_, err := os.Stat(s.folder.path("log"))
	if err != nil && !s.cfg.Shared() {
		return logConfig, cmp.Or(logConfig.CheckUnused(), fmt.Errorf("there is no log in %s: %w", s.folder, err))
	}
	unlock, err := s.folder.Lock()
	if err == nil {
		s.onClose(unlock)
	}
	return logConfig, err
}
