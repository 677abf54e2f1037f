package memory

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// weave keeps one view's scenes and episodes up to date with the evidence that it is given, as
// though there were no other. Its window knows how far that can be trusted.
type weave struct {
	setting *model.Setting
	tracks  map[string]*track
	singles map[event.Ref]single
	index   pieceIndex
	groups  []*group
	scenes  map[string]*model.Scene
	days    map[int]*day
}

// track is a dense stream: its sorted events, and the pieces of each block.
type track struct {
	events []*model.Evidence
	blocks map[int64][]*node
}

// single is an event that is summarised alone.
type single struct {
	evidence *model.Evidence
	nodes    []*node
}

func newWeave(s *model.Setting) *weave {
	return &weave{
		setting: s, tracks: map[string]*track{}, singles: map[event.Ref]single{},
		index: pieceIndex{}, scenes: map[string]*model.Scene{}, days: map[int]*day{},
	}
}

// step is the work of one edit to a weave.
type step struct {
	*weave
	calendar *calendar.Calendar
	blocks   []trackBlock
	// changed is where pieces or calendar entries came or went.
	changed []read
	seeds   []*node
	stale   []*group

	// touched is the time whose pieces, scenes and days the step relied on, and scanned is the
	// time whose raw events it read.
	touched, scanned Interval
}

type trackBlock struct {
	track string
	n     int64
}

// apply adds and removes evidence, and returns what changed.
func (w *weave) apply(add, remove []*model.Evidence, cal *calendar.Calendar) (*step, []Change) {
	s := &step{weave: w, calendar: cal, touched: Never, scanned: Never}
	for _, e := range remove {
		s.place(e, false)
	}
	for _, e := range add {
		s.place(e, true)
	}
	s.summariseBlocks()
	changes := s.regroup()
	return s, append(changes, s.replan(changes)...)
}

// place puts an event on its track or takes it off.
func (s *step) place(e *model.Evidence, present bool) {
	if isCalendarEntry(e) {
		from, to := calendar.Bounds(e, s.setting)
		s.noteChanged(calendarLane, Interval{from, to})
	}
	name := fusion.Track(e)
	if name == "" {
		return
	}
	block, margin := fusion.Grain(name)
	if block == 0 {
		s.touched = s.touched.union(extentOf(e, s.setting))
		s.removeNodes(s.singles[e.Ref].nodes)
		delete(s.singles, e.Ref)
		if present {
			s.singles[e.Ref] = single{e, s.addNodes(fusion.Pieces(name, []*model.Evidence{e}, 0, 0, s.setting))}
		}
		return
	}

	t := s.tracks[name]
	if t == nil {
		t = &track{blocks: map[int64][]*node{}}
		s.tracks[name] = t
	}
	i, found := len(t.events), false
	if i > 0 && t.events[i-1].At >= e.At {
		i, found = slices.BinarySearchFunc(t.events, e, model.Compare)
	}
	if present && !found {
		t.insert(i, e)
	} else if !present && found {
		t.events = slices.Concat(t.events[:i], t.events[i+1:])
	}
	first, last := floorDiv(e.At-int64(margin), block), floorDiv(e.At+int64(margin), block)
	from, to := fusion.Disturbed(name, t.events, i, e.At, s.setting)
	for n := floorDiv(from, block); n <= floorDiv(to, block); n++ {
		s.blocks = append(s.blocks, trackBlock{name, n})
	}
	s.scanned = s.scanned.union(Interval{first * int64(block), (last + 1) * int64(block)}.pad(margin))
}

// insert never moves events within the array, because pieces may hold slices of it.
func (t *track) insert(i int, e *model.Evidence) {
	if i == len(t.events) {
		t.events = append(t.events, e)
		return
	}
	t.events = slices.Concat(t.events[:i], []*model.Evidence{e}, t.events[i:])
}

func extentOf(e *model.Evidence, s *model.Setting) Interval {
	from, to := fusion.Extent(e, s)
	return Interval{from, to}
}

