package memory

import (
	"maps"
	"slices"

	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// History is the sparse part of a household's past: enough to derive its graphs, or to resume a
// live.Engine, without reading every event.
type History struct {
	// Span covers every event's interval, if there are any.
	Span Interval
	// Viewers is the people who have private evidence.
	Viewers []string
	// Evidence is at least every event that has an item or one of HistoryTypes.
	Evidence []*model.Evidence
	// Scenes is, by viewer, at least every scene of graph.SceneKinds.
	Scenes map[string][]*model.Scene
}

// HistoryTypes lists the types of global evidence, whose effect is not bounded in time.
func HistoryTypes() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(GlobalTypes, graph.Types))))
}

// Graphs derives the graph of each view, by viewer, without deriving scenes again.
func (h *History) Graphs() map[string]*graph.Graph {
	// Private fixes are not among the evidence, but the stays that they make are among the scenes.
	viewers := slices.Concat([]string{""}, h.Viewers, slices.Collect(maps.Keys(h.Scenes)))
	slices.Sort(viewers)
	viewers = slices.Compact(viewers)
	for _, e := range h.Evidence {
		if e.Private && !slices.Contains(viewers, e.Person) {
			viewers = append(viewers, e.Person)
		}
	}
	current := Current(h.Evidence)
	graphs := map[string]*graph.Graph{}
	for _, viewer := range viewers {
		graphs[viewer] = h.sparseView(current, viewer).Graph()
	}
	return graphs
}

// View is one viewer's setting, sparse evidence and the scenes that the graph uses. It has no other outputs.
func (h *History) View(viewer string) *View { return h.sparseView(Current(h.Evidence), viewer) }

func (h *History) sparseView(current []*model.Evidence, viewer string) *View {
	scenes, own := h.Scenes[viewer]
	if !own {
		scenes = h.Scenes[""]
	}
	visible := model.Visible(current, viewer)
	return &View{Setting: SettingOf(visible), Evidence: visible, Scenes: scenes}
}

// Graph derives the view's graph again, for a caller that has questions about it.
func (v *View) Graph() *graph.Graph { return deriveGraph(v.Evidence, v.Scenes, v.Setting) }
