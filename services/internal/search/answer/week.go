package answer

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/measure"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
)

const weekSeconds = 7 * daySeconds

// weekOf numbers the weeks of UTC from 1970, so they do not begin on Mondays.
func weekOf(t time.Time) int64 { return portable.FloorDiv(t.Unix(), int64(weekSeconds)) }

// week is the scenes and events that began in one. Live evidence changes a household's memory all the time, and
// each change arranges only its own week again.
type week struct {
	scenes []*model.Scene
	events []*model.Evidence
	// until is the latest end of a scene.
	until    time.Time
	arranged func() *arrangement
}

// arrangement is a week as queries read it: in time order, named, and without what is retracted.
type arrangement struct {
	scenes []*scene
	events []*model.Evidence
	names  *names
}

// scene is a scene with its ends named and dated.
type scene struct {
	*model.Scene
	first, last   measure.Date
	place, origin event.Place
}

// newWeek keeps the lists, and does not change them.
func newWeek(scenes []*model.Scene, events []*model.Evidence, gazetteer *graph.Gazetteer, retracted map[event.Ref]bool) *week {
	w := &week{scenes: scenes, events: events}
	for _, s := range scenes {
		w.until = latest(w.until, s.End)
	}
	w.arranged = sync.OnceValue(func() *arrangement {
		a := &arrangement{scenes: nameScenes(scenes, gazetteer)}
		a.events = model.Filter(events, func(e *model.Evidence) bool { return !retracted[e.Ref] })
		slices.SortFunc(a.events, model.Compare)
		a.names = namesIn(a.scenes, a.events, gazetteer)
		return a
	})
	return w
}

// nameScenes returns them in time order.
func nameScenes(stored []*model.Scene, gazetteer *graph.Gazetteer) []*scene {
	stored = slices.Clone(stored)
	slices.SortFunc(stored, func(a, b *model.Scene) int {
		if c := a.Start.Compare(b.Start); c != 0 {
			return c
		}
		return cmp.Or(a.End.Compare(b.End), cmp.Compare(a.ID, b.ID))
	})
	named, scenes := make([]scene, len(stored)), make([]*scene, len(stored))
	for i, s := range stored {
		named[i] = scene{s, measure.DateOf(s.Start), measure.DateOf(s.End), s.Place, s.Origin}
		named[i].place.Name, named[i].origin.Name = memory.NamesIn(&s.Stretch, gazetteer)
		scenes[i] = &named[i]
	}
	return scenes
}
