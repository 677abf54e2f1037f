package homeassistant

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

var (
	columns       = []string{"entityid", "state", "lastchanged"}
	numericEntity = regexp.MustCompile(`^(sensor|number|input_number|counter)\.`)
	asWritten     = regexp.MustCompile(`^[-+]?[\w.]*$`) // Such as 21.0, 007, +4930123 or the code 1e5.
)

// Format reads the History panel's CSV, and the JSON of the REST and WebSocket APIs.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "home-assistant" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	return f.HasKeys("entity_id", "state", "last_changed") || f.HasKeys("s", "lu") || f.HasColumns(columns...)
}

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	if f.HasKeys() {
		return readJSON(f, out)
	}

	table, err := out.Table(f, columns, "lastchanged")
	if err != nil {
		return err
	}
	table.Ragged = true // A thermostat adds columns for its attributes, which other rows leave out.
	return table.Rows(func(row scan.Row) {
		out.At(row.Line)
		t := out.Time("last_changed", row.Get("lastchanged"))
		s := State{Entity: row.Get("entityid"), State: row.Get("state"), Changed: t, Updated: t}

		// A state is text, but a spreadsheet rewrites one that looks like a number.
		if numericEntity.MatchString(s.Entity) && (!asWritten.MatchString(s.State) || out.Decimal == scan.DecimalComma) {
			if v, err := out.Decimal.Parse(s.State); err == nil {
				s.State = strconv.FormatFloat(v, 'f', -1, 64)
			}
		}
		s.Emit(out)
	})
}

func readJSON(f *scan.File, out *adapters.Emitter) error {
	// In a minimal response, only an entity's first state has its id and attributes.
	var previous State
	read := func(entity string, v gjson.Result) {
		out.Next()
		s := ParseState(out, v)
		if s.Entity == "" {
			s.Entity = entity
		}
		if s.Entity == previous.Entity && !s.Attributes.Exists() && s.Entity != "" && !strings.HasPrefix(s.Entity, "device_tracker.") {
			s.Attributes = previous.Attributes
		}
		previous = s
		s.Emit(out)
	}

	return scan.JSON(f.Reader(), []string{"result", "event", "event.data"}, out.Damaged, func(path string, line int, v gjson.Result) {
		out.At(line)
		switch {
		case path == "" || path == "result" || path == "event.data.new_state" && v.IsObject():
			read(previous.Entity, v)
		case v.IsArray():
			for _, state := range v.ForEach {
				read(strings.TrimPrefix(path, "result."), state)
			}
		}
	})
}
