package live

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// An engine's step needs the evidence as it was before. Rederive needs only the evidence as it is to be, the stored
// outputs, and the times in which the two may disagree. So it also serves where the evidence is gone, as after a forget,
// or is too much to hold, as under a new strategy.
//
// Pieces differ only in those times. So a group differs only if it lies within fusion.MaxReach of them, and a day only if
// it overlaps them or holds a scene that differs. The graph is merged again from all the sightings.

const (
	// A long time is derived in parts of about partEvents, though none is shorter than leastPart: each is read with
	// margins of several days.
	partEvents = 100_000
	leastPart  = 7 * 24 * time.Hour
	// Times that are less than leastGap apart would share their margins. At most maxRuns are kept apart, which bounds a Cover.
	leastGap = 12 * 24 * time.Hour
	maxRuns  = 256
)

// Source is where Rederive reads a household.
type Source interface {
	// Evidence returns the events whose interval overlaps a range. Of an item it has only the revision in force.
	// It need not have those that fusion ignores. Held is the weight of what was read or derived before, and is still held.
	Evidence(in memory.Interval, held int) ([]*model.Evidence, error)
	// Cut returns the time of a range's nth event, or its end if it has fewer.
	Cut(in memory.Interval, n int) (int64, error)
	// Scenes returns the stored scenes that overlap a range, as Overlapping selects them.
	Scenes(in memory.Interval) (memory.Views, error)
}

// Patch is the outputs that take the place of the stored ones in a cover.
type Patch struct {
	Cover memory.Cover
	memory.Views
	// Gazetteers is by viewer, and has every view.
	Gazetteers map[string]*graph.Gazetteer
	// Sightings is of all the scenes, in the cover or not.
	Sightings memory.Sightings
}

// Replans reports whether some view's stored days were planned with other landmarks. The days outside the cover may
// then be wrong, and only a patch of all time is sure to be right.
func (p *Patch) Replans(stored memory.Views) bool {
	key := memory.Key{Class: memory.Landmarks}
	differs := func(viewer string) bool {
		was, _ := stored.Get(viewer, key)
		is, _ := p.Get(viewer, key)
		return !memory.Same(was, is)
	}
	viewers := slices.AppendSeq(slices.Collect(maps.Keys(p.Gazetteers)), maps.Keys(stored.Own))
	return !p.Cover.Whole() && slices.ContainsFunc(viewers, differs)
}

// Overlapping selects the scenes that overlap a range. One that merely ends where it begins does not.
func Overlapping(in memory.Interval) func(memory.Output) bool {
	return func(output memory.Output) bool {
		scene := output.(*model.Scene)
		start := scene.Start.UnixNano()
		return start <= in.To && (scene.End.UnixNano() > in.From || start >= in.From)
	}
}

// patcher is the work of one Rederive.
type patcher struct {
	Source
	span         memory.Interval
	views        []*view
	patch        *Patch
	agendas      agendas
	scenes, days []memory.Interval
}

// Rederive derives a history's views again in the dirty times, and wherever those can change them. The history's scenes
// are the stored ones. It holds only a part of the evidence at a time, and one person's view of that.
func Rederive(h *memory.History, dirty []memory.Interval, source Source) (*Patch, error) {
	p := &patcher{Source: source, span: h.Span, patch: &Patch{Views: memory.NewViews()}, agendas: agendas{}}
	current := memory.Current(h.Evidence)
	p.views = viewsOf(current, h.Viewers)
	for _, run := range runsOf(dirty) {
		if err := p.deriveRun(run); err != nil {
			return nil, err
		}
	}
	p.patch.Cover = memory.Cover{Scenes: memory.Join(p.scenes, 1), Days: memory.Join(p.days, 1)}
	p.patch.Sightings = h.Scenes.Outside(p.patch.Cover.Scenes)
	p.patch.Sightings.Add(p.patch.Views)
	p.finish(current)
	return p.patch, nil
}

func runsOf(dirty []memory.Interval) memory.Intervals {
	runs := memory.Join(slices.Clone(dirty), leastGap)
	for gap := 2 * leastGap; len(runs) > maxRuns; gap *= 2 {
		runs = memory.Join(runs, gap)
	}
	return runs
}

