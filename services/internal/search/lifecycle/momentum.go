package lifecycle

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// touch is one use, pin or correction of whatever holds an anchor.
type touch struct {
	event.Anchor
	by    *model.Evidence
	keeps bool // It stops the memory from ever fading.
}

// clock measures momentum at one time. It counts only the days on which something happened, so a
// holiday from one's devices costs nothing.
type clock struct {
	*Memory
	at time.Time
	// days is the start of each active day up to that time.
	days    []time.Time
	byRef   map[event.Ref][]touch
	byTrack map[string][]touch // In the order of their anchors' times.
	// kept is the entities and properties that feedback has spoken of.
	kept map[[2]string]bool
}

func (m *Memory) clockAt(at time.Time) *clock {
	c := &clock{Memory: m, at: at, byRef: map[event.Ref][]touch{}, byTrack: map[string][]touch{}, kept: map[[2]string]bool{}}
	for start := range m.activity {
		if t := time.Unix(0, start).In(m.Setting.Zone); !t.After(at) {
			c.days = append(c.days, time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location()))
		}
	}
	slices.SortFunc(c.days, time.Time.Compare)
	c.days = slices.CompactFunc(c.days, time.Time.Equal)

	note := func(e *model.Evidence, anchors []event.Anchor, keeps bool) {
		for _, a := range anchors {
			t := touch{a, e, keeps}
			c.byRef[a.Ref] = append(c.byRef[a.Ref], t)
			c.byTrack[a.Track] = append(c.byTrack[a.Track], t)
		}
	}
	for _, e := range m.byType[event.TypeMemoryUsed] {
		note(e, e.Data.(*event.MemoryUsed).Anchors, false)
	}
	for _, e := range m.byType[event.TypeFeedback] {
		switch f := e.Data.(*event.Feedback); {
		case f.Scope == event.ThisTask || f.Action == event.Retract:
		case f.Target != "fact":
			note(e, f.Anchors, true)
		case f.Action == event.Pin:
			c.kept[[2]string{f.Entity, f.Property}] = true
		}
	}
	for _, touches := range c.byTrack {
		slices.SortFunc(touches, func(a, b touch) int { return a.Time.Compare(b.Time) })
	}
	return c
}

// touchesOf lists, in the order they were made, the touches of an output's evidence: one for each event.
func (c *clock) touchesOf(output memory.Output) (touches []touch) {
	var refs []event.Ref
	if fact, ok := output.(*event.Fact); ok {
		refs = fact.Evidence
	} else if holding := memory.HoldingOf(output); holding != nil {
		refs = holding.Refs
		for _, span := range holding.Spans {
			track := c.byTrack[span.Track]
			i := sort.Search(len(track), func(i int) bool { return track[i].Time.UnixNano() >= span.From })
			for ; i < len(track) && track[i].Time.UnixNano() <= span.To; i++ {
				touches = append(touches, track[i])
			}
		}
	}
	for _, ref := range refs {
		touches = append(touches, c.byRef[ref]...)
	}
	slices.SortFunc(touches, func(a, b touch) int { return model.Compare(a.by, b.by) })
	return slices.CompactFunc(touches, func(a, b touch) bool { return a.by == b.by })
}

// daysUpTo counts the active days that had begun by a time.
func (c *clock) daysUpTo(t time.Time) int {
	return sort.Search(len(c.days), func(i int) bool { return c.days[i].After(t) })
}

// momentum is 1 for what is fresh, still holds, or is kept by feedback. earned is the part of it
// that is owed to use or feedback.
func (c *clock) momentum(output memory.Output) (momentum, earned float64) {
	rules, head := c.Setting.Strategy.Life, memory.HeadOf(output)
	touches := c.touchesOf(output)
	fact, _ := output.(*event.Fact)
	if fact != nil && c.kept[[2]string{fact.Entity, fact.Property}] || slices.ContainsFunc(touches, func(t touch) bool { return t.keeps }) {
		return 1, 1
	}
	if head.End.IsZero() || head.Class == memory.Day {
		return 1, 0
	}

	fade := rules.FadePerDay
	if head.Class == memory.Episode {
		fade *= rules.EpisodeFade
	}
	momentum, day := 1.0, c.daysUpTo(head.End)
	ageTo := func(later int) {
		left := math.Pow(1-fade, float64(max(later-day, 0)))
		momentum, earned, day = momentum*left, earned*left, max(later, day)
	}
	for _, t := range touches {
		ageTo(c.daysUpTo(t.by.Time))
		momentum, earned = min(1, momentum+rules.UseRestores), min(1, earned+rules.UseRestores)
	}
	ageTo(len(c.days))
	return momentum, earned
}

func compareHeads(a, b memory.Head) int {
	return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Class, b.Class), cmp.Compare(a.ID, b.ID))
}
