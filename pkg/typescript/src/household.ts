import type { EventType, Evidence, WeftEvent } from "./events.js";
import { List, type Page } from "./list.js";
import { Ingest, type PublishResult } from "./publish.js";
import { Publisher, type PublisherOptions } from "./publisher.js";
import type * as routes from "./routes.js";
import type * as schema from "./schema.js";
import type { Call, CallOptions, Transport } from "./transport.js";
import { type Change, type Topic, watch, type WatchOptions } from "./watch.js";

/** The parameters of a route that reads. */
export type Filter<R extends string> = routes.Query<"GET", routes.PathOf<R>>;

/** Parameters that take one value or several. */
type Lists<Name extends string> = routes.Optional<Record<Name, string | readonly string[]>>;

/** The parameters of a list. `limit` is the most items in all, and those that are named in `Many` take a list. */
export type ListFilter<R extends string, Many extends string = never> = Omit<Filter<R>, "cursor" | Many> &
  Lists<Many> & { limit?: number | undefined };

export type RecallFilter = routes.Optional<
  routes.WithDates<Omit<routes.Body<"POST", routes.PathOf<"recall">>, "query">>
>;

/** The evidence that bears on a question, a context for a prompt, and an `answer` if Weft computed one. */
export type Recollection = Omit<schema.IndexReply, "evidence"> & {
  /** The best first. */
  evidence: Evidence[];
};

/** A typed query, with the view that it is asked in. */
export type QueryRequest = routes.WithDates<routes.Body<"POST", routes.PathOf<"query">>>;

/** One household's memory. */
export class Household {
  readonly name: string;
  readonly #transport: Transport;
  readonly #ingest: Ingest;

  /** Use `Client.household`. */
  constructor(transport: Transport, name: string) {
    if (typeof name !== "string" || !/^[a-z0-9][a-z0-9_-]{0,63}$/.test(name)) {
      const handle = "use up to 64 lower-case letters, digits, - and _";
      throw new TypeError(`the household ${JSON.stringify(name)} is not a handle: ${handle}`);
    }
    this.name = name;
    this.#transport = transport;
    this.#ingest = new Ingest(transport, this.#path("events"));
  }

  /**
   * Sends any number of events, in as many requests as they need, and resolves once they are on the server's disk.
   * A refused event is not an error: it is in the result, and the others are kept. After an error, it is safe to
   * send them all again.
   */
  publish(
    events: WeftEvent | Iterable<WeftEvent> | AsyncIterable<WeftEvent>,
    options: CallOptions = {},
  ): Promise<PublishResult> {
    const many = Symbol.iterator in events || Symbol.asyncIterator in events;
    return this.#ingest.publish(many ? events : [events], options);
  }

