package feed

import (
	"slices"
	"time"

	"github.com/nats-io/nats.go"
)

// The bounds on the messages about alerts that are kept for subscribers who are away or slow. Past
// them, such a subscriber still learns what is in force, but not what came and went.
const (
	keepAlertsFor       = time.Hour
	maxHeardByHousehold = 256
	maxHeardBytes       = 32 << 20
)

// heardAlert is a message about an alert.
type heardAlert struct {
	announcement
	// at is when it came, in Unix nanoseconds. No two are the same.
	at int64
}

func (f *Feed) hear(m *nats.Msg) {
	a, ok := parseAnnouncement(m)
	if !ok || a.topic != Alerts {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h := f.householdLocked(a.household)
	// One from before a forget may hold what was forgotten. The catch-up after that forget replaces it.
	if a.position < h.lastForget {
		return
	}
	f.lastHeard = max(f.lastHeard+1, time.Now().UnixNano())
	h.heard = append(h.heard, heardAlert{a, f.lastHeard})
	f.heardBytes += len(a.JSON)
	if len(h.heard) > maxHeardByHousehold || f.heardBytes > maxHeardBytes && len(h.heard) > 1 {
		oldest := h.heard[0].at
		f.dropHeardLocked(h, func(a heardAlert) bool { return a.at == oldest })
	}
	for w := range h.followers {
		w.signal()
	}
}

func (f *Feed) dropHeardLocked(h *household, drop func(heardAlert) bool) {
	h.heard = slices.DeleteFunc(h.heard, func(a heardAlert) bool {
		if drop(a) {
			f.heardBytes -= len(a.JSON)
		}
		return drop(a)
	})
}

// firstHeard finds the first message for a subscription that came after a time, and passes a test.
func (f *Feed) firstHeard(s Subscription, after int64, test func(heardAlert) bool) (found heardAlert, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, a := range f.householdLocked(s.Household).heard {
		if a.at > after && s.sees(a.announcement) && test(a) {
			return a, true
		}
	}
	return found, false
}

func (f *Feed) heardOf(s Subscription, id string, after int64) bool {
	_, ok := f.firstHeard(s, after, func(a heardAlert) bool { return a.data.Get("id").Str == id })
	return ok
}
