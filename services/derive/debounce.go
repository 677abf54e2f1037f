package derive

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/topics"
)

// driveGoesOn is how soon after a drive's end an event must be to be more of it.
const driveGoesOn = time.Minute

// debounce lets a household's events gather into one step, for up to a second, where that saves much and delays no
// news. It changes when a step runs, never what memory becomes. It is for two sorts of events:
//
//   - More of a drive. They are most of what a household sends and the most expensive to derive, and the topics
//     announce a scene only once a second anyway.
//   - More of a backfill. Nearly every step of one merges the graph, which costs as much as the history is long. A
//     step that is as large as the graph keeps that a small part of its cost.
//
// The wait ends early for any other event, for a second step, and for a reader.
type debounce struct {
	until time.Time
	// One of these is set: the drive, or the events that a step of the backfill should have.
	drive    *model.Scene
	backfill int
}

// observe starts a period of debouncing after a step, if more of the same is likely.
func (d *debounce) observe(s *step, changes []memory.Change, graphSize int, now time.Time) {
	if len(s.evidence) >= largeStep && graphSize > largeStep {
		*d = debounce{until: now.Add(topics.Coalesce), backfill: min(graphSize, maxMerged)}
		return
	}
	for _, c := range changes {
		scene, ok := c.After.(*model.Scene)
		switch {
		case !ok || scene.Kind != "drive":
		case !d.active(now):
			*d = debounce{until: now.Add(topics.Coalesce), drive: scene}
		case d.drive != nil && d.drive.ID == scene.ID:
			d.drive = scene
		}
	}
}

func (d *debounce) active(now time.Time) bool { return now.Before(d.until) }

// covers reports whether an event of a step is likely to be only more of the same.
func (d *debounce) covers(s *step, e *model.Evidence) bool {
	if d.drive == nil {
		return len(s.evidence) < d.backfill && e.Time.Before(d.until.Add(-liveWithin))
	}
	// A late event, or one after a gap, may well split the drive or begin another.
	if e.Time.Before(d.drive.End) || e.Time.After(d.drive.End.Add(driveGoesOn)) {
		return false
	}
	if fusion.IsVital(e) {
		return slices.Contains(d.drive.People, e.Person)
	}
	return fusion.ShowsDriving(e) && slices.Contains(d.drive.Sources, e.Source)
}

func (d *debounce) coversAll(s *step) bool {
	return len(s.evidence) > 0 && !slices.ContainsFunc(s.evidence, func(e *model.Evidence) bool { return !d.covers(s, e) })
}

// startDebounceLocked keeps a household from its turn until its period is over.
func (p *partition) startDebounceLocked(h *household, now time.Time) {
	h.state = debounced
	h.debounceTimer = time.AfterFunc(h.debounce.until.Sub(now), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.endDebounceLocked(h)
	})
}

// endDebounceLocked makes a household ready, if it is debounced.
func (p *partition) endDebounceLocked(h *household) {
	if h.state == debounced {
		h.debounceTimer.Stop()
		p.makeReadyLocked(h)
	}
}

// SkipDelays implements projector.Partition.
func (p *partition) SkipDelays() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for h := range p.busy {
		p.endDebounceLocked(h)
	}
}
