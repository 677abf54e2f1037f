package memory

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/calendar"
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
	views   []*liveView // Sorted by viewer, so the household's own is first.
	windows []*window   // The most recently used first.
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
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(GlobalTypes, graph.Types))))
}

// NewLive resumes a household. A nil history starts a new one.
func NewLive(h *History) *Live {
	if h == nil {
		h = &History{Span: Never}
	}
	l := &Live{span: h.Span, winners: map[itemKey]*model.Evidence{}}
	edit := l.editOf(h.Evidence)
	maps.Copy(l.winners, edit.winners)
	blank := newStanding()
	shared := blank.with(visibleTo(edit.add, ""), nil, nil)
	var base *liveView
	for _, viewer := range slices.Compact(slices.Sorted(slices.Values(append([]string{""}, h.Viewers...)))) {
		visible := visibleTo(edit.add, viewer)
		v := newLiveView(viewer, blank.with(visible, nil, shared))
		v.claim(visible, nil)
		v.sight(Diff(nil, appendOutputs(nil, h.Scenes[viewer])), true)
		v.merge(base)
		l.views = append(l.views, v)
		base = l.views[0]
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
	ed := edit{add: make([]*model.Evidence, 0, len(batch))}
	for _, e := range batch {
		if e.Item == "" {
			ed.add = append(ed.add, e)
			continue
		}
		if ed.winners == nil {
			ed.winners = map[itemKey]*model.Evidence{}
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
	tracked := onTracks(evidence)
	for _, v := range l.views {
		entries := filter(v.entries, func(e *model.Evidence) bool { return extentOf(e, v.setting).overlaps(in) })
		fresh := newWeave(v.setting)
		fresh.apply(append(onTracks(entries), visibleTo(tracked, v.viewer)...), nil, v.calendar, w.weaves[""])
		w.weaves[v.viewer] = fresh
	}
	w.findSound()
	l.windows = slices.Insert(l.windows[:min(len(l.windows), maxWindows-1)], 0, w)
}

// Apply adds a batch of events that the household has not sent before, and returns the changes.
// If it needs evidence that it does not hold, it changes nothing and returns the range to Load.
func (l *Live) Apply(batch []*model.Evidence) (changes []Change, need *Interval) {
	ed := l.editOf(batch)
	views, whole := l.viewEdits(batch, ed)
	add, remove := onTracks(ed.add), onTracks(ed.remove)
	dirty := Always
	if !whole {
		dirty = l.reachOf(add).union(l.reachOf(remove))
	}
	i := slices.IndexFunc(l.windows, func(w *window) bool {
		return w.unused || w.sound.contains(dirty) && (!whole || w.whole())
	})
	if i < 0 && !dirty.empty() {
		dirty = dirty.pad(loadSlack)
		return nil, &dirty
	}

	var w *window
	if !dirty.empty() {
		w = l.windows[i]
		l.windows = slices.Delete(l.windows, i, i+1)
		touched, ok := w.weave(views, add, remove)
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
	return l.commit(batch, ed, views, w), nil
}

// viewEdit is one view's part in a step.
type viewEdit struct {
	viewer      string
	add, remove []*model.Evidence
	// next is its standing afterwards, and changes is what weaving did to it.
	next    *standing
	changes []Change
}

// viewEdits parts an edit by view, sorted by viewer. It reports whether some view has to be derived
// from the whole history, because it is new or its setting changed.
func (l *Live) viewEdits(batch []*model.Evidence, ed edit) (views []viewEdit, whole bool) {
	views = make([]viewEdit, 0, len(l.views))
	add := func(viewer string, from *standing) {
		var base *standing
		if viewer != "" {
			base = views[0].next
		}
		ve := viewEdit{viewer: viewer, add: visibleTo(ed.add, viewer), remove: visibleTo(ed.remove, viewer)}
		ve.next = from.with(ve.add, ve.remove, base)
		views, whole = append(views, ve), whole || ve.next.setting != from.setting
	}
	for _, v := range l.views {
		add(v.viewer, v.standing)
	}
	for _, e := range batch {
		if e.Private && !slices.ContainsFunc(views, func(ve viewEdit) bool { return ve.viewer == e.Person }) {
			add(e.Person, l.views[0].standing)
			slices.SortFunc(views, func(a, b viewEdit) int { return cmp.Compare(a.viewer, b.viewer) })
			whole = true
		}
	}
	return views, whole
}

// weave edits every view of the window, and reports whether the window could be trusted with it.
func (w *window) weave(views []viewEdit, add, remove []onTrack) (touched Interval, ok bool) {
	touched, ok = Never, true
	var base *weave
	for i := range views {
		ve := &views[i]
		if old := w.weaves[ve.viewer]; old != nil && old.setting == ve.next.setting {
			relied, changes := old.apply(visibleTo(add, ve.viewer), visibleTo(remove, ve.viewer), ve.next.calendar, base)
			ve.changes, touched = changes, touched.union(relied.touched)
			ok = ok && w.sound.contains(relied.touched) && w.raw.contains(relied.scanned) && !relied.lacking
		} else {
			w.reweave(ve, base)
		}
		base = w.weaves[""]
	}
	return touched, ok
}

// reweave derives a view from all of the window's evidence.
func (w *window) reweave(ve *viewEdit, base *weave) {
	var before []Output
	var evidence []*model.Evidence
	if old := w.weaves[ve.viewer]; old != nil {
		before = old.outputs()
		evidence, _ = edited(old.evidence(), ve.add, ve.remove, func(*model.Evidence) bool { return true })
	} else {
		// The base has had the edit, and a new viewer has no earlier private evidence.
		evidence = append(base.evidence(), filter(ve.add, func(e *model.Evidence) bool { return e.Private })...)
	}
	slices.SortFunc(evidence, model.Compare)
	// In a window that is not whole the step is abandoned, and the base may lack some tracks.
	if !w.whole() {
		base = nil
	}
	fresh := newWeave(ve.next.setting)
	fresh.apply(onTracks(evidence), nil, ve.next.calendar, base)
	w.weaves[ve.viewer], ve.changes = fresh, Diff(before, fresh.outputs())
}

// commit makes the edit part of the history, and adds the graph's changes to the woven ones.
func (l *Live) commit(batch []*model.Evidence, ed edit, views []viewEdit, w *window) []Change {
	maps.Copy(l.winners, ed.winners)
	for _, e := range batch {
		l.span = l.span.union(Interval{e.At, e.End().UnixNano()})
	}
	household := l.views[0]
	for i, ve := range views {
		if i == len(l.views) || l.views[i].viewer != ve.viewer {
			v := newLiveView(ve.viewer, nil)
			v.claims = slices.Clone(household.claims)
			l.views = slices.Insert(l.views, i, v)
		}
	}

	var all, shared []Change
	var base *liveView
	for i, ve := range views {
		v, changes := l.views[i], ve.changes
		stale := v.claim(ve.add, ve.remove) || v.standing == nil || v.setting != ve.next.setting
		v.standing = ve.next
		if v.sight(changes, stale) {
			changes = append(changes, v.merge(base)...)
		}
		if base == nil {
			base, shared, all = household, changes, changes
			continue
		}
		markOwn(inView(v.viewer, changes), shared, func(key Key, near Output) Output {
			if key.Class == Entity || key.Class == Fact {
				return household.graph[key]
			}
			return w.weaves[""].output(key, near)
		})
		all = append(all, changes...)
	}
	return all
}

// reachOf is the time in which events change what fusion sees.
func (l *Live) reachOf(events []onTrack) Interval {
	reach := Never
	for _, e := range events {
		for _, v := range l.views {
			if reach = reach.union(extentOf(e.Evidence, v.setting)); isCalendarEntry(e.Evidence) {
				from, to := calendar.Bounds(e.Evidence, v.setting.Zone)
				reach = reach.union(Interval{from, to})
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

// Size measures what is held in memory, in events and things of about their weight.
func (l *Live) Size() int {
	n := len(l.winners) + len(l.views[0].claims)
	for _, w := range l.windows {
		n += w.size()
	}
	return n
}

// Gazetteers names places in each view, by viewer.
func (l *Live) Gazetteers() map[string]*graph.Gazetteer {
	all := make(map[string]*graph.Gazetteer, len(l.views))
	for _, v := range l.views {
		all[v.viewer] = v.gazetteer
	}
	return all
}

// Outputs lists every scene, episode and day, by viewer. It reports false if it no longer holds them all.
func (l *Live) Outputs() (map[string][]Output, bool) {
	i := slices.IndexFunc(l.windows, func(w *window) bool { return w.sound == Always })
	if i < 0 {
		return nil, false
	}
	outputs := map[string][]Output{}
	for viewer, weave := range l.windows[i].weaves {
		outputs[viewer] = weave.outputs()
	}
	return outputs, true
}
