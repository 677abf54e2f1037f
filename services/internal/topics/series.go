package topics

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// maxPrivateViews is how many people's private readings of one series are remembered.
const maxPrivateViews = 8

// identity tells a household's series apart as GET states does: only a metric has one for each person.
type identity struct{ source, eventType, entity, person string }

func identityOf(source, eventType, entity, person string) identity {
	if eventType != event.TypeHealthSample {
		person = ""
	}
	return identity{source, eventType, entity, person}
}

// StateID is the same for every state of one series.
func StateID(s event.State) string {
	i := identityOf(s.Source, s.Type, s.Entity, s.Person)
	return model.NewID("state", i.source, i.eventType, i.entity, i.person)
}

type seriesKey struct {
	household string
	identity
}

// valueHash stands for a value and its unit, which may be long. Zero is that of no reading.
type valueHash uint64

var valueSeed = maphash.MakeSeed()

func hashValue(e *model.Evidence, r reading.Report) valueHash {
	if fix, ok := e.Data.(*event.LocationFix); ok {
		return valueHash(maphash.Comparable(valueSeed, [2]float64{fix.Lat, fix.Lon}) | 1)
	}
	return valueHash(maphash.Comparable(valueSeed, r) | 1)
}

// series is what the publisher remembers of one, as the household or as one person sees it.
type series struct {
	key    seriesKey
	viewer string
	// private has the views of those who have had a private reading of it. Only the household's has any.
	private []*series

	latest model.Evidence // Without its data.
	value  valueHash

	// told is the value that subscribers have. If that is not the latest, unsent is due.
	told   valueHash
	unsent *unsentReading
	sentAt time.Time
	held   bool // It is among the publisher's holds.
}

// unsentReading is a series' latest, with what its message needs.
type unsentReading struct {
	evidence  *model.Evidence
	gazetteer *graph.Gazetteer
	since     time.Time // Zero if it is not known.
	live      bool
}

// take makes a reading the latest, and reports true, unless it is older than that.
func (s *series) take(r unsentReading, value valueHash) bool {
	e := r.evidence
	switch {
	case s.value == 0:
		// A later reading may have been announced by an earlier run, and what the value was before is not known.
		if !r.live {
			return false
		}
	case !s.isFollowedBy(e):
		if s.unsent != nil {
			s.unsent.since = time.Time{} // The value may have begun at another time.
		}
		return false
	case value == s.value && s.unsent != nil:
		r.since = s.unsent.since
	case e.Item == "":
		// An item may revise earlier readings, so that the value began before it.
		r.since = e.Time
	}

	s.latest, s.value = *e, value
	s.latest.Data = nil
	s.unsent = nil
	if value != s.told {
		s.unsent = new(r)
	}
	return true
}

func (s *series) isFollowedBy(e *model.Evidence) bool {
	if e.Item != "" && e.Item == s.latest.Item {
		return e.At >= s.latest.At && model.Revisions{e.ItemKey(): &s.latest}.Wins(e)
	}
	return model.Compare(e, &s.latest) > 0
}

// markTold notes that subscribers have the latest value, or will from another topic.
func (s *series) markTold() { s.told, s.unsent = s.value, nil }

// viewOf finds a person's view of the household's series, or nil.
func (s *series) viewOf(person string) *series {
	i := slices.IndexFunc(s.private, func(view *series) bool { return view.viewer == person })
	if i < 0 {
		return nil
	}
	return s.private[i]
}

// addView begins a person's view as the household's is now. It returns the view that made room for it, if one did.
func (s *series) addView(person string) (added, dropped *series) {
	if len(s.private) == maxPrivateViews {
		dropped = s.private[0]
		s.private = slices.Delete(s.private, 0, 1)
	}
	added = &series{key: s.key, viewer: person, latest: s.latest, value: s.value, told: s.value}
	s.private = append(s.private, added)
	return added, dropped
}

// reset makes it as if it had had no reading.
func (s *series) reset() { s.latest, s.value, s.told, s.unsent = model.Evidence{}, 0, 0, nil }
