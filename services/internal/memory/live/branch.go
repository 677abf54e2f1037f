package live

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weftlog/weft/pkg/event"
)

// Until a person's first private event, their view is the household's. So theirs begins as a copy, which shares every
// piece and output, and that event is an edit like any other.

// branch gives a person a view.
func (en *Engine) branch(viewer string) {
	v := *en.views[0]
	v.viewer, v.pending = viewer, true
	v.graph, v.sightings = maps.Clone(v.graph), slices.Clone(v.sightings)
	en.views = append(en.views, &v)
	slices.SortFunc(en.views, func(a, b *view) int { return cmp.Compare(a.viewer, b.viewer) })
	for _, w := range en.windows {
		w.dataflows[viewer] = w.dataflows[""].branch()
	}
}

// twins has the copy of each of a dataflow's nodes.
type twins map[*node]*node

func (t twins) one(n *node) *node {
	if t[n] == nil {
		t[n] = &node{Piece: n.Piece, twin: n, gone: n.gone}
	}
	return t[n]
}

func (t twins) of(nodes []*node) []*node {
	if nodes == nil {
		return nil
	}
	copies := make([]*node, len(nodes))
	for i, n := range nodes {
		copies[i] = t.one(n)
	}
	return copies
}

func (f *dataflow) branch() *dataflow {
	b, copies := *f, twins{}
	b.scenes = maps.Clone(f.scenes)
	b.tracks = make(map[string]*track, len(f.tracks))
	for name, t := range f.tracks {
		b.tracks[name] = &track{name: name, events: slices.Clone(t.events), blocks: make(map[int64][]*node, len(t.blocks))}
		for n, nodes := range t.blocks {
			b.tracks[name].blocks[n] = copies.of(nodes)
		}
	}
	b.singles = make(map[event.Ref]single, len(f.singles))
	for ref, one := range f.singles {
		b.singles[ref] = single{one.evidence, copies.of(one.nodes)}
	}
	b.index = new(*f.index)
	for t := range b.index.all {
		t.entries = slices.Clone(t.entries)
		for i := range t.entries {
			t.entries[i].node = copies.one(t.entries[i].node)
		}
	}
	b.groups = make([]*group, len(f.groups))
	for i, g := range f.groups {
		copied := *g
		copied.nodes = copies.of(g.nodes)
		for _, n := range copied.nodes {
			n.group = &copied
			n.joins = copies.of(n.twin.joins)
		}
		b.groups[i] = &copied
	}
	b.days = make(map[int]*day, len(f.days))
	for n, d := range f.days {
		b.days[n] = d.branch()
	}
	b.counter = f.counter.branch()
	return &b
}

func (d *day) branch() *day {
	b := *d
	b.scenes, b.plan, b.counts = slices.Clone(d.scenes), slices.Clone(d.plan), slices.Clone(d.counts)
	for i := range b.counts {
		b.counts[i].samples = slices.Clone(b.counts[i].samples)
	}
	return &b
}

func (c *counter) branch() counter {
	b := counter{c.clocks.Clone(), maps.Clone(c.floating), maps.Clone(c.consulted)}
	for person, samples := range b.floating {
		b.floating[person] = slices.Clone(samples)
	}
	return b
}
