package live

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

// guard is the farthest that a group can be from the events of the pieces that it joins or looks at.
const guard = fusion.MaxReach + 2*maxGrain

// window is a range of event time that is held in memory, for every view.
type window struct {
	// held is where new evidence could change what it holds. An unbounded end means that the
	// household has no evidence beyond it.
	held memory.Interval
	// sound is where its pieces, scenes and days are those of the whole history.
	sound memory.Interval
	// raw is where it still has the events themselves.
	raw       memory.Interval
	dataflows map[string]*dataflow
	// latest is the time of the newest event, and reached that of the last step's oldest.
	latest, reached int64
	// unused says that it was just loaded, so that it is extended if it cannot serve a step.
	unused bool
	// reads counts the ranges that it was loaded from.
	reads int
}

// fusable returns, sorted, the loaded events that a window takes. Its calendar entries come from the globals.
func fusable(evidence []*model.Evidence) []*model.Evidence {
	evidence = model.Filter(evidence, func(e *model.Evidence) bool { return !e.Deleted && !calendar.IsEntry(e) })
	slices.SortFunc(evidence, model.Compare)
	return evidence
}

// widened is the range to load for a step that relied on more than the window could serve.
func (w *window) widened(relied, span memory.Interval) memory.Interval {
	wider := firstRange(relied)
	// A window that reaches an end of the evidence has no end there, and would widen to all of history.
	if filled := w.held.Intersect(span); w.unused && !filled.Empty() {
		wider = wider.Union(filled.Pad(leastExtension))
	}
	return wider
}

func (w *window) whole() bool { return w.sound == memory.Always && w.raw == memory.Always }

// trim evicts what an event that is at most keep late cannot need.
func (w *window) trim(keep time.Duration) {
	if w.latest == math.MinInt64 {
		return
	}
	latest := min(w.latest, w.reached)
	floor, reported := latest-int64(keep), reportedFrom(latest, keep)
	sound := dayInterval(int(portable.FloorDiv(floor, 24*time.Hour)) - 1).From
	for _, flow := range w.dataflows {
		sound = min(sound, flow.reachFrom(floor-int64(guard)))
	}
	daysFrom := sound
	for _, flow := range w.dataflows {
		sound = min(sound, flow.consultedFrom(daysFrom))
	}
	for _, flow := range w.dataflows {
		if dropped := flow.dropEvents(floor - int64(maxGrain)); flow.dropPieces(floor, reported) || dropped {
			w.raw.From = max(w.raw.From, floor-int64(maxGrain))
		}
		if flow.dropDays(sound) {
			w.sound.From = max(w.sound.From, sound)
		}
	}
	if w.sound.From == sound {
		kept := memory.Interval{From: sound, To: sound}
		for _, flow := range w.dataflows {
			for _, g := range flow.groups {
				kept = kept.Union(g.Interval)
			}
		}
		w.held.From = max(w.held.From, kept.Pad(2*guard).From)
	}
}

// reachFrom is the earliest time that a step relies on if it changes a group that ends after t.
func (f *dataflow) reachFrom(t int64) int64 {
	reach := t
	for _, g := range f.groups {
		if g.To < t || g.evicted() {
			continue
		}
		reach = min(reach, g.From)
		for _, scene := range g.scenes {
			first, _ := episode.Days(scene, f.setting)
			reach = min(reach, dayInterval(first).From)
		}
	}
	return reach
}

// dropEvents evicts the dense tracks' events before t, and reports whether there were any.
func (f *dataflow) dropEvents(t int64) (dropped bool) {
	for _, track := range f.tracks {
		if i := model.FirstAt(track.events, t); i > 0 {
			track.events, dropped = slices.Clone(track.events[i:]), true
		}
	}
	return dropped
}

// dropDays evicts the days that begin before t, and reports whether there were any.
func (f *dataflow) dropDays(t int64) (dropped bool) {
	needed := func(scene *model.Scene) bool {
		_, last := episode.Days(scene, f.setting)
		return dayInterval(last).From >= t
	}
	days := len(f.days)
	maps.DeleteFunc(f.days, func(n int, _ *day) bool { return dayInterval(n).From < t })
	for _, g := range slices.Clone(f.groups) {
		if !g.evicted() || slices.ContainsFunc(g.scenes, needed) {
			continue
		}
		f.dropGroup(g)
		for _, scene := range g.scenes {
			delete(f.scenes, scene.ID)
		}
	}
	return f.evictSamples(t) || len(f.days) < days
}

// samplesPerEvent is how many of a day's samples of steps weigh about as much as an event.
const samplesPerEvent = 8

// size counts the events that the window holds, its blocks, which weigh about as much, and its days' samples. What a
// person's view shares with the household's counts once.
func (w *window) size() (n int) {
	for viewer, flow := range w.dataflows {
		n += flow.samplesHeld() / samplesPerEvent
		for _, one := range flow.singles {
			if viewer == "" || one.evidence.Private {
				n++
			}
		}
		for _, track := range flow.tracks {
			if viewer == "" || track.private {
				n += len(track.events) + len(track.blocks)
			}
		}
	}
	return n
}
