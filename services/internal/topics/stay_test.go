package topics_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weftlog/weft/services/internal/testkit/livetest"
	"github.com/weftlog/weft/services/internal/testkit/story"
)

func TestAStayOpensOnceOnEachSubject(t *testing.T) {
	for name, c := range map[string]struct {
		story  string
		people []string
	}{
		"though a sleepy phone jumps": {`
			still phone/mei@mei 11:00-11:49 at=5000,0 every=7m
			still phone/mei@mei 12:17-12:18 at=5000,120 every=1h accuracy=110
			still phone/mei@mei 12:44-12:45 at=5000,0 every=1h
			still phone/mei@mei 13:27-13:28 at=5000,0 every=1h`,
			[]string{"mei"}},
		"though one phone falls asleep as they arrive": {`
			go phone/jun@jun 09:05-09:18 via=4000,0;5000,0 every=20s speed
			go phone/mei@mei 09:05-09:18 via=4000,0;5000,0 every=20s speed
			still phone/jun@jun 09:18:20-11:00 at=5000,0 every=1m
			still phone/mei@mei 09:18:20-09:22 at=5000,0 every=20s
			still phone/mei@mei 10:07-11:00 at=5000,0 every=25m`,
			[]string{"jun", "mei"}},
		"though a meeting falls early in it": {`
			send phone/calendar@mei 08:00 calendar.entry {"title": "Stand-up", "place": "Room 4", "start": "T10:00", "end": "T10:15"}
			still phone/mei@mei 09:15-13:00 at=5000,0 every=5m`,
			[]string{"mei"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := livetest.New(t)
			p.Play(livetest.OnTime(story.Events(t, c.story)))
			p.WaitUntil(p.Now.Add(time.Hour))
			var people, ids []string
			for _, m := range p.Heard {
				person, kind := personAndKind(m.Subject)
				if m.Action == "opened" && onTimeline(kind) && !isTrip(kind) {
					people, ids = append(people, person), append(ids, m.Scene.ID)
				}
			}
			if !slices.Equal(people, c.people) || len(slices.Compact(slices.Clone(ids))) != 1 {
				t.Errorf("opened %v for %v, want one stay for %v", ids, people, c.people)
			}
		})
	}
}
