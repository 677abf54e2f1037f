package client

import (
	"context"
	"net/http"
	"time"
)

// The states of a webhook.
const (
	WebhookOK       = "ok"       // The receiver has accepted all that it was sent.
	WebhookFailing  = "failing"  // Something is being retried.
	WebhookDisabled = "disabled" // The receiver answered 410, and gets nothing until RetryWebhook.
)

// WebhookRequest registers a webhook.
type WebhookRequest struct {
	// Name is a handle that no other webhook of the household has.
	Name string `json:"name"`
	// URL gets a POST for each message. It may hold secrets, so only its origin is ever shown.
	URL string `json:"url"`
	// Topics are some of scenes, episodes, facts, alerts and states. None means all.
	Topics []string `json:"topics,omitempty"`
	// Viewer is the person whose private evidence is included. By default it is no one's.
	Viewer string `json:"viewer,omitempty"`
	// FromStart sends all of memory first. By default only later changes are sent.
	FromStart bool `json:"from_start,omitempty"`
}

// Webhook is a registration, and how its delivery is going.
type Webhook struct {
	Name string `json:"name"`
	// Origin is the scheme, host and port of its URL.
	Origin  string    `json:"origin"`
	Topics  []string  `json:"topics"`
	Viewer  string    `json:"viewer,omitempty"`
	Created time.Time `json:"created"`
	// State is ok, failing or disabled.
	State string `json:"state"`
	// Delivered counts the messages that the receiver has accepted.
	Delivered     int       `json:"delivered"`
	LastDelivered time.Time `json:"last_delivered,omitzero"`
	// Failure is absent while the state is ok.
	Failure *WebhookFailure `json:"failure,omitempty"`
	// Deferred lists the messages that the receiver keeps refusing, and that later ones have overtaken.
	Deferred []DeferredMessage `json:"deferred,omitempty"`
}

// WebhookFailure describes the failed attempts since the webhook was last ok.
type WebhookFailure struct {
	// Error is the last one. It quotes neither the URL nor the receiver's reply.
	Error    string    `json:"error"`
	Attempts int       `json:"attempts"`
	Since    time.Time `json:"since"`
	// NextTry is absent if the webhook is disabled.
	NextTry time.Time `json:"next_try,omitzero"`
}

// DeferredMessage names a message by its CloudEvent's type and subject.
type DeferredMessage struct {
	Type    string `json:"type"`
	Subject string `json:"subject,omitempty"`
}

// NewWebhook is a webhook that has just been registered.
type NewWebhook struct {
	Webhook
	// Secret verifies its messages, with any Standard Webhooks library. It is shown only here.
	Secret string `json:"secret"`
}

// WebhookTest is the outcome of a test message.
type WebhookTest struct {
	Delivered bool `json:"delivered"`
	// Status is that of the receiver's reply, if there was one.
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
}

// AddWebhook registers a webhook. Only an owner may manage them.
func (h *Household) AddWebhook(ctx context.Context, r WebhookRequest) (NewWebhook, error) {
	return call[NewWebhook](ctx, h, http.MethodPost, "webhooks", nil, r)
}

// Webhooks lists the household's webhooks by name.
func (h *Household) Webhooks(ctx context.Context) ([]Webhook, error) {
	reply, err := call[page[Webhook]](ctx, h, http.MethodGet, "webhooks", nil, nil)
	return reply.Items, err
}

// RemoveWebhook ends a webhook, and erases its URL and secret.
func (h *Household) RemoveWebhook(ctx context.Context, name string) error {
	return h.doWebhook(ctx, http.MethodDelete, name, "", nil)
}

// TestWebhook sends one message of the type webhook.test, now. A failure to deliver it is not an error.
func (h *Household) TestWebhook(ctx context.Context, name string) (outcome WebhookTest, err error) {
	err = h.doWebhook(ctx, http.MethodPost, name, "/test", &outcome)
	return outcome, err
}

// RetryWebhook tries a failing or disabled webhook again now, from where it stopped.
func (h *Household) RetryWebhook(ctx context.Context, name string) error {
	return h.doWebhook(ctx, http.MethodPost, name, "/retry", nil)
}

func (h *Household) doWebhook(ctx context.Context, method, name, action string, out any) error {
	if err := checkHandle("webhook", name); err != nil {
		return err
	}
	return h.Do(ctx, method, "webhooks/"+name+action, nil, nil, out)
}
