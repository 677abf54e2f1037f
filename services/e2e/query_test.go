package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

var weekEnd = testkit.Must(time.Parse(time.RFC3339, wefttest.WeekEnd))

func TestComputedAnswers(t *testing.T) {
	s := start(t)
	week := wefttest.Tell(t, "", wefttest.Week)
	s.Publish("home", week...)
	s.Digest("home")
	home := s.Household("home")

	t.Run("the SDK", func(t *testing.T) {
		steps := event.Query{Of: "metrics", Op: "sum", Name: "steps", Person: "me", At: wefttest.WeekEnd}
		if got := testkit.Must(home.Query(t.Context(), steps, client.Query{Viewer: "mei"})); got.Value != 7000.0 || len(got.Rows) != 2 {
			t.Errorf("the steps are %+v", got)
		}
		found := testkit.Must(home.Recall(t.Context(), client.Question{Query: "what do I weigh?", Viewer: "mei", At: weekEnd}))
		if found.Answer == nil || found.Answer.Value != 58.1 || !strings.HasPrefix(found.Context, found.Answer.Text) {
			t.Fatalf("recall gave %+v", found)
		}
		if again := testkit.Must(home.Query(t.Context(), found.Answer.Query, client.Query{Viewer: "mei"})); again.Value != 58.1 {
			t.Errorf("the answer's query gives %+v", again)
		}

		for want, q := range map[string]client.StateQuery{
			"[on 58.1]":   {Entities: []string{"front_door", "body_mass"}},
			"[off]":       {Name: "front door", At: weekEnd.AddDate(0, 0, -1)},
			"[on off on]": {Query: client.Query{Kind: "door"}, History: true},
			"[on off]":    {Query: client.Query{Kind: "door", Limit: 2}, History: true},
			"[58.1]":      {Query: client.Query{From: weekEnd.AddDate(0, 0, -1)}, Source: "home/scale"},
		} {
			var values []any
			for _, state := range testkit.Must(client.Collect(home.States(t.Context(), q))) {
				values = append(values, state.Value)
			}
			if fmt.Sprint(values) != want {
				t.Errorf("%+v gives %v, want %s", q, values, want)
			}
		}
	})

	t.Run("now has a car that has long been parked", func(t *testing.T) {
		cars := testkit.Must(home.Now(t.Context(), client.Query{Person: "jun"})).Cars
		if len(cars) != 1 || cars[0].Place.Name != "Home" || !cars[0].Stale || cars[0].ChargePercent == nil || *cars[0].ChargePercent != 64 {
			t.Errorf("the cars are %+v", cars)
		}
	})

	t.Run("a mistake reads the same everywhere", func(t *testing.T) {
		tool := s.MCP("--household", "home")
		for query, want := range map[string]string{
			`{"of": "calls", "op": "count", "groupby": "day"}`:   `"groupby": is not a field of a query; the fields are of, op, kind,`,
			`{"of": "calls", "op": "total"}`:                     `op: "total" is not one of count, sum, mean,`,
			`{"op": "count"}`:                                    `of: is required: one of scenes, states,`,
			`{"of": "calls", "op": "count", "weekdays": "mon"}`:  `weekdays: must be an array of strings (mon, tue,`,
			`{"of": "calls", "op": "list", "limit": "5"}`:        `limit: must be a whole number, not "5"`,
			`{"of": "calls", "op": "count", "person": "ann"}`:    `"jun", "mei"`,
			`{"of": "states", "op": "last", "name": "oven"}`:     `"Battery level", "Front door"`,
			`{"of": "calls", "op": "count", "after": {"on": 1}}`: `after."on": is not a field`,
		} {
			refusal, _ := errors.AsType[*client.Problem](home.Do(t.Context(), http.MethodPost, "query", nil, json.RawMessage(query), nil))
			if refusal == nil || refusal.Status != http.StatusBadRequest {
				t.Fatalf("%s got %v", query, refusal)
			}
			_, failure := s.Try("query", "--household", "home", query)
			for way, got := range map[string]string{"HTTP": refusal.Detail, "MCP": tool("query", json.RawMessage(query)), "weft": fmt.Sprint(failure)} {
				if !strings.Contains(got, want) {
					t.Errorf("%s by %s: got %s, want %s", query, way, got, want)
				}
			}
		}
		if got := tool("query", map[string]string{"of": "calls", "op": "count", "viewer": "mei"}); !strings.Contains(got, `"viewer": is not a field`) {
			t.Errorf("a model that chose a viewer got %s", got)
		}
	})

	t.Run("private evidence changes nothing for another viewer", func(t *testing.T) {
		s.Publish("secretive", slices.Concat(week, wefttest.Private(wefttest.Tell(t, "private", meisSecrets)))...)
		s.Digest("secretive")
		for _, viewer := range []string{"jun", "", "mei"} {
			without, with := computeAll(t, s, "home", viewer), computeAll(t, s, "secretive", viewer)
			for asked := range with {
				// Mei's own replies must all differ, or the others' would agree for nothing.
				if same := with[asked] == without[asked]; same == (viewer == "mei") {
					t.Errorf("%q asked %s. Without the private events:\n%s\nWith them:\n%s", viewer, asked, without[asked], with[asked])
				}
			}
		}
	})
}

