// Package derive is the service that turns the log into scenes, episodes, days, entities and facts.
// They are written together, so a reader never sees an episode or a fact that cites a missing scene.
//
// Each partition has a scheduler, and each household a queue of steps. A step is some of the
// household's events: running it gives them to the household's engine, puts the changed rows in the
// buffer, and tells the topics. The projector flushes the buffer, and then saves the checkpoint.
//
// # Invariants
//
//  1. A checkpoint covers only finished steps. A step leaves its queue after its rows are in the
//     buffer, and Applied stops before the oldest step that is still queued. So a step that is cut
//     short is run again by the next worker.
//  2. A household's steps run in the order of the log, one at a time. While one runs, its goroutine
//     alone may touch the household's engine. Otherwise whoever holds the partition's lock may.
//  3. A flush writes all of a step's rows or none. Their version is the step's last position, and in
//     the store the highest version wins.
//  4. A step reads the archive only up to its own position, and only once the archive has come that
//     far. So it does not matter which of the two services is ahead.
//  5. A worker that takes over a partition runs one step for each record that its predecessor may
//     have read. That overwrites whatever the predecessor wrote or still writes: see redo.go.
//     It is not given a household's records that the predecessor saved as done.
//
// # The states of a household
//
//	idle       It has no steps. Only now may it be trimmed by others, or evicted.
//	debounced  It has a step, which waits up to a second for more events of a drive or a backfill.
//	ready      It has a step, and waits for its turn. Turns go round robin, one step each.
//	running    Its first step is being applied.
//
//	idle ──► debounced ──► ready ──► running
//	  └────────────────────► ▲          │
//	                         └──────────┴──► idle, if that was its last step
//
// A step runs on the partition's one scheduler goroutine. It moves to a goroutine of its own if it must
// read ClickHouse, or if it is large and no other large step of the partition has one. One that
// proves slow keeps the goroutine, and the scheduler moves to a new one.
//
// # Where to read
//
//	service.go    what the service needs, and what it offers
//	partition.go  a partition's state, and how a worker resumes it
//	scheduler.go  queues, turns and backpressure
//	progress.go   how far each household has come
//	overflow.go   leaving one household's backlog in the log
//	handoff.go    moving the scheduler away from a slow step
//	step.go       applying a step
//	load.go       reading a household's past from ClickHouse
//	redo.go       overwriting a predecessor's rows
//	reconcile.go  deriving days again from the archive, where the engine cannot take a step
//	renaming.go   announcing the scenes whose place was renamed
//	debounce.go   gathering the events of a drive or a backfill
//	evict.go      staying within the memory budget
//	buffer.go     rows that wait for a flush
//	fault.go      keeping a bug to one household
//
// The simulation in server/pipeline tests all of this under crashes, stalls and takeovers.
package derive
