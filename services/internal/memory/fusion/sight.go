package fusion

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// maxSighted is how many different things of one camera's block are kept.
const maxSighted = 32

// LeastSighting is the confidence under which a camera is not believed.
const LeastSighting = 0.4

func detection(e *model.Evidence) *event.VisionDetection { return e.Data.(*event.VisionDetection) }

func sameThing(a, b *model.Evidence) bool {
	x, y := detection(a), detection(b)
	// A report that something has gone may not repeat its name.
	return x.Label == y.Label && (x.Name == y.Name || !present(b) && y.Name == "")
}

func present(e *model.Evidence) bool { return detection(e).Present == nil || *detection(e).Present }

// readSights gives a piece for each piece of luggage that one camera saw, from its first report to its last.
func readSights(w window, _ *settings.Household) []*Piece {
	var pieces []*Piece
	for i := w.lo; i < w.hi; i++ {
		e := w.events[i]
		if j := slices.IndexFunc(pieces, func(p *Piece) bool { return sameThing(p.first, e) }); j >= 0 {
			pieces[j].End, pieces[j].last = e.At, e
		} else if len(pieces) < maxSighted && confidence(e) >= LeastSighting && IsLuggage(detection(e).Label) {
			pieces = append(pieces, w.piece(laneSight, i, i+1))
		}
	}
	return pieces
}

// linkLeftBehind links the things that a camera at home still saw as the trip began, and has not
// seen go. It returns their names.
func (d *draft) linkLeftBehind(around Around, ours func(person string) bool) (names []string) {
	var latest []*model.Evidence
	door := minutes(d.setting.Strategy.Fusion.DoorMinutes)
	for _, p := range around.Pieces(laneSight, d.start-door, min(d.end, d.start+hour)+door) {
		if !strings.HasPrefix(p.source(), "home/") || p.person() != "" && !ours(p.person()) {
			continue
		}
		// What happens once they are back, or long after they left, is not about this trip.
		e := p.last
		if e.At > d.end && (!present(e) || d.Place.Name == homeName && d.end-d.start > door) {
			e = p.first
			if e.At > d.end {
				continue
			}
		}
		if i := slices.IndexFunc(latest, func(seen *model.Evidence) bool { return sameThing(seen, e) }); i < 0 {
			latest = append(latest, e)
		} else if model.Compare(latest[i], e) < 0 && (!present(e) || !present(latest[i]) || latest[i].At < d.start) {
			latest[i] = e
		}
	}

	for _, e := range latest {
		if !present(e) || e.At < d.start-door {
			continue
		}
		v := detection(e)
		thing, where := name(cmp.Or(v.Name, v.Label)), ""
		if v.Zone != "" {
			where = " (" + name(v.Zone) + ")"
		}
		reason := e.Source + " saw " + thing + where + " at " + d.clock(e.At)
		if e.At < d.start {
			d.link(event.Belong, e, reason+", just before the trip began, and did not see it go")
			continue
		}
		d.link(event.Belong, e, reason+", after the trip began, so it was left behind")
		names = append(names, thing)
	}
	return names
}
