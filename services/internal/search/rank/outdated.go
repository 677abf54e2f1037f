package rank

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// Status says why a fact does not hold.
type Status string

// The statuses. A fact that holds has none.
const (
	Ended      Status = "ended"
	Superseded Status = "superseded" // A later value took its place.
	Corrected  Status = "corrected"  // Feedback replaced it.
	Overruled  Status = "outranked"  // It never held, since a better source said otherwise.
	retracted  Status = "retracted"  // Such a fact is not returned, but what stated it may be.
)

// FactsRetracted lists the facts that a retraction ended. They do not cite it, but end at that very instant, with
// no successor. If several do, its property tells them apart, unless it gave a synonym.
func (x *Index) FactsRetracted(at time.Time, property string) []*event.Fact {
	ended := x.factsAmong(x.endings[at.UnixNano()])
	named := slices.DeleteFunc(slices.Clone(ended), func(f *event.Fact) bool { return !strings.EqualFold(f.Property, property) })
	if len(named) == 0 {
		return ended
	}
	return named
}

// status judges a unit at the asker's now. Feedback counts whenever it was given, since it says that memory was wrong.
func (s *search) status(i slot) Status {
	f := s.factAt(i)
	switch {
	case f == nil:
		return ""
	case s.Retracted[s.entries[i].Key]:
		return retracted
	case f.ValidTo.IsZero():
		return ""
	}
	successor := s.factAt(s.slots[keyOf(Fact, f.SupersededBy)])
	switch {
	case f.SupersededBy != "" && f.ValidTo.Equal(f.ValidFrom):
		return Overruled
	case successor != nil && successor.Kind == "corrected":
		return Corrected
	case f.ValidTo.After(s.At):
		return ""
	case f.SupersededBy != "":
		return Superseded
	}
	return Ended
}

// holds reports whether a fact is true at the asker's now.
func (s *search) holds(i slot) bool {
	f := s.factAt(i)
	return s.status(i) == "" && (!f.ValidFrom.After(s.At) || f.Kind == "corrected" && f.ValidTo.IsZero())
}

// memoryOf is a unit as the reply has it. The text has the status too, since some summaries have no tense.
func (s *search) memoryOf(i slot) Unit {
	u := s.entries[i].Unit
	u.Status, u.tags = s.status(i), ""
	if u.Status != "" {
		u.Text += " (" + string(u.Status) + ")"
	} else if u.Granularity != Fact {
		u.Text += s.sayOutdated(i)
	}
	return u
}

// sayValidity is when a fact held, and whether it still does.
func (s *search) sayValidity(i slot, stamp func(time.Time) string) string {
	e := &s.entries[i]
	switch status := s.status(i); {
	case e.End.IsZero():
		return "since " + stamp(e.Start)
	case status == "":
		return "from " + stamp(e.Start) + " until " + stamp(e.End)
	case status == Overruled:
		return "never true (outranked), recorded " + stamp(e.Start)
	case status == Corrected:
		return "not true (corrected " + stamp(e.End) + "), recorded " + stamp(e.Start)
	default:
		return "no longer true (" + string(status) + "), from " + stamp(e.Start) + " until " + stamp(e.End)
	}
}

// statedKinds are the kinds of fact that their evidence puts into words. A habit's evidence stays true when it ends.
var statedKinds = []string{"stated", "said", "contact", "inferred"}

// sayOutdated warns of the facts that an event states, or that a scene, episode or day quotes, which do not hold.
func (s *search) sayOutdated(i slot) string {
	const maxWarnings, maxSummaryRunes = 2, 80
	e := &s.entries[i]
	var warnings []string
	stated := s.statedIn(i)
	for _, j := range s.alive(slices.Concat(stated, s.statedBefore(i))) {
		f, status := s.factAt(j), s.status(j)
		if status == "" || !slices.Contains(statedKinds, f.Kind) || len(warnings) == maxWarnings || s.HoldsAgain(f) {
			continue
		}
		isSource := e.evidence != nil && slices.Contains(stated, j)
		if isSource || strings.Contains(text.Fold(e.Text), valueOf(f)) {
			warnings = append(warnings, string(status)+" "+strconv.Quote(text.Clip(f.Summary, maxSummaryRunes)))
		}
	}
	if len(warnings) == 0 {
		return ""
	}
	return ", states what is no longer true (" + strings.Join(warnings, "; ") + ")"
}

// statedIn lists what cites a unit's events. For a day, which holds none, it lists the facts that do not hold and
// have evidence within it.
func (s *search) statedIn(i slot) (facts []slot) {
	e := &s.entries[i]
	switch e.Granularity {
	case Event:
		return s.citers[e.evidence.Ref]
	case Day:
		within := func(j slot) bool { return !s.entries[j].Start.Before(e.Start) && s.entries[j].Start.Before(e.End) }
		for _, j := range s.derived[Fact] {
			if s.status(j) != "" && slices.ContainsFunc(s.members(j), within) {
				facts = append(facts, j)
			}
		}
	default:
		for _, member := range s.members(i) {
			facts = append(facts, s.citers[s.entries[member].evidence.Ref]...)
		}
	}
	return facts
}

// statedBefore lists what cites the turn to which an assistant replies. The reply is no fact's evidence, but often
// says it again: "Noted, you like coffee."
func (s *search) statedBefore(i slot) []slot {
	previous := s.neighbours[i].previous
	if !s.entries[i].byAssistant || previous == 0 {
		return nil
	}
	return s.statedIn(previous)
}

// HoldsAgain reports whether the value of a fact that ended has come back, and still holds.
func (x *Index) HoldsAgain(old *event.Fact) bool {
	return slices.ContainsFunc(x.timelines[old.Entity], func(i slot) bool {
		f := x.factAt(i)
		return f != nil && f.ID != old.ID && f.ValidTo.IsZero() && f.Property == old.Property && valueOf(f) == valueOf(old)
	})
}

func valueOf(f *event.Fact) string { return text.Fold(fmt.Sprint(f.Value)) }
