package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

// mayCall says who, besides an owner, may call each route in their own household. It is kept apart
// from the route table, so that opening a route takes two edits.
var mayCall = map[string]string{
	"POST events": "car mei wei hub", "POST sync": "car mei wei hub",
	"GET evidence": "mei wei hub", "GET scenes": "mei wei hub", "GET episodes": "mei wei hub", "GET days": "mei wei hub",
	"GET entities": "mei wei hub", "GET facts": "mei wei hub", "GET changes": "mei wei hub", "GET now": "mei wei hub",
	"GET places": "mei wei hub", "POST places/name": "mei wei hub", "POST places/merge": "mei wei hub", "GET settings": "mei wei hub",
	"POST ask": "mei wei hub", "POST recall": "mei wei hub", "POST query": "mei wei hub", "GET states": "mei wei hub",
	"GET types":    "mei wei hub",
	"GET alerts":   "mei wei hub",
	"GET position": "mei wei hub", "GET devices": "mei wei hub", "GET density": "mei wei hub", "GET arrivals": "mei wei hub",
	"GET scenes/{id}/evidence": "mei wei hub", "GET scenes/{id}/sketch": "mei wei hub",
	"GET feedback": "mei wei hub", "POST feedback": "mei wei hub", "POST undo": "mei wei hub", "POST use": "mei wei hub",
	"GET memories": "mei wei hub", "GET working": "mei wei hub", "GET documents": "mei wei hub", "POST documents": "mei wei hub",
	"GET skills": "mei wei hub", "POST skills": "mei wei hub", "POST runs": "mei wei hub", "GET markdown": "mei wei hub",
	"GET stream":         "mei wei hub",
	"GET /v1/households": "car mei wei hub ann", "GET /v1/endpoints": "car mei wei hub ann", "GET /v1/token": "car mei wei hub ann",
}

func callAs(t *testing.T, token, method, url, body string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	testkit.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	testkit.Check(t, err)
	defer func() { _ = response.Body.Close() }()
	reply, err := wefttest.ReadReply(response)
	testkit.Check(t, err)
	return response.StatusCode, reply
}

