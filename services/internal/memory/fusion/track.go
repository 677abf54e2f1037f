package fusion

import (
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
)

// The first part of a track's name says how it is read. The archive stores these names.
const (
	trackSingle = "single" // Events that are read one at a time.
	trackMove   = "move"
	trackCharge = "charge"
	trackHome   = "home"
	trackNear   = "near"
	trackTalk   = "talk"
	trackPhone  = "phone"
	trackVitals = "vitals"
	trackSight  = "sight"
)

// Track is the stream that e belongs to, or "" if fusion ignores it.
func Track(e *model.Evidence) string {
	kind, detail := "", e.Person
	switch d := e.Data.(type) {
	case *event.LocationFix, *event.VehicleRoute:
		kind = trackMove
	case *event.VehicleSignal:
		kind = trackMove
		if isChargeSwitch(d) || isChargeLevel(d) {
			kind = trackCharge
		}
	case *event.MotionActivity:
		kind = trackMove
		if d.End.After(e.Time) {
			kind = trackSingle
		}
	case *event.LocationVisit, *event.LocationTransition, *event.HealthSession, *event.CalendarEntry, *event.CallLogged:
		kind = trackSingle
	case *event.HealthSample:
		switch {
		case d.Metric == "sleep_stage" && d.End.After(e.Time), isVital(d) && d.End.After(e.Time):
			kind = trackSingle
		case isVital(d):
			kind = trackVitals
		}
	case *event.SensorState:
		if room, ok := homeRoom(d); ok {
			kind, detail = trackHome, e.Person+"|"+room
		}
	case *event.ProximitySeen:
		kind = trackNear
	case *event.DialogueTurn:
		kind, detail = trackTalk, d.Conversation
	case *event.MessageText, *event.NoteWritten, *event.PhotoTaken, *event.AppActivity:
		kind, detail = trackPhone, e.Person+"|"+e.Type
	case *event.VisionDetection:
		kind = trackSight
	}
	switch kind {
	case "", trackSingle:
		return kind
	case trackMove, trackCharge:
		if fromCar(e) {
			detail = "" // A car has one course, whoever drives.
		}
	}
	return kind + "|" + e.Source + "|" + detail
}

// reader is how the blocks of one sort of track become pieces.
type reader struct {
	block, margin time.Duration
	read          func(w window, s *settings.Household) []*Piece
}

func readerOf(track string) reader {
	kind, _, _ := strings.Cut(track, "|")
	switch kind {
	case trackMove:
		return reader{20 * time.Minute, time.Duration(longestStep), readMovement}
	case trackHome:
		if hasBed(track) {
			return reader{20 * time.Minute, time.Duration(bedMargin), readRoom}
		}
		return reader{10 * time.Minute, 0, readRoom}
	case trackNear:
		return reader{10 * time.Minute, 0, readBeacons}
	case trackVitals:
		return reader{10 * time.Minute, 0, readVitals}
	case trackTalk:
		return reader{5 * time.Minute, 0, readTalk}
	case trackPhone:
		return reader{5 * time.Minute, 0, readPhone}
	case trackCharge:
		return reader{20 * time.Minute, 0, readBattery}
	case trackSight:
		return reader{10 * time.Minute, 0, readSights}
	}
	return reader{read: readSingle}
}

// Grain is the length of a track's blocks, and how far either side a block's pieces look.
// A block of zero means that each event is read alone.
func Grain(track string) (block, margin time.Duration) {
	r := readerOf(track)
	return r.block, r.margin
}

