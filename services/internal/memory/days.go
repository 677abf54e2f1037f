package memory

import (
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/episode"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// day is the scenes that touch one local day, and what was made of them.
type day struct {
	entries []*entry // Sorted.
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

func (d *day) appendOutputs(outputs []Output) []Output {
	if d.summary != nil {
		outputs = append(outputs, d.summary)
	}
	for _, p := range d.plan {
		outputs = appendOutputs(outputs, p.episodes)
	}
	return outputs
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
		before, after := s.scenes[c.ID], (*entry)(nil)
		if scene, ok := c.After.(*model.Scene); ok {
			if after = s.borrowEntry(scene); after == nil {
				after = entryOf(scene, s.setting)
			}
		}
		reshapes := before == nil || after == nil ||
			before.outline != after.outline || before.first != after.first || before.last != after.last
		s.file(before, false, func(n int) { reshaped[n] = reshaped[n] || reshapes })
		s.file(after, true, func(n int) { reshaped[n] = reshaped[n] || reshapes })
	}

	before, after := make([]Output, 0, 32), make([]Output, 0, 32)
	for n, reshapes := range reshaped {
		s.touched = s.touched.union(dayInterval(n))
		d := s.days[n]
		if before = d.appendOutputs(before); len(d.entries) == 0 {
			delete(s.days, n)
			continue
		}
		if reshapes {
			s.reshape(n, d)
		}
		for i := range d.plan {
			p := &d.plan[i]
			if p.episodes != nil && !slices.ContainsFunc(p.group.Scenes, func(id string) bool { return changed[id] }) {
				continue
			}
			if p.episodes = s.borrowEpisodes(n, p); p.episodes == nil {
				p.episodes = buildEpisodes(p.group, s.scenes, s.setting)
			}
		}
		after = d.appendOutputs(after)
	}
	return Diff(before, after)
}

// file puts a scene under its days or takes it out, and names each of them to touch.
func (w *weave) file(e *entry, present bool, touch func(day int)) {
	if e == nil {
		return
	}
	if present {
		w.scenes[e.scene.ID] = e
	} else {
		delete(w.scenes, e.scene.ID)
	}
	for n := e.first; n <= e.last; n++ {
		d := w.days[n]
		if d == nil {
			d = new(day)
			w.days[n] = d
		}
		i, found := slices.BinarySearchFunc(d.entries, e, func(a, b *entry) int { return compareScenes(a.scene, b.scene) })
		if present {
			d.entries = slices.Insert(d.entries, i, e)
		} else if found {
			d.entries = slices.Delete(d.entries, i, i+1)
		}
		touch(n)
	}
}

// reshape plans the day again, and keeps the episodes of the groups that stay the same.
func (s *step) reshape(n int, d *day) {
	if base := s.baseDay(n); base != nil && slices.Equal(base.entries, d.entries) {
		d.plan, d.summary = append(d.plan[:0], base.plan...), base.summary
		return
	}
	groups, summary := planDay(n, d.entries, s.setting)
	plan := make([]planned, len(groups))
	for i := range groups {
		plan[i] = planned{groups[i], d.episodesOf(&groups[i])}
	}
	d.plan, d.summary = plan, summary
}

// episodesOf returns the episodes of the day's equal group, or nil.
func (d *day) episodesOf(g *episode.Group) []*model.Episode {
	for i := range d.plan {
		if d.plan[i].group.Equal(g) {
			return d.plan[i].episodes
		}
	}
	return nil
}

// output finds one of the weave's items, or returns nil.
func (w *weave) output(key Key, near Output) Output {
	if key.Class == Scene {
		if e := w.scenes[key.ID]; e != nil {
			return e.scene
		}
		return nil
	}
	// An episode or a summary is filed under a day close to its start.
	at := int(floorDiv(HeadOf(near).Start.UnixNano(), 24*time.Hour))
	for n := at - 2; n <= at+1; n++ {
		if d := w.days[n]; d != nil {
			for _, output := range d.appendOutputs(nil) {
				if keyOf(output) == key {
					return output
				}
			}
		}
	}
	return nil
}
