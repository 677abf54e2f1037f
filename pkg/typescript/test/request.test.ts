import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { describe, it } from "node:test";

import { Problem, Unreachable } from "@weftlog/weft";

import { server } from "./server.js";
import { notes, reply, stub } from "./support.js";

describe("requests", () => {
  it("calls any route, with its types", async () => {
    const home = server.household();
    await home.publish(notes(1));
    const devices = await home.request("GET", "devices");
    assert.equal(devices.items[0]?.source, "phone/mei");

    const { name, token } = await server.token(home, "assistant");
    await server.owner.request("DELETE", "/v1/tokens/{name}", { params: { name } });
    await assert.rejects(server.reach(home, { token }).now(), { name: "Problem", status: 401, temporary: false });

    // @ts-expect-error The route takes no such parameter.
    await assert.rejects(home.request("GET", "devices", { query: { colour: "red" } }), /unknown parameter "colour"/);
    await assert.rejects(home.request("GET", "a-later-route", { query: { any: 1 } }), { status: 404 });
  });

  it("sends a file, and gives a reply that is not JSON", async () => {
    const home = server.household();
    const body = new TextEncoder().encode(JSON.stringify(notes(1)[0]) + "\n");
    const response = await home.fetch("POST", "import", { query: { name: "events.jsonl" }, body });
    assert.match(await response.text(), /"note.written":1/);
  });

  it("keeps a parameter within its place in the path", async (t) => {
    const { client, heard } = await stub(t, (response) => response.end("{}"));
    await client.request("DELETE", "/v1/tokens/{name}", { params: { name: "../a?b#c" } });
    await assert.rejects(client.request("DELETE", "/v1/tokens/{name}", { params: { name: ".." } }), /params.name/);
    await assert.rejects(client.request("DELETE", "/v1/tokens/{name}"), /params.name/);
    await assert.rejects(client.request("GET", "v1/tokens"), /must start with \//);
    assert.deepEqual(
      heard.map(({ request }) => request.url),
      ["/v1/tokens/..%2Fa%3Fb%23c"],
    );
  });

  it("retries a read, but not a write that may have happened", async (t) => {
    const { home, heard } = await stub(t, (response, _, count) => {
      reply(response, count === 2 ? 200 : 503, { detail: "ClickHouse is away", reference: "9669c88ae58f" });
    });
    await home.recall("anything");
    await assert.rejects(home.request("POST", "dream"), {
      message: "ClickHouse is away (503 Service Unavailable)",
      reference: "9669c88ae58f",
      temporary: true,
    });
    assert.equal(heard.length, 3);
  });

  it("fails at once if Retry-After is beyond its patience", async (t) => {
    const later = new Date(Date.now() + 3_600_000).toUTCString();
    const { home } = await stub(t, (response) => {
      reply(response, 429, {}, { "Retry-After": later });
    });
    await assert.rejects(home.now(), (error) => error instanceof Problem && (error.retryAfterMs ?? 0) > 3_000_000);
  });

  it("explains a proxy's page, and follows no redirect", async (t) => {
    const { home, heard } = await stub(t, (response, _, count) =>
      count === 1
        ? response.writeHead(403).end("<h1>Blocked\n  by policy</h1>")
        : response.writeHead(301, { Location: "/elsewhere" }).end(),
    );
    await assert.rejects(home.now(), { message: "<h1>Blocked by policy</h1> (403 Forbidden)" });
    await assert.rejects(home.publish(notes(1)), /redirects to \/elsewhere/);
    assert.equal(heard.length, 2);
  });

  it("gives up on a silent server, even within a reply", async (t) => {
    const { home } = await stub(t, (response, _, count) => count === 1 && response.write("{"));
    for (let i = 0; i < 2; i++) {
      const call = home.now({}, { timeoutMs: 100, retryMs: 0 });
      await assert.rejects(call, (error) => error instanceof Unreachable && error.message.includes("for 100 ms"));
    }
  });

  it("ends with the signal's reason, during a request or between two", async (t) => {
    for (const answers of [false, true]) {
      const { home } = await stub(t, (response) => answers && response.writeHead(429, { "Retry-After": "60" }).end());
      const signal = AbortSignal.timeout(100);
      await assert.rejects(home.publish(notes(1), { signal }), { name: "TimeoutError" });
      assert.deepEqual(getEventListeners(signal, "abort"), []);
    }
  });
});
