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
	// longestLoad is the most history that a step may change, if it has to be loaded first.
	longestLoad = 14 * 24 * time.Hour
	// maxViews is how many people's views are held. Each costs about a third of what the household's does.
	maxViews = 32
)

// Engine keeps one household's memory equal to Derive of all its evidence, at a cost that depends
// on what changed. It holds only some windows of the evidence, and asks for others as needed.
// It is not safe for concurrent use.
type Engine struct {
	// span covers all the evidence so far.
	span    memory.Interval
	items   items
	views   []*view   // Sorted by viewer, so the household's own is first.
	windows []*window // The most recently used first.
	// crowded says that there are more than maxViews, and that it holds none of them.
	crowded bool
	// extraWeight is what its long events add to its size. Trimming does not lower it, so it may overstate that.
	extraWeight int
}

// Need is what an engine lacks to take a step. One of its fields is set.
type Need struct {
	// Evidence is the range to give to Load, and Items are to be given to LoadItems.
	Evidence *memory.Interval
	Items    []model.ItemKey
	// Rederive says that the step changes more than an engine should hold. It is one for Rederive, and then a new engine.
	Rederive bool
}

// New resumes a household, given the ItemHash of each of its items. A nil history starts a new one.
func New(h *memory.History, itemHashes ...uint64) *Engine {
	if h == nil {
		h = &memory.History{Span: memory.Never}
	}
	if len(h.Viewers) > maxViews {
		return &Engine{crowded: true}
	}
	en := &Engine{span: h.Span, items: newItems(itemHashes)}
	en.addExtraWeight(h.Evidence)
	edit := en.items.editOf(h.Evidence)
	en.items.commit(edit)
	en.views = viewsOf(edit.add, h.Viewers)
	var base *draft
	for _, v := range en.views {
		d := v.firstDraft(model.Visible(edit.add, v.viewer), h.Scenes.Of(v.viewer), base)
		v.adopt(d, en.views[0])
		base = cmp.Or(base, d)
	}
	if h.Span.Empty() {
		en.Load(memory.Always, nil)
	}
	return en
}

// Load gives the engine the evidence that Apply asked for: every event so far whose interval
// overlaps the range, but of an item only the revision in force.
func (en *Engine) Load(in memory.Interval, evidence []*model.Evidence) {
	en.addExtraWeight(evidence)
	in = openEnded(in, en.span)
	if len(en.windows) == 0 || !en.windows[0].unused || !en.windows[0].held.Overlaps(in.Pad(1)) {
		w := &window{held: memory.Never, dataflows: map[string]*dataflow{}, latest: math.MinInt64, reached: math.MaxInt64, unused: true}
		for _, v := range en.views {
			w.dataflows[v.viewer] = newDataflow(v.setting, v.landmarks)
		}
		en.windows = slices.Insert(en.windows[:min(len(en.windows), maxWindows-1)], 0, w)
	}

	w, tracked := en.windows[0], onTracks(fusable(evidence))
	if len(tracked) > 0 {
		w.latest = max(w.latest, tracked[len(tracked)-1].At)
	}
	held := w.held.Union(in)
	w.sound = memory.Always
	var base *dataflow
	for _, v := range en.views {
		flow := w.dataflows[v.viewer]
		flow.apply(flow.unheld(v.visible(tracked, in), w.held), nil, v.globals, base)
		w.sound = w.sound.Intersect(flow.soundIn(held))
		base = w.dataflows[""]
	}
	w.held, w.raw = held, held
	w.reads++
}

