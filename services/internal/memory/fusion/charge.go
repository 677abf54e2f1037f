package fusion

import (
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// LeastCharge is the rise, in percent, that shows charging when the car does not report it.
// Braking gives back less.
const LeastCharge = 3

// battery is what a run of battery signals shows.
type battery struct {
	// The car said that it was charging, or that it was not.
	on, off bool
	// from and to are the first and last charge levels, in percent, if it was measured.
	from, to float64
	measured bool
}

func isChargeSwitch(d *event.VehicleSignal) bool {
	return strings.HasSuffix(d.Path, ".Charging.IsCharging")
}

func isChargeLevel(d *event.VehicleSignal) bool {
	return strings.HasSuffix(d.Path, ".StateOfCharge.Current") || strings.HasSuffix(d.Path, ".StateOfCharge.Displayed")
}

// readBattery starts a new piece wherever charging starts or stops.
func readBattery(w window, s *settings.Household) []*Piece {
	var pieces []*Piece
	for lo, hi := w.lo, w.lo; lo < w.hi; lo = hi {
		b := &battery{}
		for hi < w.hi {
			next, end := *b, hi
			for ; end < w.hi && w.events[end].At == w.events[hi].At; end++ {
				next.add(w.events[end].Data.(*event.VehicleSignal))
			}
			if hi > lo && (next.on != b.on || next.off != b.off) {
				break
			}
			*b, hi = next, end
			// The first report of a stop stands alone, so that a scene ends with it.
			if b.off && (len(pieces) == 0 || !pieces[len(pieces)-1].battery.off) {
				break
			}
		}
		p := w.piece(laneCharge, lo, hi)
		p.battery = b
		pieces = append(pieces, p.withPeriod(s))
	}
	return pieces
}

func (b *battery) add(d *event.VehicleSignal) {
	switch value := d.Value.(type) {
	case bool:
		b.on, b.off = value, !value
	case float64:
		if !b.measured {
			b.from = min(max(value, 0), 100)
		}
		b.to, b.measured = min(max(value, 0), 100), true
	}
}

func joinsCharge(a, b *Piece, _ *settings.Household) bool {
	return a.track == b.track && (a.battery.to >= a.battery.from || b.battery.on) && (!a.battery.off || !b.battery.off)
}

func chargeScenes(group []*Piece, around Around, s *settings.Household) []*model.Scene {
	var scenes []*model.Scene
	for i := 0; i < len(group); {
		c := chargeFrom(group, i)
		if c.stated || c.to-c.from >= LeastCharge {
			scenes = append(scenes, c.scene(group[i:c.end], around, s))
		}
		i = c.end
	}
	return scenes
}

// charge is one spell of charging, which ends before group[end].
type charge struct {
	battery
	end    int
	stated bool
}

// chargeFrom follows the pieces from one while the car says that it charges, or the level rises.
func chargeFrom(group []*Piece, first int) charge {
	c := charge{battery: *group[first].battery, end: first + 1, stated: group[first].battery.on}
	if c.off {
		return charge{end: c.end}
	}
	if first > 0 && c.stated && !c.measured {
		before := group[first-1].battery
		c.from, c.to, c.measured = before.to, before.to, before.measured
	}
	for ; c.end < len(group) && !c.off; c.end++ {
		b := group[c.end].battery
		falls := b.measured && c.measured && b.to < c.to-1
		rises := b.measured && c.measured && b.to > c.to
		if falls || !c.stated && (b.on || !rises) {
			break
		}
		if b.measured && !c.measured {
			c.from, c.measured = b.from, true
		}
		c.to, c.off = max(c.to, b.to), b.off
	}
	return c
}

func (c charge) scene(pieces []*Piece, around Around, s *settings.Household) *model.Scene {
	d := newDraft("charging", pieces, s)
	for _, p := range around.Pieces(laneMove, d.start-int64(usualReach), d.start) {
		if p.source() == d.first.Source && p.move.path != nil {
			d.Place = placeAt(p.move.to, s)
		}
	}

	d.Why = "the car's battery level rose"
	if c.stated {
		d.Why = "the car reported charging"
	}
	d.Summary = "The car charged"
	if c.to > c.from {
		d.Figures.ChargedPercent = round(c.to-c.from, 10)
		d.Summary += " from " + whole(c.from) + "% to " + whole(c.to) + "%"
	}
	if d.Place.Located() {
		d.Summary += " at " + model.PlaceMark
	}
	d.Summary += " for " + d.duration()

	if c.off {
		return d.finish(0)
	}
	return d.finish(int64(usualReach))
}