func (p *patcher) deriveRun(run memory.Interval) error {
	for part := run; ; part = (memory.Interval{From: part.To + 1, To: run.To}) {
		if filled := part.Intersect(p.span); !filled.Empty() && filled.Length() > leastPart {
			cut, err := p.Cut(filled, partEvents)
			if err != nil {
				return err
			}
			cut = max(cut, filled.From+int64(leastPart))
			if cut < filled.To {
				part.To = cut
			}
		}
		if err := p.derivePart(part, run); err != nil || part.To == run.To {
			return err
		}
	}
}

// outward extends a part to a wider range, but only at the ends that it shares with its run.
func outward(part, run, wider memory.Interval) memory.Interval {
	if part.From == run.From {
		part.From = wider.From
	}
	if part.To == run.To {
		part.To = wider.To
	}
	return part
}

// wholeSeconds widens a range so that it has all of each second, since a sighting has no finer time.
func wholeSeconds(in memory.Interval) memory.Interval {
	in = in.Pad(time.Second)
	if in.From > math.MinInt64 {
		in.From -= in.From % int64(time.Second)
	}
	if in.To < math.MaxInt64 {
		in.To -= in.To%int64(time.Second) + 1
	}
	return in
}

// derivePart extends a range until it holds all that a part's scenes and days rely on.
func (p *patcher) derivePart(part, run memory.Interval) error {
	reach := outward(part, run, part.Pad(maxGrain+fusion.MaxReach))
	e := &extract{held: memory.Never, base: newDataflow(p.views[0].setting, settings.Landmarks{})}
	needed := reach.Union(daysOf(part).reliesOn())
	held := p.patch.Len() * model.SceneWeight // So far it has only scenes.
	for in, reads := firstRange(needed), 1; ; reads++ {
		in = openEnded(in, p.span)
		evidence, err := p.Evidence(in, held)
		if err != nil {
			return err
		}
		held += model.Weigh(evidence)
		e.extend(in, evidence, p.views[0])
		sound := e.base.soundIn(e.held)
		needed = needed.Union(wholeSeconds(outward(part, run, e.base.affectedBy(reach))))
		if sound.Contains(needed) {
			x := e.excerpt(reach, p.views)
			sound = x.sound
			needed, err = p.keepIfSound(x, part, run)
			if err != nil || sound.Contains(needed) {
				return err
			}
		}
		in = extension(e.held, sound, needed, reads)
	}
}

// keepIfSound returns the time in which an excerpt must be sound to give a part's outputs.
func (p *patcher) keepIfSound(x *excerpt, part, run memory.Interval) (needed memory.Interval, err error) {
	scenes := wholeSeconds(outward(part, run, x.affected))
	if !x.sound.Contains(scenes) {
		return scenes, nil
	}
	days, err := p.dirtyDays(x, part, outward(part, run, scenes))
	needed = scenes.Union(x.reliesOn(days))
	if err == nil && x.sound.Contains(needed) {
		p.keep(x, scenes, days)
	}
	return needed, err
}

// dayRange is some days, by the time that holds their memory.Midnight.
type dayRange struct{ memory.Interval }

// daysOf is the days that, in some zone, overlap a range.
func daysOf(in memory.Interval) dayRange {
	return dayRange{memory.Interval{From: in.Pad(settings.DayReachS * time.Second).From, To: in.Pad(settings.MaxOffsetS * time.Second).To}}
}

// reliesOn covers the days in every zone.
func (r dayRange) reliesOn() memory.Interval {
	return memory.Interval{From: r.Pad(settings.MaxOffsetS * time.Second).From, To: r.Pad(settings.DayReachS * time.Second).To}
}

func (r *dayRange) add(n int) {
	r.Interval = r.Union(memory.Interval{From: memory.Midnight(n), To: memory.Midnight(n)})
}

// reliesOn is the time whose scenes some days are made of, or read their clocks from.
func (x *excerpt) reliesOn(days dayRange) memory.Interval {
	in := days.reliesOn()
	for n, consulted := range x.consulted {
		if days.Has(memory.Midnight(n)) {
			in = in.Union(consulted)
		}
	}
	return in
}

