package live

import (
	"slices"
	"sort"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
)

// pieceIndex finds pieces by lane and time.
type pieceIndex [fusion.Lanes][tiers]tier

// A lane's pieces are in tiers by length, so that a visit of a month does not make every search start a month early.
const tiers = 4

func tierOf(p *fusion.Piece) int {
	const firstLongest, growth = time.Hour, 8

	n := 0
	for longest := int64(firstLongest); n < tiers-1 && p.End-p.Start > longest; longest *= growth {
		n++
	}
	return n
}

// tier is sorted by start. None of its pieces has been longer than longest.
type tier struct {
	entries []entry
	longest int64
}

// entry repeats a piece's times, so that a search reads no piece.
type entry struct {
	start, end int64
	node       *node
}

func (t *tier) firstAt(start int64) int {
	return sort.Search(len(t.entries), func(i int) bool { return t.entries[i].start >= start })
}

func (x *pieceIndex) add(n *node) {
	t := &x[n.Lane][tierOf(n.Piece)]
	t.entries = slices.Insert(t.entries, t.firstAt(n.Start+1), entry{n.Start, n.End, n})
	t.longest = max(t.longest, n.End-n.Start)
}

func (x *pieceIndex) remove(n *node) {
	t := &x[n.Lane][tierOf(n.Piece)]
	from := t.firstAt(n.Start)
	if i := slices.IndexFunc(t.entries[from:], func(e entry) bool { return e.node == n }); i >= 0 {
		t.entries = slices.Delete(t.entries, from+i, from+i+1)
	}
}

// sweep removes all the nodes that are gone, and frees their room.
func (x *pieceIndex) sweep() {
	for t := range x.all {
		t.entries = slices.DeleteFunc(t.entries, func(e entry) bool { return e.node.gone })
		if len(t.entries) < cap(t.entries)/2 {
			t.entries = append([]entry(nil), t.entries...)
		}
	}
}

func (x *pieceIndex) all(yield func(*tier) bool) {
	for lane := range x {
		for i := range x[lane] {
			if !yield(&x[lane][i]) {
				return
			}
		}
	}
}

// each visits every piece of the lane that overlaps the interval.
func (x *pieceIndex) each(lane fusion.Lane, in memory.Interval, visit func(*node)) {
	if in.Empty() {
		return
	}
	for i := range x[lane] {
		t := &x[lane][i]
		for _, e := range t.entries[t.firstAt(in.From-t.longest):] {
			if e.start > in.To {
				break
			}
			if e.end >= in.From {
				visit(e.node)
			}
		}
	}
}