func (s *step) summariseBlocks() {
	slices.SortFunc(s.blocks, func(a, b trackBlock) int {
		return cmp.Or(cmp.Compare(a.n, b.n), cmp.Compare(a.track, b.track))
	})
	for _, b := range slices.Compact(s.blocks) {
		t := s.tracks[b.track]
		s.removeNodes(t.blocks[b.n])
		delete(t.blocks, b.n)
		if pieces := blockPieces(b.track, t.events, b.n, s.setting); len(pieces) > 0 {
			t.blocks[b.n] = s.addNodes(pieces)
		}
	}
	s.touched = s.touched.union(s.scanned)
}

func (s *step) addNodes(pieces []*fusion.Piece) []*node {
	nodes := make([]*node, len(pieces))
	for i, p := range pieces {
		n := s.index.add(p, s.setting)
		nodes[i] = n
		s.noteChanged(n.Lane, n.interval())
		if makesScenes(n.Lane, s.setting) {
			s.seeds = append(s.seeds, n)
		}
		for _, other := range n.joins {
			s.dissolve(other.group)
		}
	}
	return nodes
}

func (s *step) removeNodes(nodes []*node) {
	for _, n := range nodes {
		s.index.remove(n)
		s.noteChanged(n.Lane, n.interval())
		s.dissolve(n.group)
	}
}

func (s *step) noteChanged(lane fusion.Lane, in Interval) {
	if !in.empty() {
		s.changed = append(s.changed, read{lane, in})
		s.touched = s.touched.union(in.pad(fusion.MaxReach))
	}
}

func (s *step) dissolve(g *group) {
	if g != nil && !g.stale {
		g.stale = true
		s.stale = append(s.stale, g)
	}
}

// regroup makes again every group that gained or lost a piece, or looked at one that changed.
func (s *step) regroup() []Change {
	changed := mergeReads(s.changed)
	for _, g := range s.groups {
		if g.overlaps(s.touched) && slices.ContainsFunc(g.reads, changed.overlaps) {
			s.dissolve(g)
		}
	}
	var before, after []Item
	for _, g := range s.stale {
		s.dropGroup(g)
		s.touched = s.touched.union(g.Interval)
		s.seeds = append(s.seeds, g.nodes...)
		before = appendItems(before, g.scenes)
	}
	for _, n := range s.seeds {
		if n.gone || n.group != nil && !n.group.stale {
			continue
		}
		g := gather(n, s.index, s.calendar, s.setting)
		g.slot, s.groups = len(s.groups), append(s.groups, g)
		s.touched = s.touched.union(g.Interval)
		after = appendItems(after, g.scenes)
	}
	return Diff(before, after)
}

func (w *weave) dropGroup(g *group) {
	last := len(w.groups) - 1
	w.groups[g.slot] = w.groups[last]
	w.groups[g.slot].slot = g.slot
	w.groups[last] = nil
	w.groups = w.groups[:last]
}

// reads is sorted by lane and time, and does not overlap itself.
type reads []read

func mergeReads(all []read) reads {
	slices.SortFunc(all, func(a, b read) int { return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.From, b.From)) })
	merged := all[:0]
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].lane == r.lane && r.From <= merged[last].To {
			merged[last].To = max(merged[last].To, r.To)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (rs reads) overlaps(r read) bool {
	i := sort.Search(len(rs), func(i int) bool {
		return rs[i].lane > r.lane || rs[i].lane == r.lane && rs[i].To >= r.From
	})
	return i < len(rs) && rs[i].lane == r.lane && rs[i].From <= r.To
}

// evidence lists, unsorted, the events that the weave holds.
func (w *weave) evidence() []*model.Evidence {
	var all []*model.Evidence
	for _, t := range w.tracks {
		all = append(all, t.events...)
	}
	for _, one := range w.singles {
		all = append(all, one.evidence)
	}
	return all
}

// items lists, unsorted, everything that the weave has derived.
func (w *weave) items() []Item {
	items := appendItems(nil, slices.Collect(maps.Values(w.scenes)))
	for _, d := range w.days {
		items = d.appendItems(items)
	}
	return items
}
