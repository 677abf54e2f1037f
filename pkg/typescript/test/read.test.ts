import assert from "node:assert/strict";
import { before, describe, it } from "node:test";

import { createEvent, type Household } from "@weftlog/weft";

import { server } from "./server.js";
import { drive, notes, reply, stub } from "./support.js";

describe("reading", () => {
  let home: Household;
  const noon = new Date("2026-07-10T12:00:00+08:00");

  before(async () => {
    home = server.household();
    const sensor = (entity: string, state: string, time: string) =>
      createEvent({ source: "home/hub", type: "sensor.state", time, data: { entity, kind: "door", state } });
    const mine = { source: "phone/mei", person: "mei", time: noon };
    const { rejected } = await home.publish([
      ...drive("2026-07-10T08:00:00+08:00"),
      sensor("front_door", "on", "2026-07-10T07:58:00+08:00"),
      sensor("front_door", "off", "2026-07-10T07:59:00+08:00"),
      sensor("a,b&c=d", "on", "2026-07-10T07:00:00+08:00"),
      createEvent({ ...mine, type: "health.sample", data: { metric: "steps", value: 4000 } }),
      createEvent({ ...mine, type: "note.written", data: { text: "The spare key is under the fern" } }),
      createEvent({ ...mine, type: "note.written", visibility: "private", data: { text: "A telescope for Jun" } }),
    ]);
    assert.deepEqual(rejected, []);
    await home.sync();
  });

  it("recalls, in a viewer's view", async () => {
    const [best] = (await home.recall("where is the spare key?", { k: 3, at: noon })).evidence;
    assert.ok(best?.type === "note.written");
    assert.equal(best.data?.text, "The spare key is under the fern");
    assert.doesNotMatch((await home.recall("telescope")).context, /for Jun/);
    assert.match((await home.recall("telescope", { viewer: "mei" })).context, /for Jun/);
  });

  it("computes a query, and names a mistake in one", async () => {
    const from = new Date("2026-07-10T00:00:00+08:00");
    const steps = await home.query({ of: "metrics", op: "sum", name: "steps", person: "me", viewer: "mei", from });
    assert.equal(steps.value, 4000);
    // @ts-expect-error There is no such op.
    await assert.rejects(home.query({ of: "metrics", op: "total" }), { status: 400, detail: /^op: / });
  });

  it("gives states, by entities that hold a URL's punctuation, and at a time", async () => {
    const values = async (filter: Parameters<Household["states"]>[0]) =>
      (await home.states(filter).toArray()).map((state) => state.value);
    assert.deepEqual(await values({ entity: ["a,b&c=d", "front_door"] }), ["on", "off"]);
    assert.deepEqual(await values({ entity: "front_door", history: true }), ["on", "off"]);
    assert.deepEqual(await values({ entity: "front_door", at: new Date("2026-07-10T07:58:30+08:00") }), ["on"]);
  });

  it("says what is happening", async () => {
    const now = await home.now({ at: "2026-07-10T08:05:00+08:00" });
    assert.deepEqual(
      now.cars.map(({ source, driving }) => [source, driving]),
      [["car/ev", true]],
    );
  });

  it("lists, with filters", async () => {
    const [scene, ...others] = await home.scenes({ kind: ["drive", "walk"], person: "mei", to: noon }).toArray();
    assert.deepEqual([scene?.kind, others], ["drive", []]);
    const params = { id: scene?.id ?? "" };
    assert.equal((await home.list("scenes/{id}/evidence", {}, { params }).toArray()).length, 61);
    assert.equal((await home.evidence({ type: ["note.written", "health.sample"] }).toArray()).length, 2);
    assert.ok((await server.owner.households()).includes(home.name));
    for (const list of [home.episodes(), home.days(), home.entities(), home.facts(), home.places()]) {
      await assert.doesNotReject(list.toArray());
    }
    await assert.rejects(home.scenes({ kind: [] }).toArray(), /kind: an empty list/);
  });

  it("follows pages up to a limit", async () => {
    const long = server.household();
    await long.publish(notes(1100));
    const ids = (await long.evidence({ limit: 1050 }).toArray()).map((event) => Number(event.id));
    assert.deepEqual(ids, [...Array(1050).keys()]);
    assert.deepEqual(await long.evidence({ limit: 0 }).toArray(), []);
    assert.throws(() => long.evidence({ limit: -1 }), RangeError);
  });

  it("fetches a page only when it is needed, and keeps fields and kinds that it does not know", async (t) => {
    const items = [{ kind: "sail", wind_mps: 7 }];
    const { home, heard } = await stub(t, (response) => {
      reply(response, 200, { items, next: "more" });
    });
    for await (const scene of home.scenes()) {
      assert.deepEqual(scene, items[0]);
      break;
    }
    assert.equal(heard.length, 1);
  });
});