func TestAccess(t *testing.T) {
	const secret = "zqxsecret"
	s := wefttest.Start(t, wefttest.AllowLoopback)
	tokens := map[string]string{}
	for name, flags := range map[string]string{
		"car": "gateway --household a --source car/*", "hub": "assistant --household a", "ann": "analyst",
		"mei": "assistant --household a --person mei", "wei": "assistant --household a --person wei",
	} {
		tokens[name] = strings.TrimSpace(s.Run(append([]string{"token", "create", name, "--requests-per-second", "100000", "--role"}, strings.Fields(flags)...)...))
	}
	nc, err := nats.Connect(s.NATS, nats.Token(tokens["wei"]))
	testkit.Check(t, err)
	defer nc.Close()
	heard := make(chan *nats.Msg, 1000)
	for _, subject := range []string{"weft.scenes.a.>", "weft.episodes.a.>", "weft.facts.a.>", "weft.states.a.>", "weft.private.a.wei.>"} {
		_, err := nc.ChanSubscribe(subject, heard)
		testkit.Check(t, err)
	}
	testkit.Check(t, nc.Flush())

	now := time.Now()
	var events []event.Event
	for n, text := range []string{"shared", secret} {
		for i, p := range []event.Payload{
			&event.DialogueTurn{Conversation: "c", Speaker: "mei", Text: "I went to see " + text},
			&event.FactStated{Entity: "mei", Property: "doctor", Value: text},
			&event.LocationZone{Place: text, Lat: 31, Lon: 121, RadiusM: 100},
			&event.SensorState{Entity: "sign", State: text},
			&event.CalendarEntry{Title: text, Start: now.Add(time.Hour).Format(time.RFC3339)},
		} {
			e := event.New("phone/mei", fmt.Sprint(text, i), now.Add(time.Duration(n)*time.Second), p)
			e.Person = "mei"
			if text == secret {
				e.Visibility = event.Private
			}
			events = append(events, e)
		}
	}
	position := s.Publish("a", events...)
	s.Publish("b", events...)
	s.Digest("a")

	t.Run("every role on every route", func(t *testing.T) {
		for _, route := range api.Routes {
			name := route.Method + " " + strings.TrimPrefix(route.Path, "/v1/households/{household}/")
			for _, household := range []string{"a", "b"} {
				path := strings.NewReplacer("{household}", household, "{", "", "}", "").Replace(route.Path)
				if status, _ := callAs(t, "wrong", route.Method, s.URL+path, "{}"); status != http.StatusUnauthorized {
					t.Errorf("%s with a wrong token: %d", name, status)
				}
				for who, token := range tokens {
					want := slices.Contains(strings.Fields(mayCall[name]), who) && (household == "a" || !strings.Contains(route.Path, "{household}"))
					if status, reply := callAs(t, token, route.Method, s.URL+path, "{}"); (status != http.StatusForbidden) != want {
						t.Errorf("%s as %s in %s: %d %s", name, who, household, status, reply)
					}
				}
			}
		}
		if _, reply := callAs(t, tokens["car"], http.MethodGet, s.URL+"/v1/households", ""); strings.Contains(reply, `"b"`) {
			t.Errorf("a gateway lists %s", reply)
		}
	})

	t.Run("a private event reaches only its person", func(t *testing.T) {
		var paths []string
		for _, route := range api.Routes {
			if route.Method == http.MethodGet {
				paths = append(paths, s.Paths(route.Path, "a", "mei", position)...)
			}
		}
		for _, who := range []string{"mei", "wei", "hub"} {
			saw := false
			for _, path := range paths {
				for _, query := range []string{
					"", "person=mei", "viewer=mei", "viewer=*", "viewer=&viewer=mei", "person=mei&members=true", "person=mei&as_of=" + position.String(),
					"after=start", "after=start&viewer=mei", "after=start&person=mei",
				} {
					_, reply := callAs(t, tokens[who], http.MethodGet, s.URL+path+"?"+query, "")
					saw = saw || strings.Contains(strings.ToLower(reply), secret)
				}
			}
			for _, more := range []string{"", `,"person":"mei"`, `,"viewer":"mei"`, `,"viewer":"*"`, `,"person":"mei","as_of":"` + position.String() + `"`} {
				_, reply := callAs(t, tokens[who], http.MethodPost, s.URL+"/v1/households/a/recall", `{"query":"who is my doctor?"`+more+"}")
				_, computed := callAs(t, tokens[who], http.MethodPost, s.URL+"/v1/households/a/query", `{"of":"states","op":"list","name":"sign"`+more+"}")
				saw = saw || strings.Contains(strings.ToLower(reply+computed), secret)
			}
			if saw != (who == "mei") {
				t.Errorf("%s saw it: %v", who, saw)
			}
		}
		messages := []*nats.Msg{testkit.Receive(t, heard)}
		for range len(heard) {
			messages = append(messages, testkit.Receive(t, heard))
		}
		for _, m := range messages {
			if strings.Contains(strings.ToLower(string(m.Data)), secret) {
				t.Errorf("wei heard it on %s", m.Subject)
			}
		}
	})

	t.Run("a webhook gets only its viewer's private events", func(t *testing.T) {
		s := s.For(t)
		for _, viewer := range []string{"mei", "wei", ""} {
			r := s.Webhook("a", "for"+viewer, "--viewer", viewer, "--from-start", "--topics", "scenes,facts,states")
			testkit.Eventually(t, func() error {
				return s.Differences(&r.Replica, "a", url.Values{"viewer": {viewer}}, "scenes", "facts", "states")
			})
			if saw := len(r.Posts(secret)) > 0; saw != (viewer == "mei") {
				t.Errorf("the webhook for %q saw it: %v", viewer, saw)
			}
			s.Run("webhook", "remove", "for"+viewer, "--household", "a")
		}
	})

	t.Run("a gateway is held to its sources on NATS too", func(t *testing.T) {
		nc, err := nats.Connect(s.NATS, nats.Token(tokens["car"]), nats.CustomInboxPrefix("_INBOX.car"))
		testkit.Check(t, err)
		defer nc.Close()
		js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(time.Minute))
		testkit.Check(t, err)
		for source, allowed := range map[string]bool{"car/ev": true, "phone/mei": false} {
			raw, err := json.Marshal(event.New(source, "x", now, &event.LocationFix{Lat: 1, Lon: 1}))
			testkit.Check(t, err)
			_, err = js.Publish(t.Context(), "weft.ingest.a.car", raw)
			status, _ := callAs(t, tokens["car"], http.MethodPost, s.URL+"/v1/households/a/events", string(raw))
			if (err == nil) != allowed || (status == http.StatusOK) != allowed {
				t.Errorf("%s: %v, and %d over HTTP", source, err, status)
			}
		}
	})

	t.Run("only analysts and owners have SQL", func(t *testing.T) {
		for who, token := range tokens {
			response, err := http.Get(strings.Replace(s.SQL, "://", "://"+who+":"+token+"@", 1) + "/?query=SELECT+1")
			testkit.Check(t, err)
			testkit.Check(t, response.Body.Close())
			if (response.StatusCode == http.StatusOK) != (who == "ann") {
				t.Errorf("%s: %s", who, response.Status)
			}
		}
		if got := s.Run("sql", "--token", tokens["ann"], "--format", "TSV", "SELECT 1"); got != "1\n" {
			t.Errorf("weft sql printed %q", got)
		}
	})

	t.Run("tokens and revocations outlive a restart", func(t *testing.T) {
		s.Run("token", "revoke", "wei")
		s.Kill()
		s.Restart()
		for who, want := range map[string]int{"wei": http.StatusUnauthorized, "mei": http.StatusOK} {
			if status, _ := callAs(t, tokens[who], http.MethodGet, s.URL+"/v1/households/a/facts", ""); status != want {
				t.Errorf("%s: %d", who, status)
			}
		}
		_, metrics := callAs(t, "", http.MethodGet, s.URL+"/metrics", "")
		for _, hidden := range []string{tokens["mei"], tokens["wei"], s.Token, secret} {
			if strings.Contains(s.Log()+metrics+s.Run("token", "list", "--json"), hidden) {
				t.Errorf("%s is in the logs, the metrics or the list", hidden)
			}
		}
	})
}
