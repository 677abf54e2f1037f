package fusion

import (
	"slices"
	"sort"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// A block of a home's track is one piece, made of beats: a few seconds each of one sort of thing.
// Joining whole blocks is cheap, and beats still let a scene end when its activity does.

const (
	// longestBeat bounds a beat of sensors, and beaconSlot is the length of a beat of beacons.
	longestBeat = 15 * second
	beaconSlot  = 10 * second
	// A beacon counts for nothing at faintDBm, which carries through walls, and in full at loudDBm.
	faintDBm, loudDBm = -78, -48
	beaconWeight      = 0.5
	// stopWeight scales the end of something, which may come long after anyone was there.
	stopWeight = 0.4
	// bedMargin is how far either side the use of a bed is looked for, and lyingDown how long it
	// must go on to be more than sitting on it.
	bedMargin = hour
	lyingDown = 20 * minute
)

var roleWeights = [...]float64{roleThing: 1, roleWater: 1, roleDoor: 0.7, roleLight: 0.5, rolePresence: 0.3, roleAmbient: 0}

// beat is what a few seconds of one track suggest.
type beat struct {
	sensor
	// weight is how strongly it shows the activity; 1 means that someone handled an object.
	weight float64
	// stops says that its last event ended something, and onlyStops that all of them did.
	stops, onlyStops bool
	// event is the one that its sensor sent.
	event *model.Evidence
	// crossing is arriving or leaving, for a phone's report of the edge of home.
	crossing string
}

// readRoom reads the sensors of one room.
func readRoom(w window, s *settings.Household) []*Piece {
	var known sensors
	var beats []*Piece
	for lo, hi := w.lo, w.lo; lo < w.hi; lo = hi {
		b := &beat{onlyStops: true}
		for ; hi < w.hi; hi++ {
			e := w.events[hi]
			d := e.Data.(*event.SensorState)
			sn := known.describe(d)
			differs := sn.activity != "" && b.activity != "" && sn.activity != b.activity
			if hi > lo && e.At != w.events[hi-1].At && (differs || e.At-w.events[lo].At > longestBeat) {
				break
			}

			b.stops = sensingOf(d) == senseStop
			b.onlyStops = b.onlyStops && b.stops
			weight := roleWeights[sn.role] * confidence(e)
			if b.stops {
				weight *= stopWeight
			}
			// The beat is named for a sensor that shows an activity, and then for the weightiest.
			if telling := sn.activity != ""; hi == lo || telling && b.activity == "" || weight > b.weight && (telling || b.activity == "") {
				b.sensor, b.event = sn, e
			}
			b.weight = max(b.weight, weight)
		}
		p := w.piece(laneHome, lo, hi)
		p.beat = b
		beats = append(beats, p)
	}

	if !hasBed(w.track) {
		return bundle(nil, laneHome, beats, s)
	}
	uses := w.bedUses(&known)
	var inBed []*Piece
	beats = slices.DeleteFunc(beats, func(p *Piece) bool {
		lasting := uses.lasting(p)
		if lasting {
			inBed = append(inBed, p)
		}
		return lasting
	})
	return bundle(bundle(nil, laneHome, beats, s), laneSleep, inBed, s)
}

// hasBed reports whether a home's track is a bedroom's.
func hasBed(track string) bool {
	return roomKind(track[strings.LastIndexByte(track, '|')+1:]) == bedroom
}

// bedUses is the events of a room's bed sensors, through the margins.
type bedUses []*model.Evidence

func (w window) bedUses(known *sensors) bedUses {
	var uses bedUses
	for _, e := range w.events {
		if known.describe(e.Data.(*event.SensorState)).activity == resting {
			uses = append(uses, e)
		}
	}
	return uses
}

// lasting reports whether a beat is part of a long time in bed, not of sitting on it for a while.
func (uses bedUses) lasting(p *Piece) bool {
	index := func(at int64) int { return sort.Search(len(uses), func(i int) bool { return uses[i].At >= at }) }
	near := uses[index(p.Start-bedMargin):index(p.End+bedMargin)]
	if len(near) == 0 || p.beat.activity != resting && p.beat.role != rolePresence {
		return false
	}
	first, last := near[0], near[len(near)-1]
	if p.beat.activity != resting {
		return first.At < p.Start && p.End < last.At && last.At-first.At > lyingDown
	}
	// An occupancy sensor is silent while the bed is in use.
	silentBefore, silentAfter := p.getsUp() && first.At >= p.Start, p.liesDown() && last.At <= p.End
	return last.At-first.At > lyingDown || silentBefore || silentAfter
}

// readBeacons reads what one device heard. The loudest beacon of each slot is the nearest.
func readBeacons(w window, s *settings.Household) []*Piece {
	described := map[string]sensor{}
	var beats []*Piece
	for lo, hi := w.lo, w.lo; lo < w.hi; lo = hi {
		nearest, loudest := "", -1.0
		for ; hi < w.hi && w.events[hi].At/beaconSlot == w.events[lo].At/beaconSlot; hi++ {
			d := w.events[hi].Data.(*event.ProximitySeen)
			nearness := 0.5
			if d.RSSIDBm != nil {
				nearness = min(max((*d.RSSIDBm-faintDBm)/(loudDBm-faintDBm), 0), 1)
			}
			if nearness > loudest {
				nearest, loudest = d.Object, nearness
			}
		}
		sn, ok := described[nearest]
		if !ok {
			// Being near a thing shows the room, but not that the thing was used.
			sn = describeBeacon(nearest)
			sn.activity, sn.hint, sn.role = "", "", rolePresence
			described[nearest] = sn
		}
		p := w.piece(laneHome, lo, hi)
		p.beat = &beat{sensor: sn, weight: loudest * beaconWeight}
		beats = append(beats, p)
	}
	return bundle(nil, laneHome, beats, s)
}

// bundle appends one piece that stands for some parts of a block, if there are any.
func bundle(pieces []*Piece, l Lane, parts []*Piece, s *settings.Household) []*Piece {
	if len(parts) == 0 {
		return pieces
	}
	first, last := parts[0], parts[len(parts)-1]
	p := &Piece{Lane: l, Start: first.Start, End: last.End, track: first.track, first: first.first, last: last.last, parts: parts}
	return append(pieces, p.withPeriod(s))
}

// unbundle lists a group's parts in order. A piece without parts stands for itself.
func unbundle(group []*Piece) []*Piece {
	n := 0
	for _, p := range group {
		n += max(len(p.parts), 1)
	}
	parts := make([]*Piece, 0, n)
	for _, p := range group {
		if p.parts == nil {
			parts = append(parts, p)
		}
		parts = append(parts, p.parts...)
	}
	slices.SortFunc(parts, ComparePieces)
	return parts
}
