package alerting

import (
	"time"

	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/topics"
)

const (
	// leastGap is the least time between two reads of a household, unless the second is urgent. leastUrgentGap is
	// that between two urgent ones, which bounds what a flapping sensor costs.
	leastGap, leastUrgentGap = 3 * time.Second, time.Second
	// routineWait is how much longer than others a household may wait if nothing is going on in it.
	routineWait = time.Minute
	// idleFor is how long a household with nothing to wait for is kept.
	idleFor = time.Hour
	// maxMeanwhile is the most events that are kept during a read. After more, the household is simply read again.
	maxMeanwhile = 256
	// Events from a clock that is up to aheadBy fast are looked for every aheadGap until their time has come.
	aheadBy, aheadGap = 2 * time.Minute, 15 * time.Second
)

// household is one that is being watched. It has no clock of its own. The service's lock guards it, except for
// what resume.go uses, which belongs to its one read.
type household struct {
	name string
	// outlooks is from its last read, by viewer.
	outlooks map[string]*alert.Outlook
	told     map[toldKey]told
	// reconciles counts its forgets, which outdate a read that is under way.
	reconciles int
	// quietUntil is when gateways have had time to send what they kept during a restart.
	quietUntil time.Time

	// due is when to read it, or zero, and lastDue the latest time for which an event asked.
	due, lastDue time.Time
	urgent       bool
	reading      bool
	readAt       time.Time
	urgentAt     time.Time
	heardAt      time.Time
	// meanwhile is the events that came during a read, which may matter to what that finds.
	meanwhile []*model.Evidence

	resumed bool
	saved   []string
}

// turn is one read.
type turn struct {
	began      time.Time
	urgent     bool
	reconciles int
}

func newHousehold(name string) *household {
	return &household{name: name, outlooks: map[string]*alert.Outlook{"": alert.Unknown()}, told: map[toldKey]told{}}
}

func (h *household) observe(u *topics.Update, now time.Time) {
	h.heardAt = now
	if h.due.IsZero() && !h.reading {
		h.due = now // It is new, or was idle.
	}
	if u.Resumed {
		h.quietUntil = now.Add(QuietFor)
	}
	if u.Reconciled {
		h.reconciles++
		h.meanwhile = nil
		h.forget()
		h.schedule(now, now)
	}
	for _, e := range u.Evidence {
		h.note(e, now)
		for _, registered := range u.Types.Readings(e) {
			h.note(registered, now)
		}
	}
}

func (h *household) note(e *model.Evidence, now time.Time) {
	if h.reading && len(h.meanwhile) < maxMeanwhile {
		h.meanwhile = append(h.meanwhile, e)
	} else if h.reading {
		h.schedule(now, now)
	}
	if e.Private && h.outlooks[e.Person] == nil {
		h.schedule(now, now) // It begins a view.
	}
	for viewer, outlook := range h.outlooks {
		if viewer != "" && !e.VisibleTo(viewer) {
			continue
		}
		if at, urgent := outlook.Due(e); !at.IsZero() {
			h.schedule(at, now)
			h.urgent = h.urgent || urgent && !at.After(now) && now.Sub(e.Time) < alert.LiveWithin
		}
	}
}

func (h *household) schedule(at, now time.Time) {
	at = later(at, now)
	h.lastDue = later(h.lastDue, at)
	if h.due.IsZero() || at.Before(h.due) {
		h.due = at
	}
}

func (h *household) isDue(now time.Time) bool {
	rested := now.Sub(h.readAt) >= leastGap || h.urgent && now.Sub(h.urgentAt) >= leastUrgentGap
	return !h.reading && !h.due.IsZero() && !now.Before(h.due) && rested
}

func (h *household) goesBefore(other *household) bool {
	if h.urgent != other.urgent {
		return h.urgent
	}
	return h.deadline().Before(other.deadline())
}

func (h *household) deadline() time.Time {
	for _, outlook := range h.outlooks {
		if outlook.FollowsPeople || len(outlook.Alerts) > 0 {
			return h.due
		}
	}
	return h.due.Add(routineWait)
}

func (h *household) begin(now time.Time) turn {
	t := turn{began: now, urgent: h.urgent, reconciles: h.reconciles}
	if h.urgent {
		h.urgentAt = now
	}
	h.reading, h.urgent = true, false
	h.due, h.readAt = time.Time{}, now
	return t
}

// end plans the next read.
func (h *household) end(t turn, failed bool, now time.Time) {
	h.reading = false
	for _, e := range h.meanwhile {
		h.note(e, now)
	}
	h.meanwhile = nil
	if failed {
		h.schedule(now.Add(retryAfter), now)
		return
	}
	wakes := []time.Time{h.heardAt.Add(idleFor), h.quietUntil, h.lastDue}
	if h.lastDue.After(t.began) && h.lastDue.Sub(now) < aheadBy {
		wakes = append(wakes, now.Add(aheadGap))
	}
	for _, outlook := range h.outlooks {
		wakes = append(wakes, outlook.Next)
	}
	for _, at := range wakes {
		if at.After(t.began) && (h.due.IsZero() || at.Before(h.due)) {
			h.due = at
		}
	}
}

// isIdle reports whether there is nothing to remember of it, or to wait for.
func (h *household) isIdle() bool { return h.due.IsZero() && len(h.told) == 0 }
