package delivery

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

const (
	noVectors = "--embedding-model=none"
	panel     = "https://panel.example"
)

var check = testkit.Check

func assistant(s *wefttest.Server, name, household, person string) string {
	return strings.TrimSpace(s.Run("token", "create", name, "--role", "assistant", "--household", household, "--person", person))
}

func fact(property, value string) event.Event {
	e := event.New("phone/mei", property+"-"+value, time.Now(), &event.FactStated{Entity: "mei", Property: property, Value: value})
	e.Person = "mei"
	return e
}

func sensor(kind, state string) event.Event {
	now := time.Now()
	return event.New("home/hub", fmt.Sprint(now.UnixNano()), now, &event.SensorState{Entity: kind, Kind: kind, State: state})
}

func turn(id string, at time.Time) event.Event {
	return event.New("assistant/chat", id, at, &event.DialogueTurn{Conversation: "c", Speaker: "user", Text: "Hello."})
}

func pastDay(seed uint64) []event.Event {
	return wefttest.Simulate(simulator.Config{Seed: seed, Start: time.Date(2026, 7, 10, 0, 0, 0, 0, time.UTC), Days: 1})
}

func types(messages []wefttest.StreamMessage) string {
	var all []string
	for _, m := range messages {
		all = append(all, m.Get("type").Str)
	}
	return strings.Join(all, " ")
}

func last(messages []wefttest.StreamMessage) wefttest.StreamMessage { return messages[len(messages)-1] }

func apply(r *wefttest.Replica, messages []wefttest.StreamMessage) {
	for _, m := range messages {
		r.Apply([]byte(m.Raw))
	}
}

// call returns the reply's status, headers and body. The headers come in pairs.
func call(t *testing.T, method, url, body string, headers ...string) (int, http.Header, string) {
	t.Helper()
	request := testkit.Must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, response.Header, testkit.Must(wefttest.ReadReply(response))
}

func TestStream(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "weft.yaml")
	check(t, os.WriteFile(config, []byte("cors_origins: ["+panel+"]\n"), 0o600))
	s := wefttest.Start(t, noVectors, "--config", config)
	for name, test := range map[string]func(*testing.T, *wefttest.Server){
		"what happens next, and nothing twice": streamsWhatHappensNext,
		"a catch-up equals a listing":          catchesUpToAListing,
		"a catch-up resumes at any message":    resumesAnywhere,
		"a cursor that is behind its client":   removesWhatCameAfterACursor,
		"a closing by the clock":               learnsOfAClosing,
		"states that are withdrawn":            withdrawsStates,
		"a private view":                       followsAPrivateView,
		"mistakes and limits":                  refusesClearly,
		"browsers":                             servesBrowsers,
	} {
		t.Run(name, func(t *testing.T) { test(t, s.For(t)) })
	}

	open := s.Stream(s.Token, "any", "", "")
	open.Until("stream.current")
	s.Stop()
	if m := testkit.Receive(t, open.Messages); m.Exists() {
		t.Errorf("a stopping server sent %s", m.Raw)
	}
}

func streamsWhatHappensNext(t *testing.T, s *wefttest.Server) {
	s.Publish("next", fact("likes", "tea"), sensor("temperature", "20"))
	stream := s.Stream(s.Token, "next", "", "")
	if got := types(stream.Until("stream.current")); got != "stream.current" {
		t.Errorf("with no cursor, the stream began with %s", got)
	}
	s.Publish("next", fact("likes", "jazz"))
	if m := last(stream.Until("fact.opened")); m.Get("data.value").Str != "jazz" || !m.Get("live").Bool() {
		t.Errorf("it gave %s", m.Raw)
	}
	stream.Close()

	s.Publish("next", fact("likes", "figs"), sensor("temperature", "21"))
	missed, cursor := s.CatchUp(s.Token, "next", "after=start", stream.Cursor)
	if types(missed) != "state.changed fact.opened" || missed[0].Get("data.value").String() != "21" || missed[1].Get("data.value").Str != "figs" {
		t.Errorf("resuming gave %v", missed)
	}
	if again, _ := s.CatchUp(s.Token, "next", "after="+cursor, ""); len(again) > 0 {
		t.Errorf("resuming again gave %v", again)
	}
	if other, _ := s.CatchUp(s.Token, "next", "topics=states", cursor); types(other) != "stream.reset state.changed" {
		t.Errorf("the cursor of another subscription gave %s", types(other))
	}
}

