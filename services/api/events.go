package api

import (
	"github.com/weftlog/weft/services/ingest"
)

func (a *API) postEvents(r *request) (any, error) {
	if a.Ingest == nil {
		return nil, ingest.ErrAbsent
	}
	a.Ingest.ServeEvents(r.writer, r.Request, r.household, r.principal.Sender())
	return nil, nil
}

func (a *API) postSync(r *request) (any, error) {
	s, err := a.Reader.Synced(r.ctx, r.household)
	if err != nil {
		return nil, err
	}
	return map[string]any{"position": s.Position}, a.Index.Sync(r.ctx, r.household)
}

func (a *API) getRefusals(r *request) (any, error) {
	reply := Page[ingest.Refusal]{Items: []ingest.Refusal{}}
	if a.Ingest != nil {
		reply.Items = append(reply.Items, a.Ingest.Refusals(r.household)...)
	}
	return reply, nil
}
