package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestWhatIsWrittenAboutAPrivateMemoryIsPrivate(t *testing.T) {
	s := wefttest.Start(t, "--embedding-model=none")
	tokens := map[string]string{"owner": s.Token}
	for _, person := range []string{"mei", "jun"} {
		tokens[person] = strings.TrimSpace(s.Run("token", "create", person, "--role", "assistant", "--household", "home", "--person", person))
	}
	call := func(who, method, route, body string) gjson.Result {
		t.Helper()
		status, reply := callAs(t, tokens[who], method, s.URL+"/v1/households/home/"+route, body)
		if status != http.StatusOK {
			t.Fatalf("%s %s: %d %s", route, body, status, reply)
		}
		return gjson.Parse(reply)
	}
	noon := time.Date(2026, 7, 10, 12, 0, 0, 0, time.UTC)
	of := func(source, id string, visibility event.Visibility, data event.Payload) event.Event {
		e := event.New(source, id, noon, data)
		e.Person, e.Visibility = "mei", visibility
		return e
	}
	events := []event.Event{
		of("phone/mei", "card", "", &event.ContactCard{Name: "Mei Chen", Person: "mei", Phones: []string{"+1 202 555 0100"}}),
		of("phone/mei", "tea", "", &event.FactStated{Entity: "mei", Property: "likes", Value: "tea"}),
		of("phone/mei", "job", "", &event.FactStated{Entity: "mei", Property: "employer", Value: "Acme"}),
		of("phone/mei", "diagnosis", event.Private, &event.FactStated{Entity: "mei", Property: "diagnosis", Value: "zqsecret"}),
		of("phone/mei", "vice", event.Private, &event.FactStated{Entity: "mei", Property: "likes", Value: "zqsecret"}),
		of("phone/mei", "doctor", event.Private, &event.ContactCard{Name: "Dr Zqsecret"}),
	}
	// The stay is shared, but its private end makes it another scene in Mei's view.
	for i := range 30 {
		fix := of("phone/mei", fmt.Sprint("fix", i), "", &event.LocationFix{Lat: 31.2, Lon: 121.4})
		fix.Time = noon.Add(time.Duration(i) * 2 * time.Minute)
		if i >= 25 {
			fix.Visibility = event.Private
		}
		events = append(events, fix)
	}
	// This stay is all shared, but for its place's name.
	for i := range 20 {
		fix := of("phone/mei", fmt.Sprint("later", i), "", &event.LocationFix{Lat: 32, Lon: 121.4})
		fix.Time = noon.AddDate(0, 0, 5).Add(time.Duration(i) * 2 * time.Minute)
		events = append(events, fix)
	}
	events = append(events, of("phone/mei", "zone", event.Private, &event.LocationZone{Place: "Hope Clinic", Lat: 32, Lon: 121.4, RadiusM: 100}))
	s.Publish("home", events...)
	named := call("mei", "GET", "scenes?kind=stay", "").Get("items.1.id").Str
	stay := call("mei", "GET", "scenes?kind=stay", "").Get("items.0.id").Str
	fact := call("mei", "GET", "facts?property=diagnosis", "").Get("items.0.id").Str
	call("mei", "POST", "documents", `{"document":"zqsecret","heading":"Plan","text":"x","private":true}`)
	call("mei", "POST", "documents", `{"document":"house","heading":"Bins","text":"Mondays"}`)
	call("mei", "POST", "documents", `{"document":"house","heading":"Zqsecret gift","text":"x","private":true}`)
	version := call("mei", "POST", "skills", `{"skill":"zqsecret","trigger":"x","steps":["y"],"private":true}`).Get("version").Str

	for _, c := range []struct {
		who, route, body string
		private          bool
	}{
		{"mei", "feedback", `{"action":"confirm","entity":"Mei Chen","property":"diagnosis","was":"ZQSECRET"}`, true},
		{"mei", "feedback", `{"action":"pin","entity":"mei","property":"diagnosis"}`, true},
		{"mei", "feedback", `{"action":"pin","memory":"` + fact + `"}`, true},
		{"mei", "feedback", `{"action":"pin","memory":"event phone/mei diagnosis"}`, true},
		{"mei", "feedback", `{"entity":"202 555 0100","property":"Diagnosis","was":"zqsecret!","value":"mild"}`, true},
		{"mei", "feedback", `{"entity":"Dr Zqsecret","property":"office","value":"upstairs"}`, true},
		{"mei", "feedback", `{"text":"I told you I don't like zqsecret."}`, true},
		{"mei", "feedback", `{"memory":"` + stay + `","text":"At the zqsecret"}`, true},
		{"mei", "feedback", `{"action":"retract","entity":"mei","property":"likes","was":"zqsecret"}`, true},
		{"owner", "feedback", `{"entity":"mei","property":"diagnosis","was":"zqsecret","value":"none"}`, true},
		{"mei", "feedback", `{"action":"pin","memory":"` + named + `"}`, true},
		{"mei", "feedback", `{"entity":"me","property":"diagnosis","value":"mild"}`, true},
		{"mei", "feedback", `{"text":"Never bring up Zqsecret."}`, true},
		{"mei", "documents", `{"document":"house","heading":"See","text":"` + fact + ` is wrong"}`, true},
		{"owner", "feedback", `{"entity":"Hope Clinic","property":"address","value":"1 Elm St"}`, true},
		{"owner", "documents", `{"document":"zqsecret","heading":"Plan:","text":"y"}`, true},
		{"owner", "runs", `{"skill":"zqsecret","version":"` + version + `"}`, true},
		{"mei", "use", `{"memories":["` + stay + `"]}`, true},
		{"mei", "use", `{"memories":["skill zqsecret"]}`, true},
		{"mei", "documents", `{"document":"zqsecret","heading":"Another","text":"x"}`, true},
		{"mei", "documents", `{"document":"house","heading":"zqsecret  Gift","text":"x"}`, true},
		{"mei", "skills", `{"skill":"zqsecret","trigger":"x","steps":["z"]}`, true},
		{"mei", "runs", `{"skill":"zqsecret","version":"` + version + `"}`, true},
		{"owner", "skills/zqsecret/publish?viewer=mei", `{}`, true},

		{"mei", "feedback", `{"action":"confirm","entity":"mei","property":"likes","was":"tea"}`, false},
		{"owner", "feedback", `{"entity":"mei","property":"employer","value":"Contoso"}`, false},
		{"mei", "feedback", `{"text":"From now on, speak softly."}`, false},
		{"mei", "documents", `{"document":"house","heading":"Keys","text":"Under the pot"}`, false},
		{"mei", "skills", `{"skill":"table","trigger":"x","steps":["y"]}`, false},
		// Jun must not learn from the reply that Mei has a private diagnosis.
		{"jun", "feedback", `{"entity":"mei","property":"diagnosis","value":"a cold"}`, false},
	} {
		if reply := call(c.who, "POST", c.route, c.body); reply.Get("private").Bool() != c.private {
			t.Errorf("%s: %s %s gives %s", c.who, c.route, c.body, reply.Raw)
		}
	}

	// An assistant can also publish such events itself, even beside the memory that they speak of.
	raw := func(events ...event.Event) []byte {
		body, err := json.Marshal(events)
		testkit.Check(t, err)
		return body
	}
	call("mei", "POST", "events", string(raw(
		of("assistant/mei", "run", "", &event.Trajectory{Skill: "zqsecret", Version: version}),
		of("assistant/mei", "fresh", event.Private, &event.FactStated{Entity: "mei", Property: "debt", Value: "zqsecret"}),
		of("assistant/mei", "on-fresh", "", &event.Feedback{Action: event.Confirm, Target: "fact", Entity: "mei", Property: "debt", Was: "zqsecret"}),
		of("assistant/mei", "on-scene", "", &event.Feedback{Action: event.Pin, Target: "scene", Text: "zqsecret", Anchors: []event.Anchor{{Ref: events[10].Ref()}}}),
		of("assistant/mei", "open", "", &event.SectionWritten{Document: "house", Heading: "Bins", Text: "Tuesdays"}),
	)))
	nc, err := nats.Connect(s.NATS, nats.Token(tokens["mei"]), nats.CustomInboxPrefix("_INBOX.mei"))
	testkit.Check(t, err)
	defer nc.Close()
	js, err := jetstream.New(nc)
	testkit.Check(t, err)
	_, err = js.Publish(t.Context(), "weft.ingest.home.mei", raw(
		of("assistant/mei", "by-nats", "", &event.MemoryUsed{Conversation: "zqsecret", Anchors: []event.Anchor{{Ref: events[3].Ref()}}})))
	testkit.Check(t, err)

	shared := call("jun", "GET", "evidence?limit=1000", "").Raw
	if strings.Contains(strings.ToLower(shared), "zqsecret") || !strings.Contains(shared, "Tuesdays") {
		t.Errorf("Jun reads %s", shared)
	}
	if own := call("mei", "GET", "evidence?source=assistant/mei&limit=1000", "").Raw; !strings.Contains(own, "by-nats") || !strings.Contains(own, "on-fresh") {
		t.Errorf("Mei reads %s", own)
	}

	t.Run("an assistant cannot change the home or the time zone", func(t *testing.T) {
		for i, c := range []struct {
			data     event.Payload
			accepted bool
		}{
			{&event.LocationZone{Place: "home", Lat: 1, Lon: 1, RadiusM: 100}, false},
			{&event.LocationZone{Place: " ＨＯＭＥ", Lat: 1, Lon: 1, RadiusM: 100}, false},
			{&event.LocationZone{Place: "家", Lat: 1, Lon: 1, RadiusM: 100}, false},
			{&event.FactStated{Entity: "household", Property: "timezone", Value: "Asia/Tokyo"}, false},
			{&event.FactStated{Entity: "Household", Property: "home", Value: "Paris"}, false},
			{&event.Feedback{Action: event.Correct, Target: "fact", Entity: "household", Property: "timezone", Value: "Asia/Tokyo"}, false},
			{&event.FactStated{Entity: "household", Property: "alias", Value: "fam"}, false},
			{&event.FactStated{Entity: "fam", Property: "same_as", Value: "household"}, false},
			{&event.FactStated{Entity: "Home", Property: "name", Value: "Prison"}, false},
			{&event.LocationVisit{Place: "Home", End: noon}, false},
			{&event.LocationZone{Place: "Gym", Lat: 1, Lon: 1, RadiusM: 100}, true},
			{&event.FactStated{Entity: "ann", Property: "timezone", Value: "Asia/Tokyo"}, true},
		} {
			for _, visibility := range []event.Visibility{event.Household, event.Private} {
				body := raw(of("assistant/mei", fmt.Sprint(visibility, i), visibility, c.data))
				status, reply := callAs(t, tokens["mei"], "POST", s.URL+"/v1/households/home/events", string(body))
				if (status == http.StatusOK) != c.accepted {
					t.Errorf("%s: %d %s", body, status, reply)
				}
			}
		}
	})
}
