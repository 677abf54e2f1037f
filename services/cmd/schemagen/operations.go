package main

import (
	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/api"
	"github.com/weftlog/weft/services/infer"
	"github.com/weftlog/weft/services/ingest"
	"github.com/weftlog/weft/services/internal/access"
	"github.com/weftlog/weft/services/internal/eventlog"
	"github.com/weftlog/weft/services/internal/evolution/bench"
	"github.com/weftlog/weft/services/internal/evolution/govern"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/search/lifecycle"
	"github.com/weftlog/weft/services/internal/search/pages"
	"github.com/weftlog/weft/services/internal/store"
	"github.com/weftlog/weft/services/steward"
)

// operation is what api.Routes does not say about a route. Its body and reply are values of
// the Go types that the handler uses, or nil for none, or content for anything but JSON.
type operation struct {
	summary     string
	body, reply any
}

// content is schemas by media type.
type content map[string]object

// either is a reply that has one of several types.
type either []any

var (
	anEvent     = object{"$ref": "events/event.json"}
	someEvents  = object{"type": "array", "items": anEvent, "maxItems": event.MaxBatchEvents}
	eventStream = content{"text/event-stream": {"type": "string", "description": "Each message's id is a cursor, and its data one CloudEvent of asyncapi.yaml."}}
	eventForms  = content{
		"application/json":                   {"oneOf": []any{anEvent, someEvents}},
		"application/cloudevents+json":       anEvent,
		"application/cloudevents-batch+json": someEvents,
		"application/x-ndjson":               {"type": "string", "description": "One event on each line."},
	}
)

