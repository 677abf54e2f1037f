package client

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

func alertChange(a event.Alert) Change { return Change{Class: Alert, ID: a.ID, Alert: &a} }

// receiveAlert hands on a raising at once. Any other message only prompts a listing, since an alert that is
// cleared on one person's subject may hold on another's, or in the viewer's own view.
func (w *watcher) receiveAlert(ctx context.Context, c Change) {
	if !slices.Contains(w.cfg.Classes, Alert) {
		return
	}
	_, known := w.alerts[c.ID]
	if c.Action == Raised && !known && (w.cfg.Person == "" || c.Alert.Concerns(w.cfg.Person)) {
		w.tellAlert(ctx, Raised, *c.Alert)
		return
	}
	w.alertsListed = time.Time{}
	signal(w.prompt)
}

func (w *watcher) tellAlert(ctx context.Context, action Action, a event.Alert) {
	w.alerts[a.ID] = a
	if action == Cleared {
		delete(w.alerts, a.ID)
	}
	c := alertChange(a)
	// What is in force is news to act on, however late it is told.
	c.Action, c.Live = action, true
	w.emit(ctx, c)
}

// repeatAlerts gives back the alerts that a reset discarded. Raising them again would have the handler act twice.
func (w *watcher) repeatAlerts(ctx context.Context) {
	for _, id := range slices.Sorted(maps.Keys(w.alerts)) {
		c := alertChange(w.alerts[id])
		c.Action = Updated
		w.emit(ctx, c)
	}
}

// catchUpOnAlerts hands on how those in force differ from what was handled.
func (w *watcher) catchUpOnAlerts(ctx context.Context) error {
	if !slices.Contains(w.cfg.Classes, Alert) || time.Since(w.alertsListed) < checkInterval/2 {
		return nil
	}
	listed, err := w.household.Alerts(ctx, time.Time{}, w.query())
	if err != nil {
		return err
	}
	w.alertsListed = time.Now()
	for _, id := range slices.Sorted(maps.Keys(w.alerts)) {
		if !slices.ContainsFunc(listed.Items, func(a event.Alert) bool { return a.ID == id }) {
			w.tellAlert(ctx, Cleared, w.alerts[id])
		}
	}
	for _, a := range listed.Items {
		switch last, known := w.alerts[a.ID]; {
		case !known && a.Live:
			w.tellAlert(ctx, Raised, a)
		case known && !last.Says(a):
			w.tellAlert(ctx, Updated, a)
		}
	}
	return nil
}
