// A gateway: publishes each line of its input as a note, even while the server is away.
//
//   echo "Buy oat milk" | node build/examples/gateway.js HOUSEHOLD

import { createInterface } from "node:readline";

import { createEvent } from "@weftlog/weft";
import { connect } from "@weftlog/weft/node";

const weft = await connect();
const publisher = weft.household(process.argv[2] ?? "home").publisher();

for await (const text of createInterface({ input: process.stdin })) {
  publisher.publish(createEvent({ source: "phone/example", type: "note.written", data: { text } }));
}
await publisher.close({ signal: AbortSignal.timeout(60_000) });
