// Package sdk tests pkg/client and the gateway against the real binary, which pkg may not import.
package sdk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/testkit"
	"github.com/weftlog/weft/services/internal/testkit/peer"
	"github.com/weftlog/weft/services/internal/testkit/wefttest"
	"github.com/weftlog/weft/services/simulator"
)

var check = testkit.Check

// mirror is a copy of the scenes that is kept by watching.
type mirror struct {
	home *client.Household
	cfg  client.WatchConfig

	mu     sync.Mutex
	scenes map[string]event.Scene
}

func (m *mirror) watch(t *testing.T) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ready, done := make(chan struct{}), make(chan error, 1)
	m.cfg.OnReady, m.cfg.OnError = func() { close(ready) }, func(error) {}
	go func() { done <- m.home.Watch(ctx, m.cfg, m.apply) }()
	select {
	case <-ready:
	case err := <-done:
		t.Fatal(err)
	case <-time.After(testkit.Patience):
		t.Fatal("the watch never became ready")
	}
	return func() {
		cancel()
		if !errors.Is(testkit.Receive(t, done), context.Canceled) {
			t.Error("the watch had already ended")
		}
	}
}

func (m *mirror) apply(c client.Change) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cfg.After = c.Resume
	switch {
	case c.Action == client.Reset:
		clear(m.scenes)
	case c.Action == client.Removed:
		delete(m.scenes, c.ID)
	case c.Scene != nil:
		m.scenes[c.ID] = *c.Scene
	}
	return nil
}

func (m *mirror) compare(ctx context.Context) error {
	listed, err := client.Collect(m.home.Scenes(ctx, client.Query{Person: m.cfg.Person, Viewer: m.cfg.Viewer}))
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	extra := maps.Clone(m.scenes)
	for _, want := range listed {
		if got := extra[want.ID]; !got.End.Equal(want.End) || got.Figures != want.Figures || got.Open != want.Open {
			return fmt.Errorf("person %q, viewer %q: watched %+v, listed %+v", m.cfg.Person, m.cfg.Viewer, got, want)
		}
		delete(extra, want.ID)
	}
	if len(extra) > 0 || len(listed) == 0 {
		return fmt.Errorf("person %q, viewer %q: %d listed, and also watched %+v", m.cfg.Person, m.cfg.Viewer, len(listed), extra)
	}
	return nil
}

func TestPublisherAndWatchersOutlastACrash(t *testing.T) {
	s := wefttest.Start(t, "--http", testkit.FreeAddress(t), "--nats", testkit.FreeAddress(t))
	ctx, cancel := context.WithTimeout(t.Context(), 3*testkit.Patience) // A publisher retries for ever.
	defer cancel()
	home := s.Household("lin")
	events := wefttest.Simulate(simulator.Config{})
	for i, e := range events {
		// Her own view then joins scenes that the household sees apart.
		if e.Source == "phone/mei" && e.Type == event.TypeLocationFix {
			events[i].Visibility = event.Private
		}
	}
	var mirrors []*mirror
	for _, cfg := range []client.WatchConfig{{}, {Person: "ethan"}, {Viewer: "mei"}, {}} {
		cfg.NATS = s.NATS
		mirrors = append(mirrors, &mirror{home: home, cfg: cfg, scenes: map[string]event.Scene{}})
	}
	for _, m := range mirrors[:3] {
		defer m.watch(t)()
	}
	goAway := mirrors[3].watch(t)

	p, err := home.NewPublisher(client.PublisherConfig{SpoolDir: t.TempDir(), OnError: func(error) {}})
	check(t, err)
	for i, chunk := range slices.Collect(slices.Chunk(events, len(events)/20)) {
		check(t, p.Publish(ctx, chunk...))
		switch i {
		case 6:
			goAway()
		case 9:
			s.Kill()
		case 12:
			s.Restart()
		}
		if i < 9 || i > 12 {
			check(t, p.Flush(ctx))
		}
	}
	check(t, errors.Join(p.Close(ctx), home.Sync(ctx)))
	defer mirrors[3].watch(t)()
	for _, m := range mirrors {
		testkit.Eventually(t, func() error { return m.compare(ctx) })
	}

	s.Publish("calm", events...)
	if digest, err := home.Digest(ctx, ""); err != nil || digest.Digest != s.Digest("calm") {
		t.Errorf("the crash changed the digest: %v", err)
	}
}

