package api

import (
	"net/http"
	"slices"

	"github.com/weftlog/weft/services/internal/memory"
)

// Route is one method on one path.
type Route struct {
	Method, Path string
	// Query is the parameters that it takes. Any other is refused, since it is probably a typo.
	Query []string
	// handle returns the reply's JSON value, or nil if it wrote the reply itself.
	handle func(*API, *request) (any, error)
}

const household = "/v1/households/{household}/"

func listQuery(more ...string) []string {
	return slices.Concat([]string{"from", "to", "person", "viewer", "as_of", "limit", "cursor"}, more)
}

// Routes is every route under /v1/.
var Routes = []Route{
	{http.MethodPost, household + "events", nil, (*API).postEvents},
	{http.MethodPost, household + "sync", nil, (*API).postSync},
	{http.MethodGet, household + "evidence", listQuery("type", "source", "id"), (*API).getEvidence},
	{http.MethodGet, household + "scenes", listQuery("kind", "members", "id"), listOf(memory.Scene)},
	{http.MethodGet, household + "episodes", listQuery("kind", "members", "id"), listOf(memory.Episode)},
	{http.MethodGet, household + "days", listQuery(), listOf(memory.Day)},
	{http.MethodGet, household + "entities", listQuery("kind", "id"), listOf(memory.Entity)},
	{http.MethodGet, household + "facts", listQuery("kind", "id", "entity", "property", "at"), listOf(memory.Fact)},
	{http.MethodGet, household + "changes", []string{"after", "person", "viewer", "limit"}, (*API).getChanges},
	{http.MethodGet, household + "now", []string{"person", "viewer", "at", "as_of"}, (*API).getNow},
	{http.MethodGet, household + "digest", []string{"as_of"}, (*API).getDigest},
	{http.MethodGet, household + "log", []string{"after", "limit"}, (*API).getLog},
	{http.MethodGet, household + "refusals", nil, (*API).getRefusals},

	{http.MethodGet, "/v1/households", nil, (*API).getHouseholds},
	{http.MethodGet, "/v1/endpoints", nil, (*API).getEndpoints},
	{http.MethodGet, "/v1/status", nil, (*API).getStatus},
	{http.MethodPost, "/v1/replay", nil, (*API).postReplay},
	{http.MethodPost, "/v1/verify", nil, (*API).postVerify},
}
