import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { FullError, type WeftEvent } from "@weftlog/weft";

import { relay } from "./relay.js";
import { server } from "./server.js";
import { notes, reply, stub, until } from "./support.js";

describe("a publisher", () => {
  it("sends a lone event at once, and batches those that arrive meanwhile, in order", async (t) => {
    const events = notes(1202);
    const { home, heard } = await stub(t, (response, { body }, count) => {
      for (const event of count === 1 ? events.slice(1) : []) {
        publisher.publish(event);
      }
      reply(response, 200, { accepted: (JSON.parse(body) as unknown[]).length });
    });
    const publisher = home.publisher();
    publisher.publish(events[0] ?? assert.fail());
    await publisher.close();

    const batches = heard.map(({ body }) => JSON.parse(body) as WeftEvent[]);
    assert.deepEqual(
      batches.map((batch) => batch.length),
      [1, 1000, 201],
    );
    assert.deepEqual(batches.flat(), events);
    assert.throws(() => {
      publisher.publish(events[0] ?? assert.fail());
    }, /is closed/);
  });

  it("outlasts an outage, and drops only what is refused", async (t) => {
    const home = server.household();
    const network = await relay(t);
    network.down = true;
    const errors: Error[] = [];
    const refused: string[] = [];
    const publisher = server.reach(home, network).publisher({
      onError: (error) => errors.push(error),
      onReject: (event, why) => refused.push(`${event.id} ${why.field}`),
    });
    for (const event of notes(5)) {
      publisher.publish(event.id === "2" ? { ...event, source: "toaster/mei" } : event);
    }
    await until(() => errors.length >= 2);
    await assert.rejects(publisher.flush({ signal: AbortSignal.timeout(1) }), /5 events are not sent: no answer/);

    network.down = false;
    await publisher.close();
    assert.deepEqual(refused, ["2 source"]);
    assert.equal(publisher.pendingBytes, 0);
    assert.equal((await home.evidence().toArray()).length, 4);
  });

  it("reports a refused token at once, keeps what it has, and takes no more than maxBytes", async () => {
    const home = server.reach(server.household(), { token: "wrong" });
    const publisher = home.publisher({ maxBytes: 400, onError: () => undefined });
    assert.throws(() => {
      for (const event of notes(3)) {
        publisher.publish(event);
      }
    }, FullError);
    await assert.rejects(publisher.flush(), /2 events are not sent: .*401/);
    await assert.rejects(publisher.close(), /2 events are not sent/);
  });
});
