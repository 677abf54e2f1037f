package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/calendar"
	"github.com/weftlog/weft/services/internal/memory/fusion"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/present"
	"github.com/weftlog/weft/services/internal/search/travel"
)

// essentials is what its owner needs on any trip.
const essentials = "key,keychain,keyring,wallet,purse,phone,cellphone,smartphone,inhaler,epipen,medicine,medication,钥匙,钱包,手机,药"

func thingOf(e *model.Evidence) *event.VisionDetection { return e.Data.(*event.VisionDetection) }

// alive is what a camera sees that nobody packs.
var alive = text.WordSet("person people face child baby cat dog bird animal pet car vehicle truck motion 人 猫 狗 车")

func showsThing(e *model.Evidence) bool {
	seen, ok := e.Data.(*event.VisionDetection)
	return ok && strings.HasPrefix(e.Source, "home/") && !alive[text.Fold(seen.Label)]
}

// thingsAtHome is the latest sighting of each thing that no camera at home has since seen go.
func (c *check) thingsAtHome() (seen []*model.Evidence) {
	for _, e := range c.Recent {
		d, ok := e.Data.(*event.VisionDetection)
		if !ok || !showsThing(e) {
			continue
		}
		gone := d.Present != nil && !*d.Present
		if !gone && d.Confidence != nil && *d.Confidence < fusion.LeastSighting {
			continue
		}
		// A report that something has gone may not repeat its name.
		seen = slices.DeleteFunc(seen, func(earlier *model.Evidence) bool {
			was := thingOf(earlier)
			return was.Label == d.Label && (was.Name == d.Name || gone && d.Name == "")
		})
		if !gone {
			seen = append(seen, e)
		}
	}
	return seen
}

func (c *check) checkBelongings() {
	for _, sighting := range c.thingsAtHome() {
		c.outlook.FollowsPeople = true
		for _, person := range append(slices.Clone(c.people), "") {
			c.checkBelonging(sighting, person)
		}
	}
}

func (c *check) checkBelonging(sighting *model.Evidence, person string) {
	position := c.Locate(person)
	j := position.Journey
	if j == nil || !c.IsHome(j[0].Origin) || c.isAtHome(position) || !c.stayed(sighting, j) {
		return
	}
	// The driver's own appointment may come before that of the passenger whose thing it is.
	var (
		served *calendar.Occurrence
		owner  string
		needed bool
	)
	for _, served = range append(c.Purposes(person), nil) {
		owner, needed = c.needs(sighting, j.Last(), served)
		if needed {
			break
		}
	}
	if !needed || served == nil && !c.At.Before(j.Last().Closes) || c.hasDelivered(sighting, person, j) {
		return
	}
	c.followClosely()

	thing := thingOf(sighting)
	a := event.Alert{
		Kind: event.AlertLeftBehind, People: append([]string{owner}, j.Last().People...), Since: j[0].Start, Source: sighting.Source,
		Name: cmp.Or(thing.Name, thing.Label), Evidence: []event.Ref{sighting.Ref}, Live: arrivedLive(sighting),
	}
	c.restOn(&a, []string{person})
	if served != nil {
		a.Appointment = present.UpcomingOf(served)
		a.Evidence = present.Cite(a.Evidence, served.Entry.Ref)
	}
	if approach := c.Approach(person, served); approach != nil {
		a.Trip = &approach.Progress
		a.Evidence = present.Cite(a.Evidence, approach.Evidence...)
	}
	a.Summary = c.sayLeftBehind(&a, sighting, person)
	// The journey's own start would be no identity, since later evidence moves it, and each device has its own offset.
	since, _ := c.Local(a.Since, "")
	c.raise(a, thing.Label, thing.Name, since.Format(time.DateOnly))
}

// isAtHome reports whether a journey has yet to get clear of the home, or has come back.
func (c *check) isAtHome(p *present.Position) bool {
	home := c.Find(present.HomeName, p.Point)
	there, _ := c.IsAt(p, present.HomeName)
	return home != nil && p.Point.Located() && (there || travel.Within(p.Point, home.Place(), home.RadiusM))
}

