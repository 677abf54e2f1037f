package feedback

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/memory/custom"
	"github.com/weftlog/weft/services/internal/problem"
)

// RegisterType publishes a registration that supersedes the one in types, or that removes it.
func (a Author) RegisterType(ctx context.Context, types custom.Types, r event.Registration) (client.Written, error) {
	if r.Removed && types.Get(r.Type) == nil {
		return client.Written{}, problem.Refuse(http.StatusNotFound, "the type %.130q is not registered", r.Type)
	}
	// The last one may bear the time of a clock that is ahead of this one.
	at := time.Now().UTC()
	if last := types.Latest(r.Type); last != nil && !at.After(last.Time) {
		at = last.Time.Add(time.Millisecond).UTC()
	}
	return a.publish(ctx, nil, event.New(a.principal.Source(access.OwnSource), "type-"+rand.Text(), at, &r))
}