// Apply adds a batch of events that the household has not sent before, and returns the changes.
// If it lacks something, memory stays as it was, and it says what it needs.
func (en *Engine) Apply(batch []*model.Evidence) ([]memory.Change, *Need) {
	if en.crowded || !en.addViews(batch) {
		return nil, &Need{Rederive: true}
	}
	if keys := en.items.missing(batch); len(keys) > 0 {
		return nil, &Need{Items: keys}
	}
	ed := en.items.editOf(batch)
	views, whole := en.viewEdits(ed)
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
	needed := dirty.Pad(dayMargin + maxGrain)
	if i < 0 && !dirty.Empty() {
		return nil, en.need(dirty, firstRange(needed))
	}

	var w *window
	if !dirty.Empty() {
		w = en.windows[i]
		if w.unused && !w.sound.Contains(needed) {
			return nil, en.need(dirty, extension(w.held, w.sound, needed, w.reads))
		}
		en.windows = slices.Delete(en.windows, i, i+1)
		touched, ok := w.applyEdits(views, add, remove)
		if !ok || whole && !w.whole() {
			// The edit reached beyond what the window holds. The window is half edited, so it stays
			// dropped, and the caller loads a wider one.
			return nil, en.need(dirty, w.widened(touched.Union(needed), en.span))
		}
	}

	en.draft(views)
	used, ok := en.rehome(views, w)
	if !ok {
		for i, v := range en.views {
			v.abandon(views[i].draft)
		}
		return nil, en.need(memory.Always, memory.Always)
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

// need asks for a range, unless the step changes too much of history for that.
func (en *Engine) need(dirty, in memory.Interval) *Need {
	if changed := dirty.Intersect(en.span); !changed.Empty() && changed.Length() > longestLoad {
		return &Need{Rederive: true}
	}
	return &Need{Evidence: &in}
}

// addViews gives one to each person whose first private event is in the batch. It reports false if there is no room.
func (en *Engine) addViews(batch []*model.Evidence) bool {
	for _, e := range batch {
		if !e.Private || slices.ContainsFunc(en.views, func(v *view) bool { return v.viewer == e.Person }) {
			continue
		}
		if len(en.views) > maxViews {
			return false
		}
		en.branch(e.Person)
	}
	return true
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

// viewEdits splits an edit by view. It reports whether some view has to be derived from the whole history,
// because its setting changed in more than its places.
func (en *Engine) viewEdits(ed edit) (views []viewEdit, whole bool) {
	views = make([]viewEdit, len(en.views))
	var base *globals
	for i, v := range en.views {
		ve := viewEdit{viewer: v.viewer, add: model.Visible(ed.add, v.viewer), remove: model.Visible(ed.remove, v.viewer)}
		ve.next = v.with(ve.add, ve.remove, base)
		ve.rezoned = rezoned(v.setting, ve.next.setting)
		views[i] = ve
		base = views[0].next
		whole = whole || !sameButPlaces(v.setting, ve.next.setting)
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
		if old := w.dataflows[ve.viewer]; sameButPlaces(old.setting, ve.next.setting) {
			relied, changes := old.apply(model.Visible(add, ve.viewer), model.Visible(remove, ve.viewer), ve.next, base)
			ve.changes = changes
			touched = touched.Union(relied.touched).Union(relied.grouped)
			ok = ok && w.sound.Contains(relied.touched) && intact(w.held).Contains(relied.grouped) && w.raw.Contains(relied.scanned) && !relied.lacking
		} else {
			w.resetView(ve, base)
		}
		base = w.dataflows[""]
	}
	return touched, ok
}

// resetView derives a view from all of the window's evidence, under another setting.
func (w *window) resetView(ve *viewEdit, base *dataflow) {
	old := w.dataflows[ve.viewer]
	evidence, _ := edited(old.evidence(), ve.add, ve.remove, func(*model.Evidence) bool { return true })
	slices.SortFunc(evidence, model.Compare)
	// In a window that is not whole the step is abandoned, and the base may lack some tracks.
	if !w.whole() {
		base = nil
	}
	fresh := newDataflow(ve.next.setting, old.landmarks)
	fresh.apply(onTracks(evidence), nil, ve.next, base)
	w.dataflows[ve.viewer] = fresh
	ve.changes = memory.Diff(old.outputs(), fresh.outputs())
}

// draft works out each view's graph after the edit.
func (en *Engine) draft(views []viewEdit) {
	for i, v := range en.views {
		ve := &views[i]
		ve.draft = v.draft(ve, views[0].draft)
		ve.moved = !ve.draft.landmarks.Equal(v.landmarks)
	}
}

// commit makes the edit part of the history, and adds the graph's changes to those of the dataflows.
func (en *Engine) commit(batch []*model.Evidence, ed edit, views []viewEdit, w *window) []memory.Change {
	en.items.commit(ed)
	en.addExtraWeight(batch)
	for _, e := range batch {
		en.span = en.span.Union(memory.Interval{From: e.At, To: e.End().UnixNano()})
	}

	household := en.views[0]
	var all, shared []memory.Change
	for i, ve := range views {
		v := en.views[i]
		v.globals, v.pending = ve.next, false
		for _, other := range en.windows {
			// One that the step did not use lies before any change of places.
			other.dataflows[v.viewer].setting = v.setting
		}
		changes := ve.changes
		changes = append(changes, v.adopt(ve.draft, household)...)
		if v == household {
			shared, all = changes, changes
			continue
		}
		all = append(all, memory.Relate(v.viewer, changes, shared, household.lookup(w), v.lookup(w))...)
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
	if len(en.windows) > 0 && en.windows[0].latest != math.MinInt64 {
		latest := en.windows[0].latest
		en.items.evict(latest-int64(keep+maxGrain), reportedFrom(latest, keep))
	}
}

func (en *Engine) addExtraWeight(evidence []*model.Evidence) {
	en.extraWeight += model.Weigh(evidence) - len(evidence)
}

// sightingsPerEvent is how many sightings weigh about as much as an event.
const sightingsPerEvent = 3

// Size estimates what is held in memory, in units of about one event's weight.
func (en *Engine) Size() int {
	n := en.extraWeight + en.items.size()
	if !en.crowded {
		n += len(en.views[0].claims) + len(en.views[0].sightings)/sightingsPerEvent
	}
	for _, w := range en.windows {
		n += w.size()
	}
	return n
}

// GraphSize counts what the household's graph is merged from.
func (en *Engine) GraphSize() int { return len(en.views[0].claims) + len(en.views[0].sightings) }

// Gazetteers names places in each view, by viewer.
func (en *Engine) Gazetteers() map[string]*graph.Gazetteer {
	all := make(map[string]*graph.Gazetteer, len(en.views))
	for _, v := range en.views {
		if !v.pending {
			all[v.viewer] = v.gazetteer
		}
	}
	return all
}

// Graphs returns the outputs of every view's graph.
func (en *Engine) Graphs() memory.Views {
	all := make(map[string][]memory.Output, len(en.views))
	for _, v := range en.views {
		all[v.viewer] = slices.Collect(maps.Values(v.graph))
	}
	return memory.ViewsOf(all)
}

// Outputs returns every scene, episode and day. It reports false if it no longer holds them all.
func (en *Engine) Outputs() (memory.Views, bool) {
	i := slices.IndexFunc(en.windows, func(w *window) bool { return w.sound == memory.Always })
	if i < 0 {
		return memory.Views{}, false
	}
	outputs := map[string][]memory.Output{}
	for viewer, flow := range en.windows[i].dataflows {
		outputs[viewer] = flow.outputs()
	}
	return memory.ViewsOf(outputs), true
}
