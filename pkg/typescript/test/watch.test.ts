import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import type { ServerResponse } from "node:http";
import { describe, it, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import type { Change, Household, Scene, WatchOptions, WeftError } from "@weftlog/weft";

import { relay } from "./relay.js";
import { server } from "./server.js";
import { drive, patienceMs, reply, smoke, stub, until } from "./support.js";

/** Watches in the background, and keeps a copy of the scenes as an application would. */
function follow(t: TestContext, home: Household, options: WatchOptions = {}) {
  const stop = new AbortController();
  const changes: Change[] = [];
  const errors: WeftError[] = [];
  const scenes = new Map<string, Scene>();
  const run = async () => {
    for await (const change of home.watch({ ...options, signal: stop.signal, onError: (e) => errors.push(e) })) {
      changes.push(change);
      if (change.type === "stream.reset") {
        scenes.clear();
      } else if (change.type === "scene.removed") {
        scenes.delete(change.data.id);
      } else if (change.type === "scene.opened" || change.type === "scene.updated" || change.type === "scene.closed") {
        scenes.set(change.data.id, change.data);
      }
    }
  };
  const ended = run();
  t.after(() => {
    stop.abort();
  });
  const types = () => changes.map((change) => change.type);
  return {
    changes,
    errors,
    scenes,
    ended,
    types,
    hears: (type: Change["type"]) => until(() => types().includes(type)),
  };
}

/** Waits until a watcher's scenes are those of a fresh listing. */
async function agrees(watcher: { scenes: Map<string, Scene> }, home: Household, count: number) {
  const listed = await home.scenes().toArray();
  assert.equal(listed.length, count);
  const brief = (scenes: Iterable<Scene>) => Array.from(scenes, (s) => `${s.id} ${s.end} ${s.summary}`).sort();
  await until(() => isDeepStrictEqual(brief(watcher.scenes.values()), brief(listed)));
}

const driveOn = (day: number) => drive(`2026-07-${day}T08:00:00+08:00`);

function beginStream(response: ServerResponse): ServerResponse {
  response.writeHead(200, { "Content-Type": "text/event-stream" }).flushHeaders();
  return response;
}

const sse = (id: string, message: object) => `id: ${id}\ndata: ${JSON.stringify(message)}\n\n`;

describe("watch", { concurrency: true, timeout: patienceMs }, () => {
  it("gives an alert as it is raised and cleared, and alerts lists it meanwhile", async (t) => {
    const home = server.household();
    const assistant = server.reach(home, await server.token(home, "assistant"));
    const changes = assistant.watch({ topics: ["alerts"], signal: t.signal });
    t.after(() => changes.return());
    const next = async () => (await changes.next()).value ?? assert.fail("the watch ended");
    assert.equal((await next()).type, "stream.current");

    await home.publish(smoke("on"));
    const raised = await next();
    assert.ok(raised.type === "alert.raised" && raised.live);
    assert.equal(raised.data.kind, "hazard");
    assert.deepEqual(await home.alerts(), [raised.data]);

    await home.publish(smoke("off"));
    const cleared = await next();
    assert.ok(cleared.type === "alert.cleared");
    assert.equal(cleared.data.id, raised.data.id);
    assert.deepEqual(await home.alerts(), []);
  });

  it("starts from now, from the start, or from a saved cursor", async (t) => {
    const home = server.household();
    await home.publish(driveOn(10));
    await home.sync();
    const [fromNow, fromStart] = [follow(t, home), follow(t, home, { after: "start" })];
    await Promise.all([fromNow.hears("stream.current"), fromStart.hears("stream.current")]);
    assert.deepEqual(fromNow.types(), ["stream.current"]);
    assert.equal(fromStart.scenes.size, 1);

    const after = fromStart.changes.at(-1)?.cursor;
    await home.publish([...driveOn(11), smoke("off")]);
    const resumed = follow(t, home, { after });
    await resumed.hears("stream.current");
    assert.deepEqual(
      Array.from(resumed.scenes.values(), (scene) => new Date(scene.start).getUTCDate()),
      [11],
    );
    assert.ok(resumed.changes.some((change) => change.type === "state.changed" && change.data.value === "off"));
  });

  it("is reset by a cursor that the server cannot use", async (t) => {
    const elsewhere = follow(t, server.household());
    await elsewhere.hears("stream.current");
    const home = server.household();
    await home.publish(driveOn(10));
    const watcher = follow(t, home, { after: elsewhere.changes[0]?.cursor });
    await agrees(watcher, home, 1);
    assert.equal(watcher.types()[0], "stream.reset");
  });

  it("throws a refusal, even of a token that is revoked meanwhile", async (t) => {
    const home = server.household();
    await assert.rejects(home.watch({ after: "not a cursor" }).next(), { status: 400 });
    await assert.rejects(home.watch({ topics: [] }).next(), /an empty list/);

    const token = await server.token(home, "assistant");
    const watcher = follow(t, server.reach(home, token));
    const refused = assert.rejects(watcher.ended, { status: 401 });
    await watcher.hears("stream.current");
    await server.owner.request("DELETE", "/v1/tokens/{name}", { params: { name: token.name } });
    await refused;
  });

  it("resumes after the last whole message, and passes on types that it does not know", async (t) => {
    const later = { type: "weather.changed", data: { summary: "下雨" } };
    const { home, heard } = await stub(t, async (response, _, count) => {
      if (count === 1) {
        const bytes = Buffer.from(`:\n\n${sse("one", later)}id: two\ndata: {"type":`);
        const withinCharacter = bytes.indexOf("雨") + 1;
        beginStream(response).write(bytes.subarray(0, withinCharacter));
        await setTimeout(10);
        response.end(bytes.subarray(withinCharacter));
      } else if (count === 2) {
        reply(response, 503, {});
      } else if (count === 3) {
        response.end("<h1>Sign in</h1>");
      } else {
        beginStream(response).write(sse("three", { type: "stream.current" }));
      }
    });
    const watcher = follow(t, home, { after: "start" });
    await watcher.hears("stream.current");
    assert.deepEqual(watcher.changes, [
      { ...later, cursor: "one" },
      { type: "stream.current", cursor: "three" },
    ]);
    assert.deepEqual(
      heard.map(({ request }) => request.url?.split("?")[1]),
      ["after=start", "after=one", "after=one", "after=one"],
    );
  });

  it("takes neither heartbeats nor a slow loop for a dead connection", async (t) => {
    const idleMs = 1000;
    const { home } = await stub(t, async (response) => {
      beginStream(response).write(sse("one", { type: "stream.current" }));
      for (let beat = 0; beat < 25; beat++) {
        await setTimeout(idleMs / 10);
        response.write(":\n\n");
      }
      response.write(sse("two", { type: "stream.reset" }));
    });
    const changes = home.watch({ idleMs, signal: t.signal, onError: assert.ifError });
    t.after(() => changes.return());
    await changes.next();
    await setTimeout(idleMs * 1.2);
    assert.equal((await changes.next()).value?.cursor, "two");
  });

  for (const way of ["break", "a signal in the loop", "a signal while it waits"]) {
    it(`ends on ${way}, and closes its connection`, async (t) => {
      let closed: Promise<unknown> | undefined;
      const { home } = await stub(t, (response) => {
        closed = once(response, "close");
        beginStream(response).write(sse("one", { type: "stream.reset" }) + sse("two", { type: "stream.current" }));
      });
      const stop = new AbortController();
      const cursors: string[] = [];
      for await (const { cursor } of home.watch({ signal: stop.signal, onError: assert.ifError })) {
        cursors.push(cursor);
        if (way === "break") {
          break;
        } else if (way === "a signal in the loop") {
          stop.abort();
        } else {
          void setTimeout(20).then(() => {
            stop.abort();
          });
        }
      }
      await closed;
      assert.deepEqual(cursors, way === "a signal while it waits" ? ["one", "two"] : ["one"]);
      assert.deepEqual(getEventListeners(stop.signal, "abort"), []);
    });
  }
});

// It kills the server, so nothing may run beside it.
describe("watch, through failures", () => {
  it("misses nothing when the network breaks or goes silent, or the server is killed", async (t) => {
    const home = server.household();
    const network = await relay(t);
    const watcher = follow(t, server.reach(home, network), { topics: ["scenes"], idleMs: 1000 });
    await watcher.hears("stream.current");

    network.stall();
    await home.publish(driveOn(10));
    await agrees(watcher, home, 1);
    assert.match(watcher.errors[0]?.message ?? "", /sent nothing for 1000 ms/);

    network.down = true;
    network.cut();
    await home.publish(driveOn(11));
    await home.sync();
    network.down = false;
    await agrees(watcher, home, 2);

    await home.publish(driveOn(12));
    await server.kill();
    await server.start();
    await agrees(watcher, server.reach(home, {}), 3);
  });
});
