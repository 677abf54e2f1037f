package fusion

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// The kinds of scene at a place's edge.
const (
	arriving = "arriving"
	leaving  = "leaving"
)

func transition(p *Piece) *event.LocationTransition {
	t, _ := p.first.Data.(*event.LocationTransition)
	return t
}

func crossing(t *event.LocationTransition) string {
	if t.Direction == "enter" {
		return arriving
	}
	return leaving
}

// readTransition puts the edge of home with the front door, and any other place's on its own.
func (p *Piece) readTransition(t *event.LocationTransition) {
	p.Lane = laneGate
	if strings.EqualFold(t.Place, homeName) || t.Place == "家" {
		p.Lane, p.beat = laneHome, &beat{sensor: sensor{spot: doorway}, weight: 2, event: p.first, crossing: crossing(t)}
	}
}

func gateReach(s *settings.Household) int64 { return minute + skew(s) }

func skew(s *settings.Household) int64 { return minutes(s.Strategy.Fusion.ClockSkewSeconds / 60) }

func joinsGate(a, b *Piece, _ *settings.Household) bool {
	x, y := transition(a), transition(b)
	return x.Direction == y.Direction && strings.EqualFold(x.Place, y.Place)
}

func gateScenes(group []*Piece, _ Around, s *settings.Household) []*model.Scene {
	t := transition(group[0])
	d := newDraft(crossing(t), group, s)
	d.Place.Name = name(t.Place)
	d.Why = list(d.Sources) + " crossed the edge of the place"
	d.sayCrossing()
	return []*model.Scene{d.finish(0)}
}

func (d *draft) sayCrossing() {
	did := "left "
	if d.Kind == arriving {
		did = "arrived at "
	}
	if len(d.People) == 0 {
		did = "someone " + did
	}
	d.Summary = d.sentence(did + model.PlaceMark + " at " + d.clock(d.start))
}

// nameEnds names a trip's ends by the edges that were crossed there. Travelling is how long its people were on
// the move. A crossing during another leg of that belongs to the other leg.
func (d *draft) nameEnds(travelling part, around Around) {
	start, end := d.about(d.start), d.about(d.end)
	if travelling.from < d.start {
		start.from = d.start
	}
	if travelling.to > d.end {
		end.to = d.end
	}
	d.Origin.Name = cmp.Or(d.Origin.Name, d.crossed(leaving, start, around))
	d.Place.Name = cmp.Or(d.Place.Name, d.crossed(arriving, end, around))
}

// about is the time in which a crossing can tell of an arrival or a departure.
func (d *draft) about(at int64) part {
	return part{from: at - shortestStay(d.setting), to: at + shortestStay(d.setting)}
}

// crossed names the place whose edge the scene's people crossed, one way, during a time.
func (d *draft) crossed(way string, during part, around Around) string {
	for _, p := range around.Pieces(laneGate, during.from, during.to) {
		if t := transition(p); crossing(t) == way && d.concerns(p) {
			return name(t.Place)
		}
	}
	return ""
}

// linkDoor links the use of the front door in a range, and reports whether there was any.
func (d *draft) linkDoor(way string, from, to int64, around Around) bool {
	var door *Piece
	for _, p := range unbundle(around.Pieces(laneHome, from, to)) {
		used := p.beat.spot == doorway && p.beat.crossing == "" && !p.beat.onlyStops && p.overlap(from, to) >= 0
		if used && (door == nil || way == leaving) {
			door = p
		}
	}
	if door == nil {
		return false
	}
	when := ", just before the trip"
	if way == arriving {
		when = ", just after the trip"
	}
	d.link(event.Causal, door.beat.event, name(door.beat.name)+" was used at "+d.clock(door.beat.event.At)+when)
	return true
}

// travellers finds whose trip left home just after a scene at the door, or came back just before.
func (d *draft) travellers(around Around) (way string, pieces []*Piece) {
	s := d.setting
	if s.Home == nil {
		return "", nil
	}
	door, slack := minutes(s.Strategy.Fusion.DoorMinutes), 2*skew(s)
	var out, in []*Piece
	for _, p := range around.Pieces(laneMove, d.start-door, d.end+door) {
		m := p.move
		// A sketch goes on beyond its piece, so its own ends say which way it leads.
		goes := func(from, end point) bool {
			return atHome(from, s) && atHome(end, s) && m.sketch.farthestFrom(from) > s.Strategy.Fusion.TripDistanceM
		}
		switch {
		case m.path == nil:
		case p.Start >= d.start-slack && goes(m.from, m.sketch[0]):
			out = append(out, p)
		case p.End <= d.end+slack && goes(m.to, m.sketch[len(m.sketch)-1]):
			in = append(in, p)
		}
	}

	// Whoever set off much later than the first, or came back much earlier than the last, used it apart.
	switch {
	case out != nil && in == nil:
		first := max(out[0].Start, d.end)
		return leaving, slices.DeleteFunc(out, func(p *Piece) bool { return p.Start > first+briefPause })
	case in != nil && out == nil:
		_, last := extent(in)
		return arriving, slices.DeleteFunc(in, func(p *Piece) bool { return p.End < min(last, d.start)-briefPause })
	}
	return "", nil
}
