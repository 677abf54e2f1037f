package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/pause"
)

const (
	// confirmAfter is when an alert that a listing raised is listed again. It may end before the topics have seen it, and
	// they would then never clear it.
	confirmAfter = 2 * time.Second
	// maxListings bounds those of one catch-up, so that a flapping sensor cannot hold up the rest of it.
	maxListings = 3
)

func hold(a event.Alert) heldAlert {
	// As on the topics, an estimate that moves by seconds is no update.
	return heldAlert{a.ID, uint32(hash(a.Summary+strings.Join(a.People, " "))) &^ formLost}
}

func (s Subscription) concernsAlert(a event.Alert) bool {
	return len(a.People) == 0 || s.concerns(a.People...)
}

// listAlerts returns those in force that the subscription covers.
func (f *Feed) listAlerts(ctx context.Context, s Subscription) (event.Alerts, error) {
	inForce, err := f.cfg.Reader.AlertsInForce(ctx, s.Household, s.Viewer)
	inForce.Items = slices.DeleteFunc(inForce.Items, func(a event.Alert) bool { return !s.concernsAlert(a) })
	return inForce, err
}

// forwardAlerts delivers the messages that have come since the cursor, whether just now or while the subscriber was away.
func (w *follower) forwardAlerts(ctx context.Context) {
	for !w.mustReset {
		a, ok := w.feed.firstHeard(w.Subscription, w.place.Heard, func(heardAlert) bool { return true })
		if !ok {
			return
		}
		if err := w.forwardAlert(ctx, a); err != nil {
			w.due = everything
			return
		}
		w.place.Heard = a.at
	}
}

func (w *follower) forwardAlert(ctx context.Context, a heardAlert) error {
	var alert event.Alert
	if json.Unmarshal([]byte(a.data.Raw), &alert) != nil || !event.ValidHandle(alert.ID) {
		w.due |= alertsPart
		return nil
	}
	held, known := w.place.alert(alert.ID)
	next := w.place
	next.Heard = a.at
	// With private evidence, only the listing says what is in force. A raising cannot wait for that.
	unsure := w.ownView || a.viewer != ""
	if unsure {
		w.due |= alertsPart
	}
	switch {
	case a.action == raised && held.content == doubted && w.concernsAlert(alert):
		return w.send(ctx, a.Message, next.withAlert(hold(alert)))
	case unsure, a.action == cleared && !known, known && a.action != cleared && held == hold(alert):
		return nil
	case a.action == cleared && w.goesOnElsewhere(ctx, a):
		return nil
	case a.action == cleared:
		return w.send(ctx, a.Message, next.withoutAlert(alert.ID))
	case a.action == updated && held.content != doubted && w.concernsAlert(alert):
		return w.send(ctx, a.Message, next.withAlert(hold(alert)))
	case known || w.concernsAlert(alert):
		// The subscriber knows more or less than the message takes for granted.
		w.due |= alertsPart
	}
	return nil
}

// goesOnElsewhere reports whether a clearing only says that the alert has left one person's subject. The message for its
// other subjects then follows at once, with the same time.
func (w *follower) goesOnElsewhere(ctx context.Context, clearing heardAlert) bool {
	const atOnce = 50 * time.Millisecond
	pause.For(ctx, time.Until(time.Unix(0, clearing.at).Add(atOnce)))
	sent := gjson.GetBytes(clearing.JSON, "time").Str
	_, found := w.feed.firstHeard(w.Subscription, clearing.at, func(a heardAlert) bool {
		return a.Key == clearing.Key && a.viewer == clearing.viewer && a.action != cleared && gjson.GetBytes(a.JSON, "time").Str == sent
	})
	return found
}

// catchUpOnAlerts makes the subscriber's alerts those in force. It lists them again if a topic overtook the listing, as
// the topics do after a restart: their message may be an update, which is no use to one who missed the raising.
func (w *follower) catchUpOnAlerts(ctx context.Context) error {
	for range maxListings {
		overtaken, err := w.applyListing(ctx)
		if err != nil || !overtaken {
			return err
		}
	}
	w.due |= alertsPart
	return nil
}

// applyListing delivers how the alerts in force differ from the subscriber's. It leaves alone any of which a topic has
// spoken meanwhile, since that message may be the later, and reports whether there was one.
func (w *follower) applyListing(ctx context.Context) (overtaken bool, err error) {
	began := time.Now().UnixNano()
	var inForce event.Alerts
	err = w.read(ctx, func() (err error) {
		inForce, err = w.feed.listAlerts(ctx, w.Subscription)
		return err
	})
	if err != nil {
		return false, err
	}
	for _, held := range w.place.alerts {
		if slices.ContainsFunc(inForce.Items, func(a event.Alert) bool { return a.ID == held.id }) {
			continue
		}
		if w.feed.heardOf(w.Subscription, held.id, began) {
			overtaken = true
			continue
		}
		kind, _, _ := strings.Cut(held.id, "-")
		d := w.draftOfAlert(event.Alert{ID: held.id, Kind: kind}, cleared, inForce)
		d.data = map[string]string{"id": held.id, "kind": kind}
		if err := w.sendDraft(ctx, d, w.place.withoutAlert(held.id)); err != nil {
			return false, err
		}
	}
	for _, alert := range inForce.Items {
		held, _ := w.place.alert(alert.ID)
		known := held.content != doubted
		news := alert.Live && (alert.Kind != event.AlertSilent || time.Now().After(w.quietUntil))
		if !known && !news || held == hold(alert) {
			continue
		}
		if w.feed.heardOf(w.Subscription, alert.ID, began) {
			overtaken = true
			continue
		}
		action := raised
		if known {
			action = updated
		} else {
			w.confirm = time.After(confirmAfter)
		}
		d := w.draftOfAlert(alert, action, inForce)
		d.live = held != hold(alert).withFormLost()
		if err := w.sendDraft(ctx, d, w.place.withAlert(hold(alert))); err != nil {
			return false, err
		}
	}
	return overtaken, nil
}

// draftOfAlert is live even in a catch-up: what is in force now is news to act on, however late it is told.
func (w *follower) draftOfAlert(alert event.Alert, action string, listing event.Alerts) draft {
	return draft{
		id: fmt.Sprintf("%s-%d-%s", alert.ID, listing.At.UnixMilli(), action), eventType: "alert." + action, about: alert.ID,
		subject: w.subject(Alerts, alert.Kind, alert.People...), position: listing.Position, live: true, data: alert,
	}
}
