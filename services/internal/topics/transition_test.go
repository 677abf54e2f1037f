package topics_test

import (
	"testing"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/topics"
)

func liveAt(position event.Position) topics.Update {
	return topics.Update{Position: position, Live: true}
}

// trip makes a trip of Mei's that is in doubt, and then closes, some time after the test began.
func (w *wire) trip(kind string, doubted, closes time.Duration) *model.Scene {
	s := w.scene(closes, "mei")
	s.Kind, s.ModeConfidence, s.End, s.Doubted = kind, 1, w.began, w.began.Add(doubted)
	return s
}

// guess makes a trip whose mode is only a guess.
func (w *wire) guess(kind string, closes time.Duration) *model.Scene {
	s := w.trip(kind, 0, closes)
	s.ModeConfidence = 0.5
	return s
}

func TestTheFirstLiveMessageOnASubjectIsAnOpening(t *testing.T) {
	onWire(t, func(w *wire) {
		alone, joined, over := w.scene(time.Hour, "mei"), w.scene(time.Hour, "jun", "mei"), w.scene(-time.Second, "ann", "jun", "mei")
		w.change(liveAt(1), memory.Change{After: alone})
		w.change(liveAt(2), memory.Change{Before: alone, After: joined})
		w.change(liveAt(3), memory.Change{Before: joined, After: over})
		w.expect(
			"0s weft.scenes.home.mei.stay scene.opened 1",
			"0s weft.scenes.home.jun.stay scene.opened 2",
			"0s weft.scenes.home.mei.stay scene.updated 2",
			"0s weft.scenes.home.jun.stay scene.closed 3",
			"0s weft.scenes.home.mei.stay scene.closed 3",
			"0s weft.scenes.home.ann.stay scene.opened 3",
			"0s weft.scenes.home.ann.stay scene.closed 3",
		)
	})
}

func TestWhatIsUndoneWhileInDoubtIsNeverAnnounced(t *testing.T) {
	onWire(t, func(w *wire) {
		stray := w.trip("drive", 10*time.Minute, time.Hour)
		w.change(liveAt(1), memory.Change{After: stray})
		time.Sleep(2 * time.Minute)
		w.change(liveAt(2), memory.Change{Before: stray})
		w.expect()
	})
}

func TestAnOpeningWaitsUntilTheDoubtEndsOrItHasLasted(t *testing.T) {
	for doubted, sent := range map[time.Duration]string{-time.Minute: "0s", time.Minute: "1m0s", 10 * time.Minute: "3m0s", time.Hour: "0s"} {
		onWire(t, func(w *wire) {
			w.change(liveAt(1), memory.Change{After: w.trip("drive", doubted, 2*time.Hour)})
			time.Sleep(2 * time.Minute)
			w.expect(sent + " weft.scenes.home.mei.drive scene.opened 1")
		})
	}
}

func TestABriefReopeningIsOnlyAnUpdate(t *testing.T) {
	onWire(t, func(w *wire) {
		arrived, creeping := w.trip("drive", 0, 10*time.Second), w.trip("drive", 0, time.Minute)
		w.change(liveAt(1), memory.Change{After: arrived})
		time.Sleep(30 * time.Second)
		w.change(liveAt(2), memory.Change{Before: arrived, After: creeping})
		w.expect(
			"0s weft.scenes.home.mei.drive scene.opened 1",
			"10s weft.scenes.home.mei.drive scene.closed 1",
			"1m0s weft.scenes.home.mei.drive scene.updated 2",
		)
	})
}

func TestAReopeningMustOutlastAStrayFix(t *testing.T) {
	onWire(t, func(w *wire) {
		arrived, goingOn := w.trip("drive", 0, 10*time.Second), w.trip("drive", 0, time.Hour)
		w.change(liveAt(1), memory.Change{After: arrived})
		time.Sleep(time.Minute)
		w.change(liveAt(2), memory.Change{Before: arrived, After: goingOn})
		time.Sleep(12 * time.Minute)
		w.expect(
			"0s weft.scenes.home.mei.drive scene.opened 1",
			"10s weft.scenes.home.mei.drive scene.closed 1",
			"13m0s weft.scenes.home.mei.drive scene.opened 2",
		)
	})
}

func TestAWalkThatIsDatedBackAndATripThatNothingSawMustLast(t *testing.T) {
	for kind, sent := range map[string]string{"walk": "3m0s", "stay": "3m0s", "drive": "30m0s"} {
		onWire(t, func(w *wire) {
			found := w.trip(kind, -time.Minute, time.Hour)
			found.Inferred = kind == "drive"
			w.change(liveAt(1), memory.Change{After: found})
			time.Sleep(30 * time.Minute)
			w.expect(sent + " weft.scenes.home.mei." + kind + " scene.opened 1")
		})
	}
}

func TestOnlyAnUploadBehindTheWatermarkWaitsForItsRest(t *testing.T) {
	for name, c := range map[string]struct {
		first, second time.Duration
		sent          string
	}{
		"backfill in order":     {-3 * time.Hour, -2 * time.Hour, "0s"},
		"a replay out of order": {-48 * time.Hour, -50 * time.Hour, "0s"},
		"a late upload":         {0, -2 * time.Hour, "2s"},
		"a clock that is ahead": {time.Hour, -2 * time.Hour, "2s"},
	} {
		t.Run(name, func(t *testing.T) {
			onWire(t, func(w *wire) {
				upload := func(at time.Duration) topics.Update {
					e := event.New("phone/mei", "1", w.began.Add(at), &event.LocationFix{Lat: 1, Lon: 1})
					return topics.Update{Position: 1, Evidence: []*model.Evidence{model.NewEvidence(e, 1, w.began)}}
				}
				w.change(upload(c.first), memory.Change{})
				w.change(upload(c.second), memory.Change{After: w.trip("drive", -2*time.Hour, -time.Hour)})
				w.expect(c.sent + " weft.scenes.home.mei.drive scene.closed 1")
			})
		})
	}
}

