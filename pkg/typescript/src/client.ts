import { Household } from "./household.js";
import type { Method, Path, Reply, RequestOptions } from "./routes.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";

/** Calls one Weft server. Making one does not connect. */
export class Client {
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
  }

  get url(): string {
    return this.#transport.url;
  }

  /** Addresses a household, which need not exist yet: the owner's first event creates it. */
  household(name: string): Household {
    return new Household(this.#transport, name);
  }

  /** The households that the token can see. */
  async households(options?: CallOptions): Promise<string[]> {
    const reply = await this.request("GET", "/v1/households", options);
    return reply.items.flatMap((item) => item.household ?? []);
  }

  /** Calls any route that answers in JSON. The path decides the types of the parameters, the body and the reply. */
  request<M extends Method, P extends Path<M>>(
    method: M,
    path: P,
    options?: RequestOptions<M, P>,
  ): Promise<Reply<M, P>> {
    return this.#transport.json({ ...options, method, path });
  }

  /** `request`, for a reply that is not JSON or is read as it comes, such as a backup. */
  fetch<M extends Method, P extends Path<M>>(method: M, path: P, options?: RequestOptions<M, P>): Promise<Response> {
    return this.#transport.response({ ...options, method, path });
  }
}
