package fusion

import (
	"cmp"
	"slices"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

// slot is half a minute of a piece's events. A piece is shared out among legs by its slots.
type slot struct {
	first, last *model.Evidence
	count       int
	// route is the latest navigation target among them.
	route *model.Evidence
	// parked is when a car was first put in park or switched off among them, or zero.
	parked int64
	// The highest speeds that a car signalled twice running, and that the path kept up.
	signalledMPS, tracedMPS float64
	// odometer has the first and last readings among them, or zeros.
	odometer [2]odometer
}

func slotsOf(events []*model.Evidence) []slot {
	const length = 30 * second

	slots := make([]slot, 0, min(int64(len(events)), (events[len(events)-1].At-events[0].At)/length+2))
	lastMPS := 0.0
	for i, e := range events {
		// A fix goes with the step that it ends, so a slot includes its end.
		if i == 0 || (e.At-1)/length != (events[i-1].At-1)/length {
			slots = append(slots, slot{first: e})
		}
		sl := &slots[len(slots)-1]
		sl.last = e
		sl.count++
		switch d := e.Data.(type) {
		case *event.VehicleRoute:
			sl.route = e
		case *event.VehicleSignal:
			if mps, ok := carSpeed(d); ok {
				sl.signalledMPS = max(sl.signalledMPS, min(mps, lastMPS))
				lastMPS = mps
			}
			if sl.parked == 0 && parks(d) {
				sl.parked = e.At
			}
			if o := odometerOf(d, e.At); o.metres > 0 {
				sl.odometer = [2]odometer{cmp.Or(sl.odometer[0], o), o}
			}
		}
	}
	return slots
}

// addTopSpeeds notes the speeds that the path kept up for three steps, by fixes that can show them.
func (m *movement) addTopSpeeds(p path) {
	const fineM = 50

	n, sharp := 0, 0
	for i := 1; i < len(p); i++ {
		sharp++
		if p[i].at-p[i-1].at > denseStep || max(p[i].slackM, p[i-1].slackM) > fineM {
			sharp = 0
		}
		for n+1 < len(m.slots) && m.slots[n].last.At < p[i].at {
			n++
		}
		if sharp >= 3 {
			m.slots[n].tracedMPS = max(m.slots[n].tracedMPS, min(p[i].mps, p[i-1].mps, p[i-2].mps))
		}
	}
}

// slice is the part of a piece of movement whose slots end after from, up to to. It is nil if there are none.
func (p *Piece) slice(from, to int64) *Piece {
	slots := p.move.slots
	lo, _ := slices.BinarySearchFunc(slots, from, func(sl slot, at int64) int { return firstAfter(sl.last.At, at) })
	hi, _ := slices.BinarySearchFunc(slots, to, func(sl slot, at int64) int { return firstAfter(sl.last.At, at) })
	switch {
	case lo >= hi:
		return nil
	case hi-lo == len(slots):
		return p
	}
	part := *p
	part.first, part.last, part.count = slots[lo].first, slots[hi-1].last, 0
	for _, sl := range slots[lo:hi] {
		part.count += sl.count
	}
	if lo > 0 {
		part.previous = slots[lo-1].last
	}
	return &part
}

// firstAfter compares times so that a search finds the first that is later than b.
func firstAfter(a, b int64) int {
	if a > b {
		return 1
	}
	return -1
}
