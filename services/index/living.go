package index

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftlog/weft/services/internal/search/lifecycle"
)

var memories = promauto.NewGaugeVec(prometheus.GaugeOpts{
	Name: "weft_memories", Help: "Active and archived derived memories in the shared views that are cached, as of their last read.",
}, []string{"state"})

// Read lets read look at the memory that a request is about. It holds up that view's updates, so it
// must not wait for anything.
func (s *Service) Read(ctx context.Context, r Request, read func(*lifecycle.Memory)) error {
	if r.Past != nil {
		read(r.Past)
		return nil
	}
	v, err := s.presentView(ctx, r)
	if err != nil {
		return err
	}
	v.RLock()
	defer v.RUnlock()
	read(v.index)
	return nil
}

// count brings the metric up to date with a loaded view. A person's view would count shared memory twice.
func (c *cache) count(v *view) {
	if v.viewer != "" {
		return
	}
	v.RLock()
	counts := v.index.Counts()
	v.RUnlock()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.views[v.viewKey] == v {
		v.publishLocked(counts)
	}
}

func (v *view) publishLocked(counts lifecycle.Counts) {
	memories.WithLabelValues("active").Add(float64(counts.Active - v.counts.Active))
	memories.WithLabelValues("archived").Add(float64(counts.Archived - v.counts.Archived))
	v.counts = counts
}
