import { describe, Problem, WeftError } from "./errors.js";
import type { WeftEvent } from "./events.js";
import { encode, UnencodableError } from "./json.js";
import type { IngestRejection, IngestResult, Position } from "./schema.js";
import type { CallOptions, Transport } from "./transport.js";

// The size of one request: well within the server's limits, and quick on a slow uplink.
const batchEvents = 1000;
const batchBytes = 1 << 20;

const maxEventBytes = 256 << 10;
const defaultRetryMs = 120_000;

/** Why one event was refused. `index` counts from the first event that was given. */
export type Rejection = IngestRejection;

/** What became of some events. */
export interface PublishResult {
  /** How many are on the server's disk, repeats included. */
  accepted: number;
  /** How many of those it had already. */
  repeats: number;
  /** Those that were refused. Sending them again cannot help. */
  rejected: Rejection[];
  /** The indexes of those whose source and id were taken by other content. The first copy stands. */
  conflicts: number[];
  /** At or after every accepted event. */
  position?: Position;
}

/** An event's JSON, with the index that it has for the caller. */
export interface Encoded {
  index: number;
  json: string;
  bytes: number;
}

const utf8 = new TextEncoder();

export function encodeEvent(event: unknown, index: number): Encoded | Rejection {
  try {
    const json = encode(event ?? null);
    const bytes = utf8.encode(json).length;
    if (bytes > maxEventBytes) {
      return { index, field: "", reason: `the event has ${bytes} bytes, and the limit is ${maxEventBytes}` };
    }
    return { index, json, bytes };
  } catch (error) {
    const { field, reason } = error instanceof UnencodableError ? error : { field: "", reason: describe(error) };
    return { index, field, reason };
  }
}

/** The events of one request. */
export class Batch {
  readonly events: Encoded[] = [];
  bytes = 0;

  get full(): boolean {
    return this.events.length >= batchEvents || this.bytes >= batchBytes;
  }

  add(event: Encoded): void {
    this.events.push(event);
    this.bytes += event.bytes;
  }
}

export function emptyResult(): PublishResult {
  return { accepted: 0, repeats: 0, rejected: [], conflicts: [] };
}

/** Sends events to one household. */
export class Ingest {
  constructor(
    private readonly transport: Transport,
    private readonly path: string,
  ) {}

  async publish(events: Iterable<WeftEvent> | AsyncIterable<WeftEvent>, options: CallOptions): Promise<PublishResult> {
    const total = emptyResult();
    let batch = new Batch();
    let index = 0;
    for await (const event of events) {
      const encoded = encodeEvent(event, index++);
      if ("reason" in encoded) {
        total.rejected.push(encoded);
        continue;
      }
      batch.add(encoded);
      if (batch.full) {
        await this.deliver(batch.events, total, options);
        batch = new Batch();
      }
    }
    if (batch.events.length > 0) {
      await this.deliver(batch.events, total, options);
    }
    total.rejected.sort((a, b) => a.index - b.index);
    return total;
  }

  /** Sends one batch, and adds its outcome to a total. */
  async deliver(events: Encoded[], total: PublishResult, options: CallOptions): Promise<void> {
    try {
      this.#add(total, await this.#post(events, options), events);
    } catch (error) {
      if (!(error instanceof Problem)) {
        throw error;
      }
      if (error.status === 422 && error.document.rejected) {
        this.#add(total, { rejected: error.document.rejected }, events);
      } else if (error.status !== 413) {
        throw error;
      } else if (events.length === 1) {
        this.#add(total, { rejected: [{ index: 0, field: "", reason: error.message }] }, events);
      } else {
        // A proxy may allow less than Weft does.
        const half = events.length >> 1;
        await this.deliver(events.slice(0, half), total, options);
        await this.deliver(events.slice(half), total, options);
      }
    }
  }

  #post(events: Encoded[], options: CallOptions): Promise<Partial<IngestResult> | undefined> {
    const array = `[${events.map((event) => event.json).join(",")}]`;
    const body = new Blob([array], { type: "application/cloudevents-batch+json" });
    const retryMs = options.retryMs ?? this.transport.patience.retryMs ?? defaultRetryMs;
    return this.transport.json({ ...options, method: "POST", path: this.path, body, retryMs, idempotent: true });
  }

  #add(total: PublishResult, reply: Partial<IngestResult> | undefined, events: Encoded[]): void {
    const { accepted = 0, repeats = 0, rejected = [], conflicts = [], position } = reply ?? {};
    const doubt = (why: string) => new WeftError(`the reply ${why}: is ${this.transport.url} a Weft server?`);
    const callersIndex = (index: number) => {
      const event = events[index];
      if (event === undefined) {
        throw doubt(`speaks of event ${index} of ${events.length}`);
      }
      return event.index;
    };
    // A captive portal also says 200, and must not be taken for an acknowledgement.
    if (accepted + rejected.length !== events.length) {
      throw doubt(`accounts for ${accepted + rejected.length} of ${events.length} events`);
    }
    total.accepted += accepted;
    total.repeats += repeats;
    total.rejected.push(...rejected.map((rejection) => ({ ...rejection, index: callersIndex(rejection.index) })));
    total.conflicts.push(...conflicts.map(callersIndex));
    if (position !== undefined && position > (total.position ?? "")) {
      total.position = position;
    }
  }
}
