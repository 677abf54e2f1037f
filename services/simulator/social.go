package simulator

import (
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// meeting is a calendar entry of Jun's that may yet be edited. It names no place.
type meeting struct {
	item  string
	title string
	day   day
}

func (w *world) writeEntry(phone *device, t time.Time, item string, revision int64, entry *event.CalendarEntry) {
	e := phone.observe(t, entry)
	e.Item, e.Revision = item, revision
	phone.upload(t, e)
}

func (w *world) deleteEntry(phone *device, t time.Time, item string) {
	e := phone.observe(t, &event.CalendarEntry{})
	e.Item = item
	e.Revision = 2
	e.Deleted = true
	e.Data = nil
	phone.upload(t, e)
}

func slot(title string, d day, start, length time.Duration) *event.CalendarEntry {
	return &event.CalendarEntry{Title: title, TZ: d.noon.Location().String(),
		Start: d.at(start).Format(time.RFC3339), End: d.at(start + length).Format(time.RFC3339)}
}

// writeCalendar enters the series, which start on the first day.
func (w *world) writeCalendar(d day, t time.Time) {
	training := slot(trainingTitle, d, trainingStart, trainingEnd-trainingStart)
	training.Place = w.gym.name
	training.Attendees = []string{"Ethan"}
	training.RRule = "FREQ=WEEKLY"
	w.writeEntry(w.mei.phone, t, "basketball", 1, training)

	for d.weekend() {
		d = d.next()
	}
	standUp := slot(standUpTitle, d, standUpStart, standUpEnd-standUpStart)
	standUp.Place, standUp.RRule = w.office.name, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
	w.writeEntry(w.mei.phone, t, "stand-up", 1, standUp)
}

// schedule books one of Jun's meetings, and moves or cancels some that were booked before.
func (w *world) schedule(d day) {
	phone := w.jun.phone
	for _, a := range w.plans {
		switch t := d.at(9*time.Hour + w.minutes(30, 120)); {
		case w.chance(0.3):
			w.writeEntry(phone, t, a.item, 2, slot(a.title, a.day, 15*time.Hour, time.Hour))
		case w.chance(0.15):
			w.deleteEntry(phone, t, a.item)
		}
	}
	w.plans = nil
	a := meeting{fmt.Sprint("meeting-", d.number), pick(w.random, meetings), d.next().next()}
	if !a.day.weekend() && !a.day.holiday() {
		w.writeEntry(phone, d.at(11*time.Hour+w.minutes(0, 240)), a.item, 1, slot(a.title, a.day, 14*time.Hour, time.Hour))
		w.plans = append(w.plans, a)
	}
}

// chat gives a day of messages, calls, notes and talk with the assistant.
func (w *world) chat(d day) {
	w.schedule(d)
	parents := w.family()[:2]
	first := w.IntN(len(threads))
	for i, start := range []time.Duration{12 * time.Hour, 15 * time.Hour} {
		w.text(d.at(start+w.minutes(0, 60)), threads[(first+i)%len(threads)])
	}

	caller, start := pick(w.random, parents), d.at(13*time.Hour+w.minutes(0, 100))
	call := event.CallLogged{With: pick(w.random, contacts[3:]).Name, Direction: pick(w.random, []string{"incoming", "outgoing", "incoming", "missed"})}
	end := start
	if call.Direction != "missed" {
		end = start.Add(w.minutes(2, 20))
		call.End = caller.phone.clock(end)
	}
	caller.phone.sendAfter(start, end, &call)

	notice := pick(w.random, notifications)
	pick(w.random, parents).phone.send(d.at(9*time.Hour+w.minutes(0, 600)), &notice)
	if d.number == 0 || w.chance(0.15) {
		t := d.at(13*time.Hour + w.minutes(0, 60))
		e := w.mei.phone.observe(t, &event.NoteWritten{Text: secrets[d.number%len(secrets)]})
		e.Visibility = event.Private
		w.mei.phone.upload(t, e)
	}
	if d.number%30 == 0 {
		w.speaker.send(w.mei.wake.Add(50*time.Minute), &event.FactStated{Entity: "ethan", Property: "height_cm", Value: 141 + float64(d.number/30)/2})
	}
	w.converse(w.mei.wake.Add(w.minutes(40, 45)), w.mei, pick(w.random, dialogues))
}

// text plays a thread on Mei's phone. Its lines alternate, the other person first.
func (w *world) text(t time.Time, th thread) {
	for i, line := range th.lines {
		message := &event.MessageText{Text: line, App: "messages", Conversation: th.with, From: th.with}
		if i%2 == 1 {
			message.From, message.To = w.mei.name, []string{th.with}
		}
		w.mei.phone.send(t, message)
		t = t.Add(w.seconds(20, 200))
	}
}

// converse plays a talk with the kitchen's assistant. Its lines alternate, the person first.
func (w *world) converse(t time.Time, p *person, lines []string) {
	conversation := "kitchen-" + t.Format("20060102-1504")
	for i, line := range lines {
		e := w.speaker.observe(t, &event.DialogueTurn{Conversation: conversation, Speaker: []string{p.name, "assistant"}[i%2], Text: line})
		e.Person = p.handle
		w.speaker.upload(t, e)
		t = t.Add(w.seconds(4, 15))
	}
}
