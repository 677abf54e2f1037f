package importer

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/weftlog/weft/pkg/event"
)

func gzipped(content []byte) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write(content) // A buffer does not fail.
	_ = w.Close()
	return b.Bytes()
}

func zipped(t testing.TB, name string, content []byte) []byte {
	t.Helper()
	var b bytes.Buffer
	zipFile := zip.NewWriter(&b)
	w, err := zipFile.Create(name)
	if err == nil {
		_, err = w.Write(content)
	}
	if err := errors.Join(err, zipFile.Close()); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func tarred(t testing.TB, name string, content []byte) []byte {
	t.Helper()
	var b bytes.Buffer
	tarball := tar.NewWriter(&b)
	err := tarball.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	if err == nil {
		_, err = tarball.Write(content)
	}
	if err := errors.Join(err, tarball.Close()); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// states makes a Home Assistant history of n rows.
func states(n int) []byte {
	b := []byte("entity_id,state,last_changed\n")
	for i := range n {
		b = fmt.Appendf(b, "sensor.a,%d,%s\n", i, time.Unix(1746770400+int64(i), 0).UTC().Format(time.RFC3339))
	}
	return b
}

func TestPackedFilesAndStandardInput(t *testing.T) {
	plain := read(t, fixtureDir+"/ride.gpx")
	want := importStdin(t, Config{}, plain)
	want.expect(t, 5)
	for name, packed := range map[string][]byte{
		"gzip":        gzipped(plain),
		"zip":         zipped(t, "../../导出/ride", plain),
		"tar.gz":      gzipped(tarred(t, "a/ride.gpx", plain)),
		"zip of gzip": zipped(t, "a.zip", zipped(t, "ride.gpx.gz", gzipped(plain))),
	} {
		for _, got := range []outcome{importStdin(t, Config{}, packed), importBytes(t, Config{}, "export", packed)} {
			if !slices.Equal(got.lines, want.lines) {
				t.Errorf("%s gives\n%s", name, got.report)
			}
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	blank := append([]byte("<gpx>"), bytes.Repeat([]byte(" "), expansionFloor+8<<20)...)
	importStdin(t, Config{}, gzipped(gzipped(blank))).expect(t, 0, "expands to more than")

	nested := states(1)
	for range maxPackDepth + 1 {
		nested = zipped(t, "again.zip", nested)
	}
	importStdin(t, Config{}, nested).expect(t, 0, "nested deeper")

	entities := `<!DOCTYPE smses [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><smses><sms date="1746770400000" type="1" body="&b;"/></smses>`
	o := importBytes(t, Config{}, "sms.xml", entities)
	o.expect(t, 1)
	if !strings.Contains(o.lines[0], `b;"`) {
		t.Errorf("an entity was expanded: %s", o.lines[0])
	}
	importBytes(t, Config{}, "a.gpx", "<gpx>"+strings.Repeat("<a>", 1000)).expect(t, 0, "nested deeper")
	importBytes(t, Config{Format: eventsFormat}, "a.json", strings.Repeat("[", 1000)).expect(t, 0, "nested deeper")
}

func TestAVideoInAMessageIsPassedOver(t *testing.T) {
	sms := `<smses><mms date="1746770400000" msg_box="1" address="1"><parts><part ct="video/mp4" data="` +
		strings.Repeat("A", 20<<20) + `" cl="goal.mp4"/></parts></mms></smses>`
	o := importBytes(t, Config{}, "sms.xml", sms)
	o.expect(t, 1)
	if !strings.Contains(o.lines[0], "goal.mp4") {
		t.Error(o.lines[0])
	}
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	notes := write(t, dir, "notes.txt", "2025-05-09 10:00:00 - INFO: started")
	write(t, dir, ".cache/history.csv", states(1))
	if err := importPaths(t, Config{}, dir).report.Err(false); err == nil {
		t.Error("a folder with nothing to import is not an error")
	}

	for i := range maxFilesListed + 1 {
		write(t, dir, fmt.Sprintf("2025/%02d.csv", i), states(2))
	}
	o := importPaths(t, Config{}, dir)
	o.expect(t, 22, "notes.txt: skipped: not a format", "00.csv and 10 more files: home-assistant, 22 events")
	if err := o.report.Err(true); err != nil {
		t.Error(err)
	}
	if err := importPaths(t, Config{}, notes).report.Err(false); err == nil || !strings.Contains(err.Error(), "--format") {
		t.Errorf("an unknown file that was named gives %v", err)
	}
}

func TestAmbiguityNamesItsFlag(t *testing.T) {
	for name, content := range map[string]string{
		"chat.txt":    "01/02/2025, 10:00 - Mei: hello\n",
		"history.csv": "entity_id;state;last_changed\nlight.a;on;01/02/2025 10:00\n",
	} {
		importBytes(t, Config{}, name, content).expect(t, 0, "01/02/2025", "--date-order")
		o := importBytes(t, Config{DateOrder: "mdy"}, name, content)
		o.expect(t, 1, "read in Europe/Berlin (the test's)")
		if o.events[0].Time.Format(time.RFC3339) != "2025-01-02T10:00:00+01:00" {
			t.Errorf("%s: %s", name, o.events[0].Time)
		}
	}

	cyrillic, _ := charmap.Windows1251.NewEncoder().String("13.02.2025, 10:00 - Аня: привет\n")
	importBytes(t, Config{}, "chat.txt", cyrillic).expect(t, 1, "--encoding")
	if o := importBytes(t, Config{Encoding: "windows-1251"}, "chat.txt", cyrillic); !strings.Contains(o.lines[0], "привет") {
		t.Error(o.lines[0])
	}
	importBytes(t, Config{}, "renamed.csv", read(t, fixtureDir+"/2025-05-09 23-59-50.csv")).expect(t, 0, "only in its name")
}

func TestPersonVisibilityAndDevice(t *testing.T) {
	mei := importStdin(t, Config{Person: "mei", Visibility: event.Private, Device: "hub"}, states(1)).events[0]
	jun := importStdin(t, Config{Person: "jun", Device: "hub"}, states(1)).events[0]
	if mei.Person != "mei" || mei.Visibility != event.Private || mei.Source != "home/hub" || mei.ID == jun.ID {
		t.Errorf("got %+v and %+v", mei, jun)
	}

	own := importPaths(t, Config{Person: "mei"}, fixtureDir+"/events.jsonl").events
	if own[0].Person != "mei" || own[0].Extensions["trace"] == nil || own[1].Person != "jun" {
		t.Errorf("got %+v", own)
	}

	_, err := Run(t.Context(), Config{Visibility: event.Private, Device: "My Car", Format: "csv", DateOrder: "ydm", Encoding: "x"}, Stdin)
	for _, cause := range []string{"needs --person", "try my-car", "unknown format", "unknown date order", "unknown encoding"} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v does not say %q", err, cause)
		}
	}
}

func TestOnlyAcknowledgedEventsCount(t *testing.T) {
	down := errors.New("the server is down")
	batches := 0
	input := bytes.NewReader(states(20 * batchEvents))
	report, err := Run(t.Context(), Config{Stdin: input, Publish: func(context.Context, [][]byte) ([]Rejection, error) {
		batches++
		if batches > 1 {
			return nil, down
		}
		return []Rejection{{Index: 3, Err: errors.New("too far in the future")}}, nil
	}}, Stdin)

	events, _ := report.Totals()
	if !errors.Is(err, down) || batches != 2 || events != batchEvents-1 || !strings.Contains(report.String(), "line 5: too far") {
		t.Errorf("%v after %d batches:\n%s", err, batches, report)
	}
	if rest, _ := io.ReadAll(input); len(rest) == 0 {
		t.Error("reading went on after the failure")
	}
}
