package simulator

// diary is what really happened on one day, besides the journeys, whatever the devices made of it.
type diary struct {
	spells       []spell
	appointments []appointment
	oversights   []oversight
	charging     map[*device]span
}

// spell is a time for which what a sensor watches was really on, open or wet.
type spell struct {
	sensor
	span
	passing bool // It is open only to let the car through.
}

// appointment is a calendar entry at a place, which has not been cancelled.
type appointment struct {
	title string
	span
	place  *place
	people []*person
}

// oversight is a journey made without a thing that is needed at its end.
type oversight struct {
	thing   thing
	title   string // Of the appointment.
	journey *journey
}

func (y *diary) note(s spell) { y.spells = append(y.spells, s) }

func (y *diary) expect(a appointment) { y.appointments = append(y.appointments, a) }

func (y *diary) forget(it thing, title string, j *journey) {
	y.oversights = append(y.oversights, oversight{it, title, j})
}

func (y *diary) spellsOf(s sensor) (spans []span) {
	for _, sp := range y.spells {
		if sp.sensor == s {
			spans = append(spans, sp.span)
		}
	}
	return spans
}

// emptyHome gives the times of a day at which nobody is at home.
func (w *world) emptyHome(d day) []span {
	empty := []span{d.whole()}
	for _, p := range w.family() {
		empty = intersect(empty, w.absences(d, p))
	}
	return empty
}

func (w *world) absences(d day, p *person) (away []span) {
	absence := d.whole()
	for _, j := range p.journeys {
		if j.from == w.home {
			absence.start = j.start()
		}
		if j.to == w.home {
			away = append(away, span{absence.start, j.end()})
		}
	}
	if p.destination() != w.home {
		away = append(away, absence)
	}
	return away
}