// operations has a line for each of api.Routes. A path that has no leading slash is under a household's.
var operations = map[string]operation{
	"POST events":   {"Publish events, here or in CloudEvents' binary mode. The reply means that the good ones are on disk; 422 means that none was good.", eventForms, ingest.Result{}},
	"POST sync":     {"Wait until every service has applied all that was accepted.", nil, map[string]event.Position{}},
	"GET evidence":  {"List events as they were published, each with its position, in time order.", nil, api.Page[event.Event]{}},
	"GET scenes":    {"List scenes in time order.", nil, api.Page[event.Scene]{}},
	"GET episodes":  {"List episodes in time order.", nil, api.Page[event.Episode]{}},
	"GET days":      {"List the summaries of days.", nil, api.Page[event.Day]{}},
	"GET entities":  {"List the people, places, devices and things that facts are about.", nil, api.Page[event.Entity]{}},
	"GET facts":     {"List facts, past and present, in time order.", nil, api.Page[event.Fact]{}},
	"GET changes":   {"Get the current form of all that changed after a position. 410 means that the caller must list again.", nil, client.Changes{}},
	"GET stream":    {"Follow the topics as server-sent events, missing nothing. Last-Event-ID resumes. 429 means that too many streams are open.", nil, eventStream},
	"GET now":       {"Say where each person is, what they are doing and what is next; where each car is, with its charge; and the alerts in force.", nil, event.Now{}},
	"GET alerts":    {"List the alerts in force now, or at a time.", nil, event.Alerts{}},
	"POST recall":   {"Find the evidence that bears on a query, which is required.", api.Question{}, query.Reply{}},
	"POST ask":      {"Have the language model answer a query with citations. 501 means that there is no model.", api.Question{}, infer.Answer{}},
	"POST query":    {"Count, add up or pick from memory exactly. A mistake is a 400 that names the field and its choices.", api.TypedQuery{}, event.QueryResult{}},
	"GET states":    {"List the latest state of each sensor, car signal and metric or, with history, from or to, the values that some of them had.", nil, api.Page[event.State]{}},
	"GET digest":    {"Hash the household's memory. The same events give the same digest, in any order.", nil, client.Digest{}},
	"GET log":       {"Read the log in order of arrival.", nil, api.LogPage{}},
	"GET refusals":  {"List the latest reasons for refusing events, and warnings of what looks misspelt in accepted ones.", nil, api.Page[ingest.Refusal]{}},
	"POST forget":   {"Forget events and all that came of them, or preview that.", steward.Selector{}, either{steward.Receipt{}, steward.Preview{}}},
	"GET retention": {"List the retention rules.", nil, api.Page[event.RetentionRule]{}},

	"GET places":        {"List places, named or not, the most visited first. With person, only their stays count.", nil, api.Page[client.KnownPlace]{}},
	"POST places/name":  {"Name a place, or take back its name or merge. 409 means that it is a zone, or that several have that name.", client.PlaceName{}, client.Written{}},
	"POST places/merge": {"Make a place a part of another. 409 means that these two cannot be merged.", client.PlaceMerge{}, client.Written{}},
	"GET settings":      {"Get the household's time zone and homes: those that were set, or else what is inferred.", nil, client.Settings{}},
	"POST settings":     {"Set the household's time zone, its home, or both.", client.SettingsChange{}, client.Settings{}},

	"GET types":           {"List the registered custom types, by name.", nil, api.Page[event.Registration]{}},
	"POST types":          {"Register a custom type, in place of its earlier registration. It governs earlier events too, and validates later ones.", event.Registration{}, client.Written{}},
	"DELETE types/{name}": {"Remove a custom type's registration. Its events are kept.", nil, client.Written{}},

	"GET strategy":           {"Get the strategy in force.", nil, api.StrategyInForce{}},
	"POST strategy":          {"Take a candidate through the gates, and log the decision. A rejection is a reply too. 409 means that base is no longer in force.", api.Proposal{}, govern.Entry{}},
	"GET strategy/history":   {"List every decision about the strategy, oldest first.", nil, api.Page[govern.Entry]{}},
	"POST strategy/try":      {"Say which scenes, episodes, facts and answers a candidate would change, and change nothing.", api.Candidate{}, bench.Trial{}},
	"POST strategy/rollback": {"Restore an earlier strategy. 409 means that there is none to restore.", api.Rollback{}, govern.Entry{}},

	"GET scenes/{id}/evidence": {"List the events that a scene holds.", nil, api.Page[event.Event]{}},
	"GET scenes/{id}/sketch":   {"Get enough of a scene's track and signals to draw it.", nil, store.Sketch{}},
	"GET position":             {"Get the position that reads reflect.", nil, api.PositionReply{}},
	"GET devices":              {"List the devices that have sent events.", nil, api.Page[store.Device]{}},
	"GET density":              {"Count events by when they happened.", nil, api.Page[store.Density]{}},
	"GET arrivals":             {"Count events by when they arrived.", nil, api.Page[store.Arrival]{}},
	"POST import": {
		"Import a file of any format that weft import reads.",
		content{"application/octet-stream": {}},
		content{"application/jsonl": {"type": "string", "description": "A JSON object on each line: progress, then the outcome."}},
	},

	"GET feedback":                {"List the feedback that stands, including what was noticed in dialogue.", nil, api.Page[lifecycle.Correction]{}},
	"POST feedback":               {"Correct, confirm, retract or pin a memory, or give an instruction. What is for one task only is not stored.", client.Feedback{}, client.Written{}},
	"POST undo":                   {"Take back feedback, a dream, a section, or a skill's version or release.", event.Ref{}, client.Written{}},
	"POST use":                    {"Report the memories and skills that were of use, which restores their momentum.", client.Use{}, client.Written{}},
	"GET memories":                {"List derived memories with their momentum, and count the active and the archived.", nil, api.Memories{}},
	"POST dream":                  {"Consolidate memory and archive what is stale, or say what that would do.", api.DreamRequest{}, api.Dreamt{}},
	"GET working":                 {"Get an open conversation's latest turns and open loops.", nil, lifecycle.Working{}},
	"GET documents":               {"List the sections of the pinned documents.", nil, api.Page[lifecycle.Section]{}},
	"POST documents":              {"Write a new version of a pinned document's section or, with no text, remove it.", api.SectionRequest{}, client.Written{}},
	"GET skills":                  {"List skills with their versions, scores and drafts.", nil, api.Page[lifecycle.Skill]{}},
	"POST skills":                 {"Write a new version of a skill, without publishing it.", api.SkillRequest{}, client.Written{}},
	"POST runs":                   {"Record one run of a skill.", api.RunRequest{}, client.Written{}},
	"POST skills/{name}/publish":  {"Publish a version of a skill, or its draft.", api.ReleaseRequest{}, client.Written{}},
	"POST skills/{name}/rollback": {"Go back to the version that was published before, or withdraw the first.", nil, client.Written{}},
	"GET markdown":                {"Get the viewer's memory as the pages of the Markdown edition.", nil, pages.Edition{}},

	"GET webhooks":               {"List the webhooks, with their failures and without their URLs' paths or their secrets.", nil, api.Page[client.Webhook]{}},
	"POST webhooks":              {"Register a webhook. Only this reply shows its secret. 409 means that the name is taken, or that the household has 16.", client.WebhookRequest{}, client.NewWebhook{}},
	"DELETE webhooks/{name}":     {"Remove a webhook, and erase its URL and secret.", nil, map[string]string{}},
	"POST webhooks/{name}/test":  {"Send a webhook a test message. A failure to deliver it is a reply too.", nil, client.WebhookTest{}},
	"POST webhooks/{name}/retry": {"Try a failing or disabled webhook again now.", nil, map[string]string{}},

	"GET /v1/households":       {"List the households that the token can see.", nil, api.Page[map[string]string]{}},
	"GET /v1/endpoints":        {"Get the URLs of NATS and SQL.", nil, map[string]string{}},
	"GET /v1/token":            {"Describe the caller's own token.", nil, api.OwnToken{}},
	"GET /v1/status":           {"Say how far each service has got.", nil, api.Status{}},
	"POST /v1/replay":          {"Rebuild stores from the log, or compute a past state.", api.ReplayRequest{}, api.Page[query.Summary]{}},
	"POST /v1/verify":          {"Check the log's chain and seals.", api.VerifyRequest{}, eventlog.Report{}},
	"GET /v1/backup":           {"Stream a backup of the log.", nil, content{"application/octet-stream": {}}},
	"POST /v1/rotate-key":      {"Replace the master key.", nil, map[string]bool{}},
	"GET /v1/tokens":           {"List tokens.", nil, api.Page[access.Token]{}},
	"POST /v1/tokens":          {"Create a token, given a name and a role. Only this reply shows its secret.", access.Token{}, api.NewToken{}},
	"DELETE /v1/tokens/{name}": {"Revoke a token, and end its connections.", nil, map[string]string{}},
}