func catchesUpToAListing(t *testing.T, s *wefttest.Server) {
	day := pastDay(1)
	for i, query := range []url.Values{{}, {"person": {"mei"}}} {
		var (
			replica   wefttest.Replica
			cursor    = "start"
			household = fmt.Sprint("listing", i)
		)
		// The parts are interleaved, so that later ones merge and remove the scenes of earlier ones.
		for part := range 3 {
			var events []event.Event
			for n, chunk := range slices.Collect(slices.Chunk(day, 40)) {
				if n%3 == part {
					events = append(events, chunk...)
				}
			}
			s.Publish(household, events...)
			var missed []wefttest.StreamMessage
			missed, cursor = s.CatchUp(s.Token, household, query.Encode(), cursor)
			apply(&replica, missed)
			check(t, s.Differences(&replica, household, query, "scenes", "episodes", "facts", "states"))
		}
	}
}

func resumesAnywhere(t *testing.T, s *wefttest.Server) {
	var events []event.Event
	for i := range 1200 { // More than two pages, at one position.
		events = append(events, fact("likes", fmt.Sprint("thing ", i)))
	}
	s.Publish("pages", events...)
	s.Digest("pages")
	s.Publish("pages", fact("likes", "the last"))
	all, _ := s.CatchUp(s.Token, "pages", "topics=facts", "start")
	if len(all) != 1201 {
		t.Errorf("1201 facts gave %d messages", len(all))
	}
	for _, cut := range []int{1, 500, 1200} {
		var replica wefttest.Replica
		rest, _ := s.CatchUp(s.Token, "pages", "topics=facts", all[cut-1].Cursor)
		apply(&replica, slices.Concat(all[:cut], rest))
		check(t, s.Differences(&replica, "pages", url.Values{}, "facts"))
	}
}

func removesWhatCameAfterACursor(t *testing.T, s *wefttest.Server) {
	tea := fact("likes", "tea")
	s.Publish("behind", sensor("temperature", "20"), tea)
	all, _ := s.CatchUp(s.Token, "behind", "", "start")
	s.Run("forget", "--household", "behind", "--event", tea.Source+":"+tea.ID, "--yes")
	rest, _ := s.CatchUp(s.Token, "behind", "", all[0].Cursor)
	if got := types(slices.Concat(all, rest)); got != "state.changed fact.opened fact.removed" {
		t.Errorf("two connections gave %s", got)
	}
}

func learnsOfAClosing(t *testing.T, s *wefttest.Server) {
	var (
		household, cursor string
		got               []wefttest.StreamMessage
		closes            time.Time
	)
	connect := func() {
		var missed []wefttest.StreamMessage
		missed, cursor = s.CatchUp(s.Token, household, "topics=scenes", cursor)
		got = append(got, missed...)
	}
	// A slow machine needs a longer lead, to see the scene while it is open.
	for lead := time.Second; time.Now().After(closes); lead *= 2 {
		household, cursor, got, closes = fmt.Sprint("clock", lead), "start", nil, time.Now().Add(lead)
		for i := range 2 {
			// A conversation closes two hours after its last turn.
			at := closes.Add(-2*time.Hour + time.Duration(i-1)*time.Millisecond)
			s.Publish(household, turn(fmt.Sprint(i), at))
			connect()
		}
	}
	time.Sleep(time.Until(closes))
	connect()
	connect()
	if types(got) != "scene.opened scene.updated scene.closed" {
		t.Errorf("four connections gave %s", types(got))
	}
}

