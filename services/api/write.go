package api

import (
	"net/http"

	"github.com/weftlog/weft/services/ingest"
)

var errNoIngest = refuse(http.StatusMisdirectedRequest, "this process does not run ingest")

func (a *API) postEvents(r *request) (any, error) {
	if a.Ingest == nil {
		return nil, errNoIngest
	}
	a.Ingest.ServeEvents(r.writer, r.Request, r.household, r.principal.Sender())
	return nil, nil
}

func (a *API) postSync(r *request) (any, error) {
	if err := a.Pipeline.Sync(r.ctx, r.household); err != nil {
		return nil, err
	}
	position, err := a.Pipeline.Position(r.ctx, r.household)
	if err == nil {
		err = a.Index.Sync(r.ctx, r.household)
	}
	return map[string]any{"position": position}, err
}

func (a *API) getRefusals(r *request) (any, error) {
	reply := Page[ingest.Refusal]{Items: []ingest.Refusal{}}
	if a.Ingest != nil {
		reply.Items = append(reply.Items, a.Ingest.Refusals(r.household)...)
	}
	return reply, nil
}