// parameters describes those of paths and queries. One that has no type here is a string.
var parameters = map[string]struct{ kind, description string }{
	"household":    {"", "The household's handle."},
	"name":         {"", "Its name."},
	"from":         {"", "Only what overlaps the range that starts here: an RFC 3339 time, or a date as midnight in tz, which is UTC by default."},
	"to":           {"", "The end of that range, which is excluded."},
	"at":           {"", "A time: the one at which facts hold, or the one to take as now."},
	"person":       {"", "Only what is about this person. For an owner, it is also the default viewer."},
	"viewer":       {"", "The person whose private evidence is included; empty for no one's. An assistant's is fixed by its token."},
	"as_of":        {"", "Read a past state: a position, or a time of arrival."},
	"after":        {"", "A position, or the next of the page before."},
	"limit":        {"integer", "The most items in a page, from 1 to 10000."},
	"topics":       {"", "Some of scenes, episodes, facts, alerts and states, separated by commas; by default all."},
	"access_token": {"", "An assistant's token, for a browser's EventSource, which cannot set a header."},
	"cursor":       {"", "The next of the page before."},
	"type":         {"", "Event types, separated by commas."},
	"kind":         {"", "Kinds, separated by commas."},
	"source":       {"", "Only this source."},
	"id":           {"", "An id."},
	"entity":       {"", "Only facts of the entity with this id."},
	"property":     {"", "Only this property."},
	"room":         {"", "Only the sensors in this room."},
	"members":      {"boolean", "Include every event that each item holds."},
	"tz":           {"", "The IANA zone of dates, and of times that have no offset. A read also takes local: the clock of where the person, or else the viewer, was. An import's default is the zone at each position, else the household's."},
	"visibility":   {"", "household or private."},
	"dry_run":      {"boolean", "Say what would happen, and change nothing."},
	"device":       {"", "The device's name, in place of the one in the file."},
	"format":       {"", "The file's format, in place of detecting it."},
	"date_order":   {"", "How to read a date such as 03/04/2026, as for weft import."},
	"encoding":     {"", "The character encoding of a file that is not UTF-8."},
	"state":        {"", "Only what is active, or archived."},
	"conversation": {"", "The conversation's name."},
	"history":      {"boolean", "Include earlier versions."},
	"path":         {"", "Only the page with this path."},
	"effects":      {"boolean", "False leaves out what would become of scenes and facts, which is slow for a large household."},
	"preview":      {"boolean", "Say what would happen, and change nothing."},
}
