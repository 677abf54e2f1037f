package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
)

func subscribe(t *testing.T, s *wefttest.Server, subject string) (*nats.Conn, *nats.Subscription) {
	conn := testkit.Must(nats.Connect(s.NATS, nats.Token(s.Token)))
	t.Cleanup(conn.Close)
	sub := testkit.Must(conn.SubscribeSync(subject))
	if err := conn.Flush(); err != nil {
		t.Fatal(err)
	}
	return conn, sub
}

// drive is a fix every ten seconds, at 15 m/s, up to a time.
func drive(person string, until time.Time, fixes int) []event.Event {
	events := make([]event.Event, fixes)
	for i := range events {
		at := until.Add(time.Duration(i-fixes+1) * 10 * time.Second)
		events[i] = event.New("car/ev", fmt.Sprint(i), at, &event.LocationFix{Lat: 48 + float64(i)*0.00135, Lon: 11, SpeedMPS: new(15.0)})
		events[i].Person = person
	}
	return events
}

func TestAStockPublishBecomesALiveSceneOnTheTopic(t *testing.T) {
	s := start(t)
	conn, sub := subscribe(t, s, "weft.scenes.home.*.drive")
	js := testkit.Must(jetstream.New(conn))
	events := drive("mei", time.Now(), 60)
	testkit.Must(js.Publish(t.Context(), "weft.ingest.home", testkit.Must(json.Marshal(events[:30]))))
	first := testkit.Must(sub.NextMsg(testkit.Patience))
	opened := gjson.ParseBytes(first.Data)
	if first.Subject != "weft.scenes.home.mei.drive" || opened.Get("type").Str != "scene.opened" || !opened.Get("live").Bool() || !opened.Get("data.open").Bool() {
		t.Fatalf("%s: %s", first.Subject, first.Data)
	}

	for _, e := range events[30:] {
		testkit.Must(js.Publish(t.Context(), "weft.ingest.home", testkit.Must(json.Marshal(e))))
	}
	testkit.Until(t, "the scene has every fix", func() bool {
		update := gjson.ParseBytes(testkit.Must(sub.NextMsg(testkit.Patience)).Data)
		if update.Get("type").Str != "scene.updated" || update.Get("data.id").Str != opened.Get("data.id").Str {
			t.Fatalf("a growing drive gave %s", update.Raw)
		}
		return update.Get("data.figures.events").Int() == 60
	})
}

func TestClosingIsAnnouncedByTheClockEvenAfterARestart(t *testing.T) {
	s := start(t)
	turn := func(id string, at time.Time) event.Event {
		return event.New("assistant/chat", id, at, &event.DialogueTurn{Conversation: "c", Speaker: "user", Text: "Book a table for two."})
	}
	last := time.Now().Add(-120*time.Minute + 8*time.Second)
	s.Publish("home", turn("1", last.Add(-time.Second)), turn("2", last))
	s.Digest("home")
	s.Stop()
	s.Restart()
	_, sub := subscribe(t, s, "weft.episodes.home.>")
	// On a machine too slow to restart in time, it has closed already, and reading says so.
	if episodes := testkit.Must(client.Collect(s.Household("home").Episodes(t.Context(), client.Query{}))); len(episodes) != 1 {
		t.Fatalf("%d episodes", len(episodes))
	} else if !episodes[0].Open && time.Since(last) >= 120*time.Minute {
		return
	}
	if closed := gjson.ParseBytes(testkit.Must(sub.NextMsg(testkit.Patience)).Data); closed.Get("type").Str != "episode.closed" || closed.Get("data.open").Bool() {
		t.Errorf("got %s", closed.Raw)
	}
}

// mirror is a subscriber's copy of the scenes: each id's highest position, and whether it is gone.
type mirror map[string]mirrored

type mirrored struct {
	position string
	removed  bool
}

func (m mirror) take(id, position string, removed bool) {
	if position >= m[id].position {
		m[id] = mirrored{position, removed}
	}
}

func (m mirror) catchUp(t *testing.T, h *client.Household, after event.Position, q client.Query) event.Position {
	changes := testkit.Must(h.Changes(t.Context(), after, q))
	for _, scene := range changes.Scenes {
		m.take(scene.ID, scene.Position.String(), false)
	}
	for _, removal := range changes.Removed {
		m.take(removal.ID, removal.Position.String(), true)
	}
	return changes.Position
}

