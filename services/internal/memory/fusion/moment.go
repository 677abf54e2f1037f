package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/portable"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// burst is the most events of one sort in a block that are told apart. More are one thing.
	burst = 6
	// maxTerms is how many of a text's distinct words are compared, and maxTextBytes how much is read.
	maxTerms     = 64
	maxTextBytes = 1000
	// soon is how far ahead an appointment can be for its entry to reach it.
	soon = 30 * hour
	// maxTexts is how many of a moment's members its episode reads.
	maxTexts = 64
)

// gist is what a thing on a phone is about.
type gist struct {
	// terms is the hashes of its first topical words, sorted.
	terms []uint32
	// with is who a message or call was with, and withTerms the hashes of that name's words.
	with      string
	withTerms []uint32
	// app is the app of a notification.
	app string
	// due is when a calendar entry's appointment is, if it has a time of day.
	due part
}

func momentReach(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.MomentGapMinutes) }

func joinsMoment(a, b *Piece, _ *settings.Household) bool { return sameOwner(a, b) }

// readPhone reads one sort of thing on one phone, each instant apart.
func readPhone(w window, s *settings.Household) []*Piece {
	var parts []*Piece
	together := func(a, b *model.Evidence) bool { return a.At == b.At || w.hi-w.lo > burst && !takenApart(a, b) }
	for lo, hi := w.lo, w.lo; lo < w.hi; lo = hi {
		hi++
		for hi < w.hi && together(w.events[hi-1], w.events[hi]) {
			hi++
		}
		p := w.piece(laneMoment, lo, hi)
		p.texts = slices.Clone(w.events[lo:min(hi, lo+maxTexts)])
		p.gist = gistOf(p.first, s)
		parts = append(parts, p)
	}
	return bundle(nil, laneMoment, parts, s)
}

func gistOf(e *model.Evidence, s *settings.Household) *gist {
	g, about := &gist{}, text.Of(e)
	switch d := e.Data.(type) {
	case *event.CallLogged:
		g.with, about = d.With, d.With
	case *event.MessageText:
		g.with = cmp.Or(d.Conversation, d.From)
		if g.with == "" && len(d.To) > 0 {
			g.with = d.To[0]
		}
	case *event.AppActivity:
		g.app = d.App
	case *event.CalendarEntry:
		g.due = dueOf(d, s)
	}
	g.terms, g.withTerms = hashTerms(about), hashTerms(g.with)
	return g
}

func dueOf(entry *event.CalendarEntry, s *settings.Household) part {
	start, isDate, ok := calendar.ParseTime(entry.Start, s.Zone)
	if !ok || isDate {
		return part{}
	}
	end, _, ok := calendar.ParseTime(entry.End, s.Zone)
	if !ok {
		end = start
	}
	return part{from: start.UnixNano(), to: end.UnixNano()}
}

// leadsTo is when the appointment that an entry was written for begins, if that is soon. Otherwise
// it is the entry's own time.
func leadsTo(e *model.Evidence, entry *event.CalendarEntry, s *settings.Household) int64 {
	if due := dueOf(entry, s).from; e.At < due && due < e.At+soon {
		return due
	}
	return e.At
}

// readEntry gives a calendar entry a piece that lasts from when it was written until its appointment, so
// that what led to the entry can join what happened at the appointment. The piece never joins into another
// week, or entries could chain for ever.
func readEntry(p *Piece, s *settings.Household) []*Piece {
	end := p.End
	p.End = p.Start
	pieces := bundle(nil, laneMoment, []*Piece{p}, s)
	reach := pieces[0]
	reach.End = end
	const week, monday = 7 * day, 4*day + dayStart
	if days := &reach.withPeriod(s).period; portable.FloorDiv(days.first-monday, week) != portable.FloorDiv(days.last-monday, week) {
		days.last = days.first + day - 1
	}
	return pieces
}

func hashTerms(s string) []uint32 {
	var terms []uint32
	for word := range text.Words(s[:min(len(s), maxTextBytes)]) {
		if !word.Topical() {
			continue
		}
		term := hash(word.Term)
		if i, found := slices.BinarySearch(terms, term); !found {
			terms = slices.Insert(terms, i, term)
			if len(terms) == maxTerms {
				break
			}
		}
	}
	return terms
}

// names reports whether a thing's words include the name of whoever another was with.
func (g *gist) names(other *gist) bool {
	return len(other.withTerms) > 0 && !slices.ContainsFunc(other.withTerms, func(term uint32) bool {
		_, found := slices.BinarySearch(g.terms, term)
		return !found
	})
}