// meisSecrets follow wefttest.Week, and change each of secretQueries.
const meisSecrets = `
send phone/mei@mei ++++++++08:00 location.zone {"place": "Clinic", "at": [0, -5000], "radius_m": 100}
go car/ev@mei ++++++++09:00-++++++++09:10 via=0,0;0,-5000 every=10s speed
still phone/mei@mei ++++++++09:11-++++++++11:55 at=0,-5000 every=5m
send car/ev@mei ++++++++09:10 vehicle.signal {"path": "Vehicle.Powertrain.TractionBattery.StateOfCharge.Current", "value": 51}
send home/hub@mei ++++++++08:59 sensor.state {"entity": "front_door", "name": "Front door", "kind": "door", "state": "off"}
send home/hub@mei ++++++++08:00 sensor.state {"entity": "pill_box", "state": "on"}
send home/scale@mei ++++++++07:00 health.sample {"metric": "body_mass", "value": 61}
send wearable/mei@mei +12:00 health.sample {"metric": "steps", "value": 5000, "end": "T+13:00"}
send wearable/mei@mei ++23:00 health.session {"kind": "sleep", "end": "T+++04:00"}
send phone/mei@mei ++++++++10:00 call.logged {"with": "Dr Wu", "direction": "outgoing", "end": "T++++++++10:05"}
send phone/mei@mei ++++++++10:10 message.text {"text": "Results are in", "from": "Dr Wu"}
send phone/mei@mei ++++++++10:20 photo.taken {"caption": "A scan"}
`

// The last few are refused to others, and the choices in a refusal must give nothing away either.
var secretQueries = []string{
	`"of": "scenes", "op": "sum", "kind": "drive", "measure": "distance"`,
	`"of": "scenes", "op": "list", "kind": "visit", "person": "mei"`,
	`"of": "scenes", "op": "mean", "kind": "sleep", "measure": "duration", "person": "mei"`,
	`"of": "metrics", "op": "sum", "name": "steps", "group_by": "person"`,
	`"of": "metrics", "op": "last", "name": "body_mass", "person": "mei"`,
	`"of": "states", "op": "last", "name": "front door"`,
	`"of": "states", "op": "least", "name": "battery level"`,
	`"of": "states", "op": "last", "name": "location"`,
	`"of": "calls", "op": "count", "group_by": "with"`,
	`"of": "messages", "op": "any"`,
	`"of": "photos", "op": "count", "person": "mei"`,
	`"of": "scenes", "op": "count", "place": "Clinic"`,
	`"of": "states", "op": "last", "name": "pill box"`,
	`"of": "calls", "op": "count", "with": "Dr Wu"`,
}

// positions differ between households, whatever they hold.
var positions = regexp.MustCompile(`"position":"\w+"`)

// computeAll gives a viewer's replies through each route and tool that computes, by what was asked.
// A person's assistant asks with its own token, and the household with the owner's.
func computeAll(t *testing.T, s *wefttest.Server, household, viewer string) map[string]string {
	token := s.Token
	if viewer != "" {
		token = strings.TrimSpace(s.Run("token", "create", household+"-"+viewer, "--role", "assistant",
			"--household", household, "--person", viewer, "--requests-per-second", "100000"))
	}
	h, tool := client.New(s.URL, token).Household(household), s.MCP("--household", household, "--token", token)
	replies := map[string]string{}
	call := func(method, route string, params map[string][]string, body any) {
		var reply json.RawMessage
		err := h.Do(t.Context(), method, route, params, body, &reply)
		replies[fmt.Sprintf("%s %s %s", route, params, body)] = fmt.Sprint(positions.ReplaceAllString(string(reply), ""), err)
	}

	// A read of the past derives memory afresh, and so filters by other code.
	for _, asOf := range []string{"", "2100-01-01T00:00:00Z"} {
		for _, fields := range secretQueries {
			call(http.MethodPost, "query", map[string][]string{"as_of": {asOf}}, json.RawMessage(`{"at": "`+wefttest.WeekEnd+`", `+fields+"}"))
		}
		call(http.MethodGet, "states", map[string][]string{"as_of": {asOf}}, nil)
		call(http.MethodGet, "states", map[string][]string{"as_of": {asOf}, "history": {"true"}}, nil)
		call(http.MethodGet, "now", map[string][]string{"as_of": {asOf}, "at": {wefttest.WeekEnd}}, nil)
	}
	for _, fields := range secretQueries {
		replies["MCP query "+fields] = tool("query", json.RawMessage(`{"at": "`+wefttest.WeekEnd+`", `+fields+"}"))
	}
	replies["MCP states"] = tool("states", map[string]any{"person": "mei"})
	replies["MCP history"] = tool("states", map[string]any{"name": "front door", "history": true})
	replies["MCP now"] = tool("now", map[string]any{"person": "mei", "at": wefttest.WeekEnd})
	replies["MCP recall"] = tool("recall", map[string]any{"query": "how many steps did Mei take last week?", "at": wefttest.WeekEnd})
	return replies
}

func TestAHistoryIsPagedThoughTwoValuesShareAnInstant(t *testing.T) {
	s := start(t)
	var want []any
	for i, state := range []string{"off", "on", "off", "on"} {
		s.Publish("home", event.New("home/hub", fmt.Sprint(i), tuesdayEvening, &event.SensorState{Entity: "door", State: state}))
		want = append(want, state)
	}
	var got []any
	query := url.Values{"history": {"true"}, "limit": {"1"}}
	for range 2 * len(want) {
		var page struct {
			Items []event.State
			Next  string
		}
		testkit.Check(t, s.Household("home").Do(t.Context(), http.MethodGet, "states", query, nil, &page))
		got = append(got, page.Items[0].Value)
		query.Set("cursor", page.Next)
		if page.Next == "" {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the pages have %v, want %v", got, want)
	}
}
