package api

import (
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/search/alert"
)

func (a *API) getNow(r *request) (any, error) {
	at, person, viewer := r.describedTime(), r.handle("person"), r.viewer()
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	now, err := s.Now(r.ctx, viewer, at)
	if person != "" {
		now.People = slices.DeleteFunc(now.People, func(p event.Presence) bool { return p.Person != person })
		now.Alerts = slices.DeleteFunc(now.Alerts, func(a event.Alert) bool { return !a.Concerns(person) })
	}
	return now, err
}

func (a *API) getAlerts(r *request) (any, error) {
	at, person, viewer, kinds := r.describedTime(), r.handle("person"), r.viewer(), r.list("kind")
	for _, kind := range kinds {
		if !slices.Contains(alert.Kinds, kind) {
			r.wrong("kind", "%.80q is not one of %s", kind, strings.Join(alert.Kinds, ", "))
		}
	}
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	alerts, err := s.Alerts(r.ctx, viewer, at)
	alerts.Items = slices.DeleteFunc(alerts.Items, func(a event.Alert) bool {
		return person != "" && !a.Concerns(person) || len(kinds) > 0 && !slices.Contains(kinds, a.Kind)
	})
	return alerts, err
}

// describedTime is the time that a request describes, or zero for the snapshot's own.
func (r *request) describedTime() time.Time {
	at := r.time("at")
	if arrival := r.asOf().Arrival; arrival != nil && at.IsZero() {
		return *arrival
	}
	return at
}