// Disturbed is the time whose blocks may change when an event is put at, or taken from, index i
// of a track. Where fixes are dense, that is far less than the margin.
func Disturbed(track string, events []*model.Evidence, i int, e *model.Evidence, s *settings.Household) (from, to int64) {
	at := e.At
	margin := int64(readerOf(track).margin)
	from, to = at-margin, at+margin
	if !strings.HasPrefix(track, trackMove) || e.Type == event.TypeMotionActivity {
		return from, to
	}
	if len(events) == 0 {
		return from, to
	}
	// One more, since an event also decides whether the next one counts.
	if first := contextEnd(events, min(i, len(events)-1), -1, contextEvents+1, at, s); first > 0 {
		from = max(from, min(at-context(s), events[first].At))
	}
	if last := contextEnd(events, min(i, len(events)-1), 1, contextEvents+1, at, s); last < len(events)-1 {
		to = min(to, max(at+max(context(s), int64(RouteLead)), events[last].At))
	}
	return from, to
}

// Extent is the time within which the pieces of an event that is read alone lie.
func Extent(e *model.Evidence, s *settings.Household) (start, end int64) {
	if entry, ok := e.Data.(*event.CalendarEntry); ok {
		return e.At, leadsTo(e, entry, s)
	}
	return e.At, e.End().UnixNano()
}

// Pieces summarises the events with from <= At < to. The others are the margin, to look at only.
// The pieces keep no reference to the slice.
func Pieces(track string, events []*model.Evidence, from, to int64, s *settings.Household) []*Piece {
	r := readerOf(track)
	w := window{track: track, events: events, hi: len(events)}
	if r.block > 0 {
		w.lo, w.hi = model.FirstAt(events, from), model.FirstAt(events, to)
	}
	if w.lo == w.hi {
		return nil
	}
	return withWhereabouts(r.read(w, s))
}

// withWhereabouts repeats each piece that says where someone was in that person's own lane.
func withWhereabouts(pieces []*Piece) []*Piece {
	for _, p := range pieces {
		if p.move != nil || p.stay != nil {
			copied := *p
			copied.Lane = p.whereabouts()
			if p.move != nil {
				// The engine holds the copy for days, and only a trip needs the slots, which would hold their events.
				copied.move = new(*p.move)
				copied.move.slots = nil
			}
			pieces = append(pieces, &copied)
		}
	}
	return pieces
}

// window is one block of a track, events[lo:hi], among its margins.
type window struct {
	track  string
	events []*model.Evidence
	lo, hi int
}

// piece starts a piece that holds events[lo:hi]. Events of equal time must not be parted,
// because a span could not tell them apart.
func (w window) piece(l Lane, lo, hi int) *Piece {
	first, last := w.events[lo], w.events[hi-1]
	p := &Piece{Lane: l, Start: first.At, End: last.At, track: w.track, first: first, last: last, count: hi - lo}
	if lo > 0 {
		p.previous = w.events[lo-1]
	}
	return p
}

// readSingle reads an event that stands for an interval, or is too rare to need blocks.
func readSingle(w window, s *settings.Household) []*Piece {
	e := w.events[0]
	p := &Piece{first: e, last: e, count: 1}
	p.Start, p.End = Extent(e, s)

	switch d := e.Data.(type) {
	case *event.LocationVisit:
		p.Lane, p.stay = laneStay, visited(d, e.At)
	case *event.MotionActivity:
		if !moves(d.Mode) {
			return nil
		}
		p.readActivity(d)
	case *event.HealthSession:
		if d.Kind == "sleep" || d.Kind == "nap" {
			p.Lane = laneSleep
		} else {
			p.readWorkout(d)
		}
	case *event.HealthSample:
		if d.Metric == "sleep_stage" {
			p.Lane = laneSleep
		} else if p.length() <= longestSample {
			p.Lane, p.pulses = laneVitals, []pulse{{from: p.Start, to: p.End}}
			p.pulses[0].add(d)
		} else {
			return nil
		}
	case *event.CalendarEntry, *event.CallLogged:
		p.Lane, p.gist, p.texts = laneMoment, gistOf(e, s), []*model.Evidence{e}
		if e.Type == event.TypeCalendarEntry {
			return readEntry(p, s)
		}
	case *event.LocationTransition:
		p.readTransition(d)
	default:
		return nil
	}
	return []*Piece{p.withPeriod(s)}
}
