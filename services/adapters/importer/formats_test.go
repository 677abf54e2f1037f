package importer

import (
	"bytes"
	"flag"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

const fixtureDir = "testdata/fixtures"

func fixtures(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob(fixtureDir + "/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	return paths
}

// TestFixtures pins each fixture's events and report. The ids are pinned too: if one changes,
// people's next import adds everything again.
func TestFixtures(t *testing.T) {
	covered := map[string]bool{}
	for _, path := range fixtures(t) {
		o := importPaths(t, Config{}, path)
		covered[o.report.Files[0].Format] = true

		got := o.report.String() + strings.Join(o.lines, "\n") + "\n"
		got = regexp.MustCompile(`file:///[^"]*/testdata/`).ReplaceAllString(got, "file:///testdata/")
		golden := filepath.Join("testdata/golden", filepath.Base(path)+".txt")
		if *update {
			write(t, ".", golden, got)
		}
		if want := string(read(t, golden)); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", path, got, want)
		}
	}
	for _, format := range Formats() {
		if !covered[format] {
			t.Errorf("no fixture is detected as %s", format)
		}
	}
}

func TestSavedFilesGiveTheSameEvents(t *testing.T) {
	const bom = "\ufeff"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(s)
			return encoded
		}
	}
	anyText := map[string]func(string) string{
		"BOM":                func(s string) string { return bom + s },
		"UTF-16 LE":          utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":          utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 without BOM": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"CRLF":               strings.NewReplacer("\n", "\r\n").Replace,
		"CR":                 strings.NewReplacer("\n", "\r").Replace,
		"blank lines":        func(s string) string { return "\n" + s + "\n \n\n" },
		"no last line end":   func(s string) string { return strings.TrimRight(s, "\n") },
		"Windows-1252": func(s string) string {
			if encoded, err := charmap.Windows1252.NewEncoder().String(s); err == nil {
				return encoded
			}
			return s
		},
	}
	german := func(s string) string {
		if !strings.Contains(s, ";") {
			s = strings.ReplaceAll(s, ",", ";")
		}
		return strings.NewReplacer("sensor.", "sensor.", "player.", "player.", "climate.", "climate.", ".", ",").Replace(s)
	}
	tables := map[string]func(string) string{
		"decimal commas": german,
		"tabs":           strings.NewReplacer(",", "\t", ";", "\t").Replace,
		"title rows":     func(s string) string { return "My \"log\nsep=,\nExported,today\n\n" + s },
		"blank rows":     strings.NewReplacer("\n", "\n\n").Replace,
		"repeated header": func(s string) string {
			lines := strings.SplitAfterN(s, "\n", 3)
			return lines[0] + lines[1] + bom + lines[0] + lines[2]
		},
	}

	for _, path := range fixtures(t) {
		name, variations := filepath.Base(path), maps.Clone(anyText)
		switch filepath.Ext(name) {
		case ".fit", ".jpg":
			continue
		case ".csv":
			maps.Copy(variations, tables)
		}
		want := importPaths(t, Config{}, path)
		for variation, save := range variations {
			if got := importBytes(t, Config{}, name, save(string(read(t, path)))); !slices.Equal(got.lines, want.lines) {
				t.Errorf("%s with %s gives\n%s%s", name, variation, got.report, strings.Join(got.lines, "\n"))
			}
		}
	}
}

// TestLaterExportsAddNothingTwice changes what really differs between two exports of the same things.
func TestLaterExportsAddNothingTwice(t *testing.T) {
	for name, changes := range map[string][]string{
		"exportar.xml":               {"0x2831a40f0", "0x111", "08:00:00 +0200", "07:00:00 +0100", "08:10:00 +0200", "07:10:00 +0100", `"lb"`, `"kg"`, `"150"`, `"68.0389"`},
		"ride.gpx":                   {"4.2", "5.0", "47.3769", "47.3769001", "<ele>408.5</ele>", ""},
		"calendar.ics":               {"DTSTAMP:20250501", "DTSTAMP:20250620"},
		"sms.xml":                    {"Weber, Jörg", "Jörg (work)"},
		"history.csv":                {"1850.5", "1850.50", "binary_sensor.küche_motion,on,2025-05-09T06:00:00.123Z", "binary_sensor.küche_motion,on,2025-05-09T08:00:00.123456+02:00"},
		"WhatsApp-Chat mit Jörg.txt": {"<Medien ausgeschlossen>", "VID-20251026-WA0002.mp4 (Datei angehängt)"},
	} {
		before := string(read(t, filepath.Join(fixtureDir, name)))
		after := strings.NewReplacer(changes...).Replace(before)
		want, got := importBytes(t, Config{}, name, before).refs(), importBytes(t, Config{}, name, after).refs()
		if before == after || !maps.Equal(got, want) {
			t.Errorf("%s: a later export has the ids %v, want %v", name, got, want)
		}
	}
}

