package scan

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

const (
	maxPreambleLines = 100    // Titles and export details above the header.
	sampleRows       = 20_000 // Read ahead to learn the decimal mark and the date order,
	sampleBytes      = 8 << 20
	maxCellLines     = 20 // A quote that is open for longer was never closed.
)

// Table reads CSV with any usual separator, past title rows, blank rows and repeated headers.
type Table struct {
	// Ragged allows rows that stop before the last columns. Otherwise they were cut short.
	Ragged bool

	lines     *bufio.Reader
	damaged   Damage
	required  []string
	separator rune

	line    int      // Of the last line taken.
	back    []string // Lines to take again.
	buf     []byte
	cells   *bufio.Reader
	header  *Header
	ahead   []Row
	readErr error
}

// Header names the columns. A file may change it on the way.
type Header struct {
	Names []string
	index map[string]int
}

// Row is one record.
type Row struct {
	Line   int
	Cells  []string // When it is visited, as many as the header has.
	Header *Header
}

// Get returns the cell under the first of the keys that the header has.
func (r Row) Get(keys ...string) string {
	for _, key := range keys {
		if i, ok := r.Header.index[key]; ok && i < len(r.Cells) {
			return r.Cells[i]
		}
	}
	return ""
}

// Key reduces a heading to its letters and digits, in lower case.
func Key(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, Plain(heading))
}

// HasColumns says whether the head of a file is a table with a column for each key.
func (f *File) HasColumns(keys ...string) bool {
	t := Table{lines: bufio.NewReader(strings.NewReader(f.Head)), required: keys, damaged: func(int, error) {}}
	return t.findHeader() == nil
}

// NewTable finds the header: the first row with a column for each of the required keys.
func NewTable(r *bufio.Reader, required []string, damaged Damage) (*Table, error) {
	t := &Table{lines: r, required: required, damaged: damaged}
	if err := t.findHeader(); err != nil {
		return nil, err
	}
	for size := 0; len(t.ahead) < sampleRows && size < sampleBytes; {
		row, ok := t.read()
		if !ok {
			break
		}
		t.ahead = append(t.ahead, row)
		for _, cell := range row.Cells {
			size += len(cell) + 1
		}
	}
	return t, nil
}

// Sample returns a column of the first rows, as Row.Get finds it.
func (t *Table) Sample(keys ...string) []string {
	cells := make([]string, len(t.ahead))
	for i, row := range t.ahead {
		cells[i] = row.Get(keys...)
	}
	return cells
}

// Decimal returns the mark that the first rows use, if they agree.
func (t *Table) Decimal() Decimal {
	const enough, strays = 1000, 10
	votes := map[Decimal]int{}
	for _, row := range t.ahead {
		for _, cell := range row.Cells {
			votes[markOf(cell)]++
		}
		if votes[DecimalPoint]+votes[DecimalComma] > enough {
			break
		}
	}
	switch {
	case votes[DecimalComma] > strays*votes[DecimalPoint]:
		return DecimalComma
	case votes[DecimalPoint] > strays*votes[DecimalComma]:
		return DecimalPoint
	}
	return AnyDecimal
}

// Rows calls visit with every row.
func (t *Table) Rows(visit func(Row)) error {
	// With a cell too many or too few, values would land under the wrong headings.
	check := func(row Row) {
		want := len(row.Header.Names)
		if filled := len(trimEmpty(row.Cells)); filled > want || len(row.Cells) < want && !t.Ragged {
			t.damaged(row.Line, fmt.Errorf("%d cells, but the header has %d", max(filled, min(len(row.Cells), want)), want))
			return
		}
		row.Cells = append(row.Cells, make([]string, max(want-len(row.Cells), 0))...)[:want]
		visit(row)
	}

	for _, row := range t.ahead {
		check(row)
	}
	t.ahead = nil
	for row, ok := t.read(); ok; row, ok = t.read() {
		check(row)
	}
	if errors.Is(t.readErr, io.EOF) {
		return nil
	}
	return t.readErr
}

