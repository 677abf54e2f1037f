package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters/importer"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/store"
)

const (
	maxUploadBytes   = 2 << 30
	maxFileNameBytes = 255
	// overloadPause is how long an import waits when ingest is full.
	overloadPause = 250 * time.Millisecond
)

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
	if a.Ingest == nil {
		return nil, errNoIngest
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
		return nil, badRequest("%v", err)
	}

	// A zip is read from its end, and some formats take a device or a chat from the file's name.
	folder, err := os.MkdirTemp("", "weft-import-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // The system clears it otherwise.
	path := filepath.Join(folder, name)
	size, err := r.saveBody(path)
	if err != nil {
		return nil, err
	}

	r.writer.Header().Set("Content-Type", "application/jsonl")
	send := func(line ImportLine) {
		// If the caller has gone, the request's context ends the import.
		_ = newEncoder(r.writer).Encode(line)
		_ = http.NewResponseController(r.writer).Flush()
	}
	cfg.Progress = func(p importer.Progress) { send(ImportLine{Done: min(p.Done, size), Total: size, Events: p.Events}) }
	report, err := importer.Run(r.ctx, cfg, path)

	last := ImportLine{Done: size, Total: size, Files: report.Files}
	last.Events, _ = report.Totals()
	for _, file := range last.Files {
		file.Path = strings.TrimPrefix(file.Path, filepath.ToSlash(folder)+"/")
	}
	if err != nil {
		last.Error = err.Error()
	}
	send(last)
	return nil, nil
}

func (r *request) saveBody(path string) (int64, error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, http.MaxBytesReader(r.writer, r.Body, maxUploadBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = refuse(http.StatusRequestEntityTooLarge, "the file is over %d GiB; weft import has no such limit", maxUploadBytes>>30)
	}
	return size, errors.Join(err, file.Close())
}

func (a *API) importConfig(r *request) importer.Config {
	cfg := importer.Config{
		Person: r.handle("person"), Device: r.handle("device"), Visibility: event.Visibility(r.query.Get("visibility")),
		Format: r.query.Get("format"), DateOrder: r.query.Get("date_order"), Encoding: r.query.Get("encoding"),
	}
	cfg.Publish = func(ctx context.Context, batch [][]byte) (rejected []importer.Rejection, err error) {
		result, err := a.Ingest.Publish(ctx, r.household, batch, r.principal.Sender())
		for errors.Is(err, ingest.ErrOverloaded) && ctx.Err() == nil {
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
	}
	return cfg
}

func (a *API) householdZone(r *request) (*time.Location, string, error) {
	if _, err := a.settle(r); err != nil {
		return nil, "", err
	}
	found, err := a.listStored(r.ctx, r.household, store.ItemFilter{Classes: []memory.Class{memory.Fact}, Entity: "household", Property: "timezone"})
	facts := make([]event.Fact, len(found.rows))
	for i, row := range found.rows {
		facts[i] = found.reader.Render(row.Item, row.Version, nil).(event.Fact)
	}
	zone, origin := importer.HouseholdZone(facts)
	return zone, origin, err
}
