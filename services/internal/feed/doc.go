// Package feed gives a subscriber every change to a household's memory, across outages of either side.
// Server-sent events, durable consumers and webhooks all deliver what it gives them.
//
// The topics are fast, but store nothing. The stores are complete, but a change is announced before it is stored.
// So a follower subscribes, and then catches up from the stores: at the start, whenever a message is not enough
// to go by, and regularly. A catch-up is complete by itself, so a message from a topic may always be dropped.
//
// Only a catch-up moves a cursor past a position, since an earlier change may still be on its way. Three things
// have no position of their own, and the cursor covers them otherwise:
//
//   - A scene closes by the clock. The cursor has the time up to which closings have been delivered.
//   - An alert comes and goes by the clock. The cursor names those that the subscriber holds.
//   - An alert that has been cleared is in no store. Each process keeps the latest messages about alerts in RAM.
package feed
