import type { EventData, EventEnvelope, Position } from "./schema.js";
import { localTime, type Time } from "./time.js";

/** One of Weft's event types, or one of your own. */
export type EventType = keyof EventData | `x.${string}`;

/** The data of an event type. To type one of your own, add it to `CustomEventData`. */
export type DataOf<T extends EventType> = T extends keyof EventData
  ? EventData[T]
  : T extends keyof CustomEventData
    ? CustomEventData[T]
    : Record<string, unknown>;

/** The data of your own `x.` types, which you declare with `declare module "@weftlog/weft"`. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- Users merge their own members into it.
export interface CustomEventData {}

type Attributes = Omit<EventEnvelope, "type">;

/** An item that was deleted at its source needs no data. */
type Content<T extends EventType> = { data: DataOf<T> } | { item: string; deleted: true; data?: DataOf<T> };

/** An event to publish. Its `type` decides its `data`. */
export type WeftEvent<T extends EventType = EventType> = T extends unknown
  ? Attributes & { type: T } & Content<T>
  : never;

/** An event as it was published. It has no `data` if it deletes an item, or came with `data_base64`. */
export type Evidence<T extends EventType = EventType> = T extends unknown
  ? Attributes & { type: T; data?: DataOf<T>; position: Position }
  : never;

/** What `createEvent` needs. */
export type EventDraft<T extends EventType> = Omit<Attributes, "specversion" | "id" | "time"> & {
  type: T;
  /** With `source`, its identity for ever. Use the device's own, if it has one. The default is random. */
  id?: string | undefined;
  /** When it was observed. The default is now. */
  time?: Time | undefined;
} & Content<NoInfer<T>>;

/** Makes an event. Its id and time are fixed here, so publishing the result any number of times stores it once. */
export function createEvent<T extends EventType>(draft: EventDraft<T>): WeftEvent<T> {
  const time = typeof draft.time === "string" ? draft.time : localTime(draft.time);
  return { specversion: "1.0", ...draft, id: draft.id ?? randomId(), time } as unknown as WeftEvent<T>;
}

// Browsers have crypto.randomUUID only on HTTPS and localhost.
function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