// stayed reports whether a sighting shows that a thing did not go on a journey. A camera that says whether
// things are present would have said that it went. Of any other, only a sighting at the last minutes counts.
func (c *check) stayed(sighting *model.Evidence, j travel.Journey) bool {
	return thingOf(sighting).Present != nil || j[0].Start.Sub(sighting.Time) <= present.Minutes(c.Setting.Strategy.Fusion.DoorMinutes)
}

// needs reports whether a thing should be on a trip: its appointment asks for it, or it belongs to someone who is
// going to that, or it is a traveller's essential. An umbrella that merely hangs in the hall is not needed.
func (c *check) needs(sighting *model.Evidence, trip *model.Scene, o *calendar.Occurrence) (owner string, needed bool) {
	thing := thingOf(sighting)
	owner = sighting.Person
	if i := slices.IndexFunc(c.people, func(person string) bool { return c.Mentions(thing.Name, person) }); i >= 0 {
		owner = c.people[i]
	}
	portable := fusion.IsLuggage(thing.Label)
	switch {
	case owner != "" && slices.Contains(trip.People, owner) && label(" "+text.Fold(thing.Label)+" ").has(essentials):
		return owner, true
	case o == nil:
		return owner, false
	case owner != "":
		// Someone who is seen elsewhere meanwhile is not going.
		goes := slices.Contains(trip.People, owner) || c.Locate(owner).Seen.Before(trip.Start)
		return owner, goes && c.Attends(owner, o) && (portable || asksFor(o, thing.Label))
	case portable:
		named := slices.ContainsFunc(append([]string{o.Title}, o.Attendees...), func(s string) bool { return shareWord(s, thing.Label+" "+thing.Name) })
		return "", named || asksFor(o, thing.Label+" "+thing.Name)
	}
	return "", asksFor(o, thing.Label+" "+thing.Name)
}

var packingWords = text.WordSet("bring take pack carry remember forget need")

// asksFor reports whether an entry's description says to bring a thing.
func asksFor(o *calendar.Occurrence, thing string) bool {
	entry, _ := o.Entry.Data.(*event.CalendarEntry)
	return entry != nil && slices.ContainsFunc(text.Sentences(entry.Description), func(sentence string) bool {
		packs := strings.Contains(sentence, "带") || slices.ContainsFunc(strings.Fields(text.Fold(sentence)), func(word string) bool {
			return packingWords[strings.Trim(word, ":,")]
		})
		return shareWord(sentence, thing) && (packs || fusion.IsLuggage(thing))
	})
}

func shareWord(a, b string) bool {
	terms := text.Terms(a)
	return slices.ContainsFunc(text.Terms(b), func(term string) bool { return slices.Contains(terms, term) })
}

// hasDelivered reports whether the journey has already reached an appointment at which the thing was needed. It is
// then too late, wherever they go next.
func (c *check) hasDelivered(sighting *model.Evidence, person string, j travel.Journey) bool {
	for i := range c.Upcoming {
		o := &c.Upcoming[i]
		if !present.HasPlace(o) || o.Start.Before(j[0].Start.Add(-present.GivenUp)) || o.Start.Sub(c.At) > time.Hour || !c.Reached(person, o) {
			continue
		}
		if _, needed := c.needs(sighting, j[0], o); needed {
			return true
		}
	}
	return false
}

func (c *check) sayLeftBehind(a *event.Alert, sighting *model.Evidence, person string) string {
	said := text.Capital(present.Clip(a.Name))
	if thingOf(sighting).Name == "" {
		said = "The " + present.Clip(a.Name)
	}
	// Seen only before they left, it may have gone unseen.
	if sighting.Time.Before(a.Since) {
		said += " probably stayed at home"
	} else {
		said += " stayed at home"
	}
	if zone := thingOf(sighting).Zone; zone != "" {
		said += " (" + present.Clip(zone) + ")"
	}
	switch {
	case a.Trip != nil && a.Trip.CanTurnBack:
		return said + ". Turning back now still arrives on time for " + c.sayAppointment(a.Appointment, person) + "."
	case a.Trip != nil:
		return said + ". Turning back now would mean being late for " + c.sayAppointment(a.Appointment, person) + "."
	case a.Appointment != nil:
		return said + ". Nothing says whether there is time to turn back before " + c.sayAppointment(a.Appointment, person) + "."
	}
	return said + "."
}
