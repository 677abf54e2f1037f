import { backoffMs, pause } from "./backoff.js";
import { describe, Problem, WeftError } from "./errors.js";
import type { WeftEvent } from "./events.js";
import { Batch, emptyResult, encodeEvent, type Ingest, type PublishResult, type Rejection } from "./publish.js";

const defaultMaxBytes = 64 << 20;

export interface PublisherOptions {
  /** Bounds the unsent events, which are kept in memory. The default is 64 MiB. */
  maxBytes?: number | undefined;
  /** Is told of an event that the server refused, which is then dropped. The default is `console.warn`. */
  onReject?: ((event: WeftEvent, why: Omit<Rejection, "index">) => void) | undefined;
  /** Is told of each failed attempt, which is repeated. The default is `console.warn`. */
  onError?: ((error: Error) => void) | undefined;
}

/** The publisher holds `maxBytes` of unsent events, and did not take another. */
export class FullError extends WeftError {
  override name = "FullError";
}

/** Sends events in the background, in order, at least once. It retries for as long as it is open. */
export class Publisher {
  readonly #ingest: Ingest;
  readonly #options: PublisherOptions;
  readonly #closing = new AbortController();
  readonly #queue: Batch[] = [];
  /** The last batch, for as long as it may grow: until it is full or sent. */
  #growing: Batch | undefined;
  #pendingBytes = 0;
  /** Why the last attempt failed, if it did. */
  #failure: Error | undefined;
  /** Each flush that waits. They are called when the queue or the failure changes. */
  readonly #waiters = new Set<() => void>();

  /** Use `Household.publisher`. */
  constructor(ingest: Ingest, options: PublisherOptions) {
    this.#ingest = ingest;
    this.#options = options;
  }

  /** How many bytes of events the server has not yet acknowledged. */
  get pendingBytes(): number {
    return this.#pendingBytes;
  }

  /**
   * Queues an event. A lone one goes at once, and those that arrive meanwhile form the next batch.
   *
   * @throws {FullError} If there is no room. Nothing that was queued is dropped to make some.
   * @throws {TypeError} If the event is too large, or is not JSON.
   */
  publish(event: WeftEvent): void {
    if (this.#closing.signal.aborted) {
      throw new WeftError("the publisher is closed");
    }
    const batch = this.#growing?.full === false ? this.#growing : new Batch();
    const encoded = encodeEvent(event, batch.events.length);
    if ("reason" in encoded) {
      throw new TypeError(explain(encoded));
    }
    const maxBytes = this.#options.maxBytes ?? defaultMaxBytes;
    if (this.#pendingBytes + encoded.bytes > maxBytes) {
      throw new FullError(`the event does not fit in the publisher's ${maxBytes} bytes`, { cause: this.#failure });
    }
    batch.add(encoded);
    this.#pendingBytes += encoded.bytes;
    if (batch === this.#growing) {
      return;
    }
    this.#growing = batch;
    this.#queue.push(batch);
    if (this.#queue.length === 1) {
      // Starting later lets a loop of calls fill the first batch.
      queueMicrotask(() => void this.#drain());
    }
  }

  /**
   * Waits until the server has answered for every event queued so far. It rejects if the signal aborts first, or if
   * the server refuses the requests themselves, as for a wrong token. The events then stay queued.
   */
  async flush({ signal }: { signal?: AbortSignal | undefined } = {}): Promise<void> {
    const last = this.#queue.at(-1);
    while (last !== undefined && this.#queue.includes(last)) {
      const refused = this.#failure instanceof Problem && !this.#failure.temporary;
      if (refused || signal?.aborted || this.#closing.signal.aborted) {
        throw this.#unsent(this.#failure ?? signal?.reason ?? "the publisher is closed");
      }
      await this.#change(signal);
    }
  }

  /** Flushes, and then stops. If it rejects, the events that were not sent are lost. */
  async close(options: { signal?: AbortSignal | undefined } = {}): Promise<void> {
    try {
      // More may be queued while it waits.
      while (this.#queue.length > 0) {
        await this.flush(options);
      }
    } finally {
      this.#closing.abort();
      this.#notify();
    }
  }

  async #drain(): Promise<void> {
    for (let batch = this.#queue[0]; batch !== undefined; batch = this.#queue[0]) {
      if (batch === this.#growing) {
        this.#growing = undefined;
      }
      const result = await this.#send(batch);
      if (result === undefined) {
        return;
      }
      this.#report(batch, result);
      this.#queue.shift();
      this.#pendingBytes -= batch.bytes;
      this.#failure = undefined;
      this.#notify();
    }
  }

  /** Tries until the server answers for the batch, or the publisher is closed. */
  async #send(batch: Batch): Promise<PublishResult | undefined> {
    const { signal } = this.#closing;
    const { onError = warnOfError } = this.#options;
    for (let failures = 0; ; failures++) {
      try {
        const result = emptyResult();
        await this.#ingest.deliver(batch.events, result, { signal, retryMs: 0 });
        return result;
      } catch (error) {
        if (signal.aborted) {
          return undefined;
        }
        // Even a refused token is retried: dropping the events would lose them.
        const failure = error as Error;
        this.#failure = failure;
        queueMicrotask(() => {
          onError(failure);
        });
        this.#notify();
        await pause(backoffMs(failures, failure), signal);
      }
    }
  }

  #report(batch: Batch, result: PublishResult): void {
    const { onReject = warnOfRejection } = this.#options;
    for (const { index, ...why } of result.rejected) {
      const event = JSON.parse(batch.events[index]?.json ?? "null") as WeftEvent;
      // As a task of its own, a handler that throws is reported as uncaught, and does not stop the queue.
      queueMicrotask(() => {
        onReject(event, why);
      });
    }
  }

  #change(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        this.#waiters.delete(wake);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      this.#waiters.add(wake);
      signal?.addEventListener("abort", wake);
    });
  }

  #notify(): void {
    for (const wake of this.#waiters) {
      wake();
    }
  }

  #unsent(cause: unknown): WeftError {
    const count = this.#queue.reduce((sum, batch) => sum + batch.events.length, 0);
    const why = cause instanceof Error ? cause.message : describe(cause);
    return new WeftError(`${count} ${count === 1 ? "event is" : "events are"} not sent: ${why}`, { cause });
  }
}

function explain({ field, reason }: Omit<Rejection, "index">): string {
  return field === "" ? reason : `${field}: ${reason}`;
}

function warnOfRejection(event: WeftEvent, why: Omit<Rejection, "index">): void {
  console.warn("Weft refused an event", { source: event.source, id: event.id, why: explain(why) });
}

function warnOfError(error: Error): void {
  console.warn("cannot publish to Weft yet:", error.message);
}
