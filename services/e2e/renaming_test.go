package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
)

// wording is a subscriber's copy of what each scene and episode says.
type wording struct {
	viewer string
	after  event.Position
	says   map[string]string
}

func (w *wording) catchUp(t *testing.T, h *client.Household) {
	changes := testkit.Must(h.Changes(t.Context(), w.after, client.Query{Viewer: w.viewer}))
	for _, scene := range changes.Scenes {
		w.says[scene.ID] = scene.Summary + scene.Place.Name + scene.Origin.Name
	}
	for _, episode := range changes.Episodes {
		w.says[episode.ID] = episode.Title + episode.Summary + episode.Place.Name
	}
	for _, removal := range changes.Removed {
		delete(w.says, removal.ID)
	}
	w.after = changes.Position
}

func awaitScene(t *testing.T, sub *nats.Subscription, summary string) {
	t.Helper()
	deadline := time.Now().Add(testkit.Patience)
	for {
		msg, err := sub.NextMsg(time.Until(deadline))
		if err != nil {
			t.Fatalf("no scene on %s says %q: %v", sub.Subject, summary, err)
		}
		if strings.Contains(gjson.GetBytes(msg.Data, "data.summary").Str, summary) {
			return
		}
	}
}

func TestSubscribersHearOfEveryRenaming(t *testing.T) {
	s := start(t)
	began := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
	var events []event.Event
	for _, day := range []int{0, 20} {
		for i := range 30 {
			at := began.AddDate(0, 0, day).Add(time.Duration(i) * 2 * time.Minute)
			fix := event.New("phone/mei", fmt.Sprint(day, "-", i), at, &event.LocationFix{Lat: 31.2, Lon: 121.4})
			fix.Person = "mei"
			events = append(events, fix)
		}
	}
	diary := event.New("phone/mei", "diary", began, &event.NoteWritten{Text: "Tired."})
	diary.Person, diary.Visibility = "mei", event.Private
	s.Publish("home", append(events, diary)...)

	zone := func(id, name string, lat float64, revision int64) event.Event {
		e := event.New("phone/mei", id, began.AddDate(0, 0, 21), &event.LocationZone{Place: name, Lat: lat, Lon: 121.4, RadiusM: 100})
		e.Item, e.Revision = "zone", revision
		return e
	}
	secret := event.New("phone/mei", "secret", began, &event.LocationZone{Place: "Therapy", Lat: 31.2, Lon: 121.4, RadiusM: 50})
	secret.Person, secret.Visibility = "mei", event.Private
	publish := func(e event.Event) func() { return func() { s.Publish("home", e) } }
	forget := func(id string) func() {
		return func() {
			selector := map[string]any{"events": []event.Ref{{Source: "phone/mei", ID: id}}}
			if err := s.Household("home").Do(t.Context(), http.MethodPost, "forget", nil, selector, nil); err != nil {
				t.Fatal(err)
			}
		}
	}

	copies := []*wording{{says: map[string]string{}}, {viewer: "mei", says: map[string]string{}}}
	for _, step := range []struct {
		name, subject, says string
		// restart leaves the scenes only in the store.
		restart bool
		do      func()
	}{
		{"a place gains a name", "weft.scenes.>", "Clinic", false, publish(zone("z1", "Clinic", 31.2001, 1))},
		{"it is renamed", "weft.scenes.>", "Surgery", true, publish(zone("z2", "Surgery", 31.2001, 2))},
		{"it gains a private name", "weft.private.home.mei.>", "Therapy", true, publish(secret)},
		{"that is forgotten", "", "", false, forget("secret")},
		{"its zone moves away", "weft.scenes.>", "in Shanghai", false, publish(zone("z3", "Surgery", 40, 3))},
		{"it moves back", "weft.scenes.>", "Surgery", false, publish(zone("z4", "Surgery", 31.2, 4))},
		{"it is forgotten", "weft.scenes.>", "in Shanghai", false, forget("z4")},
	} {
		for _, kept := range copies {
			kept.catchUp(t, s.Household("home"))
		}
		if step.restart {
			s.Stop()
			s.Restart()
		}
		var sub *nats.Subscription
		if step.subject != "" {
			_, sub = subscribe(t, s, step.subject)
		}
		was := maps.Clone(copies[1].says)
		step.do()
		if sub != nil {
			awaitScene(t, sub, step.says)
		}
		for _, kept := range copies {
			fresh := &wording{viewer: kept.viewer, says: map[string]string{}}
			kept.catchUp(t, s.Household("home"))
			fresh.catchUp(t, s.Household("home"))
			if !maps.Equal(kept.says, fresh.says) {
				t.Fatalf("%s: in the view of %q the subscriber has\n%v\nand Weft says\n%v", step.name, kept.viewer, kept.says, fresh.says)
			}
		}
		if maps.Equal(was, copies[1].says) {
			t.Fatalf("%s: nothing was reworded", step.name)
		}
	}
}
