import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { describe, it } from "node:test";

import { createEvent, type WeftEvent } from "@weftlog/weft";

import { relay } from "./relay.js";
import { server } from "./server.js";
import { notes, reply, stub, until } from "./support.js";

const sample = (value: unknown) =>
  createEvent({ source: "home/scale", type: "health.sample", data: { metric: "body_mass", value: value as number } });

describe("publish", () => {
  it("stores any number once, and reports refusals and conflicts by the caller's indexes", async () => {
    const home = server.household();
    const events: WeftEvent[] = notes(2100);
    events[3] = sample(NaN);
    events[1500] = sample(-1);
    const first = await home.publish(events);
    assert.equal(first.accepted, 2098);
    assert.deepEqual(
      first.rejected.map(({ index, field }) => `${index} ${field}`),
      ["3 data.value", "1500 data.value"],
    );
    assert.equal(first.position, (await home.request("GET", "digest")).position);

    events.splice(2050, 1, ...notes(1, "Another text under the id 0"));
    const again = await home.publish(Readable.from(events));
    assert.deepEqual([again.accepted, again.repeats, again.conflicts], [2098, 2098, [2050]]);
    assert.equal((await home.evidence().toArray()).length, 2098);
  });

  it("splits by size too", async () => {
    const result = await server.household().publish(notes(36, "字".repeat(80_000)));
    assert.deepEqual([result.accepted, result.rejected], [36, []]);
  });

  it("gives a result when all are refused, or there are none", async () => {
    const home = server.household();
    const { accepted, rejected } = await home.publish(sample("heavy"));
    assert.deepEqual([accepted, rejected[0]?.field], [0, "data.value"]);
    assert.equal((await home.publish([])).accepted, 0);
  });

  it("lets no bad event spoil its batch", async () => {
    const circular: Record<string, unknown> = {};
    circular.self = circular;
    const deep: unknown = JSON.parse("[".repeat(100) + "]".repeat(100));
    const values = [Infinity, new Date(NaN), 1n, circular, deep, "\ud800", "x".repeat(9 << 20)];
    const bad = [...values.map(sample), null, undefined, "text"] as WeftEvent[];
    const { accepted, rejected } = await server.household().publish([...bad, sample(58)]);
    assert.deepEqual([accepted, rejected.length], [1, bad.length]);
    assert.match(rejected[0]?.reason ?? "", /is Infinity/);
    assert.match(rejected[6]?.reason ?? "", /the limit is 262144/);
  });

  it("sends again when the acknowledgement is lost, and the events are stored once", async (t) => {
    const home = server.household();
    const network = await relay(t);
    network.losesReplies = true;
    const publishing = server.reach(home, network).publish(notes(3));
    await until(() => network.lostReplies > 0);
    network.losesReplies = false;
    const { accepted, repeats } = await publishing;
    assert.deepEqual([accepted, repeats], [3, 3]);
  });

  it("waits as long as Retry-After says", async (t) => {
    const times: number[] = [];
    const { home } = await stub(t, (response, _, count) => {
      times.push(performance.now());
      reply(response, count === 1 ? 429 : 200, { accepted: 1, rejected: [] }, { "Retry-After": "1" });
    });
    assert.equal((await home.publish(notes(1))).accepted, 1);
    const [first = 0, second = 0] = times;
    assert.ok(second - first > 990, `it waited ${second - first} ms`);
  });

  it("halves a batch that a proxy finds too large", async (t) => {
    const { home } = await stub(t, (response, { body }) => {
      reply(response, body.length > 1000 ? 413 : 200, { accepted: (JSON.parse(body) as unknown[]).length });
    });
    const { accepted, rejected } = await home.publish([...notes(20), ...notes(1, "x".repeat(1000)), ...notes(4)]);
    assert.deepEqual([accepted, rejected.map(({ index }) => index)], [24, [20]]);
  });

  it("takes no other server's 200 for an acknowledgement", async (t) => {
    const bodies = ["<h1>Sign in</h1>", "", "null", "{}", '{"rejected": [{"index": 7}]}'];
    const { home } = await stub(t, (response, _, count) => response.end(bodies[count - 1]));
    for (const body of bodies) {
      await assert.rejects(home.publish(notes(1)), /a Weft server\?/, body);
    }
  });
});
