package rank

import (
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// addCaption notes a model's caption. It has no entry of its own but joins its photo's, so that it
// finds the photo, and finds nothing once that is revised or deleted. If the photo has an entry,
// this removes it and returns the photo, to be added again.
func (x *Index) addCaption(caption *model.Evidence, of event.Ref) *model.Evidence {
	key := EventKey(of)
	x.captioned[EventKey(caption.Ref)] = key
	if old := x.captions[key]; old != nil && model.Compare(old, caption) >= 0 {
		return nil
	}
	x.captions[key] = caption
	photo := x.entries[x.slots[key]].evidence
	x.remove(key)
	return photo
}

// captionOf is a model's caption of an event, if that is a photo without one of its own.
func (x *Index) captionOf(e *model.Evidence) string {
	if photo, ok := e.Data.(*event.PhotoTaken); ok && photo.Caption == "" {
		if caption := x.captions[EventKey(e.Ref)]; caption != nil {
			return caption.Data.(*event.Inference).Caption
		}
	}
	return ""
}

// creditPhotos turns matches of captions' vectors into matches of their photos. The first, which
// is the best, counts.
func (x *Index) creditPhotos(matches []Match) []Match {
	if len(x.captioned) == 0 {
		return matches
	}
	var credited []Match
	for _, m := range matches {
		if photo, ok := x.captioned[m.Key]; ok {
			m.Key = photo
		}
		if !slices.ContainsFunc(credited, func(other Match) bool { return other.Key == m.Key }) {
			credited = append(credited, m)
		}
	}
	return credited
}
