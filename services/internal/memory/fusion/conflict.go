package fusion

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// confidence is how sure the device said that it was.
func confidence(e *model.Evidence) float64 {
	if stated, ok := e.Data.(interface{ Sureness() float64 }); ok {
		return stated.Sureness()
	}
	return 1
}

// weight is how far an event is believed: its source's reliability times its own confidence.
func weight(e *model.Evidence, s *settings.Household) float64 {
	r := &s.Strategy.Fusion.Reliability
	reliability := r.Phone
	switch family, _, _ := strings.Cut(e.Source, "/"); family {
	case "car":
		reliability = r.Car
	case "home":
		reliability = r.Home
	case "wearable":
		reliability = r.Wearable
	case "assistant":
		reliability = r.Assistant
	}
	return reliability * confidence(e)
}

// conflict records that one source was believed over another, once for each pair.
func (d *draft) conflict(about string, believed, rejected *model.Evidence, claims string) {
	known := slices.ContainsFunc(d.Conflicts, func(c event.Conflict) bool {
		return c.About == about && c.Believed == believed.Source && c.Rejected == rejected.Source
	})
	if known || len(d.Conflicts) == maxConflicts {
		return
	}

	grounds := "it was carried more lately"
	if a, b := weight(believed, d.setting), weight(rejected, d.setting); a > b {
		grounds = "its reliability and confidence weigh " + strconv.FormatFloat(a, 'f', 2, 64) +
			" against " + strconv.FormatFloat(b, 'f', 2, 64)
	} else if about != "location" {
		grounds = "its record is the fuller"
	}
	d.Conflicts = append(d.Conflicts, event.Conflict{
		About: about, Believed: believed.Source, Rejected: rejected.Source,
		Reason:   claims + "; " + believed.Source + " is believed because " + grounds,
		Evidence: []event.Ref{believed.Ref, rejected.Ref},
	})
}

// dispute records that two devices put one person in two places, and that a was believed.
func (d *draft) dispute(a, b *Piece) {
	doing := func(p *Piece) string {
		switch {
		case p.stay != nil && atHome(p.stay.centre, d.setting):
			return " was at home"
		case p.stay != nil:
			return " was still, elsewhere"
		case p.move.session != nil:
			return " recorded a " + name(p.move.session.Kind)
		}
		return " was on the move"
	}
	d.conflict("location", a.first, b.first, b.source()+doing(b)+" while "+a.source()+doing(a))
}

// tally is one device's count of something, such as metres or steps, over some intervals.
type tally struct {
	first *model.Evidence
	// key tells apart the ways that one source counts, such as its path and its workout's total.
	key    string
	weight float64
	parts  []part
	total  float64
	length int64
}

// tallies holds every device's count of one thing.
type tallies []*tally

// add counts a part, which must start no earlier than those before it.
func (ts tallies) add(p *Piece, weight float64, pt part) tallies {
	i := slices.IndexFunc(ts, func(t *tally) bool { return t.key == p.track && t.first.Source == p.source() })
	if i < 0 {
		i = len(ts)
		ts = append(ts, &tally{first: p.first, key: p.track, weight: weight})
	}
	t := ts[i]
	t.parts = append(t.parts, pt)
	t.total = t.total + pt.amount
	t.length = t.length + pt.to - pt.from
	return ts
}

// total adds up the counts, taking each interval from the best device that counted it, so that nothing is
// counted twice. Another device's count within slack of that interval is left out too, since clocks differ.
// It leaves the best device first.
func (ts tallies) total(slack int64) float64 {
	// A device that pauses this briefly has counted nothing, rather than missed something.
	const pause = 10 * minute

	slices.SortStableFunc(ts, func(a, b *tally) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.length, a.length))
	})
	var covered []part
	total := 0.0
	for _, t := range ts {
		for _, pt := range t.parts {
			total += float64(pt.amount * uncovered(pt, covered))
		}
		for _, pt := range t.parts {
			covered = append(covered, part{from: pt.from - slack, to: pt.to + slack})
		}
		covered = union(covered, pause)
	}
	return total
}
