package gateway

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
)

var check = testkit.Check

// journal is text that grows while a test reads it.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(b []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(b)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

// await waits until the journal has a part n times.
func (j *journal) await(t *testing.T, n int, part string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if strings.Count(j.String(), part) < n {
			return fmt.Errorf("never saw %s %d times in:\n%s", part, n, j)
		}
		return nil
	})
}

func (j *journal) expect(t *testing.T, n int, part string) {
	t.Helper()
	if got := strings.Count(j.String(), part); got != n {
		t.Errorf("saw %s %d times, not %d, in:\n%s", part, got, n, j)
	}
}

// rig runs a gateway against a stand-in for Weft that can be switched off.
type rig struct {
	*Gateway
	cfg         Config
	weft        *client.Client
	down        atomic.Bool
	events, log journal // Each identity once, as "PERSON TIME SOURCE DATA".
	seen        sync.Map
}

func newRig(t *testing.T, sources ...Source) *rig {
	r := &rig{cfg: Config{Household: "lin", Dir: t.TempDir(), Listen: "127.0.0.1:0", Sources: sources}}
	server := httptest.NewServer(r)
	r.weft = client.New(server.URL, "")
	t.Cleanup(func() {
		check(t, r.Close())
		server.Close()
		if t.Failed() {
			t.Logf("the gateway's log:\n%s", &r.log)
		}
	})
	r.start(t)
	return r
}

func (r *rig) start(t *testing.T) {
	var err error
	r.Gateway, err = Start(r.cfg, r.weft, slog.New(slog.NewTextHandler(&r.log, nil)))
	check(t, err)
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var events []event.Event
	if json.NewDecoder(req.Body).Decode(&events) != nil || r.down.Load() {
		w.WriteHeader(http.StatusUnauthorized) // Unlike an outage, this does not make Close wait.
		return
	}
	for _, e := range events {
		if _, repeat := r.seen.LoadOrStore(e.Ref(), true); !repeat {
			_, _ = fmt.Fprintf(&r.events, "%s %s revision=%d deleted=%t\n", e.Person, describe(e), e.Revision, e.Deleted)
		}
	}
	_ = json.NewEncoder(w).Encode(client.Result{Accepted: len(events)})
}

func (r *rig) post(t *testing.T, path, authorization, body string) string {
	req, err := http.NewRequest(http.MethodPost, "http://"+r.Addr().String()+path, strings.NewReader(body))
	check(t, err)
	req.Header.Set("Authorization", authorization)
	if password, basic := strings.CutPrefix(authorization, "password "); basic {
		req.SetBasicAuth("anyone", password)
		req.Header.Set("X-Limit-U", "anyone")
		req.Header.Set("X-Limit-D", "pixel")
	}
	// Like many apps, it reads nothing until it has sent everything.
	conn, err := net.Dial("tcp", req.Host)
	check(t, err)
	defer func() { _ = conn.Close() }()
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	check(t, req.Write(conn))
	resp, err := http.ReadResponse(bufio.NewReader(conn), req)
	check(t, err)
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	check(t, err)
	return fmt.Sprintf("%d %s", resp.StatusCode, reply)
}

func TestAppsAreAnsweredAndSpooled(t *testing.T) {
	token := func(name string) string { return name + strings.Repeat("-", MinTokenLength) }
	r := newRig(t,
		Source{Kind: "owntracks", Person: "mei", Token: token("mei")}, Source{Kind: "owntracks", Person: "jun", Token: token("jun")},
		Source{Kind: "overland", Person: "lan", Token: token("lan")}, Source{Kind: "health-auto-export", Person: "mei", Token: token("watch")})
	r.down.Store(true)
	for _, c := range []struct{ path, authorization, body, want string }{
		{"/owntracks?u=jun", "password " + token("mei"), ownTracksFix(1000000000), "200 []"},
		{"/owntracks", "password " + token("jun"), ownTracksFix(1000000001), "200 []"},
		{"/owntracks", "password " + token("jun"), ownTracksFix(1000000001), "200 []"},
		{"/owntracks", "password " + token("jun"), "", "200 []"},
		{"/owntracks", "password " + token("jun"), `{"_type":"location","tst":1000000002,"lat":95,"lon":1}`, "200 []"},
		{"/overland", "Bearer " + token("lan"), overlandBatch, `200 {"result":"ok"}`},
		{"/overland", "Bearer " + token("lan"), overlandBatch[:50], "400 "},
		{"/overland", "Bearer " + token("lan"), strings.Repeat(" ", MaxMessageBytes+1), "413 "},
		{"/overland", "Bearer " + token("mei"), overlandBatch, "401 "},
		{"/overland", "", strings.Repeat(" ", MaxMessageBytes), "401 "},
		{"/health-auto-export", "Bearer " + token("watch"), healthBatch, "200 {}"},
		{"/other", "Bearer " + token("watch"), healthBatch, "404 "},
	} {
		if got := r.post(t, c.path, c.authorization, c.body); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %.40s: got %s, want %s", c.path, c.body, got, c.want)
		}
	}
	r.log.expect(t, 1, "data.lat: 95 is above")

	check(t, r.Close())
	r.down.Store(false)
	r.start(t)
	r.events.await(t, 1, `"metric":"body_mass","value":61`)
	for _, want := range []string{"mei 01:46:40 phone/anyone-pixel", "jun 01:46:41 phone/", "lan 08:00:00 phone/"} {
		r.events.expect(t, 1, want)
	}
	r.events.expect(t, 4, "\n")
}

