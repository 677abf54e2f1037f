package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/services/internal/cursors"
	"github.com/weftlog/weft/services/internal/feed"
)

// progress is how far a webhook has got. It holds no content and no secret. Only the process that
// delivers writes it, and an older one only causes repeats.
type progress struct {
	Cursor feed.Cursor `json:"cursor"`
	// Reset is the id of the last stream.reset. It goes into each webhook-id, or a receiver that
	// drops repeats would drop the memory that follows a reset.
	Reset    string   `json:"reset,omitempty"`
	Deferred deferred `json:"deferred,omitzero"`

	Delivered     int                    `json:"delivered"`
	LastDelivered time.Time              `json:"last_delivered,omitzero"`
	Failure       *client.WebhookFailure `json:"failure,omitempty"`
	// NotBefore is the end of the pause that the receiver asked for.
	NotBefore time.Time `json:"not_before,omitzero"`
	Disabled  bool      `json:"disabled,omitempty"`
	// RetriesSeen is the registration's Retries, as it was last seen.
	RetriesSeen int `json:"retries_seen,omitempty"`
}

func (p progress) state() string {
	switch {
	case p.Disabled:
		return client.WebhookDisabled
	case p.Failure != nil:
		return client.WebhookFailing
	}
	return client.WebhookOK
}

func progressKey(id string) string { return Name + "." + id }

// loadProgress also applies any request to try again that has come since it was saved.
func loadProgress(ctx context.Context, store cursors.Store, w registration) (progress, error) {
	saved, err := store.Get(ctx, progressKey(w.ID))
	if err != nil {
		return progress{}, fmt.Errorf("read a webhook's cursor: %w", err)
	}
	p := progress{Cursor: w.Start}
	if saved != nil && json.Unmarshal(saved, &p) != nil {
		p = progress{Cursor: feed.Lost}
	}
	if p.RetriesSeen != w.Retries {
		p.RetriesSeen = w.Retries
		p.Disabled = false
		p.NotBefore = time.Time{}
		if p.Failure != nil {
			p.Failure.NextTry = time.Now().UTC()
		}
	}
	return p, nil
}
