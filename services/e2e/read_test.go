package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestReads(t *testing.T) {
	s := start(t)
	s.Publish("home", simulate(0, 2)...)
	s.Publish("home", testkit.Must(event.Decode([]byte(`{"specversion": "1.0", "id": "meal", "source": "home/feeder", "type": "x.pet.meal",
		"time": "2025-05-09T08:00:00+08:00", "data": {"grams": 40}}`))))
	s.Publish("home", testkit.Must(event.Decode([]byte(`{"specversion": "1.0", "id": "type", "source": "assistant/weft", "type": "memory.type",
		"time": "2025-05-09T09:00:00+08:00",
		"data": {"type": "x.pet.meal", "schema": {"type": "object", "properties": {"grams": {"type": "number"}}}, "fields": [{"field": "grams", "as": "value"}]}}`))))
	h := s.Household("home")
	scenes := testkit.Must(client.Collect(h.Scenes(t.Context(), client.Query{Members: true})))

	t.Run("SQL shows what HTTP does", func(t *testing.T) {
		var want, members []string
		for _, scene := range scenes {
			_, offset := scene.Start.Zone()
			want = append(want, fmt.Sprint(scene.ID, "\t", scene.Start.UnixNano(), "\t", offset, "\t", scene.Place.Name, "\t", scene.Summary, "\t", scene.Position))
			for _, ref := range scene.Members {
				members = append(members, scene.ID+" "+ref.String())
			}
		}
		same := func(query string, want []string) {
			got := strings.Split(s.Query(query), "\n")
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Errorf("%s gives %d rows, such as\n%s\nwant %d, such as\n%s", query, len(got), got[0], len(want), want[0])
			}
		}
		same("SELECT id, toUnixTimestamp64Nano(start), utc_offset, place, summary, position FROM scenes", want)
		same("SELECT concat(scene, ' ', source, ' ', id) FROM scene_members", members)
		var titles []string
		for _, episode := range testkit.Must(client.Collect(h.Episodes(t.Context(), client.Query{}))) {
			titles = append(titles, episode.Title+"\t"+episode.Summary)
		}
		same("SELECT title, summary FROM episodes", titles)
	})

	t.Run("every view has commented columns and rows", func(t *testing.T) {
		if bare := s.Query("SELECT table, name FROM system.columns WHERE database = 'weft' AND comment = ''"); bare != "" {
			t.Errorf("without a comment: %s", bare)
		}
		for view := range strings.SplitSeq(s.Query("SHOW TABLES"), "\n") {
			if s.Query("SELECT * FROM "+view+" WHERE household = 'home' LIMIT 1") == "" {
				t.Errorf("%s is empty", view)
			}
		}
	})

	t.Run("clickhouse-connect reads the views", func(t *testing.T) {
		script := `import sys, clickhouse_connect
c = clickhouse_connect.get_client(dsn=sys.argv[1], username="owner", password=sys.argv[2])
for view in "evidence", "episodes", "facts": assert c.query(f"SELECT * FROM {view}").result_rows
print(len(c.query("SELECT * FROM scenes WHERE household = {h:String}", {"h": "home"}).result_rows))`
		out, err := exec.Command(peer.Python(t, "clickhouse_connect"), "-c", script, s.SQL, s.Token).CombinedOutput()
		if err != nil || strings.TrimSpace(string(out)) != fmt.Sprint(len(scenes)) {
			t.Errorf("%v: %s", err, out)
		}
	})

	t.Run("pages add up, now and as of", func(t *testing.T) {
		for _, route := range []string{"scenes", "facts", "entities"} {
			want := len(content(t, h, route, client.Query{}))
			for _, asOf := range []string{"", event.Latest.String()} {
				query, got := url.Values{"limit": {"17"}, "as_of": {asOf}}, 0
				for more := true; more && got <= want; {
					var page struct {
						Items []json.RawMessage
						Next  string
					}
					if err := h.Do(t.Context(), http.MethodGet, route, query, nil, &page); err != nil {
						t.Fatal(err)
					}
					if len(page.Items) == 0 {
						break
					}
					got += len(page.Items)
					more = page.Next != ""
					query.Set("cursor", page.Next)
				}
				if got != want {
					t.Errorf("%s as of %q: %d in pages, want %d", route, asOf, got, want)
				}
			}
		}
	})

	t.Run("from and to are half open", func(t *testing.T) {
		drive := scenes[slices.IndexFunc(scenes, func(s event.Scene) bool { return s.Kind == "drive" })]
		for q, want := range map[client.Query]bool{
			{From: drive.End.Add(-time.Nanosecond)}: true, {From: drive.End}: false,
			{To: drive.Start.Add(time.Nanosecond)}: true, {To: drive.Start}: false,
		} {
			for _, q.AsOf = range []string{"", event.Latest.String()} {
				found := testkit.Must(client.Collect(h.Scenes(t.Context(), q)))
				if slices.ContainsFunc(found, func(s event.Scene) bool { return s.ID == drive.ID }) != want {
					t.Errorf("%+v: found is not %t", q, want)
				}
			}
		}
	})

	t.Run("changes after another log's position are gone", func(t *testing.T) {
		if _, err := h.Changes(t.Context(), event.NewPosition(0, 1<<30, 0), client.Query{}); statusOf(err) != http.StatusGone {
			t.Error(err)
		}
	})

	t.Run("a mistake is named", func(t *testing.T) {
		for request, want := range map[string]string{
			"scenes?form=2025-01-01": `"form"`, "scenes?from=tuesday": "from:", "scenes?limit=0": "limit:", "scenes?cursor=x": "cursor:",
			"facts?as_of=then": "as_of:", "evidence?person=Mei": "person:", "changes?after=12": "after:", "digest?as_of=p1": "as_of:",
		} {
			u := testkit.Must(url.Parse(request))
			if err := h.Do(t.Context(), http.MethodGet, u.Path, u.Query(), nil, nil); statusOf(err) != http.StatusBadRequest || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", request, err)
			}
		}
		if _, err := s.Try("scenes", "--household", "hmoe"); err == nil || !strings.Contains(err.Error(), "there are home") {
			t.Errorf("a mistyped household: %v", err)
		}
	})

	t.Run("the earliest times can be asked for", func(t *testing.T) {
		first := time.Date(event.MinYear, 1, 1, 0, 0, 0, 0, time.FixedZone("", 8*3600))
		s.Publish("early", event.New("phone/a", "1", first, &event.NoteWritten{Text: "A new century."}))
		for to, want := range map[string]int{"0001-01-01": 0, "1800-01-01": 0, "1900-01-01": 1} {
			var page struct{ Items []json.RawMessage }
			if err := s.Household("early").Do(t.Context(), http.MethodGet, "evidence", url.Values{"to": {to}}, nil, &page); err != nil || len(page.Items) != want {
				t.Errorf("to %s: %d events, want %d: %v", to, len(page.Items), want, err)
			}
		}
	})

	t.Run("text stays text", func(t *testing.T) {
		const odd = `'); DROP TABLE x; -- ? $1 @a {b:String} \ 家`
		now := time.Now()
		s.Publish("odd", event.New("phone/a", odd, now, &event.FactStated{Entity: "ana", Property: "motto", Value: odd + "\x1b[2J"}))
		if out := s.Run("evidence", "--household", "odd", "--id", odd, "--json"); strings.Count(out, "\n") != 1 {
			t.Errorf("by its id: %s", out)
		}
		if out := s.Run("facts", "--household", "odd"); !strings.Contains(out, "DROP TABLE") || strings.Contains(out, "\x1b") {
			t.Errorf("%q", out)
		}
	})

	t.Run("only the latest revision feeds memory", func(t *testing.T) {
		revision := func(n int64, value string, deleted bool) event.Event {
			e := event.New("phone/a", fmt.Sprint(n), time.Date(2025, 1, int(9-n), 0, 0, 0, 0, time.UTC), &event.FactStated{Entity: "ana", Property: "city", Value: value})
			e.Item = "card"
			e.Revision = n
			e.Deleted = deleted
			return e
		}
		for _, c := range []struct {
			event.Event
			want string
		}{{revision(2, "Porto", false), "Porto"}, {revision(1, "Faro", false), "Porto"}, {revision(3, "Braga", false), "Braga"}, {revision(4, "Braga", true), ""}} {
			s.Publish("edits", c.Event)
			s.Digest("edits")
			facts := s.Query("SELECT value FROM facts WHERE household = 'edits' AND property = 'city'")
			if evidence := s.Query("SELECT JSONExtractString(data, 'value') FROM evidence WHERE household = 'edits'"); facts != c.want || evidence != c.want {
				t.Errorf("after revision %d the fact is %q and the evidence %q, want %q", c.Revision, facts, evidence, c.want)
			}
		}
	})
}

func TestTheDemoFindsTheBasketballDrive(t *testing.T) {
	out, err := exec.Command(wefttest.Binary(t), "demo", "--over", "0s", "--embedding-model", "none").CombinedOutput()
	drives := 0
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, " drive ") && strings.Contains(line, "Basketball") && strings.Contains(line, "bag") {
			drives++
		}
	}
	if err != nil || drives != 1 {
		t.Errorf("%v, with %d such drives:\n%s", err, drives, out)
	}
}
