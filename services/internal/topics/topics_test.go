package topics_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/topics"
)

// wire runs a publisher on the simulated clock, and notes what it sends.
type wire struct {
	*topics.Publisher
	t     *testing.T
	began time.Time
	stop  context.CancelFunc

	mu   sync.Mutex
	sent []string
}

func onWire(t *testing.T, test func(*wire)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		w := &wire{t: t, began: time.Now(), stop: stop}
		w.Publisher = topics.New(conn{w}, slog.New(slog.DiscardHandler))
		go w.Run(ctx)
		test(w)
	})
}

type conn struct{ *wire }

func (c conn) Publish(subject string, data []byte) error {
	var m struct {
		Type     string
		Position event.Position
	}
	err := json.Unmarshal(data, &m)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent = append(c.sent, fmt.Sprintf("%s %s %s %d", time.Since(c.began), subject, m.Type, uint64(m.Position)))
	return err
}

// scene makes a stay that closes some time after the test began.
func (w *wire) scene(closes time.Duration, people ...string) *model.Scene {
	s := &model.Scene{Closes: w.began.Add(closes)}
	s.ID, s.Kind, s.People = "s1", "stay", people
	return s
}

func (w *wire) change(u topics.Update, c memory.Change) {
	c.Key = memory.Key{Class: memory.Scene, ID: "s1"}
	u.Household = "home"
	u.Changes = []memory.Change{c}
	u.Gazetteers = topics.Gazetteers{c.Viewer: graph.NewGazetteer(nil)}
	w.Publish(w.t.Context(), u)
	synctest.Wait()
}

// expect lets two minutes pass, and compares all that was sent.
func (w *wire) expect(want ...string) {
	w.t.Helper()
	time.Sleep(2 * time.Minute)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.sent, want) {
		w.t.Errorf("sent:\n%s\nwant:\n%s", strings.Join(w.sent, "\n"), strings.Join(want, "\n"))
	}
}

func at(position event.Position) topics.Update { return topics.Update{Position: position} }

func TestUpdatesCoalesceAndTheClockCloses(t *testing.T) {
	onWire(t, func(w *wire) {
		scene := w.scene(time.Minute, "mei")
		w.change(at(1), memory.Change{After: scene})
		for position := range event.Position(3) {
			time.Sleep(200 * time.Millisecond)
			w.change(at(2+position), memory.Change{Before: scene, After: scene})
		}
		time.Sleep(5 * time.Second)
		w.change(at(5), memory.Change{Before: scene, After: scene})
		w.expect(
			"0s weft.scenes.home.mei.stay scene.opened 1",
			"1s weft.scenes.home.mei.stay scene.updated 4",
			"5.6s weft.scenes.home.mei.stay scene.updated 5",
			"1m0s weft.scenes.home.mei.stay scene.closed 5",
		)
	})
}

func TestASceneThatIsOverOnlyClosesAndCanReopen(t *testing.T) {
	onWire(t, func(w *wire) {
		over, open := w.scene(-time.Minute), w.scene(2*time.Hour)
		w.change(at(1), memory.Change{After: over})
		w.change(at(2), memory.Change{Before: over, After: open})
		w.expect("0s weft.scenes.home._.stay scene.closed 1", "0s weft.scenes.home._.stay scene.opened 2")
	})
}

func TestARemovalGoesAtOnceAndNothingFollowsIt(t *testing.T) {
	onWire(t, func(w *wire) {
		mei, jun := w.scene(time.Minute, "mei"), w.scene(time.Minute, "jun")
		w.change(at(1), memory.Change{After: mei})
		w.change(at(2), memory.Change{Before: mei, After: jun})
		w.change(at(3), memory.Change{Before: jun, After: jun})
		w.change(at(4), memory.Change{Before: jun})
		w.expect(
			"0s weft.scenes.home.mei.stay scene.opened 1",
			"0s weft.scenes.home.mei.stay scene.removed 2",
			"0s weft.scenes.home.jun.stay scene.opened 2",
			"0s weft.scenes.home.jun.stay scene.removed 4",
		)
	})
}

func TestOfWhatWasAnnouncedOnlyTheClosingIsTold(t *testing.T) {
	onWire(t, func(w *wire) {
		w.change(topics.Update{Position: 1, Announced: true}, memory.Change{After: w.scene(time.Minute, "mei")})
		w.expect("1m0s weft.scenes.home.mei.stay scene.closed 1")
	})
}

func TestAPrivateTopicCarriesOnlyWhatTheHouseholdLacks(t *testing.T) {
	onWire(t, func(w *wire) {
		scene := w.scene(-time.Minute, "mei")
		w.change(at(1), memory.Change{Viewer: "jun", After: scene})
		w.change(at(2), memory.Change{Viewer: "jun", Before: scene, After: scene, OwnAfter: true})
		w.change(at(3), memory.Change{Viewer: "jun", Before: scene, After: scene, OwnBefore: true})
		w.expect("0s weft.private.home.jun.scenes.stay scene.closed 2", "0s weft.private.home.jun.scenes.stay scene.removed 3")
	})
}

func TestLettingGoSendsTheHeldUpdateAndNoClosing(t *testing.T) {
	for name, letGo := range map[string]func(*wire){
		"unwatch": func(w *wire) { w.Unwatch(w.t.Context(), func(household string) bool { return household == "home" }) },
		"stop":    func(w *wire) { w.stop() },
	} {
		t.Run(name, func(t *testing.T) {
			onWire(t, func(w *wire) {
				scene := w.scene(time.Minute, "mei")
				w.change(at(1), memory.Change{After: scene})
				w.change(at(2), memory.Change{Before: scene, After: scene})
				letGo(w)
				w.expect("0s weft.scenes.home.mei.stay scene.opened 1", "0s weft.scenes.home.mei.stay scene.updated 2")
			})
		})
	}
}
