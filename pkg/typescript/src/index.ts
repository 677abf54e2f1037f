export type * from "./schema.js";

export { Client } from "./client.js";
export { Unreachable, Problem, type ProblemDocument, WeftError } from "./errors.js";
export { createEvent } from "./events.js";
export type { CustomEventData, DataOf, EventDraft, EventType, Evidence, WeftEvent } from "./events.js";
export type { Filter, Household, ListFilter, QueryRequest, RecallFilter, Recollection } from "./household.js";
export type { List } from "./list.js";
export type { PublishResult, Rejection } from "./publish.js";
export { FullError, type Publisher, type PublisherOptions } from "./publisher.js";
export type { Method, Reply, RequestOptions } from "./routes.js";
export { localTime, type Time } from "./time.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export type { Change, StreamCurrent, StreamReset, Topic, TopicMessage, WatchOptions } from "./watch.js";
