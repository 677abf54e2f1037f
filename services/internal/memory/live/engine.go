package live

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

const (
	// maxWindows is how many ranges of time are held at once. Three let a backfill and a late upload run
	// beside live evidence; the least recently used is dropped.
	maxWindows = 3
	// loadSlack is loaded on either side of the time that a step changes: enough for its local days and a
	// night's stay.
	loadSlack = 3 * 24 * time.Hour
)

// Engine keeps one household's memory equal to Derive of all its evidence, at a cost that depends
// on what changed. It holds only some windows of the evidence, and asks for others as needed.
// It is not safe for concurrent use.
type Engine struct {
	// span covers all the evidence so far.
	span      memory.Interval
	revisions model.Revisions
	views     []*view   // Sorted by viewer, so the household's own is first.
	windows   []*window // The most recently used first.
}

// New resumes a household. A nil history starts a new one.
func New(h *memory.History) *Engine {
	if h == nil {
		h = &memory.History{Span: memory.Never}
	}
	en := &Engine{span: h.Span, revisions: model.Revisions{}}
	edit := en.editOf(h.Evidence)
	maps.Copy(en.revisions, edit.revisions)
	blank := newGlobals()
	shared := blank.with(model.Visible(edit.add, ""), nil, nil)
	var views []viewEdit
	for _, viewer := range slices.Compact(slices.Sorted(slices.Values(append([]string{""}, h.Viewers...)))) {
		visible := model.Visible(edit.add, viewer)
		scenes := memory.Diff(nil, memory.AppendOutputs(nil, h.Scenes[viewer]))
		views = append(views, viewEdit{viewer: viewer, add: visible, next: blank.with(visible, nil, shared), changes: scenes})
		en.views = append(en.views, newView(viewer, nil))
	}
	en.draft(views)
	for i, v := range en.views {
		v.globals = views[i].next
		v.adopt(views[i].draft, en.views[0])
	}
	if h.Span.Empty() {
		en.Load(memory.Always, nil)
	}
	return en
}

// edit is what a batch does to the evidence that feeds memory.
type edit struct {
	add, remove []*model.Evidence // add is sorted.
	revisions   model.Revisions
}

func (en *Engine) editOf(batch []*model.Evidence) edit {
	ed := edit{add: make([]*model.Evidence, 0, len(batch))}
	for _, e := range batch {
		if e.Item == "" {
			ed.add = append(ed.add, e)
			continue
		}
		if ed.revisions == nil {
			ed.revisions = model.Revisions{}
		}
		if en.revisions.Wins(e) {
			ed.revisions.Add(e)
		}
	}
	for key, e := range ed.revisions {
		ed.add = append(ed.add, e)
		if old := en.revisions[key]; old != nil && !old.Deleted {
			ed.remove = append(ed.remove, old)
		}
	}
	ed.add = slices.DeleteFunc(ed.add, func(e *model.Evidence) bool { return e.Deleted })
	slices.SortFunc(ed.add, model.Compare)
	return ed
}

// isCurrent reports whether an event has no item, or is its item's winning revision. An item that the
// engine has never seen is being forgotten: the log hides it before the archive deletes it.
func (en *Engine) isCurrent(e *model.Evidence) bool {
	if e.Item == "" {
		return true
	}
	winner := en.revisions[e.ItemKey()]
	return winner != nil && winner.Ref == e.Ref
}

// Load gives the engine the evidence that Apply asked for: every event so far whose interval
// overlaps the range.
func (en *Engine) Load(in memory.Interval, evidence []*model.Evidence) {
	if in.From <= en.span.From {
		in.From = math.MinInt64
	}
	if in.To >= en.span.To {
		in.To = math.MaxInt64
	}
	evidence = model.Filter(evidence, func(e *model.Evidence) bool {
		return en.isCurrent(e) && !e.Deleted && !calendar.IsEntry(e)
	})
	slices.SortFunc(evidence, model.Compare)

	w := &window{held: in, raw: in, dataflows: map[string]*dataflow{}, latest: math.MinInt64, reached: math.MaxInt64, unused: true}
	if len(evidence) > 0 {
		w.latest = evidence[len(evidence)-1].At
	}
	tracked := onTracks(evidence)
	for _, v := range en.views {
		entries := model.Filter(v.entries, func(e *model.Evidence) bool { return extentOf(e, v.setting).Overlaps(in) })
		fresh := newDataflow(v.setting, v.landmarks)
		fresh.apply(append(onTracks(entries), model.Visible(tracked, v.viewer)...), nil, v.globals, w.dataflows[""])
		w.dataflows[v.viewer] = fresh
	}
	w.findSound()
	en.windows = slices.Insert(en.windows[:min(len(en.windows), maxWindows-1)], 0, w)
}