func TestTypedReads(t *testing.T) {
	s, sim := wefttest.Start(t), simulator.Config{}
	ctx, home := t.Context(), s.Household("lin")
	events := wefttest.Simulate(sim)
	position := s.Publish("lin", events...)
	check(t, home.Sync(ctx))

	shared := map[event.Ref]bool{}
	for _, e := range events {
		if e.Visibility != event.Private {
			shared[e.Ref()] = true
		}
	}
	evidence, err := client.Collect(home.Evidence(ctx, client.Query{}))
	if err != nil || len(evidence) != len(shared) || evidence[0].Position == 0 {
		t.Errorf("listed %d events of %d: %v", len(evidence), len(shared), err)
	}
	asked := sim.QuestionTime()
	drives, err := client.Collect(home.Scenes(ctx, client.Query{Kind: "drive", From: asked, To: asked.Add(time.Second), Members: true, Limit: 1, AsOf: position.String()}))
	if err != nil || len(drives) != 1 || len(drives[0].Members) == 0 {
		t.Errorf("the drive to training gave %d scenes: %v", len(drives), err)
	}
	episodes, episodesErr := client.Collect(home.Episodes(ctx, client.Query{Person: "mei"}))
	facts, factsErr := client.Collect(home.Facts(ctx, client.Query{}))
	now, nowErr := home.Now(ctx, client.Query{})
	names, namesErr := s.Households(ctx)
	check(t, errors.Join(episodesErr, factsErr, nowErr, namesErr))
	if len(episodes) == 0 || len(facts) == 0 || now.At.IsZero() || !slices.Equal(names, []string{"lin"}) {
		t.Errorf("%d episodes, %d facts, now %+v, households %v", len(episodes), len(facts), now, names)
	}

	found, err := home.Recall(ctx, client.Question{Query: "basketball training", K: 3, At: asked})
	if err != nil || len(found.Evidence) != 3 || !strings.Contains(found.Context, "Basketball") {
		t.Errorf("recall gave %d events and %q: %v", len(found.Evidence), found.Context, err)
	}

	token := strings.TrimSpace(s.Run("token", "create", "helper", "--role", "assistant", "--household", "lin", "--person", "mei"))
	assistant := &mirror{home: client.New(s.URL, token).Household("lin"), scenes: map[string]event.Scene{},
		cfg: client.WatchConfig{NATS: s.NATS, Viewer: "mei"}}
	defer assistant.watch(t)()
	check(t, assistant.compare(ctx))

	result, err := home.PublishJSON(ctx, [][]byte{[]byte(`{}`), []byte(`{`)})
	if err != nil || len(result.Rejected) != 2 || result.Rejected[0].Field != "specversion" {
		t.Errorf("bad events gave %+v, %v", result, err)
	}
	stranger := client.New(s.URL, "wrong").Household("lin")
	if p, ok := errors.AsType[*client.Problem](stranger.Sync(ctx)); !ok || p.Status != http.StatusUnauthorized || p.Detail == "" {
		t.Errorf("a wrong token gave %v", p)
	}
	if err := stranger.Watch(ctx, client.WatchConfig{NATS: s.NATS}, nil); err == nil {
		t.Error("a wrong token could watch")
	}
}

func TestGatewayAndExample(t *testing.T) {
	const token = "0123456789abcdef"
	dir, address := t.TempDir(), testkit.FreeAddress(t)
	file := filepath.Join(dir, "gateway.yaml")
	check(t, os.WriteFile(file, fmt.Appendf(nil, "household: lin\nlisten: %s\nsources: [{kind: owntracks, person: mei, token: %s}]", address, token), 0o600))
	s := wefttest.Start(t, "--gateway", file)
	testkit.Eventually(t, func() error {
		resp, err := http.Post("http://mei:"+token+"@"+address+"/owntracks", "application/json",
			strings.NewReader(`{"_type":"location","tst":1700000000,"lat":52.5,"lon":13.4}`))
		if err == nil {
			err = resp.Body.Close()
		}
		return err
	})
	s.Stop()
	s.Restart()

	example := exec.Command("go", "run", "./pkg/client/examples/gateway", "-data", s.Dir, "-household", "lin", "-spool", t.TempDir())
	example.Dir, example.Stdin = peer.Root(t), strings.NewReader("Buy oat milk\n")
	if output, err := example.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s.Digest("lin")
	if got := s.Query("SELECT type, person FROM weft.evidence ORDER BY time"); got != "location.fix\tmei\nnote.written\t" {
		t.Errorf("the evidence is %q", got)
	}
}
