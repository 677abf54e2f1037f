import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { createEvent, localTime, type WeftEvent } from "@weftlog/weft";

import { server } from "./server.js";

declare module "@weftlog/weft" {
  interface CustomEventData {
    "x.meal": { dish: string };
  }
}

describe("events", () => {
  it("writes times with the offset that the zone had then", () => {
    for (const [instant, zone, want] of [
      ["2026-07-10T09:21:04.5Z", "Asia/Shanghai", "2026-07-10T17:21:04.500+08:00"],
      ["2026-07-10T01:00:00Z", "America/St_Johns", "2026-07-09T22:30:00.000-02:30"],
      ["2026-07-10T01:00:00Z", "Asia/Kathmandu", "2026-07-10T06:45:00.000+05:45"],
      ["2026-10-25T00:30:00Z", "Europe/Paris", "2026-10-25T02:30:00.000+02:00"],
      ["2026-10-25T01:30:00Z", "Europe/Paris", "2026-10-25T02:30:00.000+01:00"],
      ["2026-01-10T01:00:00Z", "Europe/London", "2026-01-10T01:00:00.000+00:00"],
    ] as const) {
      assert.equal(localTime(new Date(instant), zone), want);
    }
    assert.throws(() => localTime(new Date("soon")), /the Date is invalid/);
    assert.throws(() => localTime(new Date(), "Mars/Olympus"), RangeError);
  });

  it("keeps this machine's offset in every Date that it publishes", async (t) => {
    const zone = process.env.TZ;
    process.env.TZ = "America/St_Johns";
    t.after(() => (zone === undefined ? delete process.env.TZ : (process.env.TZ = zone)));
    const home = server.household();
    const time = new Date("2026-07-10T01:00:00Z");
    await home.publish(createEvent({ source: "home/hub", type: "x.timer", time, data: { rings: time } }));
    const [stored] = await home.evidence({ type: "x.timer" }).toArray();
    assert.equal(stored?.time, "2026-07-09T22:30:00.000-02:30");
    assert.deepEqual(stored.data, { rings: stored.time });
  });

  // The compiler checks these: a line under @ts-expect-error fails the build if it is accepted.
  it("has types that refuse what the server refuses, and accept what it accepts", async () => {
    const source = "phone/mei";
    const good: WeftEvent[] = [
      createEvent({ source, type: "location.fix", data: { lat: 1, lon: 2 } }),
      createEvent({ source, type: "motion.activity", data: { mode: "x.skate" } }),
      createEvent({ source, type: "health.sample", data: { metric: "steps", value: null } }),
      createEvent({ source, type: "calendar.entry", item: "dentist", revision: 2, deleted: true }),
      createEvent({ source, type: "x.meal", data: { dish: "congee" } }),
      createEvent({ source, type: "x.other", data: { anything: [1] } }),
    ];
    const bad: WeftEvent[] = [
      // @ts-expect-error The type is misspelt.
      createEvent({ source, type: "location.fixx", data: { lat: 1, lon: 2 } }),
      // @ts-expect-error A required field is missing.
      createEvent({ source, type: "location.fix", data: { lat: 1 } }),
      // @ts-expect-error The data is another type's.
      createEvent({ source, type: "note.written", data: { lat: 1, lon: 2 } }),
      // @ts-expect-error The mode is not one of the names.
      createEvent({ source, type: "motion.activity", data: { mode: "skate" } }),
      // @ts-expect-error Only a deleted item needs no data.
      createEvent({ source, type: "calendar.entry", item: "dentist" }),
    ];
    // @ts-expect-error The data is not what CustomEventData declares.
    createEvent({ source, type: "x.meal", data: { dish: 1 } });

    const result = await server.household().publish([...bad, ...good]);
    assert.deepEqual(
      result.rejected.map((rejection) => rejection.index),
      [...bad.keys()],
    );
  });
});