func TestCalendarFollowsEditsAndDeletions(t *testing.T) {
	entry := func(uid, title string, year int) string {
		// As some servers do, it counts no edits, and stamps each fetch anew.
		return fmt.Sprintf("BEGIN:VEVENT\r\nUID:%s\r\nSUMMARY:%s\r\nDTSTART:%d0710T100000Z\r\nDTSTAMP:STAMP\r\nEND:VEVENT\r\n", uid, title, year)
	}
	var page atomic.Pointer[string]
	var fetches journal
	show := func(entries ...string) {
		page.Store(new("BEGIN:VCALENDAR\r\n" + strings.Join(entries, "") + "END:VCALENDAR\r\n"))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stamp := time.Unix(1e9+int64(len(fetches.String())), 0).UTC().Format("20060102T150405Z")
		_, _ = io.WriteString(io.MultiWriter(w, &fetches), strings.ReplaceAll(*page.Load(), "STAMP\r", stamp+"\r"))
	}))
	defer server.Close()

	show(entry("a", "Dentist", 2200), entry("b", "Long ago", 2001))
	r := newRig(t, Source{Kind: "calendar", URL: server.URL + "/secret.ics", Interval: minInterval})
	fetches.await(t, 3, "Dentist")
	show(entry("a", "Doctor", 2200))
	r.events.await(t, 1, "Doctor")
	r.events.expect(t, 1, "Dentist")

	page.Store(new("BEGIN:VCALENDAR\r\n"))
	r.log.await(t, 1, "whole iCalendar")
	r.events.expect(t, 0, "deleted=true")

	check(t, r.Close())
	show()
	r.start(t)
	r.events.await(t, 1, "deleted=true")
	show(entry("a", "Dentist", 2200))
	r.events.await(t, 2, "Dentist")
	r.events.expect(t, 1, "deleted=true")

	revisions := regexp.MustCompile(`(?m)^.*(?:Dentist|Doctor).*revision=(\d+)|revision=(\d+) deleted=true`).FindAllStringSubmatch(r.events.String(), -1)
	for i := 1; i < len(revisions); i++ {
		if revisions[i][1]+revisions[i][2] <= revisions[i-1][1]+revisions[i-1][2] {
			t.Errorf("the revisions do not grow:\n%s", &r.events)
		}
	}
	server.Close()
	r.log.await(t, 1, "fetch from")
	r.log.expect(t, 0, "secret")
}

const badConfig = `
household: Lin
timezone: Mars/Base
sources:
  - {kind: tesla}
  - {kind: overland, token: short, topic: a}
  - {kind: overland, visibility: private}
  - {kind: owntracks, url: "http://localhost"}
`

func TestConfigNamesEveryProblem(t *testing.T) {
	for text, wants := range map[string][]string{
		badConfig: {"household:", "timezone:", "sources[0].kind:", "teslamate", "sources[1].token: needs", "sources[1].topic: has no meaning",
			"sources[2].token: is required", "sources[2].name:", "sources[2].person:", "sources[3].url:", "sources[3].topic: is required"},
		"sources:\n  - tokn: a":               {"line 2: unknown key tokn"},
		`sources: [{token: "${WEFT_UNSET}"}]`: {"${WEFT_UNSET} is not set"},
		"":                                    {"sources: list at least one"},
	} {
		_, err := parseConfig([]byte(text))
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q in: %v", want, err)
			}
		}
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	manual, err := os.ReadFile(peer.Root(t, "docs", "gateway.md"))
	check(t, err)
	for _, reference := range regexp.MustCompile(`\$\{\w+\}`).FindAllString(string(manual), -1) {
		t.Setenv(strings.Trim(reference, "${}"), "https://example.com/a: #"+reference)
	}
	shown, path := map[string]bool{}, filepath.Join(t.TempDir(), "home.yaml")
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if !strings.Contains(block[1], "sources:") {
			block[1] = "sources:\n" + block[1]
		}
		check(t, os.WriteFile(path, []byte(block[1]), 0o600))
		cfg, err := Load(path)
		if err != nil || cfg.Dir != filepath.Join(filepath.Dir(path), "home-data") {
			t.Errorf("%s\ngave the dir %s, %v", block[1], cfg.Dir, err)
		}
		for _, s := range cfg.Sources {
			shown[s.Kind] = true
		}
	}
	if len(shown) != len(kinds) {
		t.Errorf("the manual shows only %v", shown)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add([]byte(badConfig))
	f.Add([]byte(`{"sources":[{"kind":"viss","url":"ws://car","interval":"1s","signals":{"Vehicle.Speed":"mph"}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if cfg, err := parseConfig(text); err == nil {
			for _, s := range cfg.Sources {
				if strings.ContainsAny(s.name(), `/\.`) {
					t.Errorf("the name %q could leave the folder", s.name())
				}
			}
		}
	})
}
