// Package suite reads and writes suites: folders of JSON Lines files, each of which may be gzipped.
package suite

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/disk"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const (
	eventsFile    = "events"
	plain, zipped = ".jsonl", ".jsonl.gz"
	maxLineBytes  = 16 << 20
)

// Read reads a suite. An event that ingest would refuse is left out and noted, as it would be in
// a live household; a label that cannot be scored is an error.
func Read(dir string) (bench.Suite, error) {
	s := bench.Suite{Name: dir, Refused: map[string]string{}}
	if full, err := filepath.Abs(dir); err == nil {
		s.Name = filepath.Base(full)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return s, fmt.Errorf("%s is not a folder: a suite is one, with %s and a file of labels", dir, eventsFile+zipped)
	}
	found, err := eachLine(dir, eventsFile, func(line []byte) error { return AddEvent(&s, line) })
	if err == nil && !found {
		err = fmt.Errorf("%s has no %s or %s", dir, eventsFile+zipped, eventsFile+plain)
	}
	err = errors.Join(err,
		readLabels(dir, measure.Questions, &s.Questions), readLabels(dir, measure.Abstentions, &s.Questions),
		readLabels(dir, measure.Groups, &s.Groups), readLabels(dir, measure.Topics, &s.Dialogues))
	if err == nil && len(s.Questions)+len(s.Groups)+len(s.Dialogues) == 0 {
		err = fmt.Errorf("%s has no labels: give it questions, abstentions, groups or topics, as %s", dir, zipped)
	}
	return s, err
}

// AddEvent adds an event to a suite, or notes why ingest would refuse it. It fails on what is not JSON.
func AddEvent(s *bench.Suite, line []byte) error {
	e, err := event.Parse(line)
	if err == nil {
		err = strategy.CheckEvent(&e)
	}
	if err == nil {
		s.Evidence = append(s.Evidence, model.NewEvidence(e, event.Position(len(s.Evidence)+1), e.Time))
		return nil
	}
	if !json.Valid(line) {
		return err
	}
	ref := event.Ref{Source: gjson.GetBytes(line, "source").String(), ID: gjson.GetBytes(line, "id").String()}
	s.Refused[ref.String()] = err.Error()
	return nil
}

func readLabels[T interface{ Validate() error }](dir string, kind measure.Kind, into *[]T) error {
	_, err := eachLine(dir, string(kind), func(line []byte) error {
		var label T
		if err := json.Unmarshal(line, &label); err != nil {
			return err
		}
		*into = append(*into, label)
		return label.Validate()
	})
	return err
}

// eachLine visits the lines that are not blank, and reports whether the file exists.
func eachLine(dir, name string, visit func([]byte) error) (found bool, err error) {
	f, err := os.Open(filepath.Join(dir, name+zipped))
	if errors.Is(err, fs.ErrNotExist) {
		f, err = os.Open(filepath.Join(dir, name+plain))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return true, err
	}
	defer func() { _ = f.Close() }()

	var content io.Reader = f
	if filepath.Ext(f.Name()) != plain {
		if content, err = gzip.NewReader(f); err != nil {
			return true, fmt.Errorf("%s: %w", f.Name(), err)
		}
	}
	lines, n := bufio.NewScanner(content), 0
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		n++
		if line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))); len(line) > 0 {
			if err := visit(line); err != nil {
				// A file that is cut short ends in half a line, and the cut is the cause to name.
				return true, fmt.Errorf("%s, line %d: %w", f.Name(), n, errors.Join(lines.Err(), err))
			}
		}
	}
	if err := lines.Err(); err != nil {
		return true, fmt.Errorf("%s, after line %d: %w", f.Name(), n, err)
	}
	return true, nil
}

// Write makes a suite in a folder that is new or empty. Questions without an answer get a file of
// their own, so that every row of the questions' file has gold evidence to find.
func Write[E any](dir string, events []E, questions []measure.Question) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // Any other error comes up again below.
		return fmt.Errorf("%s is not empty", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	var answerable, abstentions []measure.Question
	for _, q := range questions {
		if len(q.Gold) > 0 {
			answerable = append(answerable, q)
		} else {
			q.Gold = [][]string{}
			abstentions = append(abstentions, q)
		}
	}
	return errors.Join(write(dir, eventsFile, events),
		write(dir, string(measure.Questions), answerable), write(dir, string(measure.Abstentions), abstentions))
}

func write[T any](dir, name string, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	path := filepath.Join(dir, name+zipped)
	err := disk.Create(path, func(f *os.File) error {
		packed := gzip.NewWriter(f)
		encoder := json.NewEncoder(packed)
		encoder.SetEscapeHTML(false)
		for _, row := range rows {
			if err := encoder.Encode(row); err != nil {
				return err
			}
		}
		return packed.Close()
	})
	if err != nil {
		return err
	}
	// A suite holds private events in the clear, so no hidden copy may outlive the one that its owner sees.
	return disk.RemoveLeftovers(path)
}
