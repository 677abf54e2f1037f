import { backoffMs, maxTimerMs, pause } from "./backoff.js";
import { Unreachable, describe, excerpt, parseObject, Problem, readProblem, WeftError } from "./errors.js";
import { encode } from "./json.js";
import { localTime } from "./time.js";

// Deriving a long history again, as a forget or a read of the past does, can take minutes.
const defaultTimeoutMs = 180_000;
const defaultRetryMs = 5_000;

/** How long to keep trying. A client has these as defaults, and each call may set its own. */
export interface Patience {
  /** The limit on one attempt. The default is three minutes. */
  timeoutMs?: number | undefined;
  /** For how long a temporary failure is retried; 0 for not at all. The default is 5 s, and 2 minutes to publish. */
  retryMs?: number | undefined;
}

export interface CallOptions extends Patience {
  /** Ends the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

export interface ClientOptions extends Patience {
  /** The server, such as `http://127.0.0.1:8470`. */
  url: string;
  token: string;
  /** Makes the requests, in place of the global `fetch`: for a proxy, or private certificates. */
  fetch?: typeof fetch | undefined;
}

/** One request. */
export interface Call extends CallOptions {
  method: string;
  path: string;
  /** The values of the `{names}` in the path. */
  params?: object | undefined;
  query?: object | undefined;
  /** A Blob or bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
  /** Whether doing it twice is harmless, as it is for a GET. If not, it is only retried after a 429. */
  idempotent?: boolean | undefined;
}

/** Makes requests of one server, and retries them. */
export class Transport {
  readonly url: string;
  readonly patience: Patience;
  // Private, so that printing a client does not print its token.
  readonly #token: string;
  readonly #fetch: typeof fetch;

  constructor({ url, token, fetch: custom, timeoutMs, retryMs }: ClientOptions) {
    if (!/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/.test(url)) {
      throw new TypeError("the server's URL must be like http://127.0.0.1:8470, with no user or query");
    }
    if (typeof token !== "string" || !/^[\x21-\x7e]+$/.test(token.trim())) {
      throw new TypeError("the token is missing, or has characters that no token has");
    }
    this.url = new URL(url).href.replace(/\/+$/, "");
    this.patience = { timeoutMs, retryMs };
    this.#token = token.trim();
    // Browsers refuse a fetch that is called as another object's method.
    this.#fetch = (input, init) => (custom ?? fetch)(input, init);
  }

  /** Gives the reply's JSON, or undefined if it is empty. */
  json<T>(call: Call): Promise<T> {
    return this.#retry(call, async (response, attempt) => {
      const body = await attempt.within(response.text());
      const reply = parseObject(body);
      if (reply === undefined && response.status !== 204) {
        throw new WeftError(`the reply is not JSON: is ${this.url} a Weft server? It begins "${excerpt(body)}"`);
      }
      return reply as T;
    });
  }

  /** Gives a successful reply as soon as it begins. Its body has no time limit. */
  response(call: Call): Promise<Response> {
    return this.#retry(call, (response) => {
      // The attempt is over, so the caller's signal must now end the body itself.
      const body = response.body?.pipeThrough(new TransformStream(), call.signal && { signal: call.signal });
      return Promise.resolve(new Response(body, response));
    });
  }

  /** Begins an attempt, which the caller must end. */
  attempt({ signal, timeoutMs }: CallOptions): Attempt {
    return new Attempt(this.url, timeoutMs ?? this.patience.timeoutMs ?? defaultTimeoutMs, signal);
  }

  /** Sends a request once, and gives its reply if that is a success. */
  async send(call: Call, attempt: Attempt): Promise<Response> {
    const target = this.url + fillPath(call.path, call.params) + queryString(call.query);
    const body = toBlob(call.body);
    const headers = { Authorization: `Bearer ${this.#token}`, ...(body?.type && { "Content-Type": body.type }) };
    // Following a redirect could turn a POST into a GET, or drop the token.
    const init: RequestInit = { method: call.method, headers, body, redirect: "manual", signal: attempt.signal };
    const response = await attempt.within(this.#fetch(target, init));
    if (!response.ok) {
      throw await attempt.within(readProblem(response));
    }
    return response;
  }

  async #retry<T>(call: Call, read: (response: Response, attempt: Attempt) => Promise<T>): Promise<T> {
    const deadline = performance.now() + (call.retryMs ?? this.patience.retryMs ?? defaultRetryMs);
    for (let failures = 0; ; failures++) {
      const attempt = this.attempt(call);
      try {
        return await read(await this.send(call, attempt), attempt);
      } catch (error) {
        call.signal?.throwIfAborted();
        const delay = backoffMs(failures, error);
        if (!mayRetry(call, error) || performance.now() + delay > deadline) {
          throw error;
        }
        await pause(delay, call.signal);
      } finally {
        attempt.release();
      }
    }
  }
}

/** One use of a connection, which ends when the caller's signal aborts or the server is silent for too long. */
export class Attempt {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  constructor(
    private readonly url: string,
    private readonly timeoutMs: number,
    private readonly parent: AbortSignal | undefined,
  ) {
    parent?.throwIfAborted();
    // AbortSignal.any would do this, but in Node 20 it leaks for as long as the parent lives.
    parent?.addEventListener("abort", this.abort);
  }

  /** Awaits something from the server. Only this time counts against the limit, not what the caller does between. */
  async within<T>(pending: Promise<T>): Promise<T> {
    const timer = setTimeout(this.abort, Math.min(this.timeoutMs, maxTimerMs));
    try {
      return await pending;
    } catch (cause) {
      const why = this.signal.aborted ? `it sent nothing for ${this.timeoutMs} ms` : describe(cause);
      throw new Unreachable(`no answer from Weft at ${this.url}: ${why}`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  readonly abort = (): void => {
    this.#controller.abort();
  };

  release(): void {
    this.parent?.removeEventListener("abort", this.abort);
  }
}

function mayRetry(call: Call, error: unknown): boolean {
  if (call.idempotent ?? call.method === "GET") {
    return error instanceof WeftError && error.temporary;
  }
  return error instanceof Problem && error.status === 429;
}

function toBlob(body: unknown): Blob | null {
  if (body === undefined || body instanceof Blob) {
    return body ?? null;
  }
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
    return new Blob([body as BlobPart]);
  }
  return new Blob([encode(body)], { type: "application/json" });
}

function fillPath(path: string, params: object = {}): string {
  if (!path.startsWith("/")) {
    throw new TypeError(`the path "${path}" must start with /`);
  }
  return path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = (params as Record<string, unknown>)[name];
    // A URL resolves dots, even escaped ones, and the request would go to another route.
    if (typeof value !== "string" || /^\.{0,2}$/.test(value)) {
      throw new TypeError(`params.${name} must be a string that is neither empty nor "." nor ".."`);
    }
    return encodeURIComponent(value);
  });
}

function queryString(query: object = {}): string {
  const search = new URLSearchParams();
  for (const [name, given] of Object.entries(query) as [string, unknown][]) {
    if (Array.isArray(given) && given.length === 0) {
      throw new TypeError(`${name}: an empty list would select everything; leave it out for that`);
    }
    for (const value of [given].flat() as (Date | string | number | boolean | null | undefined)[]) {
      if (value !== undefined && value !== null) {
        search.append(name, value instanceof Date ? localTime(value) : String(value));
      }
    }
  }
  const text = search.toString();
  return text && `?${text}`;
}
