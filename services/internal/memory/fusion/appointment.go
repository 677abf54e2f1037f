package fusion

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

const (
	// lateBy is how late someone can be, and still be going to an appointment.
	lateBy = 20 * minute
	// earlyBy is how early someone usually is at most.
	earlyBy = 20 * minute
	// lingering is how long before and after an appointment a stay is still that appointment.
	lingering = hour
)

// Attends reports whether an occurrence is a person's: theirs, everyone's, or one that names them.
func Attends(person string, o calendar.Occurrence) bool {
	return o.Entry.Person == person || o.Entry.Person == "" || mentions(o.Title, person) ||
		slices.ContainsFunc(o.Attendees, func(attendee string) bool { return mentions(attendee, person) })
}

// mentions reports whether a text has a person's handle as a word.
func mentions(s, person string) bool {
	var buffer [16]string
	return slices.Contains(nameWords(buffer[:0], text.Fold(s)), person) || person != "" && strings.EqualFold(s, person)
}

func (d *draft) attends(o calendar.Occurrence) bool {
	return len(d.People) == 0 || slices.ContainsFunc(d.People, func(person string) bool { return Attends(person, o) })
}

// SamePlace reports whether two names share most of the words of the shorter.
func SamePlace(a, b string) bool {
	x, y := text.Terms(name(a)), text.Terms(name(b))
	if len(x) > len(y) {
		x, y = y, x
	}
	shared := 0
	for _, term := range x {
		if slices.Contains(y, term) {
			shared++
		}
	}
	return 2*shared > len(x)
}

// served finds the appointment that a trip is for, and says why.
func (d *draft) served(route *model.Evidence, arrived bool, around Around) (found calendar.Occurrence, why string) {
	// Until the trip has ended, the navigation's estimate is the best arrival time.
	target, arrival := d.Place.Name, d.end
	if route != nil {
		r := route.Data.(*event.VehicleRoute)
		if r.Destination != "" {
			target = r.Destination
		}
		if r.ETA.After(route.Time) && r.ETA.Sub(route.Time) < usualReach {
			arrival = max(arrival, r.ETA.UnixNano())
		}
	}
	// Just after leaving, the trip's last position is still at home.
	if target == homeName && d.Origin.Name == homeName {
		target = ""
	}

	left, reached := d.zoneOf(d.Origin), d.zoneOf(d.Place)
	best := 0
	for _, o := range around.Calendar(d.start, arrival+minutes(d.setting.Strategy.Fusion.AppointmentLeadMinutes)) {
		start := o.Start.UnixNano()
		if o.AllDay || start < d.start-lateBy {
			continue
		}
		rank, reason := 0, ""
		switch {
		case target != "" && (SamePlace(target, o.Place) || o.Place == "" && SamePlace(target, o.Title)):
			rank, reason = 3, "it is bound for "+name(target)
		case arrived && reached != "" && SamePlace(reached, o.Place) && d.attends(o):
			rank, reason = 3, "it ends at "+name(reached)
		case left != "" && SamePlace(left, o.Place):
			// It leads away from there, as after a drop-off.
		case !d.attends(o) || strings.EqualFold(target, homeName) || arrival > start+lateBy || IsRemote(o.Place):
		case target == "" && o.Place != "":
			rank, reason = 2, "it leads up to that time, and the entry names a place"
		// One place can have two names, so a trip that is timed for the entry still counts.
		case start-arrival < 30*minute && (target == "" || o.Place == "" || route != nil && start-arrival < lateBy):
			rank, reason = 1, "it arrives just before"
		}
		if rank > best {
			found, why, best = o, reason, rank
		}
	}
	return found, why
}

// zoneOf is the name of the zone, other than home, that an end of a trip is in, or "".
func (d *draft) zoneOf(end event.Place) string {
	if !end.Located() || end.Name == homeName {
		return ""
	}
	return zoneAt(point{at: d.start, lat: end.Lat, lon: end.Lon}, d.setting)
}

// IsRemote reports whether an appointment's place is one that nobody travels to.
func IsRemote(place string) bool {
	place = text.Fold(name(withoutMapLinks(place)))
	return place == homeName || slices.ContainsFunc([]string{"://", "zoom", "teams", "google meet", "online", "线上", "腾讯会议"},
		func(word string) bool { return strings.Contains(place, word) })
}

func (d *draft) sayOccurrence(o calendar.Occurrence) string {
	return "“" + name(o.Title) + "” at " + d.clock(o.Start.UnixNano())
}

// attend links a stay to the appointments within it. It returns the one that the stay was for.
func (d *draft) attend(over bool, around Around) (title string) {
	if d.Place.Name == homeName {
		return ""
	}
	for _, o := range around.Calendar(d.start, d.end+lateBy) {
		start, end := o.Start.UnixNano(), o.End.UnixNano()
		named := d.Place.Name != "" && o.Place != ""
		if o.AllDay || !d.attends(o) || named && !SamePlace(d.Place.Name, o.Place) || !named && d.isElsewhere(o.Place) {
			continue
		}
		if end == start {
			end += lingering
		}
		// Someone who is still there at the start has come for it; a drop-off has not.
		came := start-lingering <= d.start && d.start <= start+lateBy && start <= d.end && d.end <= end+lingering
		// Only leaving soon after it shows that someone came so early for an entry that may be elsewhere.
		if !over && !named && d.start < start-earlyBy {
			came = false
		}
		switch {
		case came && title == "" && !IsRemote(o.Place):
			title = "“" + name(o.Title) + "”"
			d.Kind = "appointment"
			if d.Place.Name == "" {
				d.Place.Name = name(o.Place)
			}
			d.link(event.Causal, o.Entry, "the stay coincides with "+d.sayOccurrence(o))
		case d.start <= start && start <= d.end:
			d.link(event.Belong, o.Entry, d.sayOccurrence(o)+" fell within the stay")
		}
	}
	return title
}
