package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func TestOverviews(t *testing.T) {
	s := wefttest.Start(t, "--embedding-model", "none")
	call := func(want int, method, route, body string) string {
		t.Helper()
		status, reply := callAs(t, s.Token, method, s.URL+"/v1/households/h/"+route, body)
		if status != want {
			t.Fatalf("%s: %d %s", route, status, reply)
		}
		return reply
	}
	expect := func(route, path, want string) {
		t.Helper()
		if reply := call(http.StatusOK, http.MethodGet, route, ""); gjson.Get(reply, path).String() != want {
			t.Errorf("%s: %s is not %s in %.600s", route, path, want, reply)
		}
	}
	// drive is ten minutes northwards from 08:00, with a fix at every step.
	drive := func(source, person string, visibility event.Visibility, step time.Duration) (events []event.Event) {
		for d := time.Duration(0); d < 10*time.Minute; d += step {
			e := event.New(source, d.String(), time.Date(2025, 5, 9, 8, 0, 0, 0, time.UTC).Add(d), &event.LocationFix{Lat: 50 + d.Seconds()/7000, Lon: 8})
			e.Person, e.Visibility = person, visibility
			events = append(events, e)
		}
		return events
	}
	first := s.Publish("h", drive("phone/mei", "mei", "", 20*time.Second)...).String()
	s.Publish("h", drive("car/ev", "mei", "", time.Second)...)
	s.Publish("h", drive("phone/wei", "wei", event.Private, 20*time.Second)...)
	s.Digest("h")

	expect("devices", "items.#.events", "[600,30]")
	expect("devices?as_of="+first, "items.#.source", `["phone/mei"]`)
	expect("devices?viewer=*", "items.#.people", `[["mei"],["mei"],["wei"]]`)

	const density = "density?from=2025-05-09T08:00:00Z&to=2025-05-09T08:15:00Z&limit=3"
	expect(density, "items.#.counts", "[[300,300,0],[15,15,0]]")
	expect(density+"&viewer=wei", "items.#", "3")
	expect("density?from=1000-01-01&to=9999-01-01&limit=1", "items.#.counts", "[[600],[30]]")
	expect("density?from=2025-05-09&to=2025-05-09", "items.#", "0")
	call(http.StatusBadRequest, http.MethodGet, "density?from=2025-05-09", "")

	expect("arrivals", "items.#.sources.#.source", `[["phone/mei"],["car/ev"]]`)
	expect("arrivals?limit=1", "items.#.sources.#.events", "[[600,30]]")
	expect("arrivals?from=2025-05-10", "items.#", "0")

	sceneAt := func(query string) string {
		return "scenes/" + gjson.Get(call(http.StatusOK, http.MethodGet, "scenes?kind=drive&"+query, ""), "items.0.id").Str
	}
	scene := sceneAt("")
	expect(scene+"/sketch", "source", "car/ev")
	expect(sceneAt("as_of="+first)+"/sketch?as_of="+first, "points.#", "30")
	expect(scene+"/evidence?source=phone/mei&limit=20", "[items.#,next]", `[20,"20"]`)
	expect(scene+"/evidence?source=phone/mei&limit=20&cursor=20", "[items.#,next]", "[10,null]")
	call(http.StatusBadRequest, http.MethodGet, scene+"/evidence?cursor=-1", "")
	call(http.StatusNotFound, http.MethodGet, "scenes/none/sketch", "")

	t.Run("import", func(t *testing.T) {
		const chat = "09/05/2025, 10:00 - Ann: Hello\n13/05/2025, 10:01 - Bo: Hi\n"
		s.Publish("h", event.New("home/hub", "zone", time.Unix(1e9, 0), &event.FactStated{Entity: "household", Property: "timezone", Value: "Asia/Tokyo"}))
		for device, c := range map[string][2]string{"one": {"", "+09:00"}, "two": {"&tz=-03:00", "-03:00"}} {
			reply := call(http.StatusOK, http.MethodPost, fmt.Sprintf("import?name=WhatsApp+Chat+with+Bo.txt&device=%s%s", device, c[0]), chat)
			lines := strings.Split(strings.TrimSpace(reply), "\n")
			if got := gjson.Get(lines[len(lines)-1], "[events,files.0.path]").Raw; len(lines) < 2 || got != `[2,"WhatsApp Chat with Bo.txt"]` {
				t.Errorf("the reply lacks progress or the report:\n%s", reply)
			}
			expect("evidence?source=phone/"+device, "items.0.time", "2025-05-09T10:00:00"+c[1])
		}
		for _, query := range []string{"", "name=..", "name=a/b", "name=a&tz=Nowhere", "name=a&visibility=private", "name=a&format=unknown"} {
			call(http.StatusBadRequest, http.MethodPost, "import?"+query, chat)
		}
	})
}
