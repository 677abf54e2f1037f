package memory

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

// State is a household's whole memory.
type State struct {
	// View is what everyone in the household sees.
	*View
	// Private holds the view of each person who has private evidence.
	Private map[string]*View
}

// View is the memory of one viewer. Every list is in time order.
type View struct {
	Setting *settings.Household
	// Evidence is what fed the view: the visible events, with one revision of each item.
	Evidence []*model.Evidence
	Scenes   []*model.Scene
	Episodes []*model.Episode
	Days     []*event.Day
	Entities []*event.Entity
	Facts    []*event.Fact
}

// Derive makes memory from scratch. The evidence may be in any order; of two copies of one
// identity, the first counts.
func Derive(evidence []*model.Evidence) *State {
	current := Current(evidence)
	state := &State{View: deriveView(current, "", nil), Private: map[string]*View{}}
	for _, e := range evidence {
		if e.Private && state.Private[e.Person] == nil {
			state.Private[e.Person] = deriveView(current, e.Person, nil)
		}
	}
	return state
}

// DeriveView makes one viewer's memory from scratch. The empty viewer is the household.
// A candidate, if there is one, takes the place of the household's own strategy.
func DeriveView(evidence []*model.Evidence, viewer string, candidate *strategy.Strategy) *View {
	return deriveView(Current(evidence), viewer, candidate)
}

// Views yields each viewer and their view, the household's first.
func (s *State) Views() iter.Seq2[string, *View] {
	return func(yield func(string, *View) bool) {
		if !yield("", s.View) {
			return
		}
		for _, person := range slices.Sorted(maps.Keys(s.Private)) {
			if !yield(person, s.Private[person]) {
				return
			}
		}
	}
}

// Outputs lists everything derived.
func (v *View) Outputs() []Output {
	outputs := appendOutputs(appendOutputs(appendOutputs(nil, v.Scenes), v.Episodes), v.Days)
	return appendOutputs(appendOutputs(outputs, v.Entities), v.Facts)
}

func appendOutputs[T any](outputs []Output, more []*T) []Output {
	for _, item := range more {
		outputs = append(outputs, item)
	}
	return outputs
}

// itemKey names a thing that is edited at its source.
type itemKey struct{ source, item string }

// Current returns, sorted, the evidence that feeds memory: each identity once, and of each item
// its highest revision, unless that one is deleted.
func Current(evidence []*model.Evidence) []*model.Evidence {
	seen := make(map[event.Ref]bool, len(evidence))
	winners := map[itemKey]*model.Evidence{}
	current := make([]*model.Evidence, 0, len(evidence))
	for _, e := range evidence {
		if seen[e.Ref] {
			continue
		}
		seen[e.Ref] = true
		if key := (itemKey{e.Source, e.Item}); e.Item == "" {
			current = append(current, e)
		} else if old := winners[key]; old == nil || e.Supersedes(old) {
			winners[key] = e
		}
	}
	current = slices.AppendSeq(current, maps.Values(winners))
	current = slices.DeleteFunc(current, func(e *model.Evidence) bool { return e.Deleted })
	slices.SortFunc(current, model.Compare)
	return current
}

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

func visibleTo[E interface{ VisibleTo(viewer string) bool }](evidence []E, viewer string) []E {
	if !slices.ContainsFunc(evidence, func(e E) bool { return !e.VisibleTo(viewer) }) {
		return evidence
	}
	return filter(evidence, func(e E) bool { return e.VisibleTo(viewer) })
}

func deriveView(current []*model.Evidence, viewer string, candidate *strategy.Strategy) *View {
	v := &View{Evidence: visibleTo(current, viewer)}
	v.Setting = SettingOf(v.Evidence)
	if candidate != nil {
		v.Setting.Strategy = *candidate
	}
	v.Scenes = deriveScenes(v.Evidence, v.Setting)
	v.Episodes, v.Days = deriveEpisodes(v.Scenes, v.Setting)

	g := deriveGraph(v.Evidence, v.Scenes, v.Setting)
	v.Entities, v.Facts = g.Entities, g.Facts
	slices.SortFunc(v.Entities, compareEntities)
	slices.SortFunc(v.Facts, func(a, b *event.Fact) int {
		return cmp.Or(a.ValidFrom.Compare(b.ValidFrom), cmp.Compare(a.ID, b.ID))
	})
	return v
}

func deriveGraph(evidence []*model.Evidence, scenes []*model.Scene, s *settings.Household) *graph.Graph {
	var claims []graph.Claim
	var sightings []graph.Sighting
	for _, e := range evidence {
		claims = append(claims, graph.Extract(e)...)
	}
	for _, scene := range scenes {
		if sighting, ok := graph.SightingOf(scene); ok {
			sightings = append(sightings, sighting)
		}
	}
	return graph.New(claims, sightings, s)
}