// Apply adds a batch of events that the household has not sent before, and returns the changes.
// If it needs evidence that it does not hold, it changes nothing and returns the range to Load.
func (en *Engine) Apply(batch []*model.Evidence) (changes []memory.Change, need *memory.Interval) {
	ed := en.editOf(batch)
	views, whole := en.viewEdits(batch, ed)
	add, remove := onTracks(ed.add), onTracks(ed.remove)
	dirty := memory.Always
	if !whole {
		dirty = en.reachOf(add).Union(en.reachOf(remove))
		for _, ve := range views {
			dirty = dirty.Union(ve.rezoned)
		}
	}
	i := slices.IndexFunc(en.windows, func(w *window) bool {
		return w.unused || w.sound.Contains(dirty) && (!whole || w.whole())
	})
	if i < 0 && !dirty.Empty() {
		dirty = dirty.Pad(loadSlack)
		return nil, &dirty
	}

	var w *window
	if !dirty.Empty() {
		w = en.windows[i]
		en.windows = slices.Delete(en.windows, i, i+1)
		touched, ok := w.applyEdits(views, add, remove)
		if !ok || whole && !w.whole() {
			// The edit reached beyond what the window holds. The window is half edited, so it stays
			// dropped, and the caller loads a wider one.
			touched = touched.Union(dirty).Pad(loadSlack)
			// A window that reaches an end of the evidence has no end there, and would widen to all of history.
			if filled := w.held.Intersect(en.span); w.unused && !filled.Empty() {
				touched = touched.Union(filled.Pad(filled.Length()))
			}
			return nil, &touched
		}
	}

	en.draft(views)
	used, ok := en.rehome(views, w)
	if !ok {
		all := memory.Always
		return nil, &all
	}
	if w != nil {
		w.unused, w.reached = false, math.MaxInt64
		if n := len(ed.add); n > 0 {
			w.latest, w.reached = max(w.latest, ed.add[n-1].At), ed.add[0].At
		}
		en.windows = slices.DeleteFunc(en.windows, func(other *window) bool { return other.held.Overlaps(dirty) })
		en.windows = slices.Insert(en.windows, 0, w)
	}
	return en.commit(batch, ed, views, used), nil
}

// viewEdit is one view's part in a step.
type viewEdit struct {
	viewer      string
	add, remove []*model.Evidence
	// next is the view's global evidence after the edit, and changes is what the edit did to its scenes,
	// episodes and days.
	next    *globals
	changes []memory.Change
	// rezoned is the time in which it has other places.
	rezoned memory.Interval
	// draft is its graph after the edit, and moved says that its landmarks are no longer the same.
	draft *draft
	moved bool
}

// viewEdits splits an edit by view, sorted by viewer. It reports whether some view has to be derived from
// the whole history, because it is new or its setting changed in more than its places.
func (en *Engine) viewEdits(batch []*model.Evidence, ed edit) (views []viewEdit, whole bool) {
	views = make([]viewEdit, 0, len(en.views))
	add := func(viewer string, from *globals) {
		var base *globals
		if viewer != "" {
			base = views[0].next
		}
		ve := viewEdit{viewer: viewer, add: model.Visible(ed.add, viewer), remove: model.Visible(ed.remove, viewer)}
		ve.next = from.with(ve.add, ve.remove, base)
		ve.rezoned = rezoned(from.setting, ve.next.setting)
		views = append(views, ve)
		whole = whole || !sameButPlaces(from.setting, ve.next.setting)
	}
	for _, v := range en.views {
		add(v.viewer, v.globals)
	}
	for _, e := range batch {
		if e.Private && !slices.ContainsFunc(views, func(ve viewEdit) bool { return ve.viewer == e.Person }) {
			add(e.Person, en.views[0].globals)
			slices.SortFunc(views, func(a, b viewEdit) int { return cmp.Compare(a.viewer, b.viewer) })
			whole = true
		}
	}
	return views, whole
}

// applyEdits edits every view of the window. It reports false if the edits needed something that the window
// does not hold, which leaves the window unusable.
func (w *window) applyEdits(views []viewEdit, add, remove []onTrack) (touched memory.Interval, ok bool) {
	touched, ok = memory.Never, true
	var base *dataflow
	for i := range views {
		ve := &views[i]
		if old := w.dataflows[ve.viewer]; old != nil && sameButPlaces(old.setting, ve.next.setting) {
			relied, changes := old.apply(model.Visible(add, ve.viewer), model.Visible(remove, ve.viewer), ve.next, base)
			ve.changes = changes
			touched = touched.Union(relied.touched)
			ok = ok && w.sound.Contains(relied.touched) && w.raw.Contains(relied.scanned) && !relied.lacking
		} else {
			w.rederive(ve, base)
		}
		base = w.dataflows[""]
	}
	return touched, ok
}