  /** Starts a publisher, which takes events one at a time and works while the server is away. */
  publisher(options: PublisherOptions = {}): Publisher {
    return new Publisher(this.#ingest, options);
  }

  /**
   * Yields each change, and after a lost connection catches up on what it missed. That may repeat messages and skip
   * intermediate forms, but never the last form of anything. It connects when the loop begins.
   *
   * @throws {Problem} If the server refuses it, as for a revoked token.
   */
  watch<T extends Topic = Topic>(options: WatchOptions<T> = {}): AsyncGenerator<Change<T>, void, undefined> {
    return watch(this.#transport, this.#path("stream"), options);
  }

  /** Finds the evidence that bears on a question. */
  recall(question: string, filter?: RecallFilter, options?: CallOptions): Promise<Recollection> {
    return this.#read("POST", "recall", { ...options, body: { ...filter, query: question } });
  }

  /** Counts, adds up or picks from memory exactly. A `value` of null means that nothing was recorded. */
  query(query: QueryRequest, options?: CallOptions): Promise<schema.QueryResult> {
    return this.#read("POST", "query", { ...options, body: query });
  }

  /** Where each person and car is, what they are doing, and what is next. */
  now(filter?: Filter<"now">, options?: CallOptions): Promise<schema.Now> {
    return this.#read("GET", "now", { ...options, query: filter });
  }

  /** The alerts in force now, or at `at`, the most urgent first. */
  async alerts(
    filter?: Omit<Filter<"alerts">, "kind"> & Lists<"kind">,
    options?: CallOptions,
  ): Promise<schema.Alert[]> {
    const reply = await this.#read<schema.Alerts>("GET", "alerts", { ...options, query: filter });
    return reply.items;
  }

  /** The latest state of each sensor, car signal and metric, or their history. */
  states(filter?: ListFilter<"states", "type" | "entity">, options?: CallOptions): List<schema.State> {
    return this.#list("states", filter, options);
  }

  /** Events as they were published, in time order. */
  evidence<T extends EventType = EventType>(
    filter?: Omit<ListFilter<"evidence">, "type"> & { type?: T | readonly T[] | undefined },
    options?: CallOptions,
  ): List<Evidence<T>> {
    return this.#list("evidence", filter, options);
  }

  /** Scenes, in time order. */
  scenes(filter?: ListFilter<"scenes", "kind">, options?: CallOptions): List<schema.Scene> {
    return this.#list("scenes", filter, options);
  }

  /** Episodes, in time order. */
  episodes(filter?: ListFilter<"episodes", "kind">, options?: CallOptions): List<schema.Episode> {
    return this.#list("episodes", filter, options);
  }

  /** The summaries of days, in time order. */
  days(filter?: ListFilter<"days">, options?: CallOptions): List<schema.Day> {
    return this.#list("days", filter, options);
  }

  /** The people, places and things that facts are about. */
  entities(filter?: ListFilter<"entities", "kind">, options?: CallOptions): List<schema.Entity> {
    return this.#list("entities", filter, options);
  }

  /** Facts, in time order. */
  facts(filter?: ListFilter<"facts", "kind">, options?: CallOptions): List<schema.Fact> {
    return this.#list("facts", filter, options);
  }

  /** Places, the most visited first. */
  places(filter?: ListFilter<"places">, options?: CallOptions): List<schema.KnownPlace> {
    return this.#list("places", filter, options);
  }

  /** Any other list that comes in pages, such as `memories`. */
  list<R extends routes.ListRoute>(
    route: R,
    filter?: ListFilter<R>,
    options?: CallOptions & Pick<routes.RequestOptions<"GET", R>, "params">,
  ): List<routes.Item<R>> {
    return this.#list(route, filter, options);
  }

  /** Resolves once every service, the vector index too, has applied all that was accepted. */
  async sync(options?: CallOptions): Promise<void> {
    await this.#read("POST", "sync", { ...options });
  }

  /** `Client.request`, for a route under the household, such as `devices`. */
  request<M extends routes.Method, R extends routes.Route<M>>(
    method: M,
    route: R,
    options?: routes.RequestOptions<M, routes.PathOf<R>>,
  ): Promise<routes.Reply<M, routes.PathOf<R>>> {
    return this.#transport.json({ ...options, method, path: this.#path(route) });
  }

  /** `Client.fetch`, for a route under the household, such as `import`. */
  fetch<M extends routes.Method, R extends routes.Route<M>>(
    method: M,
    route: R,
    options?: routes.RequestOptions<M, routes.PathOf<R>>,
  ): Promise<Response> {
    return this.#transport.response({ ...options, method, path: this.#path(route) });
  }

  #list<T>(route: string, filter: { limit?: number | undefined } | undefined, options?: CallOptions): List<T> {
    return new List<T>(
      (paging) => this.#read<Page<T>>("GET", route, { ...options, query: { ...filter, ...paging } }),
      filter?.limit,
    );
  }

  /** Makes a request that changes nothing, and so is retried even if it is a POST. */
  #read<T>(method: routes.Method, route: string, call: Omit<Call, "method" | "path">): Promise<T> {
    return this.#transport.json({ ...call, method, path: this.#path(route), idempotent: true });
  }

  #path(route: string): string {
    return `/v1/households/${this.name}/${route}`;
  }
}
