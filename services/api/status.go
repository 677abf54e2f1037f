package api

import (
	"net"
	"net/url"

	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/projector"
)

func (a *API) getHouseholds(r *request) (any, error) {
	names := []string{r.principal.Household}
	var err error
	if r.principal.Household == "" {
		names, err = a.Reader.Households(r.ctx)
	}
	reply := Page[map[string]string]{Items: make([]map[string]string, len(names))}
	for i, name := range names {
		reply.Items[i] = map[string]string{"household": name}
	}
	return reply, err
}

// getEndpoints gives the other addresses, under the host name by which the caller reached this one.
func (a *API) getEndpoints(r *request) (any, error) {
	reply := map[string]string{"nats": a.NATS, "sql": a.SQL}
	for name, address := range reply {
		if u, err := url.Parse(address); err == nil && net.ParseIP(u.Hostname()).IsUnspecified() {
			u.Host = net.JoinHostPort((&url.URL{Host: r.Host}).Hostname(), u.Port())
			reply[name] = u.String()
		}
	}
	return reply, nil
}

// Status is the reply of GET /v1/status.
type Status struct {
	Partitions int                  `json:"partitions"`
	Epoch      uint16               `json:"epoch"`
	Services   []projector.Progress `json:"services"`
	// Index is apart from the other services, because nothing but POST sync waits for it.
	Index index.Status `json:"index"`
	// Ingest counts what this process has taken since it started.
	Ingest *ingest.Stats `json:"ingest,omitempty"`
	// Gaps are the losses that the log has recorded.
	Gaps []eventlog.Gap `json:"gaps,omitempty"`
}

func (a *API) getStatus(r *request) (any, error) {
	progress, err := a.Pipeline.Progress(r.ctx)
	status := Status{Partitions: a.Log.Partitions(), Epoch: a.Log.Epoch(), Services: progress, Gaps: a.Log.AllGaps()}
	if err == nil {
		status.Index, err = a.Index.Status(r.ctx)
		status.Index.CachedUnits = a.Reader.CachedUnits()
	}
	if a.Ingest != nil {
		status.Ingest = new(a.Ingest.Stats())
	}
	return status, err
}
