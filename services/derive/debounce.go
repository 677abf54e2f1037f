package derive

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/topics"
)

// debounce lets a drive's events gather into one step. They are most of what a household sends and
// the most expensive to derive, and the topics announce a scene only once a second anyway. It changes
// when a step runs, never what memory becomes.
//
// The wait ends early for any other event, for a second step, and for a reader.
type debounce struct {
	until   time.Time
	sources []string // The drive's.
}

// observe starts a period of debouncing if a step's changes moved a drive on, and none is under way.
func (d *debounce) observe(changes []memory.Change, now time.Time) {
	for _, c := range changes {
		if scene, ok := c.After.(*model.Scene); ok && scene.Kind == "drive" && !d.active(now) {
			d.until = now.Add(topics.Coalesce)
			d.sources = scene.Sources
		}
	}
}

func (d *debounce) active(now time.Time) bool { return now.Before(d.until) }

// covers reports whether an event is likely to be only more of the drive.
func (d *debounce) covers(e *model.Evidence) bool {
	return fusion.IsVital(e) || fusion.ShowsDriving(e) && slices.Contains(d.sources, e.Source)
}

// startDebounceLocked keeps a household from its turn until its period is over.
func (p *partition) startDebounceLocked(h *household, now time.Time) {
	h.state = debounced
	time.AfterFunc(h.debounce.until.Sub(now), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.endDebounceLocked(h)
	})
}

// endDebounceLocked makes a household ready, if it is debounced.
func (p *partition) endDebounceLocked(h *household) {
	if h.state == debounced {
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
