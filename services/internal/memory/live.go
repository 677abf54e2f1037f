package memory

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// maxWindows lets a backfill and a late upload run beside live evidence.
	maxWindows = 3
	// loadSlack is loaded either side of a step: enough for its local days and a night's stay.
	loadSlack = 3 * 24 * time.Hour
)

// Live keeps one household's memory equal to Derive of all its evidence, at a cost that depends
// on what changed. It holds only some windows of the evidence, and asks for others as needed.
// It is not safe for concurrent use.
type Live struct {
	// span covers all the evidence so far.
	span    Interval
	winners map[itemKey]*model.Evidence
	viewers []string // Sorted, so the household's own view is first.
	views   map[string]*liveView
	windows []*window // The most recently used first.
}

// History is what Live must know of a household's past.
type History struct {
	// Span covers every event's interval, if there are any.
	Span Interval
	// Viewers is the people who have private evidence.
	Viewers []string
	// Evidence is at least every event that has an item or one of HistoryTypes.
	Evidence []*model.Evidence
	// Scenes is, by viewer, at least every scene of graph.SceneKinds.
	Scenes map[string][]*model.Scene
}

// HistoryTypes lists the event types whose effect is not bounded in time.
func HistoryTypes() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(StandingTypes, graph.Types))))
}

// NewLive resumes a household. A nil history starts a new one.
func NewLive(h *History) *Live {
	if h == nil {
		h = &History{Span: Never}
	}
	l := &Live{span: h.Span, winners: map[itemKey]*model.Evidence{}, views: map[string]*liveView{}}
	l.viewers = slices.Compact(slices.Sorted(slices.Values(append([]string{""}, h.Viewers...))))
	edit := l.editOf(h.Evidence)
	l.winners = edit.winners
	for _, viewer := range l.viewers {
		v, visible := newLiveView(), visibleTo(edit.add, viewer)
		v.standing = v.with(visible, nil)
		v.claim(visible, nil)
		for _, scene := range h.Scenes[viewer] {
			v.sight(scene.ID, scene)
		}
		v.merge()
		l.views[viewer] = v
	}
	if h.Span.empty() {
		l.Load(Always, nil)
	}
	return l
}

// edit is what a batch does to the evidence that feeds memory.
type edit struct {
	add, remove []*model.Evidence // add is sorted.
	winners     map[itemKey]*model.Evidence
}

func (l *Live) editOf(batch []*model.Evidence) edit {
	ed := edit{add: make([]*model.Evidence, 0, len(batch)), winners: map[itemKey]*model.Evidence{}}
	for _, e := range batch {
		if e.Item == "" {
			ed.add = append(ed.add, e)
			continue
		}
		key := itemKey{e.Source, e.Item}
		old := ed.winners[key]
		if old == nil {
			old = l.winners[key]
		}
		if old == nil || e.Supersedes(old) {
			ed.winners[key] = e
		}
	}
	for key, e := range ed.winners {
		ed.add = append(ed.add, e)
		if old := l.winners[key]; old != nil && !old.Deleted {
			ed.remove = append(ed.remove, old)
		}
	}
	ed.add = slices.DeleteFunc(ed.add, func(e *model.Evidence) bool { return e.Deleted })
	slices.SortFunc(ed.add, model.Compare)
	return ed
}

// Load gives Live the evidence that Apply asked for: every event so far whose interval
// overlaps the range.
func (l *Live) Load(in Interval, evidence []*model.Evidence) {
	if in.From <= l.span.From {
		in.From = math.MinInt64
	}
	if in.To >= l.span.To {
		in.To = math.MaxInt64
	}
	evidence = filter(evidence, func(e *model.Evidence) bool {
		current := e.Item == "" || l.winners[itemKey{e.Source, e.Item}].Ref == e.Ref
		return current && !e.Deleted && !isCalendarEntry(e)
	})
	slices.SortFunc(evidence, model.Compare)

	w := &window{held: in, raw: in, weaves: map[string]*weave{}, latest: math.MinInt64, reached: math.MaxInt64, unused: true}
	if len(evidence) > 0 {
		w.latest = evidence[len(evidence)-1].At
	}
	for viewer, v := range l.views {
		entries := filter(v.entries, func(e *model.Evidence) bool { return extentOf(e, v.setting).overlaps(in) })
		w.weaves[viewer] = newWeave(v.setting)
		w.weaves[viewer].apply(append(entries, visibleTo(evidence, viewer)...), nil, v.calendar)
	}
	w.findSound()
	l.windows = slices.Insert(l.windows[:min(len(l.windows), maxWindows-1)], 0, w)
}

// Apply adds a batch of events that the household has not sent before, and returns the changes.
// If it needs evidence that it does not hold, it changes nothing and returns the range to Load.
func (l *Live) Apply(batch []*model.Evidence) (changes []Change, need *Interval) {
	ed := l.editOf(batch)
	next, whole := l.standingAfter(batch, ed)
	dirty := Always
	if !whole {
		dirty = l.reachOf(ed)
	}
	i := slices.IndexFunc(l.windows, func(w *window) bool {
		return w.unused || w.sound.contains(dirty) && (!whole || w.whole())
	})
	if i < 0 && !dirty.empty() {
		dirty = dirty.pad(loadSlack)
		return nil, &dirty
	}

	woven := map[string][]Change{}
	var w *window
	if !dirty.empty() {
		w = l.windows[i]
		l.windows = slices.Delete(l.windows, i, i+1)
		touched, ok := l.weave(w, ed, next, woven)
		if !ok || whole && !w.whole() {
			// The window has been edited on trust, and is gone.
			if touched = touched.union(dirty).pad(loadSlack); w.unused {
				touched = touched.union(w.held.pad(w.held.length()))
			}
			return nil, &touched
		}
		w.unused, w.reached = false, math.MaxInt64
		if n := len(ed.add); n > 0 {
			w.latest, w.reached = max(w.latest, ed.add[n-1].At), ed.add[0].At
		}
		l.windows = slices.DeleteFunc(l.windows, func(other *window) bool { return other.held.overlaps(dirty) })
		l.windows = slices.Insert(l.windows, 0, w)
	}
	return l.commit(batch, ed, next, woven, w), nil
}

