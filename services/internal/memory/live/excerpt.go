package live

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// excerpt is what is kept of a window that is derived once, a view at a time: the scenes, and what the days will be
// planned from once the graph has given the landmarks.
type excerpt struct {
	sound memory.Interval
	// affected holds every scene of the groups that overlap a given time.
	affected  memory.Interval
	scenes    memory.Views
	agendas   agendas
	consulted map[int]memory.Interval
}

// agenda is what a day is planned from.
type agenda struct {
	scenes []*memory.OutlinedScene // Sorted.
	steps  []episode.StepCount
}

// agendas is by viewer and day. A person has only those that are not the household's.
type agendas map[string]map[int]agenda

func (all agendas) put(viewer string, n int, a agenda) {
	if all[viewer] == nil {
		all[viewer] = map[int]agenda{}
	}
	all[viewer][n] = a
}

func (a agenda) equal(other agenda) bool {
	return slices.Equal(a.scenes, other.scenes) && slices.Equal(a.steps, other.steps)
}

// plan appends the episodes and the summary of day n.
func (a agenda) plan(outputs []memory.Output, n int, landmarks settings.Landmarks, s *settings.Household) []memory.Output {
	if len(a.scenes)+len(a.steps) == 0 {
		return outputs
	}
	byID := make(map[string]*memory.OutlinedScene, len(a.scenes))
	for _, e := range a.scenes {
		byID[e.Scene.ID] = e
	}
	parts, planned := memory.PlanDay(n, a.scenes, landmarks, s)
	for _, part := range parts {
		outputs = memory.AppendOutputs(outputs, memory.BuildEpisodes(n, part, byID, s))
	}
	if summary := episode.WithSteps(n, planned, a.steps, s); summary != nil {
		outputs = append(outputs, summary)
	}
	return outputs
}

// extract is the evidence of a range that may yet be extended, and the household's dataflow of it.
type extract struct {
	held    memory.Interval
	tracked []onTrack // As it was read, so a long event may be here twice.
	base    *dataflow
}

func (e *extract) extend(in memory.Interval, evidence []*model.Evidence, household *view) {
	fresh := onTracks(fusable(evidence))
	e.base.fuse(e.base.unheld(household.visible(fresh, in), e.held), household.globals, nil)
	e.held = e.held.Union(in)
	e.tracked = append(e.tracked, fresh...)
}

// excerpt derives each view, of which the household's is the first. Affected is of the groups that overlap reach.
func (e *extract) excerpt(reach memory.Interval, views []*view) *excerpt {
	x := &excerpt{sound: memory.Always, affected: reach, scenes: memory.NewViews(), agendas: agendas{}, consulted: map[int]memory.Interval{}}
	if len(views) > 1 { // Only a person's view reads the evidence again.
		slices.SortFunc(e.tracked, func(a, b onTrack) int { return model.Compare(a.Evidence, b.Evidence) })
		e.tracked = slices.CompactFunc(e.tracked, func(a, b onTrack) bool { return a.Ref == b.Ref })
	}
	for i, v := range views {
		flow := e.base
		if i > 0 {
			flow = e.dataflowOf(v)
		}
		if flow != nil {
			x.addBounds(flow, e.held, reach)
			x.addScenes(v.viewer, flow, e.base)
			x.addAgendas(v.viewer, flow, e.base)
		}
	}
	return x
}

// dataflowOf derives a person's view, or is nil if they see just what the household does.
func (e *extract) dataflowOf(v *view) *dataflow {
	own := model.Filter(v.visible(e.tracked, e.held), func(e onTrack) bool { return e.Private })
	if v.setting != e.base.setting {
		flow := newDataflow(v.setting, settings.Landmarks{})
		flow.fuse(v.visible(e.tracked, e.held), v.globals, nil)
		return flow
	}
	if len(own) == 0 && v.calendar == e.base.calendar {
		return nil
	}
	flow := e.base.branch()
	written := model.Filter(v.entries, func(entry *model.Evidence) bool { return entry.Private && !extentOf(entry, v.setting).Overlaps(e.held) })
	s := flow.begin(own, nil, v.globals, e.base)
	for _, entry := range written {
		s.place(entry, "", true) // It may take place in the range, though it has no piece there.
	}
	s.finishFusing(own)
	return flow
}

// fuse is a step that stops short of planning the days.
func (f *dataflow) fuse(add []onTrack, g *globals, base *dataflow) {
	f.begin(add, nil, g, base).finishFusing(add)
}

func (s *step) finishFusing(add []onTrack) {
	s.refile(s.regroup())
	s.updateCounts(add, nil)
	for n := range s.recounted {
		s.sumCounts(n, s.days[n])
	}
}

// affectedBy holds every scene of the groups that overlap a range.
func (f *dataflow) affectedBy(reach memory.Interval) memory.Interval {
	affected := reach
	for _, g := range f.groups {
		if g.Overlaps(reach) {
			before, after := fusion.Overhang(g.lane)
			affected = affected.Union(memory.Interval{From: g.From - int64(before), To: g.To + int64(after)})
		}
	}
	return affected
}

func (x *excerpt) addBounds(flow *dataflow, held, reach memory.Interval) {
	x.sound = x.sound.Intersect(flow.soundIn(held))
	x.affected = x.affected.Union(flow.affectedBy(reach))
	for n, in := range flow.consulted {
		if other, ok := x.consulted[n]; ok {
			in = in.Union(other)
		}
		x.consulted[n] = in
	}
}

func (x *excerpt) addScenes(viewer string, flow, base *dataflow) {
	scenes := make([]memory.Output, 0, len(flow.scenes))
	for _, e := range flow.scenes {
		scenes = append(scenes, e.Scene)
	}
	if flow == base {
		x.scenes.Shared = memory.ByKey(scenes)
	} else {
		x.scenes.Own[viewer] = memory.OverlayOf(x.scenes.Shared, scenes)
	}
}

func (x *excerpt) addAgendas(viewer string, flow, base *dataflow) {
	days := maps.Clone(flow.days)
	maps.Copy(days, base.days)
	for n := range days {
		a := flow.agendaOf(n)
		for i, e := range a.scenes {
			if shared := base.scenes[e.Scene.ID]; shared != nil && memory.Same(shared.Scene, e.Scene) {
				a.scenes[i] = shared
			}
		}
		if flow == base || !a.equal(x.agendas[""][n]) {
			x.agendas.put(viewer, n, a)
		}
	}
}

func (f *dataflow) agendaOf(n int) (a agenda) {
	if d := f.days[n]; d != nil {
		a.scenes = slices.Clone(d.scenes)
		for _, c := range d.counts {
			a.steps = append(a.steps, c.StepCount)
		}
	}
	return a
}
