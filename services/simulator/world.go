package simulator

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// world is the household, and all that lasts from one day to the next.
type world struct {
	random
	waiting []*Upload

	town, abroad                                    region
	home, office, studio, school, gym, market, park *place
	musicSchool, client, airport                    *place
	busLine, clientLine                             busLine
	railway                                         railway
	resort                                          resort

	mei, jun, ethan *person
	car             *car
	hub, camera     *device
	speaker         *device
	devices         []*device

	commute string        // Jun's mode.
	dinner  time.Duration // When cooking usually starts.
	plans   []meeting     // What is in the calendar for days to come.

	flightOut, flightBack *journey // Of the latest holiday, once they are planned.

	incidents *incidents // Nil unless the Config asks for them.
	today     diary
}

type person struct {
	handle, name      string
	phone, watch      *device  // A child has no phone.
	tracker           *tracker // How the phone follows them after the tidy days.
	bedroom           string
	wakeTime, bedtime time.Duration // The usual times.
	pulse             float64       // The resting heart rate.

	asleep      time.Time // Since last night.
	wake, sleep time.Time // Today.
	itinerary
}

func newWorld(c Config, first day) *world {
	w := &world{random: random{rand.New(rand.NewPCG(c.Seed, 0))}, town: c.city().region(point{})}
	w.town.lat += w.between(-0.03, 0.03)
	w.town.lon += w.between(-0.03, 0.03)

	// Each place has a sector of its own, so that no two coincide.
	sectors := w.Perm(6)
	site := func(nearM, farM float64, names ...string) *place {
		bearing, distance := (float64(sectors[0])+w.between(0.2, 0.8))*math.Pi/3, w.between(nearM, farM)
		sectors = sectors[1:]
		return &place{name: pick(w.random, names), point: point{}.toward(bearing, distance), zoned: true}
	}
	w.home = &place{name: "Home", zoned: true}
	w.office = site(6000, 11000, "Northgate Office", "Harbour Tower", "Science Park")
	w.studio = site(3000, 5500, "Design Studio", "City Library", "Print Works")
	w.school = site(600, 1000, "Maple Primary School", "Hillside School", "Willow Academy")
	w.gym = site(5500, 7000, "Riverside Sports Centre", "Eastfield Arena", "Lakeside Sports Hall")
	w.market = site(1500, 3000, "Fresh Market", "Corner Grocer", "Green Basket")
	w.park = site(8000, 14000, "Botanical Garden", "Forest Park", "Heron Lake")

	w.mei, w.jun = w.newPerson("mei", "Mei", "bedroom"), w.newPerson("jun", "Jun", "bedroom")
	w.ethan = w.newPerson("ethan", "Ethan", "kids room")
	w.ethan.bedtime = 21*time.Hour + w.minutes(25, 40)
	w.ethan.pulse = w.between(72, 82)
	w.mei.phone, w.jun.phone = w.newDevice("phone/mei", "mei", 1), w.newDevice("phone/jun", "jun", 1)
	w.car = &car{device: w.newDevice("car/family-ev", "", 12), odometerKm: w.between(8000, 60000), charge: w.between(50, 70)}
	w.hub, w.camera = w.newDevice("home/hub", "", 0.5), w.newDevice("home/hall-camera", "", 20)
	w.speaker = w.newDevice("assistant/kitchen", "", 0.5)
	w.commute = pick(w.random, []string{"ride", "bus"})
	w.dinner = 18*time.Hour + w.minutes(35, 65)

	// These have a stream of their own, so that a change to them leaves the tidy days as they are.
	later := random{rand.New(rand.NewPCG(c.Seed, 2))}
	w.layOutTransit(later)
	w.layOutHoliday(later, c.city().holiday)
	w.musicSchool = later.placeNear("Music School", w.school.point, 3000, 4500)
	w.chooseTrackers(later)

	w.introduce(first)
	if c.Incidents {
		w.prepareIncidents(first)
	}
	return w
}

func (w *world) newPerson(handle, name, bedroom string) *person {
	return &person{
		handle: handle, name: name, bedroom: bedroom, watch: w.newDevice("wearable/"+handle+"-watch", handle, 6),
		wakeTime: 6*time.Hour + w.minutes(10, 50), bedtime: 22*time.Hour + w.minutes(35, 65), pulse: w.between(54, 68),
		itinerary: itinerary{origin: w.home},
	}
}

func (w *world) family() []*person { return []*person{w.mei, w.jun, w.ethan} }

// introduce sends what the devices know before the first day begins.
func (w *world) introduce(d day) {
	t, phone := d.at(time.Minute), w.mei.phone
	phone.send(t, &event.FactStated{Entity: "household", Property: "timezone", Value: w.town.zone.String()})
	for _, p := range []*place{w.home, w.office, w.studio, w.school, w.gym, w.market, w.park} {
		w.sendZone(phone, t, p)
	}
	for _, card := range contacts {
		phone.send(t, &card)
	}
	w.jun.phone.send(t, &event.ContactCard{Name: "Mei Lin", Person: "mei", Relation: "wife"})
	w.writeCalendar(d, t)
}

func (w *world) sendZone(phone *device, t time.Time, p *place) {
	lat, lon := w.degrees(p.point)
	phone.send(t, &event.LocationZone{Place: p.name, Lat: lat, Lon: lon, RadiusM: zoneRadiusM})
}

// live plays one day: first where everyone goes, then what each device makes of it.
func (w *world) live(d day) {
	w.today = diary{}
	if d.number == tidyDays {
		w.jun.phone.sendsUTC = true
	}
	for _, dev := range w.devices {
		dev.planOutage(d)
	}
	w.plan(d)
	if w.incidents != nil {
		w.planPower(d)
	}
	for _, p := range w.family() {
		w.locate(d, p)
		w.wear(d, p)
	}
	w.inhabit(d)
	w.charge(d)
	w.bookHoliday(d)
	if !d.holiday() {
		w.chat(d)
	}
	if w.incidents != nil {
		w.playIncidents(d)
	}
}

// round keeps 1/scale, as devices do.
func round(x, scale float64) float64 { return math.Round(x*scale) / scale }