// dirtyDays finds the days that may differ from the stored ones. Around the part itself, it compares the scenes.
func (p *patcher) dirtyDays(x *excerpt, part, scenes memory.Interval) (dayRange, error) {
	days, differing := daysOf(part), part
	fringes := []memory.Interval{{From: scenes.From, To: part.From}, {From: part.To, To: scenes.To}}
	if part.Length() < leastPart {
		fringes = []memory.Interval{scenes} // One read costs less than two.
	}
	for _, fringe := range fringes {
		if fringe.From == fringe.To {
			continue
		}
		stored, err := p.Scenes(fringe)
		if err != nil {
			return days, err
		}
		for _, c := range memory.Reconcile(stored, x.scenes.Where(Overlapping(fringe))) {
			for _, output := range []memory.Output{c.Before, c.After} {
				if scene, ok := output.(*model.Scene); ok {
					first, last := episode.Days(scene, p.views[0].setting)
					days.add(first)
					days.add(last)
					differing = differing.Union(memory.Interval{From: scene.Start.UnixNano(), To: scene.End.UnixNano()})
				}
			}
		}
	}
	for n, consulted := range x.consulted {
		if consulted.Overlaps(differing) {
			days.add(n)
		}
	}
	return days, nil
}

func (p *patcher) keep(x *excerpt, scenes memory.Interval, days dayRange) {
	p.scenes, p.days = append(p.scenes, scenes), append(p.days, days.Interval)
	p.patch.Add(x.scenes.Where(func(output memory.Output) bool { return scenes.Has(memory.FiledAt(output)) }))
	for viewer, byDay := range x.agendas {
		for n, a := range byDay {
			if days.Has(memory.Midnight(n)) {
				p.agendas.put(viewer, n, a)
			}
		}
	}
}

// finish merges each view's graph, and plans its days with that.
func (p *patcher) finish(current []*model.Evidence) {
	claims := memory.ClaimsOf(model.Visible(current, ""))
	ownClaims := map[string][]graph.Claim{}
	for _, e := range current {
		if e.Private {
			ownClaims[e.Person] = append(ownClaims[e.Person], graph.Extract(e)...)
		}
	}

	household := p.views[0]
	g := graph.New(claims, p.patch.Sightings.Of(""), household.setting)
	shared, landmarks := memory.ByKey(memory.GraphOutputs(g)), g.Landmarks()
	maps.Copy(p.patch.Shared, shared)
	p.patch.Gazetteers = map[string]*graph.Gazetteer{"": graph.NewGazetteer(g.Entities)}
	planned := map[int][]memory.Output{}
	for n, a := range p.agendas[""] {
		planned[n] = a.plan(nil, n, landmarks, household.setting)
		maps.Copy(p.patch.Shared, memory.ByKey(planned[n]))
	}

	for _, v := range p.views[1:] {
		v.landmarks, p.patch.Gazetteers[v.viewer] = landmarks, p.patch.Gazetteers[""]
		if len(ownClaims[v.viewer])+len(p.patch.Sightings.Own[v.viewer]) > 0 || v.setting != household.setting {
			own := graph.New(slices.Concat(claims, ownClaims[v.viewer]), p.patch.Sightings.Of(v.viewer), v.setting)
			v.landmarks = own.Landmarks()
			p.overlay(v.viewer, memory.OverlayOf(shared, memory.GraphOutputs(own)))
			p.name(v.viewer, own.Entities)
		}
		p.planOwn(v, planned, v.setting != household.setting || !v.landmarks.Equal(landmarks))
	}
}

func (p *patcher) overlay(viewer string, more memory.Overlay) {
	for key, output := range more {
		p.patch.Put(viewer, key, output)
	}
}

// name gives a person a gazetteer of their own, if it would say anything else.
func (p *patcher) name(viewer string, entities []*event.Entity) {
	if names := graph.NewGazetteer(entities); len(names.Differences(p.patch.Gazetteers[""])) > 0 {
		p.patch.Gazetteers[viewer] = names
	}
}

// planOwn plans the days for which a person has an agenda of their own or, with every, all days.
func (p *patcher) planOwn(v *view, planned map[int][]memory.Output, every bool) {
	days := map[int]agenda{}
	if every {
		maps.Copy(days, p.agendas[""])
	}
	maps.Copy(days, p.agendas[v.viewer])
	var own, shared []memory.Output
	for n, a := range days {
		own = a.plan(own, n, v.landmarks, v.setting)
		shared = append(shared, planned[n]...)
	}
	p.overlay(v.viewer, memory.OverlayOf(memory.ByKey(shared), own))
}
