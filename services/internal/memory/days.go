package memory

import (
	"reflect"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// day is the scenes that touch one local day, and what was made of them.
type day struct {
	scenes  []*model.Scene // Sorted.
	plan    []planned
	summary *event.Day
}

type planned struct {
	group    episode.Group
	episodes []*model.Episode
}

// dayInterval covers a local day in every time zone.
func dayInterval(n int) Interval {
	start := int64(n) * int64(24*time.Hour)
	return Interval{start - int64(14*time.Hour), start + int64(42*time.Hour)}
}

func (d *day) appendItems(items []Item) []Item {
	if d.summary != nil {
		items = append(items, d.summary)
	}
	for _, p := range d.plan {
		items = appendItems(items, p.episodes)
	}
	return items
}

// replan brings the days up to date with the changes to scenes.
func (s *step) replan(changes []Change) []Change {
	if len(changes) == 0 {
		return nil
	}
	reshaped := map[int]bool{} // The days touched, and whether an outline changed.
	changed := make(map[string]bool, len(changes))
	for _, c := range changes {
		changed[c.ID] = true
		before, _ := c.Before.(*model.Scene)
		after, _ := c.After.(*model.Scene)
		reshapes := !sameOutline(before, after, s.setting)
		s.file(before, false, func(n int) { reshaped[n] = reshaped[n] || reshapes })
		s.file(after, true, func(n int) { reshaped[n] = reshaped[n] || reshapes })
	}

	var before, after []Item
	for n, reshapes := range reshaped {
		s.touched = s.touched.union(dayInterval(n))
		d := s.days[n]
		if len(d.scenes) == 0 {
			before = d.appendItems(before)
			delete(s.days, n)
			continue
		}
		if reshapes {
			before = d.appendItems(before)
			d.reshape(n, s.setting)
		}
		for i := range d.plan {
			p := &d.plan[i]
			if p.episodes != nil && !slices.ContainsFunc(p.group.Scenes, func(id string) bool { return changed[id] }) {
				continue
			}
			old := p.episodes
			p.episodes = buildEpisodes(p.group, s.scenes, s.setting)
			if !reshapes {
				before, after = appendItems(before, old), appendItems(after, p.episodes)
			}
		}
		if reshapes {
			after = d.appendItems(after)
		}
	}
	return Diff(before, after)
}

func sameOutline(a, b *model.Scene, s *model.Setting) bool {
	if a == nil || b == nil || !a.Start.Equal(b.Start) || episode.OutlineOf(a) != episode.OutlineOf(b) {
		return false
	}
	firstA, lastA := episode.Days(a, s)
	firstB, lastB := episode.Days(b, s)
	return firstA == firstB && lastA == lastB
}

// file puts a scene under its days or takes it out, and names each of them to touch.
func (w *weave) file(scene *model.Scene, present bool, touch func(day int)) {
	if scene == nil {
		return
	}
	if present {
		w.scenes[scene.ID] = scene
	} else {
		delete(w.scenes, scene.ID)
	}
	for n, last := episode.Days(scene, w.setting); n <= last; n++ {
		d := w.days[n]
		if d == nil {
			d = new(day)
			w.days[n] = d
		}
		i, found := slices.BinarySearchFunc(d.scenes, scene, compareScenes)
		if present {
			d.scenes = slices.Insert(d.scenes, i, scene)
		} else if found {
			d.scenes = slices.Delete(d.scenes, i, i+1)
		}
		touch(n)
	}
}

// reshape plans the day again, and keeps the episodes of the groups that stay the same.
func (d *day) reshape(n int, s *model.Setting) {
	old := make(map[string]*planned, len(d.plan))
	for i, p := range d.plan {
		if len(p.group.Scenes) > 0 {
			old[p.group.Scenes[0]] = &d.plan[i]
		}
	}
	groups, summary := planDay(n, d.scenes, s)
	d.plan, d.summary = make([]planned, len(groups)), summary
	for i, g := range groups {
		d.plan[i].group = g
		if len(g.Scenes) == 0 {
			continue
		}
		if p := old[g.Scenes[0]]; p != nil && reflect.DeepEqual(&p.group, &d.plan[i].group) {
			d.plan[i].episodes = p.episodes
		}
	}
}

// item finds one of the weave's items, or returns nil.
func (w *weave) item(key Key, near Item) Item {
	if key.Class == Scene {
		if scene := w.scenes[key.ID]; scene != nil {
			return scene
		}
		return nil
	}
	// An episode or a summary is filed under a day close to its start.
	at := int(floorDiv(HeadOf(near).Start.UnixNano(), 24*time.Hour))
	for n := at - 2; n <= at+1; n++ {
		if d := w.days[n]; d != nil {
			for _, item := range d.appendItems(nil) {
				if HeadOf(item).Key == key {
					return item
				}
			}
		}
	}
	return nil
}
