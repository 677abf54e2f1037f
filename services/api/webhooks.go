package api

import (
	"context"

	"github.com/weftlog/weft/pkg/client"
)

// Webhooks registers the receivers of a household's topics.
type Webhooks interface {
	Add(ctx context.Context, household string, request client.WebhookRequest) (client.NewWebhook, error)
	List(ctx context.Context, household string) ([]client.Webhook, error)
	Remove(ctx context.Context, household, name string) error
	Test(ctx context.Context, household, name string) (client.WebhookTest, error)
	Retry(ctx context.Context, household, name string) error
}

func (a *API) postWebhook(r *request) (any, error) {
	var body client.WebhookRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	return a.Webhooks.Add(r.ctx, r.household, body)
}

func (a *API) getWebhooks(r *request) (any, error) {
	webhooks, err := a.Webhooks.List(r.ctx, r.household)
	return Page[client.Webhook]{Items: webhooks}, err
}

func (a *API) deleteWebhook(r *request) (any, error) {
	name := r.PathValue("name")
	return map[string]string{"removed": name}, a.Webhooks.Remove(r.ctx, r.household, name)
}

func (a *API) postWebhookTest(r *request) (any, error) {
	return a.Webhooks.Test(r.ctx, r.household, r.PathValue("name"))
}

func (a *API) postWebhookRetry(r *request) (any, error) {
	name := r.PathValue("name")
	return map[string]string{"retrying": name}, a.Webhooks.Retry(r.ctx, r.household, name)
}
