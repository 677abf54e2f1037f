package rank

import (
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/search/dates"
)

const (
	day        = 24 * time.Hour
	daySeconds = settings.DaySeconds
)

// closeness is 1 for a unit within a period. It falls slowly afterwards, when people tell of
// what happened, and faster before, when they plan it.
func closeness(from, to int64, p dates.Period) float32 {
	start, end := p.From.Unix(), p.To.Unix()
	switch {
	case from >= end:
		return 0.7 / (1 + float32(from-end)/(4*daySeconds))
	case to < start:
		return 0.6 / (1 + float32(start-to)/(1.5*daySeconds))
	}
	return 1
}

// maxExpansion bounds the range over which recurring appointments are looked for.
const maxExpansion = 62 * day

func (s *search) dates(signal signal) {
	const faint = 0.1
	for _, p := range s.periods {
		s.result.Trace.Periods = append(s.result.Trace.Periods, Period{s.instant(p.From), s.instant(p.To)})
		for i := range s.entries {
			e := &s.entries[i]
			if !s.allowed[i] {
				continue
			}
			value := max(closeness(e.from, e.to, p), closeness(e.written, e.written, p))
			if e.isFact && e.End.IsZero() && e.from < p.To.Unix() && s.own[i] > 0 {
				value = 1 // It still held then.
			}
			if value > max(faint, signal[i]) {
				signal[i] = value
			}
			if value == 1 && e.isFact {
				// A statement is about all the time that it held, not the day on which it was made.
				for _, member := range s.members(slot(i)) {
					if s.entries[member].Kind == event.TypeFactStated {
						signal[member] = 1
					}
				}
			}
		}
		if p.To.Sub(p.From) <= maxExpansion {
			for _, o := range s.calendar.Between(s.instant(p.From).UnixNano(), s.instant(p.To).UnixNano()) {
				if o.End.Sub(o.Start) <= day {
					signal[s.slots[EventKey(o.Entry.Ref)]] = 1
				}
			}
		}
	}
}

// instant reads a wall-clock time in the asker's offset.
func (s *search) instant(wall time.Time) time.Time {
	return s.At.Add(wall.Sub(dates.Wall(s.At)))
}

// occasion favours what other apps and devices recorded around the time of the best matches: one
// happening leaves a calendar entry, messages, a payment and a photo, which share few words.
func (s *search) occasion(signal signal) {
	const reach = daySeconds / 2 // The gap at which the pull has halved.
	trust := make([]float32, len(s.seeds))
	for n, seed := range s.seeds {
		trust[n] = s.trust(seed)
	}
	for _, i := range s.matched {
		e := &s.entries[i]
		for n, seed := range s.seeds {
			from := &s.entries[seed]
			if e.evidence == nil || from.evidence == nil {
				continue
			}
			gap := min(abs(e.from-from.from), abs(e.written-from.written), abs(e.written-from.from), abs(e.from-from.written))
			if gap > 30*daySeconds || e.speaker != "" && from.speaker != "" {
				continue
			}
			signal[i] += trust[n] / (1 + float32(gap)/reach) * (1 + s.lexical.turns[i])
		}
	}
	s.normalise(signal)
}

func abs(n int64) int64 { return max(n, -n) }

var nowCue = regexp.MustCompile(`\b(?:now|currently|at the moment|just now)\b|现在|目前|刚才|刚刚`)

const (
	// An appointment is near from nearBefore its start until it ends.
	nearBefore = 3 * time.Hour
	// recentReach is how far back "what is going on" looks.
	recentReach = 90 * time.Minute
)

// present favours what is going on when the question is about it. "Anything to check before
// training?" shares a word with the calendar entry only, but training is about to start, so the
// drive there and what the cameras saw on leaving are what is meant.
func (s *search) present(signal signal) {
	about := nowCue.MatchString(s.folded) && !s.asksWhen
	due := false
	for _, o := range s.calendar.Between(s.At.UnixNano(), s.At.Add(nearBefore).UnixNano()) {
		i := s.slots[EventKey(o.Entry.Ref)]
		if len(s.periods) == 0 && !s.asksWhen && o.End.Sub(o.Start) < day && s.lexical.words[i] >= 0.5 && !pastCue.MatchString(s.folded) {
			signal[i], about, due = 1, true, true
		}
	}
	if !about {
		return
	}

	raise := func(i slot, value float32) {
		signal[i] = max(signal[i], value)
		// "Now" alone does not make what is going on an answer to "what is my pulse now?"
		if s.allowed[i] && (due || s.subject.vague) {
			s.apt[i] = true
		}
	}
	for _, i := range slices.Concat(s.derived[Scene], s.observations) {
		e := &s.entries[i]
		if !e.live || e.Start.After(s.At) || s.At.Sub(e.End) > recentReach {
			continue
		}
		if e.Kind == "conversation" || e.Kind == "moment" {
			continue
		}
		value := float32(math.Exp(-max(0, s.At.Sub(e.End).Seconds()) / (2 * recentReach.Seconds())))
		raise(i, 0.8*value)
		if scene, ok := e.output.(*model.Scene); ok {
			for _, linked := range s.slotsOf(cited(scene)) {
				raise(linked, value)
			}
			for _, member := range s.members(i) {
				raise(member, 0.9*value)
			}
		}
	}
}

// observed reports whether events of a type are what a device saw, rather than what someone wrote.
func observed(eventType string) bool {
	return eventType == event.TypeVisionDetection || eventType == event.TypeVehicleRoute || eventType == event.TypeLocationVisit
}
