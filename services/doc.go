// Package services is the root of everything that runs. It has no code: its tests hold the tree to
// its layers, each of which imports only those below it.
//
//	command   cmd/weft          flags and printing
//	server    server            configuration and wiring; server/pipeline runs archive and derive
//	services  adapters          device formats, the importer, the gateway
//	          ingest            1  validate, deduplicate, append to the log
//	          archive           2  log -> evidence in ClickHouse
//	          derive            3  log -> scenes, episodes, facts -> ClickHouse and the topics
//	          index             4  memory -> vectors
//	          steward, infer    forgetting and retention; the optional language model
//	          geocode           the optional geocoder
//	          api, mcp, console transport
//	shells    internal/...      query, feedback, evolution, eventlog, projector, store, engine/...
//	pure      internal/search   the read side: rank, lifecycle, present, pages
//	          internal/memory   the rules: fusion (scenes), episode, graph (facts); live runs them incrementally
//
// docs/architecture.md follows an event through them, and says where to add things.
package services