func TestABatchOfTheLastMinutesWaitsOnlyForItsRest(t *testing.T) {
	onWire(t, func(w *wire) {
		u := liveAt(1)
		e := event.New("phone/mei", "1", w.began.Add(-5*time.Minute), &event.LocationFix{Lat: 1, Lon: 1})
		u.Evidence = []*model.Evidence{model.NewEvidence(e, 1, w.began)}
		w.change(u, memory.Change{After: w.trip("walk", -6*time.Minute, time.Hour)})
		w.expect("2s weft.scenes.home.mei.walk scene.opened 1")
	})
}

func TestWhatASettingRemovesIsNotInDoubt(t *testing.T) {
	onWire(t, func(w *wire) {
		u := liveAt(1)
		e := event.New("phone/mei", "1", w.began, &event.LocationZone{Place: "School", Lat: 1, Lon: 1, RadiusM: 100})
		u.Evidence = []*model.Evidence{model.NewEvidence(e, 1, w.began)}
		w.change(u, memory.Change{Before: w.trip("drive", 0, 0)})
		w.expect("2s weft.scenes.home.mei.drive scene.removed 1")
	})
}

func TestAWalkInDoubtWaitsForTheStayThatMayTakeItIn(t *testing.T) {
	onWire(t, func(w *wire) {
		w.change(liveAt(1), memory.Change{After: w.trip("walk", 10*time.Minute, time.Hour)})
		time.Sleep(5 * time.Minute)
		w.expect("5m0s weft.scenes.home.mei.walk scene.opened 1")
	})
}

func TestAGuessMovesATripOnlyLongAfterItHasClosed(t *testing.T) {
	onWire(t, func(w *wire) {
		drive, bus := w.guess("drive", time.Hour), w.guess("transit", 3*time.Minute)
		w.change(liveAt(1), memory.Change{After: drive})
		time.Sleep(2 * time.Minute)
		w.change(liveAt(2), memory.Change{Before: drive, After: bus})
		time.Sleep(31 * time.Minute)
		w.expect(
			"1m0s weft.scenes.home.mei.drive scene.opened 1",
			"2m0s weft.scenes.home.mei.drive scene.updated 2",
			"3m0s weft.scenes.home.mei.drive scene.closed 2",
			"33m0s weft.scenes.home.mei.drive scene.removed 2",
			"33m0s weft.scenes.home.mei.transit scene.opened 2",
			"33m0s weft.scenes.home.mei.transit scene.closed 2",
		)
	})
}

func TestAStayClosesForAllWhoWereToldOfIt(t *testing.T) {
	onWire(t, func(w *wire) {
		both, alone := w.trip("stay", 0, time.Hour), w.trip("stay", 0, 0)
		both.People = []string{"jun", "mei"}
		again := *alone
		again.People = both.People
		w.change(liveAt(1), memory.Change{After: both})
		time.Sleep(4 * time.Minute)
		w.change(liveAt(2), memory.Change{Before: both, After: alone})
		time.Sleep(10 * time.Minute)
		w.change(liveAt(3), memory.Change{Before: alone, After: &again})
		w.expect(
			"3m0s weft.scenes.home.jun.stay scene.opened 1",
			"3m0s weft.scenes.home.mei.stay scene.opened 1",
			"4m0s weft.scenes.home.jun.stay scene.closed 2",
			"4m0s weft.scenes.home.mei.stay scene.closed 2",
			"14m0s weft.scenes.home.jun.stay scene.updated 3",
			"14m0s weft.scenes.home.mei.stay scene.updated 3",
		)
	})
}

func TestAStayThatIsFoundWhenItIsOverMustLast(t *testing.T) {
	onWire(t, func(w *wire) {
		wait := w.trip("stay", 0, 0)
		w.change(liveAt(1), memory.Change{After: wait})
		time.Sleep(10 * time.Minute)
		w.change(liveAt(2), memory.Change{Before: wait})
		w.change(liveAt(3), memory.Change{After: wait})
		time.Sleep(30 * time.Minute)
		w.expect("40m0s weft.scenes.home.mei.stay scene.opened 3", "40m0s weft.scenes.home.mei.stay scene.closed 3")
	})
}

func TestAForgetSendsTheRemovalsThatWait(t *testing.T) {
	onWire(t, func(w *wire) {
		w.change(liveAt(1), memory.Change{Before: w.trip("stay", 0, 0)})
		time.Sleep(10 * time.Minute)
		w.change(topics.Update{Position: 2, Reconciled: true}, memory.Change{})
		w.expect("10m0s weft.scenes.home.mei.stay scene.removed 1")
	})
}

func TestStoppingSendsWhatIsInDoubt(t *testing.T) {
	onWire(t, func(w *wire) {
		w.change(liveAt(1), memory.Change{After: w.trip("drive", time.Minute, time.Hour)})
		w.stop()
		w.expect("0s weft.scenes.home.mei.drive scene.opened 1")
	})
}
