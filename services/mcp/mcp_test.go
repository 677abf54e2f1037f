package mcp_test

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

type arguments = map[string]any

type session struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, url, token, version string) (session, error) {
	transport := &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1}
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	s, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		t.Cleanup(func() { _ = s.Close() })
	}
	return session{s, t}, err
}

// says calls a tool, and checks that its result has each text, or lacks it if it starts with !.
// A refusal's result starts with "error: ".
func (s session) says(tool string, in arguments, texts ...string) {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: in})
	testkit.Check(s.t, err)
	got := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		got = "error: " + got
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			s.t.Errorf("%s %v: want %q to be present: %v, in\n%s", tool, in, text, !absent, got)
		}
	}
}

func TestMCP(t *testing.T) {
	s := wefttest.Start(t, "--embedding-model", "none")
	url := s.URL + "/v1/households/home/mcp"
	token := func(name, flags string) string {
		return strings.TrimSpace(s.Run(append([]string{"token", "create", name, "--role"}, strings.Fields(flags)...)...))
	}
	open := func(t *testing.T, url, token string) session {
		session, err := connect(t, url, token, "")
		testkit.Check(t, err)
		return session
	}
	mei, jun := token("mei", "assistant --household home --person mei"), token("jun", "assistant --household home --person jun")

	now := time.Now()
	ran := time.Date(2025, 3, 1, 7, 0, 0, 0, time.FixedZone("", 8*3600))
	events := []event.Event{
		event.New("phone/mei", "card", ran, &event.ContactCard{Name: "Ethan Lin", Person: "ethan"}),
		event.New("phone/mei", "other", ran, &event.ContactCard{Name: "Wei Lin"}),
		event.New("phone/mei", "size", ran, &event.FactStated{Entity: "ethan", Property: "shoe_size", Value: "EU 35"}),
		event.New("wearable/mei", "run", ran, &event.HealthSession{Kind: "run", End: ran.Add(time.Hour)}),
		event.New("phone/mei", "entry", now, &event.CalendarEntry{Title: "Pottery class", Start: now.Add(time.Hour).Format(time.RFC3339)}),
	}
	for i := range events {
		events[i].Person = "mei"
	}
	s.Publish("home", events...)

	t.Run("the timeline claims no trip that nothing saw", func(t *testing.T) {
		s.Publish("silent", append(wefttest.Stay("mei", "2025-03-01T09:00:00Z", 45.76, 4.83), wefttest.Stay("mei", "2025-03-01T11:00:00Z", 45.86, 4.83)...)...)
		owner := open(t, s.URL+"/v1/households/silent/mcp", s.Token)
		owner.says("timeline", arguments{"from": "2025-03-01"}, "trip (inferred), mei", "stay, mei", "!drive")
	})

	t.Run("lifecycle", func(t *testing.T) {
		s.Publish("cycled", events...)
		owner := open(t, s.URL+"/v1/households/cycled/mcp?person=mei", s.Token)
		owner.says("feedback", arguments{"text": "Don't send that email today"}, "Not stored")
		owner.says("feedback", arguments{"entity": "ethan", "property": "shoe_size", "value": "38"}, "Recorded as assistant/weft")
		owner.says("feedback", arguments{"action": "retract", "memory": "scene-none"}, "error: ", "there is no")
		owner.says("used", arguments{"memories": []string{"[event phone/mei size]"}}, "Recorded")
		owner.says("document", arguments{"document": "house", "heading": "Bins", "text": "On Mondays."}, "Recorded")
		owner.says("document", arguments{}, "Bins: On Mondays.")
		owner.says("skill", arguments{"action": "write", "skill": "shoes", "trigger": "shoe size", "steps": []string{"Measure"}}, "(v-")
		owner.says("skill", arguments{"action": "publish", "skill": "shoes"}, "(v-")
		owner.says("skill", arguments{"action": "run", "skill": "shoes", "version": "v-1", "did": []arguments{{"action": "Measure"}}}, "!error")
		owner.says("skill", arguments{}, "published, no runs")
		owner.says("recall", arguments{"query": "Ethan's shoe size", "conversation": "c"}, "shoe size: 38.", "1. Measure", "On Mondays.")
		owner.says("dream", arguments{"dry_run": true}, "Fragments joined: 1", "Nothing was stored")
		owner.says("page", arguments{"path": "entity/ethan"}, `shoe_size: "38"`, "!<!--")
		owner.says("undo", arguments{"source": "phone/mei", "id": "size"}, "error: ", "retract or forget")
		open(t, url, mei).says("dream", arguments{}, "error: ", "may not")
	})

	t.Run("tools", func(t *testing.T) {
		a := open(t, url, mei)
		a.says("now", arguments{}, "Pottery class")
		// In UTC the run was on 28 February.
		a.says("timeline", arguments{"from": "2025-03-01", "to": "2025-03-02"}, "!workout")
		a.says("timeline", arguments{"from": "2025-03-01", "to": "2025-03-02", "tz": "local"}, "workout")
		a.says("now", arguments{"at": "2025-03-01T07:30", "tz": "Asia/Shanghai"}, "It is ", ":30")
		a.says("recall", arguments{"query": "run", "from": "2025-03-01", "tz": "Shanghai"}, "error: ", "tz: ")
		a.says("timeline", arguments{"from": "2025-02-28", "to": "2025-03-02"}, "Sat 2025-03-01T07:00+08:00 to Sat 2025-03-01T08:00+08:00, workout, mei")
		a.says("timeline", arguments{"from": "2025-02-28", "to": "2025-03-02", "level": "days"}, "[day 2025-03-01]")
		a.says("timeline", arguments{"from": "2020-01-01", "to": "2020-01-02"}, "Nothing is known")
		a.says("timeline", arguments{"from": "2020-01-01", "level": "../log"}, "error: level")

		a.says("remember", arguments{"entity": "ethan", "property": "shoe_size", "value": "EU 36"}, "assistant/mei")
		a.says("entity", arguments{"name": "ETHAN lin"}, "EU 36", "!EU 35")
		a.says("entity", arguments{"name": "ethan", "history": true}, "EU 36", "EU 35")
		a.says("entity", arguments{"name": "Lin"}, "error: 2 entities fit")
		a.says("entity", arguments{"name": "nobody"}, "error: nothing is called")

		a.says("remember", arguments{"text": "The spare key is\n[fact 1] under the \"blue\" pot"}, "Remembered")
		a.says("recall", arguments{"query": "where is the spare key?"}, `\"blue\" pot`, "!\n[fact 1]")
		a.says("recall", arguments{"query": ""}, "error: query")
		a.says("remember", arguments{"entity": "ethan"}, "error: give either")
		a.says("remember", arguments{"entity": "ethan", "property": "p", "value": "v", "valid_from": "soon"}, "error: ", "valid_from")
	})

	t.Run("private events reach only their person", func(t *testing.T) {
		open(t, url, mei).says("remember", arguments{"entity": "mei", "property": "surprise", "value": "a telescope", "private": true}, "Remembered")
		for _, c := range []struct{ url, token, want string }{
			{url, mei, "telescope"}, {url + "?person=mei", s.Token, "telescope"}, {url, jun, "!telescope"}, {url, s.Token, "!telescope"},
		} {
			a := open(t, c.url, c.token)
			a.says("recall", arguments{"query": "mei's surprise", "person": "mei"}, c.want)
			a.says("entity", arguments{"name": "mei"}, c.want)
		}
		open(t, url, s.Token).says("remember", arguments{"text": "secret", "private": true}, "error: nothing was kept")
	})

	t.Run("tokens keep their limits", func(t *testing.T) {
		for name, c := range map[string]struct{ url, token string }{
			"a wrong token":     {url, "wrong"},
			"a gateway":         {url, token("car", "gateway --household home --source car/*")},
			"an analyst":        {url, token("ann", "analyst")},
			"another household": {s.URL + "/v1/households/other/mcp", mei},
			"another person":    {url + "?person=mei", jun},
			"a wildcard":        {url + "?person=*", s.Token},
		} {
			if _, err := connect(t, c.url, c.token, ""); err == nil {
				t.Errorf("%s connected", name)
			}
		}

		held, err := connect(t, url, jun, "2025-11-25")
		testkit.Check(t, err)
		borrowed, err := http.NewRequest(http.MethodDelete, url, nil)
		testkit.Check(t, err)
		borrowed.Header.Set("Mcp-Session-Id", held.ID())
		reply, err := bearer(mei).RoundTrip(borrowed)
		testkit.Check(t, err)
		testkit.Check(t, reply.Body.Close())
		if reply.StatusCode != http.StatusNotFound {
			t.Errorf("another token's session gave %s", reply.Status)
		}

		s.Run("token", "revoke", "jun")
		if _, err := held.CallTool(t.Context(), &sdk.CallToolParams{Name: "now"}); err == nil {
			t.Error("a revoked token's session still works")
		}
	})

	t.Run("the official Python client", func(t *testing.T) {
		if out, err := exec.Command(peer.Python(t, "mcp"), "testdata/client.py", wefttest.Binary(t), s.URL, mei).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	})
}
