package client

import (
	"context"
	"iter"
	"net/url"
	"time"

	"github.com/weftlog/weft/pkg/event"
)

// StateQuery selects states. The zero value asks for the latest of all that the household shares.
type StateQuery struct {
	// Query's Kind is a sensor's, and its Type that of the events. Any range in it implies History.
	Query
	// At asks for the states at that time. It cannot be given with a history.
	At time.Time
	// History lists every value that up to 20 states had, each for as long as it held, oldest first.
	History bool

	Entities []string // Sensors' entities, VSS paths or metrics.
	Name     string   // A state's name, or some words of it.
	Source   string   // A device, or a family.
	Room     string
}

// Values gives the query's parameters, for use with Do.
func (q StateQuery) Values() url.Values {
	query := q.Query.Values()
	query["entity"] = q.Entities
	for key, value := range map[string]string{"name": q.Name, "source": q.Source, "room": q.Room} {
		if value != "" {
			query.Set(key, value)
		}
	}
	if !q.At.IsZero() {
		query.Set("at", q.At.Format(time.RFC3339Nano))
	}
	if q.History {
		query.Set("history", "true")
	}
	return query
}

// States lists the latest states of sensors, car signals and metrics by source and entity, or their history.
func (h *Household) States(ctx context.Context, q StateQuery) iter.Seq2[event.State, error] {
	return pages[event.State](ctx, h, "states", q.Values(), q.Limit)
}
