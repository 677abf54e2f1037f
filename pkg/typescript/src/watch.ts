import { createParser, type EventSourceMessage } from "eventsource-parser";

import { backoffMs, pause } from "./backoff.js";
import { Unreachable, excerpt, parseObject, WeftError } from "./errors.js";
import type { TopicMessages } from "./schema.js";
import type { Transport } from "./transport.js";

// Three of the server's heartbeats.
const defaultIdleMs = 45_000;

/** The first word of the types on each topic. */
interface Classes {
  scenes: "scene";
  episodes: "episode";
  facts: "fact";
  alerts: "alert";
  states: "state";
}

export type Topic = keyof Classes;

/** A CloudEvent on some topics, as NATS and webhooks deliver it. Its `type` decides its `data`. */
export type TopicMessage<T extends Topic = Topic> = TopicMessages[keyof TopicMessages & `${Classes[T]}.${string}`];

/** What changed is no longer known. Discard what you kept: all of memory follows. */
export type StreamReset = TopicMessages["stream.reset"];

/** The catch-up is over. It comes once on every connection. */
export type StreamCurrent = TopicMessages["stream.current"];

/** What a watch yields. A later server may send other types, so ignore those that you do not know. */
export type Change<T extends Topic = Topic> = (TopicMessage<T> | StreamReset | StreamCurrent) & {
  /** Save it once this message is handled, and give it as `after` to resume. */
  cursor: string;
};

export interface WatchOptions<T extends Topic = Topic> {
  /** The default is all of them. */
  topics?: readonly T[] | undefined;
  /** A saved `cursor`, or `"start"` for all of memory first. The default is only what happens next. */
  after?: string | null | undefined;
  /** Only what concerns this person. */
  person?: string | undefined;
  /** Adds what this person's private evidence gives. An assistant's is fixed by its token. */
  viewer?: string | undefined;
  /** Ends the loop, without an error. */
  signal?: AbortSignal | undefined;
  /** After this long without even a heartbeat, the connection is taken for dead. The default is 45 s. */
  idleMs?: number | undefined;
  /** Is told of each lost or failed connection, before the next. The default is `console.warn`. */
  onError?: ((error: WeftError) => void) | undefined;
}

/** Follows a household's stream across connections. */
export async function* watch<T extends Topic>(
  transport: Transport,
  path: string,
  options: WatchOptions<T>,
): AsyncGenerator<Change<T>, void, undefined> {
  const { signal, onError = warn } = options;
  let after = options.after;
  let failures = 0;
  while (!signal?.aborted) {
    try {
      for await (const { id, data } of connect(transport, path, { ...options, after })) {
        const message = parseMessage(data);
        after = id ?? after;
        if (message.type === "stream.current") {
          failures = 0;
        }
        yield { ...message, cursor: after ?? "" } as Change<T>;
        signal?.throwIfAborted();
      }
    } catch (error) {
      if (signal?.aborted) {
        return;
      }
      if (!(error instanceof WeftError && error.temporary)) {
        throw error;
      }
      onError(error);
      await pause(backoffMs(failures++, error), signal);
    }
  }
}

/** Yields the events of one connection, which only ever ends in an error. */
async function* connect(transport: Transport, path: string, options: WatchOptions): AsyncGenerator<EventSourceMessage> {
  const { topics, after, person, viewer, signal, idleMs = defaultIdleMs } = options;
  if (topics?.length === 0) {
    throw new TypeError("topics: an empty list would select everything; leave it out for that");
  }
  const query = { topics: topics?.join(","), after, person, viewer };
  const attempt = transport.attempt({ signal, timeoutMs: idleMs });
  try {
    const response = await transport.send({ method: "GET", path, query }, attempt);
    if (response.body === null || !response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
      // A captive portal answers so, and may let the next attempt through.
      throw new Unreachable(`the reply is not a stream of events: is ${transport.url} a Weft server?`);
    }
    const events: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (event) => events.push(event) });
    const decoder = new TextDecoder();
    const reader = response.body.getReader();
    for (;;) {
      const chunk = await attempt.within(reader.read());
      if (chunk.done) {
        throw new Unreachable(`Weft at ${transport.url} ended the stream`);
      }
      parser.feed(decoder.decode(chunk.value, { stream: true }));
      yield* events.splice(0);
    }
  } finally {
    attempt.abort();
    attempt.release();
  }
}

function parseMessage(data: string): { type: string } {
  const message = parseObject(data);
  if (typeof message?.type !== "string") {
    throw new WeftError(`the stream sent something that is not a CloudEvent: "${excerpt(data)}"`);
  }
  return message as { type: string };
}

function warn(error: WeftError): void {
  console.warn("watching Weft again soon:", error.message);
}
