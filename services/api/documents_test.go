package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

// documents checks values against the schemas in the published documents.
type documents struct {
	folder   string
	compiler *jsonschema.Compiler
	channels gjson.Result
}

func loadDocuments(t *testing.T) documents {
	d := documents{folder: peer.Root(t, "schemas") + "/", compiler: jsonschema.NewCompiler()}
	raw, err := os.ReadFile(d.folder + "asyncapi.yaml")
	testkit.Check(t, err)
	var async any
	testkit.Check(t, yaml.Unmarshal(raw, &async))
	testkit.Check(t, d.compiler.AddResource(d.folder+"asyncapi.yaml", async))
	raw, err = json.Marshal(async)
	testkit.Check(t, err)
	d.channels = gjson.GetBytes(raw, "channels")
	return d
}

func (d documents) validate(t *testing.T, location, value string) error {
	schema, err := d.compiler.Compile(d.folder + location)
	testkit.Check(t, err)
	decoded, err := jsonschema.UnmarshalJSON(strings.NewReader(value))
	if err != nil {
		return err
	}
	return schema.Validate(decoded)
}

// channel returns the name of the channel that has a subject, and checks that the data is one of its messages.
func (d documents) channel(t *testing.T, subject, data string) string {
	for name, channel := range d.channels.Map() {
		pattern := regexp.MustCompile(`\\\{\w+\\\}`).ReplaceAllString(regexp.QuoteMeta(channel.Get("address").Str), `[^.]+`)
		if !regexp.MustCompile("^" + pattern + "$").MatchString(subject) {
			continue
		}
		var failures []error
		for _, message := range channel.Get("messages").Map() {
			err := d.validate(t, "asyncapi.yaml"+message.Map()["$ref"].Str+"/payload", data)
			if err == nil {
				return name
			}
			failures = append(failures, err)
		}
		t.Fatalf("%s: %s\n%v", subject, data, failures)
	}
	t.Fatalf("no channel has the subject %s", subject)
	return ""
}

func TestTheServerKeepsToItsDocuments(t *testing.T) {
	s, d := wefttest.Start(t, "--embedding-model", "none"), loadDocuments(t)
	nc, err := nats.Connect(s.NATS, nats.Token(s.Token))
	testkit.Check(t, err)
	defer nc.Close()
	heard := make(chan *nats.Msg, 1<<16)
	for _, topic := range []string{"scenes", "episodes", "facts", "states", "alerts", "private"} {
		_, err := nc.ChanSubscribe("weft."+topic+".>", heard)
		testkit.Check(t, err)
	}
	testkit.Check(t, nc.Flush())

	day := simulator.Config{Days: 1}
	s.Publish("home", wefttest.Simulate(day)...)
	var private []event.Event
	for i, payload := range []event.Payload{
		&event.DialogueTurn{Conversation: "c", Speaker: "mei", Text: "Remind me to wrap the telescope"},
		&event.FactStated{Entity: "mei", Property: "gift", Value: "telescope"},
		&event.HealthSample{Metric: "heart_rate", Value: 61.0},
		&event.SensorState{Entity: "gas", Kind: "gas", State: "on"},
	} {
		e := event.New("assistant/mei", fmt.Sprint("private", i), time.Now(), payload)
		e.Person, e.Visibility = "mei", event.Private
		private = append(private, e)
	}
	s.Publish("home", private...)
	s.Publish("home", event.New("home/hub", "live", time.Now(), &event.SensorState{Entity: "smoke", Kind: "smoke", State: "on"}))
	s.Digest("home")
	note, err := json.Marshal(event.New("phone/mei", "note", time.Now(), &event.NoteWritten{Text: "Buy oat milk"}))
	testkit.Check(t, err)

	t.Run("OpenAPI", func(t *testing.T) {
		at := "at=" + day.QuestionTime().UTC().Format(time.RFC3339)
		queries := map[string]string{"GET now": at, "POST recall": at, "GET scenes": "members=true"}
		bodies := map[string]string{
			"POST events": string(note), "POST recall": `{"query": "basketball training"}`, "POST ask": `{"query": "who?"}`,
			"POST query":  `{"of": "scenes", "op": "sum", "kind": "trip", "measure": "distance", "group_by": "person", "from": "2025-05-01", "viewer": "mei"}`,
			"POST forget": `{"type": "contact.card"}`, "POST /v1/tokens": `{"name": "name", "role": "analyst"}`,
		}
		_, drives := callAs(t, s.Token, http.MethodGet, s.URL+"/v1/households/home/scenes?kind=drive", "")
		fill := strings.NewReplacer("{household}", "home", "scenes/{id}", "scenes/"+gjson.Get(drives, "items.0.id").Str, "{", "", "}", "")
		for _, route := range api.Routes {
			name := route.Method + " " + strings.TrimPrefix(route.Path, "/v1/households/{household}/")
			status, reply := callAs(t, s.Token, route.Method, s.URL+fill.Replace(route.Path)+"?"+queries[name], bodies[name])

			operation := "openapi.json#/paths/" + strings.ReplaceAll(route.Path, "/", "~1") + "/" + strings.ToLower(route.Method)
			response := "/responses/200/content/application~1json/schema"
			switch {
			case status != http.StatusOK:
				// A route that was given no body or id that suits it may refuse, as a problem.
				response = "/responses/default/content/application~1problem+json/schema"
				if status != http.StatusNotImplemented && (status >= http.StatusInternalServerError || bodies[name] != "") {
					t.Errorf("%s: %d %s", name, status, reply)
				}
			case name == "GET /v1/backup", name == "POST import", name == "GET stream": // Their replies are not JSON.
				continue
			}
			if err := d.validate(t, operation+response, reply); err != nil {
				t.Errorf("the reply to %s: %.600v", name, err)
			}
			if body := bodies[name]; body != "" {
				if err := d.validate(t, operation+"/requestBody/content/application~1json/schema", body); err != nil {
					t.Errorf("the body of %s: %v", name, err)
				}
			}
		}
	})

	t.Run("AsyncAPI", func(t *testing.T) {
		used := map[string]bool{}
		for _, subject := range []string{"weft.ingest.home", "weft.ingest.home.owner"} {
			used[d.channel(t, subject, string(note))] = true
			for _, data := range []string{string(note), "[{}]"} {
				reply, err := nc.Request(subject, []byte(data), time.Minute)
				testkit.Check(t, err)
				if gjson.GetBytes(reply.Data, "error").Exists() != (data == "[{}]") {
					t.Errorf("%s on %s got %s", data, subject, reply.Data)
				}
				testkit.Check(t, d.validate(t, "asyncapi.yaml#/components/messages/acknowledgement/payload", string(reply.Data)))
				used["inbox"] = true
			}
		}
		notices := s.Stream(s.Token, "empty", "", "lost").Until("stream.current")
		used[d.channel(t, "weft.stream.empty.reset", notices[0].Raw)] = true
		testkit.Check(t, d.validate(t, "asyncapi.yaml#/components/messages/current/payload", notices[1].Raw))
		for deadline := time.After(time.Minute); len(heard) > 0 || len(used) < len(d.channels.Map()); {
			select {
			case message := <-heard:
				used[d.channel(t, message.Subject, string(message.Data))] = true
			case <-deadline:
				t.Fatalf("only these channels were used: %v", used)
			}
		}
	})
}
