package simulator

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

type city struct {
	zone     string
	lat, lon float64
}

var cities = []city{
	{"Asia/Shanghai", 31.18, 121.38}, {"Europe/Madrid", 40.43, -3.68}, {"America/Denver", 39.72, -104.96},
	{"Australia/Melbourne", -37.78, 145.08}, {"Asia/Kolkata", 12.97, 77.60}, {"Europe/Berlin", 52.50, 13.40},
	{"America/Sao_Paulo", -23.56, -46.64},
}

// point is metres east and north of home.
type point struct{ x, y float64 }

func (p point) distance(q point) float64 { return math.Hypot(q.x-p.x, q.y-p.y) }

type place struct {
	name string
	point
}

// world is the household, and all that lasts from one day to the next.
type world struct {
	random
	city    city
	waiting []*Upload

	home, office, studio, school, gym, market, park *place

	mei, jun, ethan *person
	car             *car
	hub, camera     *device
	speaker         *device
	devices         []*device

	commute string        // Jun's mode.
	dinner  time.Duration // When cooking usually starts.
	plans   []appointment // What is in the calendar for days to come.
}

type person struct {
	handle, name      string
	phone, watch      *device // A child has no phone.
	bedroom           string
	wakeTime, bedtime time.Duration // The usual times.
	pulse             float64       // The resting heart rate.

	asleep      time.Time // Since last night.
	wake, sleep time.Time // Today.
	itinerary
}

func newWorld(c Config, first day) *world {
	w := &world{random: random{rand.New(rand.NewPCG(c.Seed, 0))}, city: c.city()}
	w.city.lat += w.between(-0.03, 0.03)
	w.city.lon += w.between(-0.03, 0.03)

	// Each place has a sector of its own, so that no two coincide.
	sectors := w.Perm(6)
	site := func(nearM, farM float64, names ...string) *place {
		bearing, distance := (float64(sectors[0])+w.between(0.2, 0.8))*math.Pi/3, w.between(nearM, farM)
		sectors = sectors[1:]
		return &place{pick(w.random, names), point{distance * math.Sin(bearing), distance * math.Cos(bearing)}}
	}
	w.home = &place{name: "Home"}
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
	w.commute = pick(w.random, []string{"ride", "transit"})
	w.dinner = 18*time.Hour + w.minutes(35, 65)

	w.introduce(first)
	return w
}

func (w *world) newPerson(handle, name, bedroom string) *person {
	return &person{
		handle: handle, name: name, bedroom: bedroom, watch: w.newDevice("wearable/"+handle+"-watch", handle, 6),
		wakeTime: 6*time.Hour + w.minutes(10, 50), bedtime: 22*time.Hour + w.minutes(35, 65), pulse: w.between(54, 68),
	}
}

func (w *world) family() []*person { return []*person{w.mei, w.jun, w.ethan} }

// introduce sends what the devices know before the first day begins.
func (w *world) introduce(d day) {
	t, phone := d.at(time.Minute), w.mei.phone
	phone.send(t, &event.FactStated{Entity: "household", Property: "timezone", Value: w.city.zone})
	for _, p := range []*place{w.home, w.office, w.studio, w.school, w.gym, w.market, w.park} {
		lat, lon := w.degrees(p.point)
		phone.send(t, &event.LocationZone{Place: p.name, Lat: lat, Lon: lon, RadiusM: zoneRadiusM})
	}
	for _, card := range contacts {
		phone.send(t, &card)
	}
	w.jun.phone.send(t, &event.ContactCard{Name: "Mei Lin", Person: "mei", Relation: "wife"})
	w.writeCalendar(d, t)
}

// live plays one day: first where everyone goes, then what each device makes of it.
func (w *world) live(d day) {
	for _, dev := range w.devices {
		dev.planOutage(d)
	}
	w.plan(d)
	for _, p := range w.family() {
		w.locate(d, p)
		w.wear(d, p)
	}
	w.inhabit(d)
	w.charge(d)
	w.chat(d)
}

func (w *world) degrees(p point) (lat, lon float64) {
	const metresPerDegree = 111_195
	lon = w.city.lon + p.x/(metresPerDegree*math.Cos(w.city.lat*math.Pi/180))
	return round(w.city.lat+p.y/metresPerDegree, 1e6), round(lon, 1e6)
}

// round keeps 1/scale, as devices do.
func round(x, scale float64) float64 { return math.Round(x*scale) / scale }
