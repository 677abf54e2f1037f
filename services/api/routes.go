package api

import (
	"net/http"
	"slices"

	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/memory"
)

// Route is one method on one path.
type Route struct {
	Method, Path string
	// Action is what its caller's token must allow.
	Action access.Action
	// Query is the parameters that it takes. Any other is refused, since it is probably a typo.
	Query []string
	// handle returns the reply's JSON value, or nil if it wrote the reply itself.
	handle func(*API, *request) (any, error)
}

const household = "/v1/households/{household}/"

func listQuery(more ...string) []string {
	return slices.Concat([]string{"from", "to", "tz", "person", "viewer", "as_of", "limit", "cursor"}, more)
}

func viewQuery(more ...string) []string { return append([]string{"viewer", "as_of", "tz"}, more...) }

// Routes is every route under /v1/.
var Routes = []Route{
	{http.MethodPost, household + "events", access.Publish, nil, (*API).postEvents},
	{http.MethodPost, household + "sync", access.Publish, nil, (*API).postSync},
	{http.MethodGet, household + "evidence", access.Read, listQuery("type", "source", "id"), (*API).getEvidence},
	{http.MethodGet, household + "scenes", access.Read, listQuery("kind", "members", "id"), listOf(memory.Scene)},
	{http.MethodGet, household + "episodes", access.Read, listQuery("kind", "members", "id"), listOf(memory.Episode)},
	{http.MethodGet, household + "days", access.Read, listQuery(), listOf(memory.Day)},
	{http.MethodGet, household + "entities", access.Read, listQuery("kind", "id"), listOf(memory.Entity)},
	{http.MethodGet, household + "facts", access.Read, listQuery("kind", "id", "entity", "property", "at"), listOf(memory.Fact)},
	{http.MethodGet, household + "places", access.Read, viewQuery("person", "limit", "cursor"), (*API).getPlaces},
	{http.MethodPost, household + "places/name", access.Read, asViewer, (*API).postPlaceName},
	{http.MethodPost, household + "places/merge", access.Read, asViewer, (*API).postPlaceMerge},
	{http.MethodGet, household + "settings", access.Read, viewQuery(), (*API).getSettings},
	{http.MethodPost, household + "settings", access.Operate, nil, (*API).postSettings},
	{http.MethodGet, household + "types", access.Read, []string{"as_of"}, (*API).getTypes},
	{http.MethodPost, household + "types", access.Operate, nil, (*API).postType},
	{http.MethodDelete, household + "types/{name}", access.Operate, nil, (*API).deleteType},
	{http.MethodGet, household + "changes", access.Read, []string{"after", "person", "viewer", "limit"}, (*API).getChanges},
	{http.MethodGet, streamPath, access.Read, []string{"topics", "person", "viewer", "after", accessToken}, (*API).getStream},
	{http.MethodGet, household + "now", access.Read, []string{"person", "viewer", "at", "as_of", "tz"}, (*API).getNow},
	{http.MethodGet, household + "alerts", access.Read, viewQuery("person", "kind", "at"), (*API).getAlerts},
	{http.MethodGet, household + "states", access.Read, statesQuery, (*API).getStates},
	{http.MethodPost, household + "query", access.Read, []string{"viewer", "as_of"}, (*API).postQuery},
	{http.MethodPost, household + "recall", access.Read, recallQuery, (*API).postRecall},
	{http.MethodPost, household + "ask", access.Read, recallQuery, (*API).postAsk},
	{http.MethodGet, household + "scenes/{id}/evidence", access.Read, viewQuery("source", "limit", "cursor"), (*API).getMembers},
	{http.MethodGet, household + "scenes/{id}/sketch", access.Read, viewQuery(), (*API).getSketch},
	{http.MethodGet, household + "position", access.Read, nil, (*API).getPosition},
	{http.MethodGet, household + "devices", access.Read, viewQuery(), (*API).getDevices},
	{http.MethodGet, household + "density", access.Read, viewQuery("from", "to", "limit"), (*API).getDensity},
	{http.MethodGet, household + "arrivals", access.Read, viewQuery("from", "to", "limit"), (*API).getArrivals},
	{http.MethodPost, household + "import", access.Operate, importQuery, (*API).postImport},
	{http.MethodGet, household + "feedback", access.Read, viewQuery(), (*API).getFeedback},
	{http.MethodPost, household + "feedback", access.Read, asViewer, (*API).postFeedback},
	{http.MethodPost, household + "undo", access.Read, asViewer, (*API).postUndo},
	{http.MethodPost, household + "use", access.Read, asViewer, (*API).postUse},
	{http.MethodGet, household + "memories", access.Read, viewQuery("state", "at", "limit", "cursor"), (*API).getMemories},
	{http.MethodPost, household + "dream", access.Operate, []string{"dry_run"}, (*API).postDream},
	{http.MethodGet, household + "working", access.Read, viewQuery("conversation", "at"), (*API).getWorking},
	{http.MethodGet, household + "documents", access.Read, viewQuery("history"), (*API).getDocuments},
	{http.MethodPost, household + "documents", access.Read, asViewer, (*API).postSection},
	{http.MethodGet, household + "skills", access.Read, viewQuery(), (*API).getSkills},
	{http.MethodPost, household + "skills", access.Read, asViewer, (*API).postSkill},
	{http.MethodPost, household + "runs", access.Read, asViewer, (*API).postRun},
	{http.MethodPost, household + "skills/{name}/publish", access.Operate, asViewer, (*API).postPublish},
	{http.MethodPost, household + "skills/{name}/rollback", access.Operate, asViewer, (*API).postSkillRollback},
	{http.MethodGet, household + "markdown", access.Read, []string{"viewer", "after", "path"}, (*API).getMarkdown},
	{http.MethodGet, household + "digest", access.Operate, []string{"as_of"}, (*API).getDigest},
	{http.MethodGet, household + "log", access.Operate, []string{"after", "limit"}, (*API).getLog},
	{http.MethodGet, household + "refusals", access.Operate, nil, (*API).getRefusals},
	{http.MethodPost, household + "forget", access.Operate, []string{"preview", "viewer", "limit", "after", "effects"}, (*API).postForget},
	{http.MethodGet, household + "retention", access.Operate, nil, (*API).getRetention},
	{http.MethodGet, household + "strategy", access.Operate, []string{"as_of"}, (*API).getStrategy},
	{http.MethodPost, household + "strategy", access.Operate, nil, (*API).postStrategy},
	{http.MethodGet, household + "strategy/history", access.Operate, []string{"as_of"}, (*API).getStrategyHistory},
	{http.MethodPost, household + "strategy/try", access.Operate, []string{"viewer", "limit", "as_of"}, (*API).postStrategyTry},
	{http.MethodPost, household + "strategy/rollback", access.Operate, nil, (*API).postStrategyRollback},
	{http.MethodGet, household + "webhooks", access.Operate, nil, (*API).getWebhooks},
	{http.MethodPost, household + "webhooks", access.Operate, nil, (*API).postWebhook},
	{http.MethodDelete, household + "webhooks/{name}", access.Operate, nil, (*API).deleteWebhook},
	{http.MethodPost, household + "webhooks/{name}/test", access.Operate, nil, (*API).postWebhookTest},
	{http.MethodPost, household + "webhooks/{name}/retry", access.Operate, nil, (*API).postWebhookRetry},

	{http.MethodGet, "/v1/households", access.Enter, nil, (*API).getHouseholds},
	{http.MethodGet, "/v1/endpoints", access.Enter, nil, (*API).getEndpoints},
	{http.MethodGet, "/v1/token", access.Enter, nil, (*API).getOwnToken},
	{http.MethodGet, "/v1/status", access.Operate, nil, (*API).getStatus},
	{http.MethodPost, "/v1/replay", access.Operate, nil, (*API).postReplay},
	{http.MethodPost, "/v1/verify", access.Operate, nil, (*API).postVerify},
	{http.MethodGet, "/v1/backup", access.Operate, nil, (*API).getBackup},
	{http.MethodPost, "/v1/rotate-key", access.Operate, nil, (*API).postRotate},
	{http.MethodGet, "/v1/tokens", access.Operate, nil, (*API).getTokens},
	{http.MethodPost, "/v1/tokens", access.Operate, nil, (*API).postToken},
	{http.MethodDelete, "/v1/tokens/{name}", access.Operate, nil, (*API).deleteToken},
}
