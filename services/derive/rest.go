package derive

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/topics"
)

// rest lets a drive's events gather. They are most of what a household sends and the dearest to
// derive, and the topics announce a scene only once a second. It changes when a step runs, never
// what memory becomes.
type rest struct {
	until   time.Time
	sources []string // The drive's.
	// holding says that the household's step is being kept out of its turn.
	holding bool
}

// begin starts a rest if the changes have moved a drive on, and none is under way.
func (r *rest) begin(changes []memory.Change, now time.Time) {
	for _, c := range changes {
		if scene, ok := c.After.(*model.Scene); ok && scene.Kind == "drive" && !now.Before(r.until) {
			r.until, r.sources = now.Add(topics.Coalesce), scene.Sources
		}
	}
}

// covers reports whether an event is likely to be only more of the drive.
func (r *rest) covers(e *model.Evidence) bool {
	return fusion.IsVital(e) || fusion.ShowsDriving(e) && slices.Contains(r.sources, e.Source)
}

// hold keeps a household out of its turn if it is resting, and reports whether it is.
func (p *partition) hold(h *household, now time.Time) bool {
	if h.rest.holding = now.Before(h.rest.until); h.rest.holding {
		time.AfterFunc(h.rest.until.Sub(now), func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.release(h)
		})
	}
	return h.rest.holding
}

func (p *partition) release(h *household) {
	if h.rest.holding {
		h.rest.holding = false
		p.makeReady(h)
	}
}

// Hurry implements projector.Partition.
func (p *partition) Hurry() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for h := range p.busy {
		p.release(h)
	}
}