func (m mirror) equals(scenes []event.Scene) bool {
	have, want := maps.Clone(m), mirror{}
	maps.DeleteFunc(have, func(_ string, scene mirrored) bool { return scene.removed })
	for _, scene := range scenes {
		want.take(scene.ID, scene.Position.String(), false)
	}
	return len(want) > 0 && maps.Equal(have, want)
}

func TestASubscriberThatWasAwayMissesNothing(t *testing.T) {
	s := start(t)
	h, q := s.Household("home"), client.Query{Person: "ethan"}
	batches := slices.Collect(slices.Chunk(simulate(8, 1), 25))
	publish := func(batches [][]event.Event) {
		for _, batch := range batches {
			s.Publish("home", batch...)
		}
	}

	m := mirror{}
	publish(batches[:50])
	position := m.catchUp(t, h, 0, q)
	publish(batches[50:100])
	s.Kill()
	s.Restart()
	h = s.Household("home")
	_, sub := subscribe(t, s, "weft.scenes.home.ethan.*")
	m.catchUp(t, h, position, q)
	if !m.equals(testkit.Must(client.Collect(h.Scenes(t.Context(), q)))) {
		t.Fatal("after catching up, the subscriber's scenes differ from the list")
	}

	publish(batches[100:])
	want := testkit.Must(client.Collect(h.Scenes(t.Context(), q)))
	deadline := time.Now().Add(testkit.Patience)
	for !m.equals(want) {
		message, err := sub.NextMsg(time.Until(deadline))
		if err != nil {
			t.Fatalf("the topic never brought the subscriber to the listed scenes: %v", err)
		}
		e := gjson.ParseBytes(message.Data)
		if e.Get("live").Bool() {
			t.Fatalf("backfill is marked live: %s", e.Raw)
		}
		m.take(e.Get("data.id").Str, e.Get("data.position").Str, e.Get("type").Str == "scene.removed")
	}
}

func TestPrivateScenesGoOnlyToTheirPersonsTopic(t *testing.T) {
	s := start(t)
	conn, sub := subscribe(t, s, "weft.>")
	events := drive("mei", time.Now().Add(-time.Hour), 30)
	for i := range events {
		events[i].Visibility = event.Private
	}
	testkit.Must(conn.Request("weft.ingest.home", testkit.Must(json.Marshal(events)), testkit.Patience))
	testkit.Until(t, "the drive is announced", func() bool {
		message := testkit.Must(sub.NextMsg(testkit.Patience))
		if !strings.HasPrefix(message.Subject, "weft.private.home.mei.") {
			t.Fatalf("%s: %s", message.Subject, message.Data)
		}
		return strings.HasSuffix(message.Subject, ".scenes.drive")
	})
	for viewer, want := range map[string]int{"": 0, "jun": 0, "mei": 1} {
		if got := testkit.Must(client.Collect(s.Household("home").Scenes(t.Context(), client.Query{Viewer: viewer}))); len(got) != want {
			t.Errorf("viewer %q sees %d scenes, want %d", viewer, len(got), want)
		}
	}
	if rows := s.Query("SELECT (SELECT count() FROM evidence) + (SELECT count() FROM scenes) + (SELECT count() FROM facts)"); rows != "0" {
		t.Errorf("SQL shows %s private rows", rows)
	}
}

func TestWatchPrintsAScene(t *testing.T) {
	s := start(t)
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	defer cancel()
	watch := s.Command(ctx, "watch", "scenes", "--household", "home", "--url", s.URL, "--token", s.Token)
	stdout, stderr := bufio.NewReader(testkit.Must(watch.StdoutPipe())), bufio.NewReader(testkit.Must(watch.StderrPipe()))
	if err := watch.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = watch.Wait() }) // The end of its context kills it.
	if line := testkit.Must(stderr.ReadString('\n')); !strings.HasPrefix(line, "Watching") {
		t.Fatal(line)
	}
	s.Publish("home", drive("mei", time.Now(), 30)...)
	if line := testkit.Must(stdout.ReadString('\n')); !strings.Contains(line, "scene opened") || !strings.Contains(line, "Mei drove") {
		t.Error(line)
	}
}
