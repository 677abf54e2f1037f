package memory

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// ClockReach is how far from a scene its people are taken to be on its clock.
const ClockReach = fusion.Overnight

// Clocks gives readers a person's local time at any instant, from the scenes around it. The answer depends only
// on the scenes that it holds, and not on the order in which they came.
type Clocks struct {
	setting  *settings.Household
	readings map[ClockSlot][]reading
}

// ClockSlot is one person's stretch of time, ClockReach long.
type ClockSlot struct {
	person string
	n      int64
}

// ClockSlotOf is the slot that holds a person's instant.
func ClockSlotOf(person string, t time.Time) ClockSlot {
	return ClockSlot{person, portable.FloorDiv(t.Unix(), ClockReach/time.Second)}
}

// Around is the slot and its neighbours, which hold all that is within ClockReach of it.
func (s ClockSlot) Around() [3]ClockSlot {
	return [3]ClockSlot{{s.person, s.n - 1}, s, {s.person, s.n + 1}}
}

// reading is what a scene's clock read at one instant.
type reading struct {
	time  time.Time
	scene string
}

// NewClocks reads the clocks of some scenes. To answer for an instant, it needs those within ClockReach of it.
func NewClocks(s *settings.Household, scenes ...*model.Scene) *Clocks {
	c := &Clocks{setting: s, readings: map[ClockSlot][]reading{}}
	for _, scene := range scenes {
		c.Add(scene, func(ClockSlot) {})
	}
	return c
}

// Add takes in a scene, and reports each slot that changed.
func (c *Clocks) Add(scene *model.Scene, changed func(ClockSlot)) {
	for slot, t := range c.readingsOf(scene) {
		c.readings[slot] = append(c.readings[slot], reading{t, scene.ID})
		changed(slot)
	}
}

// Remove takes out a scene, as it was added, and reports each slot that changed.
func (c *Clocks) Remove(scene *model.Scene, changed func(ClockSlot)) {
	for slot := range c.readingsOf(scene) {
		c.readings[slot] = slices.DeleteFunc(c.readings[slot], func(r reading) bool { return r.scene == scene.ID })
		if len(c.readings[slot]) == 0 {
			delete(c.readings, slot)
		}
		changed(slot)
	}
}

// readingsOf yields a scene's ends, and enough instants between them that none of it is out of reach.
func (c *Clocks) readingsOf(scene *model.Scene) iter.Seq2[ClockSlot, time.Time] {
	people := scene.People
	if len(people) == 0 || !c.setting.HasZone() {
		// Anyone's clock is a better guess than UTC at that of nobody in particular.
		people = append(slices.Clip(people), "")
	}
	return func(yield func(ClockSlot, time.Time) bool) {
		if scene.ZoneUnknown {
			return
		}
		for _, person := range people {
			for t := scene.Start.UTC(); t.Before(scene.End) && t.Sub(scene.Start) <= model.MaxInterval; t = t.Add(ClockReach) {
				if !yield(ClockSlotOf(person, t), model.During(t, &scene.Stretch)) {
					return
				}
			}
			if !yield(ClockSlotOf(person, scene.End), scene.End) {
				return
			}
		}
	}
}

// Local returns a person's instant in its own offset if that is not zero, else on the clock of their nearest scene,
// else in the household's zone. If none of those is known, it is in UTC. The person may be empty.
func (c *Clocks) Local(t time.Time, person string) (local time.Time, known bool) {
	if offset := model.Offset(t); offset != 0 {
		return model.AtOffset(t, offset), true
	}
	near, found := c.nearest(t, person)
	// The household's zone also knows when the clocks change.
	if !found || model.Offset(near) == model.Offset(near.In(c.setting.Zone)) {
		return c.setting.Local(t), found || c.setting.HasZone()
	}
	return model.AtOffset(t, model.Offset(near)), true
}

// OfEvent is Local for an event's time. Its own position, if it has one, comes before its person's scenes.
func (c *Clocks) OfEvent(e *model.Evidence) (local time.Time, known bool) {
	if model.Offset(e.Time) == 0 {
		if zone := settings.ZoneAt(e.Where()); zone != nil {
			return model.Local(e.Time, zone), true
		}
	}
	return c.Local(e.Time, e.Person)
}

// nearest finds the reading of a person's clock that is nearest to t, within ClockReach.
func (c *Clocks) nearest(t time.Time, person string) (near time.Time, found bool) {
	least := ClockReach
	for _, slot := range ClockSlotOf(person, t).Around() {
		for _, r := range c.readings[slot] {
			gap := r.time.Sub(t).Abs()
			if gap > least {
				continue
			}
			if !found || gap < least || cmp.Or(r.time.Compare(near), model.Offset(r.time)-model.Offset(near)) < 0 {
				near, least, found = r.time, gap, true
			}
		}
	}
	return near, found
}
