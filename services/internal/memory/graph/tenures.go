package graph

import (
	"slices"
	"time"

	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/strategy"
)

const (
	// setback is how many of a new site's days are cancelled by one at the current site. It lets someone who
	// has moved go back once a week, and keeps a flat for the working week from becoming home.
	setback = 3
	// arrivalSlack is how long before its first stay a tenure begins, so that the trip there ends within it.
	arrivalSlack = 5 * time.Minute
)

// longDays is the length from which an absence is no holiday.
func longDays(rules *strategy.Graph) int { return 3 * rules.MoveDays }

// tenure is the time in which a site was someone's home, or work.
type tenure struct {
	site *site
	days []presence
	// from and to are in Unix nanoseconds.
	from, to int64
	// zone is the zone that says so, if there is one.
	zone *settings.StatedHome
}

func (t *tenure) called() bool {
	return slices.ContainsFunc(t.days, func(p presence) bool { return p.called })
}

// rival is a site that may take over from the current one.
type rival struct {
	days []presence
	// lead is its days less its setbacks.
	lead   int
	called bool
}

func (r *rival) tenure() *tenure {
	first := r.days[0]
	return &tenure{site: first.site, days: r.days, from: first.seen.arrival()}
}

// arrival is when a tenure that begins with a stay begins, in Unix nanoseconds.
func (s *Sighting) arrival() int64 { return time.Unix(s.startS, 0).Add(-arrivalSlack).UnixNano() }

// succession follows one person's days, and divides them into tenures.
type succession struct {
	rules   *strategy.Graph
	tenures []*tenure
	rivals  map[*site]*rival
}

func newSuccession(rules *strategy.Graph) *succession {
	return &succession{rules: rules, rivals: map[*site]*rival{}}
}

// current is nil until there is a tenure.
func (s *succession) current() *tenure {
	if len(s.tenures) == 0 {
		return nil
	}
	return s.tenures[len(s.tenures)-1]
}

// spend takes the next day.
func (s *succession) spend(p presence) {
	if t := s.current(); t != nil && t.site == p.site {
		t.days = append(t.days, p)
		for at, r := range s.rivals {
			r.lead -= setback
			if r.lead <= 0 {
				delete(s.rivals, at)
			}
		}
		return
	}

	r := s.rivals[p.site]
	if r == nil {
		r = &rival{}
		s.rivals[p.site] = r
	}
	r.days = append(r.days, p)
	r.lead++
	r.called = r.called || p.called
	if r.lead >= s.needed(r) {
		s.begin(r.tenure())
	}
}

// needed is the lead at which a rival takes over.
func (s *succession) needed(r *rival) int {
	t, least := s.current(), s.rules.AnchorMinDays
	switch {
	case t == nil && r.called:
		return 1
	case t == nil, r.called:
		return least
	case t.zone != nil:
		return max(least, longDays(s.rules))
	case len(s.tenures) > 1 && s.tenures[len(s.tenures)-2].site == r.days[0].site && s.isBrief(t, r.tenure()):
		return least // They are back from a long holiday.
	case len(t.days) < s.rules.MoveDays && !t.called():
		return max(least, len(t.days)+1)
	}
	return max(least, s.rules.MoveDays)
}

// state takes a zone that says where home is from an instant on.
func (s *succession) state(zone *settings.StatedHome, at *site, from int64) {
	next := &tenure{site: at, from: from}
	if zone.From == settings.Ever {
		// A first zone is seldom stated on the day of moving in. Only an established home before it was another.
		s.tenures = slices.DeleteFunc(s.tenures, func(t *tenure) bool {
			return t.site != at && len(t.days) < s.rules.MoveDays && !t.called()
		})
		if r := s.rivals[at]; r != nil {
			next = r.tenure()
		}
	}
	if t := s.current(); t == nil || t.site != at {
		s.begin(next)
	}
	s.current().zone = zone
}

func (s *succession) begin(next *tenure) {
	if t := s.current(); t != nil {
		next.from = max(next.from, t.from+1)
		t.days = slices.DeleteFunc(t.days, func(p presence) bool { return p.seen.startS*int64(time.Second) >= next.from })
	}
	s.tenures = append(s.tenures, next)
	clear(s.rivals)
}

func (s *succession) isBrief(t, next *tenure) bool {
	return (next.from-t.from)/int64(24*time.Hour) < int64(longDays(s.rules))
}

// finish returns the tenures, each lasting until the next. The first is taken to have always been.
func (s *succession) finish() []*tenure {
	s.joinRepeats()
	for i := s.holiday(); i >= 0; i = s.holiday() {
		s.tenures = slices.Delete(s.tenures, i, i+1)
		s.joinRepeats()
	}
	for i, t := range s.tenures {
		t.to = settings.Forever
		if i == 0 {
			t.from = settings.Ever
		} else {
			s.tenures[i-1].to = t.from
		}
	}
	return s.tenures
}

// holiday returns the index of the shortest brief tenure from which they went back, or -1.
func (s *succession) holiday() int {
	found := -1
	length := func(i int) int64 { return s.tenures[i+1].from - s.tenures[i].from }
	for i := 1; i+1 < len(s.tenures); i++ {
		t, next := s.tenures[i], s.tenures[i+1]
		if t.zone == nil && s.tenures[i-1].site == next.site && s.isBrief(t, next) && (found < 0 || length(i) < length(found)) {
			found = i
		}
	}
	return found
}

// joinRepeats makes one of neighbouring tenures of one site.
func (s *succession) joinRepeats() {
	for i := len(s.tenures) - 1; i > 0; i-- {
		before, t := s.tenures[i-1], s.tenures[i]
		if before.site != t.site {
			continue
		}
		before.days = append(before.days, t.days...)
		if t.zone != nil {
			before.zone = t.zone
		}
		s.tenures = slices.Delete(s.tenures, i, i+1)
	}
}
