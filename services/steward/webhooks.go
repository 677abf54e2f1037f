package steward

import (
	"context"
	"maps"
	"slices"
)

// Webhooks is the register of webhooks. Those of a forgotten household would be sent the memory of
// whoever takes its name next.
type Webhooks interface {
	// Viewers gives the viewer of each of a household's webhooks, by its name.
	Viewers(ctx context.Context, household string) (map[string]string, error)
	RemoveHousehold(ctx context.Context, household string) error
}

// WebhookFates names the webhooks that a forget concerns.
type WebhookFates struct {
	// Removed are all of the household's, if all of it is forgotten.
	Removed []string `json:"removed,omitempty"`
	// Kept have the view of the person who is selected. They stay, so that their receivers learn what to remove.
	Kept []string `json:"kept,omitempty"`
}

func (s *Steward) webhookFates(ctx context.Context, household string, m *matcher) (fates WebhookFates, err error) {
	if !m.All && m.Person == "" && m.entity == nil {
		return fates, nil
	}
	viewers, err := s.Webhooks.Viewers(ctx, household)
	for _, name := range slices.Sorted(maps.Keys(viewers)) {
		viewer := viewers[name]
		switch {
		case m.All:
			fates.Removed = append(fates.Removed, name)
		case viewer != "" && (viewer == m.Person || m.entity != nil && m.entity.IsMember(viewer)):
			fates.Kept = append(fates.Kept, name)
		}
	}
	return fates, err
}
