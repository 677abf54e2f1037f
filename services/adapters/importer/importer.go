// Package importer turns files, folders, zips and tarballs into events: it finds each file's format,
// validates what the adapter emits, publishes in batches, and reports what happened.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/pkg/tz/boundary"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Config says how to read, and where events go.
type Config struct {
	Person     string
	Visibility event.Visibility
	Device     string
	DateOrder  string
	// Format and Encoding override detection.
	Format, Encoding string
	// Zone gives the zone of times that have none, and words that say where it came from. It is
	// called at most once, and only if there is such a time. Nil means UTC.
	Zone func(ctx context.Context) (zone *time.Location, origin string, err error)
	// ZoneGiven says that the user named that zone. Otherwise the zone at a time's position comes before it.
	ZoneGiven bool

	Stdin io.Reader
	// Publish takes the events, as JSON, in the order in which they were read. It is not called
	// concurrently, and an error from it ends the import.
	Publish func(ctx context.Context, batch [][]byte) ([]Rejection, error)
	// Progress, if set, is called before each batch.
	Progress func(Progress)
}

// Rejection is an event of a batch that the destination refused.
type Rejection struct {
	Index int
	Err   error
}

// Progress says how far an import has come.
type Progress struct {
	File        string
	Done, Total int64 // Bytes of input, before decompression. Total is zero if it is not known.
	Events      int
}

// Run imports the paths. A file that fails does not stop the others, and is named in the report.
// The error is for what stops them all: bad options, a missing path, or a destination that fails.
func Run(ctx context.Context, cfg Config, paths ...string) (*Report, error) {
	r := &run{cfg: cfg, report: &Report{}}
	if err := r.configure(); err != nil {
		return r.report, err
	}
	inputs, err := r.list(paths)
	if err != nil {
		return r.report, err
	}
	return r.all(ctx, inputs)
}

// RunFile is Run for one file that has no path, such as an upload. Some formats take a device or a
// chat from its name.
func RunFile(ctx context.Context, cfg Config, name string, file io.ReaderAt, size int64) (*Report, error) {
	r := &run{cfg: cfg, report: &Report{}, progress: Progress{Total: size}}
	if err := r.configure(); err != nil {
		return r.report, err
	}
	return r.all(ctx, []input{{path: name, size: size, named: true, open: file}})
}

func (r *run) all(ctx context.Context, inputs []input) (*Report, error) {
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	for _, in := range inputs {
		if r.ctx.Err() != nil {
			break
		}
		r.input(in)
	}
	r.send()
	r.awaitInFlight()
	return r.report, context.Cause(r.ctx)
}

type run struct {
	cfg      Config
	options  adapters.Options
	encoding encoding.Encoding
	ctx      context.Context
	stop     context.CancelCauseFunc

	report   *Report
	progress Progress
	zone     *time.Location
	zoneNote string
	batch    *batch
	inFlight *batch
}

func (r *run) configure() error {
	cfg := r.cfg
	var problems []error
	for _, flag := range [][2]string{{"person", cfg.Person}, {"device", cfg.Device}} {
		if flag[1] != "" && !event.ValidHandle(flag[1]) {
			problems = append(problems, fmt.Errorf("--%s %q is not a handle (lower-case letters, digits, - and _): try %s",
				flag[0], flag[1], adapters.Handle(flag[1])))
		}
	}
	switch cfg.Visibility {
	case "", event.Household:
	case event.Private:
		if cfg.Person == "" {
			problems = append(problems, errors.New("--visibility private needs --person, to say whose the events are"))
		}
	default:
		problems = append(problems, fmt.Errorf("unknown visibility %q: use household or private", cfg.Visibility))
	}
	if cfg.Format != "" && cfg.Format != eventsFormat && named(cfg.Format) == nil {
		problems = append(problems, fmt.Errorf("unknown format %q: use one of %s", cfg.Format, strings.Join(Formats(), ", ")))
	}

	order, err := scan.ParseOrder(cfg.DateOrder)
	problems = append(problems, err)
	if cfg.Encoding != "" {
		r.encoding, err = scan.Encoding(cfg.Encoding)
		problems = append(problems, err)
	}
	r.options = adapters.Options{Person: cfg.Person, Visibility: cfg.Visibility, Device: cfg.Device, DateOrder: order}
	return errors.Join(problems...)
}

// input is a file on disk, or standard input.
type input struct {
	path  string
	size  int64
	named bool // By the user, and not found in a folder.
	// open is set for a file that is open already, whose path is then only a name.
	open io.ReaderAt
}