// standingAfter finds each view's standing after the edit, and whether some view has to be
// derived from the whole history, because it is new or its setting changed.
func (l *Live) standingAfter(batch []*model.Evidence, ed edit) (next map[string]*standing, whole bool) {
	next = make(map[string]*standing, len(l.views))
	for viewer, v := range l.views {
		next[viewer] = v.with(visibleTo(ed.add, viewer), visibleTo(ed.remove, viewer))
		whole = whole || next[viewer].setting != v.setting
	}
	for _, e := range batch {
		if e.Private && next[e.Person] == nil {
			next[e.Person] = l.views[""].with(visibleTo(ed.add, e.Person), visibleTo(ed.remove, e.Person))
			whole = true
		}
	}
	return next, whole
}

// weave edits every view of the window, and reports whether the window could be trusted with it.
func (l *Live) weave(w *window, ed edit, next map[string]*standing, woven map[string][]Change) (touched Interval, ok bool) {
	touched, ok = Never, true
	// In reverse, so that a new view starts from the household's evidence before the edit.
	for _, viewer := range slices.Backward(slices.Sorted(maps.Keys(next))) {
		add, remove, after := visibleTo(ed.add, viewer), visibleTo(ed.remove, viewer), next[viewer]
		old := w.weaves[viewer]
		if old != nil && old.setting == after.setting {
			s, changes := old.apply(add, remove, after.calendar)
			woven[viewer], touched = changes, touched.union(s.touched)
			ok = ok && w.sound.contains(s.touched) && w.raw.contains(s.scanned)
			continue
		}
		var before []Item
		if old == nil {
			old = w.weaves[""]
		} else {
			before = old.items()
		}
		evidence, _ := edited(old.evidence(), add, remove, func(*model.Evidence) bool { return true })
		slices.SortFunc(evidence, model.Compare)
		w.weaves[viewer] = newWeave(after.setting)
		w.weaves[viewer].apply(evidence, nil, after.calendar)
		woven[viewer] = Diff(before, w.weaves[viewer].items())
	}
	return touched, ok
}

// commit makes the edit part of the history, and adds the graph's changes to the woven ones.
func (l *Live) commit(batch []*model.Evidence, ed edit, next map[string]*standing, woven map[string][]Change, w *window) []Change {
	maps.Copy(l.winners, ed.winners)
	for _, e := range batch {
		l.span = l.span.union(Interval{e.At, e.End().UnixNano()})
	}
	for viewer := range next {
		if l.views[viewer] == nil {
			l.views[viewer] = newLiveView()
			l.views[viewer].claims = maps.Clone(l.views[""].claims)
			l.viewers = slices.Sorted(maps.Keys(l.views))
		}
	}

	var all, shared []Change
	for _, viewer := range l.viewers {
		v, changes := l.views[viewer], woven[viewer]
		stale := v.claim(visibleTo(ed.add, viewer), visibleTo(ed.remove, viewer)) || v.setting != next[viewer].setting
		v.standing = next[viewer]
		for _, c := range changes {
			if c.Class == Scene {
				scene, _ := c.After.(*model.Scene)
				stale = v.sight(c.ID, scene) || stale
			}
		}
		if stale {
			changes = append(changes, v.merge()...)
		}
		if viewer == "" {
			shared = changes
		} else if len(changes) > 0 {
			markOwn(inView(viewer, changes), shared, func(key Key, near Item) Item {
				if key.Class == Entity || key.Class == Fact {
					return l.views[""].graph[key]
				}
				return w.weaves[""].item(key, near)
			})
		}
		all = append(all, changes...)
	}
	return all
}

// reachOf is the time in which an edit changes what fusion sees.
func (l *Live) reachOf(ed edit) Interval {
	reach := Never
	for _, e := range slices.Concat(ed.add, ed.remove) {
		for _, v := range l.views {
			if isCalendarEntry(e) {
				from, to := calendar.Bounds(e, v.setting)
				reach = reach.union(Interval{from, to})
			}
			if isCalendarEntry(e) || fusion.Track(e) != "" {
				reach = reach.union(extentOf(e, v.setting))
			}
		}
	}
	return reach
}

// Trim lets go of the evidence that is more than keep older than the newest. An event that is
// later than that will need a Load.
func (l *Live) Trim(keep time.Duration) {
	for _, w := range l.windows {
		w.trim(keep)
	}
}

// Size counts the events that are held in memory.
func (l *Live) Size() int {
	n := len(l.winners) + len(l.views[""].claims)
	for _, w := range l.windows {
		n += w.size()
	}
	return n
}

// Gazetteer names places in a viewer's memory.
func (l *Live) Gazetteer(viewer string) *graph.Gazetteer {
	if v := l.views[viewer]; v != nil {
		return v.gazetteer
	}
	return l.views[""].gazetteer
}

// Viewers lists the views, the household's first.
func (l *Live) Viewers() []string { return l.viewers }