func followsAPrivateView(t *testing.T, s *wefttest.Server) {
	mei := s.Stream(assistant(s, "view-mei", "view", "mei"), "view", "topics=facts", "")
	jun := s.Stream(assistant(s, "view-jun", "view", "jun"), "view", "topics=facts", "")
	s.Publish("view", fact("likes", "tea"))
	var replica wefttest.Replica
	apply(&replica, mei.Until("fact.opened"))

	s.Publish("view", wefttest.Private([]event.Event{fact("diagnosis", "zqsecret")})...)
	apply(&replica, mei.Until("stream.reset"))
	apply(&replica, mei.Until("fact.opened"))
	apply(&replica, mei.Until("fact.opened"))
	s.Publish("view", fact("likes", "figs"))
	news := mei.Until("fact.opened")
	if !last(news).Get("live").Bool() {
		t.Errorf("in a private view, a live change came as %v", news)
	}
	apply(&replica, news)
	check(t, s.Differences(&replica, "view", url.Values{"viewer": {"mei"}}, "facts"))

	heard := fmt.Sprint(jun.Until("fact.opened"), jun.Until("fact.opened"))
	if strings.Contains(heard, "zqsecret") || !strings.Contains(heard, "figs") {
		t.Errorf("Jun heard %s", heard)
	}
	s.Run("token", "revoke", "view-jun")
	for m := testkit.Receive(t, jun.Messages); m.Exists(); m = testkit.Receive(t, jun.Messages) {
		if !m.Is("stream.current") {
			t.Errorf("a revoked token got %s", m.Raw)
		}
	}
}

func refusesClearly(t *testing.T, s *wefttest.Server) {
	route := s.URL + "/v1/households/limits/stream?"
	for query, want := range map[string]string{
		"topics=scene": `topics: \"scene\" is not one of scenes,`, "after=p0000000000000001": "the cursor is neither", "person=Mei": "person:",
	} {
		status, _, reply := call(t, http.MethodGet, route+query, "", "Authorization", "Bearer "+s.Token)
		if status != http.StatusBadRequest || !strings.Contains(reply, want) {
			t.Errorf("%s: %d %s", query, status, reply)
		}
	}
	token := assistant(s, "limits", "limits", "")
	var streams []*wefttest.Stream
	for range 32 {
		streams = append(streams, s.Stream(token, "limits", "topics=facts", "start"))
	}
	status, _, reply := call(t, http.MethodGet, route, "", "Authorization", "Bearer "+token)
	if status != http.StatusTooManyRequests || !strings.Contains(reply, "32 streams") {
		t.Errorf("one stream too many: %d %s", status, reply)
	}
	streams[0].Close()
	testkit.Until(t, "a closed stream makes room", func() bool {
		status, _, _ := call(t, http.MethodGet, route, "", "Authorization", "Bearer "+token)
		return status == http.StatusOK
	})
}

func servesBrowsers(t *testing.T, s *wefttest.Server) {
	token, routes := assistant(s, "browser", "browser", ""), s.URL+"/v1/households/browser/"
	for _, route := range []string{"stream", "recall", "mcp"} {
		for origin, want := range map[string]string{panel: panel, panel + ".other.example": ""} {
			_, reply, _ := call(t, http.MethodOptions, routes+route, "", "Origin", origin,
				"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,last-event-id")
			allowed := reply.Get("Access-Control-Allow-Headers") == "authorization,last-event-id"
			if reply.Get("Access-Control-Allow-Origin") != want || allowed != (want != "") {
				t.Errorf("the preflight of %s from %s gave %v", route, origin, reply)
			}
		}
	}
	for path, want := range map[string]int{
		"stream?access_token=" + token: http.StatusOK, "stream?access_token=wrong": http.StatusUnauthorized,
		"stream?access_token=" + s.Token: http.StatusForbidden, "scenes?access_token=" + token: http.StatusUnauthorized,
	} {
		status, headers, reply := call(t, http.MethodGet, routes+path, "", "Origin", panel)
		if status != want || headers.Get("Access-Control-Allow-Origin") != panel {
			t.Errorf("%s: %d %v %s", path, status, headers, reply)
		}
	}

	_, _, signedIn := call(t, http.MethodPost, s.URL+"/console/session", `{"token":"`+token+`"}`)
	_, _, reply := call(t, http.MethodGet, s.URL+"/console/v1/households/browser/stream", "", "Authorization", "Bearer "+gjson.Get(signedIn, "session").Str)
	if !strings.Contains(reply, "stream.current") {
		t.Errorf("the console's session got %s", reply)
	}
}