// list finds every file first, so that a mistyped path costs nothing and progress has a total.
func (r *run) list(paths []string) ([]input, error) {
	var inputs []input
	add := func(in input) {
		inputs = append(inputs, in)
		r.progress.Total += in.size
	}

	for _, path := range paths {
		if path == Stdin {
			add(input{path: path, named: true})
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(input{path: path, size: info.Size(), named: true})
			continue
		}

		// The separator makes the walk enter a folder that is a link. Links below it are not entered.
		root := filepath.Clean(path) + string(filepath.Separator)
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				r.report.add(path).Err = err
			case path != root && hidden(entry.Name()):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir():
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					add(input{path: path, size: info.Size()})
				} else {
					r.report.add(path).Ignored = "not a regular file"
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// hidden says whether a file or folder is one that systems leave beside people's own.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") && name != "." && name != ".." || name == "__MACOSX"
}

func (r *run) input(in input) {
	before := r.progress.Done
	s := source{name: "standard input", named: in.named, budget: &budget{}}
	reader := r.cfg.Stdin
	switch {
	case in.open != nil:
		s.name = in.path
		s.random = in.open
		s.size = in.size
		reader = io.NewSectionReader(in.open, 0, in.size)
	case in.path != Stdin:
		file, err := os.Open(in.path)
		if err != nil {
			r.report.add(in.path).Err = err
			return
		}
		defer func() { _ = file.Close() }() // It was only read.
		s.name = filepath.ToSlash(in.path)
		reader = file
		if absolute, err := filepath.Abs(in.path); err == nil && in.size > 0 {
			s.path = filepath.ToSlash(absolute)
		}
		if in.size > 0 {
			s.random, s.size = file, in.size
		}
	}

	r.read(s, &meter{reader, func(n int64) error {
		s.budget.packed += n
		r.progress.Done += n
		return context.Cause(r.ctx)
	}})
	r.progress.Done = max(r.progress.Done, before+in.size)
}

// read imports one stream: a file of some format, or a packed file that holds more.
func (r *run) read(s source, stream io.Reader) {
	f, err := scan.Open(s.name, stream, r.encoding)
	if err != nil {
		r.fail(r.report.add(s.name), err)
		return
	}
	f.Path = s.path
	if unpack := r.unpacker(f); unpack != nil {
		files := len(r.report.Files)
		if err := unpack(s, f); err != nil {
			r.fail(r.report.add(s.name), err)
		} else if len(r.report.Files) == files {
			r.ignore(s, "it holds no files")
		}
		return
	}
	if strings.TrimSpace(f.Head) == "" && len(f.Magic) < scan.HeadBytes {
		r.ignore(s, "the file is empty")
		return
	}

	format := r.cfg.Format
	if format == "" {
		format = detect(f)
		if format == "" {
			r.ignore(s, unknownFormat)
			return
		}
	}
	r.progress.File = s.name
	sink := &fileSink{run: r, file: r.report.add(s.name)}
	sink.file.Format = format

	if format == eventsFormat {
		err = sink.readEvents(f)
	} else {
		options := r.options
		options.Zone = sink.zone
		if !r.cfg.ZoneGiven {
			options.ZoneAt = boundary.Zone
		}
		err = named(format).Read(f, adapters.NewEmitter(options, sink))
	}
	if err == nil && !sink.used {
		sink.Note("the file holds no records")
	}
	if f.Guessed() {
		sink.Note("text that is not UTF-8 was read as Windows-1252; --encoding overrides that")
	}
	r.fail(sink.file, err)
}

// fail records a file's error, unless it only echoes the end of the whole import.
func (r *run) fail(file *File, err error) {
	if r.ctx.Err() == nil {
		file.Err = err
	}
}

const unknownFormat = "not a format that Weft knows"

// ignore passes over a file. That is a failure only if the user named the file.
func (r *run) ignore(s source, reason string) {
	file := r.report.add(s.name)
	switch {
	case !s.named:
		file.Ignored = reason
	case reason == unknownFormat:
		file.Err = fmt.Errorf("%s; if it is one, name it with --format (%s)", reason, strings.Join(Formats(), ", "))
	default:
		file.Err = errors.New(reason)
	}
}

// meter tells count of every read, and fails when count does.
type meter struct {
	r     io.Reader
	count func(n int64) error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	if stop := m.count(int64(n)); stop != nil {
		return 0, stop
	}
	return n, err
}