func (t *Table) findHeader() error {
	for t.line < maxPreambleLines {
		line, ok := t.take()
		if !ok {
			break
		}
		if !t.mentionsRequired(line) {
			continue
		}
		for _, t.separator = range ",;\t|" {
			t.header = t.asHeader(t.split(line))
			if t.header != nil {
				return nil
			}
		}
	}
	if t.readErr != nil && !errors.Is(t.readErr, io.EOF) {
		return t.readErr
	}
	return fmt.Errorf("no header with the columns %s in the first %d lines", strings.Join(t.required, ", "), maxPreambleLines)
}

func (t *Table) mentionsRequired(line string) bool {
	letters := Key(line)
	return !slices.ContainsFunc(t.required, func(key string) bool { return !strings.Contains(letters, key) })
}

func (t *Table) asHeader(cells []string) *Header {
	// Most rows are told from a header without folding every cell.
	if !slices.ContainsFunc(cells, func(c string) bool { return c != "" && c[0] > '9' && Key(c) == t.required[0] }) {
		return nil
	}
	h := &Header{Names: trimEmpty(cells), index: map[string]int{}}
	for i, name := range slices.Backward(h.Names) {
		h.index[Key(name)] = i
	}
	for _, key := range t.required {
		if _, ok := h.index[key]; !ok {
			return nil
		}
	}
	return h
}

func (t *Table) read() (Row, bool) {
	for {
		text, ok := t.take()
		if !ok {
			return Row{}, false
		}
		line := t.line
		text, ok = t.closeQuote(text)
		if !ok {
			t.damaged(line, errors.New("a quote is never closed"))
			continue
		}

		cells := t.split(text)
		if len(trimEmpty(cells)) == 0 || strings.HasPrefix(text, "```") {
			continue
		}
		if h := t.asHeader(cells); h != nil {
			t.header = h
			continue
		}
		return Row{Line: line, Cells: cells, Header: t.header}, true
	}
}

// closeQuote joins the lines of a quoted cell. If the quote stays open, it gives them back.
func (t *Table) closeQuote(text string) (string, bool) {
	lines := []string{text}
	for t.endsInQuote(text) {
		next, ok := t.take()
		if ok {
			lines = append(lines, next)
		}
		if !ok || len(lines) > maxCellLines {
			t.back = append(lines[1:], t.back...)
			t.line -= len(lines) - 1
			return "", false
		}
		text += "\n" + next
	}
	return text, true
}

func (t *Table) endsInQuote(text string) bool {
	if !strings.Contains(text, `"`) {
		return false
	}
	quoted, mayOpen := false, true
	for _, c := range text {
		switch {
		case c == '"' && (quoted || mayOpen):
			quoted, mayOpen = !quoted, true
		case c != ' ':
			mayOpen = c == t.separator
		}
	}
	return quoted
}

func (t *Table) take() (string, bool) {
	if len(t.back) > 0 {
		line := t.back[0]
		t.back = t.back[1:]
		t.line++
		return line, true
	}
	for t.readErr == nil {
		line, long, err := readLine(t.lines, &t.buf)
		t.readErr = err
		if err != nil {
			break
		}
		t.line++
		if !long {
			return string(line), true
		}
		t.damaged(t.line, errTooLong)
	}
	return "", false
}

func (t *Table) split(text string) []string {
	cells := strings.Split(text, string(t.separator))
	if strings.Contains(text, `"`) {
		if t.cells == nil {
			t.cells = bufio.NewReader(nil)
		}
		t.cells.Reset(strings.NewReader(strings.TrimRight(text, " ")))
		r := csv.NewReader(t.cells)
		r.Comma = t.separator
		r.LazyQuotes = true
		r.TrimLeadingSpace = t.separator != '\t'
		cells, _ = r.Read() // With lazy quotes, only an empty line fails.
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
