package alerting

import (
	"context"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
)

// So that a restart raises nothing again, the ids of the alerts that subscribers hold are kept in a cursor. A
// forget does not reach that, so it names the household and each viewer only by a hash.

// hashedPrefix cannot begin a handle.
const hashedPrefix = "#"

func (h *household) cursorKey() string { return model.NewID("alerts.of", h.name) }

func (h *household) hashed(viewer string) string {
	if viewer == "" || isHashed(viewer) {
		return viewer
	}
	return model.NewID(hashedPrefix, h.name, viewer)
}

func isHashed(viewer string) bool { return strings.HasPrefix(viewer, hashedPrefix) }

// held lists what subscribers hold, as it is saved.
func (h *household) held() (held []string) {
	for key := range h.told {
		held = append(held, key.id+"/"+h.hashed(key.viewer))
	}
	slices.Sort(held)
	return held
}

// nameViewers finds, among the views that were just read, those of the alerts that were resumed.
func (h *household) nameViewers() {
	for key, a := range h.told {
		for viewer := range h.outlooks {
			if isHashed(key.viewer) && key.viewer == h.hashed(viewer) {
				delete(h.told, key)
				h.told[toldKey{viewer, key.id}] = a
			}
		}
	}
}

// resume learns, before a household's first read, what an earlier worker told.
func (s *Service) resume(ctx context.Context, h *household) error {
	if h.resumed {
		return nil
	}
	value, err := s.cfg.Cursors.Get(ctx, h.cursorKey())
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	h.resumed = true
	h.saved = strings.Fields(string(value))
	for _, saved := range h.saved {
		id, viewer, _ := strings.Cut(saved, "/")
		if kind := alert.KindOf(id); event.ValidHandle(id) && slices.Contains(alert.Kinds, kind) {
			h.told[toldKey{viewer, id}] = told{Alert: event.Alert{ID: id, Kind: kind}}
		}
	}
	return nil
}

// save comes after the messages, so that a crash may raise an alert twice, but never lose one.
func (s *Service) save(ctx context.Context, h *household, held []string) (err error) {
	switch {
	case slices.Equal(held, h.saved):
	case len(held) == 0:
		err = s.cfg.Cursors.Delete(ctx, h.cursorKey())
	default:
		err = s.cfg.Cursors.Put(ctx, h.cursorKey(), []byte(strings.Join(held, "\n")))
	}
	if err == nil {
		h.saved = held
	}
	return err
}
