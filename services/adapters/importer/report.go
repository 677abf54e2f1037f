package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/terminal"
)

const (
	// maxListed is how many damaged records, reasons or notes one file lists. The rest are counted.
	maxListed = 50
	// maxFilesListed is how many files of one format are shown singly, if nothing is wrong with them.
	maxFilesListed = 10
)

// Report is what became of every file, in the order in which they were read.
type Report struct {
	Files []*File
}

// File is what became of one file.
type File struct {
	Path   string `json:"path"`
	Format string `json:"format,omitempty"`
	// Events counts, by type, those that the destination took. It does not tell new from repeated.
	Events  map[string]int `json:"events"`
	Skipped []Skipped      `json:"skipped,omitempty"`
	// Damage lists the first of the Damaged records.
	Damaged int      `json:"damaged"`
	Damage  []Damage `json:"damage,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Ignored says why a file in a folder, zip or tarball was not read.
	Ignored string `json:"ignored,omitempty"`
	// Err says why the file, or the rest of it, could not be read.
	Err error `json:"-"`
}

// MarshalJSON adds the error's text.
func (f *File) MarshalJSON() ([]byte, error) {
	type fields File
	wire := struct {
		*fields
		Error string `json:"error,omitempty"`
	}{fields: (*fields)(f)}
	if f.Err != nil {
		wire.Error = f.Err.Error()
	}
	return json.Marshal(wire)
}

// Skipped counts the sound records that have no event, for one reason.
type Skipped struct {
	Reason    string `json:"reason"`
	Count     int    `json:"count"`
	FirstLine int    `json:"first_line,omitempty"`
}

// Damage is a record, or a value in one, that could not be read.
type Damage struct {
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

func (r *Report) add(path string) *File {
	file := &File{Path: path, Events: map[string]int{}}
	r.Files = append(r.Files, file)
	return file
}

func (f *File) skip(line int, reason string) { f.addSkipped(Skipped{reason, 1, line}) }

func (f *File) addSkipped(s Skipped) {
	find := func() int {
		return slices.IndexFunc(f.Skipped, func(old Skipped) bool { return old.Reason == s.Reason })
	}
	i := find()
	if i < 0 && len(f.Skipped) >= maxListed {
		s.Reason = "other reasons"
		i = find()
	}
	if i < 0 {
		f.Skipped = append(f.Skipped, s)
	} else {
		f.Skipped[i].Count += s.Count
	}
}

func (f *File) damaged(line int, err error) {
	f.Damaged++
	if len(f.Damage) < maxListed {
		f.Damage = append(f.Damage, Damage{line, err.Error()})
	}
}

// Total is the number of the file's events.
func (f *File) Total() (n int) {
	for _, count := range f.Events {
		n += count
	}
	return n
}

// Totals adds up the files.
func (r *Report) Totals() (events, damaged int) {
	for _, f := range r.Files {
		events += f.Total()
		damaged += f.Damaged
	}
	return events, damaged
}

// Summary gives the totals in words, such as "12 events from 2 files".
func (r *Report) Summary() string {
	files, passed := 0, 0
	for _, f := range r.Files {
		if f.Format != "" {
			files++
		} else {
			passed++
		}
	}
	events, damaged := r.Totals()
	text := model.SayCount(events, "event") + " from " + model.SayCount(files, "file")
	if damaged > 0 {
		text += "; " + model.SayCount(damaged, "damaged record")
	}
	if passed > 0 {
		text += "; " + model.SayCount(passed, "file") + " not read"
	}
	return text
}

// Err says whether the import failed: a file could not be read, or gave nothing but damage, or
// no file was of a known format. Damage among good records is a failure only if strict.
func (r *Report) Err(strict bool) error {
	var failed []*File
	for _, f := range r.Files {
		if f.Err != nil || f.Damaged > 0 && (strict || f.Total() == 0) {
			failed = append(failed, f)
		}
	}
	switch {
	case len(failed) > 1:
		return fmt.Errorf("%d files were not imported in full", len(failed))
	case len(failed) == 1:
		cause := cmp.Or(failed[0].Err, errors.New(model.SayCount(failed[0].Damaged, "damaged record")))
		return fmt.Errorf("%s: %w", terminal.Line(failed[0].Path), cause)
	case !slices.ContainsFunc(r.Files, func(f *File) bool { return f.Format != "" }):
		return errors.New("found no file in a format that Weft knows")
	}
	return nil
}

// String describes the files for people. If many files of one format have nothing wrong, they share one entry.
func (r *Report) String() string {
	kindOf := func(f *File) string {
		if f.Err != nil || f.Damaged > 0 {
			return ""
		}
		return f.Format + f.Ignored
	}
	alike := map[string][]*File{}
	for _, f := range r.Files {
		alike[kindOf(f)] = append(alike[kindOf(f)], f)
	}

	var b strings.Builder
	for _, f := range r.Files {
		if files := alike[kindOf(f)]; kindOf(f) == "" || len(files) <= maxFilesListed {
			f.describe(&b)
		} else if f == files[0] {
			merged(files).describe(&b)
		}
	}
	return b.String()
}

func merged(files []*File) *File {
	all := &File{Format: files[0].Format, Ignored: files[0].Ignored, Events: map[string]int{}}
	all.Path = fmt.Sprintf("%s and %d more files", files[0].Path, len(files)-1)
	for _, f := range files {
		for eventType, n := range f.Events {
			all.Events[eventType] += n
		}
		for _, s := range f.Skipped {
			all.addSkipped(Skipped{Reason: s.Reason, Count: s.Count})
		}
		for _, note := range f.Notes {
			if len(all.Notes) < maxListed && !slices.Contains(all.Notes, note) {
				all.Notes = append(all.Notes, note)
			}
		}
	}
	return all
}

func (f *File) describe(b *strings.Builder) {
	line := func(format string, args ...any) { b.WriteString(terminal.Line(fmt.Sprintf(format, args...)) + "\n") }
	at := func(words string, n int) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(words, n)
	}

	switch {
	case f.Ignored != "":
		line("%s: skipped: %s", f.Path, f.Ignored)
	case f.Format == "":
		line("%s: not imported", f.Path)
	default:
		line("%s: %s, %s", f.Path, f.Format, model.SayCount(f.Total(), "event"))
	}
	for _, eventType := range slices.Sorted(maps.Keys(f.Events)) {
		line("  %d %s", f.Events[eventType], eventType)
	}
	for _, note := range f.Notes {
		line("  note: %s", note)
	}
	for _, s := range f.Skipped {
		line("  skipped %d: %s%s", s.Count, s.Reason, at(" (first at line %d)", s.FirstLine))
	}
	for _, d := range f.Damage {
		line("  damaged: %s%s", at("line %d: ", d.Line), d.Reason)
	}
	if more := f.Damaged - len(f.Damage); more > 0 {
		line("  damaged: %d more", more)
	}
	if f.Err != nil {
		line("  error: %v", f.Err)
	}
}
