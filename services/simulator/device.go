package simulator

import (
	"strconv"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// Two fifths of the days, a device is offline for a few hours, which makes about 5% of events late.
	outageChance = 0.4
	// repeatChance is how often an acknowledgement is lost, and the event sent again.
	repeatChance = 0.01
)

// device numbers, stamps and uploads events.
type device struct {
	world          *world
	source, person string
	skew           time.Duration // How far its clock is ahead.
	sendsUTC       bool
	count          uint64

	offline, online time.Time
	// What it would send while offline is only late. While it is off, there is nothing to send.
	off []span
}

func (w *world) newDevice(source, person string, maxSkewS float64) *device {
	d := &device{world: w, source: source, person: person, skew: w.seconds(-maxSkewS, maxSkewS)}
	w.devices = append(w.devices, d)
	return d
}

func (d *device) planOutage(today day) {
	w := d.world
	// The basketball example needs its three pieces of evidence on time.
	needed := today.number == 0 && (d == w.car.device || d == w.camera || d == w.mei.phone)
	if !needed && d.online.Before(today.at(0)) && w.chance(outageChance) {
		d.offline = today.at(w.minutes(0, 24*60))
		d.online = d.offline.Add(w.minutes(60, 330))
	}
}

// clock gives what the device's clock shows at t.
func (d *device) clock(t time.Time) time.Time {
	zone := d.world.town.zone
	switch {
	case d.sendsUTC:
		zone = time.UTC
	case d.person != "" && d.world.isAbroad(t):
		zone = d.world.abroad.zone
	}
	return t.Add(d.skew).Truncate(time.Millisecond).In(zone)
}

func (d *device) observe(t time.Time, p event.Payload) event.Event {
	d.count++
	e := event.New(d.source, strconv.FormatUint(d.count, 36), d.clock(t), p)
	e.Person = d.person
	return e
}

func (d *device) send(t time.Time, p event.Payload) { d.upload(t, d.observe(t, p)) }

// sendAfter sends an interval, which is known only at its end.
func (d *device) sendAfter(start, end time.Time, p event.Payload) { d.upload(end, d.observe(start, p)) }

func (d *device) upload(ready time.Time, e event.Event) {
	w := d.world
	if anyHolds(d.off, ready) {
		return
	}
	if !ready.Before(d.offline) && ready.Before(d.online) {
		ready = d.online
	}
	at := ready.Add(w.seconds(0.1, 1.5))
	w.waiting = append(w.waiting, &Upload{at, e})
	if w.chance(repeatChance) {
		w.waiting = append(w.waiting, &Upload{at.Add(w.seconds(5, 45)), e})
	}
}