// rederive derives a view from all of the window's evidence.
func (w *window) rederive(ve *viewEdit, base *dataflow) {
	var before []memory.Output
	var evidence []*model.Evidence
	old := w.dataflows[ve.viewer]
	if old != nil {
		before = old.outputs()
		evidence, _ = edited(old.evidence(), ve.add, ve.remove, func(*model.Evidence) bool { return true })
	} else {
		// The base has had the edit, and a new viewer has no earlier private evidence.
		evidence = append(base.evidence(), model.Filter(ve.add, func(e *model.Evidence) bool { return e.Private })...)
	}
	slices.SortFunc(evidence, model.Compare)
	landmarks := cmp.Or(old, base).landmarks
	// In a window that is not whole the step is abandoned, and the base may lack some tracks.
	if !w.whole() {
		base = nil
	}
	fresh := newDataflow(ve.next.setting, landmarks)
	fresh.apply(onTracks(evidence), nil, ve.next, base)
	w.dataflows[ve.viewer] = fresh
	ve.changes = memory.Diff(before, fresh.outputs())
}

// draft works out each view's graph after the edit. A new view starts from the household's claims and landmarks.
func (en *Engine) draft(views []viewEdit) {
	household := en.views[0]
	for i := range views {
		ve := &views[i]
		v := &view{inputs: inputs{claims: household.claims, landmarks: household.landmarks}}
		if j := slices.IndexFunc(en.views, func(v *view) bool { return v.viewer == ve.viewer }); j >= 0 {
			v = en.views[j]
		}
		ve.draft = v.draft(ve, views[0].draft)
		ve.moved = !ve.draft.landmarks.Equal(v.landmarks)
	}
}

// commit makes the edit part of the history, and adds the graph's changes to those of the dataflows.
func (en *Engine) commit(batch []*model.Evidence, ed edit, views []viewEdit, w *window) []memory.Change {
	maps.Copy(en.revisions, ed.revisions)
	for _, e := range batch {
		en.span = en.span.Union(memory.Interval{From: e.At, To: e.End().UnixNano()})
	}
	household := en.views[0]
	for i, ve := range views {
		if i == len(en.views) || en.views[i].viewer != ve.viewer {
			en.views = slices.Insert(en.views, i, newView(ve.viewer, nil))
		}
	}

	var all, shared []memory.Change
	var base *view
	for i, ve := range views {
		v := en.views[i]
		v.globals = ve.next
		for _, other := range en.windows {
			// One that the step did not use lies before any change of places.
			other.dataflows[v.viewer].setting = v.setting
		}
		changes := ve.changes
		changes = append(changes, v.adopt(ve.draft, base)...)
		if base == nil {
			base, shared, all = household, changes, changes
			continue
		}
		memory.MarkOwn(v.viewer, changes, shared, func(key memory.Key, near memory.Output) memory.Output {
			if key.Class == memory.Entity || key.Class == memory.Fact {
				return household.graph[key]
			}
			return w.dataflows[""].output(key, near)
		})
		all = append(all, changes...)
	}
	return all
}

// reachOf is the time in which events change what fusion sees.
func (en *Engine) reachOf(events []onTrack) memory.Interval {
	reach := memory.Never
	for _, e := range events {
		for _, v := range en.views {
			reach = reach.Union(extentOf(e.Evidence, v.setting))
			if calendar.IsEntry(e.Evidence) {
				from, to := calendar.Bounds(e.Evidence, v.setting.Zone)
				reach = reach.Union(memory.Interval{From: from, To: to})
			}
		}
	}
	return reach
}

// Trim evicts the evidence that is more than keep older than the newest. An event that arrives later than
// that will need a Load.
func (en *Engine) Trim(keep time.Duration) {
	for _, w := range en.windows {
		w.trim(keep)
	}
}

// Size estimates what is held in memory, in units of about one event's weight.
func (en *Engine) Size() int {
	n := len(en.revisions) + len(en.views[0].claims)
	for _, w := range en.windows {
		n += w.size()
	}
	return n
}

// Gazetteers names places in each view, by viewer.
func (en *Engine) Gazetteers() map[string]*graph.Gazetteer {
	all := make(map[string]*graph.Gazetteer, len(en.views))
	for _, v := range en.views {
		all[v.viewer] = v.gazetteer
	}
	return all
}

// Graphs lists every entity and fact, by viewer.
func (en *Engine) Graphs() map[string][]memory.Output {
	all := make(map[string][]memory.Output, len(en.views))
	for _, v := range en.views {
		all[v.viewer] = slices.Collect(maps.Values(v.graph))
	}
	return all
}

// Outputs lists every scene, episode and day, by viewer. It reports false if it no longer holds them all.
func (en *Engine) Outputs() (map[string][]memory.Output, bool) {
	i := slices.IndexFunc(en.windows, func(w *window) bool { return w.sound == memory.Always })
	if i < 0 {
		return nil, false
	}
	outputs := map[string][]memory.Output{}
	for viewer, flow := range en.windows[i].dataflows {
		outputs[viewer] = flow.outputs()
	}
	return outputs, true
}
