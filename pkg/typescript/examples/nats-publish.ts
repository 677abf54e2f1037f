// Publishes a sensor's state over NATS as a gateway, and waits until it is on disk.
//
//   weft token create hub --role gateway --household home --source home/hub
//   WEFT_TOKEN=... node build/examples/nats-publish.js nats://127.0.0.1:4222 home hub

import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { createEvent } from "@weftlog/weft";

const [servers = "nats://127.0.0.1:4222", household = "home", name = "hub"] = process.argv.slice(2);

// A token hears replies only under its own prefix. Without it, no acknowledgement arrives.
const nats = await connect({ servers, token: process.env.WEFT_TOKEN ?? "", inboxPrefix: `_INBOX.${name}` });

const event = createEvent({
  source: "home/hub",
  type: "sensor.state",
  data: { entity: "kitchen_smoke", name: "Kitchen smoke alarm", kind: "smoke", state: "on" },
});
try {
  // A refusal is thrown, and names the field. After a timeout, sending the same event again is safe.
  const ack = await jetstream(nats).publish(`weft.ingest.${household}.${name}`, JSON.stringify(event));
  console.log(`stored in ${ack.stream} at ${ack.seq}`);
} finally {
  await nats.close();
}
