package api

import (
	"github.com/weftlog/weft/services/internal/problem"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/pages"
)

func (a *API) getMarkdown(r *request) (any, error) {
	after, viewer := r.position("after"), r.viewer()
	if r.err != nil {
		return nil, r.err
	}
	var files map[string]string
	extent, err := a.Reader.Export(r.ctx, r.household, viewer, func(m *lifecycle.Memory) { files = pages.Render(m, r.household, viewer) })
	if err != nil {
		return nil, err
	}
	if path := r.query.Get("path"); path != "" {
		text, ok := files[path]
		if !ok {
			return nil, problem.NotFound("there is no page %q; %s lists them", path, pages.IndexPath)
		}
		files = map[string]string{path: text}
	}
	before, err := a.Reader.CountBetween(r.ctx, r.household, viewer, 0, after)
	return pages.Edition{Pages: files, Position: extent.Position, Events: extent.Events, EventsBefore: before}, err
}
