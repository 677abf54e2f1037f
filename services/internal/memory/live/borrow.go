package live

import (
	"reflect"
	"slices"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// A person's view differs from the household's by a few private events. So the household's dataflow, the
// base, takes each step first, and a person's borrows a result wherever the rule that made it would be
// given the same inputs.

// borrowBlock returns the base's nodes for a block, if the track is the same there.
func (s *step) borrowBlock(b trackBlock) (twins []*node, ok bool) {
	if s.base == nil || b.track.private {
		return nil, false
	}
	return s.base.tracks[b.track.name].blocks[b.n], true
}

// borrowSingle returns the base's nodes for an event that is summarised alone.
func (s *step) borrowSingle(e *model.Evidence) (twins []*node, ok bool) {
	if s.base == nil {
		return nil, false
	}
	one, ok := s.base.singles[e.Ref]
	return one.nodes, ok
}

// shared reports whether the base has the same piece.
func (n *node) shared() bool { return n.twin != nil && !n.twin.gone }

// borrowScenes gives a group the scenes of the base's group with the same pieces and surroundings.
func (s *step) borrowScenes(g *group) bool {
	if s.base == nil || !g.nodes[0].shared() {
		return false
	}
	twin := g.nodes[0].twin.group
	if len(twin.nodes) != len(g.nodes) ||
		slices.ContainsFunc(g.nodes, func(n *node) bool { return !n.shared() || n.twin.group != twin }) ||
		slices.ContainsFunc(twin.reads, s.differs) {
		return false
	}
	g.reads, g.scenes = twin.reads, twin.scenes
	return true
}

// differs reports whether a read finds anything else here than in the base.
func (s *step) differs(r read) bool {
	if r.lane == calendarLane {
		return s.calendar != s.base.calendar &&
			!reflect.DeepEqual(s.calendar.Between(r.From, r.To), s.base.calendar.Between(r.From, r.To))
	}
	own, missing := false, 0
	s.base.index.each(r.lane, r.Interval, func(*node) { missing++ })
	s.index.each(r.lane, r.Interval, func(n *node) { own, missing = own || !n.shared(), missing-1 })
	return own || missing != 0
}

// borrowOutline returns the base's outline of the same scene, or nil.
func (s *step) borrowOutline(scene *model.Scene) *memory.OutlinedScene {
	if s.base != nil {
		if e := s.base.scenes[scene.ID]; e != nil && e.Scene == scene {
			return e
		}
	}
	return nil
}

// baseDay returns the base's day of a number, or nil if it has none or plans with other landmarks.
func (s *step) baseDay(n int) *day {
	if s.base == nil || !s.base.landmarks.Equal(s.landmarks) {
		return nil
	}
	return s.base.days[n]
}

// borrowCount gives a count the sum of the base's count of the same samples.
func (s *step) borrowCount(n int, c *count) bool {
	d := s.baseDay(n)
	if d == nil {
		return false
	}
	i, found := d.findCount(c.Person)
	if !found || !slices.Equal(d.counts[i].samples, c.samples) {
		return false
	}
	c.StepCount = d.counts[i].StepCount
	return true
}

// borrowEpisodes returns the base's episodes for the same part of the same scenes, or nil.
func (s *step) borrowEpisodes(n int, p *planned) []*model.Episode {
	d := s.baseDay(n)
	if d == nil || slices.ContainsFunc(p.part.Scenes, func(id string) bool { return s.scenes[id] != s.base.scenes[id] }) {
		return nil
	}
	return d.episodesOf(&p.part)
}
