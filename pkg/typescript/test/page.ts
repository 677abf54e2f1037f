// This runs in the browser.

import { Client, createEvent, Problem } from "@weftlog/weft";

export async function run({ url, token, household }: Record<"url" | "token" | "household", string>): Promise<string> {
  const home = new Client({ url, token }).household(household);
  const data = { entity: "front_door", kind: "door", state: "on" };
  const report: Record<string, unknown> = {};
  for await (const change of home.watch({ topics: ["states"] })) {
    if (change.type === "stream.current") {
      report.accepted = (await home.publish(createEvent({ source: "home/hub", type: "sensor.state", data }))).accepted;
    } else if (change.type === "state.changed") {
      report.heard = change.data.value;
      break;
    }
  }
  report.offset = (await home.evidence().toArray())[0]?.time.slice(-6);
  report.refusal = await home.now({ at: "soon" }).catch((error: unknown) => error instanceof Problem && error.status);
  return JSON.stringify(report);
}
