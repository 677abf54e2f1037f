// Package present says where a household's people are, what they are doing and what is next.
// Like the rest of the core it has no clock: the caller says when now is.
package present

import (
	"cmp"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/towns"
	"github.com/weftlog/weft/services/internal/search/travel"
)

const (
	// SceneReach and EvidenceReach are how far back a frame needs scenes and evidence.
	SceneReach    = 36 * time.Hour
	EvidenceReach = 3 * time.Hour
	// lookahead is how far ahead the next appointment is looked for.
	lookahead = 7 * 24 * time.Hour

	// lostAfter is the silence after which someone may be anywhere.
	lostAfter = 16 * time.Hour

	// maxNameRunes bounds a name from users' text.
	maxNameRunes = 80
)

// Household is what one viewer's present is read from.
type Household struct {
	Setting  *settings.Household
	Calendar *calendar.Calendar
	// Scenes is those within SceneReach, by start, and Recent the sorted evidence within EvidenceReach.
	Scenes []*model.Scene
	Recent []*model.Evidence
	// Places is those that have names, and Name gives a place's known name, or "".
	Places []*event.Entity
	Name   func(event.Place) string
	Cards  Cards
	// History is called only when a way must be estimated, and maybe often.
	History func() *travel.History
}

// Frame is a household at one time. Its Scenes and Recent end there.
type Frame struct {
	Household
	At time.Time
	// Upcoming is the occurrences that have not long ended or begin within a week, by start.
	Upcoming []calendar.Occurrence

	clocks    *memory.Clocks
	positions map[string]*Position
	members   []string
	attendees map[*calendar.Occurrence][]string
	called    map[string][]*event.Entity
}

// At picks what bears on a time.
func At(h Household, at time.Time) *Frame {
	f := Frame{
		Household: h,
		Upcoming:  h.Calendar.Between(at.Add(-time.Hour).UnixNano(), at.Add(lookahead).UnixNano()),
		attendees: map[*calendar.Occurrence][]string{},
		called:    map[string][]*event.Entity{},
	}
	frame := f.Earlier(at)
	frame.clocks = memory.NewClocks(h.Setting, frame.Scenes...)
	return frame
}

// Earlier is the household a little before, with all that is known now.
func (f *Frame) Earlier(at time.Time) *Frame {
	earlier := *f
	earlier.At = at
	earlier.Scenes = model.Filter(f.Scenes, func(s *model.Scene) bool { return !s.Start.After(at) })
	earlier.Recent = f.Recent[:model.FirstAt(f.Recent, at.UnixNano()+1)]
	earlier.positions = map[string]*Position{}
	return &earlier
}

// Local puts an instant on a person's clock, and reports whether that is known.
func (f *Frame) Local(t time.Time, person string) (local time.Time, known bool) {
	return f.clocks.Local(t, person)
}

func (f *Frame) named(place event.Place) event.Place {
	place.Name = cmp.Or(f.Name(place), place.Name)
	return towns.Locate(place)
}

// Minutes is a strategy's setting as a duration.
func Minutes(n float64) time.Duration { return time.Duration(n * float64(time.Minute)) }