func TestAnEditSupersedes(t *testing.T) {
	for name, changes := range map[string][]string{
		"calendar.ics":          {"SUMMARY:Call", "SUMMARY:Long call\nSEQUENCE:1"},
		"HealthAutoExport.json": {"412", "530"},
		"birthday.jpg":          {"cake", "tart", "2025-05-10T08", "2025-05-11T08"},
	} {
		content := string(read(t, filepath.Join(fixtureDir, name)))
		before, after := importBytes(t, Config{}, name, content), importBytes(t, Config{}, name, strings.NewReplacer(changes...).Replace(content))

		added := slices.DeleteFunc(after.events, func(e event.Event) bool { return before.refs()[e.Ref()] })
		if len(added) != 1 || !slices.ContainsFunc(before.events, func(old event.Event) bool {
			return old.Item != "" && old.Item == added[0].Item && old.Revision < added[0].Revision
		}) {
			t.Errorf("%s: an edit adds %v, want one higher revision of an item", name, added)
		}
	}
}

func TestEntriesThatShareAUIDAreAllKept(t *testing.T) {
	entry := func(day string) string { return "BEGIN:VEVENT\nUID:1\nDTSTART:" + day + "\nEND:VEVENT\n" }
	o := importBytes(t, Config{}, "bins.ics", "BEGIN:VCALENDAR\n"+entry("20250509")+entry("20250516")+"END:VCALENDAR\n")
	o.expect(t, 2)
	if o.events[0].Item == o.events[1].Item {
		t.Error("one entry replaces the other")
	}
}

func TestAFileThatIsCutShortKeepsItsStart(t *testing.T) {
	for _, name := range []string{"ride.gpx", "exportar.xml", "Records.json", "HealthAutoExport.json", "calendar.ics", "hike.fit"} {
		content := read(t, filepath.Join(fixtureDir, name))
		whole, cut := importBytes(t, Config{}, name, content), importBytes(t, Config{}, name, content[:len(content)*3/4])
		if len(cut.events) == 0 || len(cut.events) >= len(whole.events) || cut.report.Err(false) == nil {
			t.Errorf("%s: %d of %d events, and\n%s", name, len(cut.events), len(whole.events), cut.report)
		}
	}
}

// fuzzFormat checks that no input makes an adapter panic, or give two events one id.
func fuzzFormat(f *testing.F, format string) {
	for _, path := range fixtures(f) {
		if importPaths(f, Config{}, path).report.Files[0].Format == format {
			f.Add(filepath.Base(path), read(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, name string, content []byte) {
		file, err := scan.Open(name, bytes.NewReader(content), nil)
		if err != nil {
			t.Fatal(err)
		}
		named(format).Detect(file)
		batch := adapters.Collect(adapters.Options{}, func(out *adapters.Emitter) { _ = named(format).Read(file, out) })
		if o := (outcome{events: batch.Events}); len(o.refs()) != len(o.events) {
			t.Errorf("ids repeat in %v", o.events)
		}
	})
}

func FuzzAppleHealth(f *testing.F)   { fuzzFormat(f, "apple-health") }
func FuzzAutoExport(f *testing.F)    { fuzzFormat(f, "health-auto-export") }
func FuzzCarScanner(f *testing.F)    { fuzzFormat(f, "car-scanner") }
func FuzzFIT(f *testing.F)           { fuzzFormat(f, "fit") }
func FuzzFitbit(f *testing.F)        { fuzzFormat(f, "fitbit") }
func FuzzGPX(f *testing.F)           { fuzzFormat(f, "gpx") }
func FuzzHomeAssistant(f *testing.F) { fuzzFormat(f, "home-assistant") }
func FuzzICalendar(f *testing.F)     { fuzzFormat(f, "icalendar") }
func FuzzJPEG(f *testing.F)          { fuzzFormat(f, "jpeg") }
func FuzzOverland(f *testing.F)      { fuzzFormat(f, "overland") }
func FuzzOwnTracks(f *testing.F)     { fuzzFormat(f, "owntracks") }
func FuzzSMSBackup(f *testing.F)     { fuzzFormat(f, "sms-backup") }
func FuzzTCX(f *testing.F)           { fuzzFormat(f, "tcx") }
func FuzzTesla(f *testing.F)         { fuzzFormat(f, "tesla") }
func FuzzTimeline(f *testing.F)      { fuzzFormat(f, "google-timeline") }
func FuzzTorque(f *testing.F)        { fuzzFormat(f, "torque") }
func FuzzWhatsApp(f *testing.F)      { fuzzFormat(f, "whatsapp") }

// FuzzImport covers detection, unpacking and Weft's own events. Whatever is published is valid.
func FuzzImport(f *testing.F) {
	events := read(f, fixtureDir+"/events.jsonl")
	for _, seed := range [][]byte{events, gzipped(events), zipped(f, "a.jsonl", events), tarred(f, "a.jsonl", events)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		o := importStdin(t, Config{}, content)
		if events, _ := o.report.Totals(); events != len(o.events) {
			t.Errorf("the report counts %d events of %d", events, len(o.events))
		}
	})
}
