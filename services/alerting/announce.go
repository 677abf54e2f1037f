package alerting

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/alert"
	"github.com/weftlog/weft/services/internal/topics"
)

// What a message says has happened: the end of its type.
const (
	raised  = "raised"
	updated = "updated"
	cleared = "cleared"
)

const (
	// QuietFor is how long after a restart no device is said to be silent.
	QuietFor = 5 * time.Minute
	// driftGap is the least time between two updates for an estimate that only drifts.
	driftGap = time.Minute
)

// result is what a read found.
type result struct {
	outlooks map[string]*alert.Outlook
	position event.Position
}

// toldKey is an alert that was raised on the shared topics or, with a viewer, on that person's.
type toldKey struct{ viewer, id string }

// told is an alert's form when it was last announced.
type told struct {
	event.Alert
	at time.Time
}

type message struct {
	household string
	subjects  []string
	action    string
	alert     event.Alert
	position  event.Position
	at        time.Time
}

// take returns the messages that bring subscribers up to a read.
func (h *household) take(r result, now time.Time) (messages []message) {
	h.outlooks = r.outlooks
	h.nameViewers()
	tell := func(action string, a event.Alert, subjects []string) {
		if len(subjects) > 0 {
			messages = append(messages, message{h.name, subjects, action, a, r.position, now})
		}
	}

	// Clearings go first, so that nobody holds both leave_now and late.
	byKey := func(a, b toldKey) int { return cmp.Or(cmp.Compare(a.viewer, b.viewer), cmp.Compare(a.id, b.id)) }
	for _, key := range slices.SortedFunc(maps.Keys(h.told), byKey) {
		if h.find(key) == nil {
			tell(cleared, h.told[key].Alert, h.subjects(key.viewer, h.told[key].Alert))
			delete(h.told, key)
		}
	}
	for _, viewer := range slices.Sorted(maps.Keys(r.outlooks)) {
		for _, a := range r.outlooks[viewer].Alerts {
			key := toldKey{viewer, a.ID}
			before, known := h.told[key]
			subjects := h.subjects(viewer, a)
			switch {
			case !known && h.isNews(viewer, a, now):
				tell(raised, a, subjects)
			case !known || before.Says(a) || onlyDrifts(before.Alert, a) && now.Sub(before.at) < driftGap:
				continue
			case before.Summary == "":
				tell(updated, a, subjects)
			default:
				were := h.subjects(viewer, before.Alert)
				tell(cleared, before.Alert, without(were, subjects))
				tell(updated, a, without(subjects, without(subjects, were)))
				tell(raised, a, without(subjects, were))
			}
			h.told[key] = told{a, now}
		}
	}
	return messages
}

// onlyDrifts reports whether two forms of an alert differ by no more than an estimate's usual wavering.
func onlyDrifts(a, b event.Alert) bool {
	const wavering = 2 * time.Minute

	return a.Kind != event.AlertLeftBehind && a.Trip != nil && b.Trip != nil && slices.Equal(a.People, b.People) &&
		a.Trip.ETA.Sub(b.Trip.ETA).Abs() < wavering
}

func (h *household) find(key toldKey) *event.Alert {
	if outlook := h.outlooks[key.viewer]; outlook != nil {
		if i := slices.IndexFunc(outlook.Alerts, func(a event.Alert) bool { return a.ID == key.id }); i >= 0 {
			return &outlook.Alerts[i]
		}
	}
	return nil
}

// isNews reports whether to raise an alert. A person's own topics carry only what the household's do not.
func (h *household) isNews(viewer string, a event.Alert, now time.Time) bool {
	if !a.Live || a.Kind == event.AlertSilent && now.Before(h.quietUntil) {
		return false
	}
	shared, known := h.told[toldKey{"", a.ID}]
	return viewer == "" || !known || !shared.Says(a)
}

// forget drops all that was told of alerts, but for where to clear them.
func (h *household) forget() {
	h.outlooks = map[string]*alert.Outlook{"": alert.Unknown()}
	for key, a := range h.told {
		h.told[key] = told{Alert: event.Alert{ID: a.ID, Kind: a.Kind, People: a.People}}
	}
}

func (h *household) subjects(viewer string, a event.Alert) (subjects []string) {
	switch {
	case isHashed(viewer):
		return nil
	case viewer != "":
		return []string{"weft.private." + h.name + "." + viewer + ".alerts." + a.Kind}
	case len(a.People) == 0:
		return []string{"weft.alerts." + h.name + "._." + a.Kind}
	}
	for _, person := range a.People {
		subjects = append(subjects, "weft.alerts."+h.name+"."+person+"."+a.Kind)
	}
	return subjects
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

func (m message) publish(conn topics.Conn) error {
	var data any = m.alert
	if m.alert.Summary == "" {
		data = map[string]string{"id": m.alert.ID, "kind": m.alert.Kind}
	}
	// The clock alone can change an alert, so its position would not make the id unique.
	raw, err := topics.Envelope{
		ID: fmt.Sprintf("%s-%d-%s", m.alert.ID, m.at.UnixMilli(), m.action), Type: "alert." + m.action, Subject: m.alert.ID,
		Time: m.at, Position: m.position, Live: true, Data: data,
	}.Encode(m.household)
	if err != nil {
		return err
	}
	for _, subject := range m.subjects {
		err = errors.Join(err, conn.Publish(subject, raw))
	}
	announced.WithLabelValues(m.alert.Kind, m.action).Inc()
	return err
}
