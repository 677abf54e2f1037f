package live

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// dataflow is one view's pieces, groups, scenes and days, kept up to date with the evidence that it is
// given as though there were no other. Its window knows in which range of time that gives the same as the
// whole history would.
type dataflow struct {
	setting   *settings.Household
	calendar  *calendar.Calendar
	landmarks settings.Landmarks
	tracks    map[string]*track
	singles   map[event.Ref]single
	index     *pieceIndex
	groups    []*group
	scenes    map[string]*memory.OutlinedScene
	days      map[int]*day
	lost      lost
	counter
}

// track is a dense stream: its sorted events, and the pieces of each block.
type track struct {
	name   string
	events []*model.Evidence
	blocks map[int64][]*node
	// private says that it has held private evidence.
	private bool
}

// single is an event that is summarised alone.
type single struct {
	evidence *model.Evidence
	nodes    []*node
}

func newDataflow(s *settings.Household, landmarks settings.Landmarks) *dataflow {
	return &dataflow{
		setting: s, landmarks: landmarks, tracks: map[string]*track{}, singles: map[event.Ref]single{},
		index: new(pieceIndex), scenes: map[string]*memory.OutlinedScene{}, days: map[int]*day{}, lost: nothingLost(),
		counter: newCounter(s),
	}
}

// step is the work of one edit to a dataflow.
type step struct {
	*dataflow
	// base is the household's dataflow, after the same edit, if this one can borrow from it.
	base   *dataflow
	blocks []trackBlock
	// changed is where pieces or calendar entries came or went.
	changed []read
	// seeds are the new pieces, which need a group, and stale is the groups to make again.
	seeds []*node
	stale []*group
	// reclocked is the readings that may move floating samples, and recounted the days whose samples changed.
	reclocked []clockChange
	recounted map[int]bool

	footprint
}

// footprint is what a step relied on.
type footprint struct {
	// touched is the time whose scenes and days it relied on, grouped that whose pieces it did, and scanned that whose
	// raw events it read.
	touched, grouped, scanned memory.Interval
	// lacking says that it needed something that the dataflow had evicted.
	lacking bool
}

type trackBlock struct {
	track *track
	n     int64
}

// onTrack is an event with the name of its track, which is too expensive to work out for every view.
type onTrack struct {
	*model.Evidence
	track string
}

// onTracks lists the events that a dataflow can use.
func onTracks(evidence []*model.Evidence) []onTrack {
	list := make([]onTrack, 0, len(evidence))
	for _, e := range evidence {
		if track := fusion.Track(e); track != "" || calendar.IsEntry(e) {
			list = append(list, onTrack{e, track})
		}
	}
	return list
}

// apply adds and removes evidence, and returns what changed. For a person's view, base is the
// household's dataflow, which has had the edit already; otherwise it is nil.
func (f *dataflow) apply(add, remove []onTrack, next *globals, base *dataflow) (footprint, []memory.Change) {
	s := f.begin(add, remove, next, base)
	changes := s.regroup()
	reshaped := s.refile(changes)
	s.updateCounts(add, remove)
	changes = append(changes, s.replan(reshaped, changes)...)
	return s.footprint, changes
}

// begin takes a step as far as its pieces.
func (f *dataflow) begin(add, remove []onTrack, next *globals, base *dataflow) *step {
	f.calendar = next.calendar
	s := &step{dataflow: f, footprint: footprint{touched: memory.Never, grouped: memory.Never, scanned: memory.Never}}
	s.changed = make([]read, 0, 8)
	s.rezone(next.setting)
	if base != nil && base.setting == f.setting {
		s.base = base
	}
	for _, e := range remove {
		s.place(e.Evidence, e.track, false)
	}
	s.placeAll(add)
	s.summariseBlocks()
	return s
}

func extentOf(e *model.Evidence, s *settings.Household) memory.Interval {
	from, to := fusion.Extent(e, s)
	return memory.Interval{From: from, To: to}
}

func (s *step) summariseBlocks() {
	slices.SortFunc(s.blocks, func(a, b trackBlock) int {
		if a.n != b.n {
			return cmp.Compare(a.n, b.n)
		}
		return cmp.Compare(a.track.name, b.track.name)
	})
	for _, b := range slices.Compact(s.blocks) {
		t := b.track
		twins, borrowed := s.borrowBlock(b)
		pieces := piecesOf(twins)
		if !borrowed {
			pieces = memory.BlockPieces(t.name, t.events, b.n, s.setting)
		}
		t.blocks[b.n] = s.replaceNodes(t.blocks[b.n], pieces, twins)
		if len(pieces) == 0 {
			delete(t.blocks, b.n)
		}
	}
	s.touched = s.touched.Union(s.scanned)
}

func piecesOf(nodes []*node) []*fusion.Piece {
	pieces := make([]*fusion.Piece, len(nodes))
	for i, n := range nodes {
		pieces[i] = n.Piece
	}
	return pieces
}

// replaceNodes replaces old nodes with those of the pieces, whose twins may be given. A piece that comes
// out as it was keeps its node, and disturbs nothing.
func (s *step) replaceNodes(old []*node, pieces []*fusion.Piece, twins []*node) []*node {
	nodes := make([]*node, len(pieces))
	for _, n := range old {
		if i := slices.IndexFunc(pieces, func(p *fusion.Piece) bool { return fusion.Same(p, n.Piece) }); i >= 0 && nodes[i] == nil {
			nodes[i] = n
			continue
		}
		n.leave()
		s.index.remove(n)
		s.noteChanged(n.Lane, n.interval())
		s.markStale(n.group)
	}
	for i, p := range pieces {
		var twin *node
		if twins != nil {
			twin = twins[i]
		}
		if nodes[i] == nil {
			nodes[i] = s.addNode(p, twin)
		}
		nodes[i].twin = twin
	}
	return nodes
}

func (s *step) addNode(p *fusion.Piece, twin *node) *node {
	n := &node{Piece: p, twin: twin}
	s.noteChanged(n.Lane, n.interval())
	if memory.MakesScenes(n.Lane, s.setting) {
		n.join(s.index, s.setting)
		from, to := fusion.JoinRange(p, s.setting)
		s.seeds = append(s.seeds, n)
		s.lacking = s.lacking || s.lost.pieces.crosses(read{n.Lane, memory.Interval{From: from, To: to}})
	}
	s.index.add(n)
	for _, other := range n.joins {
		s.markStale(other.group)
	}
	return n
}

// evidence lists, unsorted, the events that the dataflow holds.
func (f *dataflow) evidence() []*model.Evidence {
	var all []*model.Evidence
	for _, t := range f.tracks {
		all = append(all, t.events...)
	}
	for _, one := range f.singles {
		all = append(all, one.evidence)
	}
	return all
}

// outputs lists, unsorted, everything that the dataflow has derived.
func (f *dataflow) outputs() []memory.Output {
	var outputs []memory.Output
	for _, e := range f.scenes {
		outputs = append(outputs, e.Scene)
	}
	for _, d := range f.days {
		outputs = d.appendOutputs(outputs)
	}
	return outputs
}
