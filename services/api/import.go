package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/importer"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/drain"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/query"
)

const (
	maxUploadBytes   = 2 << 30
	maxFileNameBytes = 255
	// overloadPause is how long an import waits when ingest is full.
	overloadPause = 250 * time.Millisecond
)

var errScratch = problem.Unavailable("the server cannot hold the file in its temporary folder, which may be full; weft import reads it on your own machine")

var importQuery = []string{"name", "person", "visibility", "tz", "device", "format", "date_order", "encoding"}

// ImportLine is one line of the reply of POST import. The last has Files or Error, or both.
type ImportLine struct {
	// Done and Total are bytes of the file.
	Done   int64 `json:"done"`
	Total  int64 `json:"total"`
	Events int   `json:"events"`

	Files []*importer.File `json:"files,omitempty"`
	Error string           `json:"error,omitempty"`
}

// postImport imports the file that is its body, and reports progress as JSON Lines.
func (a *API) postImport(r *request) (any, error) {
	drain.Extend(r.Request, maxUploadBytes)
	if a.Ingest == nil {
		return nil, ingest.ErrAbsent
	}
	cfg, name := a.importConfig(r), r.query.Get("name")
	if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, "/\\\x00") || len(name) > maxFileNameBytes {
		r.wrong("name", "must be the file's name, without folders, in at most %d bytes", maxFileNameBytes)
	}
	if r.err != nil {
		return nil, r.err
	}
	// With no files, a run only checks the options.
	if _, err := importer.Run(r.ctx, cfg); err != nil {
		return nil, problem.Invalid("%v", err)
	}

	// A zip is read from its end, so the upload has to be kept somewhere first.
	upload, err := disk.Scratch()
	if err != nil {
		return nil, errScratch.Wrap(err)
	}
	defer func() { _ = upload.Close() }() // Nothing in it is wanted afterwards.
	err = r.copyBody(upload, maxUploadBytes, fmt.Sprintf("the file is over %d GiB; weft import has no such limit", maxUploadBytes>>30))
	if err != nil {
		return nil, errScratch.Wrap(err)
	}
	size, err := upload.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, errScratch.Wrap(err)
	}

	r.writer.Header().Set("Content-Type", "application/jsonl")
	send := func(line ImportLine) {
		// If the caller has gone, the request's context ends the import.
		_ = newEncoder(r.writer).Encode(line)
		_ = http.NewResponseController(r.writer).Flush()
	}
	cfg.Progress = func(p importer.Progress) { send(ImportLine{Done: min(p.Done, size), Total: size, Events: p.Events}) }
	report, err := importer.RunFile(r.ctx, cfg, name, upload, size)

	last := ImportLine{Done: size, Total: size, Files: report.Files}
	last.Events, _ = report.Totals()
	for _, file := range last.Files {
		if isFileError(file.Err) {
			file.Err = a.importError(r, errScratch.Wrap(file.Err))
		}
	}
	if err != nil {
		last.Error = a.importError(r, err).Error()
	}
	send(last)
	return nil, nil
}

// importError is what the caller may read of an error, once the reply has begun.
func (a *API) importError(r *request, err error) error {
	if refused := asRefusal(r.ctx, err); refused != nil {
		return refused
	}
	return a.conceal(r.Pattern, err)
}

func (a *API) importConfig(r *request) importer.Config {
	cfg := importer.Config{
		Person: r.handle("person"), Device: r.handle("device"), Visibility: event.Visibility(r.query.Get("visibility")),
		Format: r.query.Get("format"), DateOrder: r.query.Get("date_order"), Encoding: r.query.Get("encoding"),
	}
	cfg.Publish = func(ctx context.Context, batch [][]byte) (rejected []importer.Rejection, err error) {
		result, err := a.Ingest.Publish(ctx, r.household, batch, r.principal.Sender())
		for errors.Is(err, problem.ErrOverloaded) && ctx.Err() == nil {
			time.Sleep(overloadPause)
			result, err = a.Ingest.Publish(ctx, r.household, batch, r.principal.Sender())
		}
		for _, refused := range result.Rejected {
			rejected = append(rejected, importer.Rejection{Index: refused.Index, Err: &event.FieldError{Field: refused.Field, Reason: refused.Reason}})
		}
		return rejected, err
	}

	cfg.Zone = func(context.Context) (*time.Location, string, error) { return a.householdZone(r) }
	if name := r.query.Get("tz"); name != "" {
		zone, err := importer.ParseZone(name)
		if err != nil {
			r.wrong("tz", "%v", err)
		}
		cfg.Zone = func(context.Context) (*time.Location, string, error) { return zone, "as given", nil }
		cfg.ZoneGiven = true
	}
	return cfg
}

func (a *API) householdZone(r *request) (*time.Location, string, error) {
	// An import writes, so only this read may be refused for a replay, and not the whole request.
	s, err := a.Reader.Snapshot(r.ctx, r.household, query.AsOf{})
	if err != nil {
		return nil, "", err
	}
	settings, err := s.Settings(r.ctx, "")
	zone, origin := importer.HouseholdZone(settings)
	return zone, origin, cmp.Or(s.CheckWhole(), err)
}
