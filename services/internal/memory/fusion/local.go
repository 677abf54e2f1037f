package fusion

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// offsetHolds is how far from an event its offset is taken without asking whether the clocks changed.
const offsetHolds = 5 * minute

// whereaboutsSteps are how far from an instant a position is sought, in turn. The engine makes a scene again
// whenever what it read changes, so it reads little more than it needs.
var whereaboutsSteps = [...]int64{0, 15 * minute, hour, 4 * hour}

// clock says the local time of an instant in or near the scene.
func (d *draft) clock(at int64) string {
	t, known := d.local(at)
	return model.SayClock(t, !known)
}

// setTimes gives each end of the scene its own local offset.
func (d *draft) setTimes() {
	start, startKnown := d.local(d.start)
	end, endKnown := d.local(d.end)
	d.Start, d.End, d.ZoneUnknown = start, end, !startKnown && !endKnown
}

// local returns an instant in local time: by the offset of the scene's events if that is not zero, else by the
// position, else by the household's zone. If none is known, it is in UTC.
func (d *draft) local(at int64) (t time.Time, known bool) {
	t = time.Unix(0, at).UTC()
	if stated, ok := d.statedNear(t); ok {
		return d.carry(stated, t), true
	}
	if zone := d.zoneAt(at); zone != nil {
		return model.Local(t, zone), true
	}
	return d.setting.Local(t), d.setting.HasZone()
}

// statedNear finds, of the times that the scene's first and last events state with an offset, the nearest to t.
func (d *draft) statedNear(t time.Time) (nearest time.Time, found bool) {
	for _, e := range [...]*model.Evidence{d.first, d.last} {
		if e == nil {
			continue
		}
		for _, stated := range [...]time.Time{e.Time, e.End()} {
			if model.Offset(stated) != 0 && (!found || stated.Sub(t).Abs() < nearest.Sub(t).Abs()) {
				nearest, found = stated, true
			}
		}
	}
	return nearest, found
}

// carry returns t on the clock of a device that stated another time. A device that kept the time of
// where it was, or else of its household, is taken to follow it through travel and clock changes.
func (d *draft) carry(stated, t time.Time) time.Time {
	offset := model.Offset(stated)
	if t.Sub(stated).Abs() <= time.Duration(offsetHolds) {
		return model.AtOffset(t, offset)
	}
	keeps := func(zone *time.Location) bool { return zone != nil && model.Offset(stated.In(zone)) == offset }
	switch there := d.zoneAt(stated.UnixNano()); {
	case keeps(there):
		return model.Local(t, cmp.Or(d.zoneAt(t.UnixNano()), there))
	case keeps(d.setting.Zone):
		return model.Local(t, d.setting.Zone)
	}
	return model.AtOffset(t, offset)
}

// placeNear is the scene's own position that is nearest in time to an instant, if it has any.
func (d *draft) placeNear(at int64) event.Place {
	places := [...]event.Place{d.Place, d.Origin, positionOf(d.last), positionOf(d.first)}
	if at-d.start < d.end-at {
		places = [...]event.Place{d.Origin, d.Place, positionOf(d.first), positionOf(d.last)}
	}
	if i := slices.IndexFunc(places[:], event.Place.Located); i >= 0 {
		return places[i]
	}
	return event.Place{}
}

func positionOf(e *model.Evidence) event.Place {
	if e == nil {
		return event.Place{}
	}
	return e.Where()
}

// zoneAt is the zone where the scene, or else its people, were at an instant. It is nil if that is unknown.
func (d *draft) zoneAt(at int64) *time.Location {
	if place := d.placeNear(at); place.Located() {
		return settings.ZoneAt(place)
	}
	if d.setting.Whereabouts == nil {
		return nil
	}
	owners := d.People
	if len(owners) == 0 && d.Place.Name != homeName {
		owners = d.Sources
	}
	for _, owner := range owners {
		if place := d.setting.Whereabouts(owner, at, d.start, d.end); place.Located() {
			return settings.ZoneAt(place)
		}
	}
	return nil
}

// withLocalTime returns the setting for a group's rules. If any of its events has no offset, that is a copy
// that can say where people were.
func withLocalTime(group []*Piece, around Around, s *settings.Household) *settings.Household {
	bare := func(e *model.Evidence) bool {
		return e != nil && (model.Offset(e.Time) == 0 || model.Offset(e.End()) == 0)
	}
	if !slices.ContainsFunc(group, func(p *Piece) bool { return bare(p.first) || bare(p.last) }) {
		return s
	}
	own := *s
	own.Whereabouts = func(owner string, at, start, end int64) event.Place {
		for _, step := range whereaboutsSteps {
			if place := seenNear(owner, at, at-step, at+step, around); place.Located() {
				return place
			}
		}
		// This range is the same for both ends of a scene, so that both are known or neither is.
		return seenNear(owner, at, start-int64(Overnight), end+int64(Overnight), around)
	}
	return &own
}

// seenNear is the position of a person or device, within a range, that is nearest in time to an instant.
func seenNear(owner string, at, from, to int64, around Around) (nearest event.Place) {
	least := int64(math.MaxInt64)
	for _, p := range around.Pieces(whereaboutsOf(owner), from, to) {
		gap := -p.overlap(at, at)
		if gap >= least || cmp.Or(p.person(), p.source()) != owner {
			continue
		}
		if place := p.placeNear(at); place.Located() {
			nearest, least = place, gap
		}
	}
	return nearest
}

// placeNear is the piece's position that is nearest in time to an instant, if it has any.
func (p *Piece) placeNear(at int64) event.Place {
	switch {
	case p.stay != nil && p.stay.located:
		return p.stay.centre.place()
	case p.move == nil || p.move.path == nil:
		return p.first.Where()
	case at-p.Start < p.End-at:
		return p.move.from.place()
	}
	return p.move.to.place()
}

// localOffset is how many seconds the clock was ahead of UTC at the piece's first event. A piece knows nothing of
// other tracks, so one with no offset or position of its own is on the household's clock.
func (p *Piece) localOffset(s *settings.Household) int {
	if offset := model.Offset(p.first.Time); offset != 0 {
		return offset
	}
	zone := cmp.Or(settings.ZoneAt(p.placeNear(p.Start)), s.Zone)
	return model.Offset(p.first.Time.In(zone))
}
