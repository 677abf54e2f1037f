// Looks up a route's parameters, body and reply in the generated types.

import type { paths } from "./schema.js";
import type { Time } from "./time.js";
import type { CallOptions } from "./transport.js";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

type Prefix = "/v1/households/{household}/";

/** The paths that take a method. Any other string is allowed too, for a route that is newer than these types. */
export type Path<M extends Method> = KnownPath<M> | (string & {});

/** The same, under a household: `devices`, or `scenes/{id}/sketch`. */
export type Route<M extends Method> = WithoutPrefix<KnownPath<M>> | (string & {});

export type PathOf<R extends string> = `${Prefix}${R}`;

/** The routes under a household that give a list in pages. */
export type ListRoute = WithoutPrefix<
  { [P in KnownPath<"GET">]: "cursor" extends keyof Query<"GET", P> ? P : never }[KnownPath<"GET">]
>;

type KnownPath<M extends Method> = { [P in keyof paths]: [Operation<M, P>] extends [never] ? never : P }[keyof paths];

type WithoutPrefix<P> = P extends `${Prefix}${infer R}` ? R : never;

type Operation<M extends Method, P> = P extends keyof paths ? NonNullable<paths[P][Lowercase<M>]> : never;

/** What an operation has at some place, or a fallback if these types do not know the operation. */
type IfKnown<O, Known, Otherwise> = [O] extends [never] ? Otherwise : Known;

/** Lets each time be a `Date`. */
export type WithDates<T> = { [K in keyof T]: K extends "from" | "to" | "at" | "as_of" ? T[K] | Time : T[K] };

export type Optional<T> = { [K in keyof T]?: T[K] | undefined };

/** A route's query parameters. */
export type Query<M extends Method, P> = IfKnown<
  Operation<M, P>,
  Operation<M, P> extends { parameters: { query?: infer Q } } ? Optional<WithDates<NonNullable<Q>>> : never,
  Record<string, unknown>
>;

/** A route's JSON body. For one that takes a file, it is a Blob or bytes. */
export type Body<M extends Method, P> = IfKnown<
  Operation<M, P>,
  Operation<M, P> extends { requestBody?: { content: infer C } }
    ? C extends { "application/json": infer B }
      ? B
      : Blob | ArrayBuffer | ArrayBufferView
    : never,
  unknown
>;

/** A route's JSON reply. */
export type Reply<M extends Method, P> = IfKnown<
  Operation<M, P>,
  Operation<M, P> extends { responses: { 200: { content: { "application/json": infer R } } } } ? R : unknown,
  unknown
>;

/** An element of a list route. */
export type Item<R extends string> = Reply<"GET", PathOf<R>> extends { items: (infer T)[] } ? T : unknown;

export interface RequestOptions<M extends Method, P> extends CallOptions {
  /** The values of the `{names}` in the path, which are escaped. */
  params?: Record<string, string> | undefined;
  query?: Query<M, P> | undefined;
  body?: Body<M, P> | undefined;
}
