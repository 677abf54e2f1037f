package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/weftlog/weft/loadtest/internal/rig"
	"github.com/weftlog/weft/loadtest/internal/workload"
)

const (
	noModel = "none"
	// profileFor is how long each of a measure's CPU profiles is.
	profileFor = 5 * time.Second
	megabyte   = 1e6
)

// subject is the weft up that is being measured.
type subject struct {
	*rig.Weft
	bench    *bench
	proc     procfs.Proc
	profiler string
}

// withWeft runs a measure against a new server, once its embedding model is loaded.
func (b *bench) withWeft(ctx context.Context, model string, measure func(*subject) error) (err error) {
	s := &subject{bench: b}
	args := append([]string{"up", "--random-ports", "--embedding-model", model}, strings.Fields(b.weftArgs)...)
	if b.profile {
		if s.profiler, err = rig.FreeAddress(); err != nil {
			return err
		}
		args = append(args, "--profile", s.profiler)
	}
	dir, err := os.MkdirTemp(b.dir, "weft-")
	if err != nil {
		return err
	}
	if s.Weft, err = rig.StartWeft(ctx, b.bin, dir, args...); err != nil {
		return err
	}
	defer func() { s.Kill() }() // A measure may start it again.
	if s.proc, err = procfs.NewProc(s.PID()); err != nil {
		return err
	}
	if err = s.awaitModel(ctx, model); err == nil {
		err = measure(s)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe server's log:\n%s", err, s.Tail())
	}
	return nil
}

// awaitModel makes sure that figures which claim a model were not measured without it.
func (s *subject) awaitModel(ctx context.Context, model string) error {
	if model == noModel {
		return nil
	}
	// A sync waits for the attempt to load it.
	if err := s.Household("empty").Do(ctx, http.MethodPost, "sync", nil, struct{}{}, nil); err != nil {
		return err
	}
	status, err := s.Status(ctx)
	if err == nil && status.Index.Model == "" {
		err = fmt.Errorf("no embedding model (%s); -embedding-model none measures without one", status.Index.Problem)
	}
	return err
}

// cost is what some work took of the server.
type cost struct {
	events  int
	elapsed time.Duration
	cpu     float64 // Seconds.
}

func (c cost) rate() float64           { return float64(c.events) / c.elapsed.Seconds() }
func (c cost) microsPerEvent() float64 { return c.cpu * 1e6 / float64(c.events) }

// timed runs work on so many events. With -profile it also writes the server's profiles.
func (s *subject) timed(events int, work func() error) (cost, error) {
	working, done := context.WithCancel(context.Background())
	defer done()
	profiled := make(chan error, 1)
	go func() { profiled <- s.saveCPUProfiles(working) }()
	before, err := s.cpuSeconds()
	if err != nil {
		return cost{}, err
	}
	began := time.Now()
	if err := work(); err != nil {
		return cost{}, err
	}
	c := cost{events: events, elapsed: time.Since(began)}
	after, err := s.cpuSeconds()
	c.cpu = after - before
	done()
	return c, errors.Join(err, <-profiled, s.saveProfile("heap", "heap?gc=1"))
}

// saveCPUProfiles saves one after another until ctx ends. Given them all, pprof adds them up.
func (s *subject) saveCPUProfiles(ctx context.Context) (err error) {
	for n := 0; s.profiler != "" && ctx.Err() == nil && err == nil; n++ {
		err = s.saveProfile(fmt.Sprintf("cpu.%03d", n), "profile?seconds="+strconv.Itoa(int(profileFor.Seconds())))
	}
	return err
}

func (s *subject) saveProfile(kind, path string) error {
	if s.profiler == "" {
		return nil
	}
	reply, err := http.Get("http://" + s.profiler + "/debug/pprof/" + path)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	profile, err := io.ReadAll(reply.Body)
	return errors.Join(err, os.WriteFile(filepath.Join(filepath.Dir(s.bench.out), s.bench.measure+"."+kind+".pprof"), profile, 0o644))
}

// load publishes as fast as the server takes it, and returns once it can all be queried.
func (s *subject) load(ctx context.Context, publishes []workload.Publish) error {
	if _, err := sendAll(ctx, s.NATS, s.Token, publishes, inFlight(publishes[0].Events)); err != nil {
		return err
	}
	return s.AwaitCaughtUp(ctx)
}

// endToEnd times a load.
func (s *subject) endToEnd(ctx context.Context, publishes []workload.Publish) (cost, error) {
	events, _ := workload.Size(publishes)
	return s.timed(events, func() error { return s.load(ctx, publishes) })
}

// query runs an analyst's SQL.
func (s *subject) query(ctx context.Context, query string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.SQL+"/?query="+url.QueryEscape(query), nil)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth("owner", s.Token)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	return io.ReadAll(reply.Body)
}

// checkStored makes sure, through an analyst's SQL, that a figure is not that of lost or underived events.
func (s *subject) checkStored(ctx context.Context, events int) error {
	query := "SELECT (SELECT count() FROM weft_store.evidence FINAL), (SELECT count() FROM scenes)"
	body, err := s.query(ctx, query)
	var stored, scenes int
	if _, unread := fmt.Sscan(string(body), &stored, &scenes); err != nil || unread != nil || stored != events || scenes == 0 {
		return errors.Join(err, fmt.Errorf("%d events were acknowledged, but the counts of evidence and scenes are: %s", events, body))
	}
	if strings.Contains(s.Log(), "level=ERROR") {
		return errors.New("the server logged an error")
	}
	return nil
}

func (s *subject) cpuSeconds() (float64, error) {
	stat, err := s.proc.Stat()
	return stat.CPUTime(), err
}

// awaitQuiet lets ClickHouse finish the merges that earlier work left, for up to half a minute.
func (s *subject) awaitQuiet() error {
	const window, idleShare = 500 * time.Millisecond, 0.15
	last := -1.0
	for range 60 {
		now, err := s.cpuSeconds()
		if err != nil || now-last < idleShare*window.Seconds() {
			return err
		}
		last = now
		time.Sleep(window)
	}
	return nil
}

// memory is the resident megabytes now and at their peak, with NATS and ClickHouse in them.
func (s *subject) memory() (now, peak float64, err error) {
	status, err := s.proc.NewStatus()
	return float64(status.VmRSS) / megabyte, float64(status.VmHWM) / megabyte, err
}

// notePeak records the peak memory of this measure, and of all of them.
func (s *subject) notePeak() error {
	_, peak, err := s.memory()
	f := s.bench.figures
	f.set(s.bench.measure+"_rss_mb", peak)
	f["rss_mb"] = max(f["rss_mb"], peak)
	return err
}

// diskBytes is the size of a part of the data folder.
func (s *subject) diskBytes(part string) (total float64, err error) {
	err = filepath.WalkDir(filepath.Join(s.Data, part), func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && entry.Type().IsRegular() {
			if info, err = entry.Info(); err == nil {
				total += float64(info.Size())
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // Merged away meanwhile.
			return nil
		}
		return err
	})
	return total, err
}
