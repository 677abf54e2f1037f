package api

import (
	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/query"
)

func (a *API) getDigest(r *request) (any, error) {
	s, err := a.snapshot(r)
	if err != nil {
		return nil, err
	}
	summary, err := s.Digest(r.ctx)
	return client.Digest{Digest: summary.Digest, Position: summary.Position}, err
}

// ReplayRequest is the body of POST /v1/replay.
type ReplayRequest struct {
	// Household is empty for all.
	Household string `json:"household,omitempty"`
	// Stores is empty for all.
	Stores []string `json:"stores,omitempty"`
	// To is a position or a time of arrival. With it, no store is touched.
	To string `json:"to,omitempty"`
}

func (a *API) postReplay(r *request) (any, error) {
	var body ReplayRequest
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	if body.Household != "" && !event.ValidHandle(body.Household) {
		return nil, problem.Invalid("household: %q %s", body.Household, notHandle)
	}
	if body.To != "" {
		return a.replayTo(r, body)
	}
	err := a.Pipeline.Replay(r.ctx, body.Household, body.Stores)
	if err != nil {
		return nil, err
	}

	names := []string{body.Household}
	if body.Household == "" {
		names, err = a.Reader.Households(r.ctx)
		if err != nil {
			return nil, err
		}
	}
	reply := Page[query.Summary]{Items: make([]query.Summary, len(names))}
	for i, name := range names {
		reply.Items[i], err = a.Reader.StoredDigest(r.ctx, name)
		if err != nil {
			return nil, err
		}
	}
	return reply, nil
}

func (a *API) replayTo(r *request, body ReplayRequest) (any, error) {
	if body.Household == "" || len(body.Stores) > 0 {
		return nil, problem.Invalid("to needs a household, and takes no stores because it changes none")
	}
	asOf, ok := parseAsOf(body.To)
	if !ok {
		return nil, problem.Invalid("to: %q is neither a position nor a time", body.To)
	}
	summary, err := a.Reader.DigestOfLog(r.ctx, body.Household, asOf)
	return Page[query.Summary]{Items: []query.Summary{summary}}, err
}