// Graphs derives the graph of each view, by viewer, without deriving scenes again.
func (h *History) Graphs() map[string]*graph.Graph {
	viewers := append([]string{""}, h.Viewers...)
	for _, e := range h.Evidence {
		if e.Private && !slices.Contains(viewers, e.Person) {
			viewers = append(viewers, e.Person)
		}
	}
	current := Current(h.Evidence)
	graphs := map[string]*graph.Graph{}
	for _, viewer := range viewers {
		scenes, own := h.Scenes[viewer]
		if !own {
			scenes = h.Scenes[""]
		}
		visible := visibleTo(current, viewer)
		graphs[viewer] = deriveGraph(visible, scenes, SettingOf(visible))
	}
	return graphs
}

func deriveScenes(evidence []*model.Evidence, s *settings.Household) []*model.Scene {
	tracks := map[string][]*model.Evidence{}
	for _, e := range evidence {
		if track := fusion.Track(e); track != "" {
			tracks[track] = append(tracks[track], e)
		}
	}
	index := pieceIndex{}
	var nodes []*node
	for track, events := range tracks {
		block, _ := fusion.Grain(track)
		for i, e := range events {
			var pieces []*fusion.Piece
			if block == 0 {
				pieces = fusion.Pieces(track, events[i:i+1:i+1], 0, 0, s)
			} else if n := floorDiv(e.At, block); i == 0 || n != floorDiv(events[i-1].At, block) {
				pieces = blockPieces(track, events, n, s)
			}
			for _, p := range pieces {
				nodes = append(nodes, index.add(p, nil, s))
			}
		}
	}

	cal := calendar.New(filter(evidence, isCalendarEntry), s.Zone)
	var scenes []*model.Scene
	for _, n := range nodes {
		if n.group == nil && makesScenes(n.Lane, s) {
			g := gather(n)
			g.makeScenes(index, cal, s)
			scenes = append(scenes, g.scenes...)
		}
	}
	slices.SortFunc(scenes, compareScenes)
	return scenes
}

func compareEntities(a, b *event.Entity) int { return cmp.Compare(a.ID, b.ID) }

func compareScenes(a, b *model.Scene) int { return compareStretches(&a.Stretch, &b.Stretch) }

func compareStretches(a, b *event.Stretch) int {
	if c := a.Start.Compare(b.Start); c != 0 {
		return c
	}
	return cmp.Compare(a.ID, b.ID)
}

func deriveEpisodes(scenes []*model.Scene, s *settings.Household) (episodes []*model.Episode, days []*event.Day) {
	byID := make(map[string]*entry, len(scenes))
	byDay := map[int][]*entry{}
	for _, scene := range scenes {
		e := entryOf(scene, s)
		byID[scene.ID] = e
		for n := e.first; n <= e.last; n++ {
			byDay[n] = append(byDay[n], e)
		}
	}
	for _, n := range slices.Sorted(maps.Keys(byDay)) {
		groups, summary := planDay(n, byDay[n], s)
		if summary != nil {
			days = append(days, summary)
		}
		for _, g := range groups {
			episodes = append(episodes, buildEpisodes(g, byID, s)...)
		}
	}
	slices.SortFunc(episodes, func(a, b *model.Episode) int { return compareStretches(&a.Stretch, &b.Stretch) })
	return episodes, days
}

// entry is a scene with what planning needs of it.
type entry struct {
	scene       *model.Scene
	outline     episode.Outline
	first, last int // Its days.
}

func entryOf(scene *model.Scene, s *settings.Household) *entry {
	first, last := episode.Days(scene, s)
	return &entry{scene, episode.OutlineOf(scene), first, last}
}

// scratchOutlines spares allocating a day's outlines, which are large, each time that it is planned.
var scratchOutlines = sync.Pool{New: func() any { return new([]episode.Outline) }}

// planDay groups the sorted scenes that touch a day.
func planDay(n int, entries []*entry, s *settings.Household) ([]episode.Group, *event.Day) {
	scratch := scratchOutlines.Get().(*[]episode.Outline)
	defer scratchOutlines.Put(scratch)
	*scratch = slices.Grow(*scratch, len(entries))
	defer clear((*scratch)[:len(entries)])

	carried := *scratch
	for _, e := range entries {
		if e.first != n {
			carried = append(carried, e.outline)
		}
	}
	own := carried[len(carried):]
	for _, e := range entries {
		if e.first == n {
			own = append(own, e.outline)
		}
	}
	return episode.Plan(n, own, carried, s)
}

func buildEpisodes(g episode.Group, byID map[string]*entry, s *settings.Household) []*model.Episode {
	scenes := make([]*model.Scene, len(g.Scenes))
	for i, id := range g.Scenes {
		scenes[i] = byID[id].scene
	}
	return episode.Build(g, scenes, s)
}
