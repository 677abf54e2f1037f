import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Client, createEvent, type WeftEvent } from "@weftlog/weft";

/** How long a test waits for anything. Only a failing one waits it out, and a passing one may share a small machine. */
export const patienceMs = 120_000;

export async function until(ready: () => boolean, withinMs = patienceMs): Promise<void> {
  const deadline = Date.now() + withinMs;
  while (!ready()) {
    assert.ok(Date.now() < deadline, `it never held that ${ready.toString()}`);
    await setTimeout(10);
  }
}

/** Notes a second apart, whose ids are their indexes. */
export function notes(count: number, text = "A note"): WeftEvent<"note.written">[] {
  return Array.from({ length: count }, (_, i) =>
    createEvent({
      source: "phone/mei",
      id: String(i),
      type: "note.written",
      time: new Date(Date.UTC(2026, 6, 10, 0, 0, i)),
      data: { text },
    }),
  );
}

/** A ten-minute drive from a moment, as a car reports it. */
export function drive(start: Date | string): WeftEvent[] {
  return Array.from({ length: 61 }, (_, i) =>
    createEvent({
      source: "car/ev",
      type: "location.fix",
      person: "mei",
      time: new Date(new Date(start).getTime() + i * 10_000),
      data: { lat: 31.2 + i * 0.001, lon: 121.4, speed_mps: 11.1 },
    }),
  );
}

export interface Heard {
  request: IncomingMessage;
  body: string;
}

/** A server for the replies that Weft does not give on demand, or that only a proxy gives. */
export async function stub(t: TestContext, answer: (response: ServerResponse, heard: Heard, count: number) => unknown) {
  const heard: Heard[] = [];
  const http = createServer((request, response) => {
    void text(request).then(
      (body) => answer(response, { request, body }, heard.push({ request, body })),
      () => response.destroy(),
    );
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    http.close();
    http.closeAllConnections();
  });
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const client = new Client({ url, token: "secret" });
  return { url, client, home: client.household("home"), heard };
}

export function reply(response: ServerResponse, status: number, json: unknown, headers = {}): void {
  response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(JSON.stringify(json));
}

/** What a smoke alarm reports now. */
export function smoke(state: "on" | "off"): WeftEvent {
  const data = { entity: "kitchen_smoke", name: "Kitchen smoke alarm", kind: "smoke", state };
  return createEvent({ source: "home/hub", type: "sensor.state", data });
}
